//! One of the level's meshes with its material, and the places where it stands.

use glam::{Affine3A, Vec2, Vec3, Vec4};
use schemas::material::MAX_EXTRAS;
use schemas::render::{ArchivedMesh, Vertex};

use super::material::Point;

/// How far a level of detail may stray from its mesh, in metres.
const MOST_ERROR: f32 = 0.004;

pub struct Shape<'a> {
    pub triangles: Vec<[u32; 3]>,
    vertices: &'a [Vertex],
    extras: &'a [[f32; 4]],
    pub material: usize,
    pub casts_shadows: bool,
}

pub struct Placement<'a> {
    pub shape: usize,
    pub transform: Affine3A,
    pub values: &'a [[f32; 4]],
    /// Bodies, movers and pickups give light where they start, and never stop any.
    pub moves: bool,
}

/// A point of one of the level's triangles.
#[derive(Clone, Copy)]
pub struct Spot {
    pub placement: u32,
    pub triangle: u32,
    /// Barycentric.
    pub weights: Vec3,
    pub is_back: bool,
}

impl<'a> Shape<'a> {
    /// `scale` is the most that any placement enlarges it.
    pub fn new(mesh: &'a ArchivedMesh, material: usize, casts_shadows: bool, scale: f32) -> Self {
        let mut triangles = Vec::new();
        for chunk in mesh.chunks.iter() {
            let fine_enough = chunk.levels.iter().rfind(|level| level.error * scale <= MOST_ERROR);
            triangles.extend(mesh.triangles(chunk, fine_enough.unwrap_or(&chunk.levels[0])));
        }
        Self { triangles, vertices: &mesh.vertices, extras: &mesh.extras, material, casts_shadows }
    }

    /// In the mesh's own space.
    pub fn corners(&self, triangle: usize) -> [Vec3; 3] {
        self.triangles[triangle].map(|at| self.vertices[at as usize].position.into())
    }

    /// `extras` is how many its material reads of each vertex.
    pub fn point<'p>(&self, spot: Spot, placement: &'p Placement<'_>, extras: usize) -> Point<'p> {
        let mut point = Point {
            position: Vec3::ZERO,
            normal: Vec3::ZERO,
            uv: Vec2::ZERO,
            extras: [Vec4::ZERO; MAX_EXTRAS],
            transform: &placement.transform,
            instance_values: placement.values,
            is_back: spot.is_back,
        };
        let corners = self.triangles[spot.triangle as usize];
        for (at, weight) in corners.into_iter().zip(spot.weights.to_array()) {
            let Vertex { position, normal: [x, y, z, _], uv } = self.vertices[at as usize];
            point.position += Vec3::from(position) * weight;
            point.normal += Vec3::from([x, y, z].map(f32::from)) * weight;
            point.uv += Vec2::from(uv) * weight;
            let own = &self.extras[at as usize * extras..][..extras];
            for (sum, extra) in point.extras.iter_mut().zip(own) {
                *sum += Vec4::from(*extra) * weight;
            }
        }
        point
    }
}
