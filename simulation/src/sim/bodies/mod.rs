//! Rigid bodies, on rapier.
//!
//! A long-lived rapier world keeps contacts and islands that no snapshot could carry, so it cannot
//! be predicted bit for bit. Here our state owns every body. Each tick, each group of bodies that
//! may touch is stepped in a new world that holds only the triangles near it.

mod containment;
mod edges;
mod effort;
mod energy;
mod groups;
mod hooks;
mod island;
mod joints;
mod limp;
mod manifolds;
mod nearby;
mod outcome;
mod patch;
mod reaction;
mod rolling;
mod sleep;
mod solve;
mod squeeze;
mod step;
mod thinning;
mod wire_fields;

use std::time::Duration;

use glam::{Affine3A, Quat, Vec3};
pub use groups::groups;
#[doc(hidden)]
pub use limp::Limp;
use rapier3d::prelude::{PhysicsPipeline, Pose};
use schemas::Bounds;
pub(crate) use sleep::sleep_those_at_rest;
pub(crate) use step::step;

use super::BodyKind;
use crate::replication;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    /// It has left the map, or a prediction knows nothing of it.
    Gone,
    Awake,
    Asleep,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BodyState {
    pub position: Vec3,
    pub rotation: Quat,
    /// The linear velocity of the centre of mass, in metres a second.
    pub velocity: Vec3,
    /// The angular velocity, in radians a second.
    pub spin: Vec3,
    pub still_ticks: u8,
    pub motion: Motion,
}

/// Allocations that are reused from tick to tick. They do not affect any result.
#[derive(Default)]
pub struct Scratch {
    pipeline: PhysicsPipeline,
    /// How many bodies the last tick stepped, for benchmarks.
    pub awake: usize,
    /// How many contact points the last tick solved, for benchmarks.
    pub contact_points: usize,
    /// If a benchmark sets it, rapier's total time in collision detection and in the solver.
    pub times: Option<[Duration; 2]>,
}

impl BodyState {
    pub const WORDS: usize = 15;

    /// A body at rest at `pose`.
    pub fn at(pose: Pose, motion: Motion) -> Self {
        Self {
            position: pose.translation,
            rotation: pose.rotation,
            velocity: Vec3::ZERO,
            spin: Vec3::ZERO,
            still_ticks: 0,
            motion,
        }
    }

    pub fn pose(&self) -> Pose {
        Pose::from_parts(self.position, self.rotation)
    }

    pub fn affine(&self) -> Affine3A {
        Affine3A::from_rotation_translation(self.rotation, self.position)
    }

    pub fn bounds(&self, kind: &BodyKind) -> Bounds {
        let turned = kind.bounds.transformed(&self.affine());
        let reach = kind.reach();
        Bounds::new(
            turned.low().max(self.position - reach),
            turned.high().min(self.position + reach),
        )
    }

    pub fn centre_of_mass(&self, kind: &BodyKind) -> Vec3 {
        self.position + self.rotation * kind.mass.local_com
    }

    /// See [`BodyKind::core`].
    fn core(&self, kind: &BodyKind) -> Vec3 {
        self.position + self.rotation * kind.core()
    }

    pub fn velocity_at(&self, kind: &BodyKind, point: Vec3) -> Vec3 {
        self.velocity + self.spin.cross(point - self.centre_of_mass(kind))
    }

    /// The change in angular velocity that the angular impulse `twist` makes.
    pub fn spin_from(&self, kind: &BodyKind, twist: Vec3) -> Vec3 {
        let axes = self.rotation * kind.mass.principal_inertia_local_frame;
        axes * (axes.inverse() * twist * kind.mass.inv_principal_inertia)
    }

    /// Applies an impulse at a point, and wakes the body.
    pub fn push(&mut self, kind: &BodyKind, impulse: Vec3, at: Vec3) {
        if self.motion != Motion::Gone {
            self.spin += self.spin_from(kind, (at - self.centre_of_mass(kind)).cross(impulse));
            self.velocity += impulse * kind.mass.inv_mass;
            self.wake();
        }
    }

    pub(crate) fn wake(&mut self) {
        self.motion = Motion::Awake;
        self.still_ticks = 0;
    }

    /// Encodes the whole state, losslessly.
    pub fn to_words(&self) -> [i32; Self::WORDS] {
        replication::encode(self)
    }

    /// Decodes a body, or returns `None` if no tick could have produced that state.
    pub fn from_words(words: [i32; Self::WORDS]) -> Option<Self> {
        let mut body = Self::at(Pose::IDENTITY, Motion::Gone);
        (replication::decode(&mut body, &words) && body.is_sane()).then_some(body)
    }

    fn is_sane(&self) -> bool {
        self.position.length() < 1e7
            && self.velocity.length() < 1e4
            && self.spin.length() < 1e6
            && (self.rotation.length() - 1.0).abs() < 0.01
    }
}
