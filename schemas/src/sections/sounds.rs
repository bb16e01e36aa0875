//! The section of a render file that holds its sounds, and what plays them.

use super::{Animation, Section};
use crate::check::{self, Checked};
use crate::collision::CollisionMesh;
use crate::motion::Keyed;
use crate::render::Instance;
use crate::{Flat, Transform};

#[derive(rkyv::Archive, rkyv::Serialize, Clone, Debug, Default)]
pub struct Sounds {
    pub sounds: Vec<Sound>,
    pub speakers: Vec<Speaker>,
    pub floors: Vec<Floor>,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, Default)]
pub struct Sound {
    /// Samples a second.
    pub rate: u32,
    pub is_stereo: bool,
    /// In stereo, the left and the right in turn.
    pub samples: Vec<i16>,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug)]
pub struct Speaker {
    pub sound: u32,
    pub start: Start,
    /// A [`Carrier`](crate::motion::Carrier).
    pub carrier: u32,
    /// Relative to the carrier. It points along its -Z.
    pub transform: Transform,
    /// Its volume, times the scene's, and its pitch, in the tracks of the [`Animation`].
    pub keyed: Keyed,
    pub falloff: Falloff,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, PartialEq)]
pub enum Start {
    Looped,
    /// On each of these frames, counted from the scene's first, in each of the scene's loops.
    OnFrames(Vec<f32>),
    /// Each time that this node of the logic comes on.
    OnceBy(u16),
    /// Looped, while this node is on.
    WhileOn(u16),
}

/// How a Speaker's gain depends on where it is heard from. The fields are Blender's.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq)]
pub struct Falloff {
    pub model: DistanceModel,
    /// Whether the distance is kept between the reference and the maximum.
    pub is_clamped: bool,
    pub reference: f32,
    pub maximum: f32,
    pub attenuation: f32,
    /// The whole inner and outer angle, in radians.
    pub cone: [f32; 2],
    pub outer_volume: f32,
    /// The least and the greatest gain.
    pub limits: [f32; 2],
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq)]
pub enum DistanceModel {
    None,
    Inverse,
    Linear,
    Exponent,
}

/// Triangles whose material names its footsteps.
#[derive(rkyv::Archive, rkyv::Serialize, Clone, Debug)]
pub struct Floor {
    pub sound: u32,
    pub mesh: CollisionMesh,
    pub instances: Flat<Instance>,
}

impl Sound {
    pub const MAX_RATE: u32 = 384_000;
}

impl ArchivedSound {
    pub fn samples(&self) -> &[i16] {
        bytemuck::cast_slice(self.samples.as_slice())
    }

    pub(super) fn check(&self) -> Checked {
        let is_whole = (1..=Sound::MAX_RATE).contains(&self.rate.into())
            && !self.samples.is_empty()
            && self.samples.len().is_multiple_of(1 + usize::from(self.is_stereo));
        check::require(is_whole, "a sound is cut short")
    }
}

impl ArchivedSounds {
    pub fn speakers(&self) -> Vec<Speaker> {
        check::unpack(&self.speakers)
    }
}

impl Section for Sounds {
    const TAG: [u8; 4] = *b"snds";

    fn check(all: &ArchivedSounds) -> Checked {
        all.sounds.iter().try_for_each(ArchivedSound::check)?;
        for Speaker { sound, start, transform, falloff, .. } in all.speakers() {
            check::below([sound], all.sounds.len(), "sound")?;
            let Falloff { reference, maximum, attenuation, cone, outer_volume, limits, .. } =
                falloff;
            let numbers = [[reference, maximum], [attenuation, outer_volume], cone, limits];
            check::finite(&numbers, "a Speaker").and(check::finite(&transform, "a Speaker"))?;
            if let Start::OnFrames(frames) = start {
                check::finite(&frames, "a Speaker")?;
            }
        }
        for floor in all.floors.iter() {
            check::below([floor.sound.into()], all.sounds.len(), "sound")?;
            floor.mesh.check()?;
            floor.instances.iter().try_for_each(|it| check::finite(&it.transform, "a floor"))?;
        }
        Ok(())
    }
}

/// Also checks that the Speakers have their tracks.
pub(super) fn check(file: &[u8]) -> Checked {
    super::check_one::<Sounds>(file)?;
    let Some(all) = super::find::<Sounds>(file)? else { return Ok(()) };
    let tracks = super::find::<Animation>(file)?.map(|it| it.graph.view().tracks);
    let check = |it: &Speaker| tracks.unwrap_or_default().check_channels(it.keyed.channels, 2);
    all.speakers().iter().try_for_each(check)
}
