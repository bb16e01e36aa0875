//! All that changes in a game. A copy of it is a complete saved game.

use std::collections::BTreeMap;

use super::{BodyState, Change, Event, Map, Motion, Player, Thing};

pub type PlayerId = u8;

#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub tick: u64,
    pub players: BTreeMap<PlayerId, Player>,
    /// One for each of the map's.
    pub bodies: Vec<BodyState>,
    /// The marker at which the last player came back.
    pub next_spawn: u32,
}

impl State {
    pub fn new(map: &Map) -> Self {
        let bodies =
            map.bodies.iter().map(|body| BodyState::at(body.start, Motion::Awake)).collect();
        Self { tick: 0, players: BTreeMap::new(), bodies, next_spawn: 0 }
    }

    /// A new player stands at the first marker.
    pub fn join(&mut self, map: &Map, id: PlayerId) {
        self.players.insert(id, Player::default().spawned(map, 0));
    }

    /// Carries the game over to a level that was baked again. Bodies start afresh, and players keep
    /// their place and look unless that place is now inside something.
    pub fn move_to(&mut self, old: &Map, map: &Map) {
        self.bodies = Self::new(map).bodies;
        for player in self.players.values_mut() {
            player.settle(old, map);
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
                    }
                }
                Change::Push { body, impulse, at } => {
                    if let Some(state) = self.bodies.get_mut(usize::from(body)) {
                        state.push(&map.bodies[usize::from(body)], impulse, at);
                    }
                }
                Change::Remove(Thing::Player(id)) => drop(self.players.remove(&id)),
                Change::Remove(Thing::Body(id)) => {
                    if let Some(body) = self.bodies.get_mut(usize::from(id)) {
                        *body = BodyState::at(body.pose(), Motion::Gone);
                    }
                }
                Change::Remove(Thing::Map) => {}
            }
        }
    }

    /// Of every bit of it.
    pub fn hash(&self) -> schemas::Hash {
        let mut hasher = blake3::Hasher::new();
        hasher.update(&self.tick.to_le_bytes()).update(&self.next_spawn.to_le_bytes());
        for (id, player) in &self.players {
            hasher.update(&[*id]).update(bytemuck::cast_slice(&player.to_words()));
        }
        for body in &self.bodies {
            hasher.update(bytemuck::cast_slice(&body.to_words()));
        }
        hasher.finalize()
    }
}
