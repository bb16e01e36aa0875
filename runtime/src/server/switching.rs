//! Switches a running server to a new bake of its level, to an edit of that, or to another level.

use std::sync::Arc;

use super::{Level, Server};
use crate::game::{Untouched, spawning};
use crate::sim::State;
use crate::tuning;

/// A new bake of the level, or another level, with the slow part of switching to it done.
pub(super) struct NextLevel {
    pub level: Level,
    /// Its first state, if its world is another one.
    first: Option<State>,
    /// For an edit that Live has made: what goes on as it is.
    untouched: Option<Untouched>,
}

impl NextLevel {
    /// `current` is the bake that it replaces, if it is one of the same level.
    pub fn new(level: Level, current: Option<&Level>) -> Self {
        let start = || spawning::start(&tuning::of(&level.map), &level.map);
        let is_same = current.is_some_and(|current| current.id().world == level.id().world);
        Self { first: (!is_same).then(start), level, untouched: None }
    }

    pub fn edited(level: Level, current: &Level) -> Self {
        let untouched = Untouched::between(&current.map, &level.map);
        let is_same = current.id().world == level.id().world;
        let first = (!is_same).then(|| untouched.first_state(&level.map));
        Self { first, level, untouched: Some(untouched) }
    }
}

impl Server {
    /// Switches to a new bake of the level, and carries the players and the match over.
    pub fn change_level(&mut self, level: Level) {
        self.switch_to(NextLevel::new(level, Some(&self.level)));
    }

    /// The same for an edit, through which all that it did not touch goes on as it is.
    #[doc(hidden)]
    pub fn edit_level(&mut self, level: Level) {
        self.switch_to(NextLevel::edited(level, &self.level));
    }

    /// Starts a warm-up in another level, with the same players and teams.
    #[doc(hidden)]
    pub fn change_map(&mut self, level: Level) {
        self.go_on_to(NextLevel::new(level, None));
    }

    pub(super) fn go_on_to(&mut self, next: NextLevel) {
        self.switch_to(next);
        self.game.start_over(&self.level.map, &mut self.state);
    }

    pub(super) fn switch_to(&mut self, NextLevel { level, first, untouched }: NextLevel) {
        let old = std::mem::replace(&mut self.level, level).map;
        let maps = [&*old, &*self.level.map];
        if untouched.is_none() && !Arc::ptr_eq(&old, &self.level.map) {
            self.game.change_rules(&self.level.map);
        }
        let Some(first) = first else { return };
        match &untouched {
            Some(untouched) => self.game.carry_on(maps, (untouched, first), &mut self.state),
            None => self.game.carry_over(maps, first, &mut self.state),
        }
        let keeps_numbers = untouched.is_some_and(|it| it.keeps_numbers(&old));
        for peer in self.peers.values_mut() {
            match keeps_numbers {
                true => peer.interest.mark_all_mispredicted(),
                false => peer.forget_bodies(),
            }
        }
    }
}
