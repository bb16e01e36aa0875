//! Divides a level into floors: as few bands of height as show all its ground from above.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use schemas::navigation::Polygon;
use simulation::nav::Nav;

/// Floors are at least this far apart, in metres.
const APART: f32 = 2.0;
/// Heights are counted in steps of this many metres.
const STEP: f32 = 0.25;
/// The least ground of a floor, and the least that it must hide of the one below, in square metres.
const LEAST: f32 = 6.0;
/// A floor starts this far under its height, so stairs are on the one that they leave.
const UNDER: f32 = 0.75;
const MOST_FLOORS: usize = 12;

pub struct Storey {
    /// Of most of its ground.
    pub height: f32,
    pub heights: Range<f32>,
}

pub fn find(nav: Nav<'_>) -> Vec<Storey> {
    let reached = nav.ground.polygons.iter().filter(|it| it.is(Polygon::REACHED));
    let area_round = |polygon: &Polygon| nav.regions[polygon.region as usize].area;
    // A level that has only small ground, or only water, still has a floor.
    let least = reached.clone().map(area_round).fold(0.0, f32::max).min(LEAST);
    let polygons = Vec::from_iter(reached.filter(|it| area_round(it) >= least));
    let is_all_water = polygons.iter().all(|it| it.is(Polygon::SWIM));
    let mut areas: BTreeMap<i32, f32> = BTreeMap::new();
    for polygon in polygons.iter().filter(|it| is_all_water || !it.is(Polygon::SWIM)) {
        *areas.entry((polygon.centre().z / STEP).round() as i32).or_default() += polygon.area();
    }
    let mut areas =
        Vec::from_iter(areas.into_iter().map(|(step, area)| (step as f32 * STEP, area)));
    areas.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut peaks: Vec<(f32, f32)> = Vec::new();
    for (height, area) in areas {
        if (area >= LEAST || peaks.is_empty())
            && peaks.iter().all(|(other, _)| (other - height).abs() >= APART)
        {
            peaks.push((height, area));
        }
    }
    peaks.sort_by(|a, b| a.0.total_cmp(&b.0));

    // By square metre of the plan, the lowest ground of the storey at hand.
    let mut lowest: BTreeMap<[i32; 2], f32> = BTreeMap::new();
    let mut storeys: Vec<(Storey, f32)> = Vec::new();
    for (at, (height, area)) in peaks.iter().copied().enumerate() {
        let start = if at == 0 { f32::MIN } else { height - UNDER };
        let end = peaks.get(at + 1).map_or(f32::MAX, |(next, _)| next - UNDER);
        let own = polygons.iter().filter(|it| (start..end).contains(&it.centre().z));
        let squares = Vec::from_iter(own.flat_map(|it| squares_of(it)));
        let hides = |(square, z): &&([i32; 2], f32)| {
            lowest.get(square).is_some_and(|under| z - under >= APART)
        };
        let hidden =
            BTreeSet::from_iter(squares.iter().filter(hides).map(|(square, _)| square)).len();
        let is_full = storeys.len() == MOST_FLOORS;
        match storeys.last_mut().filter(|_| (hidden as f32) < LEAST || is_full) {
            Some((storey, most)) => {
                storey.heights.end = end;
                if area > *most {
                    (storey.height, *most) = (height, area);
                }
            }
            None => {
                storeys.push((Storey { height, heights: start..end }, area));
                lowest.clear();
            }
        }
        for (square, z) in squares {
            lowest.entry(square).or_insert(z);
        }
    }
    storeys.into_iter().map(|(storey, _)| storey).collect()
}

/// The whole metres that lie in a polygon, each with its height there.
fn squares_of(polygon: &Polygon) -> impl Iterator<Item = ([i32; 2], f32)> {
    let [low, high] = polygon.corners().map(|corner| corner.ceil().as_ivec2());
    let squares =
        (low.x..high.x).flat_map(move |x| (low.y..high.y).map(move |y| glam::IVec2::new(x, y)));
    squares.map(|square| (square.into(), polygon.height_at(square.as_vec2())))
}
