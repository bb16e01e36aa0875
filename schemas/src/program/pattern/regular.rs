//! The textures with nothing random in them: Checker, Gradient, Magic and Wave.

use std::f32::consts::TAU;

use glam::{Vec3, Vec3Swizzles};
use libm::{atan2f, cosf, sinf};

use super::space::smoothstep;

/// How Blender moves a point off the whole numbers, where faces often lie and would flicker.
fn nudged(point: Vec3) -> Vec3 {
    (point + 1e-6) * 0.999_999
}

pub(super) fn checker(point: Vec3) -> f32 {
    let cell = nudged(point).floor().as_ivec3();
    ((cell.x ^ cell.y ^ cell.z) & 1) as f32
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq)]
pub enum Gradient {
    Linear,
    Quadratic,
    Easing,
    Diagonal,
    Spherical,
    QuadraticSphere,
    Radial,
}

impl Gradient {
    pub(super) fn evaluate(self, point: Vec3) -> f32 {
        let along = point.x.clamp(0.0, 1.0);
        let inward = (0.999_999 - point.length()).max(0.0);
        match self {
            Self::Linear => along,
            Self::Quadratic => along * along,
            Self::Easing => smoothstep(along),
            Self::Diagonal => point.x.midpoint(point.y).clamp(0.0, 1.0),
            Self::Spherical => inward,
            Self::QuadraticSphere => inward * inward,
            Self::Radial => 0.5 + atan2f(point.y, point.x) / TAU,
        }
    }
}

/// Each round replaces one channel with a wave of all three.
pub(super) fn magic(point: Vec3, distortion: f32, depth: u8) -> Vec3 {
    let [x, y, z] = (5.0 * (point % TAU)).to_array();
    let mut waves = Vec3::new(sinf(x + y + z), cosf(y - x - z), -cosf(z - x - y));
    if depth > 0 {
        waves *= distortion;
    }
    for round in 0..depth {
        let [x, y, z] = waves.to_array();
        let (channel, wave) = match round {
            0 => (1, -cosf(x - y + z)),
            1 => (0, cosf(x - y - z)),
            2 => (2, -sinf(x + y + z)),
            3 => (0, -cosf(x - y + z)),
            4 => (1, sinf(x - y - z)),
            5 => (1, -cosf(x - y - z)),
            6 => (0, cosf(x + y + z)),
            7 => (2, sinf(x + y - z)),
            8 => (0, -cosf(x + y - z)),
            _ => (1, -sinf(x - y + z)),
        };
        waves[channel] = wave * distortion;
    }
    0.5 - if distortion == 0.0 { waves } else { waves / (2.0 * distortion) }
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq)]
pub struct Wave {
    pub shape: WaveShape,
    pub profile: WaveProfile,
}

/// Bands follow each other along an axis, and rings lie around one.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq)]
pub enum WaveShape {
    BandsX,
    BandsY,
    BandsZ,
    BandsDiagonal,
    RingsX,
    RingsY,
    RingsZ,
    Spheres,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq)]
pub enum WaveProfile {
    Sine,
    Saw,
    Triangle,
}

impl Wave {
    pub const RADIANS_PER_UNIT: f32 = 20.0;

    pub(super) fn evaluate(self, point: Vec3, phase: f32) -> f32 {
        let point = nudged(point);
        let distance = match self.shape {
            WaveShape::BandsX => point.x,
            WaveShape::BandsY => point.y,
            WaveShape::BandsZ => point.z,
            WaveShape::BandsDiagonal => point.element_sum() / 2.0,
            WaveShape::RingsX => point.yz().length(),
            WaveShape::RingsY => point.xz().length(),
            WaveShape::RingsZ => point.xy().length(),
            WaveShape::Spheres => point.length(),
        };
        let angle = Self::RADIANS_PER_UNIT * distance + phase;
        let turns = angle / TAU;
        match self.profile {
            WaveProfile::Sine => 0.5 - 0.5 * cosf(angle),
            WaveProfile::Saw => turns - turns.floor(),
            WaveProfile::Triangle => 2.0 * (turns - turns.round()).abs(),
        }
    }
}
