//! Blender as a child process: finding one, installing one, and sending it requests.

mod child;
pub mod frames;
mod identity;
mod install;
mod locate;
mod pin;
mod process_guard;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
pub use child::{Blender, BlenderError};
pub(crate) use identity::Identity;
#[doc(hidden)]
pub use install::PYTHON;
pub use install::{find_python, install};
pub use pin::Pin;

pub use crate::version::Version;

/// Options for finding or installing a Blender.
#[derive(Clone, Debug)]
pub struct Choice {
    /// A Blender program, or a Python that has `bpy`.
    pub program: Option<PathBuf>,
    pub may_install: bool,
    /// The timeout: how long Blender may send nothing before it counts as hung.
    pub patience: Duration,
}

impl Default for Choice {
    fn default() -> Self {
        let program = std::env::var_os("HULKEN_BLENDER").filter(|path| !path.is_empty());
        Self {
            program: program.map(PathBuf::from),
            may_install: true,
            patience: Duration::from_secs(180),
        }
    }
}

/// Starts a Blender only when one is needed, and keeps it warm for the next file.
pub struct Launcher {
    choice: Choice,
    running: Option<Blender>,
}

impl Launcher {
    pub fn new(choice: Choice) -> Self {
        Self { choice, running: None }
    }

    /// A Blender that suits the `blender.pin` in or above `folder`.
    pub fn get(&mut self, folder: &Path) -> Result<&mut Blender> {
        let pin = Pin::around(folder)?;
        let blender = match self.running.take() {
            Some(blender) if blender.is_alive() && pin.accepts(blender.version) => blender,
            _ => locate::start(&self.choice, &pin)?,
        };
        Ok(self.running.insert(blender))
    }

    /// Ends the running Blender, to free its memory.
    pub fn stop(&mut self) {
        self.running = None;
    }
}
