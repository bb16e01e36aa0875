//! The files on which a bake's result depends, including ones that are missing.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::fingerprint::Signature;
#[doc(hidden)]
pub use crate::paths::notes_of;

/// How many levels of subfolders of a cache folder are tracked.
const FOLDER_DEPTH: u32 = 3;

/// Each file's signature from when it was first noted. Modification times alone would miss a file
/// that is deleted, or that is moved into place with its folder.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    files: BTreeMap<PathBuf, Option<Signature>>,
    /// The folders whose listing matters, so that a new file in one is a change.
    pub(crate) folders: BTreeSet<PathBuf>,
    incomplete: bool,
}

impl Inputs {
    pub fn insert(&mut self, path: PathBuf) {
        self.files.entry(path).or_insert_with_key(|path| Signature::of(path));
    }

    /// Notes a folder and its contents.
    pub(crate) fn insert_folder(&mut self, folder: &Path) {
        let mut waiting = vec![(folder.to_owned(), FOLDER_DEPTH)];
        while let Some((folder, depth)) = waiting.pop() {
            for path in folder.read_dir().into_iter().flatten().flatten().map(|each| each.path()) {
                if !path.is_dir() {
                    self.insert(path);
                } else if depth > 0 {
                    waiting.push((path, depth - 1));
                }
            }
            self.insert(folder.clone());
            self.folders.insert(folder);
        }
    }

    /// Notes that a file is read whose path is not known.
    pub(crate) fn insert_unknown(&mut self) {
        self.incomplete = true;
    }

    /// Whether every file that is read is known. If not, no bake can be taken as fresh.
    #[doc(hidden)]
    pub fn is_complete(&self) -> bool {
        !self.incomplete
    }

    pub fn merge(&mut self, later: Self) {
        for (path, noted) in later.files {
            self.files.entry(path).or_insert(noted);
        }
        self.folders.extend(later.folders);
        self.incomplete |= later.incomplete;
    }

    #[cfg(feature = "python")]
    pub(crate) fn without(&self, file: &Path) -> Self {
        let mut rest = self.clone();
        rest.files.remove(file);
        rest
    }

    pub fn iter(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.keys()
    }

    pub fn contains(&self, path: &Path) -> bool {
        self.files.contains_key(path)
    }

    /// Whether any input was written since `moment`, or differs from its noted signature.
    pub fn changed_since(&self, moment: SystemTime) -> bool {
        // A time in the future is a wrong clock, not a change.
        let is_recent = |time| (moment..=SystemTime::now()).contains(&time);
        self.files.iter().any(|(path, noted)| {
            let now = Signature::of(path);
            now != *noted || now.is_some_and(|file| is_recent(file.changed))
        })
    }
}

impl Extend<PathBuf> for Inputs {
    fn extend<I: IntoIterator<Item = PathBuf>>(&mut self, paths: I) {
        for path in paths {
            self.insert(path);
        }
    }
}

impl FromIterator<PathBuf> for Inputs {
    fn from_iter<I: IntoIterator<Item = PathBuf>>(paths: I) -> Self {
        let mut inputs = Self::default();
        inputs.extend(paths);
        inputs
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_comes_goes_or_is_replaced_has_changed() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("wood.png");
        let never = SystemTime::now() + std::time::Duration::from_secs(3600);
        let absent = Inputs::from_iter([file.clone()]);
        std::fs::write(&file, "").unwrap();
        let present = Inputs::from_iter([file.clone()]);
        assert!(absent.changed_since(never) && !present.changed_since(never));
        assert!(present.changed_since(SystemTime::UNIX_EPOCH));
        std::fs::write(&file, "another").unwrap();
        assert!(present.changed_since(never));
        std::fs::remove_file(&file).unwrap();
        assert!(present.changed_since(never) && !absent.changed_since(never));
    }
}
