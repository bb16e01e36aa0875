//! Bounds the search for links where many moving parts cross. Each overlap of theirs is a piece of
//! ground, and to try every jump between those would take hours.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use schemas::navigation::Polygon;

use super::TileGround;

/// A tile with more pieces than this that come and go is machinery.
const MOST_PIECES: usize = 64;
/// Only the largest so many of those then get links.
const KEPT: usize = 16;

/// In machinery, drops the rims of the smaller pieces, and marks all ground as perhaps leading on.
pub fn thin(ground: &mut TileGround, pieces: &[u32]) {
    let mut cells: BTreeMap<u32, u32> = BTreeMap::new();
    for (polygon, piece) in ground.polygons.iter().zip(pieces) {
        if !ground.terrains[usize::from(polygon.terrain)].gates.is_empty() {
            *cells.entry(*piece).or_default() +=
                polygon.size.map(u32::from).iter().product::<u32>();
        }
    }
    if cells.len() <= MOST_PIECES {
        return;
    }
    let mut largest = Vec::from_iter(cells.keys().copied());
    largest.sort_by_key(|piece| Reverse(cells[piece]));
    largest.truncate(KEPT);
    ground.rims.retain(|rim| largest.contains(&rim.piece) || !cells.contains_key(&rim.piece));
    for polygon in &mut ground.polygons {
        polygon.flags |= Polygon::FRONTIER;
    }
}
