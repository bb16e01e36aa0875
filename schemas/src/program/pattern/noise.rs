//! The Noise texture: fractal sums of Perlin noise (Musgrave, in "Texturing and Modeling").

use glam::{FloatExt, Vec4};

use super::perlin::{self, perlin};
use super::{hash, space};

/// A hybrid multifractal ends once an octave would weigh no more than this.
const LEAST_WEIGHT: f32 = 0.001;

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq)]
pub struct Noise {
    pub dimensions: u8,
    pub fractal: Fractal,
    /// The detail is clamped to this, which bounds the cost.
    pub max_detail: u8,
    /// Whether the distortion is read.
    pub is_distorted: bool,
    /// Whether it gives three unrelated values in place of one.
    pub is_colour: bool,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq)]
pub enum Fractal {
    Fbm,
    /// From 0 to 1.
    NormalizedFbm,
    Multifractal,
    HeteroTerrain,
    HybridMultifractal,
    RidgedMultifractal,
}

struct Octaves {
    detail: f32,
    roughness: f32,
    lacunarity: f32,
    offset: f32,
    gain: f32,
}

impl Noise {
    pub(super) fn cost(self) -> u32 {
        let octaves = (u32::from(self.max_detail) + 1) * if self.is_colour { 3 } else { 1 };
        let distortions = if self.is_distorted { self.dimensions.into() } else { 0 };
        (octaves + distortions) * perlin::cost(self.dimensions)
    }

    pub(super) fn evaluate(self, point: Vec4, numbers: [f32; 7]) -> Vec4 {
        let [scale, detail, roughness, lacunarity, offset, gain, distortion] = numbers;
        let octaves = Octaves { detail, roughness, lacunarity, offset, gain };
        let mut point = point * scale;
        if self.is_distorted {
            let undistorted = point;
            for axis in 0..self.dimensions {
                let push = perlin(undistorted + self.shift(axis), self.dimensions);
                point[axis.into()] += push * distortion;
            }
        }
        let value = self.sum(point, &octaves);
        if !self.is_colour {
            return Vec4::splat(value);
        }
        let [green, blue] =
            [0, 1].map(|at| self.sum(point + self.shift(self.dimensions + at), &octaves));
        Vec4::new(value, green, blue, 1.0)
    }

    /// A move of 100 to 200 cells on each axis, to where the noise is unrelated.
    fn shift(self, seed: u8) -> Vec4 {
        Vec4::new(0.0, 1.0, 2.0, 3.0).map(|axis| {
            let key = Vec4::new(seed.into(), axis, 0.0, 0.0);
            100.0 + 100.0 * hash::number(key, self.dimensions.min(2))
        })
    }

    fn sum(self, point: Vec4, octaves: &Octaves) -> f32 {
        let &Octaves { detail, roughness, lacunarity, offset, gain } = octaves;
        let mut result = 0.0;
        let mut total = f32::from(self.fractal == Fractal::Multifractal);
        let mut amplitudes = 0.0;
        let mut amplitude = 1.0;
        let mut frequency = 1.0;
        // What the coarser octaves leave to this one.
        let mut weight = 1.0;
        for share in space::octave_shares(detail, self.max_detail) {
            let noise = perlin(point * frequency, self.dimensions);
            match self.fractal {
                Fractal::Fbm | Fractal::NormalizedFbm => total += amplitude * noise,
                Fractal::Multifractal => total *= 1.0 + amplitude * noise,
                Fractal::HeteroTerrain => {
                    total += weight * amplitude * (noise + offset);
                    weight = total;
                }
                Fractal::HybridMultifractal if weight > LEAST_WEIGHT => {
                    let added = weight.min(1.0) * amplitude * (noise + offset);
                    total += added;
                    weight = gain * added;
                }
                Fractal::RidgedMultifractal if share == 1.0 => {
                    let ridge = offset - noise.abs();
                    let signal = weight * ridge * ridge;
                    total += amplitude * signal;
                    weight = (gain * signal).clamp(0.0, 1.0);
                }
                Fractal::HybridMultifractal | Fractal::RidgedMultifractal => break,
            }
            amplitudes += amplitude;
            let is_normalized = self.fractal == Fractal::NormalizedFbm;
            let so_far = if is_normalized { 0.5 + 0.5 * total / amplitudes } else { total };
            result = result.lerp(so_far, share);
            amplitude *= roughness;
            frequency *= lacunarity;
        }
        result
    }
}
