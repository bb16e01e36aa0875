//! What the game keeps for a player beyond the released [`Player`], whose fields are frozen.

use crate::replication::{self, Codec, Replicated};
use crate::sim::Player;

/// A field that is listed here is sent to its own player and predicted.
/// It lasts until the player leaves, so a phase resets whatever a death should.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PlayerExtras {
    /// Whether it is in the air from a jump pad's throw.
    pub is_thrown: bool,
}

impl Replicated for PlayerExtras {
    fn fields(&mut self, codec: &mut impl Codec) {
        codec.exact(&mut self.is_thrown);
    }
}

impl PlayerExtras {
    /// From a client's own record, where they follow the player's words.
    pub fn read(own_record: &[i32]) -> Self {
        replication::decoded(own_record.get(Player::WORDS..).unwrap_or_default())
    }
}
