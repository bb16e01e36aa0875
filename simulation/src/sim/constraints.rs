//! Makes rapier's joints from a level's rigid body constraints. They are the map's first joints.

use glam::Quat;
use rapier3d::prelude::{GenericJoint, JointAxesMask, JointAxis, MotorModel, Pose};
use schemas::sections::{Constraint, Freedom, NONE, Side};

use super::{JointKind, Map};

const AXES: [JointAxis; 6] = [
    JointAxis::LinX,
    JointAxis::LinY,
    JointAxis::LinZ,
    JointAxis::AngX,
    JointAxis::AngY,
    JointAxis::AngZ,
];
/// A motor's force for each metre a second that it lacks. So large a one leaves it to its strength.
const MOTOR_DAMPING: f32 = 1e9;

impl Map {
    pub(crate) fn constraints(&self) -> &[Constraint] {
        self.world.physics().map_or(&[], |physics| &physics.constraints)
    }

    /// With their indices. `broken` is in order.
    pub(super) fn whole_joints(
        &self,
        broken: &[usize],
    ) -> impl Iterator<Item = (usize, &JointKind)> {
        self.joints.iter().enumerate().filter(|(at, _)| broken.binary_search(at).is_err())
    }
}

pub fn joints(map: &Map) -> Vec<JointKind> {
    let kind = |constraint: &Constraint| {
        let body = |side: Side| (side.body != NONE).then_some(side.body as usize);
        let [first, second] = constraint.sides.map(body);
        let child = second.or(first).expect("the file's check asks for one");
        JointKind { parent: first.filter(|_| second.is_some()), child, joint: joint(constraint) }
    };
    map.constraints().iter().map(kind).collect()
}

pub fn frame(side: &Side) -> Pose {
    Pose::from_parts(side.position.into(), Quat::from_array(side.rotation))
}

fn joint(constraint: &Constraint) -> GenericJoint {
    let mut joint = GenericJoint::new(JointAxesMask::empty());
    let [first, second] = &constraint.sides;
    joint.set_local_frame1(frame(first)).set_local_frame2(frame(second));
    joint.set_contacts_enabled(constraint.collides != 0);
    for (axis, freedom) in AXES.into_iter().zip(constraint.axes) {
        let Freedom { limits, stiffness, damping, speed, strength } = freedom;
        if limits == [0.0; 2] {
            joint.lock_axes(axis.into());
            continue;
        } else if limits[0] <= limits[1] {
            joint.set_limits(axis, limits);
        }
        if strength > 0.0 {
            joint
                .set_motor_velocity(axis, speed, MOTOR_DAMPING)
                .set_motor_max_force(axis, strength);
        } else if stiffness > 0.0 || damping > 0.0 {
            joint.set_motor_position(axis, 0.0, stiffness, damping);
        }
        joint.set_motor_model(axis, MotorModel::ForceBased);
    }
    joint
}
