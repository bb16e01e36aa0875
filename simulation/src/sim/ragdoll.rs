//! The bodies and joints of dummies, and of characters that have fallen.

use glam::{Quat, Vec3};
use rapier3d::prelude::{
    GenericJoint, JointAxesMask, JointAxis, MassProperties, Pose, SharedShape,
};
use schemas::dummy::{self, PARTS, Part};

use super::map::{Round, damping};
use super::{Actor, BodyKind, BodyState, JointKind, Map, Motion, PlayerId};

/// The fractions of linear and angular speed that a dummy's parts lose each second, in place of
/// joint friction.
const DAMPING: [f32; 2] = [0.45, 0.9];
/// Every part's radius of gyration, in metres. A slim capsule's own is so small about its axis that
/// its neighbours spin it past its limits faster than the solver can stop it.
const GYRATION: f32 = 0.25;
/// How fast its chest goes over backward as it falls, in metres a second.
const TOPPLE: f32 = 1.5;

pub type Template = [Part; PARTS.len()];

impl Map {
    /// The parts of a player's or a character's ragdoll.
    pub(crate) fn template_of(&self, id: PlayerId) -> Template {
        self.rig_of(id).map_or(PARTS, |rig| rig.template())
    }

    /// Adds a free ragdoll with its soles at `feet`, and returns its first body.
    pub fn add_dummy(&mut self, feet: Pose) -> usize {
        self.add_ragdoll(&self.template_of(0), feet)
    }

    fn add_ragdoll(&mut self, parts: &Template, feet: Pose) -> usize {
        let first = self.bodies.len();
        self.bodies.extend(bodies(parts, feet, first));
        self.joints.extend(joints(parts, first));
        first
    }

    /// Those of the level's dummies, which look like players, and then of its characters.
    pub(super) fn add_ragdolls(&mut self) {
        let head = self.template_of(0)[dummy::HEAD];
        let crown = match self.rig_of(0) {
            Some(_) => head.centre().with_z(head.ends[0].z.max(head.ends[1].z) + head.radius),
            None => Vec3::Z * dummy::HEIGHT,
        };
        for marker in self.setup.dummies.clone() {
            let top = Vec3::from(marker.position);
            let facing = Quat::from_rotation_z(marker.yaw);
            let feet = top - Vec3::Z * crown.z - facing * crown.with_z(0.0);
            let child = self.add_dummy(Pose::from_parts(feet, facing)) + dummy::HEAD;
            let mut joint = GenericJoint::new(JointAxesMask::LIN_AXES);
            joint.set_local_anchor1(top).set_local_anchor2(crown - head.centre());
            self.joints.push(JointKind { parent: None, child, joint });
        }
        for at in 0..self.setup.logic.characters.len() {
            let feet = Pose::from_translation(self.setup.logic.characters[at].home.position.into());
            let first = self.add_ragdoll(&self.template_of(Actor::Character(at).id()), feet);
            self.ragdolls.push(first..first + PARTS.len());
        }
    }
}

/// `first` is the index that the first of them will have.
pub fn bodies(parts: &Template, feet: Pose, first: usize) -> [BodyKind; PARTS.len()] {
    parts.map(|part| {
        let [from, to] = part.ends.map(|end| end - part.centre());
        let shape = SharedShape::capsule(from, to, part.radius);
        let start = feet.prepend_translation(part.centre());
        let inertia = Vec3::splat(part.mass * GYRATION * GYRATION);
        BodyKind {
            round: Round::AllOver(part.radius),
            damping: DAMPING.map(damping),
            rig: Some(first as u16),
            mass: MassProperties::new(Vec3::ZERO, part.mass, inertia),
            ..BodyKind::of_shape(shape, Pose::IDENTITY, part.mass, start)
        }
    })
}

pub fn joints(parts: &Template, first: usize) -> impl Iterator<Item = JointKind> {
    parts.iter().enumerate().filter_map(move |(at, part)| {
        let dummy::Joint { parent, at: anchor, limits } = part.joint?;
        let mut joint = GenericJoint::new(JointAxesMask::LIN_AXES);
        joint
            .set_local_anchor1(anchor - parts[parent].centre())
            .set_local_anchor2(anchor - part.centre());
        for (axis, limits) in
            [JointAxis::AngX, JointAxis::AngY, JointAxis::AngZ].into_iter().zip(limits)
        {
            match limits {
                [0.0, 0.0] => joint.lock_axes(axis.into()),
                _ => joint.set_limits(axis, limits.map(f32::to_radians)),
            };
        }
        Some(JointKind { parent: Some(first + parent), child: first + at, joint })
    })
}

/// The parts as their figure starts to fall over backward.
pub fn toppling(
    parts: &Template,
    feet: Vec3,
    facing: Quat,
    velocity: Vec3,
) -> [BodyState; PARTS.len()] {
    let knees = 0.5 * size(parts);
    parts.map(|part| {
        let pose = Pose::from_parts(feet + facing * part.centre(), facing);
        let velocity = velocity + facing * Vec3::NEG_Y * TOPPLE * (part.centre().z - knees);
        BodyState { velocity, ..BodyState::at(pose, Motion::Awake) }
    })
}

/// As a multiple of the template's.
fn size(parts: &Template) -> f32 {
    (parts[dummy::PELVIS].centre().z / PARTS[dummy::PELVIS].centre().z).max(0.1)
}
