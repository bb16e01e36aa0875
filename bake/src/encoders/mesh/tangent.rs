//! Packs a tangent into the 16 bits that a vertex has beside its normal. The renderer's
//! `vertex.wgsl` unpacks it.

use std::f32::consts::TAU;

use glam::Vec3;

/// How many steps make a whole turn.
const STEPS: f32 = 32766.0;

/// One more than the tangent's angle about the packed `normal`, times the bitangent's sign.
/// The largest number stands for the X axis, which MikkTSpace gives a face whose UVs have no area,
/// whatever its normal.
pub fn pack(normal: [i16; 4], [x, y, z, sign]: [f32; 4]) -> i16 {
    if [x, y, z] == [1.0, 0.0, 0.0] && normal[0] != 0 {
        return (STEPS + 1.0).copysign(sign) as i16;
    }
    let normal = Vec3::from([0, 1, 2].map(|axis| f32::from(normal[axis]))).normalize_or_zero();
    let [first, second] = axes_across(normal).map(|axis| axis.dot(Vec3::new(x, y, z)));
    let turns = (libm::atan2f(second, first) / TAU).rem_euclid(1.0);
    // A whole turn and none must pack alike, or their vertices would not be welded.
    let steps = (turns * STEPS).round() % STEPS;
    (steps + 1.0).copysign(sign) as i16
}

/// Duff and others, "Building an Orthonormal Basis, Revisited", 2017.
fn axes_across(Vec3 { x, y, z }: Vec3) -> [Vec3; 2] {
    let sign = if z < 0.0 { -1.0 } else { 1.0 };
    let a = -1.0 / (sign + z);
    let b = x * y * a;
    [Vec3::new(1.0 + sign * x * x * a, sign * b, -sign * x), Vec3::new(b, sign + y * y * a, -y)]
}
