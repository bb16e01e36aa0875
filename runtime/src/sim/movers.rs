//! Doors and lifts. Each takes a step along its path, unless a player or a body blocks it.

use glam::Vec3;
use schemas::Bounds;
use schemas::logic::Mover;

use super::moving_parts::MovingParts;
use super::{CollisionWorld, Map, PlayerId, State, player};
use crate::replication::{Codec, Replicated};

/// A player whose feet are further than this from a mover cannot be touching it, in metres.
const PLAYER_REACH: f32 = 2.0;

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

impl MoverState {
    fn next(self, mover: &Mover, wanted: bool) -> Self {
        // Once triggered, a mover goes all the way, and its wait counts down only at the far end.
        let has_arrived = self.travelled == mover.ticks;
        let wait = if wanted { mover.wait } else { self.wait.saturating_sub(has_arrived.into()) };
        let travelled = match wait {
            0 => self.travelled.saturating_sub(1),
            _ => (self.travelled + 1).min(mover.ticks),
        };
        Self { travelled, wait }
    }
}

/// One mover's step in this tick.
struct MoverStep {
    mover: usize,
    /// The logic node that drives it, and whose cell holds its state.
    node: usize,
    from: MoverState,
    to: MoverState,
}

/// The steps that the movers take in one tick. They are tentative until [`Self::finish`].
pub struct MoverSteps<'a> {
    /// The bodies' step stops any mover that would crush one.
    pub parts: MovingParts<'a>,
    /// By mover, for those that move.
    steps: Vec<Option<MoverStep>>,
    rides: Vec<Ride>,
}

/// A move of a player by a mover.
struct Ride {
    mover: usize,
    player: PlayerId,
    by: Vec3,
}

impl<'a> MoverSteps<'a> {
    /// Steps each mover as its node's signal says, with the players that it carries or pushes.
    pub fn start(map: &'a Map, state: &mut State) -> Self {
        let mut steps = Vec::with_capacity(map.owners.len());
        let mut spans = Vec::with_capacity(map.owners.len());
        for (mover, (owner, path)) in map.owners.iter().zip(&map.setup.logic.movers).enumerate() {
            let Some(node) = *owner else {
                steps.push(None);
                spans.push([0.0; 2]);
                continue;
            };
            let cell = &mut state.cells[node];
            let mut from: MoverState = cell.load();
            from.travelled = from.travelled.min(path.ticks);
            let to = from.next(path, cell.on);
            cell.store(&MoverState { travelled: from.travelled, ..to });
            spans.push([from, to].map(|each| each.travelled as f32 / path.ticks as f32));
            let step = MoverStep { mover, node, from, to };
            steps.push((to.travelled != from.travelled).then_some(step));
        }
        let mut steps = Self { parts: MovingParts::new(map, spans), steps, rides: Vec::new() };
        steps.move_players(state);
        steps
    }

    /// Takes the movers that are near players one at a time, since two may close on one player.
    fn move_players(&mut self, state: &mut State) {
        let mut meetings = Vec::new();
        for (id, player) in state.living() {
            for part in self.parts.near(Bounds::of([player.feet]).grown(PLAYER_REACH)) {
                if self.parts.is_moving(part.mover) {
                    meetings.push((part.order(), part.mover, id));
                }
            }
        }
        if meetings.is_empty() {
            return;
        }
        meetings.sort_unstable();
        let map = self.parts.map;
        let mut cells = state.cells.clone();
        for meeting in meetings.chunk_by(|a, b| a.1 == b.1) {
            let Some(step) = &self.steps[meeting[0].1] else { continue };
            cells[step.node].store(&step.to);
            let old = CollisionWorld { map, cells: &state.cells };
            let new = CollisionWorld { map, cells: &cells };
            let ride = |(_, _, id): &(_, _, PlayerId)| {
                Some((*id, player::ride(&state.players[id], old, new, step.mover)?))
            };
            let Some(moved) = meeting.iter().map(ride).collect::<Option<Vec<_>>>() else {
                cells[step.node] = state.cells[step.node];
                self.parts.stop(step.mover);
                continue;
            };
            state.cells[step.node] = cells[step.node];
            for (id, feet) in moved {
                let Some(player) = state.players.get_mut(&id) else { continue };
                self.rides.push(Ride { mover: step.mover, player: id, by: feet - player.feet });
                player.feet = feet;
            }
        }
    }

    /// Stores each mover's new state. One that was stopped leaves its players where they were.
    pub fn finish(self, state: &mut State) {
        for MoverStep { mover, node, from, to } in self.steps.into_iter().flatten() {
            // A closing door that is blocked opens again.
            let is_closing = to.travelled < from.travelled;
            let wait = if is_closing { self.parts.map.setup.logic.movers[mover].wait } else { 0 };
            let blocked = MoverState { wait, ..from };
            state.cells[node].store(if self.parts.is_moving(mover) { &to } else { &blocked });
        }
        for Ride { mover, player, by } in self.rides {
            if !self.parts.is_moving(mover)
                && let Some(player) = state.players.get_mut(&player)
            {
                player.feet -= by;
            }
        }
    }
}
