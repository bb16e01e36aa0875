//! Writes a job's stamp, and tells from that whether there is anything to bake.

use std::path::PathBuf;

use anyhow::Result;
use schemas::Folder;
use schemas::folder::stem_of;
use schemas::manifest::FileName;
use schemas::sections::Rigs;

use super::{Job, Outcome};
use crate::blender::{Launcher, Pin};
use crate::cache::Key;
use crate::fingerprint::{self, FileFingerprint};
use crate::inputs::Inputs;
use crate::paths;
use crate::project::Project;
use crate::stamp::Stamp;

impl Job {
    /// A hash of all that the result depends on, but for the files that are read.
    pub(super) fn recipe(&self) -> Result<String> {
        let Project { root, marked, levels, .. } = &self.project;
        let pin = Pin::around(paths::folder_of(&self.source))?;
        // A scene's world file holds the rig of a model that has one.
        let model = self.out.manifest().ok().and_then(|manifest| manifest.dummy);
        let model = model.filter(|_| self.project.dummy.is_some() && !self.is_model());
        let rigged = model.filter(|name| self.out.has_section::<Rigs>(name).unwrap_or(false));
        // Once it is there, it is one of the inputs.
        let has_game = root.join(crate::game_file::FILE).symlink_metadata().is_ok();
        let recipe = format!(
            "{pin} {root:?} {marked} {levels:?} {} {} {rigged:?} {has_game}",
            self.options.draft,
            self.is_model()
        );
        Ok(Key::new(crate::FINGERPRINT).with(recipe.as_bytes()).finish().to_string())
    }

    /// The last stamp and the files that it names, if nothing has changed since.
    pub(super) fn fresh_stamp(
        &self,
        recipe: &str,
        launcher: &mut Launcher,
    ) -> Option<(Stamp, Inputs)> {
        let stamp =
            Stamp::read(&stamp_path(&self.out, &self.name)).filter(|_| !self.options.force)?;
        let current = stamp.recipe == recipe
            && stamp.source == self.source
            && stamp.archives == self.named_in(&self.out.manifest().ok()?);
        // Record the inputs before comparing them, or a save between the two would be missed.
        let inputs = stamp.inputs.iter().map(|input| input.path.clone()).collect();
        let folder = paths::folder_of(&self.source);
        let fresh =
            current && stamp.holds() && !launcher.has_changed(folder, stamp.blender.as_ref()?);
        fresh.then_some((stamp, inputs))
    }

    /// `inputs` were taken before `archives` were published.
    pub(super) fn write_stamp(
        &self,
        recipe: String,
        launcher: &Launcher,
        outcome: &Outcome,
        inputs: Vec<FileFingerprint>,
        archives: Vec<FileName>,
    ) {
        let output = |name| FileFingerprint::of_archive(self.out.path(), name);
        let outputs = archives.iter().map(output).collect();
        let folders = outcome.inputs.folders.iter();
        let stamp = Stamp {
            // An empty recipe matches none, so the stamp is never fresh.
            recipe: if outcome.inputs.is_complete() { recipe } else { String::new() },
            source: self.source.clone(),
            blender: launcher.identity(paths::folder_of(&self.source)),
            archives,
            inputs,
            folders: folders.map(|each| (each.clone(), fingerprint::listing(each))).collect(),
            outputs,
            findings: outcome.findings.clone(),
        };
        stamp.write(&stamp_path(&self.out, &self.name));
    }
}

pub(super) fn stamp_path(out: &Folder, name: &str) -> PathBuf {
    out.cache().join(format!("{}.stamp", stem_of(name)))
}
