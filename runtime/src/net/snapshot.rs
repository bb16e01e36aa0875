//! One client's snapshot of one tick, as keyed records of 32-bit words, and its delta encoding.
//!
//! A part starts with the first key that it covers. Each record that differs from the base's then
//! has: the step from the key before; a mask, which is zero for a record that is gone and otherwise
//! one plus a bit for each word that changed; and the change in each such word. All are varints.
//! The part covers the keys up to its last record's, and the last part covers the rest.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::packet::Part;
use super::wire::{Reader, put_signed, put_varint};
use crate::replication::{self, Replicated};

pub type Key = u32;
/// Words past the end read as zero, so trailing zeros are trimmed. Snapshots share records.
#[derive(Clone, Debug, Default)]
pub struct Record(Arc<[i32]>);

impl PartialEq for Record {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

/// The longest record. Each word takes one bit of a delta's mask.
pub const MOST_WORDS: usize = 63;

impl Record {
    pub fn new(words: &[i32]) -> Self {
        let used =
            words.iter().take(MOST_WORDS).rposition(|word| *word != 0).map_or(0, |last| last + 1);
        Self(words[..used].into())
    }

    pub(crate) fn of(value: &impl Replicated) -> Self {
        Self::new(&replication::encode::<MOST_WORDS>(value))
    }

    pub(crate) fn as_slice(&self) -> &[i32] {
        &self.0
    }

    pub fn words<const N: usize>(&self) -> [i32; N] {
        std::array::from_fn(|at| self.word(at))
    }

    pub fn word(&self, at: usize) -> i32 {
        self.0.get(at).copied().unwrap_or(0)
    }
}

/// Records, sorted by key.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snapshot(pub Vec<(Key, Record)>);

impl Snapshot {
    pub fn get(&self, key: Key) -> Option<&Record> {
        self.0.binary_search_by_key(&key, |(key, _)| *key).ok().map(|at| &self.0[at].1)
    }

    pub fn within(&self, keys: RangeInclusive<Key>) -> &[(Key, Record)] {
        let from = &self.0[self.0.partition_point(|(key, _)| key < keys.start())..];
        &from[..from.partition_point(|(key, _)| key <= keys.end())]
    }

    /// Delta-encodes against `base`, and returns the bytes of each part.
    pub fn encode(&self, base: &Self) -> Vec<Vec<u8>> {
        parts(self.changes(base).iter())
    }

    pub(crate) fn changes(&self, base: &Self) -> Changes {
        Changes::between(rows_of(&base.0), rows_of(&self.0))
    }

    /// Decodes a part against `base`. Returns the keys that it covers, and every record among them.
    pub fn decode(part: &Part, base: &Self) -> Option<(RangeInclusive<Key>, Self)> {
        let mut bytes = Reader(&part.records);
        let first = Key::try_from(bytes.varint()?).ok()?;
        let mut key = first;
        let mut records = Vec::new();
        let mut old = base.within(first..=Key::MAX).iter().cloned().peekable();
        let mut least_step = 0;
        while !bytes.0.is_empty() {
            key = key
                .checked_add(bytes.varint().filter(|step| *step >= least_step)?.try_into().ok()?)?;
            least_step = 1;
            records.extend(std::iter::from_fn(|| old.next_if(|(each, _)| *each < key)));
            let mut words =
                old.next_if(|(each, _)| *each == key).unwrap_or_default().1.words::<MOST_WORDS>();
            if let Some(mask) = bytes.varint()?.checked_sub(1) {
                for (_, word) in words.iter_mut().enumerate().filter(|(at, _)| mask >> at & 1 == 1)
                {
                    *word = word.wrapping_add(bytes.signed()?);
                }
                records.push((key, Record::new(&words)));
            }
        }
        if part.index.checked_add(1)? == part.count {
            records.extend(old);
            key = Key::MAX;
        }
        Some((first..=key, Self(records)))
    }
}

/// Each record that differs from a base's, encoded but for its key.
pub(crate) struct Changes {
    /// Each key, and where its bytes end.
    ends: Vec<(Key, usize)>,
    bytes: Vec<u8>,
}

/// A record with its key, wherever its words are kept.
pub(crate) type Row<'a> = (Key, &'a [i32]);

pub(crate) fn rows_of(records: &[(Key, Record)]) -> impl Iterator<Item = Row<'_>> {
    records.iter().map(|(key, record)| (*key, record.as_slice()))
}

impl Changes {
    /// Both are in the order of their keys.
    pub fn between<'a>(
        old: impl Iterator<Item = Row<'a>>,
        new: impl Iterator<Item = Row<'a>>,
    ) -> Self {
        let mut changes = Self { ends: Vec::with_capacity(128), bytes: Vec::with_capacity(1024) };
        let mut old = old.peekable();
        for (key, words) in new {
            while let Some((gone, _)) = old.next_if(|(each, _)| *each < key) {
                changes.remove(gone);
            }
            match old.next_if(|(each, _)| *each == key) {
                Some((_, before)) if std::ptr::eq(before, words) || before == words => {}
                before => changes.put(key, before.map_or(&[], |(_, it)| it), words),
            }
        }
        for (gone, _) in old {
            changes.remove(gone);
        }
        changes
    }

    fn remove(&mut self, key: Key) {
        self.bytes.push(0);
        self.ends.push((key, self.bytes.len()));
    }

    fn put(&mut self, key: Key, old: &[i32], new: &[i32]) {
        let word = |of: &[i32], at: usize| of.get(at).copied().unwrap_or(0);
        let change = |at: usize| word(new, at).wrapping_sub(word(old, at));
        let words = 0..new.len().max(old.len());
        let mut mask = words.fold(0, |mask, at| mask | u64::from(change(at) != 0) << at);
        put_varint(&mut self.bytes, 1 + mask);
        while mask != 0 {
            put_signed(&mut self.bytes, change(mask.trailing_zeros() as usize));
            mask &= mask - 1;
        }
        self.ends.push((key, self.bytes.len()));
    }

    pub fn iter(&self) -> impl Iterator<Item = (Key, &[u8])> {
        let mut start = 0;
        self.ends
            .iter()
            .map(move |&(key, end)| (key, &self.bytes[std::mem::replace(&mut start, end)..end]))
    }
}

/// Puts changes, which come in the order of their keys, into parts.
pub(crate) fn parts<'a>(changes: impl Iterator<Item = (Key, &'a [u8])>) -> Vec<Vec<u8>> {
    let mut parts = Vec::new();
    let mut part = Vec::with_capacity(Part::MOST_RECORD_BYTES);
    let mut last = 0;
    put_varint(&mut part, 0);
    for (key, change) in changes {
        let start = part.len();
        put_varint(&mut part, (key - last).into());
        if part.len() + change.len() > Part::MOST_RECORD_BYTES {
            part.truncate(start);
            parts.push(std::mem::replace(&mut part, Vec::with_capacity(Part::MOST_RECORD_BYTES)));
            put_varint(&mut part, u64::from(last) + 1);
            put_varint(&mut part, (key - last - 1).into());
        }
        part.extend_from_slice(change);
        last = key;
    }
    parts.push(part);
    parts
}
