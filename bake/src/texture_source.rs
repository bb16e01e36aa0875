//! A texture's source image and settings, which the rules and the texture encoder share.

use std::borrow::Cow;
use std::io::Cursor;

use glam::Vec4;
use image::{ImageFormat, ImageReader};
use schemas::render::{Encoding, TextureLayout};

/// Below this many texels compression saves little, and such images are often palettes.
pub const FEWEST_COMPRESSED: u32 = 256 * 256;

/// An image, and how one material reads it.
pub struct TextureSource<'a> {
    /// An index into the images that Blender reported.
    pub image: usize,
    pub pixels: Pixels<'a>,
    pub style: TextureStyle,
    /// Whether its colours are darkened by an alpha that no node reads.
    pub darkened: bool,
}

pub enum Pixels<'a> {
    /// A file's bytes, in whatever format.
    Encoded(Cow<'a, [u8]>),
    /// RGBA floats, bottom row first.
    Raw { size: [u32; 2], values: &'a [f32] },
    /// As Blender has decoded them: RGBA with straight alpha, bottom row first.
    Bytes { size: [u32; 2], values: &'a [u8] },
    /// As `Bytes`, but in scene-linear 16-bit floats. Blender premultiplies a file's pixels on
    /// loading, unless its alpha is channel packed.
    Halves { size: [u32; 2], values: &'a [u16], is_file: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureStyle {
    pub srgb: bool,
    pub alpha: Alpha,
    /// Pixel art, which compression would smear.
    pub exact: bool,
    /// Whether its slope is drawn, as by a Bump node, which shows every lost bit.
    pub height: bool,
    /// Whether to alpha-test at 0.5 if the alpha is crisp. The mips then preserve coverage.
    pub cut_out: bool,
    /// If set, the texture holds only this channel or luminance of the image, as its alpha.
    pub mask: Option<Mask>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mask {
    Channel(u8),
    Luminance,
}

/// The weights of red, green and blue in a colour's luminance.
pub const LUMINANCE: Vec4 = Vec4::new(0.2126, 0.7152, 0.0722, 0.0);

impl Mask {
    pub fn of(self, linear: Vec4) -> f32 {
        match self {
            Self::Channel(channel) => linear[channel.into()],
            Self::Luminance => linear.dot(LUMINANCE),
        }
    }
}

/// What becomes of an image's alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Alpha {
    /// Straight alpha: how much of each texel is covered.
    Coverage,
    /// Coverage too, with the texture's colours multiplied by it.
    Premultiplied,
    /// A packed fourth channel, which does not affect the colours.
    Channel,
    /// No node reads the alpha, in which case EEVEE multiplies the colours by it.
    Darkens,
    Ignored,
}

/// What the rules need to know of the texels.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone)]
pub struct Survey {
    pub error: Option<String>,
    pub opaque: bool,
    /// The fraction of the visible texels that are far from opaque.
    pub soft_share: f32,
    /// Whether a cut-out was asked for, and the alpha is sharp enough for one.
    pub crisp: bool,
}

pub fn reader(bytes: &[u8]) -> ImageReader<Cursor<&[u8]>> {
    ImageReader::with_format(
        Cursor::new(bytes),
        image::guess_format(bytes).unwrap_or(ImageFormat::Tga),
    )
}

pub fn layout([width, height]: [u32; 2], style: TextureStyle) -> TextureLayout {
    let is_lossless = style.exact || style.height;
    let compress =
        !is_lossless && width * height >= FEWEST_COMPRESSED && width % 4 == 0 && height % 4 == 0;
    let encoding = if compress { Encoding::Bc7 } else { Encoding::Rgba8 };
    TextureLayout { width, height, encoding, srgb: style.srgb }
}

/// The texture's size in bytes with its mips, going by the image's header.
pub fn bytes_needed(source: &TextureSource<'_>) -> usize {
    let size = match &source.pixels {
        Pixels::Encoded(bytes) => reader(bytes).into_dimensions().map_or([1; 2], Into::into),
        Pixels::Raw { size, .. } | Pixels::Bytes { size, .. } | Pixels::Halves { size, .. } => {
            *size
        }
    };
    layout(size, source.style).levels().map(|(.., bytes)| bytes).sum()
}
