//! Builds one collision mesh: welded, with no degenerate triangles, and with its own BVH.

use foldhash::{HashMap, HashMapExt};
use glam::{Affine3A, Vec3};
use schemas::collision::CollisionMesh;

/// `applied` is a transform that is baked into the vertices.
pub fn build(
    positions: &[Vec3],
    triangles: impl ExactSizeIterator<Item = [u32; 3]>,
    applied: &Affine3A,
) -> CollisionMesh {
    // Weld coincident vertices, so that a mesh split along its seams is still connected.
    let mut by_place = HashMap::with_capacity(positions.len().min(3 * triangles.len()));
    let mut welded = vec![u32::MAX; positions.len()];
    let mut vertices = Vec::<Vec3>::new();
    let mut faces = Vec::with_capacity(triangles.len());
    for mut corners in triangles {
        let [a, b, c] = corners.map(|at| applied.transform_point3(positions[at as usize]));
        if (b - a).cross(c - a).length_squared() == 0.0 {
            continue;
        }
        for (corner, point) in corners.iter_mut().zip([a, b, c]) {
            let known = &mut welded[*corner as usize];
            if *known == u32::MAX {
                // Adding zero turns -0.0 into 0.0.
                *known = *by_place
                    .entry((point + 0.0).to_array().map(f32::to_bits))
                    .or_insert_with(|| {
                        vertices.push(point);
                        vertices.len() as u32 - 1
                    });
            }
            *corner = *known;
        }
        faces.push(corners);
    }
    CollisionMesh::new(vertices, &faces)
}
