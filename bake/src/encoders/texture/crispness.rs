//! Decides whether an image can be alpha-tested at 0.5, which is cheaper than blending it.

use image::RgbaImage;

/// In a smaller image, filtering alone spreads an edge over much of the surface.
const FEWEST_TEXELS_ACROSS: u32 = 32;
/// An edge may fade over this fraction of the image's longer side.
const WIDEST_EDGE: f32 = 1.0 / 48.0;
/// However small the image, an edge may fade over this many texels.
const WIDEST_EDGE_TEXELS: f32 = 4.0;
/// The fraction of the total alpha that the alpha test may get wrong, away from edges.
const MOST_MISCUT: f32 = 0.015;
/// The same, with edges included.
const MOST_MISCUT_WITH_EDGES: f32 = 0.25;

/// With `exact` the image is not filtered, so partial alpha never counts as an antialiased edge.
pub fn is_crisp(image: &RgbaImage, exact: bool) -> bool {
    let (width, height) = image.dimensions();
    let alpha = |x: u32, y: u32| image.get_pixel(x.min(width - 1), y.min(height - 1))[3];
    let edge_texels = (width.max(height) as f32 * WIDEST_EDGE).max(WIDEST_EDGE_TEXELS);
    let is_edge = |x: u32, y: u32| {
        let around = [(x.saturating_sub(1), y), (x + 1, y), (x, y.saturating_sub(1)), (x, y + 1)];
        let steepest = around.map(|(u, v)| alpha(u, v).abs_diff(alpha(x, y))).into_iter().max();
        !exact && f32::from(steepest.unwrap_or(0)) * edge_texels >= 255.0
    };
    let mut shown = 0u64;
    let mut miscut = 0u64;
    let mut at_edges = 0u64;
    for (x, y, texel) in image.enumerate_pixels() {
        let wrong = u64::from(texel[3].min(255 - texel[3]));
        shown += u64::from(texel[3]);
        if wrong > 0 && is_edge(x, y) {
            at_edges += wrong;
        } else {
            miscut += wrong;
        }
    }
    let is_even = image.pixels().all(|texel| texel[3] == alpha(0, 0));
    (exact || is_even || width.max(height) >= FEWEST_TEXELS_ACROSS)
        && miscut as f32 <= MOST_MISCUT * shown as f32
        && (miscut + at_edges) as f32 <= MOST_MISCUT_WITH_EDGES * shown as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A disc whose edge fades over `fade` texels, and whose middle has the alpha `most`.
    fn disc(side: u32, fade: f32, most: f32) -> RgbaImage {
        RgbaImage::from_fn(side, side, |x, y| {
            let middle = side as f32 / 2.0;
            let inside = 0.7 * middle - (x as f32 - middle).hypot(y as f32 - middle);
            [0, 0, 0, (255.0 * most * (0.5 + inside / fade).clamp(0.0, 1.0)) as u8].into()
        })
    }

    #[test]
    fn an_antialiased_leaf_is_crisp_and_smoke_and_gauze_are_not() {
        assert!(is_crisp(&disc(128, 1.5, 1.0), false));
        assert!(!is_crisp(&disc(128, 24.0, 1.0), false));
        assert!(!is_crisp(&disc(128, 1.5, 0.9), false));
    }

    #[test]
    fn a_tiny_mask_is_crisp_only_unfiltered() {
        assert!(!is_crisp(&disc(8, 0.01, 1.0), false));
        assert!(is_crisp(&disc(8, 0.01, 1.0), true));
    }
}
