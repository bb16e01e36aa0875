//! Keeps what is slow to make, such as an encoded asset or a product, under the hash of all that
//! went into it.
//!
//! The cache only saves time, so an entry that cannot be read is built again, and one that cannot be
//! written is not kept.

mod ahead;
mod entry;
mod shared;

use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::SystemTime;

pub use ahead::Ahead;
use rkyv::api::high::HighDeserializer;
use rkyv::rancor::BoxedError;
use schemas::Hash;
use schemas::archive::Storable;
pub use shared::{SharedCache, Url};

#[derive(Default)]
pub struct Cache {
    pub folder: PathBuf,
    pub reads: bool,
    pub writes: bool,
    /// How many lookups missed the cache.
    pub built: AtomicUsize,
    pub shared: Option<Arc<SharedCache>>,
    pub ahead: Arc<Ahead>,
}

pub trait Entry:
    Storable<Archived: rkyv::Deserialize<Self, HighDeserializer<BoxedError>>> + Send + Sized + 'static
{
}

impl<T: Storable<Archived: rkyv::Deserialize<T, HighDeserializer<BoxedError>>> + Send + 'static>
    Entry for T
{
}

/// Hashes parts into a key. Each is prefixed with its length, so boundaries are unambiguous.
#[derive(Clone)]
pub struct Key(blake3::Hasher);

impl Key {
    pub fn new(stage: &str) -> Self {
        Self(blake3::Hasher::new()).with(stage.as_bytes())
    }

    pub fn with<T: bytemuck::NoUninit>(mut self, items: &[T]) -> Self {
        self.0.update(&(items.len() as u64).to_le_bytes()).update(bytemuck::cast_slice(items));
        self
    }

    pub fn finish(&self) -> Hash {
        self.0.finalize()
    }
}

/// `encoder` is the fingerprint of the code that makes the entry.
fn name_of(encoder: &str, key: Hash) -> Hash {
    Key::new(encoder).with(key.as_bytes()).finish()
}

impl Cache {
    /// For an entry that follows from its key alone, and so may be shared.
    pub fn get_or_build<T: Entry>(&self, encoder: &str, key: Hash, build: impl FnOnce() -> T) -> T {
        let prepared = self.ahead.take(name_of(encoder, key));
        let (entry, is_new) = prepared.unwrap_or_else(|| self.obtain(encoder, key, build));
        if is_new {
            self.built.fetch_add(1, Relaxed);
            self.put(encoder, key, &entry);
        }
        self.share(encoder, key, is_new);
        entry
    }

    /// Has the entry ready for [`Self::get_or_build`].
    pub fn prepare<T: Entry>(&self, encoder: &str, key: Hash, build: impl FnOnce() -> T) {
        // With a shared cache, the stage fetches all that it needs at once.
        if self.shared.is_none() || !self.reads {
            self.ahead.prepare(name_of(encoder, key), || self.obtain(encoder, key, build));
        }
    }

    /// Also returns whether it had to be built.
    fn obtain<T: Entry>(&self, encoder: &str, key: Hash, build: impl FnOnce() -> T) -> (T, bool) {
        self.get(encoder, key).map_or_else(|| (build(), true), |entry| (entry, false))
    }

    /// Gets from the shared cache whichever of these it has and this one lacks.
    pub fn fetch(&self, encoder: &str, keys: impl IntoIterator<Item = Hash>) {
        if let Some(shared) = self.shared.as_ref().filter(|_| self.reads) {
            let entries = keys.into_iter().map(|key| self.locate(encoder, key));
            shared.fetch(entries.filter(|(_, path)| !path.exists()));
        }
    }

    /// Sends an entry to the shared cache, in the background.
    pub fn share(&self, encoder: &str, key: Hash, is_new: bool) {
        if let Some(shared) = &self.shared {
            shared.offer(self.locate(encoder, key), is_new);
        }
    }

    fn locate(&self, encoder: &str, key: Hash) -> (Hash, PathBuf) {
        let name = name_of(encoder, key);
        (name, self.folder.join(name.to_hex().as_str()))
    }

