//! Decodes an image, and leaves its texels as EEVEE's Image Texture node finds them.

use glam::Vec4;
use half::f16;
use image::{ColorType, DynamicImage, Rgba32FImage, RgbaImage};

use super::srgb::Transfer;
use crate::texture_source::{self, Alpha, FEWEST_COMPRESSED, Pixels, TextureStyle};

/// How far past 0 or 1 a value may lie and still be clamped. Lossy formats overshoot a little.
const OVERSHOOT: f32 = 0.02;

/// Bottom row first, as Blender's UVs count.
pub struct Texels {
    pub bytes: RgbaImage,
    /// The texels in linear light, if they are out of the range of bytes or the image is small.
    pub floats: Option<Rgba32FImage>,
    /// Whether the source image was opaque, before `TextureStyle::alpha` was applied.
    pub opaque: bool,
}

impl Texels {
    pub fn magenta() -> Self {
        let bytes = RgbaImage::from_pixel(1, 1, [255, 0, 255, 255].into());
        Self { bytes, floats: None, opaque: true }
    }
}

pub fn decode(pixels: &Pixels<'_>, style: TextureStyle) -> Result<Texels, String> {
    let too_few = "it has too few texels";
    let mut texels = match pixels {
        Pixels::Encoded(bytes) => {
            let mut reader = texture_source::reader(bytes);
            // Its size has been checked, and at the most allowed it passes the decoder's own limit.
            reader.no_limits();
            let mut image = reader.decode().map_err(|error| error.to_string())?;
            image.apply_orientation(image::metadata::Orientation::FlipVertical);
            of_file(image, style)
        }
        Pixels::Raw { size: [width, height], values } => {
            let bytes = values.iter().map(|value| (value * 255.0 + 0.5) as u8).collect();
            of_bytes(RgbaImage::from_raw(*width, *height, bytes).ok_or(too_few)?, style)
        }
        Pixels::Bytes { size: [width, height], values } => {
            let image = RgbaImage::from_raw(*width, *height, values.to_vec()).ok_or(too_few)?;
            of_straight_bytes(image, style)
        }
        Pixels::Halves { size: [width, height], values, is_file } => {
            let float =
                |bits: &u16| Some(f16::from_bits(*bits).to_f32()).filter(|it| it.is_finite());
            let floats = values.iter().map(|bits| float(bits).unwrap_or(0.0)).collect();
            let mut image = Rgba32FImage::from_raw(*width, *height, floats).ok_or(too_few)?;
            for texel in image.pixels_mut() {
                let [red, green, blue, alpha] = texel.0;
                let scale = match style.alpha {
                    Alpha::Coverage if *is_file && alpha > 0.0 => 1.0 / alpha,
                    Alpha::Darkens if !is_file => alpha,
                    _ => continue,
                };
                texel.0 = [red * scale, green * scale, blue * scale, alpha];
            }
            of_floats(image, style)
        }
    };
    if let Some(mask) = style.mask {
        let to_linear = &Transfer::of(style.srgb).to_linear;
        for texel in texels.bytes.pixels_mut() {
            let [red, green, blue, _] = texel.0.map(|byte| to_linear[usize::from(byte)]);
            let value = mask.of(Vec4::new(red, green, blue, f32::from(texel[3]) / 255.0));
            texel.0 = [255, 255, 255, (value * 255.0).round() as u8];
        }
        texels.floats = None;
    }
    Ok(texels)
}

/// A small file or a height with 16 bits a channel keeps that precision, unless it is to be cut out.
fn of_file(image: DynamicImage, style: TextureStyle) -> Texels {
    use ColorType::{L16, La16, Rgb16, Rgba16};
    let is_deep = matches!(image.color(), L16 | La16 | Rgb16 | Rgba16);
    let is_large = image.width() * image.height() >= FEWEST_COMPRESSED;
    if !is_deep || style.cut_out || is_large && !style.height {
        return of_bytes(image.into_rgba8(), style);
    }
    let decode = Transfer::of(style.srgb).decode;
    let mut floats = image.into_rgba32f();
    for texel in floats.pixels_mut() {
        let [red, green, blue, alpha] = texel.0;
        // Blender premultiplies it on loading, which loses the colour of a clear texel.
        let scale = match style.alpha {
            Alpha::Darkens => alpha,
            Alpha::Coverage if alpha == 0.0 => 0.0,
            _ => 1.0,
        };
        texel.0 = [decode(red) * scale, decode(green) * scale, decode(blue) * scale, alpha];
    }
    of_floats(floats, style)
}

/// EEVEE premultiplies bytes as they are stored, and not in linear light. It divides by 256, which
/// shows once a faint texel is divided by its alpha again.
fn of_straight_bytes(mut image: RgbaImage, style: TextureStyle) -> Texels {
    if style.alpha == Alpha::Premultiplied {
        for texel in image.pixels_mut() {
            let alpha = u16::from(texel[3]);
            for byte in &mut texel.0[..3] {
                *byte = (u16::from(*byte) * alpha / 256) as u8;
            }
        }
    }
    of_bytes(image, style)
}

fn of_bytes(mut bytes: RgbaImage, style: TextureStyle) -> Texels {
    let transfer = Transfer::of(style.srgb);
    let opaque = bytes.pixels().fold(255, |least, texel| texel[3].min(least)) == 255;
    if !opaque && matches!(style.alpha, Alpha::Darkens | Alpha::Ignored) {
        for texel in bytes.pixels_mut() {
            let scale =
                if style.alpha == Alpha::Darkens { f32::from(texel[3]) / 255.0 } else { 1.0 };
            let [red, green, blue, _] =
                texel.0.map(|byte| transfer.byte(transfer.to_linear[usize::from(byte)] * scale));
            texel.0 = [red, green, blue, 255];
        }
    }
    Texels { bytes, floats: None, opaque }
}

fn of_floats(mut floats: Rgba32FImage, style: TextureStyle) -> Texels {
    let transfer = Transfer::of(style.srgb);
    let opaque = floats.pixels().all(|texel| texel[3] >= 1.0);
    if matches!(style.alpha, Alpha::Darkens | Alpha::Ignored) {
        for texel in floats.pixels_mut() {
            texel[3] = 1.0;
        }
    }
    let (width, height) = floats.dimensions();
    let bytes = RgbaImage::from_fn(width, height, |x, y| {
        let texel = floats.get_pixel(x, y);
        let [red, green, blue, _] = texel.0.map(|value| transfer.byte(value.clamp(0.0, 1.0)));
        [red, green, blue, (texel[3] * 255.0).round() as u8].into()
    });
    let fits = floats.iter().all(|value| (-OVERSHOOT..=1.0 + OVERSHOOT).contains(value));
    let is_kept = !fits || style.height || width * height < FEWEST_COMPRESSED;
    Texels { bytes, floats: is_kept.then_some(floats), opaque }
}
