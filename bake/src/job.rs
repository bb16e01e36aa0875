//! One bake of one file, from the check that nothing changed to the new manifest.

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::time::SystemTime;

use anyhow::{Context, Result, anyhow, bail};
use glam::{Affine3A, Quat};
use schemas::archive::{Kind, MAX_BYTES};
use schemas::manifest::{FileName, Manifest, Scene};
use schemas::model::Model;
use schemas::render::Render;
use schemas::sections::{ReflectedSky, Sections};
use schemas::world::World;
use schemas::{Archive, Bounds, Folder};
use serde::Serialize;

use crate::blender::{BlenderError, Launcher, Pin};
use crate::cache::{Cache, Key};
use crate::facts::Facts;
use crate::finding::{Finding, Severity, counted};
use crate::inputs::Inputs;
use crate::level::Level;
use crate::origins::Origins;
use crate::paths;
use crate::progress::Progress;
use crate::project::Project;
use crate::rules::files::{BLENDER_FAILED, NOT_A_BLEND};
use crate::rules::limits::report_limit;
use crate::rules::{self, Judge, draft_spawn, images, spawns};
use crate::stages::{Workshop, art, collision};
use crate::stamp::{self, Signature, Stamp, Witness};

/// How often a bake starts again because a source was saved while it ran.
const ATTEMPTS: u32 = 3;
/// Half the side of the bounds of a map in which nothing collides, in metres.
const EMPTY_MAP_REACH: f32 = 100.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub draft: bool,
    /// Judge, and write nothing.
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
    /// With `check`, it would have been.
    Baked,
    Fresh,
    Refused,
}

#[derive(Serialize, Debug)]
pub struct Outcome {
    pub status: Status,
    pub findings: Vec<Finding>,
    /// Drawn at full detail. Zero unless it was baked just now.
    pub triangles: u64,
    /// How many textures and meshes were not in the cache.
    pub encoded: usize,
    /// Every file on which the verdict depends, absent ones too.
    #[serde(skip)]
    pub inputs: Inputs,
}

/// What a judged file gives, if it gives anything.
pub enum Archives {
    Scene(Archive<Render>, Archive<World>),
    Model(Archive<Model>),
}

impl Job {
    /// With no `out`, the archives go to the project's `baked` folder.
    pub fn new(source: &Path, out: Option<&Path>, options: Options) -> Result<Self> {
        let source = paths::absolute(source);
        let project = Project::around(&source)?;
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
        progress.begin("Looking for changes", 0)?;
        self.check_folder()?;
        let recipe = self.recipe()?;
        if let Some((stamp, inputs)) = self.fresh_stamp(&recipe, launcher) {
            if !self.options.check && self.out.out_of_date(&self.name).is_some() {
                self.out.lock()?.set_out_of_date(&self.name, None)?;
            }
            return Ok(Outcome {
                status: Status::Fresh,
                findings: stamp.findings,
                triangles: 0,
                encoded: 0,
                inputs,
            });
        }
        for _ in 0..ATTEMPTS {
            let (started, source) = (SystemTime::now(), Signature::of(&self.source));
            let (outcome, archives) = match self.extract(launcher, progress)? {
                Ok(facts) => self.judge(&facts, progress)?,
                Err(finding) => {
                    (Outcome::of(vec![*finding], Inputs::from_iter([self.source.clone()])), None)
                }
            };
            progress.begin("Noting the sources", 0)?;
            let inputs: Vec<_> = outcome.inputs.iter().cloned().map(Witness::of).collect();
            if source != Signature::of(&self.source) || outcome.inputs.changed_since(started) {
                continue;
            }
            if let Some(archives) = self.publish(&outcome, archives.as_ref(), progress)? {
                let outputs = archives
                    .iter()
                    .map(|name| Witness::of_archive(self.out.path(), name))
                    .collect();
                let folders = outcome.inputs.folders.iter();
                let stamp = Stamp {
                    // With no recipe it is never fresh.
                    recipe: if outcome.inputs.is_complete() { recipe } else { String::new() },
                    source: self.source.clone(),
                    blender: launcher.identity(paths::folder_of(&self.source)),
                    archives,
                    inputs,
                    folders: folders.map(|each| (each.clone(), stamp::listing(each))).collect(),
                    outputs,
                    findings: outcome.findings.clone(),
                };
                stamp.write(&stamp_path(&self.out, &self.name));
            }
            return Ok(outcome);
        }
        bail!(
            "{} or a file that it links kept changing while it was baked. Bake again once it is saved.",
            self.source.display()
        )
    }

    /// Bakes a scene that is open in this process.
    pub fn bake_facts(&self, facts: &Facts, progress: &Progress) -> Result<Outcome> {
        self.check_folder()?;
        let (outcome, archives) = self.judge(facts, progress)?;
        self.publish(&outcome, archives.as_ref(), progress)?;
        Ok(outcome)
    }

