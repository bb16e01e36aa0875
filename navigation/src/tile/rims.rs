//! Picks places along the edges of a tile's ground, from which links are tried.

use std::collections::BTreeMap;

use schemas::navigation::SIDES;

use super::floors::{Field, Floor, NONE};
use super::polygons::own_cell;
use super::{Inputs, TileRim, cell_of, column_of};
use crate::level::Level;

/// A square of this many cells each way has one rim for each side and height.
const SPACING: u8 = 3;

pub fn find(
    level: &Level<'_>,
    inputs: &Inputs<'_>,
    field: &Field,
    owners: &[u32],
    pieces: &[u32],
) -> Vec<TileRim> {
    let mut best = BTreeMap::new();
    for (floor, polygon) in field.floors.iter().zip(owners).filter(|(_, owner)| **owner != NONE) {
        for side in (0..4).filter(|side| ends_at(level, field, floor, *side)) {
            let Some(beyond) = column_of(cell_of(floor.column) + SIDES[side]) else { continue };
            if !inputs.inside.holds(inputs.centre(beyond).extend(0.0)) {
                continue;
            }
            let is_open = |span: &super::spans::Span| {
                span.low > floor.height || span.high < floor.height + 0.05
            };
            let cell = own_cell(floor);
            let rim = TileRim {
                polygon: *polygon,
                piece: pieces[*polygon as usize],
                height: floor.height,
                cell,
                side: side as u8,
                is_ledge: field.fixed[beyond].iter().all(is_open),
                is_sheer: !floor.is_steep || floor.overhang.is_some(),
            };
            // The one that is furthest out, as in the mouth of a gap, and else the middle one.
            let out = SIDES[side].dot(cell.map(i32::from).into());
            let rank = (out, cell[1 - side % 2] % SPACING == SPACING / 2);
            let key =
                (cell.map(|it| it / SPACING), side, rim.piece, (floor.height * 2.0).round() as i32);
            if best.get(&key).is_none_or(|(other, _)| *other < rank) {
                best.insert(key, (rank, rim));
            }
        }
    }
    best.into_values().map(|(_, rim)| rim).collect()
}

/// Whether a player cannot count on walking on from there.
fn ends_at(level: &Level<'_>, field: &Field, floor: &Floor, side: usize) -> bool {
    !floor.neighbours(side).map(|next| &field.floors[next]).any(|next| {
        let (here, there) = (field.terrain_of(floor), field.terrain_of(next));
        let comes_and_goes =
            there.gates.iter().any(|gate| gate.is_deck && !here.gates.contains(gate));
        next.terrain == floor.terrain
            || !comes_and_goes
                && !level.wiring.bars(&here.sensors, &there.sensors, level.tuning.health.full)
    })
}
