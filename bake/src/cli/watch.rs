//! `bake --watch`: bakes whenever a source is saved, in a Blender that stays warm.
//!
//! It looks at the sources instead of waiting for the system's events. Those are not sent for a
//! folder that is swapped higher up, for the target of a link, or from a network share.

use std::path::PathBuf;
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use bake::blender::Launcher;
use bake::inputs::Inputs;

use super::baking::{self, Arguments};
use super::{Exit, report};

/// Between two looks. A save has several steps, and is over once a look finds nothing new.
const PAUSE: Duration = Duration::from_millis(60);
/// A pause is at least this many times as long as a look, which is slow on a share.
const REST: u32 = 20;

pub fn run(arguments: &Arguments, launcher: &mut Launcher) -> Result<Exit> {
    let mut sources = Sources::note(&arguments.paths, &Inputs::default());
    let mut inputs = baking::run(arguments, launcher)?.inputs;
    loop {
        // A change during the bake differs from what was noted before it, or from what it read.
        sources.files.merge(inputs.clone());
        if !sources.have_changed() && !inputs.changed_since(sources.noted) {
            report::say("Watching for changes. Ctrl-C stops.");
            sources.wait_for_change();
        }
        sources = Sources::note_when_quiet(&arguments.paths, &inputs);
        inputs = match baking::run(arguments, launcher) {
            Ok(ran) => ran.inputs,
            Err(error) => {
                report::error(&error);
                sources.files.clone()
            }
        };
    }
}

/// The scenes that `paths` name and the files that they read, as they were at one moment.
struct Sources<'a> {
    paths: &'a [PathBuf],
    files: Inputs,
    noted: SystemTime,
}

impl<'a> Sources<'a> {
    fn note(paths: &'a [PathBuf], inputs: &Inputs) -> Self {
        let noted = SystemTime::now();
        Self { paths, files: scenes(paths).chain(inputs.iter().cloned()).collect(), noted }
    }

    fn note_when_quiet(paths: &'a [PathBuf], inputs: &Inputs) -> Self {
        loop {
            let sources = Self::note(paths, inputs);
            sleep(PAUSE);
            if !sources.have_changed() {
                return sources;
            }
        }
    }

    fn have_changed(&self) -> bool {
        self.files.changed_since(self.noted)
            || scenes(self.paths).any(|scene| !self.files.contains(&scene))
    }

    fn wait_for_change(&self) {
        let mut look = Instant::now();
        while !self.have_changed() {
            sleep(PAUSE.max(look.elapsed() * REST));
            look = Instant::now();
        }
    }
}

/// None while the project cannot be read, which the bake reports.
fn scenes(paths: &[PathBuf]) -> impl Iterator<Item = PathBuf> {
    baking::named(paths).map(|(files, _)| files).unwrap_or_default().into_iter()
}
