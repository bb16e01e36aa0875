//! `bake --watch`: bakes whenever a source is saved, in a Blender that stays warm.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result};
use bake::blender::Launcher;
use bake::inputs::Inputs;
use notify::{Event, RecursiveMode, Watcher};

use super::baking::{self, Arguments};
use super::{Exit, report};

/// One save is several events. They are over once it has been quiet for this long.
const QUIET: Duration = Duration::from_millis(60);

pub fn run(arguments: &Arguments, launcher: &mut Launcher) -> Result<Exit> {
    let (sender, events) = mpsc::channel::<notify::Result<Event>>();
    let mut watcher = notify::recommended_watcher(sender).context("cannot watch for changes")?;
    let mut began = SystemTime::now();
    let mut inputs = baking::run(arguments, launcher)?.inputs;
    loop {
        // Afresh each time, since a folder that is deleted and made again loses its watch.
        let mut watched = BTreeSet::new();
        // Folders, since a save replaces the file. A missing file's folder may be missing too.
        let folders =
            inputs.iter().filter_map(|input| input.ancestors().find(|each| each.is_dir()));
        for folder in folders.filter(|folder| watched.insert(folder.to_path_buf())) {
            let mode = if inputs.contains(folder) {
                RecursiveMode::Recursive
            } else {
                RecursiveMode::NonRecursive
            };
            let started = watcher.watch(folder, mode);
            // One that has just gone is noticed below.
            if folder.is_dir() {
                started.with_context(|| format!("cannot watch {}", folder.display()))?;
            }
        }
        // A file that was saved during the bake may not have been watched yet.
        if !inputs.changed_since(began) {
            report::say("Watching for changes. Ctrl-C stops.");
            let matters = |event: Event| {
                !event.kind.is_access() && event.paths.iter().any(|path| bears_on(path, &inputs))
            };
            events.iter().flatten().any(matters);
            // Other files of those folders, a log for one, may never be quiet.
            let mut last = Instant::now();
            while let Some(left) = QUIET.checked_sub(last.elapsed()) {
                if events.recv_timeout(left).is_ok_and(|event| event.is_ok_and(matters)) {
                    last = Instant::now();
                }
            }
        }
        began = SystemTime::now();
        match baking::run(arguments, launcher) {
            Ok(ran) => inputs = ran.inputs,
            Err(error) => {
                report::error(&error);
                // Noted afresh, or a file that has gone would start bakes without end.
                inputs = inputs.iter().cloned().collect();
            }
        }
    }
}

fn bears_on(path: &Path, inputs: &Inputs) -> bool {
    let is_scene = path.extension().is_some_and(|extension| extension == "blend");
    inputs.iter().any(|input| {
        input.starts_with(path) && (input == path || !input.exists())
            || is_scene && path.starts_with(input)
    })
}
