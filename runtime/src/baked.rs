//! One map of a baked folder, and reloading it when it is baked again.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemas::manifest::{FileName, Scene};
use schemas::{Folder, FolderError};

pub use crate::compat::{Follower, LeftBehind};
use crate::level::Level;
use crate::sim::Map;

const USUAL_FOLDER: &str = "baked";

#[derive(clap::Args)]
pub struct Choice {
    /// The folder that `bake` wrote [default: baked, here or beside this program]
    #[arg(long, value_name = "DIR")]
    baked: Option<PathBuf>,
    /// One who joins plays the server's [default: first_map, or the only one]
    #[arg(long, value_name = "NAME")]
    map: Option<String>,
}

#[derive(Clone)]
pub struct Baked {
    pub folder: Folder,
    pub name: String,
    pub scene: Scene,
    pub dummy: Option<FileName>,
}

impl Choice {
    pub fn open(&self) -> Result<Baked, FolderError> {
        Baked::open(self.folder(), self.map())
    }

    pub(crate) fn folder(&self) -> Folder {
        // A packaged game is started from anywhere, and has its levels beside it.
        let beside = || Some(std::env::current_exe().ok()?.with_file_name(USUAL_FOLDER));
        let packaged = beside().filter(|path| path.is_dir() && !Path::new(USUAL_FOLDER).exists());
        Folder::new(self.baked.clone().or(packaged).unwrap_or(USUAL_FOLDER.into()))
    }

    pub(crate) fn map(&self) -> Option<&str> {
        self.map.as_deref()
    }
}

impl Baked {
    pub fn open(folder: Folder, map: Option<&str>) -> Result<Self, FolderError> {
        let manifest = folder.manifest()?;
        let (name, scene) = folder.choose(&manifest, map)?;
        Ok(Self {
            name: name.to_owned(),
            scene: scene.clone(),
            dummy: manifest.dummy.clone(),
            folder,
        })
    }

    /// Whether the two follow the same map of the same folder.
    pub(crate) fn is_beside(&self, other: &Self) -> bool {
        self.name == other.name && self.folder.path() == other.folder.path()
    }

    /// Whether Blender has Live on for it.
    pub(crate) fn is_live(&self) -> bool {
        self.folder.is_live(&self.name)
    }

    /// Whether it is an edit that Live has not written whole yet.
    pub(crate) fn is_edit(&self) -> bool {
        self.folder.is_delta(&self.scene.world)
    }

    /// Reads the manifest again, and returns whether it names other archives. If the manifest
    /// cannot be read just now, nothing changes.
    pub fn refresh(&mut self) -> bool {
        let Ok(new) = Self::open(self.folder.clone(), Some(&self.name)) else { return false };
        let has_changed = new.scene != self.scene || new.dummy != self.dummy;
        if has_changed {
            *self = new;
        }
        has_changed
    }

    /// Opens the world, unless `current` already has it.
    pub fn level(&self, current: Option<&Level>) -> Result<Level, FolderError> {
        let map = match current.filter(|level| level.id().world == self.scene.world.hash()) {
            Some(level) => level.map.clone(),
            None => Arc::new(Map::new(self.folder.open(&self.scene.world)?)),
        };
        Ok(Level { name: self.name.clone(), map, render: self.scene.render.hash() })
    }

    /// A sentence for the player, if the last bake was refused.
    pub fn out_of_date(&self) -> Option<String> {
        self.folder
            .out_of_date(&self.name)
            .map(|why| format!("{} is out of date: {why}", self.name))
    }
}
