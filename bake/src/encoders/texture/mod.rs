//! Builds a texture: decodes the image, makes its mips, and compresses them.

mod bc7;
mod crispness;
mod decode;
mod mips;
mod srgb;

use schemas::render::{Encoding, Texture};

use crate::texture_source::{Survey, TextureSource, layout};
use decode::Texels;
use srgb::Transfer;

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub struct Built {
    pub texture: Texture,
    /// The texture as 16-bit floats too, if it needs them.
    pub halves: Option<Vec<u16>>,
    pub survey: Survey,
}

pub fn build(source: &TextureSource<'_>, key: [u8; 32]) -> Built {
    let style = source.style;
    let decoded = decode::decode(&source.pixels, style);
    let error = decoded.as_ref().err().cloned();
    let Texels { bytes: mut image, floats, opaque } = decoded.unwrap_or_else(|_| Texels::magenta());
    let count = |wanted: std::ops::RangeInclusive<u8>| {
        image.pixels().filter(|texel| wanted.contains(&texel[3])).count() as f32
    };
    let has_alpha = (!opaque || style.mask.is_some()) && count(0..=254) > 0.0;
    let soft_share = if has_alpha { count(26..=229) / count(26..=255).max(1.0) } else { 0.0 };
    let crisp = style.cut_out && crispness::is_crisp(&image, style.exact);

    let (width, height) = image.dimensions();
    let layout = layout([width, height], style);
    let coverage = (crisp && has_alpha).then(|| count(128..=255) / (width * height) as f32);
    let mut bytes = Vec::with_capacity(layout.levels().map(|(.., bytes)| bytes).sum());
    for (level, (width, height, _)) in layout.levels().enumerate() {
        if level > 0 {
            image = mips::shrink(&image, [width, height], style, Transfer::of(style.srgb));
        }
        let thickened =
            coverage.filter(|_| level > 0).map(|coverage| mips::with_coverage(&image, coverage));
        let stored = thickened.as_ref().unwrap_or(&image);
        match layout.encoding {
            Encoding::Rgba8 => bytes.extend(stored.as_raw()),
            Encoding::Bc7 => bytes.extend(bc7::compress(stored, has_alpha)),
        }
    }
    Built {
        texture: Texture { key, layout, bytes },
        halves: floats.map(|floats| mips::of_floats(floats, layout)),
        survey: Survey { error, opaque, soft_share, crisp },
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::texture_source::{Alpha, Pixels, TextureStyle};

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
            darkened: false,
        };
        let texture = build(&source, [0; 32]).texture;
        let mut texels = texture.bytes.as_chunks::<4>().0.iter().copied();
        texture
            .layout
            .levels()
            .map(|(.., bytes)| texels.by_ref().take(bytes / 4).collect())
            .collect()
    }

    const COLOUR: TextureStyle = TextureStyle {
        srgb: true,
        alpha: Alpha::Coverage,
        exact: true,
        height: false,
        cut_out: false,
        mask: None,
    };

    #[test]
    fn black_and_white_average_to_half_the_light() {
        let checker = |x, y| [((x + y) % 2) as f32, 0.0, 1.0, 1.0];
        // Half of linear white is 0.735 in sRGB.
        assert_eq!(mips(2, COLOUR, checker)[1], [[188, 0, 255, 255]]);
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
