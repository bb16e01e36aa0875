//! An entry's file: a hash of its name and its payload, and then the rkyv payload.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use rkyv::util::AlignedVec;
use schemas::Hash;

/// With the name in it, an entry cannot pass for another.
fn hasher(name: Hash) -> blake3::Hasher {
    blake3::Hasher::new_keyed(name.as_bytes())
}

/// The payload, if it is whole.
pub fn read(mut file: &File, name: Hash) -> Option<AlignedVec> {
    let mut hash = [0; 32];
    file.read_exact(&mut hash).ok()?;
    let mut payload = AlignedVec::new();
    payload.resize(usize::try_from(file.metadata().ok()?.len().checked_sub(32)?).ok()?, 0);
    file.read_exact(&mut payload).ok()?;
    (hasher(name).update(&payload).finalize() == hash).then_some(payload)
}

pub fn write(path: &Path, name: Hash, payload: &[u8]) -> io::Result<()> {
    fs::create_dir_all(crate::paths::folder_of(path))?;
    let mut file = File::create(path)?;
    file.write_all(hasher(name).update(payload).finalize().as_bytes())?;
    file.write_all(payload)
}

pub fn is_whole(path: &Path, name: Hash) -> bool {
    has_hash(path, hasher(name)).unwrap_or(false)
}

/// Whether the file is an entry of this version or of version 1, whose hash has no name in it. Other
/// tools name their files by hashes too, and the folder may be shared with one.
pub fn is_ours(path: &Path, name: Hash) -> bool {
    is_whole(path, name) || has_hash(path, blake3::Hasher::new()).unwrap_or(false)
}

fn has_hash(path: &Path, mut hasher: blake3::Hasher) -> io::Result<bool> {
    let mut file = File::open(path)?;
    let mut hash = [0; 32];
    file.read_exact(&mut hash)?;
    Ok(hasher.update_reader(file)?.finalize() == hash)
}
