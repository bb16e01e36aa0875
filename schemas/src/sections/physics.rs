//! The section of a world file that holds all about rigid bodies that version 1 has no field for.

use bytemuck::{Pod, Zeroable};

use super::Section;
use crate::Flat;
use crate::archive::HEADER_BYTES;
use crate::check::{self, Checked};
use crate::world::{ArchivedWorld, Shape};
use rkyv::rancor::BoxedError;

/// For an index that a field may lack.
pub const NONE: u32 = u32::MAX;

#[derive(rkyv::Archive, rkyv::Serialize, Clone, Debug, Default)]
pub struct Physics {
    /// The bodies that have several convex pieces, of which the root has the hull.
    pub compounds: Vec<(u32, Vec<Piece>)>,
    /// By body, a bit for each collision collection that it is in. One past the end is in all.
    pub collections: Flat<u32>,
    /// The bodies that start asleep, even in the air.
    pub asleep: Flat<u32>,
    /// By collision mesh. One past the end has [`Surface::MAP`].
    pub surfaces: Flat<Surface>,
    pub constraints: Flat<Constraint>,
}

/// A convex part of a body, in that body's space.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, PartialEq)]
pub struct Piece {
    pub shape: Shape,
    pub position: [f32; 3],
    pub rotation: [f32; 4],
}

/// What scenery is to rigid bodies.
#[derive(Pod, Zeroable, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Surface {
    pub friction: f32,
    pub restitution: f32,
    pub collections: u32,
    /// The number by which constraints name the Passive body that this is, or [`NONE`].
    pub passive: u32,
}

#[derive(Pod, Zeroable, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Constraint {
    /// At least one is a body.
    pub sides: [Side; 2],
    /// The second's motion relative to the first: along X, Y and Z, and then about them.
    pub axes: [Freedom; 6],
    /// The lasting force or torque along any axis at which it breaks, or 0 if it never does.
    pub breaking_force: f32,
    /// The same for the impulse of a blow.
    pub breaking_impulse: f32,
    /// 1 if its two sides collide with each other.
    pub collides: u32,
}

#[derive(Pod, Zeroable, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Side {
    /// [`NONE`] for scenery.
    pub body: u32,
    /// For scenery: the [`Carrier`](crate::motion::Carrier) that it is on.
    pub carrier: u32,
    /// For scenery: its [`Surface::passive`].
    pub passive: u32,
    /// The constraint's place, relative to the body or the carrier.
    pub position: [f32; 3],
    pub rotation: [f32; 4],
}

/// One axis of a constraint, in metres or radians.
#[derive(Pod, Zeroable, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Freedom {
    /// It has none if the first is the greater.
    pub limits: [f32; 2],
    /// Of a spring toward where it starts.
    pub stiffness: f32,
    pub damping: f32,
    /// What a motor aims for.
    pub speed: f32,
    /// The most force or torque that the motor has, or 0 for no motor.
    pub strength: f32,
}

impl Surface {
    pub const MAP: Self =
        Self { friction: 0.5, restitution: 0.0, collections: u32::MAX, passive: NONE };
}

impl Freedom {
    pub const LOCKED: Self =
        Self { limits: [0.0; 2], stiffness: 0.0, damping: 0.0, speed: 0.0, strength: 0.0 };
    pub const FREE: Self = Self { limits: [1.0, -1.0], ..Self::LOCKED };
}

impl Physics {
    pub fn is_empty(&self) -> bool {
        self.compounds.is_empty()
            && self.collections.is_empty()
            && self.asleep.is_empty()
            && self.surfaces.is_empty()
            && self.constraints.is_empty()
    }
}

impl ArchivedPhysics {
    pub fn compounds(&self) -> Vec<(u32, Vec<Piece>)> {
        check::unpack(&self.compounds)
    }
}

impl Section for Physics {
    const TAG: [u8; 4] = *b"phys";
    const VERSION: u32 = 2;

    fn check(physics: &ArchivedPhysics) -> Checked {
        for (_, pieces) in physics.compounds() {
            check::require(!pieces.is_empty(), "a body has no pieces")?;
            for Piece { shape, position, rotation } in pieces {
                shape.check()?;
                check::finite(&position, "a body")
                    .and(check::unit(rotation, "a body's rotation"))?;
            }
        }
        let is_amount = |amount: f32| (0.0..=check::LARGEST).contains(&amount);
        let is_sound = |it: &Surface| is_amount(it.friction) && is_amount(it.restitution);
        check::require(physics.surfaces.iter().all(is_sound), "a surface is out of range")?;
        for Constraint { sides, axes, breaking_force, breaking_impulse, .. } in
            physics.constraints.iter()
        {
            check::require(sides[0].body != sides[1].body, "a constraint joins nothing")?;
            for Side { position, rotation, .. } in sides {
                check::finite(position, "a constraint")?;
                check::unit(*rotation, "a constraint's rotation")?;
            }
            check::finite(axes, "a constraint")?;
            let amounts = axes.iter().flat_map(|it| [it.stiffness, it.damping, it.strength]);
            let in_range = amounts.chain([*breaking_force, *breaking_impulse]).all(is_amount);
            check::require(in_range, "a constraint's strength is out of range")?;
        }
        Ok(())
    }
}

/// Also checks that the root has the constraints' bodies.
pub(super) fn check(file: &[u8]) -> Checked {
    super::check_one::<Physics>(file)?;
    let Some(physics) = super::find::<Physics>(file)? else { return Ok(()) };
    let world = rkyv::access::<ArchivedWorld, BoxedError>(&file[HEADER_BYTES..]);
    let count = world.map_or(0, |world| world.setup.bodies.len());
    let named = physics.constraints.iter().flat_map(|each| each.sides.map(|side| side.body));
    check::below(named.filter(|body| *body != NONE), count, "body")
}
