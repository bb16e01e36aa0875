//! A baked folder: reading the archives that its manifest names, and updating it atomically.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::archive::{self, Archive, ArchiveError, Kind};
use crate::live::Follower;
use crate::manifest::{self, FileName, Manifest, Scene};
use crate::sections::{self, Section};
use crate::text;

/// The map that the programs open when none is named and there are several.
pub const DEFAULT_MAP: &str = "first_map";
/// The prefix of a file that is still being written.
pub(crate) const PARTIAL: &str = ".partial-hulken-";
const MAX_MANIFEST_BYTES: u64 = 16 << 20;

#[derive(Debug, thiserror::Error)]
pub enum FolderError {
    #[error("nothing is baked in {}: it has no manifest.json. Run `bake` first, or name another folder.", .0.display())]
    Empty(PathBuf),
    #[error("{}: it is damaged: {cause}. Bake again, or copy it again.", path.display())]
    Damaged { path: PathBuf, cause: String },
    #[error("{}: it has format version {found}, and this hulken reads version {}. Update hulken.", path.display(), manifest::VERSION)]
    Newer { path: PathBuf, found: u32 },
    #[error("{} holds no map named {wanted:?}. {}It holds: {}. Choose one with --map.", folder.display(), suggestion(wanted, maps), maps.join(", "))]
    NoSuchMap { folder: PathBuf, wanted: String, maps: Vec<String> },
    #[error("cannot {verb} {}: {cause}", path.display())]
    Io { verb: &'static str, path: PathBuf, cause: io::Error },
    #[error(transparent)]
    Archive(#[from] ArchiveError),
}

fn suggestion(typed: &str, maps: &[String]) -> String {
    let slip = text::slip_for(typed, maps.iter().map(String::as_str));
    slip.map(|meant| format!("Did you mean {meant:?}? ")).unwrap_or_default()
}

impl FolderError {
    /// Whether a file was found and rejected, as opposed to there being nothing to read.
    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::Damaged { .. } | Self::Newer { .. } | Self::Archive(_))
    }
}

pub(crate) fn failed(verb: &'static str, path: &Path) -> impl FnOnce(io::Error) -> FolderError {
    move |cause| FolderError::Io { verb, path: path.to_owned(), cause }
}

#[derive(Clone, Debug)]
pub struct Folder {
    pub(crate) path: PathBuf,
    pub(crate) follower: Option<Arc<Follower>>,
}

