//! The state of one logic node or pickup, as it is stored and sent.

use crate::replication::{self, Codec, Replicated};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cell {
    /// The node's signal.
    pub on: bool,
    /// Whether any input was on in the last tick.
    pub(crate) was: bool,
    /// Two words in which each role keeps a state of its own.
    pub counts: [u32; 2],
    /// A bit mask of the players who triggered the signal.
    pub(crate) who: u64,
    /// For a sensor, what was in its volume in the last tick.
    pub(crate) inside: u64,
}

impl Cell {
    pub const WORDS: usize = 7;

    /// Reads `counts` as a role's state.
    #[doc(hidden)]
    pub fn load<T: Replicated + Default>(&self) -> T {
        replication::decoded(bytemuck::cast_slice(&self.counts))
    }

    /// Whether the first word of its state is above zero: a `once` has had its pulse, a `delay` has
    /// one on its way, or a pickup is away. It is for the layers below those roles' own types.
    pub(crate) fn is_counting(&self) -> bool {
        self.counts[0] > 0
    }

    /// Writes a role's state, of at most two words, to `counts`.
    pub(crate) fn store(&mut self, state: &impl Replicated) {
        let [first, second, more] = replication::encode(state);
        debug_assert_eq!(more, 0, "a cell holds two words");
        self.counts = [first as u32, second as u32];
    }

    /// Runs `step` on the role's state, stores that, and returns the step's result.
    pub(crate) fn update<T: Replicated + Default, R>(
        &mut self,
        step: impl FnOnce(&mut T) -> R,
    ) -> R {
        let mut state = self.load();
        let result = step(&mut state);
        self.store(&state);
        result
    }

    pub fn to_words(&self) -> [i32; Self::WORDS] {
        replication::encode(self)
    }

    pub fn from_words(words: [i32; Self::WORDS]) -> Self {
        replication::decoded(&words)
    }
}

impl Replicated for Cell {
    fn fields(&mut self, codec: &mut impl Codec) {
        for count in &mut self.counts {
            codec.exact(count);
        }
        codec.flags([&mut self.on, &mut self.was]);
        // The upper halves come last, since they are zero with up to 32 players.
        for shift in [0, 32] {
            codec.half(&mut self.who, shift);
            codec.half(&mut self.inside, shift);
        }
    }
}
