//! A picture of every direction, laid out as a [`Sky`] is.

use std::f32::consts::{PI, TAU};
use std::ops::Range;

use glam::Vec3;
use image::imageops;
use rayon::prelude::*;
use schemas::lighting::Sky;
use schemas::render::MAX_TEXTURE_SIDE;
use schemas::rgb9e5::{self, BRIGHTEST};
use schemas::sections::WorldLight;

/// The elevations that give the fog its colour, in radians.
const HORIZON: Range<f32> = 0.0..0.06;
/// The width of the sky that bounced light is traced from, in texels.
const BOUNCE_WIDTH: usize = 128;
/// A blur ends where its weight has fallen to e to the minus this.
const BLUR_CUTOFF: f32 = 7.0;

/// A bell whose logarithm falls by these two multiples of one minus the cosine, and of its square.
#[derive(Clone, Copy)]
pub struct Blur {
    pub linear: f32,
    pub quadratic: f32,
}

#[derive(Clone, PartialEq)]
pub struct Panorama {
    /// A power of two, and twice the height.
    width: usize,
    pub texels: Vec<Vec3>,
}

impl Panorama {
    pub fn decode(file: &[u8]) -> Option<Self> {
        let picture = image::load_from_memory(file).ok()?.into_rgb32f();
        let width = picture.width().clamp(WorldLight::WIDTH, MAX_TEXTURE_SIDE).next_power_of_two();
        let height = width / 2;
        let picture = match picture.dimensions() {
            (0, _) | (_, 0) => return None,
            size if size == (width, height) => picture,
            _ => imageops::resize(&picture, width, height, imageops::FilterType::Nearest),
        };
        // A smaller texel holds the same light at a higher value.
        let most = BRIGHTEST * (width / WorldLight::WIDTH).pow(2) as f32;
        let texels = picture.rows().rev().flatten().map(|pixel| bounded(pixel.0.into(), most));
        Some(Self { width: width as usize, texels: texels.collect() })
    }

    pub fn even(colour: Vec3) -> Self {
        let width = WorldLight::WIDTH as usize;
        Self { width, texels: vec![bounded(colour, BRIGHTEST); width * width / 2] }
    }

    /// The sky that gives those two colours to surfaces that face up and down.
    pub fn graded(ambient: [[f32; 3]; 2]) -> Self {
        let [above, below] = ambient.map(Vec3::from);
        let mut graded = Self { width: BOUNCE_WIDTH, texels: Vec::new() };
        for row in 0..graded.height() {
            // A diffuse surface shows two thirds of a linear slope.
            let colour = below.lerp(above, 0.5 + 0.75 * libm::sinf(graded.elevation(row)));
            graded.texels.extend([bounded(colour, BRIGHTEST); BOUNCE_WIDTH]);
        }
        graded
    }

    /// Averaged down to the size of a [`WorldLight`].
    pub fn for_light(self) -> Self {
        self.at_most(WorldLight::WIDTH as usize)
    }

    pub fn for_bounce(self) -> Self {
        self.at_most(BOUNCE_WIDTH)
    }

    fn at_most(mut self, width: usize) -> Self {
        while self.width > width {
            self = self.halved();
        }
        self
    }

    pub fn width(&self) -> usize {
        self.width
    }

    fn height(&self) -> usize {
        self.width / 2
    }

    fn row(&self, row: usize) -> &[Vec3] {
        &self.texels[row * self.width..][..self.width]
    }

    fn elevation(&self, row: usize) -> f32 {
        PI * ((row as f32 + 0.5) / self.height() as f32 - 0.5)
    }

    /// Calls `visit` with each texel's direction, its share of the sphere, and its colour.
    pub fn for_each(&self, mut visit: impl FnMut(Vec3, f32, Vec3)) {
        let azimuth = |column| TAU * (0.5 - (column as f32 + 0.5) / self.width as f32);
        let columns: Vec<_> = (0..self.width).map(azimuth).map(libm::sincosf).collect();
        let at_equator = libm::sinf(PI / self.width as f32) / self.width as f32;
        for row in 0..self.height() {
            let (z, radius) = libm::sincosf(self.elevation(row));
            for ((y, x), colour) in columns.iter().zip(self.row(row)) {
                visit(Vec3::new(x * radius, y * radius, z), at_equator * radius, *colour);
            }
        }
    }

    /// The mean colour just above the horizon.
    pub fn horizon(&self) -> Vec3 {
        let rows = (0..self.height()).filter(|row| HORIZON.contains(&self.elevation(*row)));
        let mean = |row| self.row(row).iter().sum::<Vec3>() / self.width as f32;
        let means: Vec<_> = rows.map(mean).collect();
        means.iter().sum::<Vec3>() / means.len() as f32
    }

    /// The next mip.
    pub fn halved(&self) -> Self {
        let mut texels = Vec::with_capacity(self.texels.len() / 4);
        for row in (0..self.height()).step_by(2) {
            let [low, high] = [row, row + 1].map(|row| libm::cosf(self.elevation(row)));
            let pairs = self.row(row).chunks_exact(2).zip(self.row(row + 1).chunks_exact(2));
            texels.extend(pairs.map(|(below, above)| {
                ((below[0] + below[1]) * low + (above[0] + above[1]) * high) / (2.0 * (low + high))
            }));
        }
        Self { width: self.width / 2, texels }
    }

    /// The result's outermost rows lie on the poles, or filtering would show a pinch there.
    pub fn blurred(&self, blur: Blur) -> Self {
        let blur_row = |row| {
            let taps = self.taps(row, blur);
            let total: f32 = taps.iter().map(|(.., weight)| weight).sum();
            let mut sums = vec![Vec3::ZERO; self.width];
            for (source, turn, weight) in taps {
                let (before, after) = self.row(source).split_at(turn);
                for (sum, colour) in sums.iter_mut().zip(after.iter().chain(before)) {
                    *sum += *colour * (weight / total);
                }
            }
            sums
        };
        let texels = (0..self.height()).into_par_iter().flat_map_iter(blur_row).collect();
        Self { width: self.width, texels }
    }

    /// What each texel of a row gathers: a row, a number of columns further on, and a weight.
    fn taps(&self, row: usize, blur: Blur) -> Vec<(usize, usize, f32)> {
        let (z, radius) = libm::sincosf(PI * (row as f32 / (self.height() - 1) as f32 - 0.5));
        let turn_cosine = |turn| libm::cosf(TAU * turn as f32 / self.width as f32);
        let turns: Vec<_> = (0..self.width).map(turn_cosine).collect();
        let mut taps = Vec::new();
        for source in 0..self.height() {
            let (source_z, source_radius) = libm::sincosf(self.elevation(source));
            for (turn, cosine) in turns.iter().enumerate() {
                let versine = 1.0 - z * source_z - radius * source_radius * cosine;
                let exponent = -versine * (blur.linear + blur.quadratic * versine);
                if exponent > -BLUR_CUTOFF {
                    taps.push((source, turn, libm::expf(exponent) * source_radius));
                }
            }
        }
        taps
    }

    pub fn sky(&self) -> Sky {
        let texels = self.texels.par_iter().copied().map(rgb9e5::pack).collect();
        Sky { width: self.width as u32, texels }
    }
}

/// What is not a number becomes black.
fn bounded(colour: Vec3, most: f32) -> Vec3 {
    colour.map(|part| if part > 0.0 { part.min(most) } else { 0.0 })
}
