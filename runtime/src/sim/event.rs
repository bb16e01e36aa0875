//! What a tick reports, and the changes that those events queue.

use glam::Vec3;

use super::PlayerId;

/// A stable id. A body's is its index in the map, with the dummies' parts after the map's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum EntityId {
    Map,
    Player(PlayerId),
    Body(u16),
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

/// A tick's events so far, and the changes that are deferred to its end.
#[derive(Default)]
pub(crate) struct Log {
    pub events: Vec<Event>,
    pub changes: Vec<Change>,
}
