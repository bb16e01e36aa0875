//! What Live has made of a scene since its last bake: a [delta](crate::delta) of each of its archives.
//!
//! They lie in `.cache/live/` under an index for each scene, and count only while their writer holds
//! its lock and the manifest names their bases. So a Blender that dies leaves nothing behind in a game.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::archive::{ArchiveError, Fault, Kind, Shared};
use crate::folder::{failed, remove_where, stem_of};
use crate::manifest::{FileName, Manifest, Scene};
use crate::{Archive, Folder, FolderError};

/// A reader may be about to open a delta that was replaced this long ago.
const GRACE: Duration = Duration::from_secs(2);
/// A reader holds the lock only for an instant.
const LOCK_PATIENCE: Duration = Duration::from_millis(200);
/// No file that a manifest names starts so, since no scene's name does.
const DELTA_PREFIX: &str = ".live-";

#[derive(Serialize, Deserialize)]
struct Index {
    base: Scene,
    edited: Scene,
}

/// The holder of a scene's lock. Live is on for as long as it lives.
pub struct LiveWriter {
    folder: Folder,
    scene: String,
    /// The deltas on the disk, oldest first, and when each was last named.
    written: VecDeque<(FileName, Instant)>,
    _lock: File,
}

/// What the copies of a folder that follows Live share.
#[derive(Default)]
pub(crate) struct Follower {
    is_paused: AtomicBool,
    /// For each kind of archive, the last base and the last delta that were opened.
    opened: [Mutex<Opened>; 2],
}

#[derive(Default)]
struct Opened {
    base: Option<Shared>,
    delta: Option<Shared>,
}

impl std::fmt::Debug for Follower {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Follower").finish_non_exhaustive()
    }
}

#[doc(hidden)]
impl Folder {
    /// The same folder, with Live's edits in its manifest.
    pub fn following_live(&self) -> Self {
        Self { follower: Some(Arc::default()), ..self.clone() }
    }

    /// While it is paused, it and all of its copies leave Live's edits out.
    pub fn pause_live(&self, is_paused: bool) {
        if let Some(follower) = &self.follower {
            follower.is_paused.store(is_paused, Relaxed);
        }
    }

    /// Whether a Blender has Live on for that scene.
    pub fn is_live(&self, scene: &str) -> bool {
        let lock = File::open(self.live_file(scene, "lock"));
        lock.is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(fs::TryLockError::WouldBlock)))
    }

    /// Whether it is one of Live's edits, and so only on this computer.
    pub fn is_delta(&self, name: &FileName) -> bool {
        self.follower.is_some() && name.as_str().starts_with(DELTA_PREFIX)
    }

    /// `None` if another has Live on for that scene.
    pub fn go_live(&self, scene: &str) -> Result<Option<LiveWriter>, FolderError> {
        let path = self.live_file(scene, "lock");
        fs::create_dir_all(self.live_folder()).map_err(failed("write to", self.path()))?;
        let lock = File::options().read(true).append(true).create(true).open(&path);
        let lock = lock.map_err(failed("write", &path))?;
        let start = Instant::now();
        loop {
            match lock.try_lock() {
                Ok(()) => break,
                Err(fs::TryLockError::Error(error)) => return Err(failed("lock", &path)(error)),
                Err(_) if start.elapsed() > LOCK_PATIENCE => return Ok(None),
                Err(_) => std::thread::sleep(LOCK_PATIENCE / 50),
            }
        }
        let folder = self.clone();
        let mut writer =
            LiveWriter { folder, scene: scene.into(), written: VecDeque::new(), _lock: lock };
        writer.remove_files();
        Ok(Some(writer))
    }
}

impl Folder {
    fn live_folder(&self) -> PathBuf {
        self.cache().join("live")
    }

    fn live_file(&self, scene: &str, extension: &str) -> PathBuf {
        self.live_folder().join(format!("{}.{extension}", stem_of(scene)))
    }

    pub(crate) fn path_of(&self, name: &FileName) -> PathBuf {
        let folder = if self.is_delta(name) { self.live_folder() } else { self.path().into() };
        folder.join(name.as_str())
    }

    pub(crate) fn add_edits(&self, manifest: &mut Manifest) {
        if self.follower.as_ref().is_none_or(|it| it.is_paused.load(Relaxed)) {
            return;
        }
        for (name, scene) in &mut manifest.scenes {
            let bytes = fs::read(self.live_file(name, "json")).unwrap_or_default();
            if let Ok(Index { base, edited }) = serde_json::from_slice(&bytes)
                && base == *scene
                && self.is_live(name)
            {
                *scene = edited;
            }
        }
    }

