//! Memory that holds an archive, and behind it the [deltas](crate::delta) that borrow from it.
//!
//! An archive's pointers are 32-bit offsets, so they reach only within one allocation.

use std::collections::BTreeMap;
use std::io;
use std::ops::{Deref, Range};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use memmap2::{MmapMut, MmapRaw};

/// The room for deltas, in bytes. A page costs nothing until it is written.
pub const ROOM: usize = 128 << 20;
const ALIGNMENT: usize = 16;

struct Arena {
    pages: MmapRaw,
    /// The start and the end of each block that is in use.
    used: Mutex<BTreeMap<usize, usize>>,
}

/// Bytes in an arena, which never change once it is made.
pub struct Block {
    arena: Arc<Arena>,
    range: Range<usize>,
    /// The block that this one points into.
    _base: Option<Arc<Block>>,
}

impl Arena {
    fn used(&self) -> MutexGuard<'_, BTreeMap<usize, usize>> {
        self.used.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes the first gap that is long enough.
    fn take(&self, length: usize) -> Option<Range<usize>> {
        let mut used = self.used();
        let mut start = 0;
        for (next, end) in used.iter() {
            if start + length <= *next {
                break;
            }
            start = end.next_multiple_of(ALIGNMENT);
        }
        let range = Some(start..start + length).filter(|range| range.end <= self.pages.len())?;
        used.insert(range.start, range.end);
        Some(range)
    }
}

impl Block {
    /// A copy of `bytes`, at the start of a new arena.
    pub fn base(bytes: &[u8]) -> io::Result<Self> {
        let size = (bytes.len() + ROOM).min(i32::MAX as usize).max(bytes.len());
        let mut pages = MmapMut::map_anon(size)?;
        #[cfg(target_os = "linux")]
        pages.advise(memmap2::Advice::HugePage).ok();
        pages[..bytes.len()].copy_from_slice(bytes);
        let used = Mutex::new(BTreeMap::from([(0, bytes.len())]));
        let arena = Arc::new(Arena { pages: pages.into(), used });
        Ok(Self { arena, range: 0..bytes.len(), _base: None })
    }

    /// A copy of `bytes` in the arena of `base`, unless that is full. `edit` is given the copy, and how
    /// far behind the start of `base` it lies.
    #[expect(unsafe_code, reason = "filling one part of an allocation while others are read")]
    pub fn behind(
        base: &Arc<Self>,
        bytes: &[u8],
        edit: impl FnOnce(&mut [u8], isize),
    ) -> Option<Self> {
        let arena = base.arena.clone();
        let range = arena.take(bytes.len().max(1))?;
        // SAFETY: the range lies within the pages, and no other block has any of it.
        let copy = unsafe {
            std::slice::from_raw_parts_mut(arena.pages.as_mut_ptr().add(range.start), bytes.len())
        };
        copy.copy_from_slice(bytes);
        edit(copy, range.start as isize - base.range.start as isize);
        Some(Self {
            range: range.start..range.start + bytes.len(),
            arena,
            _base: Some(base.clone()),
        })
    }
}

impl Deref for Block {
    type Target = [u8];

    #[inline]
    #[expect(unsafe_code, reason = "reading one part of an allocation while others are filled")]
    fn deref(&self) -> &[u8] {
        // SAFETY: the range lies within the pages, and nothing writes to it while this block lives.
        unsafe {
            std::slice::from_raw_parts(
                self.arena.pages.as_ptr().add(self.range.start),
                self.range.len(),
            )
        }
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        self.arena.used().remove(&self.range.start);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_takes_the_place_of_one_that_was_dropped_and_never_that_of_one_in_use() {
        let base = Arc::new(Block::base(&[1; 20]).unwrap());
        let add = |byte, length| Block::behind(&base, &vec![byte; length], |_, _| ());
        let [first, second] = [2, 3].map(|byte| add(byte, 40).unwrap());
        assert_eq!([first.range.start, second.range.start], [32, 80]);
        drop(first);
        let [long, short] = [(4, 49), (5, 48)].map(|(byte, length)| add(byte, length).unwrap());
        assert_eq!([long.range.start, short.range.start], [128, 32]);
        assert_eq!((&base[..], &second[..]), (&[1; 20][..], &[3; 40][..]));
        assert!(add(6, ROOM).is_none());
    }
}
