//! The table of WGSL snippets, and putting a shader together from them.
//!
//! WGSL declarations may come in any order, so a shader is its snippets one after another. What
//! differs between materials is declared by [`material`], and snippets use it by name.

pub mod material;
#[cfg(test)]
mod tests;

use schemas::lighting::VIEW_TABLE_TOE;
use schemas::sections::STOPS_PER_ENTRY;

use super::layouts::{
    GRID, LAMP_MARGIN, LAMP_NEAR, SLICES_PER_DOUBLING, TABLE_HEADROOM, TILES, ZERO,
};

pub struct Snippet {
    source: &'static str,
    needs: &'static [&'static Snippet],
}

const fn snippet(source: &'static str, needs: &'static [&'static Snippet]) -> Snippet {
    Snippet { source, needs }
}

static COMMON: Snippet = snippet(include_str!("common.wgsl"), &[]);
static FRAME: Snippet = snippet(include_str!("frame.wgsl"), &[]);
static WIDE_LIGHT: Snippet = snippet(include_str!("wide_light.wgsl"), &[]);
static LIGHT: Snippet = snippet(include_str!("light.wgsl"), &[&COMMON, &FRAME, &WIDE_LIGHT]);
static SURFACE: Snippet = snippet(include_str!("surface.wgsl"), &[&LIGHT]);
static PEELING: Snippet = snippet(include_str!("peeling.wgsl"), &[&SURFACE]);
static IMPOSTOR: Snippet = snippet(include_str!("impostor.wgsl"), &[&LIGHT]);
static FLAT_IMPOSTOR: Snippet = snippet(include_str!("impostor_flat.wgsl"), &[&IMPOSTOR]);
static DEEP_IMPOSTOR: Snippet = snippet(include_str!("impostor_deep.wgsl"), &[&IMPOSTOR]);
pub static SKY: Snippet = snippet(include_str!("sky.wgsl"), &[&FRAME]);
pub static DISPLAY: Snippet = snippet(include_str!("display.wgsl"), &[]);
pub static OVERLAY: Snippet = snippet(include_str!("overlay.wgsl"), &[]);

/// The shared constants, then each of `snippets` and all that they need, once each.
pub fn compose(snippets: &[&'static Snippet]) -> String {
    let mut source = constants();
    let mut included: Vec<&Snippet> = Vec::new();
    let mut waiting = snippets.to_vec();
    while let Some(snippet) = waiting.pop() {
        if !included.iter().any(|each| std::ptr::eq(*each, snippet)) {
            source += snippet.source;
            included.push(snippet);
            waiting.extend(snippet.needs);
        }
    }
    source
}

fn constants() -> String {
    let [across, down, away] = GRID;
    format!(
        "const TILES = {TILES}u;
const ZERO = {ZERO:?};
const CLUSTERS = vec3u({across}, {down}, {away});
const SLICES_PER_DOUBLING = {SLICES_PER_DOUBLING:?};
const LAMP_SHADOW_NEAR = {LAMP_NEAR:?};
const LAMP_SHADOW_MARGIN = {LAMP_MARGIN:?};
const TABLE_TOE = {VIEW_TABLE_TOE:?};
const TABLE_HEADROOM = {TABLE_HEADROOM:?};
const STOPS_PER_ENTRY = {STOPS_PER_ENTRY:?};
"
    )
}
