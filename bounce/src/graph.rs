//! Lists of neighbours, and sets that are joined.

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

/// The set of each of `count` members once the `pairs` are joined, and how many sets there are.
pub fn components(
    count: usize,
    pairs: impl IntoIterator<Item = (usize, usize)>,
) -> (Vec<u32>, usize) {
    let pairs = pairs.into_iter().map(|(a, b)| (a as u32, b as u32));
    let numbers = schemas::sets::components(count, pairs);
    let total = numbers.iter().max().map_or(0, |last| *last as usize + 1);
    (numbers, total)
}
