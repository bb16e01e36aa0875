//! What systems and scripts can do to a game.

use std::ops::Deref;

use glam::Vec3;
use schemas::sections::Team;
use schemas::tuning::Supply;
use schemas::world::MAX_DISTANCE;

use super::View;
use crate::game::{News, Tick, Winner, referee};
use crate::sim::{Change, CollisionWorld, EntityId, PlayerId};

/// A death in this tick.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Kill {
    /// It may be a guard, whom [`View::player`] does not know.
    pub victim: PlayerId,
    /// So may this. It is `None` for a fall, for drowning, and for the level's logic.
    pub killer: Option<PlayerId>,
}

/// What a system's tick works with. It reads as a [`View`], and what it is asked to do happens once
/// the system has returned.
pub struct Game<'a, Event> {
    pub(super) view: &'a View,
    pub(super) collision: CollisionWorld<'a>,
    pub(super) kills: &'a [Kill],
    pub(super) requests: Vec<Request>,
    pub(super) events: Vec<Event>,
}

#[derive(Clone)]
pub enum Request {
    ScorePlayer(PlayerId, i32),
    ScoreTeam(Team, i32),
    EndMatch(Option<Winner>),
    Change(Change),
    Give { player: PlayerId, weapon: String, rounds: u16 },
    Tell(News),
}

impl<Event> Deref for Game<'_, Event> {
    type Target = View;

    fn deref(&self) -> &View {
        self.view
    }
}

impl<'a, Event> Game<'a, Event> {
    /// What it reads as. This outlasts the borrow, so a loop over the players can act on them.
    pub fn view(&self) -> &'a View {
        self.view
    }

    pub fn kills(&self) -> &'a [Kill] {
        self.kills
    }

    /// Whether the sensor or controller of this name in Blender is on.
    pub fn is_on(&self, name: &str) -> bool {
        let nodes = self.collision.map.setup.logic.nodes.iter();
        nodes.zip(self.collision.cells).any(|(node, cell)| cell.on && node.name == name)
    }

    /// Where a line from one point to another first meets the level, if it does.
    pub fn first_hit(&self, from: Vec3, to: Vec3) -> Option<Vec3> {
        let (way, length) = (to - from).normalize_and_length();
        let hit = self.collision.ray(from, way, length).filter(|_| from.is_finite())?;
        Some(from + way * hit.distance)
    }

    /// Score counts only while a match is being played. With teams, theirs alone decides it.
    pub fn score_player(&mut self, player: PlayerId, points: i32) {
        self.requests.push(Request::ScorePlayer(player, points));
    }

    pub fn score_team(&mut self, team: Team, points: i32) {
        self.requests.push(Request::ScoreTeam(team, points));
    }

    /// With no winner, the highest score wins.
    pub fn end_match(&mut self, winner: Option<Winner>) {
        self.requests.push(Request::EndMatch(winner));
    }

    pub fn hurt(&mut self, victim: PlayerId, amount: u8) {
        self.requests.push(Request::Change(Change::Hurt { victim, amount, by: EntityId::Map }));
    }

    pub fn heal(&mut self, player: PlayerId, amount: u8) {
        self.requests.push(Request::Change(Change::Heal { player, amount }));
    }

    /// Puts a living player's feet there, facing `yaw` radians anticlockwise from +Y.
    pub fn teleport(&mut self, player: PlayerId, to: Vec3, yaw: f32) {
        if to.abs().max_element() <= MAX_DISTANCE && to.is_finite() {
            self.requests.push(Request::Change(Change::Teleport { player, to, yaw }));
        }
    }

    /// Gives a player one of the level's weapons, by its name.
    pub fn give(&mut self, player: PlayerId, weapon: &str, rounds: u16) {
        self.requests.push(Request::Give { player, weapon: weapon.into(), rounds });
    }

    /// Sends an event to every client.
    pub fn emit(&mut self, event: Event) {
        self.events.push(event);
    }
}

impl Request {
    pub(in crate::game) fn grant(self, tick: &mut Tick<'_>) {
        match self {
            Self::ScorePlayer(player, points) => referee::score_player(tick.common, player, points),
            Self::ScoreTeam(team, points) => referee::score_team(tick.common, team, points),
            Self::EndMatch(winner) => referee::end(tick, winner),
            Self::Change(change) => tick.log.defer(change),
            Self::Give { player, weapon, rounds } => {
                let weapons = &tick.rules.tuning.weapons;
                let slot = weapons.iter().position(|it| it.name == weapon);
                if let Some(slot) = slot.filter(|_| tick.state.players.contains_key(&player)) {
                    let supply = Supply { pickup: 0, weapon: Some(slot as u8), rounds };
                    tick.extras.entry(player).or_default().inventory.take(weapons, &supply);
                }
            }
            Self::Tell(news) => tick.news.push(news),
        }
    }
}
