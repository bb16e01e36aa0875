//! A character's own skeleton, its clips, and the dummy's parts as they are fitted to it.
//!
//! A rig stands at the origin and faces +Y, as the dummy's template does.

mod posing;
pub mod stock;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3};
pub use posing::Gait;

use crate::check::{self, Checked};
use crate::dummy::{self, PARTS, Part};
use crate::motion::{Carrier, Channels, Tracks};
use crate::sections::NONE;
use crate::{Flat, Transform};

/// What a clip is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Stand,
    Walk,
    Run,
    Crouch,
    /// Walking while crouched.
    Sneak,
    Jump,
    Swim,
    /// It moves only the arms.
    Fire,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, Default)]
pub struct Rig {
    /// Each comes after its parent.
    pub bones: Flat<Bone>,
    /// One for each of the template's.
    pub parts: Flat<FittedPart>,
    /// One for each [`Use`].
    pub clips: Flat<Clip>,
    pub tracks: Tracks,
}

#[derive(Pod, Zeroable, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Bone {
    /// Or [`NONE`].
    pub parent: u32,
    /// The part that it goes with in a ragdoll.
    pub part: u32,
    /// Its transform as the rig stands. That is also the ragdoll's rest pose.
    pub standing: Transform,
}

/// As the rig stands.
#[derive(Pod, Zeroable, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct FittedPart {
    /// The bone that it follows while the character is alive.
    pub bone: u32,
    pub ends: [[f32; 3]; 2],
    pub radius: f32,
    /// Where it is joined to its parent.
    pub joint: [f32; 3],
}

#[derive(Pod, Zeroable, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Clip {
    /// For each bone, relative to its parent: a location, a quaternion and a scale.
    pub channels: Channels,
    /// Frames a second.
    pub rate: f32,
    pub frames: f32,
}

impl Use {
    pub const ALL: [Self; 8] = [
        Self::Stand,
        Self::Walk,
        Self::Run,
        Self::Crouch,
        Self::Sneak,
        Self::Jump,
        Self::Swim,
        Self::Fire,
    ];
}

impl Bone {
    pub const CHANNELS: usize = 10;

    pub fn standing(&self) -> Affine3A {
        Affine3A::from_cols_array(&self.standing)
    }
}

/// The template, with the sizes and joints of `fitted`.
pub fn parts_of(fitted: &[FittedPart]) -> [Part; PARTS.len()] {
    std::array::from_fn(|at| {
        let FittedPart { ends, radius, joint, .. } = fitted[at];
        let joint = PARTS[at].joint.map(|usual| dummy::Joint { at: joint.into(), ..usual });
        Part { ends: ends.map(Vec3::from), radius, joint, ..PARTS[at] }
    })
}

impl ArchivedRig {
    pub fn unpack(&self) -> Rig {
        check::unpack(self)
    }

    pub fn template(&self) -> [Part; PARTS.len()] {
        parts_of(&self.parts)
    }

    pub(crate) fn check(&self) -> Checked {
        let is_whole = self.parts.len() == PARTS.len()
            && self.clips.len() == Use::ALL.len()
            && self.bones.len() < Carrier::FEET as usize;
        check::require(is_whole, "a rig is cut short")?;
        for (at, bone) in self.bones.iter().enumerate() {
            check::below((bone.parent != NONE).then_some(bone.parent), at, "bone")?;
            check::below([bone.part], PARTS.len(), "dummy part")?;
            check::finite(&bone.standing, "a bone")?;
        }
        for FittedPart { bone, ends, radius, joint } in self.parts.iter() {
            check::below([*bone], self.bones.len(), "bone")?;
            let points = [ends[0], ends[1], *joint].map(Vec3::from);
            let is_sized =
                (1e-3..1e3).contains(radius) && points.iter().all(|it| it.length() < 1e3);
            check::require(is_sized, "a rig's part has no size")?;
        }
        let tracks = self.tracks.view();
        tracks.check()?;
        self.clips.iter().try_for_each(|Clip { channels, rate, frames }| {
            check::require(*rate > 0.0 && *frames > 0.0, "a clip has no length")?;
            check::finite(&[*rate, *frames], "a clip")?;
            tracks.check_channels(*channels, self.bones.len() * Bone::CHANNELS)
        })
    }
}
