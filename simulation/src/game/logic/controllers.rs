//! The controllers that remember something: `once`, `count` and `delay`.

use super::Signal;
use crate::replication::{Codec, Replicated};
use crate::sim::Cell;

#[derive(Clone, Default)]
pub struct Counter {
    /// How often its input has come on.
    pulses: u32,
}

impl Replicated for Counter {
    fn fields(&mut self, codec: &mut impl Codec) {
        codec.exact(&mut self.pulses);
    }
}

impl Counter {
    /// Returns the count.
    pub(super) fn step(&mut self, signal: Signal) -> u32 {
        self.pulses = self.pulses.saturating_add(signal.rises.into());
        self.pulses
    }
}

/// Each count is zero while nothing is on its way.
#[derive(Clone, Default)]
pub struct Delay {
    /// Ticks until its signal comes on.
    rises_in: u32,
    /// Ticks until its signal goes off.
    falls_in: u32,
}

impl Replicated for Delay {
    fn fields(&mut self, codec: &mut impl Codec) {
        codec.exact(&mut self.rises_in);
        codec.exact(&mut self.falls_in);
    }
}

impl Delay {
    /// Its signal in this tick, which no input of this tick can change.
    pub(super) fn is_on(&self, before: &Cell) -> bool {
        self.rises_in == 1 || before.on && self.falls_in != 1
    }

    /// Takes in this tick's input, and returns whether a pulse is on its way. Pulses that overlap
    /// become one.
    pub(super) fn step(&mut self, ticks: u32, signal: Signal) -> bool {
        self.rises_in = match self.rises_in {
            0 if signal.rises => ticks,
            left => left.saturating_sub(1),
        };
        self.falls_in = match self.falls_in {
            _ if signal.any => 0,
            _ if signal.falls => ticks,
            left => left.saturating_sub(1),
        };
        self.rises_in > 0
    }
}
