//! What the textures share: points of 1 to 4 dimensions, the cells around them, and octaves.

use glam::{BVec4, IVec4, Vec4};

/// Coordinates and results are clamped to this size, which keeps what follows them finite.
pub const LARGEST: f32 = 1e9;

/// `point`, with zero on the axes past the first `dimensions`.
pub fn within(point: Vec4, dimensions: u8) -> Vec4 {
    Vec4::select(
        BVec4::new(true, dimensions > 1, dimensions > 2, dimensions > 3),
        point,
        Vec4::ZERO,
    )
}

/// The lattice cell that holds `point`, and where in that cell it is, from 0 to 1.
pub fn locate(point: Vec4) -> (IVec4, Vec4) {
    let point = point.clamp(Vec4::splat(-LARGEST), Vec4::splat(LARGEST));
    (point.floor().as_ivec4(), point - point.floor())
}

/// The offsets of at most `reach` cells on each axis, with x changing fastest.
pub fn neighbours(reach: i32, dimensions: u8) -> impl Iterator<Item = IVec4> {
    let side = 2 * reach + 1;
    (0..side.pow(dimensions.into())).map(move |index| {
        let digits = index / IVec4::new(1, side, side.pow(2), side.pow(3)) % side;
        within((digits - reach).as_vec4(), dimensions).as_ivec4()
    })
}

/// How much of each octave shows: all of the first `1 + floor(detail)`, and a fraction of the next.
pub fn octave_shares(detail: f32, max_detail: u8) -> impl Iterator<Item = f32> {
    let detail = detail.max(0.0);
    (0..=max_detail)
        .map(move |octave| (detail - (f32::from(octave) - 1.0)).min(1.0))
        .take_while(|share| *share > 0.0)
}

pub fn smoothstep(share: f32) -> f32 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
