//! Tables of what a rough (GGX) surface reflects and transmits, by view angle and roughness.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec4};

pub const SIDE: usize = 32;
/// Entries by the view's cosine, by roughness and by IOR.
pub const DIELECTRIC_SIZE: [usize; 3] = [33, 16, 24];
/// What the weight of a metal's edge tint is multiplied by, to fill a byte.
const EDGE_SCALE: f32 = 16.0;

/// Each entry is four bytes: the weights of the head-on (F0) and the grazing (F90) reflectance, and
/// of a metal's edge tint. X is the square root of the view's cosine, and Y is roughness. A second
/// square follows the first, with the height-correlated masking that version 1 has.
pub fn table() -> Vec<u8> {
    let entry = |at: usize| {
        let view = View::new(share(at % SIDE, SIDE).powi(2), share(at / SIDE % SIDE, SIDE));
        let unmasked = if at < SIDE * SIDE { View::unmasked } else { View::unmasked_of_seen };
        view.mean(128, |facet, facing| {
            let grazing = (1.0 - facing).powi(5);
            let edge = EDGE_SCALE * facing * grazing * (1.0 - facing);
            Vec4::new(1.0 - grazing, grazing, edge, 0.0) * unmasked(&view, view.reflected(facet))
        })
    };
    (0..2 * SIDE * SIDE).map(entry).flat_map(bytes).collect()
}

/// As [`table`] for any IOR, with the weight of the transmittance third. `dielectric.wgsl` says
/// where an entry lies.
pub fn dielectric_table() -> Vec<u8> {
    let [across, down, deep] = DIELECTRIC_SIZE;
    let entry = |at: usize| {
        let slice = at / (across * down);
        let ratio = (1.0 - share(slice % (deep / 2), deep / 2).powi(2)).clamp(0.01, 0.999);
        let ior = if slice < deep / 2 { ratio } else { 1.0 / ratio };
        let critical = (1.0 - ior * ior).max(0.0).sqrt();
        let past = 2.0 * share(at % across, across) - 1.0;
        let cosine = match past < 0.0 {
            true => critical * (1.0 + past),
            false => critical + (1.0 - critical) * past * past,
        };
        let view = View::new(cosine, share(at / across % down, down));
        view.mean(64, |facet, facing| {
            let grazing = grazing_share(facing, ior);
            let reflected = view.unmasked(view.reflected(facet));
            let transmitted = view.unmasked(-(-view.eye).refract(facet, 1.0 / ior));
            Vec4::new(reflected, reflected, transmitted, 0.0)
                * Vec4::new(1.0 - grazing, grazing, 1.0 - grazing, 0.0)
        })
    };
    (0..across * down * deep).map(entry).flat_map(bytes).collect()
}

fn share(at: usize, count: usize) -> f32 {
    at as f32 / (count - 1) as f32
}

fn bytes(weights: Vec4) -> [u8; 4] {
    weights.to_array().map(|weight| (weight * 255.0).round() as u8)
}

/// How far a dielectric's reflectance is from its head-on value toward 1. Schlick's curve has no
/// total internal reflection, so an IOR under 1 takes Fresnel's equations.
fn grazing_share(facing: f32, ior: f32) -> f32 {
    if ior >= 1.0 {
        return (1.0 - facing).powi(5);
    }
    let inside = (1.0 - (1.0 - facing * facing) / (ior * ior)).max(0.0).sqrt();
    let ratio = |a: f32, b: f32| ((a - b) / (a + b).max(1e-9)).powi(2);
    let reflectance = (ratio(facing, ior * inside) + ratio(ior * facing, inside)) / 2.0;
    let head_on = ratio(1.0, ior);
    ((reflectance - head_on) / (1.0 - head_on)).clamp(0.0, 1.0)
}

/// A rough surface whose normal is Z, and the direction to the eye.
struct View {
    eye: Vec3,
    /// Takes a direction to where the surface has a roughness of 1.
    stretch: Vec3,
}

impl View {
    fn new(cosine: f32, roughness: f32) -> Self {
        let cosine = cosine.max(1e-3);
        let width = roughness.powi(2).max(1e-3);
        Self {
            eye: Vec3::new((1.0 - cosine * cosine).max(0.0).sqrt(), 0.0, cosine),
            stretch: Vec3::new(width, width, 1.0),
        }
    }

    fn reflected(&self, facet: Vec3) -> Vec3 {
        (-self.eye).reflect(facet)
    }

    /// The share of light from `way` that no facet hides. As in EEVEE, it does not depend on the eye.
    fn unmasked(&self, way: Vec3) -> f32 {
        if way.z > 0.0 { 2.0 * way.z / (way.z + (way * self.stretch).length()) } else { 0.0 }
    }

    /// As [`Self::unmasked`], where facets that the eye sees are likelier to be lit.
    fn unmasked_of_seen(&self, way: Vec3) -> f32 {
        let [seen, lit] = [self.eye, way].map(|each| self.unmasked(each));
        lit / (seen + lit - seen * lit)
    }

    /// The mean of `weights` over the visible facets, sampled by Dupuy and Benyoub's method. It is
    /// given a facet's normal, and that normal's cosine with the eye.
    fn mean(&self, samples: u32, weights: impl Fn(Vec3, f32) -> Vec4) -> Vec4 {
        let stretched = (self.eye * self.stretch).normalize();
        let turn = Vec2::from_angle(TAU * 0.618_034);
        let mut around = Vec2::X;
        let mut sum = Vec4::ZERO;
        for at in 0..samples {
            let z = (1.0 - (at as f32 + 0.5) / samples as f32) * (1.0 + stretched.z) - stretched.z;
            let on_cap = (around * (1.0 - z * z).max(0.0).sqrt()).extend(z);
            let facet = ((on_cap + stretched) * self.stretch).normalize();
            sum += weights(facet, self.eye.dot(facet).clamp(0.0, 1.0));
            around = turn.rotate(around);
        }
        sum / samples as f32
    }
}
