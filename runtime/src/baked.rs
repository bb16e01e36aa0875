//! One map of a baked folder, and reloading it when it is baked again.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use schemas::manifest::{FileName, Scene};
use schemas::{Folder, FolderError};

use crate::client::Client;
use crate::level::Level;
use crate::sim::Map;

const USUAL_FOLDER: &str = "baked";
/// How long a client waits for the server's new archives to appear in its own baked folder.
const GRACE: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
pub struct Choice {
    /// The folder that `bake` wrote [default: baked, here or beside this program]
    #[arg(long, value_name = "DIR")]
    baked: Option<PathBuf>,
    /// [default: first_map, or the only one]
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
        // A packaged game is started from anywhere, and has its levels beside it.
        let beside = || Some(std::env::current_exe().ok()?.with_file_name(USUAL_FOLDER));
        let packaged = beside().filter(|path| path.is_dir() && !Path::new(USUAL_FOLDER).exists());
        let folder = self.baked.clone().or(packaged).unwrap_or(USUAL_FOLDER.into());
        Baked::open(Folder::new(folder), self.map.as_deref())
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

    /// Reads the manifest again, and returns whether it names other archives. If the manifest
    /// cannot be read just now, nothing changes.
    pub fn refresh(&mut self) -> bool {
        let new = Self::open(self.folder.clone(), Some(&self.name))
            .ok()
            .filter(|new| (&new.scene, &new.dummy) != (&self.scene, &self.dummy));
        new.map(|new| *self = new).is_some()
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

#[derive(Debug, thiserror::Error)]
#[error("the server has moved on to a new bake of the level, which we do not have. {0}")]
pub struct LeftBehind(String);

/// Switches a client to the new world when its server reloads the level.
#[derive(Default)]
pub struct Follower {
    /// The newest level that the baked folder has had.
    pub(crate) level: Option<Level>,
    waiting_since: Option<Duration>,
    other_art_since: Option<Duration>,
}

impl Follower {
    /// A sentence for the player, if the server has other art for the same world. Play goes on.
    pub fn other_art(&mut self, now: Duration, baked: &Baked, client: &Client) -> Option<String> {
        let theirs = client.level().filter(|level| level.render != baked.scene.render.hash());
        self.other_art_since = theirs.map(|_| self.other_art_since.unwrap_or(now));
        let files = theirs?.files(&baked.name);
        (now >= self.other_art_since? + GRACE)
            .then(|| format!("{} looks different on the server. {files}", baked.name))
    }

    /// Gives the client our level if that is the one it wants, and returns whether it did.
    pub(crate) fn offer(
        &mut self,
        now: Duration,
        name: &str,
        client: &mut Client,
    ) -> Result<bool, LeftBehind> {
        let Some(wanted) = client.wanted_level() else { return Ok(false) };
        if let Some(level) = self.level.as_ref().filter(|level| level.id().world == wanted.world) {
            client.change_map(level.map.clone());
            self.waiting_since = None;
            return Ok(true);
        }
        match now.saturating_sub(*self.waiting_since.get_or_insert(now)) < GRACE {
            true => Ok(false),
            false => Err(LeftBehind(wanted.files(name))),
        }
    }
}
