//! Where a client draws movers, and the other players who ride them. The server works the same out,
//! so that a shot hits what was drawn.
//!
//! A near mover is drawn as predicted, since the player may touch it. A far one is drawn in the
//! past, like the other players. Those who stand on a mover go with it to where it is drawn.

use std::cell::OnceCell;

use glam::Vec3;

use crate::sim::{Cell, CollisionWorld, Map, player};

/// Within this many metres of the player, a mover is drawn as predicted.
const NEAR: f32 = 4.0;
/// Beyond this many metres, a mover is drawn in the past. In between, the two are blended.
const FAR: f32 = 10.0;
/// A player up to the first height above a mover rides it, as in a jump, and by the second it no
/// longer does, in metres.
const RIDING_HEIGHT: (f32, f32) = (1.2, 2.0);

/// Each mover's progress along its path as it is drawn by the player at `feet`, from 0 to 1.
/// `present` has the movers about where `predicted` has them.
pub fn drawn_shares(
    past: &[f32],
    predicted: &[f32],
    present: CollisionWorld<'_>,
    feet: Vec3,
) -> Vec<f32> {
    if past == predicted {
        return past.to_vec();
    }
    let blend = |((past, predicted), distance): ((&f32, &f32), f32)| {
        predicted + (past - predicted) * ((distance - NEAR) / (FAR - NEAR)).clamp(0.0, 1.0)
    };
    past.iter().zip(predicted).zip(present.distances(feet)).map(blend).collect()
}

/// Takes players from the past to the movers as those are drawn.
pub struct Riders<'a> {
    map: &'a Map,
    past: &'a [f32],
    drawn: &'a [f32],
    past_cells: OnceCell<Vec<Cell>>,
}

impl<'a> Riders<'a> {
    pub fn new(map: &'a Map, past: &'a [f32], drawn: &'a [f32]) -> Self {
        Self { map, past, drawn, past_cells: OnceCell::new() }
    }

    /// Where to draw a player whose feet were at `feet`.
    pub fn place(&self, feet: Vec3) -> Vec3 {
        if self.past == self.drawn {
            return feet;
        }
        let cells = self.past_cells.get_or_init(|| CollisionWorld::cells_for(self.map, self.past));
        let collision = CollisionWorld { map: self.map, cells };
        let Some((mover, height)) = player::mover_below(collision, feet, RIDING_HEIGHT.1) else {
            return feet;
        };
        let path = &self.map.setup.logic.movers[mover];
        let carry = path.shift(self.drawn[mover]) * path.shift(self.past[mover]).inverse();
        let loose = (height - RIDING_HEIGHT.0) / (RIDING_HEIGHT.1 - RIDING_HEIGHT.0);
        carry.transform_point3(feet).lerp(feet, loose.clamp(0.0, 1.0))
    }
}
