//! A world file prepared for simulation: its bodies' shapes and masses, and its dummies' joints.

use std::f32::consts::FRAC_PI_2;
use std::ops::Range;

use glam::{Quat, Vec3};
use rapier3d::parry::shape::ConvexPolyhedron;
use rapier3d::prelude::{
    GenericJoint, JointAxesMask, JointAxis, MassProperties, Pose, SharedShape,
};
use schemas::dummy::{self, PARTS};
use schemas::logic::Role;
use schemas::world::{Body, Setup, Shape, World};
use schemas::{Archive, Bounds};

use super::hull::Hull;
use super::{BodyState, Motion};

/// The fractions of linear and angular speed that a dummy's parts lose each second, in place of
/// joint friction.
const DUMMY_DAMPING: [f32; 2] = [0.45, 0.9];
/// Every part's radius of gyration, in metres. A slim capsule's own is so small about its axis that
/// its neighbours spin it past its limits faster than the solver can stop it.
const DUMMY_GYRATION: f32 = 0.25;

pub struct Map {
    pub world: Archive<World>,
    pub setup: Setup,
    pub bodies: Vec<BodyKind>,
    pub joints: Vec<JointKind>,
    /// For each mover, the logic node that drives it.
    pub owners: Vec<Option<usize>>,
    /// The bodies of each character's ragdoll, which are `Motion::Gone` while it stands.
    pub ragdolls: Vec<Range<usize>>,
}

/// A body's constant properties.
pub struct BodyKind {
    pub shape: SharedShape,
    /// The transform from the shape's space to the body's. parry's cylinders lie along Y.
    pub offset: Pose,
    pub mass: MassProperties,
    /// In the body's space.
    pub bounds: Bounds,
    pub round: Round,
    pub friction: f32,
    pub restitution: f32,
    /// Linear and angular, as rapier takes them.
    pub damping: [f32; 2],
    pub start: Pose,
    /// An id shared by bodies that are jointed together. They do not collide with each other.
    pub rig: Option<u16>,
}

/// How a body rolls, and on what radius.
#[derive(Clone, Copy, PartialEq)]
pub enum Round {
    No,
    AllOver(f32),
    Cylinder(f32),
}

pub struct JointKind {
    /// `None` anchors the joint to the map.
    pub parent: Option<usize>,
    pub child: usize,
    pub joint: GenericJoint,
}

impl Map {
    pub fn new(world: Archive<World>) -> Self {
        let setup = world.setup();
        let mut owners = vec![None; setup.logic.movers.len()];
        for (at, node) in setup.logic.nodes.iter().enumerate() {
            if let Role::Move { mover } = node.role {
                owners[usize::from(mover)].get_or_insert(at);
            }
        }
        let mut map = Self {
            owners,
            ragdolls: Vec::new(),
            bodies: setup.bodies.iter().map(BodyKind::new).collect(),
            joints: Vec::new(),
            world,
            setup,
        };
        for marker in map.setup.dummies.clone() {
            let top = Vec3::from(marker.position);
            let head = map.add_dummy(Pose::from_parts(
                top - Vec3::Z * dummy::HEIGHT,
                Quat::from_rotation_z(marker.yaw),
            )) + dummy::HEAD;
            let mut joint = GenericJoint::new(JointAxesMask::LIN_AXES);
            joint
                .set_local_anchor1(top)
                .set_local_anchor2(Vec3::Z * dummy::HEIGHT - PARTS[dummy::HEAD].centre());
            map.joints.push(JointKind { parent: None, child: head, joint });
        }
        for at in 0..map.setup.logic.characters.len() {
            let first = map.add_dummy(Pose::from_translation(
                map.setup.logic.characters[at].home.position.into(),
            ));
            map.ragdolls.push(first..first + PARTS.len());
        }
        map
    }

    /// A body's state as the level places it, before those that are at rest are put to sleep.
    pub fn start_of(&self, body: usize) -> BodyState {
        let hidden = self
            .ragdolls
            .first()
            .zip(self.ragdolls.last())
            .is_some_and(|(first, last)| (first.start..last.end).contains(&body));
        BodyState::at(self.bodies[body].start, if hidden { Motion::Gone } else { Motion::Awake })
    }

