//! The section that asks for bounced light, with all that tracing it needs beyond the root.

use super::Section;
use crate::check::{self, Checked};
use crate::lighting::Sky;

/// A level that has it is drawn with its [light file](crate::light), once there is one.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug)]
pub struct Bounce {
    /// How many times light leaves a surface before it reaches the one that is seen.
    pub bounces: u32,
    /// The brightest that a sun or a lamp looks through glass.
    pub clamp: f32,
    /// What the light that a metal bounces, or that passes a face of glass, is multiplied by.
    pub glossy_share: f32,
    /// The World as it lights the level, without its suns.
    pub sky: Sky,
    pub probes: Vec<ReflectionProbe>,
}

/// One of the scene's own. Lengths are in metres.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug)]
pub struct ReflectionProbe {
    pub position: [f32; 3],
    /// Within this distance it comes before the bake's own.
    pub influence: f32,
    /// It sees nothing nearer than this.
    pub near: f32,
}

impl Bounce {
    pub const MAX_BOUNCES: u32 = 32;
}

impl ArchivedBounce {
    pub fn unpack(&self) -> Bounce {
        check::unpack(self)
    }
}

impl Section for Bounce {
    const TAG: [u8; 4] = *b"bnce";

    fn check(bounce: &ArchivedBounce) -> Checked {
        let Bounce { bounces, clamp, glossy_share, sky, probes } = bounce.unpack();
        let is_few = bounces <= Self::MAX_BOUNCES && probes.len() <= crate::light::MAX_CAPTURES;
        check::require(is_few, "it asks for too much bounced light")?;
        for ReflectionProbe { position, influence, near } in probes {
            check::finite(&[position, [influence, near, 0.0]], "a reflection probe")?;
        }
        check::finite(&[clamp, glossy_share], "the bounced light")?;
        sky.check()
    }
}
