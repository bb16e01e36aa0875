//! Builds the world's collision: each solid mesh once, and a hierarchy of where they stand.

use foldhash::{HashMap, HashMapExt};
use glam::{Affine3A, Vec3};
use schemas::Bounds;
use schemas::collision::{Collision, CollisionMesh, Moving};
use schemas::logic::Mover;

use super::AssetBuilder;
use crate::facts::{Facts, Geometry};
use crate::level::{Selection, Solid};
use crate::progress::Cancelled;

/// A transform that squeezes more than this cannot be undone in single precision.
const MOST_SQUEEZE: f32 = 1e3;

struct Job<'a> {
    selection: &'a Selection,
    /// Applied to the mesh itself.
    applied: Affine3A,
    transforms: Vec<Affine3A>,
    mover: Option<usize>,
}

impl AssetBuilder<'_> {
    /// The collision, and the tight box around it with each mover at both ends of its way.
    pub fn collision(
        &self,
        solids: &[Solid],
        movers: &[Mover],
    ) -> Result<(Collision, Bounds), Cancelled> {
        let mut jobs = Vec::new();
        for &Solid { ref selection, ref transforms, mover } in solids {
            let (transforms, flat): (Vec<_>, Vec<_>) =
                transforms.iter().partition(|each| is_invertible(each));
            jobs.extend(flat.into_iter().map(|applied| Job {
                selection,
                applied,
                transforms: vec![Affine3A::IDENTITY],
                mover,
            }));
            if !transforms.is_empty() {
                jobs.push(Job { selection, applied: Affine3A::IDENTITY, transforms, mover });
            }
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

        let placed = jobs.iter().zip(chosen).flat_map(|(job, mesh)| {
            job.transforms.iter().map(move |each| (job.mover, mesh, *each))
        });
        let fixed = placed
            .clone()
            .filter(|(mover, ..)| mover.is_none())
            .map(|(_, mesh, transform)| (mesh, transform));
        let (mut collision, mut extent) = Collision::new(meshes, fixed);
        let moving = placed.filter_map(|(mover, mesh, transform)| {
            let mover = mover? as u32;
            let root = collision.meshes[mesh].nodes.first()?;
            let ends = [transform, movers[mover as usize].shift(1.0) * transform];
            extent = ends.iter().fold(extent, |all, end| all.join(root.bounds.transformed(end)));
            Some(Moving { transform: transform.to_cols_array(), mesh: mesh as u32, mover })
        });
        collision.moving = moving.collect();
        Ok((collision, extent))
    }
}

/// At most how many triangles are built for placements that need a mesh of their own.
pub fn copied_triangles(facts: &Facts, solids: &[Solid]) -> usize {
    let copied = |solid: &Solid| {
        let copies = solid.transforms.iter().filter(|each| !is_invertible(each)).count();
        copies * facts.geometry(solid.selection.geometry).triangles.len()
    };
    solids.iter().map(copied).sum()
}

pub fn bytes_in(collision: &Collision) -> usize {
    let mesh = |mesh: &CollisionMesh| {
        size_of_val(&*mesh.vertices) + size_of_val(&*mesh.faces) + size_of_val(&*mesh.nodes)
    };
    collision.meshes.iter().map(mesh).sum::<usize>()
        + size_of_val(&*collision.placements)
        + size_of_val(&*collision.nodes)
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
    let mut welded = vec![u32::MAX; geometry.positions.len()];
    let mut vertices = Vec::<Vec3>::new();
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
    CollisionMesh::new(vertices, &faces)
}
