//! Doors and lifts: where they are, and moving them with what they carry or meet.

use glam::{Affine3A, Quat, Vec3};
use schemas::Bounds;
use schemas::collision::{ArchivedCollisionMesh, RayHit, Triangle};

use super::Cell;
use crate::sim::{BodyState, Map, Motion, State, bodies, player};

#[allow(deprecated)]
pub use crate::compat::Scenery;

/// How near above a mover a body's lowest point is when it rests on it, in metres.
const RESTING: f32 = 0.05;

/// The map's solid triangles, with each mover where it now is.
#[derive(Clone, Copy)]
pub struct CollisionWorld<'a> {
    pub map: &'a Map,
    /// With none, movers are left out.
    pub cells: &'a [Cell],
}

impl<'a> CollisionWorld<'a> {
    pub fn fixed(map: &'a Map) -> Self {
        Self { map, cells: &[] }
    }

    /// How far along its way a mover is, from 0 to 1.
    pub fn share(&self, mover: usize) -> f32 {
        let ticks = self.map.setup.logic.movers[mover].ticks;
        self.map.owners[mover]
            .and_then(|node| self.cells.get(node))
            .map_or(0, |cell| cell.counts[0].min(ticks)) as f32
            / ticks as f32
    }

    pub fn shift(&self, mover: usize) -> Affine3A {
        self.map.setup.logic.movers[mover].shift(self.share(mover))
    }

    /// From a point to the box of a mover.
    pub fn distance(&self, mover: usize, point: Vec3) -> f32 {
        let parts = self.moving().filter(|(each, ..)| *each == mover);
        let away =
            parts.map(|(.., bounds)| point.distance(point.clamp(bounds.low(), bounds.high())));
        away.fold(f32::INFINITY, f32::min)
    }

    /// The cells with which each mover is that share along its way.
    pub fn cells_for(map: &Map, shares: &[f32]) -> Vec<Cell> {
        let mut cells = vec![Cell::default(); map.setup.logic.nodes.len()];
        for ((owner, mover), share) in map.owners.iter().zip(&map.setup.logic.movers).zip(shares) {
            if let Some(node) = *owner {
                cells[node].counts[0] = (share * mover.ticks as f32).round() as u32;
            }
        }
        cells
    }

    /// Each mover's mesh, its transform and its box.
    fn moving(self) -> impl Iterator<Item = (usize, &'a ArchivedCollisionMesh, Affine3A, Bounds)> {
        let collision = &self.map.world.collision;
        collision.moving.iter().filter(move |_| !self.cells.is_empty()).filter_map(move |each| {
            let mover = each.mover as usize;
            let mesh = &collision.meshes[each.mesh as usize];
            let transform = self.shift(mover) * Affine3A::from_cols_array(&each.transform);
            Some((mover, mesh, transform, mesh.nodes.first()?.bounds.transformed(&transform)))
        })
    }

    /// Each triangle comes with the mover that it is part of, if any.
    pub fn triangles_in(&self, region: Bounds, mut visit: impl FnMut(Triangle, Option<usize>)) {
        self.map.world.collision.triangles_in(region, |triangle| visit(triangle, None));
        for (mover, mesh, transform, _) in
            self.moving().filter(|(.., bounds)| bounds.touches(region))
        {
            mesh.triangles_in(&transform, &transform.inverse(), region, &mut |triangle| {
                visit(triangle, Some(mover))
            });
        }
    }

    pub fn ray(&self, origin: Vec3, along: Vec3, reach: f32) -> Option<RayHit> {
        self.moving().fold(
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

/// Moves one mover by a tick, unless that would crush somebody. Returns its node's counts: the
/// ticks of its way that it has come, and those that it will still wait.
pub(super) fn step(
    map: &Map,
    state: &mut State,
    (node, mover): (usize, usize),
    wanted: bool,
) -> [u32; 2] {
    let kind = &map.setup.logic.movers[mover];
    let [come, wait] = state.cells[node].counts;
    let come = come.min(kind.ticks);
    // Once set off it goes all the way, and only there does its wait run down.
    let wait = if wanted { kind.wait } else { wait.saturating_sub((come == kind.ticks).into()) };
    let next = if wait > 0 { (come + 1).min(kind.ticks) } else { come.saturating_sub(1) };
    if next == come {
        return [come, wait];
    }
    let mut cells = state.cells.clone();
    cells[node].counts[0] = next;
    let old = CollisionWorld { map, cells: &state.cells };
    let new = CollisionWorld { map, cells: &cells };
    let swept = [old, new]
        .into_iter()
        .flat_map(CollisionWorld::moving)
        .filter(|(each, ..)| *each == mover)
        .fold(Bounds::EMPTY, |all, (.., bounds)| all.join(bounds));
    let near = state
        .players
        .iter()
        .filter(|(_, each)| each.is_alive() && swept.grown(2.0).holds(each.feet));
    let moved: Option<Vec<_>> =
        near.map(|(id, each)| Some((*id, player::ride(each, old, new, mover)?))).collect();
    // What is in the way of a door that closes opens it again.
    let Some(moved) = moved else { return [come, if next < come { kind.wait } else { 0 }] };
    for (id, feet) in moved {
        state.players.entry(id).and_modify(|player| player.feet = feet);
    }
    carry_bodies(&mut state.bodies, old, new, mover);
    for (body, kind) in state.bodies.iter_mut().zip(&map.bodies) {
        if body.motion != Motion::Gone && body.bounds(kind).grown(RESTING).touches(swept) {
            body.motion = Motion::Awake;
            body.still_ticks = 0;
        }
    }
    [next, wait]
}

/// The solver takes a mover for ground that stands still, and would let a fast one rise through a
/// body. So what rests on it, and what is piled on that, is moved with it beforehand.
fn carry_bodies(
    bodies: &mut [BodyState],
    old: CollisionWorld<'_>,
    new: CollisionWorld<'_>,
    mover: usize,
) {
    let map = old.map;
    let by = new.shift(mover) * old.shift(mover).inverse();
    // The gap under a body, if the first thing below it is this mover.
    let gap = |body: &BodyState, at: usize| {
        let from = body.centre_of_mass(&map.bodies[at]);
        let parts = old.moving().filter(|(each, ..)| *each == mover);
        let hits = parts.filter_map(|(_, mesh, transform, _)| {
            mesh.ray(&transform.inverse(), from, Vec3::NEG_Z, f32::MAX)
        });
        let depth = hits.map(|hit| hit.distance).reduce(f32::min)?;
        let covered = old.ray(from, Vec3::NEG_Z, depth - RESTING).is_some();
        (!covered).then(|| body.bounds(&map.bodies[at]).min[2] - (from.z - depth))
    };
    for group in bodies::groups(map, bodies, 0.0) {
        let over = Vec::from_iter(group.iter().filter_map(|&at| Some((at, gap(&bodies[at], at)?))));
        if over.iter().any(|(_, gap)| *gap < RESTING) {
            for (at, _) in over {
                let body = &mut bodies[at];
                body.position = by.transform_point3(body.position);
                body.rotation = (Quat::from_mat3a(&by.matrix3) * body.rotation).normalize();
            }
        }
    }
}
