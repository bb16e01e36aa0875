//! Reassembles snapshots from their parts, and keeps complete ones as baselines for later deltas.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use crate::net::packet::Part;
use crate::net::snapshot::{Key, Snapshot};
use crate::net::{HISTORY, widen};

/// The most snapshots that may be waiting for more parts.
const MOST_UNFINISHED: usize = 8;

/// A snapshot's records within a range of keys.
#[derive(Clone)]
pub struct Piece {
    pub keys: RangeInclusive<Key>,
    pub snapshot: Snapshot,
}

pub struct Inbox {
    latest_tick: u64,
    whole: BTreeMap<u64, Snapshot>,
    unfinished: BTreeMap<u64, BTreeMap<u8, Piece>>,
}

/// The result of receiving one part.
pub struct Arrival {
    pub tick: u64,
    pub piece: Piece,
    /// The snapshot so far: all that has arrived from the first key up to the first gap.
    pub start: Option<Piece>,
}

impl Inbox {
    pub fn new(tick: u64) -> Self {
        Self { latest_tick: tick, whole: BTreeMap::new(), unfinished: BTreeMap::new() }
    }

    pub fn newest(&self) -> Option<(u64, &Snapshot)> {
        self.whole.last_key_value().map(|(tick, snapshot)| (*tick, snapshot))
    }

    /// `None` for a part that is a duplicate, too old or damaged, or whose baseline we lack.
    pub fn take(&mut self, part: &Part) -> Option<Arrival> {
        let tick = widen(part.tick, self.latest_tick);
        let nothing = Snapshot::default();
        let repeated = self.whole.contains_key(&tick)
            || self.unfinished.get(&tick).is_some_and(|parts| parts.contains_key(&part.index));
        if repeated || tick + HISTORY < self.latest_tick {
            return None;
        }
        let base = if part.base_age == 0 {
            &nothing
        } else {
            self.whole.get(&tick.checked_sub(part.base_age.into())?)?
        };
        let piece =
            Snapshot::decode(part, base).map(|(keys, snapshot)| Piece { keys, snapshot })?;
        self.latest_tick = self.latest_tick.max(tick);
        let parts = self.unfinished.entry(tick).or_default();
        parts.insert(part.index, piece.clone());

        let start =
            parts.get(&0).filter(|first| *first.keys.start() == 0).cloned().map(|mut start| {
                for next in parts.values().skip(1) {
                    if start.keys.end().checked_add(1) == Some(*next.keys.start()) {
                        start.snapshot.0.extend(next.snapshot.0.iter().cloned());
                        start.keys = 0..=*next.keys.end();
                    }
                }
                start
            });
        if let Some(all) = start.as_ref().filter(|start| *start.keys.end() == Key::MAX) {
            self.unfinished.remove(&tick);
            self.whole.insert(tick, all.snapshot.clone());
        }
        self.whole.retain(|held, _| held + HISTORY >= self.latest_tick);
        if self.unfinished.len() > MOST_UNFINISHED {
            self.unfinished.pop_first();
        }
        Some(Arrival { tick, piece, start })
    }
}
