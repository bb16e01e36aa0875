//! Colours in 32 bits: three 9-bit mantissas that share an exponent.

use glam::Vec3;

/// The most that a channel holds.
pub const BRIGHTEST: f32 = 65408.0;
const FLOAT_BIAS: u32 = 127;
/// The format's bias, plus the bits of a mantissa.
const BIAS: u32 = 24;

/// The colour must not be negative.
#[inline]
pub fn pack(colour: Vec3) -> u32 {
    // The smallest shared exponent that keeps the largest mantissa under 511.5.
    let of_float = (colour.max_element() / 511.5).to_bits() >> 23 & 0xff;
    let exponent = (of_float + BIAS + 1).saturating_sub(FLOAT_BIAS).min(31);
    let scale = f32::from_bits((FLOAT_BIAS + BIAS - exponent) << 23);
    let [red, green, blue] = colour.to_array().map(|part| ((part * scale + 0.5) as u32).min(511));
    red | green << 9 | blue << 18 | exponent << 27
}

#[inline]
pub fn unpack(packed: u32) -> Vec3 {
    let scale = f32::from_bits((FLOAT_BIAS - BIAS + (packed >> 27)) << 23);
    Vec3::from([0, 9, 18].map(|shift| (packed >> shift & 511) as f32)) * scale
}
