//! Players and characters, which share one range of ids.

pub type PlayerId = u8;

/// The id of a map's first character. Each lower id is a player's.
pub const FIRST_CHARACTER: PlayerId = 64;

/// What an id stands for.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Actor {
    /// A person or a bot, whose commands come from a client.
    Player(PlayerId),
    /// An index into the map's characters.
    Character(usize),
}

impl Actor {
    pub fn of(id: PlayerId) -> Self {
        match id.checked_sub(FIRST_CHARACTER) {
            Some(index) => Self::Character(index.into()),
            None => Self::Player(id),
        }
    }

    pub fn id(self) -> PlayerId {
        match self {
            Self::Player(id) => id,
            Self::Character(index) => FIRST_CHARACTER + index as PlayerId,
        }
    }

    pub fn is_player(self) -> bool {
        matches!(self, Self::Player(_))
    }
}

/// A player's bit in a bit mask of players, or 0 for a character.
pub fn player_bit(id: PlayerId) -> u64 {
    match Actor::of(id) {
        Actor::Player(id) => 1 << id,
        Actor::Character(_) => 0,
    }
}
