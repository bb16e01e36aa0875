//! All that changes in a game. A copy of it is a complete saved game.

use std::collections::BTreeMap;

use super::logic::Cell;
use super::logic::characters::{self, AiState};
use super::player::FULL_HEALTH;
use super::{
    BodyState, Change, CollisionWorld, EntityId, Event, FIRST_CHARACTER, Map, Motion, Player,
};
use crate::replication::{self, Codec, Replicated};

pub type PlayerId = u8;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Score {
    pub kills: i32,
    pub deaths: i32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub tick: u64,
    pub players: BTreeMap<PlayerId, Player>,
    /// Of those who have killed or died.
    pub scores: BTreeMap<PlayerId, Score>,
    /// One for each of the map's.
    pub bodies: Vec<BodyState>,
    /// The marker at which the last player came back.
    pub next_spawn: u32,
    /// One for each of the logic's nodes, and then for each pickup.
    pub cells: Vec<Cell>,
    /// One for each character. A prediction has none.
    pub minds: Vec<AiState>,
    /// A bit for each player that may be in the game and is not run here, as in a prediction.
    pub unseen: u64,
}

impl State {
    pub fn new(map: &Map) -> Self {
        let logic = &map.setup.logic;
        let cells = vec![Cell::default(); logic.nodes.len() + logic.pickups.len()];
        let collision = CollisionWorld { map, cells: &cells };
        let characters = logic
            .characters
            .iter()
            .map(|each| characters::body_of(collision, each, &Player::default()));
        Self {
            tick: 0,
            players: (FIRST_CHARACTER..).zip(characters).collect(),
            scores: BTreeMap::new(),
            bodies: (0..map.bodies.len()).map(|at| map.start_of(at)).collect(),
            next_spawn: 0,
            cells,
            minds: vec![AiState::default(); logic.characters.len()],
            unseen: 0,
        }
    }

    pub fn collision_world<'a>(&'a self, map: &'a Map) -> CollisionWorld<'a> {
        CollisionWorld { map, cells: &self.cells }
    }

    /// A new player stands at the first marker.
    pub fn join(&mut self, map: &Map, id: PlayerId) {
        self.players.insert(id, Player::default().spawned(self.collision_world(map), 0));
    }

    /// Carries the game over to a level that was baked again. All else starts afresh, and players keep
    /// their scores, and their place and look unless that place is now inside something.
    pub fn move_to(&mut self, old: &Map, map: &Map) {
        let before = std::mem::replace(self, Self { tick: self.tick, ..Self::new(map) });
        for (id, mut player) in before.players.into_iter().filter(|(id, _)| *id < FIRST_CHARACTER) {
            player.settle(old, self.collision_world(map));
            self.players.insert(id, player);
            self.scores.extend(before.scores.get(&id).map(|score| (id, *score)));
        }
    }

    /// Applies changes in order, but removals last. One that names a thing that is gone does nothing.
    pub fn apply(&mut self, map: &Map, mut changes: Vec<Change>, events: &mut Vec<Event>) {
        changes.sort_by_key(|change| matches!(change, Change::Remove(_)));
        for change in changes {
            match change {
                Change::Hurt { victim, amount, by } => {
                    if self.players.get_mut(&victim).is_some_and(|player| player.hurt(amount)) {
                        events.push(Event::Death { victim, by });
                        self.scores.entry(victim).or_default().deaths += 1;
                        if let EntityId::Player(killer) = by
                            && self.players.contains_key(&killer)
                        {
                            self.scores.entry(killer).or_default().kills += 1;
                        }
                    }
                }
                Change::Push { body, impulse, at } => {
                    if let Some(state) = self.bodies.get_mut(usize::from(body)) {
                        state.push(&map.bodies[usize::from(body)], impulse, at);
                    }
                }
                Change::Heal { player, amount } => {
                    if let Some(player) =
                        self.players.get_mut(&player).filter(|each| each.is_alive())
                    {
                        player.health = player.health.saturating_add(amount).min(FULL_HEALTH);
                    }
                }
                Change::Teleport { player, to, yaw } => {
                    if let Some(player) =
                        self.players.get_mut(&player).filter(|each| each.is_alive())
                    {
                        let placed =
                            player.placed(CollisionWorld { map, cells: &self.cells }, to, yaw);
                        *player = Player { health: player.health, ..placed };
                    }
                }
                Change::Remove(EntityId::Player(id)) => {
                    self.players.remove(&id);
                    self.scores.remove(&id);
                }
                Change::Remove(EntityId::Body(id)) => {
                    if let Some(body) = self.bodies.get_mut(usize::from(id)) {
                        *body = BodyState::at(body.pose(), Motion::Gone);
                    }
                }
                Change::Remove(EntityId::Map) => {}
            }
        }
    }

    /// A hash of the whole state.
    pub fn hash(&self) -> schemas::Hash {
        let mut hasher = blake3::Hasher::new();
        hasher.update(&self.tick.to_le_bytes()).update(&self.next_spawn.to_le_bytes());
        for (id, player) in &self.players {
            replication::hash(player, hasher.update(&[*id]));
        }
        for (id, score) in &self.scores {
            replication::hash(score, hasher.update(&[*id]));
        }
        for body in &self.bodies {
            replication::hash(body, &mut hasher);
        }
        for cell in &self.cells {
            replication::hash(cell, &mut hasher);
        }
        for ai in &self.minds {
            replication::hash(ai, &mut hasher);
        }
        hasher.finalize()
    }
}

impl Replicated for Score {
    fn fields(&mut self, codec: &mut impl Codec) {
        codec.exact(&mut self.kills);
        codec.exact(&mut self.deaths);
    }
}
