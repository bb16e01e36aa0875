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
/// The most that are counted.
const MOST_SURVEYED: usize = 16 * CROWD;
/// A face is flat with another if their normals are this near, and it lies within this share of
/// the box that is looked at.
const FLAT_COSINE: f32 = 0.9;
const FLAT_HEIGHT: f32 = 0.08;
/// Seams are looked for among fewer faces than this.
const MOST_AT_SEAM: usize = 256;
/// What a leaf or a pane counts for, beside a wall.
const SHEER_WEIGHT: f32 = 0.05;
/// Nor do those ever count for more than this share of a cell's side.
const MOST_SHEER: f32 = 0.6;
/// When there are too few cells to go round, those of rooms and of masonry are this much finer.
const BUILT_URGENCY: f32 = 4.0;
/// The detail that a bare wall of a room has, as a share of a cell's side. A lamp may light any part.
const BARE_WALL: f32 = 0.35;
/// A wall of a room covers this share of a face of the box that is looked at.
const LEAST_WALL: f32 = 0.3;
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
    let (count, is_building) = survey(scene, near);
    let is_near_glow =
        || sources.glows_in(wide) && scene.glance(wide, CROWD, |_, _| ()) < CROWD / 4;
    let (detail, is_in_room) = match count {
        0 => return 0.0,
        CROWD.. => (side, false),
        _ => measure(scene, if is_near_glow() { wide } else { near }, side),
    };
    let detail = gain * if sources.has_lamp_in(near) { side } else { detail.min(side) };
    let weight = if is_building || is_in_room { BUILT_URGENCY } else { 1.0 };
    if detail < finest { 0.0 } else { detail * weight }
}

/// How many triangles are in a cube, and whether it holds part of a building: as much upright wall
/// as would cover one of its faces.
fn survey(scene: &Scene<'_>, cube: Bounds) -> (usize, bool) {
    let face = cube.size().x.powi(2);
    let mut upright = 0.0;
    let count = scene.glance(cube, MOST_SURVEYED, |normal, is_wall| {
        if is_wall && is_upright(normal) {
            upright += (normal.length() / 2.0).min(face / 4.0);
        }
    });
    (count, upright >= face)
}

fn is_upright(normal: Vec3) -> bool {
    normal.z * normal.z < 0.01 * normal.length_squared()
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
    let mut uneven = [0.0; 2];
    for fragment in fragments.iter().filter(|it| !is_flat(it) && !is_seam(it)) {
        uneven[usize::from(fragment.face.is_wall)] += weight(fragment);
    }
    let [sheer, walls] = uneven.map(|area| area.sqrt() * cube.size().x);
    let relief = walls.max(sheer.min(MOST_SHEER * side));

    let opposite = |it: &&Fragment<'_>| it.face.normal.dot(largest.face.normal) < -FLAT_COSINE;
    let far_side = fragments.iter().filter(opposite).max_by(|a, b| a.area.total_cmp(&b.area));
    let looks_across =
        |wall: &Fragment<'_>, is_back| looks_across_room(scene, middle(wall), wall.face, is_back);
    let flat: f32 = fragments.iter().filter(|it| it.face.is_wall && is_flat(it)).map(weight).sum();
    let is_in_room = flat > LEAST_WALL
        && (looks_across(largest, false)
            || far_side.map_or_else(
                || is_upright(largest.face.normal) && looks_across(largest, true),
                |it| looks_across(it, false),
            ));
    (if is_in_room { relief.max(BARE_WALL * side) } else { relief }, is_in_room)
}

/// Whether one side of a face looks at the same side of a wall that is opposite it.
fn looks_across_room(scene: &Scene<'_>, point: Vec3, face: &Face, is_back: bool) -> bool {
    let way = if is_back { -face.normal } else { face.normal };
    let ray = Ray { origin: point + way * 0.01, direction: way, reach: ACROSS_ROOM.end };
    scene.sight(&ray).is_some_and(|(distance, normal, spot)| {
        let is_opposite = spot.is_back == is_back && normal.dot(way) < -0.7;
        is_opposite && ACROSS_ROOM.contains(&distance) && scene.is_solid(spot)
    })
}
