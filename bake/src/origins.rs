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
use serde::{Deserialize, Serialize};

use crate::paths;

const FILE: &str = ".hulken/origins.json";

#[derive(Serialize, Deserialize, Clone, PartialEq)]
struct Stored {
    source: String,
    project: String,
}

pub struct Origin {
    pub source: PathBuf,
    pub project: PathBuf,
}

pub struct Origins {
    folder: PathBuf,
    scenes: BTreeMap<String, Stored>,
}

impl Origins {
    /// A record that is absent or damaged knows nothing.
    pub fn read(out: &Folder) -> Self {
        let folder = paths::absolute(out.path());
        let bytes = fs::read(folder.join(FILE)).unwrap_or_default();
        Self { folder, scenes: serde_json::from_slice(&bytes).unwrap_or_default() }
    }

    pub fn of(&self, scene: &str) -> Option<Origin> {
        let stored = self.scenes.get(scene)?;
        let resolve = |path| paths::resolve(path, &self.folder);
        Some(Origin { source: resolve(&stored.source), project: resolve(&stored.project) })
    }

    /// Notes where a scene came from, or with `None` that this is not known. The folder is locked.
    pub fn write(mut self, scene: &str, origin: Option<&Origin>) -> Result<()> {
        let store = |path: &Path| {
            paths::stored(path, &self.folder).unwrap_or_else(|| path.display().to_string())
        };
        let stored = origin.map(|origin| Stored {
            source: store(&origin.source),
            project: store(&origin.project),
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

impl Origin {
    /// Whether it is a file that is still there, other than `source`.
    pub fn rivals(&self, source: &Path) -> bool {
        self.source.canonicalize().is_ok_and(|own| source.canonicalize().ok() != Some(own))
    }

    /// Whether its file has left the project at `root`, or went with a project that has moved.
    pub fn is_gone_from(&self, root: &Path) -> bool {
        !self.source.exists() && (self.source.starts_with(root) || !self.project.exists())
    }
}
