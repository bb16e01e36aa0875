//! The Gabor texture: sparse convolution noise (Lagae and others, 2009), summed as complex numbers
//! so that it has a phase and an intensity (Tricard and others, 2019).

use std::f32::consts::{PI, SQRT_2, TAU};

use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};
use libm::{acosf, atan2f, cosf, expf};

use super::{hash, space};

const IMPULSES_PER_CELL: u8 = 8;
/// In cycles per cell.
const LEAST_FREQUENCY: f32 = 0.001;
/// How many standard deviations of the sum make 1.
const DEVIATIONS: f32 = 6.0;

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq)]
pub struct Gabor {
    /// With 2 the orientation is an angle, and with 3 a direction.
    pub dimensions: u8,
    pub output: GaborOutput,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq)]
pub enum GaborOutput {
    Value,
    Phase,
    Intensity,
}

impl Gabor {
    pub(super) fn cost(self) -> u32 {
        let dimensions = u32::from(self.dimensions.min(3));
        3_u32.pow(dimensions) * u32::from(IMPULSES_PER_CELL) * (30 + 2 * dimensions * hash::COST)
    }

    pub(super) fn evaluate(
        self,
        point: Vec3,
        frequency: f32,
        anisotropy: f32,
        orientation: Vec3,
    ) -> f32 {
        let frequency = frequency.max(LEAST_FREQUENCY);
        let scatter = PI * (1.0 - anisotropy.clamp(0.0, 1.0));
        let (cell, local) = space::locate(space::within(point.extend(0.0), self.dimensions));
        let mut sum = Vec2::ZERO;
        for offset in space::neighbours(1, self.dimensions) {
            for impulse in 0..IMPULSES_PER_CELL {
                let [turn_key, centre_key, sign_key] = [0, 1, 2].map(|purpose| {
                    let mut key = (cell + offset).as_vec4();
                    key[self.dimensions.into()] = f32::from(3 * impulse + purpose);
                    key
                });
                let from_centre = (local - offset.as_vec4()).xyz() - self.random(centre_key);
                let squared = from_centre.length_squared();
                if squared >= 1.0 {
                    continue;
                }
                let direction = self.direction(orientation, scatter, self.random(turn_key));
                let envelope = expf(-PI * squared) * (0.5 + 0.5 * cosf(PI * squared));
                let sign = if self.random(sign_key).x < 0.5 { -1.0 } else { 1.0 };
                let angle = TAU * frequency * from_centre.dot(direction);
                sum += sign * envelope * Vec2::from_angle(angle);
            }
        }
        let variance = if self.dimensions == 2 { 1.0 } else { 1.0 / SQRT_2 };
        let range = DEVIATIONS * variance.sqrt();
        match self.output {
            GaborOutput::Value => 0.5 + 0.5 * sum.y / range,
            GaborOutput::Phase => 0.5 + atan2f(sum.y, sum.x) / TAU,
            GaborOutput::Intensity => sum.length() / range,
        }
    }

    /// A number from 0 to 1 for each dimension.
    fn random(self, key: Vec4) -> Vec3 {
        match self.dimensions {
            2 => Vec3::new(hash::number(key, 3), hash::number(key.zxyw(), 3), 0.0),
            _ => hash::colour(key, 4),
        }
    }

    /// The way that an impulse's wave runs: `orientation`, turned by up to `scatter` radians.
    fn direction(self, orientation: Vec3, scatter: f32, random: Vec3) -> Vec3 {
        if self.dimensions == 2 {
            return Vec2::from_angle(orientation.x + scatter * (random.x - 0.5)).extend(0.0);
        }
        let inclination = acosf(orientation.normalize_or_zero().z.clamp(-1.0, 1.0));
        // Blender scatters an orientation with no y from the side of +x.
        let is_on_x = orientation.y == 0.0 && scatter > 0.0;
        let azimuth = if is_on_x { 0.0 } else { atan2f(orientation.y, orientation.x) };
        let tilt = Vec2::from_angle(inclination + scatter * random.x);
        (tilt.y * Vec2::from_angle(azimuth + scatter * random.y)).extend(tilt.x)
    }
}
