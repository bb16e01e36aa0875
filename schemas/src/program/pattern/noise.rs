//! The Noise texture: fractal sums of Perlin noise (Musgrave, in "Texturing and Modeling").

use std::f32::consts::FRAC_2_PI;

use glam::{Vec2, Vec4};

use super::perlin::{self, perlin};
use super::{FULL_BLUR, hash, space};

/// A hybrid multifractal ends once an octave would weigh no more than this.
const LEAST_WEIGHT: f32 = 0.001;
/// The variance of one octave, in 1 to 4 dimensions.
const VARIANCES: [f32; 4] = [0.095, 0.103, 0.064, 0.055];
/// The square of the mean size of a normal deviate.
const MEAN_SIZE_SQUARED: f32 = FRAC_2_PI;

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
    blur: f32,
}

impl Noise {
    pub(super) fn cost(self) -> u32 {
        let octaves = (u32::from(self.max_detail) + 1) * if self.is_colour { 3 } else { 1 };
        let distortions = if self.is_distorted { self.dimensions.into() } else { 0 };
        (octaves + distortions) * perlin::cost(self.dimensions)
    }

    pub(super) fn evaluate(self, point: Vec4, numbers: [f32; 7]) -> Vec4 {
        let sharp = self.blurred(point, numbers, 0.0);
        sharp.with_w(if self.is_colour { 1.0 } else { sharp.x })
    }

    /// The fourth float is the standard deviation of what the blur took away.
    pub(super) fn blurred(self, point: Vec4, numbers: [f32; 7], blur: f32) -> Vec4 {
        let [scale, detail, roughness, lacunarity, offset, gain, distortion] = numbers;
        let octaves = Octaves { detail, roughness, lacunarity, offset, gain, blur };
        let mut point = point * scale;
        if self.is_distorted {
            let undistorted = point;
            for axis in 0..self.dimensions {
                let push = perlin(undistorted + self.shift(axis), self.dimensions);
                point[axis.into()] += push * distortion;
            }
        }
        let [value, deviation] = self.sum(point, &octaves).into();
        if !self.is_colour {
            return Vec4::splat(value).with_w(deviation);
        }
        let [green, blue] =
            [0, 1].map(|at| self.sum(point + self.shift(self.dimensions + at), &octaves).x);
        Vec4::new(value, green, blue, deviation)
    }

    /// A move of 100 to 200 cells on each axis, to where the noise is unrelated.
    fn shift(self, seed: u8) -> Vec4 {
        Vec4::new(0.0, 1.0, 2.0, 3.0).map(|axis| {
            let key = Vec4::new(seed.into(), axis, 0.0, 0.0);
            100.0 + 100.0 * hash::number(key, self.dimensions.min(2))
        })
    }

    /// The value, and its standard deviation within the blur, to the first order.
    fn sum(self, point: Vec4, octaves: &Octaves) -> Vec2 {
        let &Octaves { detail, roughness, lacunarity, offset, gain, blur } = octaves;
        let mut result = Vec2::ZERO;
        let mut total = f32::from(self.fractal == Fractal::Multifractal);
        let mut variance = 0.0;
        let mut amplitudes = 0.0;
        let mut amplitude = 1.0;
        let mut frequency = 1.0;
        // What the coarser octaves leave to this one.
        let mut weight = 1.0_f32;
        for share in space::octave_shares(detail, self.max_detail) {
            let blur = blur * frequency * frequency;
            let contrast = (1.0 - blur / FULL_BLUR).max(0.0) / (1.0 + blur);
            let noise = contrast * perlin(point * frequency, self.dimensions);
            let lost = VARIANCES[usize::from(self.dimensions) - 1] * (1.0 - contrast * contrast);
            // How much the total changes with this octave's noise.
            let mut slope = amplitude;
            match self.fractal {
                Fractal::Fbm | Fractal::NormalizedFbm => total += amplitude * noise,
                Fractal::Multifractal => {
                    slope *= total;
                    total *= 1.0 + amplitude * noise;
                }
                Fractal::HeteroTerrain => {
                    slope *= weight;
                    total += slope * (noise + offset);
                    weight = total;
                }
                Fractal::HybridMultifractal if weight > LEAST_WEIGHT => {
                    slope *= weight.min(1.0);
                    let added = slope * (noise + offset);
                    total += added;
                    weight = gain * added;
                }
                Fractal::RidgedMultifractal if share == 1.0 => {
                    let ridge = offset - (noise * noise + MEAN_SIZE_SQUARED * lost).sqrt();
                    let signal = weight * (ridge * ridge + (1.0 - MEAN_SIZE_SQUARED) * lost);
                    slope *= weight * ridge;
                    total += amplitude * signal;
                    weight = (gain * signal).clamp(0.0, 1.0);
                }
                Fractal::HybridMultifractal | Fractal::RidgedMultifractal => break,
            }
            variance += slope * (slope * lost);
            amplitudes += amplitude;
            let mut so_far = Vec2::new(total, variance.sqrt());
            if self.fractal == Fractal::NormalizedFbm {
                so_far = Vec2::new(0.5, 0.0) + 0.5 * so_far / amplitudes;
            }
            result = result.lerp(so_far, share);
            amplitude *= roughness;
            frequency *= lacunarity;
        }
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_noise_that_is_blurred_away_gives_the_mean_and_the_deviation_of_the_sharp_one() {
        let numbers = [1.0, 2.0, 0.5, 2.0, 0.0, 0.0, 0.0];
        for dimensions in 1..=4 {
            let fractal = Fractal::NormalizedFbm;
            let noise =
                Noise { dimensions, fractal, max_detail: 2, is_distorted: false, is_colour: false };
            let point = |at: u16| Vec4::new(0.7549, 0.5698, 0.4302, 0.3247) * f32::from(at);
            let values = Vec::from_iter((0..20_000).map(|at| noise.evaluate(point(at), numbers).x));
            let mean = values.iter().sum::<f32>() / 20_000.0;
            let variance = values.iter().map(|it| (it - mean).powi(2)).sum::<f32>() / 20_000.0;
            let blurred = noise.blurred(point(7), numbers, FULL_BLUR);
            assert!((blurred.x - mean).abs() < 0.005, "{blurred} for {mean} in {dimensions}D");
            let ratio = blurred.w / variance.sqrt();
            assert!((ratio - 1.0).abs() < 0.03, "{ratio} in {dimensions}D");
        }
    }
}
