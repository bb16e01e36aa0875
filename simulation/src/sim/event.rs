//! What a tick reports, and the changes that those events queue.

use glam::Vec3;

use super::PlayerId;
use crate::replication::Word;

/// A stable id. A body's is its index in the map, with the dummies' parts after the map's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum EntityId {
    Map,
    Player(PlayerId),
    Body(u16),
}

impl Word for Option<EntityId> {
    fn to_word(self) -> i32 {
        match self {
            None => 0,
            Some(EntityId::Map) => 1,
            Some(EntityId::Player(id)) => 2 + i32::from(id),
            Some(EntityId::Body(id)) => -1 - i32::from(id),
        }
    }

    fn from_word(word: i32) -> Option<Self> {
        Some(match word {
            0 => None,
            1 => Some(EntityId::Map),
            2.. => Some(EntityId::Player((word - 2) as PlayerId)),
            _ => Some(EntityId::Body(!word as u16)),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    /// Two entities collided at `speed`, or a player is pushing a body. The lower id comes first.
    Contact {
        between: [EntityId; 2],
        at: Vec3,
        speed: f32,
    },
    /// A shot. With no target, `at` is the end of its range.
    Hit {
        shooter: PlayerId,
        target: Option<EntityId>,
        at: Vec3,
        normal: Vec3,
    },
    /// `by` is the map for a fall or for drowning.
    Death {
        victim: PlayerId,
        by: EntityId,
    },
    Respawn {
        player: PlayerId,
    },
    /// A message actuator fired, for one player or for all.
    Message {
        node: u16,
        to: Option<PlayerId>,
    },
    /// A character has answered. The text is in its `AiState::said`.
    Said {
        speaker: PlayerId,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    Hurt { victim: PlayerId, amount: u8, by: EntityId },
    Push { body: u16, impulse: Vec3, at: Vec3 },
    Heal { player: PlayerId, amount: u8 },
    Teleport { player: PlayerId, to: Vec3, yaw: f32 },
    Remove(EntityId),
}

/// The superset of the released [`Change`].
#[derive(Clone, Copy)]
pub(crate) enum Deferred {
    Change(Change),
    Blow(Blow),
}

/// Damage, with where it came from and how it throws its victim.
#[derive(Clone, Copy)]
pub(crate) struct Blow {
    pub victim: PlayerId,
    pub amount: u8,
    pub by: EntityId,
    /// An index into the tuning's weapons.
    pub weapon: Option<u8>,
    pub from: Option<Vec3>,
    /// What it adds to the victim's velocity, in metres a second.
    pub push: Vec3,
}

impl Blow {
    pub fn plain(victim: PlayerId, amount: u8, by: EntityId) -> Self {
        Self { victim, amount, by, weapon: None, from: None, push: Vec3::ZERO }
    }

    /// With no damage or push yet.
    pub fn by_weapon(victim: PlayerId, shooter: PlayerId, weapon: u8, from: Vec3) -> Self {
        let plain = Self::plain(victim, 0, EntityId::Player(shooter));
        Self { weapon: Some(weapon), from: Some(from), ..plain }
    }
}

impl From<Change> for Deferred {
    fn from(change: Change) -> Self {
        Self::Change(change)
    }
}

impl From<Blow> for Deferred {
    fn from(blow: Blow) -> Self {
        Self::Blow(blow)
    }
}

/// A tick's events so far, and the changes that are deferred to its end.
#[derive(Default)]
pub(crate) struct Log {
    pub events: Vec<Event>,
    pub deferred: Vec<Deferred>,
    /// The players that jump pads throw, and how fast. The released [`Change`] has no such variant.
    pub launches: Vec<(PlayerId, Vec3)>,
}

impl Log {
    pub fn defer(&mut self, change: impl Into<Deferred>) {
        self.deferred.push(change.into());
    }
}
