//! Entries that are built before a stage asks for them, while Blender is still reading the scene.

use std::any::Any;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use schemas::Hash;

/// It is locked while its entry is being built.
type Slot = Arc<Mutex<Option<Box<dyn Any + Send>>>>;

#[derive(Default)]
pub struct Ahead(Mutex<HashMap<Hash, Slot>>);

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Ahead {
    /// Runs `build`, unless it has been run for that name or a stage has got there first.
    pub fn prepare<T: Any + Send>(&self, name: Hash, build: impl FnOnce() -> T) {
        let slot = Slot::default();
        let mut entry = lock(&slot);
        if Arc::ptr_eq(lock(&self.0).entry(name).or_insert_with(|| slot.clone()), &slot) {
            *entry = Some(Box::new(build()));
        }
    }

    /// Waits for the entry if it is being built.
    pub fn take<T: Any>(&self, name: Hash) -> Option<T> {
        let slot = lock(&self.0).entry(name).or_default().clone();
        let entry = lock(&slot).take()?;
        entry.downcast().ok().map(|entry| *entry)
    }
}
