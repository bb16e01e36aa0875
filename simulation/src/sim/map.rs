//! A world file prepared for simulation: its bodies' shapes and masses, and their joints.

use std::f32::consts::FRAC_PI_2;
use std::ops::Range;

use glam::{Quat, Vec3};
use rapier3d::parry::bounding_volume::BoundingVolume;
use rapier3d::parry::shape::ConvexPolyhedron;
use rapier3d::prelude::{GenericJoint, MassProperties, Pose, SharedShape};
use schemas::logic::Role;
use schemas::sections::{Actuator, Actuators, MatchRules, Patrol, Patrols, Piece, Team};
use schemas::world::{Body, Setup, Shape, World};
use schemas::{Archive, Bounds, Transform};

use super::hull::Hull;
use super::{BodyState, Motion, constraints};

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
        for (body, pieces) in map.world.physics().map(|it| it.compounds()).unwrap_or_default() {
            if let Some(kind) = map.bodies.get_mut(body as usize) {
                *kind = BodyKind::compound(&map.setup.bodies[body as usize], &pieces);
            }
        }
        map.joints = constraints::joints(&map);
        map.add_ragdolls();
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

    /// For each of the logic's nodes, the actuator that its role or the world's section makes it.
    pub(crate) fn actuators(&self) -> Vec<Option<Actuator>> {
        let nodes = self.setup.logic.nodes.iter();
        let mut actuators = Vec::from_iter(nodes.map(|node| Actuator::from_role(&node.role)));
        for (node, actuator) in
            self.world.section::<Actuators>().into_iter().flat_map(|it| it.unpack())
        {
            if let Some(slot) = actuators.get_mut(usize::from(node)) {
                *slot = Some(actuator);
            }
        }
        actuators
    }

    /// For each of the logic's nodes, the only team that sets it off.
    pub(crate) fn sensor_teams(&self) -> Vec<Option<Team>> {
        let teams = self.world.unpacked::<MatchRules>().map(|it| it.sensors).unwrap_or_default();
        (0..self.setup.logic.nodes.len()).map(|node| Team::of(&teams, node)).collect()
    }

    /// A sensor's box, from the cube from -1 to 1, and the carrier that this is relative to.
    #[doc(hidden)]
    pub fn volume_of(&self, node: usize) -> Option<(&Transform, Option<usize>)> {
        let Role::Sense { volume, mover, .. } = &self.setup.logic.nodes.get(node)?.role else {
            return None;
        };
        let riding = self.world.kinematics().map_or(&[][..], |kinematics| &kinematics.sensors);
        Some(match riding.binary_search_by_key(&node, |it| it.node as usize) {
            Ok(found) => (&riding[found].volume, Some(riding[found].carrier as usize)),
            Err(_) => (volume, mover.map(usize::from)),
        })
    }

    /// A character's curve, or else its far end and its home.
    #[doc(hidden)]
    pub fn patrol_of(&self, character: usize) -> Patrol {
        let curves = self.world.section::<Patrols>().map(|it| it.unpack()).unwrap_or_default();
        let own = &self.setup.logic.characters[character];
        let character = character as u16;
        let straight =
            Patrol { character, points: vec![own.post, own.home.position], is_loop: false };
        curves.into_iter().find(|curve| curve.character == character).unwrap_or(straight)
    }

    /// The water volume that holds `point`.
    pub fn water_at(&self, point: Vec3) -> Option<usize> {
        self.setup.water.iter().position(|water| water.bounds.holds(point))
    }
}

/// A convex shape, the transform from its space to its body's, and how it rolls.
fn convex(shape: &Shape) -> (SharedShape, Pose, Round) {
    let upright = Pose::from_parts(Vec3::ZERO, Quat::from_rotation_x(FRAC_PI_2));
    match *shape {
        Shape::Box { half_extents: [x, y, z] } => {
            (SharedShape::cuboid(x, y, z), Pose::IDENTITY, Round::No)
        }
        Shape::Sphere { radius } | Shape::Capsule { radius, half_length: 0.0 } => {
            (SharedShape::ball(radius), Pose::IDENTITY, Round::AllOver(radius))
        }
        Shape::Capsule { radius, half_length } => {
            (SharedShape::capsule_z(half_length, radius), Pose::IDENTITY, Round::AllOver(radius))
        }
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
            let shape = hull.unwrap_or_else(|| SharedShape::cuboid(half.x, half.y, half.z));
            (shape, Pose::IDENTITY, Round::No)
        }
    }
}

impl BodyKind {
    pub fn new(body: &Body) -> Self {
        Self::of_body(body, convex(&body.shape))
    }

    fn compound(body: &Body, pieces: &[Piece]) -> Self {
        let placed = |Piece { shape, position, rotation }: &Piece| {
            let (shape, offset, _) = convex(shape);
            (Pose::from_parts((*position).into(), Quat::from_array(*rotation)) * offset, shape)
        };
        let shape = SharedShape::compound(pieces.iter().map(placed).collect());
        let is_weighted =
            shape.compute_local_aabb().loosened(0.01).contains_local_point(Vec3::ZERO);
        let mut kind = Self::of_body(body, (shape, Pose::IDENTITY, Round::No));
        // Blender's centre of mass is the origin. One that is outside was left there by mistake.
        if is_weighted {
            kind.mass.local_com = Vec3::ZERO;
        }
        kind
    }

    /// Its convex shapes, each with the transform from its space to the body's.
    pub(crate) fn pieces(&self) -> impl Iterator<Item = (Pose, &SharedShape)> {
        let several = self.shape.as_compound().map(|compound| compound.shapes());
        let only = several.is_none().then_some((self.offset, &self.shape));
        several.unwrap_or_default().iter().map(|(pose, shape)| (*pose, shape)).chain(only)
    }

    /// A point that is inside it, in its own space. A compound's centre of mass need not be.
    pub(crate) fn core(&self) -> Vec3 {
        match self.shape.as_compound().and_then(|compound| compound.shapes().first()) {
            Some((pose, shape)) => *pose * shape.mass_properties(1.0).local_com,
            None => self.mass.local_com,
        }
    }

    fn of_body(body: &Body, (shape, offset, round): (SharedShape, Pose, Round)) -> Self {
        let start = Pose::from_parts(body.position.into(), Quat::from_array(body.rotation));
        Self {
            round,
            friction: body.friction,
            restitution: body.restitution,
            damping: [body.linear_damping, body.angular_damping].map(damping),
            ..Self::of_shape(shape, offset, body.mass, start)
        }
    }

    pub(super) fn of_shape(shape: SharedShape, offset: Pose, kilograms: f32, start: Pose) -> Self {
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
pub(super) fn damping(share: f32) -> f32 {
    -libm::logf((1.0 - share).max(1e-30))
}
