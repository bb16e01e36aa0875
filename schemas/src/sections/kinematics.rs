//! The section of a world file that holds the keyframes of what collides.

use bytemuck::{Pod, Zeroable};

use super::Section;
use crate::check::{self, Checked};
use crate::collision::Moving;
use crate::motion::Graph;
use crate::{Bounds, Flat, Transform};

#[derive(rkyv::Archive, rkyv::Serialize, Clone, Debug, Default)]
pub struct Kinematics {
    pub graph: Graph,
    pub parts: Flat<KeyedPart>,
    pub sensors: Flat<RidingSensor>,
    /// By mover. The list may end early.
    pub playbacks: Vec<Playback>,
}

/// One of the root's collision meshes, on a node of the graph.
#[derive(Pod, Zeroable, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct KeyedPart {
    /// Its `mover` is a [`Carrier`](crate::motion::Carrier), which its transform is relative to.
    pub moving: Moving,
    /// All that it ever passes through.
    pub reach: Bounds,
}

#[derive(Pod, Zeroable, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct RidingSensor {
    /// Its index among the logic's nodes.
    pub node: u32,
    pub carrier: u32,
    /// It replaces the root's, and is relative to the carrier.
    pub volume: Transform,
}

/// How a mover follows its input. The first two count their progress on past 1.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq)]
#[rkyv(derive(Clone, Copy))]
pub enum Playback {
    /// From start to end, each time that the input comes on.
    Once,
    /// Round and round while the input is on.
    WhileOn,
    /// As a door does.
    BackAndForth,
}

impl ArchivedKinematics {
    pub fn playback(&self, mover: usize) -> Playback {
        self.playbacks.get(mover).map_or(Playback::BackAndForth, check::unpack)
    }
}

impl Section for Kinematics {
    const TAG: [u8; 4] = *b"kine";
    const VERSION: u32 = 2;

    fn check(kinematics: &ArchivedKinematics) -> Checked {
        kinematics.graph.view().check()?;
        for KeyedPart { moving, reach } in kinematics.parts.iter() {
            check::finite(&moving.transform, "an animated mesh")?;
            check::finite(&[*reach], "an animated mesh")?;
        }
        kinematics.sensors.iter().try_for_each(|sensor| check::finite(&sensor.volume, "a volume"))
    }
}
