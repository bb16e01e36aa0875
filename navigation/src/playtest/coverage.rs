//! Which of the ground that can be reached no bot came near.

use std::collections::BTreeMap;

use glam::Vec3;
use schemas::Bounds;
use schemas::navigation::Polygon;
use simulation::nav::Nav;

use super::{Area, place, rounded};
use crate::sets::components;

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
    let missed = || (0..is_missed.len() as u32).filter(|at| is_missed[*at as usize]);
    let steps =
        missed().flat_map(|at| ground.portals_of(at).map(move |(_, portal)| (at, portal.to)));
    let patches = components(is_missed.len(), steps.filter(|(_, to)| is_missed[*to as usize]));
    // By patch: its area, and its largest polygon.
    let mut areas: BTreeMap<u32, (f32, &Polygon)> = BTreeMap::new();
    for (at, polygon) in missed().map(|at| (at, ground.polygon(at))) {
        let (area, largest) = areas.entry(patches[at as usize]).or_insert((0.0, polygon));
        *area += polygon.area();
        if polygon.area() > largest.area() {
            *largest = polygon;
        }
    }
    let whole: f32 = ground.polygons.iter().filter(|it| counts(it)).map(Polygon::area).sum();
    let share = 1.0 - areas.values().map(|(area, _)| area).sum::<f32>() / whole.max(1e-3);
    let mut areas = Vec::from_iter(areas.into_values().filter(|(area, _)| *area >= LEAST));
    areas.sort_by(|a, b| b.0.total_cmp(&a.0));
    let listed = |(area, polygon): (f32, &Polygon)| Area {
        position: place(polygon.centre()),
        square_metres: rounded(area),
    };
    (share, areas.into_iter().take(MOST_AREAS).map(listed).collect())
}
