//! Queries against the map's collision triangles, with each mover and animated mesh at its
//! current pose.

use glam::{Affine3A, Vec3};
use schemas::Bounds;
use schemas::collision::{ArchivedCollisionMesh, Moving, RayHit, Triangle};

use super::moment::Moment;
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

    /// A mover's progress along its path, from 0 to 1. An action that starts again counts on.
    pub fn share(&self, mover: usize) -> f32 {
        let cell = self.map.owners[mover].and_then(|node| self.cells.get(node));
        let travelled = cell.map_or(0, |cell| cell.load::<MoverState>().travelled);
        travelled.min(self.map.longest_travel(mover)) as f32
            / self.map.setup.logic.movers[mover].ticks as f32
    }

    pub(crate) fn moment(self) -> Moment<'a, impl Fn(usize) -> f32 + Copy> {
        let ticks = self.map.clock(self.cells) as f64;
        Moment { map: self.map, ticks, shares: move |mover| self.share(mover) }
    }

    /// [`Self::share`] for every mover.
    #[doc(hidden)]
    pub fn shares(&self) -> Vec<f32> {
        (0..self.map.owners.len()).map(|mover| self.share(mover)).collect()
    }

    pub fn shift(&self, mover: usize) -> Affine3A {
        self.moment().shift(mover)
    }

    /// The distance from a point to a mover's bounding box.
    pub fn distance(&self, mover: usize, point: Vec3) -> f32 {
        self.distances(point)[mover]
    }

    /// [`Self::distance`] for every mover at once.
    #[doc(hidden)]
    pub fn distances(&self, point: Vec3) -> Vec<f32> {
        let mut distances = vec![f32::INFINITY; self.map.owners.len()];
        for (carrier, .., bounds) in self.placed(|_, _| true) {
            let away = point.distance(point.clamp(bounds.low(), bounds.high()));
            for driver in self.map.drivers(carrier) {
                if let Some(distance) = distances.get_mut(driver) {
                    *distance = distance.min(away);
                }
            }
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

    /// As [`Self::cells_for`], with the animated meshes as they are on `tick`.
    #[doc(hidden)]
    pub fn cells_at(map: &Map, shares: &[f32], tick: u64) -> Vec<Cell> {
        let mut cells = Self::cells_for(map, shares);
        cells.resize(map.cell_count(), Cell::default());
        map.set_clock(&mut cells, tick);
        cells
    }

    /// Each moving mesh that is `wanted`: its carrier, the mesh, its current transform and its
    /// bounds. `wanted` is given the carrier, and for an animated mesh all that it may reach.
    #[doc(hidden)]
    pub fn placed(
        self,
        wanted: impl Fn(usize, Option<Bounds>) -> bool,
    ) -> impl Iterator<Item = (usize, &'a ArchivedCollisionMesh, Affine3A, Bounds)> {
        let moment = self.moment();
        let count = if self.cells.is_empty() { 0 } else { usize::MAX };
        let all = self.map.moving_meshes().take(count);
        let chosen = all.filter(move |(each, reach)| wanted(each.mover as usize, *reach));
        chosen.filter_map(move |(each, _)| {
            let carrier = each.mover as usize;
            let mesh = self.map.world.collision.meshes.get(each.mesh as usize)?;
            let transform =
                moment.solid_shift(carrier)? * Affine3A::from_cols_array(&each.transform);
            Some((carrier, mesh, transform, mesh.nodes.first()?.bounds.transformed(&transform)))
        })
    }

    /// Visits each triangle in `region`, with the mover that it is part of, if any.
    pub fn triangles_in(&self, region: Bounds, mut visit: impl FnMut(Triangle, Option<usize>)) {
        self.map.world.collision.triangles_in(region, |triangle| visit(triangle, None));
        let near = self.placed(|_, reach| reach.is_none_or(|reach| reach.touches(region)));
        let near = near.filter(|(.., bounds)| bounds.touches(region));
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
        self.ray_and_carrier(origin, along, reach).map(|(hit, _)| hit)
    }

    /// As [`Self::ray`], with the carrier of what it hits.
    #[doc(hidden)]
    pub fn ray_and_carrier(
        &self,
        origin: Vec3,
        along: Vec3,
        reach: f32,
    ) -> Option<(RayHit, Option<usize>)> {
        let inverse = Bounds::ray_inverse(along);
        let is_crossed = |bounds: Bounds| bounds.ray_entry(origin, inverse, reach).is_some();
        let mut nearest = self.map.world.collision.ray(origin, along, reach).map(|hit| (hit, None));
        for (carrier, mesh, transform, _) in self.placed(|_, all| all.is_none_or(is_crossed)) {
            let reach = nearest.map_or(reach, |(hit, _)| hit.distance);
            if let Some(hit) = mesh.ray(&transform.inverse(), origin, along, reach) {
                nearest = Some((hit, Some(carrier)));
            }
        }
        nearest
    }
}

impl Map {
    /// The meshes on movers, and then the animated ones, each of those with all that it may reach.
    #[doc(hidden)]
    pub fn moving_meshes(&self) -> impl Iterator<Item = (&Moving, Option<Bounds>)> {
        let keyed = self.world.kinematics().map_or(&[][..], |kinematics| &kinematics.parts);
        let on_movers = self.world.collision.moving.iter().map(|each| (each, None));
        on_movers.chain(keyed.iter().map(|part| (&part.moving, Some(part.reach))))
    }
}
