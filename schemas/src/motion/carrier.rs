//! What an instance, a collision mesh, a lamp or a Speaker goes along with.

use crate::render::FIXED;

const BONES: u32 = 1 << 28;
const NODES: u32 = 1 << 29;
const DEFORMED: u32 = 1 << 30;

/// It is stored as one number, of which version 1 has the first two kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Carrier {
    Fixed,
    /// In a render file, an index into the bodies, then the movers, the pickups, and the
    /// entities that the game moves. In a world file, a mover.
    Simulated(u32),
    /// A bone of a character's rig. In a model, `character` is 0 and stands for each figure.
    Bone {
        character: u32,
        bone: u32,
    },
    /// A node of the same file's graph.
    Node(u32),
    /// An entry of [`Deformations::placed`](crate::sections::Deformations::placed).
    Deformed(u32),
}

impl Carrier {
    /// As a bone: the character's feet, and the way that it faces. Every bone's index is lower.
    pub const FEET: u32 = 4095;
}

impl From<u32> for Carrier {
    #[inline]
    fn from(number: u32) -> Self {
        match number {
            FIXED => Self::Fixed,
            DEFORMED.. => Self::Deformed(number - DEFORMED),
            NODES.. => Self::Node(number - NODES),
            BONES.. => Self::Bone {
                character: (number - BONES) / (Self::FEET + 1),
                bone: number % (Self::FEET + 1),
            },
            _ => Self::Simulated(number),
        }
    }
}

impl From<Carrier> for u32 {
    #[inline]
    fn from(carrier: Carrier) -> Self {
        match carrier {
            Carrier::Fixed => FIXED,
            Carrier::Simulated(at) => at,
            Carrier::Bone { character, bone } => BONES + character * (Carrier::FEET + 1) + bone,
            Carrier::Node(at) => NODES + at,
            Carrier::Deformed(at) => DEFORMED + at,
        }
    }
}
