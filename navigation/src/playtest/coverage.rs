//! Which of the ground that can be reached no bot came near, or none could leave alone.

use std::collections::BTreeMap;

use glam::Vec3;
use schemas::Bounds;
use schemas::navigation::Polygon;
use schemas::sets::components;
use simulation::nav::Nav;

use super::{Area, place, rounded};
use crate::audit::middle_of;

/// How near a bot must come, in metres.
const NEAR: Vec3 = Vec3::new(1.5, 1.5, 0.6);
/// The least area that is listed, in square metres.
const LEAST: f32 = 4.0;
const MOST_AREAS: usize = 20;

/// The share of dry ground that was visited, and the largest areas that were not.
pub fn survey(nav: Nav<'_>, trails: &[Vec<Vec3>]) -> (f32, Vec<Area>) {
    let ground = nav.ground;
    let counts = |polygon: &Polygon| polygon.is(Polygon::REACHED) && !polygon.is(Polygon::SWIM);
    let mut is_missed = Vec::from_iter(ground.polygons.iter().map(counts));
    for feet in trails.iter().flatten() {
        for (at, _) in ground.polygons_in(Bounds::around(*feet, NEAR)) {
            is_missed[at as usize] = false;
        }
    }
    let areas = patches(nav, &is_missed);
    let whole: f32 = ground.polygons.iter().filter(|it| counts(it)).map(Polygon::area).sum();
    (1.0 - areas.iter().map(|(area, _)| area).sum::<f32>() / whole.max(1e-3), largest(areas))
}

/// The places that only another player can let one out of.
pub fn shut_in(nav: Nav<'_>) -> Vec<Area> {
    let is_shut_in = |polygon: &Polygon| polygon.is(Polygon::SHUT_IN) && !polygon.is(Polygon::TRAP);
    largest(patches(nav, &Vec::from_iter(nav.ground.polygons.iter().map(is_shut_in))))
}

/// The area and the middle of each patch of the polygons that are chosen.
fn patches(Nav { ground, .. }: Nav<'_>, is_chosen: &[bool]) -> Vec<(f32, Vec3)> {
    let chosen = || (0..is_chosen.len() as u32).filter(|at| is_chosen[*at as usize]);
    let steps =
        chosen().flat_map(|at| ground.portals_of(at).map(move |(_, portal)| (at, portal.to)));
    let numbers = components(is_chosen.len(), steps.filter(|(_, to)| is_chosen[*to as usize]));
    let mut by_patch: BTreeMap<u32, Vec<&Polygon>> = BTreeMap::new();
    for at in chosen() {
        by_patch.entry(numbers[at as usize]).or_default().push(ground.polygon(at));
    }
    by_patch.values().map(|polygons| middle_of(polygons)).collect()
}

fn largest(mut areas: Vec<(f32, Vec3)>) -> Vec<Area> {
    areas.retain(|(area, _)| *area >= LEAST);
    areas.sort_by(|a, b| b.0.total_cmp(&a.0));
    let listed = |(area, middle)| Area { position: place(middle), square_metres: rounded(area) };
    areas.into_iter().take(MOST_AREAS).map(listed).collect()
}
