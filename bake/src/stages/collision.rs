//! Builds the world's collision: each solid mesh once, and a hierarchy of where they stand.

use foldhash::{HashMap, HashMapExt};
use glam::{Affine3A, Vec3};
use schemas::Bounds;
use schemas::collision::{Collision, CollisionMesh, Face, OPEN_EDGE, Placement};

use super::{Workshop, bounds, hierarchy};
use crate::facts::Geometry;
use crate::level::{Selection, Solid};
use crate::progress::Cancelled;

const FACES_PER_LEAF: usize = 8;
/// A transform that squeezes more than this cannot be undone in single precision.
const MOST_SQUEEZE: f32 = 1e3;

struct Job<'a> {
    selection: &'a Selection,
    /// Applied to the mesh itself.
    applied: Affine3A,
    transforms: Vec<Affine3A>,
}

impl Workshop<'_> {
    /// The collision, and the tight box around it.
    pub fn collision(&self, solids: &[Solid]) -> Result<(Collision, Bounds), Cancelled> {
        let mut jobs = Vec::new();
        for Solid { selection, transforms } in solids {
            let (transforms, flat): (Vec<_>, Vec<_>) =
                transforms.iter().partition(|each| is_invertible(each));
            jobs.extend(flat.into_iter().map(|applied| Job {
                selection,
                applied,
                transforms: vec![Affine3A::IDENTITY],
            }));
            jobs.extend((!transforms.is_empty()).then_some(Job {
                selection,
                applied: Affine3A::IDENTITY,
                transforms,
            }));
        }
        let key = |job: &Job<'_>| {
            self.key("collision", job.selection).with(&job.applied.to_cols_array()).finish()
        };
        let (meshes, chosen) =
            self.build_distinct("Building collision", &jobs, key, |job, key| {
                let geometry = self.facts.geometry(job.selection.geometry);
                self.cache.get_or_build(key, || {
                    build(&geometry, &job.selection.triangles(&geometry), &job.applied)
                })
            })?;

        let (mut placements, mut extent) = (Vec::new(), Bounds::EMPTY);
        for (job, mesh) in jobs.iter().zip(chosen) {
            let CollisionMesh { vertices, nodes, .. } = &meshes[mesh];
            let Some(root) = nodes.first() else { continue };
            for transform in &job.transforms {
                bounds::include(
                    &mut extent,
                    transform,
                    root.bounds,
                    vertices.iter().map(|each| Vec3::from(*each)),
                );
                let (inverse, mesh) = (transform.inverse().to_cols_array(), mesh as u32);
                let placement = Placement { transform: transform.to_cols_array(), inverse, mesh };
                placements.push((placement, root.bounds.transformed(transform)));
            }
        }
        // So that no name, and nothing of Blender's own order, reaches the world's hash.
        placements.sort_by(|(a, _), (b, _)| bytemuck::bytes_of(a).cmp(bytemuck::bytes_of(b)));
        let mut items: Vec<_> =
            placements.iter().zip(0..).map(|((_, bounds), at)| (bounds.centre(), at)).collect();
        let nodes = hierarchy::build(&mut items, 1, &|at| placements[at as usize].1).into();
        let placements = items.iter().map(|(_, at)| placements[*at as usize].0).collect();
        Ok((Collision { meshes, placements, nodes }, extent))
    }
}

fn is_invertible(transform: &Affine3A) -> bool {
    let size = |matrix: glam::Mat3A| {
        matrix.to_cols_array().iter().fold(0.0, |most: f32, part| most.max(part.abs()))
    };
    let inverse = transform.inverse();
    inverse.to_cols_array().iter().all(|part| part.abs() < 1e9)
        && size(transform.matrix3) * size(inverse.matrix3) < MOST_SQUEEZE
}

fn build(geometry: &Geometry<'_>, triangles: &[u32], applied: &Affine3A) -> CollisionMesh {
    // Vertices at one place are one, so that a mesh split along its seams is still connected.
    let mut by_place = HashMap::with_capacity(geometry.positions.len().min(3 * triangles.len()));
    let (mut welded, mut vertices) = (vec![u32::MAX; geometry.positions.len()], Vec::<Vec3>::new());
    let mut faces = Vec::with_capacity(triangles.len());
    for &triangle in triangles {
        let [a, b, c] =
            geometry.points_of(triangle as usize).map(|point| applied.transform_point3(point));
        if (b - a).cross(c - a).length_squared() == 0.0 {
            continue;
        }
        let mut corners = geometry.vertices_of(triangle as usize);
        for (corner, point) in corners.iter_mut().zip([a, b, c]) {
            let known = &mut welded[*corner as usize];
            if *known == u32::MAX {
                // Adding zero makes the two zeros one.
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
    let points = |face: u32| faces[face as usize].map(|corner| vertices[corner as usize]);
    let mut items: Vec<_> =
        (0..faces.len() as u32).map(|face| (points(face).iter().sum(), face)).collect();
    let nodes = hierarchy::build(&mut items, FACES_PER_LEAF, &|face| Bounds::of(points(face)));
    let wings = wings(&faces, vertices.len());
    CollisionMesh {
        faces: items
            .iter()
            .map(|(_, at)| Face { corners: faces[*at as usize], wings: wings[*at as usize] })
            .collect(),
        vertices: bytemuck::cast_vec::<Vec3, [f32; 3]>(vertices).into(),
        nodes: nodes.into(),
    }
}

/// See [`Face::wings`].
fn wings(faces: &[[u32; 3]], vertex_count: usize) -> Vec<[u32; 3]> {
    let edge = |at: usize| {
        let (face, side) = (faces[at / 3], at % 3);
        let (from, to) = (face[side], face[(side + 1) % 3]);
        (from.min(to) as usize, from.max(to), face[(side + 2) % 3])
    };
    // Each face's edges, sorted by their lower vertex with one counting pass.
    let mut ends = vec![0u32; vertex_count + 1];
    (0..3 * faces.len()).for_each(|at| ends[edge(at).0 + 1] += 1);
    (1..ends.len()).for_each(|at| ends[at] += ends[at - 1]);
    let mut sorted = vec![(0, 0, 0); 3 * faces.len()];
    for at in 0..3 * faces.len() {
        let (lower, upper, far) = edge(at);
        sorted[ends[lower] as usize] = (upper, far, at as u32);
        ends[lower] += 1;
    }
    let (mut wings, mut start) = (vec![[OPEN_EDGE; 3]; faces.len()], 0);
    for end in ends.into_iter().take(vertex_count) {
        let fan = &mut sorted[std::mem::replace(&mut start, end) as usize..end as usize];
        fan.sort_unstable();
        for sharing in fan.chunk_by(|a, b| a.0 == b.0) {
            // They are sorted by far vertex, so one of the two ends differs unless all are one face.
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
        // A face and its own back have no edge between them.
        assert_eq!(wings(&[[0, 1, 2], [2, 1, 0]], 3), [[OPEN_EDGE; 3]; 2]);
    }
}
