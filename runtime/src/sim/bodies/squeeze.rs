//! When a contact counts as squeezed. That gets its group a second try, and may stop a mover.

use super::nearby::Nearby;
use super::solve::Slice;
use crate::sim::BodyKind;

/// A body is squeezed once it is this far into something, in metres.
const SQUEEZED: f32 = 0.01;
/// The same for a thin body, as a fraction of half of its thickness.
const SQUEEZED_SHARE: f32 = 0.2;
/// The same near a mover, which would go on pressing, and the least for any body, in metres.
const SQUEEZED_BY_MOVER: f32 = 0.002;
/// The solver may miss by this fraction of how far things move.
const SOLVER_ERROR: f32 = 0.04;
/// An overlap that deepens by less than this in a tick is an old one, in metres.
const DEEPENING: f32 = 1e-4;
/// Near a slow mover the same is this fraction of its travel, which a row of bodies shares.
const DEEPENING_SHARE: f32 = 0.05;

/// Both are in metres.
pub struct SqueezeLimit {
    depth: f32,
    deepening: f32,
}

impl SqueezeLimit {
    /// For a contact of these one or two bodies.
    pub fn new<'a>(
        kinds: impl Iterator<Item = &'a BodyKind>,
        slice: &Slice,
        nearby: &Nearby,
    ) -> Self {
        let mut depth = SQUEEZED;
        let mut deepening = DEEPENING;
        for motion in &nearby.motions {
            depth = depth.min(SQUEEZED_BY_MOVER + SOLVER_ERROR * slice.travel);
            deepening = deepening.min(DEEPENING_SHARE * motion.travel);
        }
        for kind in kinds {
            let share = kind.shape.ccd_thickness() * SQUEEZED_SHARE;
            depth = depth.min(share.max(SQUEEZED_BY_MOVER));
        }
        Self { depth, deepening: deepening * slice.length }
    }

    /// For a point that had this gap as the slice started, and has closed by so much since.
    pub fn is_passed(&self, gap: f32, closed: f32) -> bool {
        closed - gap > self.depth && closed > self.deepening
    }
}
