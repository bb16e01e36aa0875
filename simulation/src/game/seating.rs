//! What a server does between ticks: seating players, and going on in another map.

use std::sync::Arc;

use glam::Vec3;

use super::common::{Common, Member, Phase};
use super::rules::Rules;
use super::{GameState, referee, respawning, spawning, teams};
use crate::sim::inventory::Inventory;
use crate::sim::{Map, PlayerId, State};

/// Where a new player starts. A match chooses the spawn itself.
#[derive(Clone, Copy)]
pub enum Arrival {
    AtFirstSpawn,
    /// At the spawn that its id gives it, so that several bots do not start as one.
    Apart,
    /// With its eye there, and that yaw. A match that has no other player starts at once.
    At(Vec3, f32),
}

impl GameState {
    /// `member` is the part that it had in this match, if it was dropped and has come back.
    pub fn admit(
        &mut self,
        map: &Map,
        state: &mut State,
        (id, member): (PlayerId, Option<Member>),
        arrival: Arrival,
    ) {
        let mut tick = self.begin(map, state);
        let tuning = &tick.rules.tuning;
        let fits = |member: &Member| member.team.is_some() == tick.rules.has_teams();
        if let Some(member) = member.filter(|it| tick.rules.matches.is_some() && fits(it)) {
            tick.common.roster.insert(id, Member { spawn: None, ..member });
        }
        teams::enrol(tick.rules, tick.common, id);
        match arrival {
            Arrival::AtFirstSpawn => spawning::join(tuning, map, tick.state, id, 0),
            Arrival::Apart => spawning::join(tuning, map, tick.state, id, id.into()),
            Arrival::At(eye, yaw) => {
                spawning::join_at(tuning, map, tick.state, id, eye, yaw);
                if tick.rules.matches.is_some() && tick.common.standing.phase == Phase::WarmUp {
                    referee::enter(tick.common, Phase::Playing);
                }
                return;
            }
        }
        if tick.rules.matches.is_some() {
            respawning::respawn(&mut tick, id);
        }
    }

    /// Goes on under the rules of a new bake of the level. The match does too, if its mode is the
    /// same, but each system and script starts again.
    pub fn change_rules(&mut self, map: &Map) {
        let new = Rules::new(map, &self.rules.added);
        let old = std::mem::replace(&mut self.rules, Arc::new(new));
        let mode = |rules: &Rules| rules.matches.as_ref().map(|it| it.mode);
        let fresh = Common::new(self.rules.memory_count());
        if mode(&old) == mode(&self.rules) {
            self.common.memories = fresh.memories;
        } else if old.has_teams() && self.rules.has_teams() {
            self.common.memories = fresh.memories;
            referee::enter(&mut self.common, Phase::WarmUp);
        } else {
            self.common = fresh;
        }
        let weapons =
            |rules: &Rules| Vec::from_iter(rules.tuning.weapons.iter().map(|it| it.name.clone()));
        if weapons(&old) != weapons(&self.rules) {
            for extras in self.extras.values_mut() {
                extras.inventory = Inventory::default();
            }
        }
        self.projectiles.clear();
        self.walkers.clear();
    }

    /// After [`Self::change_rules`]: takes the players from the `old` map into the new one's `first`
    /// state. In a match, one whose place is now inside something respawns with its team.
    pub fn carry_over(&mut self, [old, map]: [&Map; 2], first: State, state: &mut State) {
        let players = state.players.clone();
        spawning::carry_over(self.tuning(), old, map, first, state);
        let mut tick = self.begin(map, state);
        for (id, player) in players {
            if tick.common.roster.contains_key(&id)
                && player.carried_over(old, tick.state.collision_world(map)).is_none()
            {
                respawning::respawn(&mut tick, id);
            }
        }
    }

    /// After [`Self::change_rules`] to another level: a warm-up, with everybody at a spawn.
    pub fn start_over(&mut self, map: &Map, state: &mut State) {
        state.scores.clear();
        let mut tick = self.begin(map, state);
        tick.enrol_everyone();
        referee::enter(tick.common, Phase::WarmUp);
        if tick.rules.matches.is_some() {
            respawning::line_up(&mut tick);
        } else {
            for player in tick.view().players() {
                respawning::respawn(&mut tick, player.id);
            }
        }
    }
}
