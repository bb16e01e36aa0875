//! Remembers what a good bake read and wrote, so that the next one can see that nothing changed
//! without starting Blender.

use std::fs;
use std::path::{Path, PathBuf};

use schemas::manifest::FileName;
use serde::{Deserialize, Serialize};

use crate::blender::Identity;
use crate::finding::Finding;
use crate::fingerprint::{FileFingerprint, listing};

#[derive(Serialize, Deserialize, Default)]
#[serde(default)]
pub struct Stamp {
    /// A hash of the bake's own code and every option that affects the result.
    pub recipe: String,
    pub source: PathBuf,
    pub blender: Option<Identity>,
    pub archives: Vec<FileName>,
    pub inputs: Vec<FileFingerprint>,
    /// Each folder that was read, and its [`listing`].
    pub folders: Vec<(PathBuf, String)>,
    pub outputs: Vec<FileFingerprint>,
    /// The bake's warnings, to be shown again.
    pub findings: Vec<Finding>,
}

impl Stamp {
    pub fn read(path: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(path).ok()?).ok()
    }

    /// A stamp only saves time, so failing to write one is no error.
    pub fn write(&self, path: &Path) {
        if let Ok(json) = serde_json::to_vec(self) {
            fs::write(path, json).ok();
        }
    }

    pub fn holds(&self) -> bool {
        self.inputs.iter().chain(&self.outputs).all(FileFingerprint::holds)
            && self.folders.iter().all(|(folder, then)| listing(folder) == *then)
    }
}
