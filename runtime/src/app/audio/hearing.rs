//! How loud a sound is in each ear.

use std::f32::consts::FRAC_PI_4;

use glam::{Affine3A, Vec3};
use schemas::sections::{DistanceModel, Falloff};

use crate::render::Camera;

/// One of the game's own sounds is half as loud this far away, in metres.
const HALF_AS_LOUD: f32 = 8.0;

/// For the game's own sounds: constant-power panning, attenuated by distance.
pub fn of_effect(at: Vec3, ears: &Camera) -> [f32; 2] {
    let heard = ears.rotation.inverse() * (at - ears.eye);
    let rightward = 0.9 * heard.x / heard.length().max(1.0);
    [1.0 - rightward, 1.0 + rightward]
        .map(|share| (share / 2.0).sqrt() / (1.0 + heard.length() / HALF_AS_LOUD))
}

/// For a Speaker's mono sound, as in Blender, before its volume.
pub fn of_speaker(falloff: &Falloff, speaker: &Affine3A, ears: &Camera) -> [f32; 2] {
    let to_ears = ears.eye - Vec3::from(speaker.translation);
    // Blender takes a mirror to reverse all three axes.
    let axis = -Vec3::from(speaker.z_axis) * speaker.matrix3.determinant().signum();
    let gain = by_distance(falloff, to_ears.length()) * by_cone(falloff, axis, to_ears);
    let [least, most] = falloff.limits;
    let gain = if gain >= least { gain.min(most) } else { least };
    // What is behind is heard as its mirror image in front, and height does not count.
    let heard = ears.rotation.inverse() * -to_ears;
    let is_aside = heard.x.abs() > 1e-4 * heard.length();
    let azimuth = if is_aside { heard.x.atan2(heard.z.abs()) } else { 0.0 };
    let (right, left) = (FRAC_PI_4 + azimuth / 2.0).sin_cos();
    [left * gain, right * gain]
}

fn by_distance(falloff: &Falloff, distance: f32) -> f32 {
    let Falloff { reference, maximum, attenuation, .. } = *falloff;
    let distance = if falloff.is_clamped { distance.min(maximum).max(reference) } else { distance };
    let beyond = attenuation * (distance - reference);
    match falloff.model {
        _ if beyond == 0.0 => 1.0,
        DistanceModel::None => 1.0,
        DistanceModel::Inverse => reference / (reference + beyond),
        DistanceModel::Linear => 1.0 - beyond / (maximum - reference),
        DistanceModel::Exponent => (distance / reference).powf(-attenuation),
    }
}

fn by_cone(falloff: &Falloff, axis: Vec3, to_ears: Vec3) -> f32 {
    let Some((axis, way)) = axis.try_normalize().zip(to_ears.try_normalize()) else { return 1.0 };
    let [inner, outer] = falloff.cone;
    let past = 2.0 * axis.angle_between(way) - inner;
    let outside = if inner == outer { f32::from(past > 1e-5) } else { past / (outer - inner) };
    1.0 + outside.clamp(0.0, 1.0) * (falloff.outer_volume - 1.0)
}
