//! The Brick texture: rows of bricks along x, each of a random tint, with mortar between them.

use glam::{Vec2, Vec4};

use super::space::{LARGEST, smoothstep};

/// A brick that is no larger than this is lost in its mortar.
const LEAST_SIZE: f32 = 1e-6;

/// The mortar's share in x, and in y the brick's place between its two colours.
pub fn evaluate(point: Vec2, numbers: [f32; 9]) -> Vec4 {
    let [mortar, smoothness, bias, width, height, offset, offset_every, squash, squash_every] =
        numbers;
    let height = height.max(LEAST_SIZE);
    let row = (point.y / height).floor().clamp(-LARGEST, LARGEST);
    // Rows below zero count as unsigned numbers, as in EEVEE.
    let is_every = |rows: f32| (row as i32 as u32).is_multiple_of((rows as u32).max(1));
    let width = (if is_every(squash_every) { width * squash } else { width }).max(LEAST_SIZE);
    let along = point.x + if is_every(offset_every) { width * offset } else { 0.0 };
    let column = (along / width).floor().clamp(-LARGEST, LARGEST);

    let size = Vec2::new(width, height);
    let local = Vec2::new(along, point.y) - Vec2::new(column, row) * size;
    let to_joint = local.min(size - local).min_element().max(0.0);
    let share = if to_joint >= mortar {
        0.0
    } else if smoothness == 0.0 {
        1.0
    } else {
        smoothstep((1.0 - to_joint / mortar) / smoothness)
    };
    let tint = random(column as i32, row as i32) + bias;
    Vec4::new(share, tint.clamp(0.0, 1.0), 0.0, 1.0)
}

/// From 0 to 1, by the integer noise of Elias's "Perlin Noise".
fn random(column: i32, row: i32) -> f32 {
    const LOW_BITS: u32 = i32::MAX as u32;
    let seed = ((row << 16 | column & 0xffff) as u32).wrapping_add(1013) & LOW_BITS;
    let seed = seed ^ seed >> 13;
    let factor = seed.wrapping_mul(seed).wrapping_mul(60_493).wrapping_add(19_990_303);
    (seed.wrapping_mul(factor).wrapping_add(1_376_312_589) & LOW_BITS) as f32 / LOW_BITS as f32
}
