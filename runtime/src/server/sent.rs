//! A snapshot as the server keeps it: the records that every client gets are stored, and encoded against
//! each baseline, only once.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use crate::net::records::{BodyPose, Kind};
use crate::net::snapshot::{self, Changes, Key, Record, Row, Snapshot, rows_of};
use crate::sim::PlayerId;

#[derive(Default)]
pub struct SentSnapshot {
    pub own: Own,
    common: Arc<Snapshot>,
    /// The one common record that it did not get, which is how others see it.
    skipped: Key,
    whole: OnceLock<Snapshot>,
}

/// The records that only one client got.
#[derive(Default)]
pub struct Own {
    /// All but its poses.
    pub records: Snapshot,
    /// Most of a snapshot is these, and most of them are the baseline's. So they lie in one array,
    /// which is quick to copy and to compare.
    pub poses: Vec<(Key, PoseWords)>,
}

/// The words of a [`BodyPose`]'s record.
pub type PoseWords = [i32; BodyPose::WORDS + 1];

impl Own {
    fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        let records = &self.records.0;
        let first_pose = *Kind::Pose.keys().start();
        let (before, after) = records.split_at(records.partition_point(|it| it.0 < first_pose));
        let poses = self.poses.iter().map(|(key, words)| (*key, &words[..]));
        rows_of(before).chain(poses).chain(rows_of(after))
    }
}

/// One tick's common records.
pub struct Common {
    records: Arc<Snapshot>,
    /// By the tick of a baseline.
    changes: BTreeMap<Option<u64>, Changes>,
}

impl Common {
    pub fn new(mut records: Vec<(Key, Record)>) -> Self {
        records.sort_unstable_by_key(|(key, _)| *key);
        Self { records: Arc::new(Snapshot(records)), changes: BTreeMap::new() }
    }

    /// Returns a player's snapshot, and the bytes of its parts against a baseline.
    pub fn send(
        &mut self,
        (player, own): (PlayerId, Own),
        (base_tick, base): (Option<u64>, &SentSnapshot),
    ) -> (SentSnapshot, Vec<Vec<u8>>) {
        let skipped = Kind::Other.key(player.into());
        let common =
            self.changes.entry(base_tick).or_insert_with(|| self.records.changes(&base.common));
        let own_changes = Changes::between(base.own.rows(), own.rows());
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
            let own = self.own.rows().map(|(key, words)| (key, Record::new(words)));
            let mut records = Vec::from_iter(own.chain(common.cloned()));
            records.sort_unstable_by_key(|(key, _)| *key);
            Snapshot(records)
        })
    }
}
