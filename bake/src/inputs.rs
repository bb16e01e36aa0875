//! The files on which a verdict depends, absent ones too.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::stamp::Signature;

/// Each with whether it was there when it was first noted, since a deletion leaves no time behind.
#[derive(Debug, Default)]
pub struct Inputs(BTreeMap<PathBuf, bool>);

impl Inputs {
    pub fn insert(&mut self, path: PathBuf) {
        self.0.entry(path).or_insert_with_key(|path| path.exists());
    }

    pub fn merge(&mut self, later: Self) {
        for (path, was_there) in later.0 {
            self.0.entry(path).or_insert(was_there);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.keys()
    }

    pub fn contains(&self, path: &Path) -> bool {
        self.0.contains_key(path)
    }

    /// Whether one has been written since `moment`, or has come or gone since it was noted.
    pub fn changed_since(&self, moment: SystemTime) -> bool {
        // A time in the future is a wrong clock, not a change.
        let is_recent = |time| (moment..=SystemTime::now()).contains(&time);
        self.0.iter().any(|(path, was_there)| {
            // A folder of scenes has no signature, and is modified when a scene is added.
            let written = Signature::of(path).map(|file| file.changed);
            let written = written.or_else(|| path.metadata().ok()?.modified().ok());
            written.is_some() != *was_there || written.is_some_and(is_recent)
        })
    }
}

impl Extend<PathBuf> for Inputs {
    fn extend<I: IntoIterator<Item = PathBuf>>(&mut self, paths: I) {
        paths.into_iter().for_each(|path| self.insert(path));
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
    fn a_file_that_comes_or_goes_has_changed() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("wood.png");
        let never = SystemTime::now() + std::time::Duration::from_secs(3600);
        let absent = Inputs::from_iter([file.clone()]);
        std::fs::write(&file, "").unwrap();
        let present = Inputs::from_iter([file.clone()]);
        assert!(absent.changed_since(never) && !present.changed_since(never));
        assert!(present.changed_since(SystemTime::UNIX_EPOCH));
        std::fs::remove_file(&file).unwrap();
        assert!(present.changed_since(never) && !absent.changed_since(never));
    }
}
