//! Judges whether a cell is too large for what lies near it.

use std::ops::Range;

use glam::Vec3;
use schemas::Bounds;

use super::cell::{Cell, Fragment};
use crate::polygon::height;
use crate::scene::{Face, Ray, Scene};
use crate::sources::Sources;

/// A cell looks this many of its own sides beyond itself.
const LOOKOUT: f32 = 0.5;
/// The same for surfaces that glow, whose light falls off steeply.
const GLOW_LOOKOUT: f32 = 2.0;
/// A cell that has more triangles than this near it is split without a look at them.
const CROWD: usize = 2048;
/// A face is flat with another if their normals are this near, and it lies within this share of
/// the box that is looked at.
const FLAT_COSINE: f32 = 0.9;
const FLAT_HEIGHT: f32 = 0.08;
/// Seams are looked for among fewer faces than this.
const MOST_AT_SEAM: usize = 256;
/// What a leaf or a pane counts for, beside a wall.
const SHEER_WEIGHT: f32 = 0.125;
/// When there are too few cells to go round, those under a roof are this much finer.
const INDOOR_URGENCY: f32 = 3.0;
/// The detail that a bare wall of a room has, as a share of a cell's side. A lamp may light any part.
const BARE_WALL: f32 = 0.35;
/// How far it is across a room, in metres.
const ACROSS_ROOM: Range<f32> = 0.7..20.0;

/// In metres: about the size of the detail that the cell is too large for, or 0 if that is under
/// `finest`.
pub fn urgency(scene: &Scene<'_>, sources: &Sources, cell: Cell, finest: f32) -> f32 {
    let side = cell.side();
    let [near, wide] = [LOOKOUT, GLOW_LOOKOUT].map(|sides| cell.bounds().grown(sides * side));
    let gain = if 2.0 * side >= finest && sources.glows_in(near) { 2.0 } else { 1.0 };
    if gain * side < finest {
        return 0.0;
    }
    let cube = if sources.glows_in(wide) { wide } else { near };
    let (detail, is_indoors) = match [near, cube].map(|it| scene.count_in(it, CROWD)) {
        [0, _] => return 0.0,
        [_, CROWD] => (side, is_roofed(scene, near.centre())),
        _ => measure(scene, cube, side),
    };
    let detail = gain * if sources.has_lamp_in(near) { side } else { detail.min(side) };
    if detail < finest { 0.0 } else { detail * if is_indoors { INDOOR_URGENCY } else { 1.0 } }
}

fn is_roofed(scene: &Scene<'_>, point: Vec3) -> bool {
    let overhead = scene.sight(&Ray::endless(point, Vec3::Z));
    overhead.is_some_and(|(.., spot)| !spot.is_back && scene.is_solid(spot))
}

/// The detail in a cube around a cell of that side, in metres, and whether it is part of a room.
fn measure(scene: &Scene<'_>, cube: Bounds, side: f32) -> (f32, bool) {
    let faces = scene.faces_in(cube, CROWD);
    let fragments: Vec<_> = faces.iter().filter_map(|face| Fragment::within(face, cube)).collect();
    let weight = |it: &Fragment<'_>| it.area * if it.face.is_wall { 1.0 } else { SHEER_WEIGHT };
    let Some(largest) = fragments.iter().max_by(|a, b| weight(a).total_cmp(&weight(b))) else {
        return (0.0, false);
    };
    let middle = |fragment: &Fragment<'_>| cube.low() + fragment.centroid * cube.size();
    let is_flat = |fragment: &Fragment<'_>| {
        let cosine = fragment.face.normal.dot(largest.face.normal);
        let height = height(largest.plane(), fragment.centroid);
        // The far side of a slab shades nothing, however thick the slab is.
        let is_far_side = cosine < -FLAT_COSINE && height < 0.0;
        is_far_side || cosine.abs() > FLAT_COSINE && height.abs() < FLAT_HEIGHT
    };
    // Where two pieces of a kit meet, each hides the other's face.
    let is_seam = |fragment: &Fragment<'_>| {
        let is_opposite = |face: &&Face| face.normal.dot(fragment.face.normal) < -0.999;
        faces.len() < MOST_AT_SEAM
            && faces.iter().filter(is_opposite).any(|it| it.holds(middle(fragment)))
    };
    let uneven: f32 = fragments.iter().filter(|it| !is_flat(it) && !is_seam(it)).map(weight).sum();
    let relief = uneven.sqrt() * cube.size().x;

    // From a little way off, which is past the far side of most walls.
    let looks_across_room = |way: Vec3| {
        let Range { start, end } = ACROSS_ROOM;
        let ray = Ray { origin: middle(largest) + way * start, direction: way, reach: end };
        scene.sight(&ray).is_some_and(|(distance, _, spot)| {
            scene.is_solid(spot) && (!spot.is_back || distance > start)
        })
    };
    let normal = largest.face.normal;
    let is_in_room =
        largest.face.is_wall && (looks_across_room(normal) || looks_across_room(-normal));
    (if is_in_room { relief.max(BARE_WALL * side) } else { relief }, is_in_room)
}