    /// Lets this file replace a scene of its name that was baked from another.
    #[doc(hidden)]
    pub fn claim_name(&self) -> Result<()> {
        if self.options.check || self.rival().is_none() {
            return Ok(());
        }
        let _lock = self.out.lock()?;
        // The name is this file's only once it has baked. Until then it is nobody's.
        std::fs::remove_file(stamp_path(&self.out, &self.name)).ok();
        Origins::read(&self.out).write(&self.name, None)
    }

    /// Refuses to write over what is not this file's.
    fn check_folder(&self) -> Result<()> {
        if self.options.check {
            return Ok(());
        }
        self.out.check_ownership()?;
        if let Some(rival) = self.rival() {
            bail!(
                "{} already holds the scene \"{}\", from {}, and {} would replace it. Rename one, \
                 bake into another folder with --out, or pass --replace.",
                self.out.path().display(),
                self.name,
                rival.display(),
                self.source.display()
            );
        }
        Ok(())
    }

    fn rival(&self) -> Option<PathBuf> {
        let is_held = !self.is_model() && self.out.manifest().ok()?.scenes.contains_key(&self.name);
        let origin = origin_of(&self.out, &self.name)?;
        let is_another =
            origin.canonicalize().ok()? != self.source.canonicalize().unwrap_or_default();
        (is_held && is_another).then_some(origin)
    }

    /// Runs the rules and the stages. There are archives unless it is refused.
    pub fn judge(&self, facts: &Facts, progress: &Progress) -> Result<(Outcome, Option<Archives>)> {
        progress.begin("Checking the rules", 0)?;
        let cache = self.cache();
        let mut judge = Judge::new(facts, &self.source, &self.project, self.options.draft);
        let workshop = Workshop::new(facts, &cache, progress);
        let archives = if !rules::limits::was_read_whole(&mut judge) {
            None
        } else if self.is_model() {
            let art = rules::dummy::read_model(facts, &mut judge);
            let (art, refinements) = workshop
                .art(&art, |source, survey| images::check_texels(&mut judge, source, survey))?;
            (!judge.is_hopeless())
                .then(|| self.archive(&Model { art }, &refinements.sections()?))
                .transpose()?
                .map(Archives::Model)
        } else {
            let level = rules::read_level(facts, &mut judge);
            self.build_scene(level, &workshop, &mut judge, progress)?
        };
        let (findings, inputs) = judge.finish();
        let mut outcome =
            Outcome { encoded: cache.built.load(Relaxed), ..Outcome::of(findings, inputs) };
        let archives = archives.filter(|_| outcome.status == Status::Baked);
        outcome.triangles = match &archives {
            Some(Archives::Scene(render, _)) => render.art.triangle_count(),
            Some(Archives::Model(model)) => model.art.triangle_count(),
            None => 0,
        };
        Ok((outcome, archives))
    }

    fn build_scene(
        &self,
        level: Level<'_>,
        workshop: &Workshop<'_>,
        judge: &mut Judge<'_>,
        progress: &Progress,
    ) -> Result<Option<Archives>> {
        if judge.is_hopeless() {
            return Ok(None);
        }
        let Level { art, solids, lighting, reflected_sky, wide_view_table, mut setup } = level;
        let (art, refinements) =
            workshop.art(&art, |source, survey| images::check_texels(judge, source, survey))?;
        let (collision, extent) = workshop.collision(&solids, &setup.logic.movers)?;
        let bytes = art::bytes_in(&art) + refinements.bytes();
        report_limit(judge, "bytes of textures and meshes", bytes, MAX_BYTES);
        report_limit(judge, "bytes of collision", collision::bytes_in(&collision), MAX_BYTES);
        if judge.is_hopeless() {
            return Ok(None);
        }

        progress.begin("Laying out the archives", 0)?;
        let pose = |body: &schemas::world::Body| {
            Affine3A::from_rotation_translation(
                Quat::from_array(body.rotation),
                body.position.into(),
            )
        };
        let Bounds { min, max } =
            art::extent(&art, &setup.bodies.iter().map(pose).collect::<Vec<_>>());
        let first_spawn = setup.spawns.first().map(|spawn| spawn.position.into());
        setup.bounds = if extent.is_empty() {
            Bounds::of([first_spawn.unwrap_or_default()]).grown(EMPTY_MAP_REACH)
        } else {
            extent
        };
        if first_spawn.is_none() {
            // A world with no spawn is not valid, and the collision is only queried as an archive.
            setup.spawns.push(schemas::world::Marker {
                name: String::new(),
                position: [0.0; 3],
                yaw: 0.0,
            });
        }
        let (render, mut world) = (
            Render { draft: setup.draft, art, bounds: [min, max], lighting },
            World { collision, setup },
        );
        let mut sections = refinements.sections()?;
        if let Some(sky) = reflected_sky {
            sections.add(&ReflectedSky(sky))?;
        }
        if let Some(table) = wide_view_table {
            sections.add(&table)?;
        }
        let none = Sections::default();
        let (render, archived) =
            rayon::join(move || self.archive(&render, &sections), || self.archive(&world, &none));
        let mut archived = archived?;
        if first_spawn.is_some() {
            spawns::check(judge, &world.setup, &archived.collision);
        } else if self.options.draft {
            world.setup.spawns = vec![draft_spawn::pick(&archived.collision, &world.setup)];
            archived = self.archive(&world, &none)?;
        }
        Ok(Some(Archives::Scene(render?, archived)))
    }

