//! What a server says of the level that it plays: its name, and the hash and size of each file.

use schemas::Hash;
use schemas::archive::Kind;
use schemas::light::Light;
use schemas::manifest::FileName;
use schemas::model::Model;
use schemas::navigation::Navigation;
use schemas::render::Render;
use schemas::world::World;
use serde::{Deserialize, Serialize};

use super::tidy;

/// The longest name of a map, in bytes of UTF-8.
const MAX_MAP_NAME: usize = 255;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileKind {
    World,
    Render,
    Model,
    Light,
    Navigation,
}

#[derive(Serialize, Deserialize, Clone, Copy, Debug, Default, PartialEq)]
pub struct ListedFile {
    pub hash: [u8; 32],
    /// `None` if the server does not have it.
    pub bytes: Option<u64>,
}

#[derive(Serialize, Deserialize, Clone, Debug, Default, PartialEq)]
pub struct Listing {
    map: String,
    pub world: ListedFile,
    pub render: ListedFile,
    pub model: Option<ListedFile>,
    pub light: Option<ListedFile>,
    pub navigation: Option<ListedFile>,
}

impl FileKind {
    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::World => World::EXTENSION,
            Self::Render => Render::EXTENSION,
            Self::Model => Model::EXTENSION,
            Self::Light => Light::EXTENSION,
            Self::Navigation => Navigation::EXTENSION,
        }
    }

    /// Whether it is a slow product, without which a level can be played.
    pub(crate) fn is_product(self) -> bool {
        matches!(self, Self::Light | Self::Navigation)
    }
}

impl ListedFile {
    pub fn hash(&self) -> Hash {
        self.hash.into()
    }
}

impl Listing {
    /// With no other files.
    pub fn new(map: &str, world: ListedFile, render: ListedFile) -> Self {
        Self { map: tidy(map, MAX_MAP_NAME), world, render, ..Self::default() }
    }

    /// Safe to show.
    pub fn map(&self) -> String {
        tidy(&self.map, MAX_MAP_NAME)
    }

    pub(crate) fn file(&self, kind: FileKind) -> Option<ListedFile> {
        match kind {
            FileKind::World => Some(self.world),
            FileKind::Render => Some(self.render),
            FileKind::Model => self.model,
            FileKind::Light => self.light,
            FileKind::Navigation => self.navigation,
        }
    }

    /// What one of its files is called. No map's name can make that a path.
    pub fn file_name(&self, kind: FileKind, hash: Hash) -> FileName {
        let stem = if kind == FileKind::Model { "dummy".into() } else { self.map() };
        FileName::new(stem.trim_start_matches('.'), hash, kind.extension())
    }
}
