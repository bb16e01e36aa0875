//! Which Blender made a bake, so that another one makes it stale.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Blender, Launcher, Pin, locate};
use crate::stamp::Signature;

#[derive(Serialize, Deserialize)]
pub struct Identity {
    version: [u32; 3],
    /// Blender's own program or module.
    file: Option<PathBuf>,
    /// That file, and each program that could have been chosen. While these stay as they are, so
    /// does the version, and no Blender need start to say so.
    evidence: Vec<(PathBuf, Option<Signature>)>,
}

impl Launcher {
    /// Of the Blender that is running.
    pub(crate) fn identity(&self, folder: &Path) -> Option<Identity> {
        let Blender { version, file, .. } = self.running.as_ref()?;
        let evidence = self.evidence(&Pin::around(folder).ok()?, file.as_deref());
        Some(Identity { version: version.0, file: file.clone(), evidence })
    }

    /// Whether a bake in `folder` would now be made by another version. With no Blender that
    /// starts it would not be made at all, so the last one stands.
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