    fn archive<K: Kind>(&self, root: &K, sections: &Sections) -> Result<Archive<K>> {
        Archive::with_sections(root, sections).map_err(|fault| {
            anyhow!(
                "{} gives a .{} that the game could not open: {fault}",
                self.source.display(),
                K::EXTENSION
            )
        })
    }

    /// The facts, or the finding that says why there are none.
    fn extract(
        &self,
        launcher: &mut Launcher,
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
        Ok(blender.extract(&self.source, self.is_model()).map_err(|error| {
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
        // Another bake may have come between.
        self.check_folder()?;
        let names = match archives {
            Archives::Scene(render, world) => {
                let (render, world) = rayon::join(
                    || writer.add(&self.name, render),
                    || writer.add(&self.name, world),
                );
                let (render, world) = (render?, world?);
                Origins::read(&self.out).write(&self.name, Some(&self.source))?;
                let scene = Scene { render: render.clone(), world: world.clone() };
                writer
                    .publish(|manifest| drop(manifest.scenes.insert(self.name.clone(), scene)))?;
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

    fn cache(&self) -> Cache {
        let Options { force, check, .. } = self.options;
        Cache {
            folder: self.out.cache().join("assets"),
            reads: !force,
            writes: !check,
            built: 0.into(),
        }
    }

    fn recipe(&self) -> Result<String> {
        let Project { root, marked, levels, .. } = &self.project;
        let pin = Pin::around(paths::folder_of(&self.source))?;
        let recipe = format!(
            "{pin} {root:?} {marked} {levels:?} {} {}",
            self.options.draft,
            self.is_model()
        );
        Ok(Key::new(crate::FINGERPRINT).with(recipe.as_bytes()).finish().to_string())
    }

    fn named_in(&self, manifest: &Manifest) -> Vec<FileName> {
        match manifest.scenes.get(&self.name) {
            _ if self.is_model() => manifest.dummy.iter().cloned().collect(),
            Some(scene) => vec![scene.render.clone(), scene.world.clone()],
            None => Vec::new(),
        }
    }

    fn fresh_stamp(&self, recipe: &str, launcher: &mut Launcher) -> Option<(Stamp, Inputs)> {
        let stamp =
            Stamp::read(&stamp_path(&self.out, &self.name)).filter(|_| !self.options.force)?;
        let current = stamp.recipe == recipe
            && stamp.source == self.source
            && stamp.archives == self.named_in(&self.out.manifest().ok()?);
        // Noted before they are compared, or a save between the two would be seen by neither.
        let inputs = stamp.inputs.iter().map(|input| input.path.clone()).collect();
        let folder = paths::folder_of(&self.source);
        let fresh =
            current && stamp.holds() && !launcher.has_changed(folder, stamp.blender.as_ref()?);
        fresh.then_some((stamp, inputs))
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

/// Takes out of `out` what was baked from files that `project` no longer has.
pub fn forget_removed(project: &Project, out: &Folder) -> Result<()> {
    let Ok(manifest) = out.manifest() else { return Ok(()) };
    let hashes = |name: &str| {
        let Scene { render, world } = &manifest.scenes[name];
        [render.hash(), world.hash()]
    };
    let is_there = |name: &str| origin_of(out, name).is_some_and(|source| source.exists());
    // A file elsewhere may be of another project, which has only moved. So its scene goes only if
    // the folder holds the very same under another name.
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
        // In a folder that version 1 wrote only the stamp knows, and both may have moved since.
        let Stamp { source, outputs, .. } = Stamp::read(&stamp_path(out, name))?;
        let moved = paths::stored(&source, paths::folder_of(&outputs.first()?.path));
        Some(moved.map_or(source, |stored| paths::resolve(&stored, &paths::absolute(out.path()))))
    })
}

fn stamp_path(out: &Folder, name: &str) -> PathBuf {
    out.cache().join(format!("{:.32}.stamp", blake3::hash(name.as_bytes()).to_hex().as_str()))
}
