//! A small copy of one of the level's textures, and the ways in which a material reads it.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec4};
use schemas::material::Extension;
use schemas::program::input::Projection;
use schemas::render::{ArchivedTexture, Encoding};

/// In texels. Light that has bounced shows no finer detail.
const LARGEST_SIDE: u32 = 256;

pub struct Texture {
    size: [usize; 2],
    /// Linear, bottom row first.
    texels: Vec<Vec4>,
}

impl Texture {
    /// `halves` are its 16-bit floats, if it has any.
    pub fn new(texture: &ArchivedTexture, halves: Option<&[u16]>) -> Self {
        let mut layout = texture.layout();
        if halves.is_some() {
            layout.encoding = Encoding::Rgba8;
        }
        let too_large = layout.levels().take_while(|level| level.0.max(level.1) > LARGEST_SIDE);
        let (skipped, start) = too_large.fold((0, 0), |(count, at), it| (count + 1, at + it.2));
        let (width, height, length) = layout.levels().nth(skipped).expect("the last is one texel");
        let size = [width as usize, height as usize];
        let to_linear: [f32; 256] = std::array::from_fn(|byte| match byte as f32 / 255.0 {
            value if !layout.srgb => value,
            value if value <= 0.04045 => value / 12.92,
            value => libm::powf((value + 0.055) / 1.055, 2.4),
        });
        let of_bytes = |&[red, green, blue, alpha]: &[u8; 4]| {
            let colour = [red, green, blue].map(|byte| to_linear[usize::from(byte)]);
            Vec3::from(colour).extend(f32::from(alpha) / 255.0)
        };
        let of_halves =
            |bits: &[u16; 4]| Vec4::from(bits.map(|it| half::f16::from_bits(it).into()));
        let level = start..start + length;
        let texels = match (halves.and_then(|all| all.get(level.clone())), texture.layout()) {
            (Some(halves), _) => halves.as_chunks().0.iter().map(of_halves).collect(),
            (None, stored) if stored != layout => return Self::new(texture, None),
            _ if layout.encoding == Encoding::Bc7 => {
                decompressed(&texture.bytes[level], size).iter().map(of_bytes).collect()
            }
            _ => texture.bytes[level].as_chunks().0.iter().map(of_bytes).collect(),
        };
        Self { size, texels }
    }

    /// The nearest texel.
    pub fn sample(&self, uv: Vec2, extension: Extension) -> Vec4 {
        let inside = match extension {
            Extension::Repeat => uv - uv.floor(),
            Extension::Mirror => 1.0 - (uv - 2.0 * (uv / 2.0).floor() - 1.0).abs(),
            Extension::Clip if uv != uv.clamp(Vec2::ZERO, Vec2::ONE) => return Vec4::ZERO,
            Extension::Clip | Extension::Extend => uv,
        };
        let [column, row] = [0, 1].map(|axis| {
            ((inside[axis] * self.size[axis] as f32) as usize).min(self.size[axis] - 1)
        });
        self.texels[row * self.size[0] + column]
    }
}

fn decompressed(blocks: &[u8], [width, height]: [usize; 2]) -> Vec<[u8; 4]> {
    let pitch = width.next_multiple_of(4);
    let mut padded = vec![[0; 4]; pitch * height.next_multiple_of(4)];
    for (at, block) in blocks.chunks_exact(16).enumerate() {
        let corner = 4 * at / pitch * 4 * pitch + 4 * at % pitch;
        bcdec_rs::bc7(block, padded[corner..].as_flattened_mut(), 4 * pitch);
    }
    padded.chunks(pitch).take(height).flat_map(|row| &row[..width]).copied().collect()
}

/// The UVs of a place or a direction, as the renderer's `projections.wgsl` gives them.
pub fn project(projection: Projection, given: Vec3) -> Vec2 {
    let turns = |y, x| libm::atan2f(y, x) / TAU;
    let latitude = |way: Vec3| 0.5 + 2.0 * turns(way.z, way.truncate().length());
    let way = given - 0.5;
    match projection {
        Projection::Sphere => Vec2::new(0.5 - turns(way.x, way.y), latitude(way)),
        Projection::Tube => Vec2::new(0.5 - turns(way.x, way.y), given.z),
        Projection::Panorama => Vec2::new(0.5 - turns(given.y, given.x), latitude(given)),
        Projection::MirrorBall => {
            let normal = (given.normalize_or_zero() - Vec3::Y).normalize_or_zero();
            Vec2::new(normal.x, normal.z) * 0.5 + 0.5
        }
    }
}

/// The UVs on the faces of a box that lie across an axis.
pub fn box_face(axis: u8, place: Vec3, normal: Vec3) -> Vec2 {
    let (u, v, is_flipped) = match axis {
        0 => (place.y, place.z, normal.x < 0.0),
        1 => (place.x, place.z, normal.y > 0.0),
        _ => (place.y, place.x, normal.z > 0.0),
    };
    Vec2::new(if is_flipped { 1.0 - u } else { u }, v)
}
