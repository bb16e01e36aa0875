//! Where fetched levels are kept: an ordinary baked folder for each server, all under one limit. When
//! that is reached, the files that were used longest ago go.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use schemas::{Folder, Hash};

use super::{Needs, Request, megabytes};
use crate::user_files;

pub const CACHE_MEGABYTES: u32 = 2000;
/// What is left free on the disk, in bytes.
const SPARE_BYTES: u64 = 200_000_000;
/// What the smallest file takes of a disk, in bytes.
const BLOCK: u64 = 4096;
/// A folder with no archives is removed once it is this old, and so not about to be filled.
const STALE: Duration = Duration::from_secs(24 * 60 * 60);
const CLAIM_TRIES: u32 = 40;
const CLAIM_PAUSE: Duration = Duration::from_millis(50);
/// What follows the name of a file that is not whole yet.
pub const PART: &str = ".part";

pub struct Cache {
    root: PathBuf,
    /// In bytes.
    limit: u64,
}

/// An archive, or part of one.
pub struct Stored {
    pub path: PathBuf,
    pub name: String,
    pub bytes: u64,
    pub used: SystemTime,
}

impl Stored {
    pub fn is_of(&self, hash: Hash) -> bool {
        self.name.contains(hash.to_hex().as_str())
    }

    pub fn has_extension(&self, extension: &str) -> bool {
        self.name.trim_end_matches(PART).ends_with(extension)
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

/// Those of a baked folder, with its products.
pub fn stored_in(folder: &Folder) -> Vec<Stored> {
    let stored = |entry: fs::DirEntry| {
        let name = entry.file_name().into_string().ok().filter(|name| name.contains(".hb"))?;
        let about = entry.path().metadata().ok().filter(|it| it.is_file())?;
        Some(Stored { path: entry.path(), name, bytes: about.len(), used: about.modified().ok()? })
    };
    entries(folder.path()).chain(entries(&folder.products())).filter_map(stored).collect()
}

/// Keeps other programs from filling a folder, for as long as the file is open. It is `None` if one
/// of them keeps it for long.
pub fn claim(folder: &Folder) -> Result<Option<fs::File>> {
    let file = fs::create_dir_all(folder.cache())
        .and_then(|()| fs::File::create(folder.cache().join("claim")))
        .with_context(|| format!("cannot write to {}", folder.path().display()))?;
    for _ in 0..CLAIM_TRIES {
        match file.try_lock() {
            Err(fs::TryLockError::WouldBlock) => std::thread::sleep(CLAIM_PAUSE),
            locked => return Ok(locked.map(|()| Some(file))?),
        }
    }
    Ok(None)
}

/// Puts a file last in the line to go.
pub fn touch(path: &Path) {
    fs::File::options()
        .write(true)
        .open(path)
        .and_then(|it| it.set_modified(SystemTime::now()))
        .ok();
}

impl Cache {
    pub fn open(megabytes: u32) -> Result<Self> {
        Ok(Self { root: user_files::cache("levels")?, limit: u64::from(megabytes) * 1_000_000 })
    }

    /// All who share one want the same files, so none of them changes its manifest under another.
    pub fn folder(&self, request: &Request, needs: Needs, slot: u32) -> Folder {
        let whose = format!("{} {} {needs:?} {slot}", request.key, request.address);
        Folder::new(self.root.join(&blake3::hash(whose.as_bytes()).to_hex()[..24]))
    }

    fn folders(&self) -> impl Iterator<Item = Folder> + use<> {
        entries(&self.root).map(|entry| Folder::new(entry.path()))
    }

    pub fn stored(&self) -> Vec<Stored> {
        self.folders().flat_map(|folder| stored_in(&folder)).collect()
    }

    /// Refuses a level that could never fit.
    pub fn check(&self, bytes: u64) -> Result<()> {
        ensure!(
            bytes <= self.limit,
            "it takes {}, and the cache may hold {}. --cache-megabytes raises that",
            megabytes(bytes),
            megabytes(self.limit)
        );
        Ok(())
    }

    /// Makes room for so many more bytes, but removes no file that `is_needed`.
    pub fn make_room(&self, bytes: u64, is_needed: impl Fn(&Stored) -> bool) -> Result<()> {
        let size = |file: &Stored| file.bytes.next_multiple_of(BLOCK);
        let (needed, mut others): (Vec<_>, Vec<_>) = self.stored().into_iter().partition(is_needed);
        let mut total = bytes.saturating_add(needed.iter().map(size).sum());
        self.check(total)?;
        others.sort_by_key(|file| std::cmp::Reverse(file.used));
        for file in others {
            total += size(&file);
            if total > self.limit {
                fs::remove_file(file.path).ok();
            }
        }
        self.remove_empty_folders();
        let free = fs4::available_space(&self.root)
            .with_context(|| format!("cannot write to {}", self.root.display()))?;
        ensure!(
            free >= bytes + SPARE_BYTES,
            "it needs {} more, which would fill the disk of {}",
            megabytes(bytes),
            self.root.display()
        );
        Ok(())
    }

    fn remove_empty_folders(&self) {
        for folder in self.folders().filter(|folder| stored_in(folder).is_empty()) {
            let written = folder.path().metadata().and_then(|it| it.modified());
            if written.is_ok_and(|then| then.elapsed().is_ok_and(|age| age > STALE)) {
                fs::remove_dir_all(folder.path()).ok();
            }
        }
    }
}
