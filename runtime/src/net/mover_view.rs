//! Where a client draws movers, and the other players who ride them. The server works the same out,
//! so that a shot hits what was drawn.
//!
//! A near mover is drawn as predicted, since the player may touch it. A far one is drawn in the
//! past, like the other players. An animated mesh is always drawn as predicted. Those who stand on
//! either go with it to where it is drawn.

use glam::{Affine3A, Vec3};
use schemas::Bounds;

use super::records::BodyPose;
use crate::sim::moment::{self, Moment};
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

/// Each mover's progress, and the tick.
pub type Time<'a> = (&'a [f32], f64);

/// Takes players from the past to the movers and animated meshes as those are drawn.
pub struct Riders<'a> {
    map: &'a Map,
    past: Time<'a>,
    drawn: Time<'a>,
    past_cells: Vec<Cell>,
    /// Where the feet of a rider of something that is not drawn in the past may be.
    zones: Vec<Bounds>,
}

impl<'a> Riders<'a> {
    pub fn new(map: &'a Map, past: Time<'a>, drawn: Time<'a>) -> Self {
        let mut riders = Self { map, past, drawn, past_cells: Vec::new(), zones: Vec::new() };
        if past.0 != drawn.0 || riders.has_keyed() {
            riders.past_cells = CollisionWorld::cells_at(map, past.0, past.1.round() as u64);
        }
        let has_moved = |mover: usize| past.0[mover] != drawn.0[mover];
        let collision = CollisionWorld { map, cells: &riders.past_cells };
        let shifted = collision.placed(|carrier, reach| reach.is_some() || has_moved(carrier));
        riders.zones = shifted.map(|(.., bounds)| bounds.grown(FREE_HEIGHT)).collect();
        riders
    }

    /// Whether the map has any animated mesh to ride on.
    pub fn has_keyed(&self) -> bool {
        self.map.clock_cell().is_some()
    }

    fn collision_near(&self, point: Vec3) -> Option<CollisionWorld<'_>> {
        let is_near = self.zones.iter().any(|zone| zone.holds(point));
        is_near.then_some(CollisionWorld { map: self.map, cells: &self.past_cells })
    }

    /// A carrier's transform from the past to where it is drawn, unless it has jumped since.
    fn carry(&self, carrier: usize) -> Option<Affine3A> {
        let [past, drawn] = [self.past, self.drawn].map(|(shares, ticks)| Moment {
            map: self.map,
            ticks,
            shares: move |mover: usize| shares[mover],
        });
        let carry = drawn.solid_shift(carrier)? * past.solid_shift(carrier)?.inverse();
        (!self.map.graph().jumps((carrier as u32).into(), [&past, &drawn])).then_some(carry)
    }

    /// Where to draw a player whose feet were at `feet`.
    pub fn place(&self, feet: Vec3) -> Vec3 {
        let ridden = || {
            let below = player::mover_below(self.collision_near(feet)?, feet, FREE_HEIGHT);
            let (carrier, height) = below?;
            let loose = (height - RIDING_HEIGHT) / (FREE_HEIGHT - RIDING_HEIGHT);
            Some(self.carry(carrier)?.transform_point3(feet).lerp(feet, loose.clamp(0.0, 1.0)))
        };
        ridden().unwrap_or(feet)
    }

    /// Where to draw a body that had this pose, and that reaches so far from its origin.
    pub fn place_body(&self, pose: BodyPose, reach: f32) -> BodyPose {
        let ridden = || {
            let collision = self.collision_near(pose.position)?;
            let depth = reach + RIDING_HEIGHT;
            let (_, carrier) = collision.ray_and_carrier(pose.position, Vec3::NEG_Z, depth)?;
            let carry = self.carry(carrier.filter(|carrier| moment::is_keyed(*carrier))?)?;
            let rotation = (carry.to_scale_rotation_translation().1 * pose.rotation).normalize();
            Some(BodyPose { position: carry.transform_point3(pose.position), rotation, ..pose })
        };
        ridden().unwrap_or(pose)
    }
}
