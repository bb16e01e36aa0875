//! Picks the triangles of a mesh that are large enough to be worth hiding things behind.

use glam::{Affine3A, Mat3A, Vec3, Vec3A};
use schemas::Bounds;
use schemas::hierarchy::{self, Item};
use schemas::render::ArchivedMesh;

/// The least area of a triangle, and the least mean area of those of a patch, in square metres.
const LEAST_AREA: f32 = 0.02;
const LEAST_MEAN_AREA: f32 = 0.75;
/// A level of detail serves as the mesh if it strays no further, in metres.
const EXACT: f32 = 1e-3;
const PATCH_TRIANGLES: usize = 24;

/// Triangles that are near each other, in their mesh's space.
pub struct Patch {
    pub bounds: Bounds,
    /// The sum of their areas as seen along each axis.
    areas: Vec3,
    /// Whether they face every way alike, as those of a box do. From outside, its backs add nothing.
    pub is_closed: bool,
    pub triangles: Vec<[Vec3; 3]>,
}

impl Patch {
    pub fn new(triangles: Vec<[Vec3; 3]>) -> Self {
        let bounds = Bounds::of(triangles.as_flattened().iter().copied());
        let normals = triangles.iter().map(|[a, b, c]| (b - a).cross(c - a) / 2.0);
        let areas: Vec3 = normals.clone().map(Vec3::abs).sum();
        let is_closed = normals.sum::<Vec3>().length() < 1e-4 * areas.length();
        Self { bounds, areas, is_closed, triangles }
    }

    /// The most area that it can show along a unit direction, where `transform` places it.
    pub fn area_along(&self, direction: Vec3A, transform: &Affine3A) -> f32 {
        let Mat3A { x_axis: x, y_axis: y, z_axis: z } = transform.matrix3;
        let faces = [y.cross(z), z.cross(x), x.cross(y)];
        Vec3::from(faces.map(|face| face.dot(direction).abs())).dot(self.areas)
    }
}

fn area_of([a, b, c]: &[Vec3; 3]) -> f32 {
    (b - a).cross(c - a).length() / 2.0
}

/// `scale` is that of its largest instance.
pub fn patches(mesh: &ArchivedMesh, scale: f32) -> Vec<Patch> {
    let square_metre = scale.powi(-2);
    let mut patches = Vec::new();
    for chunk in mesh.chunks.iter() {
        let exact = chunk.levels.iter().rfind(|level| level.error * scale <= EXACT);
        let level = exact.unwrap_or(&chunk.levels[0]);
        let vertices = &mesh.vertices[(chunk.first_vertex as usize).min(mesh.vertices.len())..];
        let indices = &mesh.indices()[level.first as usize..][..level.count as usize];
        let corners = |it: &[u16; 3]| it.map(|at| Vec3::from(vertices[usize::from(at)].position));
        let all = indices.as_chunks::<3>().0.iter().map(corners);
        if all.clone().all(|it| area_of(&it) < LEAST_MEAN_AREA * square_metre) {
            continue;
        }
        let large = Vec::from_iter(all.filter(|it| area_of(it) >= LEAST_AREA * square_metre));
        let mut items: Vec<Item> = large.iter().map(|it| it.iter().sum()).zip(0..).collect();
        let mut waiting = vec![&mut items[..]];
        while let Some(group) = waiting.pop() {
            if group.len() > PATCH_TRIANGLES {
                waiting.extend(<[_; 2]>::from(hierarchy::halve(group, 1)));
                continue;
            }
            let triangles = Vec::from_iter(group.iter().map(|(_, at)| large[*at as usize]));
            let area: f32 = triangles.iter().map(area_of).sum();
            if area >= LEAST_MEAN_AREA * square_metre * triangles.len() as f32 {
                patches.push(Patch::new(triangles));
            }
        }
    }
    patches
}
