//! Keeps each encoded texture, mesh and collision mesh under the hash of all that went into it.
//!
//! An entry is its payload's hash, then the rkyv payload. The cache only saves time, so an entry
//! that cannot be read is built again, and one that cannot be written is not kept.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::SystemTime;

use rkyv::api::high::HighDeserializer;
use rkyv::rancor::BoxedError;
use rkyv::util::AlignedVec;
use schemas::Hash;
use schemas::archive::Storable;

pub struct Cache {
    pub folder: PathBuf,
    pub reads: bool,
    pub writes: bool,
    /// How many lookups missed the cache.
    pub built: AtomicUsize,
}

pub trait Entry:
    Storable<Archived: rkyv::Deserialize<Self, HighDeserializer<BoxedError>>> + Sized
{
}

impl<T: Storable<Archived: rkyv::Deserialize<T, HighDeserializer<BoxedError>>>> Entry for T {}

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

impl Cache {
    /// `encoder` is the fingerprint of the code that `build` runs.
    pub fn get_or_build<T: Entry>(&self, encoder: &str, key: Hash, build: impl FnOnce() -> T) -> T {
        self.get(encoder, key).unwrap_or_else(|| {
            self.built.fetch_add(1, Relaxed);
            let built = build();
            self.put(encoder, key, &built);
            built
        })
    }

    fn path(&self, encoder: &str, key: Hash) -> PathBuf {
        self.folder.join(Key::new(encoder).with(key.as_bytes()).finish().to_hex().as_str())
    }

    pub fn get<T: Entry>(&self, encoder: &str, key: Hash) -> Option<T> {
        let path = self.reads.then(|| self.path(encoder, key))?;
        let mut file = File::options().read(true).write(self.writes).open(path).ok()?;
        let mut hash = [0; 32];
        file.read_exact(&mut hash).ok()?;
        let mut payload = AlignedVec::<16>::new();
        payload.resize(usize::try_from(file.metadata().ok()?.len().checked_sub(32)?).ok()?, 0);
        file.read_exact(&mut payload).ok()?;
        if self.writes {
            // Marks it as recently used.
            file.set_modified(SystemTime::now()).ok();
        }
        (blake3::hash(&payload) == hash).then(|| rkyv::from_bytes(&payload).ok())?
    }

    pub fn put(&self, encoder: &str, key: Hash, entry: &impl Entry) {
        let path = self.path(encoder, key);
        let write = || {
            let payload = rkyv::to_bytes::<BoxedError>(entry).ok()?;
            fs::create_dir_all(&self.folder).ok()?;
            let mut file = File::create(&path).ok()?;
            file.write_all(blake3::hash(&payload).as_bytes())
                .and_then(|()| file.write_all(&payload))
                .ok()
        };
        if self.writes && write().is_none() {
            fs::remove_file(&path).ok();
        }
    }

    /// Evicts the least recently used entries, until at most `limit` bytes are left.
    pub fn trim(&self, limit: u64) {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut entries: Vec<_> = entries
            .filter_map(|entry| {
                Hash::from_hex(entry.file_name().as_encoded_bytes()).ok()?;
                let file = entry.metadata().ok()?;
                Some((file.modified().ok()?, file.len(), entry.path()))
            })
            .collect();
        entries.sort();
        let mut kept = 0;
        for (_, bytes, path) in entries.into_iter().rev() {
            kept += bytes;
            if kept > limit && is_entry(&path) {
                fs::remove_file(path).ok();
            }
        }
    }
}

/// Whether the file is one of our entries. Other tools name their files by hashes too, and the
/// folder may be shared with one.
fn is_entry(path: &Path) -> bool {
    let bytes = fs::read(path).unwrap_or_default();
    bytes.split_first_chunk::<32>().is_some_and(|(hash, payload)| blake3::hash(payload) == *hash)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cache(folder: &tempfile::TempDir) -> Cache {
        Cache { folder: folder.path().into(), reads: true, writes: true, built: 0.into() }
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
