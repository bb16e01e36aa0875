//! `bake --watch`: bakes whenever a source is saved, in a Blender that stays warm.
//!
//! It polls the sources instead of using file system notifications, which are not sent when an
//! ancestor folder is swapped, for the target of a symlink, or from a network share.

use std::path::PathBuf;
use std::sync::Arc;
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use bake::blender::Launcher;
use bake::inputs::Inputs;
use bake::job::{Job, LightPass};
use bake::progress::{Cancelled, Progress};

use super::baking::{self, Arguments, Ran};
use super::{Exit, report};

/// The polling interval. A save takes several steps, and is complete once a poll finds no change.
const PAUSE: Duration = Duration::from_millis(60);
/// A pause lasts at least this many times as long as the poll took, since polling a network share
/// is slow.
const REST: u32 = 20;

pub fn run(arguments: &Arguments, launcher: &mut Launcher) -> Result<Exit> {
    let mut sources = Sources::note(&arguments.paths, &Inputs::default());
    let Ran { mut inputs, mut unlit, .. } = baking::run(arguments, launcher)?;
    loop {
        // Merging what was noted before the bake with what it read catches changes made during it.
        sources.files.merge(inputs.clone());
        if !sources.have_changed() && !inputs.changed_since(sources.noted) {
            let progress = Arc::new(Progress::default());
            let (jobs, watched) = (unlit.clone(), progress.clone());
            // The next bake does not wait for it to end. Once cancelled, it publishes nothing.
            std::thread::spawn(move || follow_up(&jobs, &watched));
            sources.wait_for_change();
            progress.cancel();
        }
        sources = Sources::note_when_quiet(&arguments.paths, &inputs);
        (inputs, unlit) = match baking::run(arguments, launcher) {
            Ok(ran) => (ran.inputs, ran.unlit),
            Err(error) => {
                report::error(&error);
                (sources.files.clone(), unlit)
            }
        };
    }
}

/// Gives each scene its navigation, a rough light and its final one, unless a save cuts that short.
fn follow_up(jobs: &[Job], progress: &Progress) {
    for job in jobs.iter().filter(|job| !job.options.check) {
        match report::with_progress(&job.name, progress, || job.routes(progress)) {
            Err(error) if error.is::<Cancelled>() => return,
            Err(error) => report::error(&error),
            Ok((findings, navigated)) => {
                report::findings(&findings);
                if let Some(navigated) = navigated {
                    report::navigated(job, &navigated);
                }
            }
        }
    }
    for pass in [LightPass::Rough, LightPass::Final] {
        for job in jobs {
            match baking::light(job, pass, progress) {
                Err(error) if error.is::<Cancelled>() => return,
                Err(error) => report::error(&error),
                Ok(_) => {}
            }
        }
    }
    report::say("Watching for changes. Ctrl-C stops.");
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

/// The scene files. There are none while the project cannot be read, which the bake reports.
fn scenes(paths: &[PathBuf]) -> impl Iterator<Item = PathBuf> {
    baking::named(paths).map(|(files, _)| files).unwrap_or_default().into_iter()
}
