//! Procedural textures, as Blender's nodes of the same names compute them.
//!
//! Each has a twin in the renderer's shaders, and `tests/test_patterns.py` holds both to Blender's
//! values. The shaders also average Brick, Checker and Wave over the pixel.

mod brick;
mod gabor;
mod hash;
mod noise;
mod perlin;
mod regular;
mod space;
mod voronoi;

use glam::{Vec4, Vec4Swizzles};

pub use gabor::{Gabor, GaborOutput};
pub use noise::{Fractal, Noise};
pub use regular::{Gradient, Wave, WaveProfile, WaveShape};
pub use voronoi::{Feature, Metric, Voronoi, VoronoiOutput};

use crate::check::{self, Checked};

/// The most octaves that may follow the first.
pub const MAX_DETAIL: u8 = 15;
/// The most rounds of a Magic texture.
pub const MAX_MAGIC_DEPTH: u8 = 10;
/// A blur leaves `(1 - blur / FULL_BLUR) / (1 + blur)` of a texture's contrast.
pub const FULL_BLUR: f32 = 20.0;

/// A texture of 1 to 4 `dimensions` reads that many of its vector's x, y and z, and then its w.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, PartialEq)]
pub enum Pattern {
    /// Of a point, mortar size, mortar smoothness, bias, brick width, row height, offset, offset
    /// frequency, squash and squash frequency. Gives the mortar's share, and the brick's tint.
    Brick,
    /// Of a point. Gives 1 in the first colour's cells, and 0 in the others.
    Checker,
    /// Of a point, frequency, anisotropy and orientation.
    Gabor(Gabor),
    /// Of a point.
    Gradient(Gradient),
    /// Of a point and a distortion. Gives a colour.
    Magic { depth: u8 },
    /// Of a vector, w, scale, detail, roughness, lacunarity, offset, gain and distortion.
    Noise(Noise),
    /// As `Noise`, with a blur as one more input. Each octave has that blur times its squared
    /// frequency. The fourth float is the standard deviation of what is lost.
    BlurredNoise(Noise),
    /// Of a vector, w, scale, detail, roughness, lacunarity, smoothness, exponent and randomness.
    Voronoi(Voronoi),
    /// Of a point and a phase, in radians.
    Wave(Wave),
    /// Of a vector and w.
    WhiteNoise { dimensions: u8, is_colour: bool },
}

impl Pattern {
    pub fn input_count(&self) -> usize {
        match self {
            Self::Checker | Self::Gradient(_) => 1,
            Self::Magic { .. } | Self::Wave(_) | Self::WhiteNoise { .. } => 2,
            Self::Gabor(_) => 4,
            Self::Noise(_) | Self::Voronoi(_) => 9,
            Self::Brick | Self::BlurredNoise(_) => 10,
        }
    }

    pub(super) fn check(&self) -> Checked {
        let is_valid = match *self {
            Self::Noise(Noise { dimensions, max_detail, .. })
            | Self::BlurredNoise(Noise { dimensions, max_detail, .. })
            | Self::Voronoi(Voronoi { dimensions, max_detail, .. }) => {
                (1..=4).contains(&dimensions) && max_detail <= MAX_DETAIL
            }
            Self::WhiteNoise { dimensions, .. } => (1..=4).contains(&dimensions),
            Self::Gabor(Gabor { dimensions, .. }) => (2..=3).contains(&dimensions),
            Self::Magic { depth } => depth <= MAX_MAGIC_DEPTH,
            Self::Brick | Self::Checker | Self::Gradient(_) | Self::Wave(_) => true,
        };
        check::require(is_valid, "a procedural texture has a setting that is out of range")
    }

    /// About how many instructions a GPU runs for it.
    pub fn cost(&self) -> u32 {
        match self {
            Self::Brick => 450,
            Self::Checker => 200,
            Self::Gabor(gabor) => gabor.cost(),
            Self::Gradient(_) => 10,
            Self::Magic { depth } => 30 + 5 * u32::from(*depth),
            Self::Noise(noise) | Self::BlurredNoise(noise) => noise.cost(),
            Self::Voronoi(voronoi) => voronoi.cost(),
            Self::Wave(_) => 30,
            Self::WhiteNoise { is_colour: false, .. } => hash::COST,
            Self::WhiteNoise { is_colour: true, .. } => 3 * hash::COST,
        }
    }

    /// How many values it takes of a material's uniform buffer, beside its inputs.
    pub(crate) fn constant_count(&self) -> usize {
        matches!(self, Self::Noise(_) | Self::BlurredNoise(_) | Self::Voronoi(_)).into()
    }

    pub fn evaluate(&self, inputs: &[Vec4]) -> Vec4 {
        let point = inputs[0].xyz();
        let value = match *self {
            Self::Brick => brick::evaluate(point.truncate(), numbers(&inputs[1..])),
            Self::Checker => Vec4::splat(regular::checker(point)),
            Self::Gabor(gabor) => {
                Vec4::splat(gabor.evaluate(point, inputs[1].x, inputs[2].x, inputs[3].xyz()))
            }
            Self::Gradient(gradient) => Vec4::splat(gradient.evaluate(point)),
            Self::Magic { depth } => regular::magic(point, inputs[1].x, depth).extend(1.0),
            Self::Noise(noise) => noise.evaluate(point.extend(inputs[1].x), numbers(&inputs[2..])),
            Self::BlurredNoise(noise) => {
                noise.blurred(point.extend(inputs[1].x), numbers(&inputs[2..]), inputs[9].x)
            }
            Self::Voronoi(voronoi) => {
                voronoi.evaluate(point.extend(inputs[1].x), numbers(&inputs[2..]))
            }
            Self::Wave(wave) => Vec4::splat(wave.evaluate(point, inputs[1].x)),
            Self::WhiteNoise { dimensions, is_colour: false } => {
                Vec4::splat(hash::number(point.extend(inputs[1].x), dimensions))
            }
            Self::WhiteNoise { dimensions, is_colour: true } => {
                hash::colour(point.extend(inputs[1].x), dimensions).extend(1.0)
            }
        };
        value.map(
            |part| if part.is_nan() { 0.0 } else { part.clamp(-space::LARGEST, space::LARGEST) },
        )
    }
}

fn numbers<const N: usize>(inputs: &[Vec4]) -> [f32; N] {
    std::array::from_fn(|at| inputs[at].x)
}
