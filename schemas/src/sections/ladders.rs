//! The section of a world file that holds its ladders.

use bytemuck::{Pod, Zeroable};
use glam::{Mat3, Vec3};

use super::Section;
use crate::check::{self, Checked};
use crate::{Bounds, Flat};

pub const MAX_LADDERS: usize = 1024;

/// A box that players climb.
#[derive(Pod, Zeroable, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Ladder {
    pub centre: [f32; 3],
    /// Of unit length: along its rungs, out of its face, and up it.
    pub axes: [[f32; 3]; 3],
    /// Half of its size along each of those, in metres.
    pub half: [f32; 3],
}

impl Ladder {
    /// The least Z of the way up a ladder. What is flatter is a ramp.
    pub const UPRIGHT: f32 = 0.7;

    pub fn bounds(&self) -> Bounds {
        let reach = Mat3::from_cols_array_2d(&self.axes).abs() * Vec3::from(self.half);
        Bounds::around(self.centre.into(), reach)
    }
}

#[derive(rkyv::Archive, rkyv::Serialize, Clone, Debug, Default)]
pub struct Ladders(pub Flat<Ladder>);

impl Section for Ladders {
    const TAG: [u8; 4] = *b"ladr";
    const VERSION: u32 = 2;

    fn check(ladders: &ArchivedLadders) -> Checked {
        check::require(ladders.0.len() <= MAX_LADDERS, "it has too many ladders")?;
        check::finite(&ladders.0, "a ladder")?;
        for Ladder { axes, half, .. } in ladders.0.iter() {
            axes.iter().try_for_each(|axis| check::unit(*axis, "a ladder's axis"))?;
            let stands = axes[2][2] >= Ladder::UPRIGHT && half.iter().all(|half| *half >= 0.0);
            check::require(stands, "a ladder does not stand up")?;
        }
        Ok(())
    }
}
