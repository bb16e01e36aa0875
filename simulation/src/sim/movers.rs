//! Doors, lifts and played actions. Each takes a step along its path, unless a player or a body
//! blocks it. The scene's timeline takes its step with them, and nothing blocks that.

use glam::Vec3;
use schemas::Bounds;
use schemas::logic::Mover;
use schemas::sections::Playback;

use super::moment::TIMELINE;
use super::moving_parts::MovingParts;
use super::{CollisionWorld, Map, PlayerId, State, player};
use crate::replication::{Codec, Replicated};

/// A player whose feet are further than this from a mover cannot be touching it, in metres.
const PLAYER_REACH: f32 = 2.0;
/// After about this many ticks, an action that starts again counts from its first end once more, so
/// that its progress stays precise. That is 9 hours.
const LONGEST_COUNT: u32 = 1 << 21;

#[derive(Clone, Copy, Default)]
pub struct MoverState {
    /// Progress along the path, in ticks.
    pub travelled: u32,
    /// Ticks left to wait at the far end. For an action that plays once, 1 while its input is on.
    pub wait: u32,
}

impl Replicated for MoverState {
    fn fields(&mut self, codec: &mut impl Codec) {
        codec.exact(&mut self.travelled);
        codec.exact(&mut self.wait);
    }
}

impl Map {
    pub(crate) fn playback(&self, mover: usize) -> Playback {
        self.world.kinematics().map_or(Playback::BackAndForth, |it| it.playback(mover))
    }

    /// The most that a mover's [`MoverState::travelled`] can be.
    #[doc(hidden)]
    pub fn longest_travel(&self, mover: usize) -> u32 {
        let ticks = self.setup.logic.movers[mover].ticks;
        match self.playback(mover) {
            Playback::BackAndForth => ticks,
            Playback::Once | Playback::WhileOn => LONGEST_COUNT.next_multiple_of(ticks),
        }
    }
}

impl MoverState {
    fn next(self, mover: &Mover, playback: Playback, wanted: bool) -> Self {
        match playback {
            Playback::BackAndForth => self.back_or_forth(mover, wanted),
            Playback::WhileOn => Self { travelled: self.travelled + u32::from(wanted), wait: 0 },
            Playback::Once => {
                let starts = wanted && self.wait == 0;
                let plays = starts || !self.travelled.is_multiple_of(mover.ticks);
                Self { travelled: self.travelled + u32::from(plays), wait: wanted.into() }
            }
        }
    }

    fn back_or_forth(self, mover: &Mover, wanted: bool) -> Self {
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
pub(crate) struct MoverSteps<'a> {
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
            if from.travelled >= map.longest_travel(mover) {
                from.travelled = path.ticks;
            }
            let to = from.next(path, map.playback(mover), cell.on);
            cell.store(&MoverState { travelled: from.travelled, ..to });
            spans.push([from, to].map(|each| each.travelled as f32 / path.ticks as f32));
            let step = MoverStep { mover, node, from, to };
            steps.push((to.travelled != from.travelled).then_some(step));
        }
        let parts = MovingParts::new(map, spans, [state.tick, state.tick + 1]);
        let mut steps = Self { parts, steps, rides: Vec::new() };
        steps.move_players(state);
        steps
    }

    /// Takes the movers that are near players one at a time, since two may close on one player.
    fn move_players(&mut self, state: &mut State) {
        let map = self.parts.map;
        // Each is a driver and a player, and a carrier that the one moves near the other.
        let mut meetings = Vec::new();
        for (id, player) in state.living() {
            for part in self.parts.near(Bounds::of([player.feet]).grown(PLAYER_REACH)) {
                if self.parts.has_changed(part.mover) {
                    let drivers = map.drivers(part.mover).into_iter();
                    let moving = drivers.filter(|it| *it == TIMELINE || self.parts.is_moving(*it));
                    meetings.extend(moving.map(|driver| (part.order(), driver, id, part.mover)));
                }
            }
        }
        meetings.sort_unstable();
        while let Some(&(_, driver, ..)) = meetings.first() {
            let own = meetings.extract_if(.., |meeting| meeting.1 == driver);
            let mut own = Vec::from_iter(own.map(|(_, _, id, carrier)| (id, carrier)));
            own.sort_unstable();
            self.drive(driver, &own, state);
        }
    }

    /// Takes one driver's step, with the players that it `meets` by these carriers.
    fn drive(&mut self, driver: usize, meets: &[(PlayerId, usize)], state: &mut State) {
        let map = self.parts.map;
        let mut cells = state.cells.clone();
        match self.steps.get(driver) {
            Some(Some(step)) => cells[step.node].store(&step.to),
            Some(None) => return,
            None => map.set_clock(&mut cells, state.tick + 1),
        }
        let old = CollisionWorld { map, cells: &state.cells };
        let new = CollisionWorld { map, cells: &cells };
        let mut moved = Vec::new();
        for own in meets.chunk_by(|a, b| a.0 == b.0) {
            let id = own[0].0;
            let carriers = Vec::from_iter(own.iter().map(|(_, carrier)| *carrier));
            match player::ride(&state.players[&id], old, new, &carriers) {
                Some(feet) => moved.push((id, feet)),
                // The timeline cannot wait, so its mesh passes through a player who has no room.
                None if driver == TIMELINE => {}
                None => return self.parts.stop(driver),
            }
        }
        state.cells = cells;
        for (id, feet) in moved {
            let Some(player) = state.players.get_mut(&id) else { continue };
            self.rides.push(Ride { mover: driver, player: id, by: feet - player.feet });
            player.feet = feet;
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
        self.parts.map.set_clock(&mut state.cells, state.tick + 1);
        for Ride { mover, player, by } in self.rides {
            if mover != TIMELINE
                && !self.parts.is_moving(mover)
                && let Some(player) = state.players.get_mut(&player)
            {
                player.feet -= by;
            }
        }
    }
}
