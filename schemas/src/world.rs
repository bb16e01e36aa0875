//! The world file, `.hbw`: all that the simulation needs, and nothing that only draws.
//!
//! Its hash decides who may join a game.

use glam::{Affine3A, Quat};

use crate::Bounds;
use crate::archive::{Archive, Kind};
use crate::check::{self, Checked};
use crate::collision::Collision;
use crate::delta::Asset;
use crate::logic::Logic;
use crate::sections::{
    ArchivedKinematics, ArchivedPhysics, ArchivedRigs, Kinematics, Ladder, Ladders, Physics, Rigs,
};

/// Rigid bodies in one map, each dummy's parts included.
pub const MAX_BODIES: usize = 16_384;
/// How far from the origin anything may stand, in metres.
pub const MAX_DISTANCE: f32 = 1e6;

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug)]
pub struct World {
    pub collision: Collision,
    pub setup: Setup,
}

/// What stands in the world when a game starts.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, PartialEq)]
pub struct Setup {
    pub draft: bool,
    /// The bounding box of the collision triangles. Its sides are walls, its top is open, and
    /// falling below it kills.
    pub bounds: Bounds,
    /// The gravity of rigid bodies, in m/s².
    pub gravity: [f32; 3],
    /// Where players' feet stand. Never empty.
    pub spawns: Vec<Marker>,
    /// Where each dummy hangs from: the position of the top of its head.
    pub dummies: Vec<Marker>,
    pub water: Vec<Water>,
    pub bodies: Vec<Body>,
    pub logic: Logic,
}

#[derive(
    rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, serde::Serialize, Clone, Debug, PartialEq,
)]
pub struct Marker {
    pub name: String,
    pub position: [f32; 3],
    /// Radians anticlockwise from facing +Y, seen from above.
    pub yaw: f32,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, PartialEq)]
pub struct Water {
    pub name: String,
    /// The water's box, whose top face is the surface.
    pub bounds: Bounds,
}

/// A collision shape, in the body's own space. Lengths are in metres, and the axis of a capsule or
/// a cylinder is Z.
#[derive(
    rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, serde::Serialize, Clone, Debug, PartialEq,
)]
#[serde(tag = "shape", rename_all = "snake_case")]
pub enum Shape {
    Box {
        half_extents: [f32; 3],
    },
    Sphere {
        radius: f32,
    },
    /// `half_length` leaves out the caps.
    Capsule {
        radius: f32,
        half_length: f32,
    },
    Cylinder {
        radius: f32,
        half_length: f32,
    },
    ConvexHull {
        points: Vec<[f32; 3]>,
    },
}

#[derive(
    rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, serde::Serialize, Clone, Debug, PartialEq,
)]
pub struct Body {
    pub name: String,
    #[serde(flatten)]
    pub shape: Shape,
    pub position: [f32; 3],
    /// A unit quaternion: x, y, z, w.
    pub rotation: [f32; 4],
    /// Kilograms.
    pub mass: f32,
    pub friction: f32,
    pub restitution: f32,
    /// The fraction of its linear speed that it loses in a second, as in Blender.
    pub linear_damping: f32,
    /// The fraction of its angular speed that it loses in a second.
    pub angular_damping: f32,
}

impl ArchivedWorld {
    pub fn setup(&self) -> Setup {
        check::unpack(&self.setup)
    }
}

/// The sections that each tick reads.
#[doc(hidden)]
impl Archive<World> {
    #[inline]
    pub fn kinematics(&self) -> Option<&ArchivedKinematics> {
        self.checked_section::<Kinematics>()
    }

    #[inline]
    pub fn physics(&self) -> Option<&ArchivedPhysics> {
        self.checked_section::<Physics>()
    }

    #[inline]
    pub fn ladders(&self) -> &[Ladder] {
        self.checked_section::<Ladders>().map_or(&[], |ladders| &ladders.0)
    }

    #[inline]
    pub fn rigs(&self) -> Option<&ArchivedRigs> {
        self.checked_section::<Rigs>()
    }
}

impl Kind for World {
    const EXTENSION: &'static str = "hbw";

    fn check(world: &ArchivedWorld) -> Checked {
        Self::check_own(world, &[])
    }

    fn assets(world: &ArchivedWorld) -> Vec<Asset<'_>> {
        world.collision.meshes.iter().map(Asset::Collision).collect()
    }

    fn check_own(world: &ArchivedWorld, is_borrowed: &[bool]) -> Checked {
        world.collision.check(is_borrowed)?;
        let setup = world.setup();
        let movers = world.collision.moving.iter().map(|each| each.mover);
        check::below(movers, setup.logic.movers.len(), "mover")?;
        setup.check()
    }
}

impl Setup {
    /// Where each of [`Self::bodies`] starts.
    #[doc(hidden)]
    pub fn body_poses(&self) -> Vec<Affine3A> {
        self.bodies.iter().map(Body::pose).collect()
    }

    /// The number of rigid bodies, ragdoll parts of dummies and characters included. Those parts
    /// are numbered after [`Self::bodies`].
    pub fn body_count(&self) -> usize {
        self.bodies.len()
            + (self.dummies.len() + self.logic.characters.len()) * crate::dummy::PARTS.len()
    }

    fn check(&self) -> Checked {
        check::require(!self.spawns.is_empty(), "it has no spawn")?;
        check::require(self.body_count() <= MAX_BODIES, "it has too many bodies")?;
        check::finite(&self.gravity, "the gravity")?;
        for bounds in self.water.iter().map(|water| water.bounds).chain([self.bounds]) {
            check::finite(&[bounds], "a box")?;
            check::require(!bounds.is_empty(), "a box is inside out")?;
        }
        for marker in self.spawns.iter().chain(&self.dummies) {
            check::finite(&[marker.position, [marker.yaw; 3]], "a marker")?;
        }
        self.logic.check(self.bodies.len())?;
        self.bodies.iter().try_for_each(Body::check)
    }
}

impl Shape {
    pub(crate) fn check(&self) -> Checked {
        let sizes = match self {
            Shape::Box { half_extents } => *half_extents,
            Shape::Sphere { radius } => [*radius; 3],
            Shape::Capsule { radius, half_length } => {
                check::require(*half_length >= 0.0, "a capsule has a negative length")?;
                [*radius, *radius, radius + half_length]
            }
            Shape::Cylinder { radius, half_length } => [*radius, *radius, *half_length],
            Shape::ConvexHull { points } => {
                check::finite(points, "a hull")?;
                Bounds::of(points.iter().map(|point| (*point).into())).size().into()
            }
        };
        let sized = sizes.iter().all(|size| *size > 0.0 && *size <= MAX_DISTANCE);
        check::require(sized, "a body has no size")
    }
}

impl Body {
    /// Where it starts.
    #[doc(hidden)]
    pub fn pose(&self) -> Affine3A {
        Affine3A::from_rotation_translation(Quat::from_array(self.rotation), self.position.into())
    }

    fn check(&self) -> Checked {
        self.shape.check()?;
        check::require(self.mass > 0.0, "a body has no mass")?;
        check::finite(&[self.position, [self.mass, self.friction, self.restitution]], "a body")?;
        check::unit(self.rotation, "a body's rotation")?;
        let shares = [self.linear_damping, self.angular_damping];
        let in_range = shares.iter().all(|share| (0.0..=1.0).contains(share))
            && self.friction.min(self.restitution) >= 0.0;
        check::require(in_range, "a body's damping or surface is out of range")
    }
}
