//! The Wavelength node: the colour of light of one wavelength, as measured in EEVEE's pictures.

use glam::Vec4;
use schemas::program::{Function, Value};

use super::Builder;
use crate::facts::curves::SAMPLES;

/// The wavelengths of the first and the last entry, in nanometres.
const SHORTEST: f32 = 380.0;
const LONGEST: f32 = 780.0;
/// One for every 5 nm.
const ENTRIES: usize = 81;

/// The entry that stands for 1. A negative one makes its channel reach zero between two entries.
const FULL: f32 = 10_000.0;
const RED: [i16; ENTRIES] = [
    5, 7, 13, 22, 44, 72, 132, 233, 400, 625, 811, 900, 886, 784, 614, 391, 115, -186, 0, 0, 0, 0,
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -665, 320, 1399, 2563, 3796, 5049, 6279, 7422, 8423, 9229,
    9736, 9956, 9844, 9443, 8774, 7852, 6807, 5801, 4839, 3936, 3118, 2422, 1837, 1357, 984, 716,
    526, 374, 259, 180, 129, 92, 66, 46, 33, 23, 16, 11, 8, 6, 4, 2, 2, 1, 1, 1, 0,
];
const GREEN: [i16; ENTRIES] = [
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -148, 92, 413, 748, 1086, 1447, 1862, 2351,
    2959, 3628, 4324, 4956, 5425, 5742, 5918, 5977, 5928, 5767, 5513, 5171, 4744, 4236, 3665, 3049,
    2412, 1786, 1199, 689, 263, -82, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
];
const BLUE: [i16; ENTRIES] = [
    26, 42, 79, 144, 267, 439, 814, 1465, 2563, 4138, 5635, 6709, 7300, 7500, 7480, 7363, 7065,
    6494, 5527, 4473, 3472, 2593, 1897, 1356, 942, 611, 305, 22, -260, 0, 0, 0, 0, 0, 0, 0, 0, 0,
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
];

/// EEVEE reads it from a table of its own, whose texels' edges span the range. That rounds the
/// corner where a channel reaches zero.
pub fn colour_of(program: &mut Builder, wavelength: Value) -> Value {
    let texel = (LONGEST - SHORTEST) / SAMPLES as f32;
    let past = program.plus(wavelength, -SHORTEST - texel / 2.0);
    let along = program.times(past, 1.0 / (LONGEST - SHORTEST - texel));
    let table = (0..SAMPLES).map(|row| colour_at((row as f32 + 0.5) / SAMPLES as f32)).collect();
    program.call(Function::Lookup(table), along)
}

/// `along` is over 0 and under 1.
fn colour_at(along: f32) -> [f32; 4] {
    let entry = |at: usize| Vec4::from([RED[at], GREEN[at], BLUE[at], 0].map(f32::from)) / FULL;
    let place = along * (ENTRIES - 1) as f32;
    let before = place as usize;
    entry(before).lerp(entry(before + 1), place.fract()).max(Vec4::ZERO).into()
}
