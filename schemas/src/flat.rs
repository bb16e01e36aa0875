//! Bulk data: arrays of plain structs that are read straight out of an archive.

use std::marker::PhantomData;
use std::ops::Deref;

use bytemuck::Pod;

/// An array of `T`, a struct of 32-bit fields. It is archived as raw `u32` words, so validating its
/// structure costs nothing and reading it needs no conversion.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, PartialEq)]
pub struct Flat<T> {
    words: Vec<u32>,
    item: PhantomData<T>,
}

impl<T> Default for Flat<T> {
    fn default() -> Self {
        Self { words: Vec::new(), item: PhantomData }
    }
}

impl<T: Pod> From<Vec<T>> for Flat<T> {
    fn from(items: Vec<T>) -> Self {
        const { assert!(align_of::<T>() == 4 && size_of::<T>() > 0) };
        Self { words: bytemuck::cast_vec(items), item: PhantomData }
    }
}

impl<T: Pod> Flat<T> {
    #[doc(hidden)]
    pub fn append(&mut self, items: &[T]) {
        self.words.extend(bytemuck::cast_slice::<_, u32>(items));
    }
}

impl<T: Pod> FromIterator<T> for Flat<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Vec::from_iter(items).into()
    }
}

impl<T: Pod> Deref for Flat<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        whole_items(&self.words)
    }
}

impl<T: Pod> Deref for ArchivedFlat<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        whole_items(bytemuck::cast_slice(self.words.as_slice()))
    }
}

/// A damaged array may end in part of an item, which is left out.
fn whole_items<T: Pod>(words: &[u32]) -> &[T] {
    let spare = words.len() % (size_of::<T>() / 4);
    bytemuck::cast_slice(&words[..words.len() - spare])
}
