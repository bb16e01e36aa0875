//! Which .blend owns each scene in a baked folder, and so may replace it, and when it is removed.

use std::path::PathBuf;

use anyhow::{Result, bail};
use schemas::Folder;
use schemas::manifest::Scene;

use super::Job;
use super::freshness::stamp_path;
use crate::origins::Origins;
use crate::paths;
use crate::project::Project;
use crate::stamp::Stamp;

impl Job {
    /// Lets this file replace a scene of its name that was baked from another.
    #[doc(hidden)]
    pub fn claim_name(&self) -> Result<()> {
        if self.options.check || self.conflicting_source().is_none() {
            return Ok(());
        }
        let _lock = self.out.lock()?;
        // This file owns the name only once it has baked. Until then the name has no owner.
        std::fs::remove_file(stamp_path(&self.out, &self.name)).ok();
        Origins::read(&self.out).write(&self.name, None)
    }

    /// Refuses to overwrite a manifest that no bake wrote, or a scene from another file.
    pub(super) fn check_folder(&self) -> Result<()> {
        if self.options.check {
            return Ok(());
        }
        self.out.check_ownership()?;
        if let Some(conflicting_source) = self.conflicting_source() {
            bail!(
                "{} already holds the scene \"{}\", from {}, and {} would replace it. Rename one, \
                 bake into another folder with --out, or pass --replace.",
                self.out.path().display(),
                self.name,
                conflicting_source.display(),
                self.source.display()
            );
        }
        Ok(())
    }

    fn conflicting_source(&self) -> Option<PathBuf> {
        let is_held = !self.is_model() && self.out.manifest().ok()?.scenes.contains_key(&self.name);
        let origin = origin_of(&self.out, &self.name)?;
        let is_another =
            origin.canonicalize().ok()? != self.source.canonicalize().unwrap_or_default();
        (is_held && is_another).then_some(origin)
    }
}

/// Removes from `out` what was baked from files that `project` no longer has.
pub fn forget_removed(project: &Project, out: &Folder) -> Result<()> {
    let Ok(manifest) = out.manifest() else { return Ok(()) };
    let hashes = |name: &str| {
        let Scene { render, world } = &manifest.scenes[name];
        [render.hash(), world.hash()]
    };
    let is_there = |name: &str| origin_of(out, name).is_some_and(|source| source.exists());
    // A missing file outside this project may belong to another project that has only moved. So its
    // scene is removed only if the folder holds identical archives under another name.
    let has_twin = |name: &str| {
        manifest.scenes.keys().any(|other| hashes(other) == hashes(name) && is_there(other))
    };
    let is_gone = |name: &&String| {
        let missing = origin_of(out, name).filter(|source| !source.exists());
        missing.is_some_and(|source| source.starts_with(&project.root) || has_twin(name))
    };
    let gone: Vec<_> = manifest.scenes.keys().filter(is_gone).collect();
    let model_is_gone =
        manifest.dummy.is_some() && project.dummy.is_none() && out.path() == project.baked();
    if !gone.is_empty() || model_is_gone {
        let writer = out.lock()?;
        writer.publish(|manifest| {
            manifest.scenes.retain(|name, _| !gone.contains(&name));
            manifest.dummy.take_if(|_| model_is_gone);
        })?;
        for name in gone {
            Origins::read(out).write(name, None)?;
        }
    }
    Ok(())
}

/// The .blend that a scene was baked from.
fn origin_of(out: &Folder, name: &str) -> Option<PathBuf> {
    Origins::read(out).of(name).or_else(|| {
        // In a folder that version 1 wrote, only the stamp records the source. The folder and the
        // source may have moved together since.
        let Stamp { source, outputs, .. } = Stamp::read(&stamp_path(out, name))?;
        let moved = paths::stored(&source, paths::folder_of(&outputs.first()?.path));
        Some(moved.map_or(source, |stored| paths::resolve(&stored, &paths::absolute(out.path()))))
    })
}
