//! A body's fields, in the order in which they are sent and hashed.

use glam::Quat;

use super::{BodyState, Motion};
use crate::replication::{Codec, Replicated, Word};

/// The velocities come last, since a sleeping body has none.
impl Replicated for BodyState {
    fn fields(&mut self, codec: &mut impl Codec) {
        codec.exact(&mut self.motion);
        codec.vector(&mut self.position);
        let Quat { x, y, z, w } = &mut self.rotation;
        for part in [x, y, z, w] {
            codec.exact(part);
        }
        codec.mapped(&mut self.still_ticks, i32::from, |word| word.try_into().ok());
        codec.vector(&mut self.velocity);
        codec.vector(&mut self.spin);
    }
}

impl Word for Motion {
    fn to_word(self) -> i32 {
        self as i32
    }

    fn from_word(word: i32) -> Option<Self> {
        [Self::Gone, Self::Awake, Self::Asleep].get(word as usize).copied()
    }
}
