//! When a contact counts as squeezed. That gets its group a second try, and may stop a mover.

use glam::Vec3;
use rapier3d::parry::{query, shape};
use rapier3d::prelude::Pose;
use schemas::Bounds;

use super::BodyState;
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

/// A body has sunk if one slice takes it this much deeper into a triangle, in metres.
pub const SUNK: f32 = 0.006;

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

/// Whether a body has gone into the scenery where no contact was there to hold it. A corner that
/// swings round within the slice can, and so can one that meets an edge a long step ahead.
pub fn has_sunk(kind: &BodyKind, before: &BodyState, after: &BodyState, nearby: &Nearby) -> bool {
    let depth = |body: &BodyState, corners: [Vec3; 3]| {
        let corners = corners.map(|corner| corner - body.position);
        let pose = Pose::from_rotation(body.rotation) * kind.offset;
        let triangle = shape::Triangle::from(corners);
        let contact = query::contact(&pose, &*kind.shape, &Pose::IDENTITY, &triangle, 0.0);
        contact.ok().flatten().map_or(0.0, |contact| -contact.dist)
    };
    let bounds = after.bounds(kind).grown(-SUNK / 2.0);
    nearby.triangles.iter().enumerate().any(|(at, triangle)| {
        let moved = match nearby.motion_of(at) {
            Some(motion) => triangle.corners.map(|corner| motion.step.transform_point3(corner)),
            None => triangle.corners,
        };
        let now = if bounds.touches(Bounds::of(moved)) { depth(after, moved) } else { 0.0 };
        now > SUNK && now - depth(before, triangle.corners) > SUNK
    })
}
