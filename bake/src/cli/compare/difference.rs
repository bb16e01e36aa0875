//! Measures the difference between two pictures.

use image::{RgbImage, imageops};

/// A channel error above this, out of 255, is plainly visible.
pub const FAR_OFF: u8 = 24;
/// The difference picture is multiplied by this, to make it easier to see.
pub const GAIN: u8 = 4;

pub struct Difference {
    pub picture: RgbImage,
    /// The mean absolute error over the red, green and blue of every pixel, out of 255.
    pub mean: f64,
    /// The fraction of channel values that differ by more than [`FAR_OFF`].
    pub far_off: f64,
}

impl Difference {
    pub fn between(a: &RgbImage, b: &RgbImage) -> Self {
        let mut picture = a.clone();
        let mut sum = 0.0;
        let mut far_off = 0.0;
        for (value, other) in picture.iter_mut().zip(b.iter()) {
            let error = value.abs_diff(*other);
            sum += f64::from(error);
            far_off += f64::from(error > FAR_OFF);
            *value = error.saturating_mul(GAIN);
        }
        let count = picture.len() as f64;
        Self { picture, mean: sum / count, far_off: far_off / count }
    }
}

pub fn side_by_side(pictures: [&RgbImage; 3]) -> RgbImage {
    let (width, height) = pictures[0].dimensions();
    let mut row = RgbImage::new(3 * width, height);
    for (at, picture) in (0..).zip(pictures) {
        imageops::replace(&mut row, picture, at * i64::from(width), 0);
    }
    row
}
