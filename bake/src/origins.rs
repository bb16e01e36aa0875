//! Which .blend each scene of a baked folder came from, so that no other of the same name replaces
//! it, and so that it goes when its file does.
//!
//! The record is not in the cache, which may be deleted. Its paths lead from the baked folder, so
//! they hold when a project moves.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use schemas::Folder;

use crate::paths;

const FILE: &str = ".hulken/origins.json";

pub struct Origins {
    folder: PathBuf,
    /// By a scene's name, its file's path.
    scenes: BTreeMap<String, String>,
}

impl Origins {
    /// A record that is absent or damaged knows nothing.
    pub fn read(out: &Folder) -> Self {
        let folder = paths::absolute(out.path());
        let bytes = fs::read(folder.join(FILE)).unwrap_or_default();
        Self { folder, scenes: serde_json::from_slice(&bytes).unwrap_or_default() }
    }

    pub fn of(&self, scene: &str) -> Option<PathBuf> {
        Some(paths::resolve(self.scenes.get(scene)?, &self.folder))
    }

    /// Notes where a scene came from, or with `None` that this is not known. The folder is locked.
    pub fn write(mut self, scene: &str, source: Option<&Path>) -> Result<()> {
        let stored = source.map(|path| {
            paths::stored(path, &self.folder).unwrap_or_else(|| path.display().to_string())
        });
        if self.scenes.get(scene) == stored.as_ref() {
            return Ok(());
        }
        match stored {
            Some(stored) => self.scenes.insert(scene.to_owned(), stored),
            None => self.scenes.remove(scene),
        };
        let file = self.folder.join(FILE);
        let json = serde_json::to_vec_pretty(&self.scenes)?;
        fs::create_dir_all(paths::folder_of(&file))
            .and_then(|()| schemas::folder::replace(&file, &json))
            .with_context(|| format!("cannot write {}", file.display()))
    }
}