    /// Links a delta. With Live on it also keeps any other archive, since that is the next one's base.
    pub(crate) fn open_live<K: Kind>(
        &self,
        name: &FileName,
    ) -> Option<Result<Archive<K>, FolderError>> {
        let slot = ["hbs", "hbw"].iter().position(|it| *it == K::EXTENSION)?;
        let mut opened =
            self.follower.as_ref()?.opened[slot].lock().unwrap_or_else(PoisonError::into_inner);
        let held =
            [&opened.base, &opened.delta].into_iter().flatten().find(|it| it.hash == name.hash());
        if let Some(archive) = held.and_then(Shared::archive) {
            return Some(Ok(archive));
        }
        let scenes = Self::new(self.path()).manifest().ok()?.scenes;
        let mut live = scenes.iter().filter(|(scene, _)| self.is_live(scene));
        let result = if self.is_delta(name) {
            let base = live.find(|(scene, _)| name.as_str().contains(&stem_of(scene)));
            self.link(name, base.map(|(_, it)| [&it.render, &it.world][slot]), &mut opened)
        } else if live.any(|(_, it)| [&it.render, &it.world][slot] == name) {
            self.open_base(name, &mut opened)
        } else {
            *opened = Opened::default();
            return None;
        };
        Some(result.map_err(FolderError::Archive))
    }

    fn open_base<K: Kind>(
        &self,
        name: &FileName,
        opened: &mut Opened,
    ) -> Result<Archive<K>, ArchiveError> {
        if let Some(base) =
            opened.base.as_ref().filter(|it| it.hash == name.hash()).and_then(Shared::archive)
        {
            return Ok(base);
        }
        *opened = Opened::default();
        let path = self.path_of(name);
        let base = Archive::<K>::open(&path, name.hash())?.shared();
        let base = base.map_err(|fault| ArchiveError { path, fault })?;
        opened.base = base.as_shared();
        Ok(base)
    }

    fn link<K: Kind>(
        &self,
        name: &FileName,
        base: Option<&FileName>,
        opened: &mut Opened,
    ) -> Result<Archive<K>, ArchiveError> {
        let path = self.path_of(name);
        let fail = |fault| ArchiveError { path: path.clone(), fault };
        let bytes = crate::archive::read(&path, K::EXTENSION).map_err(fail)?;
        // Its base may have been replaced since, and then only we still have that.
        let held = opened.base.as_ref().and_then(Shared::archive);
        let linked = match held.map(|base| Archive::<K>::link(&bytes, &base)) {
            Some(Ok(linked)) => linked,
            _ => {
                let base = self.open_base(base.ok_or_else(|| fail(Fault::Missing))?, opened)?;
                Archive::link(&bytes, &base).map_err(fail)?
            }
        };
        if linked.hash() != name.hash() {
            return Err(fail(Fault::Hash));
        }
        opened.delta = linked.as_shared();
        Ok(linked)
    }
}

impl LiveWriter {
    /// Writes a delta's file, and returns its name.
    pub fn add<K: Kind>(
        &mut self,
        bytes: &[u8],
        linked: &Archive<K>,
    ) -> Result<FileName, FolderError> {
        let name = FileName::of(&self.prefix(), linked);
        let path = self.folder.live_folder().join(name.as_str());
        match self.written.iter().position(|(each, _)| *each == name) {
            Some(at) => drop(self.written.remove(at)),
            // No index names it yet, and it need not outlast a crash.
            None => fs::write(&path, bytes).map_err(failed("write", &path))?,
        }
        self.written.push_back((name.clone(), Instant::now()));
        Ok(name)
    }

    /// Has the game show `edited` for as long as the manifest names `base`.
    pub fn publish(&mut self, base: Scene, edited: Scene) -> Result<(), FolderError> {
        let json = serde_json::to_vec(&Index { base, edited }).expect("its keys are strings");
        let [partial, path] = ["partial", "json"].map(|it| self.folder.live_file(&self.scene, it));
        fs::write(&partial, json)
            .and_then(|()| fs::rename(partial, &path))
            .map_err(failed("write", &path))?;
        // The last two are the current ones, and the two before were until just now.
        while self.written.len() > 4
            && let Some((name, _)) = self.written.pop_front_if(|(_, named)| named.elapsed() > GRACE)
        {
            fs::remove_file(self.folder.live_folder().join(name.as_str())).ok();
        }
        Ok(())
    }

    /// Has the game show what the manifest names.
    pub fn retract(&mut self) {
        fs::remove_file(self.folder.live_file(&self.scene, "json")).ok();
    }

    fn remove_files(&mut self) {
        self.retract();
        remove_where(&self.folder.live_folder(), |name| name.starts_with(&self.prefix()));
    }

    fn prefix(&self) -> String {
        format!("{DELTA_PREFIX}{}", stem_of(&self.scene))
    }
}

impl Drop for LiveWriter {
    fn drop(&mut self) {
        self.remove_files();
    }
}
