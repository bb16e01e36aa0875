//! The table of WGSL snippets, and putting a shader together from them.
//!
//! WGSL declarations may come in any order, so a shader is its snippets one after another. What
//! differs between materials is declared by [`material`], and snippets use it by name.

mod lamps;
pub mod material;
mod nodes;
mod snippet;
mod surfaces;
#[cfg(test)]
mod tests;
pub mod world;
mod writer;

use schemas::light::{
    CAPTURE_SIDES, LATTICE_ORIGIN, MAX_SPLITS, ROUGHNESS_PER_MIP, TOLERANCE, UNIT, WORLD,
};
use schemas::lighting::VIEW_TABLE_TOE;
use schemas::sections::STOPS_PER_ENTRY;

use super::layouts::{GRID, LAMP_NEAR, SLICES_PER_DOUBLING, TABLE_HEADROOM, TILES, ZERO};
use snippet::{Snippet, snippet};

static COMMON: Snippet = snippet!("common.wgsl", []);
static FRAME: Snippet = snippet!("frame.wgsl", []);
static LIGHT: Snippet =
    snippet!("light.wgsl", [&surfaces::LAYERS, &lamps::DIRECT, &world::BOUNCED]);
static VERTEX: Snippet = snippet!("vertex.wgsl", [&COMMON]);
static DEFORM: Snippet = snippet!("deform.wgsl", [&VERTEX]);
static SURFACE: Snippet = snippet!("surface.wgsl", [&LIGHT, &VERTEX]);
static PEELING: Snippet = snippet!("peeling.wgsl", [&SURFACE]);
static BLEND: Snippet = snippet!("blend.wgsl", [&PEELING]);
static TINTED_BLEND: Snippet = snippet!("blend_tinted.wgsl", [&PEELING]);
static IMPOSTOR: Snippet = snippet!("impostor.wgsl", [&LIGHT]);
static FLAT_IMPOSTOR: Snippet = snippet!("impostor_flat.wgsl", [&IMPOSTOR]);
static DEEP_IMPOSTOR: Snippet = snippet!("impostor_deep.wgsl", [&IMPOSTOR]);
static COVER: Snippet = snippet!("cover.wgsl", []);
pub static BLOOM: Snippet = snippet!("bloom.wgsl", [&COVER]);
pub static DISPLAY: Snippet = snippet!("display.wgsl", [&COVER]);
pub static GUI: Snippet = snippet!("gui.wgsl", []);
pub static OVERLAY: Snippet = snippet!("overlay.wgsl", []);

/// The shared constants, then each of `snippets` and all that they need, once each.
pub fn compose(snippets: &[&'static Snippet]) -> String {
    let mut source = constants();
    let mut included: Vec<&Snippet> = Vec::new();
    let mut waiting = snippets.to_vec();
    while let Some(snippet) = waiting.pop() {
        if !included.iter().any(|each| std::ptr::eq(*each, snippet)) {
            snippet.append_to(&mut source);
            included.push(snippet);
            waiting.extend(snippet.needs);
        }
    }
    source
}

fn constants() -> String {
    let [across, down, away] = GRID;
    let [x, y, z] = LATTICE_ORIGIN.to_array();
    let largest_capture = CAPTURE_SIDES[0];
    format!(
        "const TILES = {TILES}u;
const ZERO = {ZERO:?};
const CLUSTERS = vec3u({across}, {down}, {away});
const SLICES_PER_DOUBLING = {SLICES_PER_DOUBLING:?};
const LAMP_SHADOW_NEAR = {LAMP_NEAR:?};
const TABLE_TOE = {VIEW_TABLE_TOE:?};
const TABLE_HEADROOM = {TABLE_HEADROOM:?};
const STOPS_PER_ENTRY = {STOPS_PER_ENTRY:?};
const LATTICE_ORIGIN = vec3f({x:?}, {y:?}, {z:?});
const LATTICE_UNIT = {UNIT:?};
const SPLIT_TOLERANCE = {TOLERANCE:?};
const MOST_SPLITS = {MAX_SPLITS};
const WORLD_CAPTURE = {WORLD}u;
const LARGEST_CAPTURE = {largest_capture}.0;
const ROUGHNESS_PER_MIP = {ROUGHNESS_PER_MIP:?};
"
    )
}
