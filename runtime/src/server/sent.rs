//! A snapshot as the server keeps it: the records that every client gets are stored, and encoded against
//! each baseline, only once.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use crate::net::records::Kind;
use crate::net::snapshot::{self, Changes, Key, Snapshot};
use crate::sim::PlayerId;

#[derive(Default)]
pub struct SentSnapshot {
    /// The records that only this client got.
    pub own: Snapshot,
    common: Arc<Snapshot>,
    /// The one common record that it did not get, which is how others see it.
    skipped: Key,
    whole: OnceLock<Snapshot>,
}

/// One tick's common records.
pub struct Common {
    records: Arc<Snapshot>,
    /// By the tick of a baseline.
    changes: BTreeMap<Option<u64>, Changes>,
}

impl Common {
    pub fn new(mut records: Vec<(Key, snapshot::Record)>) -> Self {
        records.sort_unstable_by_key(|(key, _)| *key);
        Self { records: Arc::new(Snapshot(records)), changes: BTreeMap::new() }
    }

    /// Returns a player's snapshot, and the bytes of its parts against a baseline.
    pub fn send(
        &mut self,
        (player, own): (PlayerId, Snapshot),
        (base_tick, base): (Option<u64>, &SentSnapshot),
    ) -> (SentSnapshot, Vec<Vec<u8>>) {
        let skipped = Kind::Other.key(player.into());
        let common =
            self.changes.entry(base_tick).or_insert_with(|| self.records.changes(&base.common));
        let own_changes = own.changes(&base.own);
        let mut common = common.iter().filter(|(key, _)| *key != skipped).peekable();
        let mut own_changes = own_changes.iter().peekable();
        let merged = std::iter::from_fn(|| match own_changes.peek() {
            Some((next, _)) => common.next_if(|(key, _)| key < next).or_else(|| own_changes.next()),
            None => common.next(),
        });
        let parts = snapshot::parts(merged);
        (SentSnapshot { own, common: self.records.clone(), skipped, whole: OnceLock::new() }, parts)
    }
}

impl SentSnapshot {
    /// As its client has it.
    pub fn whole(&self) -> &Snapshot {
        self.whole.get_or_init(|| {
            let common = self.common.0.iter().filter(|(key, _)| *key != self.skipped);
            let mut records = Vec::from_iter(self.own.0.iter().chain(common).cloned());
            records.sort_unstable_by_key(|(key, _)| *key);
            Snapshot(records)
        })
    }
}
