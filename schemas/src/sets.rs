//! Disjoint sets of numbers, for the crates that work out slow products.

use ena::unify::{InPlaceUnificationTable, UnifyKey};

#[derive(Clone, Copy, Debug, PartialEq)]
struct Member(u32);

impl UnifyKey for Member {
    type Value = ();

    #[inline]
    fn index(&self) -> u32 {
        self.0
    }

    #[inline]
    fn from_index(index: u32) -> Self {
        Self(index)
    }

    fn tag() -> &'static str {
        "member"
    }
}

/// For each number below `count`, that of its set once the `pairs` are joined. Sets are numbered in
/// the order of their first members.
pub fn components(count: usize, pairs: impl Iterator<Item = (u32, u32)>) -> Vec<u32> {
    let mut table = InPlaceUnificationTable::<Member>::new();
    for _ in 0..count {
        table.new_key(());
    }
    for (a, b) in pairs {
        table.union(Member(a), Member(b));
    }
    let mut numbers = vec![None; count];
    let mut next = 0..;
    let number = |member| {
        let root = table.find(Member(member)).0 as usize;
        *numbers[root].get_or_insert_with(|| next.next().unwrap_or_default())
    };
    (0..count as u32).map(number).collect()
}
