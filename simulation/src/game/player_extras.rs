//! What the game keeps for a player beyond the released [`Player`], whose fields are frozen.

use crate::replication::{self, Codec, Replicated};
use crate::sim::Player;
use crate::sim::inventory::Inventory;

/// A field that is listed here is sent to its own player and predicted.
/// It lasts until the player leaves, but for what [`Self::start_life`] resets.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PlayerExtras {
    /// Whether it is in the air from a jump pad's throw, or a blast's.
    pub is_thrown: bool,
    /// Ticks of the wait to respawn that `Player::respawn_in` has no room for.
    pub respawn_wait: u16,
    /// Counts its shots that have spread, and seeds each.
    pub shots: u16,
    /// Counts its projectiles.
    pub launched: u8,
    pub inventory: Inventory,
}

impl Replicated for PlayerExtras {
    fn fields(&mut self, codec: &mut impl Codec) {
        codec.exact(&mut self.is_thrown);
        codec.exact(&mut self.respawn_wait);
        codec.exact(&mut self.shots);
        codec.exact(&mut self.launched);
        self.inventory.fields(codec);
    }
}

impl PlayerExtras {
    /// From a client's own record, where they follow the player's words.
    pub fn read(own_record: &[i32]) -> Self {
        replication::decoded(own_record.get(Player::WORDS..).unwrap_or_default())
    }

    pub(super) fn start_life(&mut self) {
        *self = Self { shots: self.shots, launched: self.launched, ..Self::default() };
    }

    /// The ticks until a dead player is back.
    pub fn respawn_in(&self, player: &Player) -> u32 {
        u32::from(self.respawn_wait) + u32::from(player.respawn_in)
    }
}
