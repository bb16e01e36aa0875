//! `manifest.json`: which archives in a baked folder are the current ones.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Hash;
use crate::archive::{Archive, Kind};

pub const FILE: &str = "manifest.json";
/// The newest version. A manifest has the highest of the archives that it names.
pub const VERSION: u32 = 2;
// Only the manifest's version keeps an older bake from writing over newer archives.
const _: () = assert!(VERSION >= crate::archive::VERSION);

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
pub struct Manifest {
    pub version: u32,
    pub scenes: BTreeMap<String, Scene>,
    /// The project's own model for dummies and players.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dummy: Option<FileName>,
}

impl Default for Manifest {
    fn default() -> Self {
        Self { version: 1, scenes: BTreeMap::new(), dummy: None }
    }
}

impl Manifest {
    pub fn files(&self) -> impl Iterator<Item = &FileName> {
        self.scenes.values().flat_map(|scene| [&scene.render, &scene.world]).chain(&self.dummy)
    }
}

/// Whether `json` has a manifest's keys and no others, whatever their values.
pub(crate) fn has_our_keys(json: &serde_json::Value) -> bool {
    let is_ours = |key: &String| ["version", "scenes", "dummy"].contains(&key.as_str());
    let is_scene = |scene: &serde_json::Value| scene.get("render").is_some();
    json["version"].is_u64()
        && json["scenes"].as_object().is_some_and(|scenes| scenes.values().all(is_scene))
        && json.as_object().is_some_and(|fields| fields.keys().all(is_ours))
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
pub struct Scene {
    pub render: FileName,
    pub world: FileName,
}

/// `<name>-<hash>.<extension>`. It cannot name anything outside its folder.
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
#[serde(try_from = "String", into = "String")]
pub struct FileName {
    text: String,
    hash: Hash,
}

/// The most bytes of a scene's name that go into a file name. File systems allow 255 in all.
const STEM_BYTES: usize = 160;

fn is_portable(letter: char) -> bool {
    !letter.is_control() && !r#"/\:*?"<>|"#.contains(letter)
}

impl FileName {
    pub fn of<K: Kind>(name: &str, archive: &Archive<K>) -> Self {
        Self::new(name, archive.hash(), K::EXTENSION)
    }

    pub fn new(name: &str, hash: Hash, extension: &str) -> Self {
        let name = &name[..name.floor_char_boundary(STEM_BYTES)];
        let stem = name.replace(|letter| !is_portable(letter), "_");
        Self { text: format!("{stem}-{hash}.{extension}"), hash }
    }

    pub fn hash(&self) -> Hash {
        self.hash
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }
}

impl TryFrom<String> for FileName {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let hash = text
            .rsplit_once('.')
            .filter(|(_, extension)| ["hbs", "hbw", "hbm"].contains(extension))
            .and_then(|(stem, _)| Hash::from_hex(stem.rsplit_once('-')?.1).ok())
            .filter(|_| text.chars().all(is_portable));
        match hash {
            Some(hash) => Ok(Self { text, hash }),
            None => Err(format!("{text:?} is not the name of an archive")),
        }
    }
}

impl From<FileName> for String {
    fn from(name: FileName) -> Self {
        name.text
    }
}

impl std::fmt::Display for FileName {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.text)
    }
}
