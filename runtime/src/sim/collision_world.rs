//! Queries against the map's collision triangles, with each mover at its current pose.

use glam::{Affine3A, Vec3};
use schemas::Bounds;
use schemas::collision::{ArchivedCollisionMesh, Moving, RayHit, Triangle};

use super::movers::MoverState;
use super::{Cell, Map};

#[derive(Clone, Copy)]
pub struct CollisionWorld<'a> {
    pub map: &'a Map,
    /// The logic's state, which positions the movers. If it is empty, movers are left out.
    pub cells: &'a [Cell],
}

impl<'a> CollisionWorld<'a> {
    pub fn fixed(map: &'a Map) -> Self {
        Self { map, cells: &[] }
    }

    /// A mover's progress along its path, from 0 to 1.
    pub fn share(&self, mover: usize) -> f32 {
        let ticks = self.map.setup.logic.movers[mover].ticks;
        self.map.owners[mover]
            .and_then(|node| self.cells.get(node))
            .map_or(0, |cell| cell.load::<MoverState>().travelled.min(ticks)) as f32
            / ticks as f32
    }

    /// [`Self::share`] for every mover.
    pub(crate) fn shares(&self) -> Vec<f32> {
        (0..self.map.owners.len()).map(|mover| self.share(mover)).collect()
    }

    pub fn shift(&self, mover: usize) -> Affine3A {
        self.map.setup.logic.movers[mover].shift(self.share(mover))
    }

    /// The distance from a point to a mover's bounding box.
    pub fn distance(&self, mover: usize, point: Vec3) -> f32 {
        let parts = self.placed(move |each| each.mover as usize == mover);
        let away =
            parts.map(|(.., bounds)| point.distance(point.clamp(bounds.low(), bounds.high())));
        away.fold(f32::INFINITY, f32::min)
    }

    /// [`Self::distance`] for every mover at once.
    pub(crate) fn distances(&self, point: Vec3) -> Vec<f32> {
        let mut distances = vec![f32::INFINITY; self.map.owners.len()];
        for (mover, .., bounds) in self.placed(|_| true) {
            let away = point.distance(point.clamp(bounds.low(), bounds.high()));
            distances[mover] = distances[mover].min(away);
        }
        distances
    }

    /// Builds cells that put each mover at its progress in `shares`, from 0 to 1.
    pub fn cells_for(map: &Map, shares: &[f32]) -> Vec<Cell> {
        let mut cells = vec![Cell::default(); map.setup.logic.nodes.len()];
        for ((owner, mover), share) in map.owners.iter().zip(&map.setup.logic.movers).zip(shares) {
            if let Some(node) = *owner {
                let travelled = (share * mover.ticks as f32).round() as u32;
                cells[node].store(&MoverState { travelled, wait: 0 });
            }
        }
        cells
    }

    /// Each moving mesh that is `wanted`: its mover, the mesh, its current transform and its bounds.
    pub(crate) fn placed(
        self,
        wanted: impl Fn(&Moving) -> bool,
    ) -> impl Iterator<Item = (usize, &'a ArchivedCollisionMesh, Affine3A, Bounds)> {
        let collision = &self.map.world.collision;
        let moving = if self.cells.is_empty() { &[][..] } else { &collision.moving };
        moving.iter().filter(move |each| wanted(each)).filter_map(move |each| {
            let mover = each.mover as usize;
            let mesh = &collision.meshes[each.mesh as usize];
            let transform = self.shift(mover) * Affine3A::from_cols_array(&each.transform);
            Some((mover, mesh, transform, mesh.nodes.first()?.bounds.transformed(&transform)))
        })
    }

    /// Visits each triangle in `region`, with the mover that it is part of, if any.
    pub fn triangles_in(&self, region: Bounds, mut visit: impl FnMut(Triangle, Option<usize>)) {
        self.map.world.collision.triangles_in(region, |triangle| visit(triangle, None));
        let near = self.placed(|_| true).filter(|(.., bounds)| bounds.touches(region));
        let mut near = Vec::from_iter(near);
        // By place, since the movers' own order comes from their names.
        near.sort_by_key(|(.., bounds)| bounds.min.map(f32::to_bits));
        for (mover, mesh, transform, _) in near {
            mesh.triangles_in(&transform, &transform.inverse(), region, &mut |triangle| {
                visit(triangle, Some(mover))
            });
        }
    }

    pub fn ray(&self, origin: Vec3, along: Vec3, reach: f32) -> Option<RayHit> {
        self.placed(|_| true).fold(
            self.map.world.collision.ray(origin, along, reach),
            |nearest, (_, mesh, transform, _)| {
                mesh.ray(
                    &transform.inverse(),
                    origin,
                    along,
                    nearest.map_or(reach, |hit| hit.distance),
                )
                .or(nearest)
            },
        )
    }
}