    pub fn get<T: Entry>(&self, encoder: &str, key: Hash) -> Option<T> {
        let (name, path) = self.reads.then(|| self.locate(encoder, key))?;
        let file = File::options().read(true).write(self.writes).open(path).ok()?;
        if self.writes {
            // Marks it as recently used.
            file.set_modified(SystemTime::now()).ok();
        }
        rkyv::from_bytes(&entry::read(&file, name)?).ok()
    }

    pub fn put(&self, encoder: &str, key: Hash, entry: &impl Entry) {
        let (name, path) = self.locate(encoder, key);
        let write = || entry::write(&path, name, &rkyv::to_bytes::<BoxedError>(entry).ok()?).ok();
        if self.writes && write().is_none() {
            fs::remove_file(&path).ok();
        }
    }

    /// Evicts the least recently used entries, until at most `limit` bytes are left.
    pub fn trim(&self, limit: u64) {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut entries: Vec<_> = entries
            .filter_map(|entry| {
                let name = Hash::from_hex(entry.file_name().as_encoded_bytes()).ok()?;
                let file = entry.metadata().ok()?;
                Some((file.modified().ok()?, file.len(), entry.path(), *name.as_bytes()))
            })
            .collect();
        entries.sort();
        let mut kept = 0;
        for (_, bytes, path, name) in entries.into_iter().rev() {
            kept += bytes;
            if kept > limit && entry::is_ours(&path, name.into()) {
                fs::remove_file(path).ok();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cache(folder: &tempfile::TempDir) -> Cache {
        Cache { folder: folder.path().into(), reads: true, writes: true, ..Cache::default() }
    }

    #[test]
    fn a_damaged_entry_is_built_again() {
        let folder = tempfile::tempdir().unwrap();
        let cache = cache(&folder);
        let key = Key::new("a").finish();
        cache.get_or_build("code", key, || vec![1u8; 100]);
        assert_eq!(cache.get_or_build("code", key, || vec![2u8]), [1; 100]);

        let entry = folder.path().read_dir().unwrap().next().unwrap().unwrap().path();
        let mut bytes = fs::read(&entry).unwrap();
        bytes[50] ^= 1;
        fs::write(&entry, &bytes).unwrap();
        assert_eq!(cache.get_or_build("code", key, || vec![3u8]), [3]);
        fs::write(&entry, &bytes[..10]).unwrap();
        assert_eq!(cache.get_or_build("code", key, || vec![4u8]), [4]);
        assert_eq!(cache.get_or_build("code", key, || vec![5u8]), [4]);
    }

    #[test]
    fn an_entry_does_not_outlive_its_encoders_code() {
        let folder = tempfile::tempdir().unwrap();
        let cache = cache(&folder);
        let key = Key::new("a").finish();
        cache.get_or_build("old", key, || vec![1u8]);
        assert_eq!(cache.get_or_build("new", key, || vec![2u8]), [2]);
    }

    #[test]
    fn trimming_keeps_what_was_used_last() {
        let folder = tempfile::tempdir().unwrap();
        let cache = cache(&folder);
        let [old, new] = ["old", "new"].map(|name| Key::new(name).finish());
        cache.get_or_build("code", old, || vec![1u8; 1000]);
        cache.get_or_build("code", new, || vec![1u8; 1000]);
        for entry in folder.path().read_dir().unwrap() {
            File::options()
                .write(true)
                .open(entry.unwrap().path())
                .unwrap()
                .set_modified(SystemTime::UNIX_EPOCH)
                .unwrap();
        }
        cache.get_or_build("code", old, Vec::<u8>::new);

        let foreign = folder.path().join(Key::new("foreign").finish().to_hex().as_str());
        fs::write(&foreign, [7; 100]).unwrap();
        File::open(&foreign).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();

        cache.trim(1500);
        assert!(foreign.exists());
        assert_eq!(cache.get_or_build("code", old, Vec::<u8>::new).len(), 1000);
        assert_eq!(cache.get_or_build("code", new, Vec::<u8>::new).len(), 0);
    }
}
