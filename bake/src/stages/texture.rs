//! Builds a texture: decodes the image, makes its mips in linear light, and compresses them.

use std::sync::LazyLock;

use image::RgbaImage;
use intel_tex_2::{RgbaSurface, bc7};
use rayon::prelude::*;
use schemas::render::{Encoding, Texture, TextureLayout};

use crate::level::{Alpha, Pixels, TextureSource, TextureStyle};
use crate::rules::images;

/// Below this many texels compression saves little, and such images are often palettes.
const FEWEST_COMPRESSED: u32 = 256 * 256;
/// Rows that one thread compresses at a time.
const BAND_ROWS: usize = 64;
/// Steps of the table that takes linear light back to sRGB: fine enough to keep every byte.
const LINEAR_STEPS: usize = 1 << 13;

/// What the rules need to know of the texels.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub struct Survey {
    pub error: Option<String>,
    pub opaque: bool,
    /// Of the texels that show at all, the share that is far from opaque.
    pub soft_share: f32,
}

pub fn build(source: &TextureSource<'_>, key: [u8; 32]) -> (Texture, Survey) {
    let (style, decoded) = (source.style, decode(&source.pixels));
    let error = decoded.as_ref().err().cloned();
    let mut image =
        decoded.unwrap_or_else(|_| RgbaImage::from_pixel(1, 1, [255, 0, 255, 255].into()));
    let opaque = image.pixels().fold(255, |least, texel| texel[3].min(least)) == 255;
    let count = |wanted: std::ops::RangeInclusive<u8>| {
        image.pixels().filter(|texel| wanted.contains(&texel[3])).count() as f32
    };
    let soft_share = if opaque { 0.0 } else { count(26..=229) / count(26..=255).max(1.0) };
    let transfer = if style.srgb { &*SRGB } else { &*LINEAR };
    if !opaque {
        settle_alpha(&mut image, style.alpha, transfer);
    }

    let (width, height) = image.dimensions();
    let layout = layout([width, height], style);
    let has_alpha = !opaque && !matches!(style.alpha, Alpha::Darkens | Alpha::Ignored);
    let coverage = (style.cut_out && has_alpha).then(|| {
        image.pixels().filter(|texel| texel[3] >= 128).count() as f32 / (width * height) as f32
    });
    let mut bytes = Vec::with_capacity(layout.levels().map(|(.., bytes)| bytes).sum());
    for (level, (width, height, _)) in layout.levels().enumerate() {
        if level > 0 {
            image = shrink(&image, [width, height], style, transfer);
        }
        let thickened =
            coverage.filter(|_| level > 0).map(|coverage| with_coverage(&image, coverage));
        let stored = thickened.as_ref().unwrap_or(&image);
        match layout.encoding {
            Encoding::Rgba8 => bytes.extend(stored.as_raw()),
            Encoding::Bc7 => bytes.extend(compressed(stored, has_alpha)),
        }
    }
    (Texture { key, layout, bytes }, Survey { error, opaque, soft_share })
}

fn layout([width, height]: [u32; 2], style: TextureStyle) -> TextureLayout {
    let compress =
        !style.exact && width * height >= FEWEST_COMPRESSED && width % 4 == 0 && height % 4 == 0;
    let encoding = if compress { Encoding::Bc7 } else { Encoding::Rgba8 };
    TextureLayout { width, height, encoding, srgb: style.srgb }
}

/// With its mips, going by the image's header.
pub fn bytes_needed(source: &TextureSource<'_>) -> usize {
    let size = match &source.pixels {
        Pixels::Encoded(bytes) => {
            images::reader(bytes).into_dimensions().map_or([1; 2], Into::into)
        }
        Pixels::Raw { size, .. } => *size,
    };
    layout(size, source.style).levels().map(|(.., bytes)| bytes).sum()
}

