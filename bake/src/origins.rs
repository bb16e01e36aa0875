//! Records which .blend each scene of a baked folder came from, so that another file of the same
//! name does not replace the scene, and so that the scene is removed when its file is.
//!
//! The record is not in the cache, which may be deleted. Its paths are relative to the baked
//! folder, so they stay valid when a project moves.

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
    /// A missing or damaged record reads as empty.
    pub fn read(out: &Folder) -> Self {
        let folder = paths::absolute(out.path());
        let bytes = fs::read(folder.join(FILE)).unwrap_or_default();
        Self { folder, scenes: serde_json::from_slice(&bytes).unwrap_or_default() }
    }

    pub fn of(&self, scene: &str) -> Option<PathBuf> {
        Some(paths::resolve(self.scenes.get(scene)?, &self.folder))
    }

    /// Records a scene's source, or with `None` forgets it. The caller holds the folder's lock.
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
