//! A group's joints: puts them into a rapier world, and finds those that break.

use glam::{Affine3A, Vec3};
use rapier3d::prelude::*;
use schemas::render::FIXED;
use schemas::sections::{Constraint, NONE, Side, Surface};

use super::solve::Slice;
use super::{BodyState, Motion, nearby};
use crate::sim::constraints;
use crate::sim::moving_parts::MovingParts;

/// Its bodies are indices into the island's.
pub struct Joint<'a> {
    /// Among the map's.
    pub index: usize,
    /// `None` anchors it to scenery.
    pub parent: Option<usize>,
    pub child: usize,
    pub joint: &'a GenericJoint,
    /// A ragdoll's has none.
    pub constraint: Option<&'a Constraint>,
}

/// When and where a rapier world is.
pub struct Place<'a> {
    pub parts: &'a MovingParts<'a>,
    pub slice: &'a Slice,
    pub origin: Vec3,
}

/// The side of a constraint that is scenery, if one is.
fn scenery(constraint: &Constraint) -> Option<&Side> {
    constraint.sides.iter().find(|side| side.body == NONE)
}

impl Joint<'_> {
    /// Whether it can give its bodies energy.
    pub fn does_work(&self) -> bool {
        self.constraint.is_some_and(|constraint| {
            constraint.axes.iter().any(|axis| axis.strength > 0.0 || axis.stiffness > 0.0)
                || scenery(constraint).is_some_and(|side| side.carrier != FIXED)
        })
    }

    /// Whether it keeps one of the island's bodies from colliding with a Passive one.
    pub fn keeps_apart(&self, body: usize, surface: &Surface) -> bool {
        let apart = self.constraint.filter(|it| it.collides == 0 && self.child == body);
        surface.passive != NONE
            && apart.and_then(scenery).is_some_and(|it| it.passive == surface.passive)
    }

    pub fn insert(
        &self,
        place: &Place<'_>,
        handles: &[RigidBodyHandle],
        bodies: &mut RigidBodySet,
        joints: &mut ImpulseJointSet,
    ) -> ImpulseJointHandle {
        let child = handles[self.child];
        if let Some(parent) = self.parent {
            return joints.insert(handles[parent], child, *self.joint, true);
        }
        let Some((constraint, side)) = self.constraint.and_then(|it| Some((it, scenery(it)?)))
        else {
            let map = bodies.insert(RigidBodyBuilder::fixed().translation(-place.origin));
            return joints.insert(map, child, *self.joint, true);
        };
        let (anchor, frame) = place.anchor(side);
        let anchor = bodies.insert(anchor);
        let mut joint = *self.joint;
        if constraint.sides[0].body == NONE {
            joints.insert(anchor, child, *joint.set_local_frame1(frame), true)
        } else {
            joints.insert(child, anchor, *joint.set_local_frame2(frame), true)
        }
    }

    pub fn can_break(&self) -> bool {
        self.constraint.is_some_and(|it| it.breaking_force > 0.0)
    }

    /// Its load, as a share of that which breaks it. It bore the impulses `last` in the last of
    /// `substeps`, and `whole` over all of their `seconds`.
    pub fn strain(&self, [last, whole]: [[f32; 6]; 2], substeps: usize, seconds: f32) -> f32 {
        let Some(constraint) = self.constraint.filter(|_| self.can_break()) else { return 0.0 };
        let along_axis = |(last, whole): (f32, f32)| {
            let lasting = last * substeps as f32;
            let blow = (whole - lasting) / constraint.breaking_impulse;
            lasting / (constraint.breaking_force * seconds) + blow.max(0.0)
        };
        last.into_iter().zip(whole).map(along_axis).fold(0.0, f32::max)
    }
}

impl Place<'_> {
    /// A body that stands in for the scenery at one side of a constraint, and the constraint's frame
    /// on that body.
    fn anchor(&self, side: &Side) -> (RigidBodyBuilder, Pose) {
        let own = constraints::frame(side);
        if side.carrier == FIXED {
            let frame = Pose::from_rotation(own.rotation);
            return (RigidBodyBuilder::fixed().translation(own.translation - self.origin), frame);
        }
        let times = [self.slice.start, self.slice.start + self.slice.length];
        let own = Affine3A::from_rotation_translation(own.rotation, own.translation);
        let [from, to] = self.parts.span(side.carrier as usize, times).map(|shift| shift * own);
        let step = Affine3A {
            matrix3: to.matrix3 * from.matrix3.inverse(),
            translation: to.translation - from.translation,
        };
        let (_, rotation, position) = from.to_scale_rotation_translation();
        if !(step.is_finite() && rotation.is_finite()) {
            // It is scaled to nothing, and has no rotation.
            return (RigidBodyBuilder::fixed().translation(position - self.origin), Pose::IDENTITY);
        }
        let body = nearby::kinematic(side.carrier as usize, &step, self.slice);
        (body.translation(position - self.origin), Pose::from_rotation(rotation.normalize()))
    }
}

/// Wakes each body that a constraint holds to scenery which moves in this tick.
pub fn wake_dragged(parts: &MovingParts<'_>, bodies: &mut [BodyState], broken: &[usize]) {
    let map = parts.map;
    for (index, joint) in map.whole_joints(broken) {
        let Some(constraint) = map.constraints().get(index) else { return };
        let moves = |side: &Side| {
            let [from, to] = parts.span(side.carrier as usize, [0.0, 1.0]);
            from != to
        };
        let body = &mut bodies[joint.child];
        let on_carrier = scenery(constraint).filter(|side| side.carrier != FIXED);
        if body.motion == Motion::Asleep && on_carrier.is_some_and(moves) {
            body.wake();
        }
    }
}
