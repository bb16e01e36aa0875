//! Improved gradient noise (Perlin, 2002) in 1 to 4 dimensions, with a hash in place of his table.

use glam::{FloatExt, IVec4, Vec4};

use super::{hash, space};

/// By dimensions, what brings the noise to about -1 to 1.
const SCALES: [f32; 4] = [0.25, 0.6616, 0.9820, 0.8344];
/// The noise repeats after this many cells.
const PERIOD: f32 = 100_000.0;
/// From here on floats are so coarse that points move by half a cell, off the lattice's zeros.
const COARSE: f32 = 1_000_000.0;

/// About how many instructions a GPU runs for it.
pub fn cost(dimensions: u8) -> u32 {
    20 + (45 << dimensions.min(4))
}

pub fn perlin(point: Vec4, dimensions: u8) -> f32 {
    let point = point.map(|part| part % PERIOD + if part.abs() < COARSE { 0.0 } else { 0.5 });
    let (cell, local) = space::locate(point);
    let mut values = [0.0; 16];
    let mut count = 1 << dimensions;
    for (index, value) in (0..count as i32).zip(&mut values) {
        let corner = IVec4::new(index, index >> 1, index >> 2, index >> 3) & 1;
        let bits = hash::lookup3((cell + corner).as_uvec4(), dimensions);
        *value = slope(bits, local - corner.as_vec4(), dimensions);
    }
    for along in local.to_array().into_iter().take(dimensions.into()) {
        let fade = along * along * along * (along * (along * 6.0 - 15.0) + 10.0);
        count /= 2;
        for at in 0..count {
            values[at] = values[2 * at].lerp(values[2 * at + 1], fade);
        }
    }
    values[0] * SCALES[usize::from(dimensions) - 1]
}

/// The dot product of `offset` with the gradient that `bits` choose.
fn slope(bits: u32, offset: Vec4, dimensions: u8) -> f32 {
    let [x, y, z, w] = offset.to_array();
    let signed = |bit: u32, value: f32| if bits & bit == 0 { value } else { -value };
    let [first, second, third] = match (dimensions, bits & 31) {
        (1, _) => return signed(8, (1 + (bits & 7)) as f32 * x),
        (2, _) if bits & 4 == 0 => [x, 2.0 * y, 0.0],
        (2, _) => [y, 2.0 * x, 0.0],
        (3, _) => match bits & 15 {
            0..4 => [x, y, 0.0],
            4..8 => [x, z, 0.0],
            12 | 14 => [y, x, 0.0],
            _ => [y, z, 0.0],
        },
        (_, 0..8) => [x, y, z],
        (_, 8..16) => [x, y, w],
        (_, 16..24) => [x, z, w],
        _ => [y, z, w],
    };
    signed(1, first) + signed(2, second) + signed(4, third)
}
