//! A finding: what is wrong, where, and what to do about it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::value::Value;

#[derive(Serialize, Deserialize, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Serialize, Deserialize, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    File,
    Library,
    Scene,
    ViewLayer,
    Collection,
    World,
    Object,
    ObjectData,
    Light,
    Material,
    Image,
}

/// The datablock that a finding is about.
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Subject {
    pub kind: Kind,
    pub name: String,
    /// The library that holds the datablock, or `None` if it is in the scene's own file.
    pub library: Option<PathBuf>,
}

/// A change to one datablock that is safe to make for the user.
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
pub struct Fix {
    #[serde(flatten)]
    pub subject: Subject,
    #[serde(flatten)]
    pub action: Action,
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Action {
    /// Sets RNA properties, by their paths.
    Set { values: Vec<(String, Value)> },
    /// Replaces a custom property.
    SetProperty { key: String, value: Value },
    /// Writes a packed image to `file`, and links it by `path`.
    Unpack { file: PathBuf, path: String },
    /// Has Blender bake a material's linked inputs to images in `folder`, linked under `path`.
    BakeMaterial { folder: PathBuf, path: String },
}

impl Action {
    pub fn set(path: &str, value: impl Into<Value>) -> Self {
        Self::Set { values: vec![(path.to_owned(), value.into())] }
    }
}

/// One fault, in one datablock or in several that share it.
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
pub struct Finding {
    pub code: String,
    pub level: Severity,
    /// The .blend to open: the scene's, or a library.
    pub file: PathBuf,
    /// The name of the first of `datablocks`.
    pub datablock: String,
    pub datablocks: Vec<Subject>,
    /// The setting's name in Blender's interface, or a custom property's key. Empty when no setting
    /// is at fault.
    pub setting: String,
    /// The panel in which Blender shows the setting.
    pub panel: String,
    /// The setting's data path in Python.
    pub path: String,
    pub found: String,
    pub wanted: String,
    pub message: String,
    pub help: String,
    /// The fallback that the bake used, if it carried on despite the fault.
    pub instead: Option<String>,
    pub fixes: Vec<Fix>,
}

impl Kind {
    pub fn noun(self) -> &'static str {
        match self {
            Self::File => "File",
            Self::Library => "Library",
            Self::Scene => "Scene",
            Self::ViewLayer => "View layer",
            Self::Collection => "Collection",
            Self::World => "World",
            Self::Object => "Object",
            Self::ObjectData => "Object data",
            Self::Light => "Light",
            Self::Material => "Material",
            Self::Image => "Image",
        }
    }
}

impl Severity {
    pub fn word(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

/// `count` and its noun, with a plural s unless `count` is 1.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
