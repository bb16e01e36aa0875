//! The part of a game that is the same for every player, and that each is sent exactly: the match,
//! the teams, and the state of each system and script.

use std::collections::BTreeMap;

use schemas::sections::Team;

use super::Projectile;
use crate::replication::{self, Codec, Replicated, Word};
use crate::sim::{FIRST_CHARACTER, PlayerId};

/// The words in each of the records that hold a system's or a script's state.
const RECORD_WORDS: usize = 63;
/// The most such records for each.
const RECORDS_EACH: u16 = 16;
/// The most bytes of a system's state, or of a script's variables.
pub const MOST_STATE_BYTES: usize = 4000;

/// The ids of the records. Those below are the protocol's own.
const STANDING: u16 = 3;
const MEMBERS: u16 = 0x100;
const MEMORIES: u16 = 0x200;
const PROJECTILES: u16 = 0x8000;

/// How far a match has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// Players fight, and nothing counts.
    #[default]
    WarmUp,
    Playing,
    /// The result is shown, and nobody can fire.
    Over,
}

/// Who has won a match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Winner {
    Team(Team),
    Player(PlayerId),
}

/// How a match stands.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Standing {
    pub phase: Phase,
    /// Spent in this phase. It is counted, and not read off the state's tick, so that a prediction
    /// that has slipped by a tick is found out at once.
    pub ticks: u32,
    /// In a match that is over, the ticks that it lasted.
    pub played: u32,
    /// By team.
    pub scores: [i32; 2],
    /// A match that is over with none is a draw.
    pub winner: Option<Winner>,
    /// Ticks for which one team has had two players more.
    pub uneven_for: u16,
}

/// A player's part in a match.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Member {
    pub team: Option<Team>,
    pub score: i32,
    /// Where it will respawn. That is chosen early, so that its own client knows in time.
    pub spawn: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Common {
    pub standing: Standing,
    /// It is empty in a level with no mode.
    pub roster: BTreeMap<PlayerId, Member>,
    /// The state of each system, and then the variables of each script. One that is empty is as it
    /// starts.
    pub memories: Vec<Vec<u8>>,
}

impl Word for Option<Team> {
    fn to_word(self) -> i32 {
        self.map_or(0, |team| team as i32 + 1)
    }

    fn from_word(word: i32) -> Option<Self> {
        [None, Some(Team::Red), Some(Team::Blue)].get(word as usize).copied()
    }
}

impl Word for Phase {
    fn to_word(self) -> i32 {
        self as i32
    }

    fn from_word(word: i32) -> Option<Self> {
        [Self::WarmUp, Self::Playing, Self::Over].get(word as usize).copied()
    }
}

impl Word for Option<Winner> {
    fn to_word(self) -> i32 {
        match self {
            None => 0,
            Some(Winner::Team(team)) => -Some(team).to_word(),
            Some(Winner::Player(id)) => i32::from(id) + 1,
        }
    }

    fn from_word(word: i32) -> Option<Self> {
        Some(match word {
            ..=0 => Option::from_word(word.wrapping_neg())?.map(Winner::Team),
            _ => Some(Winner::Player((word - 1) as PlayerId)),
        })
    }
}

impl Replicated for Standing {
    fn fields(&mut self, codec: &mut impl Codec) {
        codec.exact(&mut self.ticks);
        codec.exact(&mut self.phase);
        for score in &mut self.scores {
            codec.exact(score);
        }
        codec.exact(&mut self.winner);
        codec.exact(&mut self.uneven_for);
        codec.exact(&mut self.played);
    }
}

impl Replicated for Member {
    fn fields(&mut self, codec: &mut impl Codec) {
        codec.exact(&mut self.score);
        codec.exact(&mut self.team);
        codec.optional(&mut self.spawn, Codec::exact);
    }
}

impl Common {
    pub(super) fn new(memories: usize) -> Self {
        Self { memories: vec![Vec::new(); memories], ..Self::default() }
    }

    /// Its records by their ids, in order. One that is as it starts is left out.
    pub(super) fn write(&self, record: &mut impl FnMut(u16, &[i32])) {
        if self.standing != Standing::default() {
            record(STANDING, &replication::encode::<6>(&self.standing));
        }
        for (id, member) in &self.roster {
            record(MEMBERS + u16::from(*id), &replication::encode::<4>(member));
        }
        for (memory, at) in self.memories.iter().zip(0..).filter(|(it, _)| !it.is_empty()) {
            let words = replication::pack(memory);
            for (words, id) in words.chunks(RECORD_WORDS).zip(MEMORIES + at * RECORDS_EACH..) {
                record(id, words);
            }
        }
    }

    /// Any records give a state that can be played.
    pub(super) fn read(records: &BTreeMap<u16, &[i32]>, memories: usize) -> Self {
        let members = records.range(MEMBERS..MEMBERS + u16::from(FIRST_CHARACTER));
        let memory = |at: u16| {
            let first = MEMORIES + at * RECORDS_EACH;
            let mut words = Vec::new();
            for (id, record) in records.range(first..first + RECORDS_EACH) {
                // A record has lost the zeros at its end.
                words.resize(usize::from(id - first) * RECORD_WORDS, 0);
                words.extend_from_slice(record);
            }
            replication::unpack(&words, MOST_STATE_BYTES)
        };
        Self {
            standing: replication::decoded(records.get(&STANDING).copied().unwrap_or_default()),
            roster: members
                .map(|(id, words)| ((id - MEMBERS) as PlayerId, replication::decoded(words)))
                .collect(),
            memories: (0..memories as u16).map(memory).collect(),
        }
    }
}

/// Its age and the tick of its launch are each the snapshot's tick less the other. The launch is
/// sent, since that does not change.
fn with_age_swapped(projectile: &Projectile, tick: u64) -> Projectile {
    Projectile { age: (tick as u16).wrapping_sub(projectile.age), ..projectile.clone() }
}

pub(super) fn write_projectiles(
    projectiles: &[Projectile],
    tick: u64,
    record: &mut impl FnMut(u16, &[i32]),
) {
    for projectile in projectiles {
        let id = PROJECTILES | u16::from(projectile.owner) << 8 | u16::from(projectile.serial);
        record(id, &replication::encode::<10>(&with_age_swapped(projectile, tick)));
    }
}

pub(super) fn read_projectiles(records: &BTreeMap<u16, &[i32]>, tick: u64) -> Vec<Projectile> {
    let sent = records.range(PROJECTILES..).map(|(_, words)| replication::decoded(words));
    sent.map(|projectile| with_age_swapped(&projectile, tick)).collect()
}
