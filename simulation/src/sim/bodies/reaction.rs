//! The force and the torque that a solved joint applied.
//!
//! rapier makes each of a joint's rows orthogonal to the locked ones before it, and reports the
//! impulses along those. This makes the same rows, and adds them up.

use glam::{Mat3, Vec3};
use rapier3d::prelude::*;

/// What a unit of impulse along one axis does to the two bodies.
#[derive(Clone, Copy)]
struct Row {
    force: Vec3,
    /// About each body's centre of mass.
    torques: [Vec3; 2],
}

impl Row {
    fn plus(self, other: Self, times: f32) -> Self {
        let torques = [0, 1].map(|at| self.torques[at] + other.torques[at] * times);
        Self { force: self.force + other.force * times, torques }
    }

    fn dot(&self, other: &Self, bodies: [&RigidBody; 2]) -> f32 {
        let share = |at: usize| {
            let mass = bodies[at].mass_properties();
            self.force.dot(mass.effective_inv_mass * other.force)
                + self.torques[at].dot(mass.effective_world_inv_inertia.mul_vec(other.torques[at]))
        };
        share(0) + share(1)
    }
}

/// The sizes of its impulses along the axes of its first frame, and then about them.
pub fn of(joint: &ImpulseJoint, bodies: &RigidBodySet) -> [f32; 6] {
    let GenericJoint { local_frame1, local_frame2, locked_axes, limits, motors, .. } = joint.data;
    let bodies = [joint.body1(), joint.body2()].map(|handle| &bodies[handle]);
    let first = *bodies[0].position() * local_frame1;
    let second = *bodies[1].position() * local_frame2;
    let arms = bodies.map(|body| second.translation - body.mass_properties().world_com);
    let row = |axis: usize, basis: Mat3| match basis.col(axis % 3) {
        along if axis < 3 => Row { force: along, torques: arms.map(|arm| arm.cross(along)) },
        about => Row { force: Vec3::ZERO, torques: [about; 2] },
    };
    let basis = Mat3::from_quat(first.rotation);
    // A locked turn is measured on a quaternion, which changes half as fast.
    let halfway = Mat3::from_quat(first.rotation.lerp(second.rotation, 0.5)) * 0.5;

    let mut locked: Vec<Row> = Vec::new();
    let orthogonal = |row: Row, locked: &[Row]| {
        let without = |row: Row, other: &Row| {
            row.plus(*other, -row.dot(other, bodies) / other.dot(other, bodies))
        };
        locked.iter().fold(row, without)
    };
    let mut sum = Row { force: Vec3::ZERO, torques: [Vec3::ZERO; 2] };
    for axis in [3, 4, 5, 0, 1, 2].into_iter().filter(|axis| locked_axes.bits() >> axis & 1 == 1) {
        let own = orthogonal(row(axis, if axis < 3 { basis } else { halfway }), &locked);
        sum = sum.plus(own, joint.impulses[axis]);
        locked.push(own);
    }
    for axis in 0..6 {
        sum = sum.plus(orthogonal(row(axis, basis), &locked), limits[axis].impulse);
        sum = sum.plus(row(axis, basis), motors[axis].impulse);
    }
    let torque = sum.torques[1] - arms[1].cross(sum.force);
    let [force, torque] = [sum.force, torque].map(|it| (basis.transpose() * it).abs());
    [force.x, force.y, force.z, torque.x, torque.y, torque.z]
}
