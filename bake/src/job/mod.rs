//! One bake of one file, from the check that nothing changed to the new manifest.

mod freshness;
mod head_start;
mod light;
mod outfit;
mod ownership;
mod pipeline;
mod routes;
#[cfg(feature = "python")]
pub(crate) mod session;
mod sharing;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, bail};
use head_start::HeadStart;
#[doc(hidden)]
pub use light::{LightPass, Lit};
pub use ownership::forget_removed;
use pipeline::{Judged, Start};
#[doc(hidden)]
pub use routes::Navigated;
use schemas::light::Light;
use schemas::manifest::{FileName, Manifest, Scene};
use schemas::model::Model;
use schemas::render::Render;
use schemas::sections::Bounce;
use schemas::world::World;
use schemas::{Archive, Folder};
use serde::Serialize;

use crate::blender::{BlenderError, Choice, Launcher};
use crate::cache::Cache;
use crate::facts::Facts;
use crate::finding::{Finding, Severity, counted};
use crate::fingerprint::{FileFingerprint, Signature};
use crate::inputs::Inputs;
use crate::origins::Origins;
use crate::progress::Progress;
use crate::project::Project;
use crate::rules::files::{BLENDER_FAILED, NOT_A_BLEND};
use crate::{paths, rules};

/// How many times a bake is tried, if a source keeps being saved while it runs.
const ATTEMPTS: u32 = 3;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub draft: bool,
    /// Run the rules, and write nothing.
    pub check: bool,
    /// Read no stamp and no cache.
    pub force: bool,
}

#[derive(Clone, Debug)]
pub struct Job {
    pub name: String,
    pub source: PathBuf,
    pub project: Project,
    pub out: Folder,
    pub options: Options,
}

#[derive(Serialize, Clone, Copy, Debug, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// The file was baked, or with `check` would have been.
    Baked,
    Fresh,
    Refused,
}

#[derive(Serialize, Clone, Debug)]
pub struct Outcome {
    pub status: Status,
    pub findings: Vec<Finding>,
    /// The triangle count at full detail. Zero unless the file was baked just now.
    pub triangles: u64,
    /// How many assets, such as textures, meshes and sounds, were not in the cache.
    pub encoded: usize,
    /// Every file on which the verdict depends, absent ones too.
    #[serde(skip)]
    pub inputs: Inputs,
}

/// The archives that a file yields if it passes the rules.
pub enum Archives {
    Scene(Archive<Render>, Archive<World>),
    Model(Archive<Model>),
}

