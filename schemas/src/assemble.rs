//! Builds collision data from plain triangles, for the bake and for worlds that are made in code.

use glam::{Affine3A, Vec3};

use crate::bvh::Node;
use crate::collision::{Collision, CollisionMesh, Face, OPEN_EDGE, Placement};
use crate::{Bounds, hierarchy};

const FACES_PER_LEAF: usize = 8;

impl CollisionMesh {
    /// Faces are neighbours where they share vertices.
    pub fn new(vertices: Vec<Vec3>, faces: &[[u32; 3]]) -> Self {
        let points = |face: u32| faces[face as usize].map(|corner| vertices[corner as usize]);
        let mut items: Vec<_> =
            (0..faces.len() as u32).map(|face| (points(face).iter().sum(), face)).collect();
        let nodes = hierarchy::build(&mut items, FACES_PER_LEAF, &|face| Bounds::of(points(face)));
        let wings = wings(faces, vertices.len());
        Self {
            faces: items
                .iter()
                .map(|(_, at)| Face { corners: faces[*at as usize], wings: wings[*at as usize] })
                .collect(),
            vertices: bytemuck::cast_vec::<Vec3, [f32; 3]>(vertices).into(),
            nodes: nodes.into(),
        }
    }
}

impl Collision {
    /// Each item of `placed` is a mesh's index and an invertible transform. Their order does not
    /// affect the result. Also returns the tight bounding box of all the placed meshes.
    pub fn new(
        meshes: Vec<CollisionMesh>,
        placed: impl IntoIterator<Item = (usize, Affine3A)>,
    ) -> (Self, Bounds) {
        let (placing, extent) =
            Self::placing(|at| (&meshes[at].vertices, &meshes[at].nodes), placed);
        (Self { meshes, ..placing }, extent)
    }

    /// The same without the meshes, of which `mesh_at` gives the vertices and the hierarchy.
    #[doc(hidden)]
    pub fn placing<'a>(
        mesh_at: impl Fn(usize) -> (&'a [[f32; 3]], &'a [Node]),
        placed: impl IntoIterator<Item = (usize, Affine3A)>,
    ) -> (Self, Bounds) {
        let mut placements = Vec::new();
        let mut extent = Bounds::EMPTY;
        for (mesh, transform) in placed {
            let (vertices, nodes) = mesh_at(mesh);
            let Some(root) = nodes.first() else { continue };
            extent.include_tight(
                &transform,
                root.bounds,
                vertices.iter().map(|each| Vec3::from(*each)),
            );
            let inverse = transform.inverse().to_cols_array();
            let mesh = mesh as u32;
            let placement = Placement { transform: transform.to_cols_array(), inverse, mesh };
            placements.push((placement, root.bounds.transformed(&transform)));
        }
        placements
            .sort_unstable_by(|(a, _), (b, _)| bytemuck::bytes_of(a).cmp(bytemuck::bytes_of(b)));
        let mut items: Vec<_> =
            placements.iter().zip(0..).map(|((_, bounds), at)| (bounds.centre(), at)).collect();
        let nodes = hierarchy::build(&mut items, 1, &|at| placements[at as usize].1).into();
        let placements = items.iter().map(|(_, at)| placements[*at as usize].0).collect();
        (Self { placements, nodes, ..Self::default() }, extent)
    }
}

/// See [`Face::wings`].
fn wings(faces: &[[u32; 3]], vertex_count: usize) -> Vec<[u32; 3]> {
    let edge = |at: usize| {
        let face = faces[at / 3];
        let side = at % 3;
        let from = face[side];
        let to = face[(side + 1) % 3];
        (from.min(to) as usize, from.max(to), face[(side + 2) % 3])
    };
    // Counting sort of every face's edges by their lower vertex index.
    let mut ends = vec![0u32; vertex_count + 1];
    for at in 0..3 * faces.len() {
        ends[edge(at).0 + 1] += 1;
    }
    for at in 1..ends.len() {
        ends[at] += ends[at - 1];
    }
    let mut sorted = vec![(0, 0, 0); 3 * faces.len()];
    for at in 0..3 * faces.len() {
        let (lower, upper, far) = edge(at);
        sorted[ends[lower] as usize] = (upper, far, at as u32);
        ends[lower] += 1;
    }
    let mut wings = vec![[OPEN_EDGE; 3]; faces.len()];
    let mut start = 0;
    for end in ends.into_iter().take(vertex_count) {
        let fan = &mut sorted[std::mem::replace(&mut start, end) as usize..end as usize];
        fan.sort_unstable();
        for sharing in fan.chunk_by(|a, b| a.0 == b.0) {
            // The faces on this edge are sorted by opposite vertex, so the first or the last has
            // another one than ours, unless all are copies of one triangle.
            let ends = [sharing[0].1, sharing[sharing.len() - 1].1];
            for &(_, far, at) in sharing {
                wings.as_flattened_mut()[at as usize] =
                    ends.into_iter().find(|other| *other != far).unwrap_or(OPEN_EDGE);
            }
        }
    }
    wings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_edge_knows_the_far_vertex_across_it() {
        let quad = [[0, 1, 2], [0, 2, 3]];
        assert_eq!(wings(&quad, 4), [[OPEN_EDGE, OPEN_EDGE, 3], [1, OPEN_EDGE, OPEN_EDGE]]);
        // A face and its reversed copy are not neighbours.
        assert_eq!(wings(&[[0, 1, 2], [2, 1, 0]], 3), [[OPEN_EDGE; 3]; 2]);
    }
}
