//! Where a client draws movers, and the other players who ride them. The server works the same out,
//! so that a shot hits what was drawn.
//!
//! A near mover is drawn as predicted, since the player may touch it. A far one is drawn in the
//! past, like the other players. Those who stand on a mover go with it to where it is drawn.

use glam::Vec3;
use schemas::Bounds;

use crate::sim::{Cell, CollisionWorld, Map, player};

/// Within this many metres of the player, a mover is drawn as predicted.
const NEAR: f32 = 4.0;
/// Beyond this many metres, a mover is drawn in the past. In between, the two are blended.
const FAR: f32 = 10.0;
/// A player up to this far above a mover rides it, as in a jump, in metres.
const RIDING_HEIGHT: f32 = 1.2;
/// By this height it no longer does at all, in metres.
const FREE_HEIGHT: f32 = 2.0;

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
    past_cells: Vec<Cell>,
    /// Where the feet of a rider of a mover that is not drawn in the past may be.
    zones: Vec<Bounds>,
}

impl<'a> Riders<'a> {
    pub fn new(map: &'a Map, past: &'a [f32], drawn: &'a [f32]) -> Self {
        let past_cells =
            if past == drawn { Vec::new() } else { CollisionWorld::cells_for(map, past) };
        let collision = CollisionWorld { map, cells: &past_cells };
        let shifted =
            collision.placed(|each| past[each.mover as usize] != drawn[each.mover as usize]);
        let zones = shifted.map(|(.., bounds)| bounds.grown(FREE_HEIGHT)).collect();
        Self { map, past, drawn, past_cells, zones }
    }

    /// Where to draw a player whose feet were at `feet`.
    pub fn place(&self, feet: Vec3) -> Vec3 {
        if !self.zones.iter().any(|zone| zone.holds(feet)) {
            return feet;
        }
        let collision = CollisionWorld { map: self.map, cells: &self.past_cells };
        let Some((mover, height)) = player::mover_below(collision, feet, FREE_HEIGHT) else {
            return feet;
        };
        let path = &self.map.setup.logic.movers[mover];
        let carry = path.shift(self.drawn[mover]) * path.shift(self.past[mover]).inverse();
        let loose = (height - RIDING_HEIGHT) / (FREE_HEIGHT - RIDING_HEIGHT);
        carry.transform_point3(feet).lerp(feet, loose.clamp(0.0, 1.0))
    }
}