impl Folder {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), follower: None }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Where the bake keeps what can be made again. Deleting it loses nothing.
    pub fn cache(&self) -> PathBuf {
        self.path.join(".cache")
    }

    pub fn manifest(&self) -> Result<Manifest, FolderError> {
        #[derive(serde::Deserialize)]
        struct Versioned {
            version: u32,
        }
        let path = self.path.join(manifest::FILE);
        let damaged = |cause: String| FolderError::Damaged { path: path.clone(), cause };
        if path.metadata().is_err_and(|error| error.kind() == io::ErrorKind::NotFound) {
            return Err(FolderError::Empty(self.path.clone()));
        }
        let text = &manifest_text(&path)?.ok_or_else(|| damaged("it is not a manifest".into()))?;
        if let Ok(Versioned { version: found }) = serde_json::from_slice(text)
            && found > manifest::VERSION
        {
            return Err(FolderError::Newer { path, found });
        }
        let mut manifest =
            serde_json::from_slice(text).map_err(|error| damaged(error.to_string()))?;
        self.add_edits(&mut manifest);
        Ok(manifest)
    }

    /// The map of that name. With no name, the default map, or else the only one.
    pub fn choose<'a>(
        &self,
        manifest: &'a Manifest,
        name: Option<&str>,
    ) -> Result<(&'a str, &'a Scene), FolderError> {
        let wanted = name.unwrap_or(DEFAULT_MAP);
        let scenes = &manifest.scenes;
        let only = scenes.first_key_value().filter(|_| name.is_none() && scenes.len() == 1);
        let (name, scene) =
            scenes.get_key_value(wanted).or(only).ok_or_else(|| FolderError::NoSuchMap {
                folder: self.path.clone(),
                wanted: wanted.to_owned(),
                maps: scenes.keys().cloned().collect(),
            })?;
        Ok((name, scene))
    }

    pub fn open<K: Kind>(&self, name: &FileName) -> Result<Archive<K>, FolderError> {
        self.open_live(name).unwrap_or_else(|| Ok(Archive::open(&self.path_of(name), name.hash())?))
    }

    /// Whether an archive has that section, without the cost of opening it.
    #[doc(hidden)]
    pub fn has_section<S: Section>(&self, name: &FileName) -> Result<bool, FolderError> {
        let path = self.path_of(name);
        File::open(&path).and_then(sections::is_listed::<S>).map_err(failed("read", &path))
    }

    /// Among the archives that `manifest` names. One that cannot be read counts as the manifest's.
    fn newest_version(&self, manifest: &Manifest) -> u32 {
        let version = |name: &FileName| {
            let stated = File::open(self.path.join(name.as_str())).and_then(archive::read_version);
            stated.ok().filter(|it| (1..=archive::VERSION).contains(it)).unwrap_or(manifest.version)
        };
        let scenes = manifest.scenes.values().flat_map(|scene| [&scene.render, &scene.world]);
        scenes.chain(&manifest.dummy).map(version).max().unwrap_or(1)
    }

    /// Why the latest bake of `scene` was refused, if it was.
    pub fn out_of_date(&self, scene: &str) -> Option<String> {
        fs::read_to_string(self.refusal_path(scene)).ok()
    }

    fn refusal_path(&self, scene: &str) -> PathBuf {
        self.cache().join(format!("{}.refused", stem_of(scene)))
    }

    /// Refuses a folder whose `manifest.json` no bake wrote, since a bake would replace it.
    #[doc(hidden)]
    pub fn check_ownership(&self) -> Result<(), FolderError> {
        let path = self.path.join(manifest::FILE);
        if !path.exists() {
            return Ok(());
        }
        let parse = |text: Vec<u8>| serde_json::from_slice::<serde_json::Value>(&text);
        let ours = match manifest_text(&path)?.map(parse) {
            Some(Ok(json)) if manifest::has_our_keys(&json) => true,
            // A later version may have other keys.
            Some(Ok(json)) if json["version"].as_u64() > Some(manifest::VERSION.into()) => {
                self.holds_archives()
            }
            // A damaged manifest counts as ours if there are archives beside it.
            Some(Err(_)) => self.holds_archives(),
            Some(Ok(_)) | None => false,
        };
        if ours {
            return Ok(());
        }
        let cause = "it is not a manifest that a bake wrote. Name another folder with --out, or \
                     move that file away.";
        let cause = io::Error::new(io::ErrorKind::AlreadyExists, cause);
        Err(FolderError::Io { verb: "replace", path, cause })
    }

    fn holds_archives(&self) -> bool {
        let mut entries = fs::read_dir(&self.path).into_iter().flatten().flatten();
        entries.any(|entry| FileName::try_from(name_of(&entry)).is_ok())
    }

    /// Takes the folder's write lock, waiting for any other bake that holds it.
    pub fn lock(&self) -> Result<Writer<'_>, FolderError> {
        self.check_ownership()?;
        fs::create_dir_all(self.cache()).map_err(failed("write to", &self.path))?;
        let path = self.cache().join("lock");
        // Windows locks no file that is open only for appending.
        let lock = File::options().read(true).append(true).create(true).open(&path);
        let lock = lock.map_err(failed("write to", &self.path))?;
        lock.lock().map_err(failed("lock", &path))?;
        if let Err(newer @ FolderError::Newer { .. }) = self.manifest() {
            return Err(newer);
        }
        for folder in [self.path.clone(), self.cache()] {
            remove_where(&folder, |name| name.starts_with(PARTIAL));
        }
        Ok(Writer { folder: self, _lock: lock })
    }
}