/// Bottom row first, as Blender's UVs count.
fn decode(pixels: &Pixels<'_>) -> Result<RgbaImage, String> {
    match pixels {
        Pixels::Encoded(bytes) => {
            let mut reader = images::reader(bytes);
            // Its size has been checked, and at the most allowed it passes the decoder's own limit.
            reader.no_limits();
            let mut image = reader.decode().map_err(|error| error.to_string())?.into_rgba8();
            let (row, half) = (4 * image.width() as usize, image.height() as usize / 2);
            let (top, bottom) = image.split_at_mut(row * half);
            top.chunks_mut(row)
                .zip(bottom.rchunks_mut(row))
                .for_each(|(a, b)| a.swap_with_slice(b));
            Ok(image)
        }
        Pixels::Raw { size: [width, height], values } => {
            let bytes = values.iter().map(|value| (value * 255.0 + 0.5) as u8).collect();
            RgbaImage::from_raw(*width, *height, bytes)
                .ok_or_else(|| "it has too few texels".into())
        }
    }
}

/// Between an image's bytes and linear light.
struct Transfer {
    to_linear: [f32; 256],
    to_byte: Vec<u8>,
}

static LINEAR: LazyLock<Transfer> = LazyLock::new(|| Transfer::new(|byte| byte));
static SRGB: LazyLock<Transfer> = LazyLock::new(|| {
    Transfer::new(|byte| {
        if byte <= 0.04045 { byte / 12.92 } else { libm::powf((byte + 0.055) / 1.055, 2.4) }
    })
});

impl Transfer {
    fn new(decode: fn(f32) -> f32) -> Self {
        let halfway: Vec<f32> = (0..255).map(|byte| decode((byte as f32 + 0.5) / 255.0)).collect();
        let nearest = |step: usize| {
            halfway.partition_point(|each| *each < step as f32 / LINEAR_STEPS as f32) as u8
        };
        Self {
            to_linear: std::array::from_fn(|byte| decode(byte as f32 / 255.0)),
            to_byte: (0..=LINEAR_STEPS).map(nearest).collect(),
        }
    }

    #[inline]
    fn byte(&self, linear: f32) -> u8 {
        self.to_byte[((linear * LINEAR_STEPS as f32 + 0.5) as usize).min(LINEAR_STEPS)]
    }
}

/// Leaves the colours as EEVEE's Image Texture node gives them.
fn settle_alpha(image: &mut RgbaImage, alpha: Alpha, transfer: &Transfer) {
    for texel in image.pixels_mut() {
        let share = f32::from(texel[3]) / 255.0;
        let (scale, settled) = match alpha {
            Alpha::Coverage | Alpha::Channel => return,
            Alpha::Premultiplied => (if share > 0.0 { 1.0 / share } else { 1.0 }, texel[3]),
            Alpha::Darkens => (share, 255),
            Alpha::Ignored => (1.0, 255),
        };
        let [red, green, blue, _] =
            texel.0.map(|byte| transfer.byte(transfer.to_linear[usize::from(byte)] * scale));
        texel.0 = [red, green, blue, settled];
    }
}

/// Averages the texels under each of the next level's, weighted so that the colour of a clear
/// texel does not bleed into the edge of a leaf.
fn shrink(
    image: &RgbaImage,
    [width, height]: [u32; 2],
    style: TextureStyle,
    transfer: &Transfer,
) -> RgbaImage {
    let weighted = matches!(style.alpha, Alpha::Coverage | Alpha::Premultiplied);
    let (texels, wide) = (image.as_raw().as_chunks::<4>().0, image.width() as usize);
    let span =
        |at: u32, from: u32, to: u32| (at * from / to) as usize..((at + 1) * from / to) as usize;
    let columns: Vec<_> = (0..width).map(|x| span(x, image.width(), width)).collect();
    let mut smaller = RgbaImage::new(width, height);
    for (y, row) in (0..height).zip(smaller.rows_mut()) {
        let rows = span(y, image.height(), height);
        for (out, columns) in row.zip(&columns) {
            let (mut colour, mut total, mut alpha) = ([0.0; 3], 0.0, 0);
            for texel in rows.clone().flat_map(|y| &texels[y * wide..][columns.clone()]) {
                let weight = if weighted { f32::from(texel[3]) + 0.01 } else { 1.0 };
                for (sum, byte) in colour.iter_mut().zip(texel) {
                    *sum += transfer.to_linear[usize::from(*byte)] * weight;
                }
                (total, alpha) = (total + weight, alpha + usize::from(texel[3]));
            }
            let (count, [red, green, blue]) =
                (rows.len() * columns.len(), colour.map(|sum| transfer.byte(sum / total)));
            out.0 = [red, green, blue, ((alpha + count / 2) / count) as u8];
        }
    }
    smaller
}