    /// Adds a free ragdoll with its soles at `feet`, and returns its first body.
    pub fn add_dummy(&mut self, feet: Pose) -> usize {
        let first = self.bodies.len();
        for (at, part) in PARTS.iter().enumerate() {
            let [from, to] = part.ends.map(|end| end - part.centre());
            let shape = SharedShape::capsule(from, to, part.radius);
            let mut body = BodyKind::of_shape(
                shape,
                Pose::IDENTITY,
                part.mass,
                feet.prepend_translation(part.centre()),
            );
            body.round = Round::AllOver(part.radius);
            body.damping = DUMMY_DAMPING.map(damping);
            body.rig = Some(first as u16);
            body.mass = MassProperties::new(
                Vec3::ZERO,
                part.mass,
                Vec3::splat(part.mass * DUMMY_GYRATION * DUMMY_GYRATION),
            );
            self.bodies.push(body);
            let Some(dummy::Joint { parent, at: anchor, limits }) = part.joint else { continue };
            let mut joint = GenericJoint::new(JointAxesMask::LIN_AXES);
            joint
                .set_local_anchor1(anchor - PARTS[parent].centre())
                .set_local_anchor2(anchor - part.centre());
            for (axis, limits) in
                [JointAxis::AngX, JointAxis::AngY, JointAxis::AngZ].into_iter().zip(limits)
            {
                match limits {
                    [0.0, 0.0] => joint.lock_axes(axis.into()),
                    _ => joint.set_limits(axis, limits.map(f32::to_radians)),
                };
            }
            self.joints.push(JointKind { parent: Some(first + parent), child: first + at, joint });
        }
        first
    }

    /// The water volume that holds `point`.
    pub fn water_at(&self, point: Vec3) -> Option<usize> {
        self.setup.water.iter().position(|water| water.bounds.holds(point))
    }
}

impl BodyKind {
    pub fn new(body: &Body) -> Self {
        let upright = Pose::from_parts(Vec3::ZERO, Quat::from_rotation_x(FRAC_PI_2));
        let (shape, offset, round) = match body.shape {
            Shape::Box { half_extents: [x, y, z] } => {
                (SharedShape::cuboid(x, y, z), Pose::IDENTITY, Round::No)
            }
            Shape::Sphere { radius } | Shape::Capsule { radius, half_length: 0.0 } => {
                (SharedShape::ball(radius), Pose::IDENTITY, Round::AllOver(radius))
            }
            Shape::Capsule { radius, half_length } => (
                SharedShape::capsule_z(half_length, radius),
                Pose::IDENTITY,
                Round::AllOver(radius),
            ),
            Shape::Cylinder { radius, half_length } => {
                (SharedShape::cylinder(half_length, radius), upright, Round::Cylinder(radius))
            }
            Shape::ConvexHull { ref points } => {
                let points: &[Vec3] = bytemuck::cast_slice(points);
                // The bake refuses a flat hull, so only a file from elsewhere falls back on the box.
                let hull = ConvexPolyhedron::from_convex_hull(points)
                    .map(|hull| SharedShape::new(Hull(hull)))
                    .filter(|hull| hull.mass_properties(1.0).mass() > 0.0);
                let half = Bounds::of(points.iter().copied()).size() / 2.0;
                (
                    hull.unwrap_or_else(|| SharedShape::cuboid(half.x, half.y, half.z)),
                    Pose::IDENTITY,
                    Round::No,
                )
            }
        };
        let start = Pose::from_parts(body.position.into(), Quat::from_array(body.rotation));
        Self {
            round,
            friction: body.friction,
            restitution: body.restitution,
            damping: [body.linear_damping, body.angular_damping].map(damping),
            ..Self::of_shape(shape, offset, body.mass, start)
        }
    }

    fn of_shape(shape: SharedShape, offset: Pose, kilograms: f32, start: Pose) -> Self {
        let mut mass = shape.mass_properties(1.0).transform_by(&offset);
        let bounds = shape.compute_aabb(&offset);
        mass.set_mass(kilograms, true);
        let bounds = Bounds::new(bounds.mins, bounds.maxs);
        Self {
            shape,
            offset,
            mass,
            bounds,
            round: Round::No,
            friction: 0.5,
            restitution: 0.0,
            damping: [0.0; 2],
            start,
            rig: None,
        }
    }

    /// The distance from the body's origin to the furthest corner of its bounds.
    pub fn reach(&self) -> f32 {
        self.bounds.low().abs().max(self.bounds.high().abs()).length()
    }
}

/// rapier's damping coefficient for the fraction of speed that is lost in a second.
fn damping(share: f32) -> f32 {
    -libm::logf((1.0 - share).max(1e-30))
}
