//! Transfer functions between an image's bytes and linear light.

use std::sync::LazyLock;

/// Steps of the table that takes linear light back to sRGB: fine enough to keep every byte.
const LINEAR_STEPS: usize = 1 << 13;

pub struct Transfer {
    /// Converts a stored value, from 0 to 1, to linear light.
    pub decode: fn(f32) -> f32,
    pub to_linear: [f32; 256],
    to_byte: Vec<u8>,
}

static LINEAR: LazyLock<Transfer> = LazyLock::new(|| Transfer::new(|byte| byte));
static SRGB: LazyLock<Transfer> = LazyLock::new(|| {
    Transfer::new(|byte| {
        if byte <= 0.04045 { byte / 12.92 } else { libm::powf((byte + 0.055) / 1.055, 2.4) }
    })
});

impl Transfer {
    pub fn of(srgb: bool) -> &'static Self {
        if srgb { &SRGB } else { &LINEAR }
    }

    fn new(decode: fn(f32) -> f32) -> Self {
        let halfway: Vec<f32> = (0..255).map(|byte| decode((byte as f32 + 0.5) / 255.0)).collect();
        let nearest = |step: usize| {
            halfway.partition_point(|each| *each < step as f32 / LINEAR_STEPS as f32) as u8
        };
        Self {
            decode,
            to_linear: std::array::from_fn(|byte| decode(byte as f32 / 255.0)),
            to_byte: (0..=LINEAR_STEPS).map(nearest).collect(),
        }
    }

    #[inline]
    pub fn byte(&self, linear: f32) -> u8 {
        self.to_byte[((linear * LINEAR_STEPS as f32 + 0.5) as usize).min(LINEAR_STEPS)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_survives_the_trip_through_linear_light() {
        assert!((0..=255).all(|byte: u8| SRGB.byte(SRGB.to_linear[usize::from(byte)]) == byte));
    }
}
