//! Compresses one mip to BC7, on every core.

use image::RgbaImage;
use intel_tex_2::{RgbaSurface, bc7};
use rayon::prelude::*;

/// Rows that one thread compresses at a time.
const BAND_ROWS: usize = 64;

pub fn compress(image: &RgbaImage, has_alpha: bool) -> Vec<u8> {
    let width = image.width().next_multiple_of(4);
    let height = image.height().next_multiple_of(4);
    let padded = ((width, height) != image.dimensions()).then(|| {
        RgbaImage::from_fn(width, height, |x, y| {
            *image.get_pixel(x.min(image.width() - 1), y.min(image.height() - 1))
        })
    });
    let settings =
        if has_alpha { bc7::alpha_very_fast_settings() } else { bc7::opaque_ultra_fast_settings() };
    let stride = 4 * width;
    let mut blocks = vec![0; (width * height) as usize];
    let bands = padded.as_ref().unwrap_or(image).par_chunks(BAND_ROWS * stride as usize);
    bands.zip(blocks.par_chunks_mut(BAND_ROWS * width as usize)).for_each(|(data, blocks)| {
        bc7::compress_blocks_into(
            &settings,
            &RgbaSurface { data, width, height: data.len() as u32 / stride, stride },
            blocks,
        );
    });
    blocks
}
