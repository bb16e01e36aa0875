//! What a tick reports, and the changes that those events queue.

use glam::Vec3;

use super::PlayerId;

/// A stable id. A body's is its place in the map, with the dummies' parts after the map's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum EntityId {
    Map,
    Player(PlayerId),
    Body(u16),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    /// Two things met at `speed`, or a player is pushing a body. The lesser id comes first.
    Contact {
        between: [EntityId; 2],
        at: Vec3,
        speed: f32,
    },
    /// A shot. With no target, `at` is where its reach ended.
    Hit {
        shooter: PlayerId,
        target: Option<EntityId>,
        at: Vec3,
        normal: Vec3,
    },
    /// A fall or drowning is by the map.
    Death {
        victim: PlayerId,
        by: EntityId,
    },
    Respawn {
        player: PlayerId,
    },
    /// A message actuator, to one player or to all.
    Message {
        node: u16,
        to: Option<PlayerId>,
    },
    /// A character has answered. Its `AiState::said` holds the words.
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

/// What a tick has reported so far, and the changes that wait for its end.
#[derive(Default)]
pub(crate) struct Log {
    pub events: Vec<Event>,
    pub changes: Vec<Change>,
}
