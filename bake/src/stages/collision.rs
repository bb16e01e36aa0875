//! Builds the world's collision: each solid mesh once, and a BVH of their instances.

use glam::Affine3A;
use schemas::bvh::Node;
use schemas::collision::{Collision, CollisionMesh, Moving};
use schemas::logic::Mover;
use schemas::motion::Carrier;
use schemas::sections::{KeyedPart, Surface};
use schemas::{Bounds, Hash};

use super::AssetBuilder;
use super::base::Lent;
use crate::cache::Key;
use crate::encoders;
use crate::level::{Selection, Solid, SolidShape, is_invertible};
use crate::progress::Cancelled;

pub struct BuiltCollision {
    pub root: Collision,
    /// The tight box around it, with each mover at both ends of its path, and with all that an
    /// animated mesh may reach.
    pub extent: Bounds,
    pub parts: Vec<KeyedPart>,
    /// By mesh. It is empty if all are the map's own.
    pub surfaces: Vec<Surface>,
    /// By mesh: its key, and the base's that it stands in for.
    pub keys: Vec<Hash>,
    pub loans: Vec<Option<u32>>,
}

struct Job<'a> {
    solid: &'a Solid,
    /// A transform that is baked into the mesh's vertices.
    applied: Affine3A,
    transforms: Vec<Affine3A>,
}

impl AssetBuilder<'_> {
    pub fn collision(
        &self,
        solids: &[Solid],
        movers: &[Mover],
    ) -> Result<BuiltCollision, Cancelled> {
        let mut jobs = Vec::new();
        for solid in solids {
            let (transforms, flat): (Vec<_>, Vec<_>) =
                solid.transforms.iter().partition(|each| is_invertible(each));
            let applied = |applied| Job { solid, applied, transforms: vec![Affine3A::IDENTITY] };
            jobs.extend(flat.into_iter().map(applied));
            if !transforms.is_empty() {
                jobs.push(Job { solid, applied: Affine3A::IDENTITY, transforms });
            }
        }
        let key = |job: &Job<'_>| self.job_key(job);
        let stored = |job: &Job<'_>| match &job.solid.shape {
            SolidShape::Selected(selection) if self.lent(key(job)).is_none() => {
                Some(self.collision_key(selection, &job.applied).finish())
            }
            _ => None,
        };
        // A job's key also covers its surface, and its entry's does not.
        self.cache.fetch(encoders::COLLISION, jobs.iter().filter_map(stored));
        let stage = ("Building collision", None);
        let (built, chosen) =
            self.build_distinct(stage, &jobs, key, |job, key| (key, self.solid(job, key)))?;
        let (keys, (meshes, loans)): (Vec<_>, (Vec<_>, Vec<_>)) = built.into_iter().unzip();
        let arrays = |mesh: usize| -> (&[[f32; 3]], &[Node]) {
            match self.base.zip(loans[mesh]).map(|(base, number)| base.collision_mesh(number)) {
                Some(lent) => (&lent.vertices, &lent.nodes),
                None => (&meshes[mesh].vertices, &meshes[mesh].nodes),
            }
        };
        let mut surfaces = Vec::new();
        for (job, mesh) in
            jobs.iter().zip(&chosen).filter(|(job, _)| job.solid.surface != Surface::MAP)
        {
            surfaces.resize(meshes.len(), Surface::MAP);
            surfaces[*mesh] = job.solid.surface;
        }

        let placed = jobs.iter().zip(chosen).flat_map(|(job, mesh)| {
            job.transforms.iter().map(move |each| (job.solid, mesh, *each))
        });
        let fixed =
            placed.clone().filter(|(solid, ..)| Carrier::from(solid.carrier) == Carrier::Fixed);
        let (mut root, mut extent) =
            Collision::placing(arrays, fixed.map(|(_, mesh, at)| (mesh, at)));
        let mut parts = Vec::new();
        for (&Solid { carrier, reach, .. }, mesh, transform) in placed {
            let Some(bounds) = arrays(mesh).1.first().map(|node| node.bounds) else {
                continue;
            };
            let moving =
                Moving { transform: transform.to_cols_array(), mesh: mesh as u32, mover: carrier };
            match carrier.into() {
                Carrier::Simulated(mover) => {
                    let ends = [transform, movers[mover as usize].shift(1.0) * transform];
                    extent = ends.iter().fold(extent, |all, end| all.join(bounds.transformed(end)));
                    root.moving.append(&[moving]);
                }
                Carrier::Node(_) => {
                    extent = extent.join(reach);
                    parts.push(KeyedPart { moving, reach });
                }
                _ => {}
            }
        }
        Ok(BuiltCollision {
            root: Collision { meshes, ..root },
            extent,
            parts,
            surfaces,
            keys,
            loans,
        })
    }

    fn solid(&self, Job { solid, applied, .. }: &Job<'_>, key: Hash) -> Lent<CollisionMesh> {
        if let Some((_, number)) = self.lent(key) {
            return (CollisionMesh::default(), Some(number));
        }
        let mesh = match &solid.shape {
            SolidShape::Selected(selection) => self.collision_mesh(selection, applied),
            SolidShape::Made(points, faces) => {
                encoders::collision::build(points, faces.iter().copied(), applied)
            }
        };
        (mesh, None)
    }

    pub fn prepare_collision(&self, selection: &Selection) {
        let applied = &Affine3A::IDENTITY;
        let key = self.collision_key(selection, applied).finish();
        self.cache.prepare(encoders::COLLISION, key, || self.build_collision(selection, applied));
    }

    fn collision_key(&self, selection: &Selection, applied: &Affine3A) -> Key {
        self.key("collision", selection).with(&applied.to_cols_array())
    }

    /// A mesh has one surface, so one that is used with two is kept twice.
    fn job_key(&self, Job { solid, applied, .. }: &Job<'_>) -> Hash {
        let key = match &solid.shape {
            SolidShape::Selected(selection) => self.collision_key(selection, applied),
            SolidShape::Made(points, faces) => {
                Key::new("shape").with(points).with(faces).with(&applied.to_cols_array())
            }
        };
        if solid.surface == Surface::MAP { key } else { key.with(&[solid.surface]) }.finish()
    }

    pub(super) fn collision_mesh(
        &self,
        selection: &Selection,
        applied: &Affine3A,
    ) -> CollisionMesh {
        let key = self.collision_key(selection, applied).finish();
        self.cache.fetch(encoders::COLLISION, [key]);
        self.cache
            .get_or_build(encoders::COLLISION, key, || self.build_collision(selection, applied))
    }

    fn build_collision(&self, selection: &Selection, applied: &Affine3A) -> CollisionMesh {
        let geometry = self.facts.geometry(selection.geometry);
        let triangles = selection.triangles(&geometry).into_iter();
        let faces = triangles.map(|at| geometry.vertices_of(at as usize));
        encoders::collision::build(geometry.positions, faces, applied)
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