/// The holder of a folder's write lock. Archives are written first and the manifest last, so a
/// reader sees either the old bake or the new one, even if the writer dies.
pub struct Writer<'a> {
    pub(crate) folder: &'a Folder,
    _lock: File,
}

impl Writer<'_> {
    pub fn add<K: Kind>(&self, name: &str, archive: &Archive<K>) -> Result<FileName, FolderError> {
        let name = FileName::of(name, archive);
        let path = self.folder.path.join(name.as_str());
        // A file of that name is left alone unless it is damaged.
        if self.folder.open::<K>(&name).is_err() {
            replace(&path, archive.bytes()).map_err(failed("write", &path))?;
        }
        Ok(name)
    }

    /// Replaces the manifest with an edited one, and removes the archives that it no longer names.
    pub fn publish(&self, edit: impl FnOnce(&mut Manifest)) -> Result<(), FolderError> {
        let before = match self.folder.manifest() {
            Ok(manifest) => Some(manifest),
            Err(FolderError::Empty(_) | FolderError::Damaged { .. }) => None,
            Err(error) => return Err(error),
        };
        let mut manifest = before.clone().unwrap_or_default();
        edit(&mut manifest);
        manifest.version = self.folder.newest_version(&manifest);
        if before.as_ref() != Some(&manifest) {
            let path = self.folder.path.join(manifest::FILE);
            let text = serde_json::to_string_pretty(&manifest).expect("its keys are strings");
            replace(&path, (text + "\n").as_bytes()).map_err(failed("write", &path))?;
        }
        // If there was no valid manifest, an unlisted archive may be another scene's only copy.
        if before.is_some() {
            self.sweep(&manifest);
            self.forget_products(&manifest)?;
        }
        Ok(())
    }

    /// Records why `scene` was not baked, for the game to show, or with `None` that it was.
    pub fn set_out_of_date(&self, scene: &str, why: Option<&str>) -> Result<(), FolderError> {
        let path = self.folder.refusal_path(scene);
        match why {
            Some(why) => replace(&path, why.as_bytes()).map_err(failed("write", &path)),
            None if path.exists() => fs::remove_file(&path).map_err(failed("remove", &path)),
            None => Ok(()),
        }
    }

    fn sweep(&self, manifest: &Manifest) {
        // On a case-insensitive disk, a scene that was renamed only in case keeps its old files.
        let unnamed = |name: FileName| {
            manifest
                .files()
                .all(|kept| kept.as_str().to_lowercase() != name.as_str().to_lowercase())
        };
        remove_where(&self.folder.path, |name| FileName::try_from(name).is_ok_and(unnamed));
    }
}

/// What stands for a scene in the names of its files in the cache, whatever letters its own name has.
#[doc(hidden)]
pub fn stem_of(scene: &str) -> String {
    format!("{:.32}", blake3::hash(scene.as_bytes()).to_hex().as_str())
}

/// With no BOM. `None` if it is no file, or is too large for a manifest.
fn manifest_text(path: &Path) -> Result<Option<Vec<u8>>, FolderError> {
    if path.metadata().is_ok_and(|file| !file.is_file() || file.len() > MAX_MANIFEST_BYTES) {
        return Ok(None);
    }
    let bytes = fs::read(path).map_err(failed("read", path))?;
    Ok(Some(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).to_vec()))
}

fn name_of(entry: &fs::DirEntry) -> String {
    entry.file_name().to_string_lossy().into_owned()
}

pub(crate) fn remove_where(folder: &Path, unwanted: impl Fn(String) -> bool) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if unwanted(name_of(&entry)) {
            // Windows may refuse while a game has the file open. A later bake removes it.
            fs::remove_file(entry.path()).ok();
        }
    }
}

/// Writes a file atomically: a reader, or a crash, finds either all of it or what was there before.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let mut file = tempfile::Builder::new()
        .prefix(PARTIAL)
        .make_in(folder.unwrap_or(Path::new(".")), |path| File::create_new(path))?;
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_data()?;
    // On Windows, unlike `persist`, this replaces a file that a reader has open.
    fs::rename(file.into_temp_path(), path)
}
