//! Lists of neighbours, and sets that are joined.

use ena::unify::{InPlaceUnificationTable, UnifyKey};

/// A list for each number, all in one array.
pub struct Lists<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T> Lists<T> {
    #[inline]
    pub fn of(&self, number: usize) -> &[T] {
        &self.items[self.starts[number] as usize..self.starts[number + 1] as usize]
    }
}

impl<T, L: IntoIterator<Item = T>> FromIterator<L> for Lists<T> {
    fn from_iter<I: IntoIterator<Item = L>>(lists: I) -> Self {
        let mut all = Self { starts: vec![0], items: Vec::new() };
        for list in lists {
            all.items.extend(list);
            all.starts.push(all.items.len() as u32);
        }
        all
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Member(u32);

impl UnifyKey for Member {
    type Value = ();

    fn index(&self) -> u32 {
        self.0
    }

    fn from_index(index: u32) -> Self {
        Self(index)
    }

    fn tag() -> &'static str {
        "Member"
    }
}

/// Joins the two members of each pair. Returns the set of each of `count` members, and how many
/// sets there are. They are numbered in the order of their first members.
pub fn components(
    count: usize,
    pairs: impl IntoIterator<Item = (usize, usize)>,
) -> (Vec<u32>, usize) {
    let mut sets = InPlaceUnificationTable::<Member>::new();
    let members: Vec<_> = (0..count).map(|_| sets.new_key(())).collect();
    for (a, b) in pairs {
        sets.union(members[a], members[b]);
    }
    let mut numbers = vec![None; count];
    let mut total = 0;
    let number = |member| {
        *numbers[sets.find(member).0 as usize].get_or_insert_with(|| {
            total += 1;
            total - 1
        })
    };
    (members.into_iter().map(number).collect(), total as usize)
}
