//! The level's triangles in world space, and those that lie in a box.

use std::ops::Range;

use glam::Vec3;
use schemas::Bounds;

use super::triangle::Triangle;
use super::{Item, Scene, Spot};
use crate::random::mix;

/// One of the level's triangles, in world space.
#[derive(Clone, Copy)]
pub struct Face {
    pub corners: [Vec3; 3],
    /// On its front, with unit length.
    pub normal: Vec3,
    pub placement: u32,
    pub triangle: u32,
    /// Whether it stops all light.
    pub is_wall: bool,
}

impl Face {
    /// Whether a point lies on it, to within a few millimetres.
    pub fn holds(&self, point: Vec3) -> bool {
        let [a, b, c] = self.corners.map(|corner| corner - point);
        a.dot(self.normal).abs() < 3e-3
            && [b.cross(c), c.cross(a), a.cross(b)]
                .map(|it| it.dot(self.normal) > 0.0)
                .windows(2)
                .all(|it| it[0] == it[1])
    }

    /// The spot at a point in its plane.
    pub fn spot(&self, point: Vec3, is_back: bool) -> Spot {
        let [a, b, c] = self.corners.map(|corner| corner - point);
        let areas = Vec3::from([b.cross(c), c.cross(a), a.cross(b)].map(Vec3::length));
        let weights = areas / areas.element_sum().max(f32::MIN_POSITIVE);
        Spot { placement: self.placement, triangle: self.triangle, weights, is_back }
    }
}

impl Scene<'_> {
    /// Which way a triangle's normal must be turned to lie on its front: a mirror swaps the sides.
    pub(super) fn handedness(&self, placement: u32) -> f32 {
        self.placements[placement as usize].transform.matrix3.determinant().signum()
    }

    fn face(&self, corners: [Vec3; 3], placement: u32, triangle: u32, is_wall: bool) -> Face {
        let [a, b, c] = corners;
        let normal = (b - a).cross(c - a).normalize_or_zero() * self.handedness(placement);
        Face { corners, normal, placement, triangle, is_wall }
    }

    /// The faces that stand still and may touch a box, in an order that no edit elsewhere changes.
    /// It tries at most `most` of instanced meshes.
    pub fn faces_in(&self, bounds: Bounds, most: usize) -> Vec<Face> {
        let mut faces = Vec::new();
        let mut add = |corners: [Vec3; 3], placement, triangle: &Triangle, hash| {
            if Bounds::of(corners).touches(bounds) {
                let face =
                    self.face(corners, placement, triangle.index, triangle.stencil.is_none());
                faces.push((mix(hash, triangle.hash()), face));
            }
        };
        let mut instances = Vec::new();
        self.items.within(bounds, |item| {
            match item {
                Item::Triangle { triangle, placement } => {
                    add(triangle.corners(), *placement, triangle, 0);
                }
                Item::Instance(at) => instances.push(&self.instances[*at as usize]),
            }
            true
        });
        instances.sort_by_key(|instance| instance.hash);
        let mut tried = 0;
        for instance in instances {
            let transform = &self.placements[instance.placement as usize].transform;
            self.instanced[instance.mesh].within(bounds.transformed(&instance.from_world), |it| {
                let corners = it.corners().map(|corner| transform.transform_point3(corner));
                add(corners, instance.placement, it, instance.hash);
                tried += 1;
                tried < most
            });
            if tried >= most {
                break;
            }
        }
        faces.sort_by_key(|(hash, _)| *hash);
        faces.into_iter().map(|(_, face)| face).collect()
    }

    /// Gives `visit` the normal of each of up to `most` triangles that may touch a box, with twice the
    /// area for its length, and whether it is a wall. Returns how many there were.
    pub fn glance(&self, bounds: Bounds, most: usize, mut visit: impl FnMut(Vec3, bool)) -> usize {
        let mut count = 0;
        let mut add = |normal, triangle: &Triangle| {
            visit(normal, triangle.stencil.is_none());
            count += 1;
            count < most
        };
        self.items.within(bounds, |item| match item {
            Item::Triangle { triangle, .. } => add(triangle.normal(), triangle),
            Item::Instance(at) => {
                let instance = &self.instances[*at as usize];
                let scale = 1.0 / instance.turn.determinant();
                let own = bounds.transformed(&instance.from_world);
                self.instanced[instance.mesh]
                    .within(own, |it| add(instance.turn * it.normal() * scale, it))
            }
        });
        count
    }

    /// For each mesh whose material may glow: its placements, and how many triangles it has.
    pub fn glowing_meshes(&self) -> Vec<(Range<usize>, usize)> {
        let mut meshes = Vec::new();
        let mut first = 0;
        for placed in self.placements.chunk_by(|a, b| a.shape == b.shape) {
            if self.material_of(first as u32).may_glow {
                let triangles = self.shapes[placed[0].shape].triangles.len();
                meshes.push((first..first + placed.len(), triangles));
            }
            first += placed.len();
        }
        meshes
    }

    /// A triangle of one of those.
    pub fn glowing_face(&self, placement: usize, triangle: usize) -> Face {
        self.face(self.corners(placement, triangle), placement as u32, triangle as u32, true)
    }
}
