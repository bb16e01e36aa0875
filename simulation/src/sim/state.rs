//! The simulation's state. With a copy of the `GameState` beside it, a copy is a saved game.

use std::collections::BTreeMap;

use super::{BodyState, Cell, CollisionWorld, Map, Player, PlayerId};
use crate::replication::{self, Codec, Replicated};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Score {
    pub kills: i32,
    pub deaths: i32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub tick: u64,
    /// Players and characters. See [`Actor`](super::Actor).
    pub players: BTreeMap<PlayerId, Player>,
    /// The score of everyone who has killed or died.
    pub scores: BTreeMap<PlayerId, Score>,
    /// One for each of the map's bodies.
    pub bodies: Vec<BodyState>,
    /// Counts respawns. Modulo the number of spawns, it is the one that was used last.
    pub next_spawn: u32,
    /// One for each of the logic's nodes, then for each pickup, and then any that the map's
    /// animation and constraints need.
    pub cells: Vec<Cell>,
    /// One for each character. A prediction has none.
    pub minds: Vec<AiState>,
    /// A bit mask of players who may be in the game but are not simulated, as in a prediction.
    pub unseen: u64,
}

impl State {
    /// The map's bodies and logic as they start, with no players or characters.
    pub(crate) fn unpopulated(map: &Map) -> Self {
        Self {
            tick: 0,
            players: BTreeMap::new(),
            scores: BTreeMap::new(),
            bodies: (0..map.bodies.len()).map(|at| map.start_of(at)).collect(),
            next_spawn: 0,
            cells: vec![Cell::default(); map.cell_count()],
            minds: Vec::new(),
            unseen: 0,
        }
    }

    pub fn collision_world<'a>(&'a self, map: &'a Map) -> CollisionWorld<'a> {
        CollisionWorld { map, cells: &self.cells }
    }

    /// The players and characters that are alive, in the order of their ids.
    #[doc(hidden)]
    pub fn living(&self) -> impl Iterator<Item = (PlayerId, &Player)> {
        self.players
            .iter()
            .map(|(id, player)| (*id, player))
            .filter(|(_, player)| player.is_alive())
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

/// What a character remembers.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AiState {
    /// The current row of the character's state table.
    pub state: u16,
    /// Ticks in that state.
    pub age: u32,
    /// Whether its patrol is on the way back.
    pub homeward: bool,
    /// Ticks for which its patrol has been stuck.
    pub blocked: u32,
    /// The player that it has seen, or that has spoken to it.
    pub quarry: Option<PlayerId>,
    /// The speaker and the text of a line that it has heard and not yet answered.
    pub heard: Option<(PlayerId, String)>,
    /// Its last answer.
    pub said: String,
}

impl Replicated for AiState {
    fn fields(&mut self, codec: &mut impl Codec) {
        codec.exact(&mut self.state);
        codec.exact(&mut self.age);
        codec.exact(&mut self.homeward);
        codec.exact(&mut self.blocked);
        codec.optional(&mut self.quarry, Codec::exact);
        codec.optional(&mut self.heard, |codec, (speaker, text)| {
            codec.exact(speaker);
            codec.text(text);
        });
        codec.text(&mut self.said);
    }
}
