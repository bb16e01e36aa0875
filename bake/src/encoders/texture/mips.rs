//! Generates a texture's mip levels, in linear light.

use half::f16;
use image::{Rgba32FImage, RgbaImage};
use schemas::render::TextureLayout;

use super::srgb::Transfer;
use crate::texture_source::{Alpha, TextureStyle};

/// The texels along one side that lie under texel `at` of the next level.
fn span(at: u32, from: u32, to: u32) -> std::ops::Range<usize> {
    (at * from / to) as usize..((at + 1) * from / to) as usize
}

/// Every level, as 16-bit floats.
pub fn of_floats(mut image: Rgba32FImage, layout: TextureLayout) -> Vec<u16> {
    let mut halves = Vec::new();
    for (level, (width, height, _)) in layout.levels().enumerate() {
        if level > 0 {
            image = Rgba32FImage::from_fn(width, height, |x, y| {
                let mut sum = glam::Vec4::ZERO;
                let mut count = 0.0;
                for row in span(y, image.height(), height) {
                    for column in span(x, image.width(), width) {
                        sum += glam::Vec4::from(image.get_pixel(column as u32, row as u32).0);
                        count += 1.0;
                    }
                }
                (sum / count).to_array().into()
            });
        }
        halves.extend(
            image.iter().map(|value| f16::from_f32(*value).clamp(f16::MIN, f16::MAX).to_bits()),
        );
    }
    halves
}

/// Box-filters to the next mip level. Colours are weighted by coverage, so that a clear texel's
/// colour does not bleed into the edge of a leaf.
pub fn shrink(
    image: &RgbaImage,
    [width, height]: [u32; 2],
    style: TextureStyle,
    transfer: &Transfer,
) -> RgbaImage {
    let weighted = style.alpha == Alpha::Coverage;
    let texels = image.as_raw().as_chunks::<4>().0;
    let wide = image.width() as usize;
    let columns: Vec<_> = (0..width).map(|x| span(x, image.width(), width)).collect();
    let mut smaller = RgbaImage::new(width, height);
    for (y, row) in (0..height).zip(smaller.rows_mut()) {
        let rows = span(y, image.height(), height);
        for (out, columns) in row.zip(&columns) {
            let mut colour = [0.0; 3];
            let mut total = 0.0;
            let mut alpha = 0;
            for texel in rows.clone().flat_map(|y| &texels[y * wide..][columns.clone()]) {
                let weight = if weighted { f32::from(texel[3]) + 0.01 } else { 1.0 };
                for (sum, byte) in colour.iter_mut().zip(texel) {
                    *sum += transfer.to_linear[usize::from(*byte)] * weight;
                }
                total += weight;
                alpha += usize::from(texel[3]);
            }
            let count = rows.len() * columns.len();
            let [red, green, blue] = colour.map(|sum| transfer.byte(sum / total));
            out.0 = [red, green, blue, ((alpha + count / 2) / count) as u8];
        }
    }
    smaller
}

/// Scales alpha so that the fraction `coverage` of the texels pass the alpha test, as in the full
/// image. Plain averaging would thin leaves away with distance.
pub fn with_coverage(image: &RgbaImage, coverage: f32) -> RgbaImage {
    // An ordered dither breaks ties between texels of equal alpha, as on a fine fence.
    let rank = |x: u32, y: u32, alpha: u8| {
        let bits = (0..4)
            .map(|bit| ((x ^ y) >> bit & 1) << (7 - 2 * bit) | (y >> bit & 1) << (6 - 2 * bit));
        if alpha == 0 { 0 } else { u32::from(alpha) << 8 | bits.sum::<u32>() }
    };
    let mut ranks: Vec<u32> =
        image.enumerate_pixels().map(|(x, y, texel)| rank(x, y, texel[3])).collect();
    let kept = ((coverage * ranks.len() as f32).round() as usize).clamp(1, ranks.len());
    let (_, last_kept, dropped) = ranks.select_nth_unstable_by(kept - 1, |a, b| b.cmp(a));
    let cut = (*last_kept).max(1);
    // The alpha that maps to 0.5. Clear and opaque are unchanged, or filtering would thin an edge.
    let middle = ((cut >> 8) + (dropped.iter().max().unwrap_or(&0) >> 8)).div_ceil(2).clamp(1, 254);
    let mut image = image.clone();
    for (x, y, texel) in image.enumerate_pixels_mut() {
        let alpha = u32::from(texel[3]);
        let scaled = match alpha.checked_sub(middle) {
            Some(above) => 128 + above * 127 / (255 - middle),
            None => alpha * 128 / middle,
        } as u8;
        texel[3] = if rank(x, y, texel[3]) >= cut { scaled.max(136) } else { scaled.min(120) };
    }
    image
}
