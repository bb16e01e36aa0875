//! Builds the world's collision: each solid mesh once, and a BVH of their instances.

use glam::Affine3A;
use schemas::Bounds;
use schemas::collision::{Collision, CollisionMesh, Moving};
use schemas::logic::Mover;

use super::AssetBuilder;
use crate::encoders;
use crate::level::{Selection, Solid, is_invertible};
use crate::progress::Cancelled;

struct Job<'a> {
    selection: &'a Selection,
    /// A transform that is baked into the mesh's vertices.
    applied: Affine3A,
    transforms: Vec<Affine3A>,
    mover: Option<usize>,
}

impl AssetBuilder<'_> {
    /// The collision, and the tight box around it with each mover at both ends of its path.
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
                self.cache.get_or_build(encoders::COLLISION, key, || {
                    encoders::collision::build(
                        &geometry,
                        &job.selection.triangles(&geometry),
                        &job.applied,
                    )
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

pub fn bytes_in(collision: &Collision) -> usize {
    let mesh = |mesh: &CollisionMesh| {
        size_of_val(&*mesh.vertices) + size_of_val(&*mesh.faces) + size_of_val(&*mesh.nodes)
    };
    collision.meshes.iter().map(mesh).sum::<usize>()
        + size_of_val(&*collision.placements)
        + size_of_val(&*collision.nodes)
}