impl Job {
    /// With no `out`, the archives go to the project's `baked` folder.
    pub fn new(source: &Path, out: Option<&Path>, options: Options) -> Result<Self> {
        let source = paths::absolute(source);
        let project = Project::around(&source)?;
        project.shared_cache()?;
        let out = Folder::new(out.map_or_else(|| project.baked(), paths::absolute));
        let name = source.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { name, source, project, out, options })
    }

    /// Whether the file is the project's model for dummies, and not a scene.
    pub fn is_model(&self) -> bool {
        self.project.dummy.as_ref() == Some(&self.source)
    }

    /// Bakes the file as it is on disk, in a child Blender, unless nothing has changed.
    pub fn bake_file(&self, launcher: &mut Launcher, progress: &Progress) -> Result<Outcome> {
        self.with_products(self.bake_file_unlit(launcher, progress)?, progress)
    }

    /// Bakes a scene that is open in this process.
    pub fn bake_facts(&self, facts: &Facts, progress: &Progress) -> Result<Outcome> {
        self.bake_facts_with(facts, &mut Launcher::new(Choice::default()), progress)
    }

    /// `launcher` is for the models of weapons.
    pub(crate) fn bake_facts_with(
        &self,
        facts: &Facts,
        launcher: &mut Launcher,
        progress: &Progress,
    ) -> Result<Outcome> {
        self.check_folder()?;
        let Judged { outcome, archives, .. } =
            self.judge_with(facts, launcher, Start::default(), progress)?;
        self.publish(&outcome, archives.as_ref(), progress)?;
        // The products take long, and read the folder.
        drop(archives);
        self.with_products(outcome, progress)
    }

    fn with_products(&self, mut outcome: Outcome, progress: &Progress) -> Result<Outcome> {
        self.navigate(&mut outcome, progress)?;
        if outcome.status != Status::Refused {
            self.trace_light(LightPass::Final, progress)?;
        }
        self.finish_uploads();
        Ok(outcome)
    }

    /// As [`Self::bake_file`], but the level keeps its last navigation and bounced light until
    /// [`Self::navigate`] and [`Self::trace_light`] are called.
    #[doc(hidden)]
    pub fn bake_file_unlit(&self, launcher: &mut Launcher, progress: &Progress) -> Result<Outcome> {
        progress.begin("Looking for changes", 0)?;
        self.check_folder()?;
        let recipe = self.recipe()?;
        if let Some((stamp, inputs)) = self.fresh_stamp(&recipe, launcher) {
            self.clear_refusal()?;
            return Ok(Outcome {
                status: Status::Fresh,
                findings: stamp.findings,
                triangles: 0,
                encoded: 0,
                inputs,
            });
        }
        for _ in 0..ATTEMPTS {
            let started = SystemTime::now();
            let source = Signature::of(&self.source);
            let head_start = HeadStart::new(self);
            let start = Start { base: None, ahead: head_start.ahead.clone() };
            let (outcome, archives) =
                match self.extract(launcher, self.is_model(), Some(head_start), progress)? {
                    Ok(facts) => {
                        let Judged { outcome, archives, .. } =
                            self.judge_with(&facts, launcher, start, progress)?;
                        (outcome, archives)
                    }
                    Err(finding) => (
                        Outcome::of(vec![*finding], Inputs::from_iter([self.source.clone()])),
                        None,
                    ),
                };
            progress.begin("Noting the sources", 0)?;
            let inputs: Vec<_> = outcome.inputs.iter().cloned().map(FileFingerprint::of).collect();
            if source != Signature::of(&self.source) || outcome.inputs.changed_since(started) {
                continue;
            }
            if let Some(archives) = self.publish(&outcome, archives.as_ref(), progress)? {
                self.write_stamp(recipe, launcher, &outcome, inputs, archives);
            }
            return Ok(outcome);
        }
        bail!(
            "{} or a file that it links kept changing while it was baked. Bake again once it is saved.",
            self.source.display()
        )
    }

    /// The facts, or the finding that says why there are none.
    fn extract(
        &self,
        launcher: &mut Launcher,
        is_model: bool,
        head_start: Option<HeadStart>,
        progress: &Progress,
    ) -> Result<Result<Facts, Box<Finding>>> {
        let sniffed = rules::files::sniff(&self.source)
            .with_context(|| format!("cannot read {}", self.source.display()))?;
        if let Some(fault) = sniffed {
            return Ok(Err(fault.of_file(&self.source).into()));
        }
        progress.begin("Starting Blender", 0)?;
        let blender = launcher.get(paths::folder_of(&self.source))?;
        progress.begin("Reading the scene", 0)?;
        let early = head_start.as_ref().map(|it| |early| it.give(early));
        Ok(blender.extract_with(&self.source, is_model, early).map_err(|error| {
            let fault = match error {
                BlenderError::Unreadable(why) => NOT_A_BLEND
                    .fault(format!("cannot be opened by Blender: {why}"))
                    .help("Restore it from its .blend1, or from version control."),
                BlenderError::Hung(_) => BLENDER_FAILED
                    .fault(format!("made Blender hang: {error}"))
                    .help("If it is only slow to open, raise --timeout."),
                _ => BLENDER_FAILED.fault(format!("made Blender fail: {error}")).help(
                    "If Blender cannot render it either, append its collections to a new file.",
                ),
            };
            fault.of_file(&self.source).into()
        }))
    }

    /// Puts the archives in the folder and returns their names, or notes why there are none.
    fn publish(
        &self,
        outcome: &Outcome,
        archives: Option<&Archives>,
        progress: &Progress,
    ) -> Result<Option<Vec<FileName>>> {
        if self.options.check {
            return Ok(None);
        }
        progress.begin("Writing", 0)?;
        let Some(archives) = archives else {
            if self.out.manifest().is_ok_and(|manifest| !self.named_in(&manifest).is_empty()) {
                let errors: Vec<_> = outcome.errors().collect();
                let first = errors.first().map_or("", |error| &error.message);
                let why = format!(
                    "its last bake was refused with {}. {first}",
                    counted(errors.len(), "error")
                );
                self.out.lock()?.set_out_of_date(&self.name, Some(&why))?;
            }
            return Ok(None);
        };
        let writer = self.out.lock()?;
        // Check again under the lock, since another bake may have written in the meantime.
        self.check_folder()?;
        let names = match archives {
            Archives::Scene(render, world) => {
                let bounces = render.section::<Bounce>().is_some();
                let (render, world) = rayon::join(
                    || writer.add(&self.name, render),
                    || writer.add(&self.name, world),
                );
                let render = render?;
                let world = world?;
                Origins::read(&self.out).write(&self.name, Some(&self.source))?;
                let scene = Scene { render: render.clone(), world: world.clone() };
                writer
                    .publish(|manifest| drop(manifest.scenes.insert(self.name.clone(), scene)))?;
                if !bounces {
                    writer.remove_product::<Light>(&self.name)?;
                }
                vec![render, world]
            }
            Archives::Model(model) => {
                let name = writer.add("dummy", model)?;
                writer.publish(|manifest| manifest.dummy = Some(name.clone()))?;
                vec![name]
            }
        };
        writer.set_out_of_date(&self.name, None)?;
        self.cache().trim(self.project.cache_bytes);
        Ok(Some(names))
    }

    /// The level that the folder holds under this job's name.
    fn published_scene(&self) -> Option<Scene> {
        self.out.manifest().ok()?.scenes.remove(&self.name)
    }

    fn cache(&self) -> Cache {
        let Options { force, check, .. } = self.options;
        Cache {
            folder: self.out.cache().join("assets"),
            reads: !force,
            writes: !check,
            shared: self.shared_cache(),
            ..Cache::default()
        }
    }

    fn clear_refusal(&self) -> Result<()> {
        if !self.options.check && self.out.out_of_date(&self.name).is_some() {
            self.out.lock()?.set_out_of_date(&self.name, None)?;
        }
        Ok(())
    }

    fn named_in(&self, manifest: &Manifest) -> Vec<FileName> {
        match manifest.scenes.get(&self.name) {
            _ if self.is_model() => manifest.dummy.iter().cloned().collect(),
            Some(scene) => vec![scene.render.clone(), scene.world.clone()],
            None => Vec::new(),
        }
    }
}

impl Outcome {
    fn of(findings: Vec<Finding>, inputs: Inputs) -> Self {
        let mut outcome =
            Self { status: Status::Baked, findings, triangles: 0, encoded: 0, inputs };
        if outcome.errors().next().is_some() {
            outcome.status = Status::Refused;
        }
        outcome
    }

    pub fn errors(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.level == Severity::Error)
    }

    /// Whether the file was never judged, since Blender failed on it.
    pub fn could_not_run(&self) -> bool {
        self.findings.iter().any(|finding| finding.code == BLENDER_FAILED.code)
    }
}
