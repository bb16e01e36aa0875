//! Tells whether a file or a folder has changed, reading it only when its metadata cannot say.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use schemas::manifest::FileName;
use serde::{Deserialize, Serialize};

/// Some file systems keep times only this finely, so a file younger than this may change without
/// its times changing.
const COARSEST_CLOCK: Duration = Duration::from_secs(2);

/// A file's state at one moment, which may be that it was absent.
#[derive(Serialize, Deserialize)]
pub struct FileFingerprint {
    pub path: PathBuf,
    /// While this matches, the file need not be read.
    signature: Option<Signature>,
    hash: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, PartialEq)]
pub struct Signature {
    bytes: u64,
    modified: SystemTime,
    /// The ctime on Unix. Unlike `modified`, no copy or checkout can set it back.
    pub changed: SystemTime,
}

impl Signature {
    pub fn of(path: &Path) -> Option<Self> {
        let file = path.metadata().ok().filter(fs::Metadata::is_file)?;
        let modified = file.modified().ok()?;
        #[cfg(unix)]
        let changed = {
            use std::os::unix::fs::MetadataExt;
            SystemTime::UNIX_EPOCH
                + Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec() as u32)
        };
        #[cfg(not(unix))]
        let changed = modified;
        Some(Self { bytes: file.len(), modified, changed })
    }
}

fn hash(path: &Path) -> Option<String> {
    let file = path.is_file().then(|| fs::File::open(path).ok())??;
    Some(blake3::Hasher::new().update_reader(file).ok()?.finalize().to_string())
}

/// A hash of the names in a folder.
pub fn listing(folder: &Path) -> String {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.file_name()).collect();
    names.sort();
    blake3::hash(format!("{names:?}").as_bytes()).to_string()
}

impl FileFingerprint {
    pub fn of(path: PathBuf) -> Self {
        let settled =
            |file: &Signature| file.changed.elapsed().is_ok_and(|age| age > COARSEST_CLOCK);
        Self { signature: Signature::of(&path).filter(settled), hash: hash(&path), path }
    }

    /// The fingerprint of an archive, which is never written in place and whose hash is known.
    pub fn of_archive(folder: &Path, name: &FileName) -> Self {
        let path = folder.join(name.as_str());
        Self { signature: Signature::of(&path), hash: Some(name.hash().to_string()), path }
    }

    pub fn holds(&self) -> bool {
        (self.signature.is_some() && self.signature == Signature::of(&self.path))
            || self.hash == hash(&self.path)
    }
}
