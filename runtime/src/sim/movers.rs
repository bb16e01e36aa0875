//! Moves doors and lifts, with the players and bodies that they carry or push.

use glam::{Quat, Vec3};
use schemas::Bounds;

use super::{BodyState, CollisionWorld, Map, Motion, State, bodies, player};
use crate::replication::{Codec, Replicated};

/// The largest gap under a body at which it counts as resting on a mover, in metres.
const RESTING: f32 = 0.05;

#[derive(Clone, Copy, Default)]
pub struct MoverState {
    /// Progress along the path, in ticks.
    pub travelled: u32,
    /// Ticks left to wait at the far end.
    pub wait: u32,
}

impl Replicated for MoverState {
    fn fields(&mut self, codec: &mut impl Codec) {
        codec.exact(&mut self.travelled);
        codec.exact(&mut self.wait);
    }
}

/// Advances `mover`, which logic node `node` drives, by one tick, unless that would crush a player.
pub fn step(map: &Map, state: &mut State, node: usize, mover: usize, wanted: bool) -> MoverState {
    let kind = &map.setup.logic.movers[mover];
    let before: MoverState = state.cells[node].load();
    let travelled = before.travelled.min(kind.ticks);
    // Once triggered, a mover goes all the way, and its wait counts down only at the far end.
    let has_arrived = travelled == kind.ticks;
    let wait = if wanted { kind.wait } else { before.wait.saturating_sub(has_arrived.into()) };
    let next = if wait > 0 { (travelled + 1).min(kind.ticks) } else { travelled.saturating_sub(1) };
    let after = MoverState { travelled: next, wait };
    if next == travelled {
        return after;
    }
    let mut cells = state.cells.clone();
    cells[node].store(&after);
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
    // A closing door that is blocked opens again.
    let Some(moved) = moved else {
        return MoverState { travelled, wait: if next < travelled { kind.wait } else { 0 } };
    };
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
    after
}

/// Moves the bodies that rest on a mover, and those piled on them, along with it before the solver
/// runs. The solver treats a mover as static, and would let a fast one rise through a body.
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
