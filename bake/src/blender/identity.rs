//! Records which Blender made a bake, so that a change of version makes the bake stale.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Blender, Launcher, Pin, locate};
use crate::fingerprint::Signature;

#[derive(Serialize, Deserialize)]
pub struct Identity {
    version: [u32; 3],
    /// The path of Blender's own executable or `bpy` module.
    file: Option<PathBuf>,
    /// The signatures of `file` and of each program that could have been chosen. While these are
    /// unchanged so is the version, which saves starting Blender to ask.
    evidence: Vec<(PathBuf, Option<Signature>)>,
}

impl Launcher {
    /// The identity of the running Blender, if there is one.
    pub(crate) fn identity(&self, folder: &Path) -> Option<Identity> {
        let Blender { version, file, .. } = self.running.as_ref()?;
        let evidence = self.evidence(&Pin::around(folder).ok()?, file.as_deref());
        Some(Identity { version: version.0, file: file.clone(), evidence })
    }

    /// Whether a bake in `folder` would now be made by another version. If no Blender starts, no
    /// new bake is possible, so the last one counts as fresh.
    pub(crate) fn has_changed(&mut self, folder: &Path, then: &Identity) -> bool {
        let Ok(pin) = Pin::around(folder) else { return true };
        if self.running.is_none() && self.evidence(&pin, then.file.as_deref()) == then.evidence {
            return false;
        }
        let suits = |blender: &Blender| blender.is_alive() && pin.accepts(blender.version);
        if !self.running.as_ref().is_some_and(suits) {
            self.running = locate::start_if_there(&self.choice, &pin);
        }
        self.running.as_ref().is_some_and(|blender| blender.version.0 != then.version)
    }

    fn evidence(&self, pin: &Pin, file: Option<&Path>) -> Vec<(PathBuf, Option<Signature>)> {
        let mut files = locate::programs(&self.choice, pin);
        files.extend(file.map(Path::to_owned));
        files.into_iter().map(|file| (file.clone(), Signature::of(&file))).collect()
    }
}