/// Scales alpha so that `coverage` of the texels pass the cut, as in the full image. Plain
/// averaging would thin leaves away with distance.
fn with_coverage(image: &RgbaImage, coverage: f32) -> RgbaImage {
    // Evenly spread and tiny, this decides among texels of equal alpha, as on a fine fence.
    let rank = |x: u32, y: u32, alpha: u8| {
        let bits = (0..4)
            .map(|bit| ((x ^ y) >> bit & 1) << (7 - 2 * bit) | (y >> bit & 1) << (6 - 2 * bit));
        if alpha == 0 { 0 } else { u32::from(alpha) << 8 | bits.sum::<u32>() }
    };
    let mut ranks: Vec<u32> =
        image.enumerate_pixels().map(|(x, y, texel)| rank(x, y, texel[3])).collect();
    let kept = ((coverage * ranks.len() as f32).round() as usize).clamp(1, ranks.len());
    let cut = (*ranks.select_nth_unstable_by(kept - 1, |a, b| b.cmp(a)).1).max(1);
    let mut image = image.clone();
    for (x, y, texel) in image.enumerate_pixels_mut() {
        let scaled = (u32::from(texel[3]) * 128 / (cut >> 8).max(1)).min(255) as u8;
        texel[3] = if rank(x, y, texel[3]) >= cut { scaled.max(136) } else { scaled.min(120) };
    }
    image
}

fn compressed(image: &RgbaImage, has_alpha: bool) -> Vec<u8> {
    let (width, height) = (image.width().next_multiple_of(4), image.height().next_multiple_of(4));
    let padded = ((width, height) != image.dimensions()).then(|| {
        RgbaImage::from_fn(width, height, |x, y| {
            *image.get_pixel(x.min(image.width() - 1), y.min(image.height() - 1))
        })
    });
    let settings =
        if has_alpha { bc7::alpha_very_fast_settings() } else { bc7::opaque_ultra_fast_settings() };
    let (stride, mut blocks) = (4 * width, vec![0; (width * height) as usize]);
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

#[cfg(test)]
mod tests {
    use super::*;

    fn mips(
        side: u32,
        style: TextureStyle,
        texel: impl Fn(u32, u32) -> [f32; 4],
    ) -> Vec<Vec<[u8; 4]>> {
        let values: Vec<f32> =
            (0..side * side).flat_map(|at| texel(at % side, at / side)).collect();
        let source = TextureSource {
            image: 0,
            pixels: Pixels::Raw { size: [side; 2], values: &values },
            style,
        };
        let (texture, _) = build(&source, [0; 32]);
        let mut texels = texture.bytes.as_chunks::<4>().0.iter().copied();
        texture
            .layout
            .levels()
            .map(|(.., bytes)| texels.by_ref().take(bytes / 4).collect())
            .collect()
    }

    const COLOUR: TextureStyle =
        TextureStyle { srgb: true, alpha: Alpha::Coverage, exact: true, cut_out: false };

    #[test]
    fn black_and_white_average_to_half_the_light() {
        let checker = |x, y| [((x + y) % 2) as f32, 0.0, 1.0, 1.0];
        // Half of linear white is 0.735 in sRGB.
        assert_eq!(mips(2, COLOUR, checker)[1], [[188, 0, 255, 255]]);
    }

    #[test]
    fn every_byte_survives_the_trip_through_linear_light() {
        assert!((0..=255).all(|byte: u8| SRGB.byte(SRGB.to_linear[usize::from(byte)]) == byte));
    }

    #[test]
    fn thin_blades_keep_their_coverage_and_their_colour() {
        let blades = |x, _| if x % 4 == 0 { [0.0, 1.0, 0.0, 1.0] } else { [1.0, 0.0, 1.0, 0.0] };
        for level in &mips(64, TextureStyle { cut_out: true, ..COLOUR }, blades)[..5] {
            let shown: Vec<_> = level.iter().filter(|texel| texel[3] >= 128).collect();
            assert_eq!(shown.len() * 4, level.len());
            assert!(shown.iter().all(|texel| texel[0] < 4 && texel[1] == 255));
        }
    }
}
