//! Rigid bodies, on rapier.
//!
//! A long-lived rapier world keeps contacts and islands that no snapshot could carry, so it cannot
//! be predicted to the bit. Here our state owns every body. Each tick, each group of bodies that
//! may touch is stepped once in a new world that holds only the triangles near it.

mod edges;
mod groups;
mod rolling;
mod solve;

use std::time::Duration;

use glam::{Affine3A, Quat, Vec3};
pub use groups::groups;
use rapier3d::prelude::{PhysicsPipeline, Pose};
use schemas::Bounds;

use super::event::Log;
use super::{BodyKind, Change, CollisionWorld, EntityId};
use crate::replication::{self, Codec, Replicated, Word};

/// A group sleeps once all of it has been still for this many ticks.
const STILL_TICKS: u8 = 30;
/// The speed of a body's surface below which it is still, in metres a second. A ball on 9° must
/// pass the first within those ticks. Joints, solved from cold each tick, tremble more.
const STILL_SPEED: f32 = 0.015;
const STILL_SPEED_JOINTED: f32 = 0.06;
/// How far outside the map's bounds a body has left it, in metres: below, and any other way.
const GONE_BELOW: f32 = 10.0;
const GONE_BEYOND: f32 = 1000.0;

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
    /// Of its centre of mass.
    pub velocity: Vec3,
    pub spin: Vec3,
    pub still_ticks: u8,
    pub motion: Motion,
}

/// Memory that is used again from tick to tick. It has no bearing on any result.
#[derive(Default)]
pub struct Scratch {
    pipeline: PhysicsPipeline,
    /// Of the last tick, for benchmarks.
    pub awake: usize,
    pub contact_points: usize,
    /// If a benchmark sets it, the time that rapier spent finding contacts, and solving.
    pub times: Option<[Duration; 2]>,
}

impl BodyState {
    pub const WORDS: usize = 15;

    /// At rest.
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

    pub fn velocity_at(&self, kind: &BodyKind, point: Vec3) -> Vec3 {
        self.velocity + self.spin.cross(point - self.centre_of_mass(kind))
    }

    /// The change of spin that an angular impulse makes.
    pub fn spin_from(&self, kind: &BodyKind, twist: Vec3) -> Vec3 {
        let axes = self.rotation * kind.mass.principal_inertia_local_frame;
        axes * (axes.inverse() * twist * kind.mass.inv_principal_inertia)
    }

    /// Applies an impulse at a point, and wakes it.
    pub fn push(&mut self, kind: &BodyKind, impulse: Vec3, at: Vec3) {
        if self.motion != Motion::Gone {
            self.spin += self.spin_from(kind, (at - self.centre_of_mass(kind)).cross(impulse));
            self.velocity += impulse * kind.mass.inv_mass;
            self.motion = Motion::Awake;
            self.still_ticks = 0;
        }
    }

    /// The whole body, exactly.
    pub fn to_words(&self) -> [i32; Self::WORDS] {
        replication::encode(self)
    }

    /// `None` unless it is a state that a tick could have made.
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

/// The velocities come last, since a sleeping body has none.
impl Replicated for BodyState {
    fn fields(&mut self, codec: &mut impl Codec) {
        codec.exact(&mut self.motion);
        codec.vector(&mut self.position);
        let Quat { x, y, z, w } = &mut self.rotation;
        for part in [x, y, z, w] {
            codec.exact(part);
        }
        codec.mapped(&mut self.still_ticks, i32::from, |word| word.try_into().ok());
        codec.vector(&mut self.velocity);
        codec.vector(&mut self.spin);
    }
}

impl Word for Motion {
    fn to_word(self) -> i32 {
        self as i32
    }

    fn from_word(word: i32) -> Option<Self> {
        [Self::Gone, Self::Awake, Self::Asleep].get(word as usize).copied()
    }
}

pub(crate) fn step(
    collision: CollisionWorld<'_>,
    bodies: &mut [BodyState],
    scratch: &mut Scratch,
    log: &mut Log,
) {
    let map = collision.map;
    scratch.awake = 0;
    scratch.contact_points = 0;
    if bodies.iter().all(|body| body.motion != Motion::Awake) {
        return;
    }
    let inside = Bounds::new(
        map.setup.bounds.low() - Vec3::splat(GONE_BEYOND).with_z(GONE_BELOW),
        map.setup.bounds.high() + GONE_BEYOND,
    );
    for group in groups(map, bodies, 0.0) {
        if group.iter().all(|at| bodies[*at].motion == Motion::Asleep) {
            continue;
        }
        scratch.awake += group.len();
        let stepped = solve::step_group(collision, bodies, &group, scratch, &mut log.events);
        for (&at, mut body) in group.iter().zip(stepped) {
            let kind = &map.bodies[at];
            let speed = body.velocity.length() + body.spin.length() * kind.reach();
            let still = speed < if kind.rig.is_some() { STILL_SPEED_JOINTED } else { STILL_SPEED };
            body.still_ticks =
                if still { bodies[at].still_ticks.saturating_add(1).min(STILL_TICKS) } else { 0 };
            match body.is_sane() && inside.holds(body.position) {
                true => bodies[at] = body,
                false => log.changes.push(Change::Remove(EntityId::Body(at as u16))),
            }
        }
        if group.iter().all(|at| bodies[*at].still_ticks == STILL_TICKS) {
            for at in &group {
                bodies[*at] = BodyState::at(bodies[*at].pose(), Motion::Asleep);
            }
        }
    }
}
