//! What a program reads from the point that is shaded, its mesh and its images.

use super::Value;
use crate::check::Checked;
use crate::material::Step;

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, PartialEq)]
pub enum Input {
    /// The render UV map.
    Uv,
    /// One of the vertex's extra attributes.
    Extra(u8),
    /// The world-space position of the point being shaded.
    Position,
    /// The surface's smooth normal, in world space, on the side that is seen.
    Normal,
    /// A lookup through the material's sampler of that index, at its input's first two floats.
    Sample(u8),
    /// Decodes a tangent-space normal map with each face's own tangents, as version 1 did. The
    /// inputs are the colour, the strength and the UVs.
    FaceNormalMap,
}

/// What a value varies with. Each may also vary with those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Varies {
    Never,
    /// Where on its mesh the point is, alike for every instance.
    Mesh,
    Normal,
    Position,
    /// Anything that an impostor cannot know.
    Otherwise,
}

impl Input {
    pub fn input_count(&self) -> usize {
        match self {
            Self::Uv | Self::Extra(_) | Self::Position | Self::Normal => 0,
            Self::Sample(_) => 1,
            Self::FaceNormalMap => 3,
        }
    }

    pub fn cost(&self) -> u32 {
        match self {
            Self::Uv | Self::Extra(_) | Self::Position => 0,
            Self::Normal => 6,
            Self::Sample(_) => 20,
            Self::FaceNormalMap => 70,
        }
    }

    /// What it varies with, beyond its inputs.
    pub fn varies(&self) -> Varies {
        match self {
            Self::Sample(_) => Varies::Never,
            Self::Uv | Self::Extra(_) => Varies::Mesh,
            Self::Normal | Self::FaceNormalMap => Varies::Normal,
            Self::Position => Varies::Position,
        }
    }

    /// Whether it gives a shading normal, which an impostor has a picture of.
    pub fn bends_normal(&self) -> bool {
        matches!(self, Self::FaceNormalMap)
    }

    /// The index of the material's sampler that it reads.
    pub fn sampler_mut(&mut self) -> Option<&mut u8> {
        match self {
            Self::Sample(at) => Some(at),
            _ => None,
        }
    }

    /// The index of the extra attribute that it reads.
    pub fn extra_mut(&mut self) -> Option<&mut u8> {
        match self {
            Self::Extra(at) => Some(at),
            _ => None,
        }
    }

    /// The step that version 1's programs draw in its place, if one comes near.
    pub fn nearest_step(&self, inputs: &[Value]) -> Option<Step> {
        Some(match self {
            Self::Uv => Step::Uv,
            Self::Extra(at) => Step::Extra(*at),
            Self::Position => Step::Position,
            Self::Normal => Step::Normal,
            Self::Sample(at) => Step::Sample(*at, inputs[0]),
            Self::FaceNormalMap => Step::NormalMap(inputs[0], inputs[1], inputs[2]),
        })
    }

    pub(super) fn check(&self) -> Checked {
        Ok(())
    }
}
