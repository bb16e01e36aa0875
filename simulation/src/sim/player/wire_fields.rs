//! A player's fields, in the order in which they are sent and hashed.

use super::{Footing, Player};
use crate::replication::{Codec, Replicated, Word};

/// What changes most often comes first, which keeps a delta's mask short.
impl Replicated for Player {
    fn fields(&mut self, codec: &mut impl Codec) {
        codec.vector(&mut self.feet);
        codec.exact(&mut self.velocity.x);
        codec.exact(&mut self.velocity.y);
        codec.exact(&mut self.yaw);
        codec.exact(&mut self.pitch);
        codec.exact(&mut self.velocity.z);
        codec.exact(&mut self.fallen);
        codec.exact(&mut self.footing);
        codec.exact(&mut self.crouched);
        codec.exact(&mut self.reload_in);
        codec.exact(&mut self.health);
        codec.exact(&mut self.breathless);
        codec.exact(&mut self.respawn_in);
        codec.exact(&mut self.climb_for);
        codec.exact(&mut self.life);
        codec.exact(&mut self.yaw_offset);
    }
}

impl Word for Footing {
    fn to_word(self) -> i32 {
        self as i32
    }

    fn from_word(word: i32) -> Option<Self> {
        [Self::Air, Self::Ground, Self::Swimming].get(word as usize).copied()
    }
}
