//! The GGX reflectance table (split-sum BRDF), by view angle and roughness.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};

pub const SIDE: usize = 32;
const SAMPLES: u32 = 128;

/// Each entry is two bytes: the weights of the head-on (F0) and the grazing (F90) reflectance. X is
/// the square root of the view's cosine, and Y is roughness.
pub fn table() -> Vec<u8> {
    let share = |at: usize| at as f32 / (SIDE - 1) as f32;
    let entries =
        (0..SIDE * SIDE).map(|at| weights(share(at % SIDE).powi(2).max(1e-3), share(at / SIDE)));
    entries
        .flat_map(|weights| weights.to_array().map(|weight| (weight * 255.0).round() as u8))
        .collect()
}

/// Integrates over the visible microfacet normals, sampled by Dupuy and Benyoub's method.
fn weights(cosine: f32, roughness: f32) -> Vec2 {
    let width = roughness.powi(2).max(1e-3);
    let eye = Vec3::new((1.0 - cosine * cosine).sqrt(), 0.0, cosine);
    let stretch = Vec3::new(width, width, 1.0);
    let hidden = |way: Vec3| ((way * stretch).length() / way.z - 1.0) / 2.0;
    let stretched = (eye * stretch).normalize();
    let sample = |at: u32| {
        let z = (1.0 - (at as f32 + 0.5) / SAMPLES as f32) * (1.0 + stretched.z) - stretched.z;
        let around = Vec2::from_angle(TAU * at as f32 * 0.618_034) * (1.0 - z * z).max(0.0).sqrt();
        let facet = ((around.extend(z) + stretched) * stretch).normalize();
        let light = (-eye).reflect(facet);
        let passes = if light.z > 0.0 {
            (1.0 + hidden(eye)) / (1.0 + hidden(eye) + hidden(light))
        } else {
            0.0
        };
        let grazing = (1.0 - eye.dot(facet)).max(0.0).powi(5);
        Vec2::new(1.0 - grazing, grazing) * passes
    };
    (0..SAMPLES).map(sample).sum::<Vec2>() / SAMPLES as f32
}
