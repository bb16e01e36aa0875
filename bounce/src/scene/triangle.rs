//! A triangle as rays meet it, and a small picture of what it lets through.

use glam::{Vec2, Vec3};
use schemas::Bounds;

use super::material::Look;
use crate::random::{mix, mix_floats};

/// How far past its edges a triangle is hit, as a share of its size, so that no ray slips between two.
const OVERLAP: f32 = 1e-5;
/// The size of a stencil's texel, in metres, and the limits on their number along an edge.
const TEXEL: f32 = 0.015;
const STENCIL_SIDES: [usize; 2] = [4, 256];

#[derive(Clone)]
pub struct Triangle {
    corner: Vec3,
    edges: [Vec3; 2],
    /// Its index in its shape.
    pub index: u32,
    /// Where its stencil is among the scene's, unless it stops all light.
    pub stencil: Option<u32>,
    pub casts_shadows: bool,
}

/// Where a ray crosses a triangle.
#[derive(Clone, Copy)]
pub struct Crossing {
    pub distance: f32,
    /// The weights of its second and third corners.
    pub place: Vec2,
}

impl Triangle {
    pub fn new(
        [a, b, c]: [Vec3; 3],
        index: u32,
        stencil: Option<u32>,
        casts_shadows: bool,
    ) -> Self {
        Self { corner: a, edges: [b - a, c - a], index, stencil, casts_shadows }
    }

    #[inline]
    pub fn corners(&self) -> [Vec3; 3] {
        [self.corner, self.corner + self.edges[0], self.corner + self.edges[1]]
    }

    /// Its length is twice the area.
    #[inline]
    pub fn normal(&self) -> Vec3 {
        self.edges[0].cross(self.edges[1])
    }

    /// Its box, grown by that many times what rounding and the overlap may add.
    #[inline]
    pub fn bounds(&self, margins: f32) -> Bounds {
        let tight = Bounds::of(self.corners());
        let margin = 1e-4 + 2.0 * OVERLAP * tight.size().max_element();
        tight.grown(margins * (margin + 1e-6 * self.corner.abs().max_element()))
    }

    #[inline]
    pub fn hash(&self) -> u64 {
        let [a, b, c] = [self.corner, self.edges[0], self.edges[1]].map(<[f32; 3]>::from);
        mix_floats(self.casts_shadows.into(), [a, b, c].as_flattened())
    }

    #[inline(never)]
    fn is_near(&self, point: Vec3) -> bool {
        self.bounds(1.0).holds(point)
    }

    /// Möller and Trumbore's test, from either side.
    #[inline(always)]
    pub fn crossing(&self, origin: Vec3, direction: Vec3, reach: f32) -> Option<Crossing> {
        let [first, second] = self.edges;
        let across = direction.cross(second);
        let scale = 1.0 / first.dot(across);
        let offset = origin - self.corner;
        let along = offset.cross(first);
        let place = Vec2::new(offset.dot(across), direction.dot(along)) * scale;
        let distance = second.dot(along) * scale;
        let is_inside = (place.x >= -OVERLAP)
            & (place.y >= -OVERLAP)
            & (place.x + place.y <= 1.0 + OVERLAP)
            & (distance > 0.0)
            & (distance <= reach);
        // At a slant, rounding can put the point outside the box. Whether such a ray is tested at
        // all would then depend on the triangle's neighbours in the hierarchy.
        (is_inside && self.is_near(origin + direction * distance))
            .then_some(Crossing { distance, place })
    }
}

/// How much red, green and blue gets through, and how much of a shadow ray, out of 255.
pub type Texel = [u8; 4];

/// A square of texels over the weights of a triangle's second and third corners.
pub struct Stencil {
    side: usize,
    texels: Vec<Texel>,
    pub hash: u64,
}

impl Stencil {
    /// `size` is the triangle's, in metres. `look` is given barycentric weights. A triangle that
    /// lets nothing through has none.
    pub fn new(size: f32, most_side: usize, look: impl Fn(Vec3) -> Look) -> Option<Self> {
        let [least, most] = STENCIL_SIDES;
        let side = ((size / TEXEL) as usize).clamp(least, most).min(most_side);
        let texel = |at: usize| {
            let (row, column) = (at / side, at % side);
            if row + column >= side {
                return [0; 4];
            }
            // A texel on the far edge is half outside the triangle.
            let middle = if row + column + 1 == side { 1.0 / 3.0 } else { 0.5 };
            let place = (Vec2::new(column as f32, row as f32) + middle) / side as f32;
            let look = look(Vec3::new(1.0 - place.x - place.y, place.x, place.y));
            look.clear.extend(look.unshadowed).to_array().map(|share| (share * 255.0 + 0.5) as u8)
        };
        let texels: Vec<Texel> = (0..side * side).map(texel).collect();
        let hash = texels.iter().fold(0, |hash, it| mix(hash, u32::from_le_bytes(*it).into()));
        texels.iter().any(|texel| *texel != [0; 4]).then_some(Self { side, texels, hash })
    }

    #[inline]
    pub fn at(&self, place: Vec2) -> Texel {
        let row = ((place.y * self.side as f32) as usize).min(self.side - 1);
        let column = ((place.x * self.side as f32) as usize).min(self.side - 1 - row);
        self.texels[row * self.side + column]
    }
}
