//! From facts to archives in memory. [`Pipeline::scene`] is the list of a bake's stages.

use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Result, anyhow};
use schemas::Archive;
use schemas::archive::Kind;
use schemas::model::Model;
use schemas::rig::Rig;
use schemas::sections::Rigs;
use schemas::world::World;

use super::{Archives, Job, Outcome, Status};
use crate::blender::{Choice, Launcher};
use crate::facts::Facts;
use crate::finding::Finding;
use crate::game_file::GameFile;
use crate::level::{Art, Level};
use crate::progress::{Cancelled, Progress};
use crate::rules::{self, Judge, Policy, bounce, draft_spawn, images, limits, spawns};
use crate::stages::art::BuiltArt;
use crate::stages::layout::{self, Layout};
use crate::stages::{AssetBuilder, collision, sounds};

pub(super) struct Pipeline<'a> {
    pub job: &'a Job,
    pub facts: &'a Facts,
    pub judge: Judge<'a>,
    pub builder: AssetBuilder<'a>,
    pub progress: &'a Progress,
    /// Those that do not come from the judge: of routes, and of other files.
    pub later_findings: Vec<Finding>,
}

impl Job {
    /// Runs the rules and the stages. Returns archives too, unless the file is refused.
    pub fn judge(&self, facts: &Facts, progress: &Progress) -> Result<(Outcome, Option<Archives>)> {
        self.judge_with(facts, &mut Launcher::new(Choice::default()), progress)
    }

    /// `launcher` is needed only for a weapon's model that is not in the cache.
    pub(super) fn judge_with(
        &self,
        facts: &Facts,
        launcher: &mut Launcher,
        progress: &Progress,
    ) -> Result<(Outcome, Option<Archives>)> {
        let (mut outcome, archives) = self.with_pipeline(facts, progress, |pipeline| {
            if !limits::was_read_whole(&mut pipeline.judge) {
                Ok(None)
            } else if self.is_model() {
                pipeline.model()
            } else {
                pipeline.scene(launcher)
            }
        })?;
        let archives = archives.filter(|_| outcome.status == Status::Baked);
        outcome.triangles = match &archives {
            Some(Archives::Scene(render, _)) => render.art.triangle_count(),
            Some(Archives::Model(model)) => model.art.triangle_count(),
            None => 0,
        };
        Ok((outcome, archives))
    }

    pub(super) fn with_pipeline<T>(
        &self,
        facts: &Facts,
        progress: &Progress,
        run: impl FnOnce(&mut Pipeline<'_>) -> Result<T>,
    ) -> Result<(Outcome, T)> {
        progress.begin("Checking the rules", 0)?;
        let cache = self.cache();
        let policy = Policy {
            root: self.project.marked.then_some(&self.project.root),
            textures: self.project.textures(),
            severity: &|rule| self.project.severity(rule),
        };
        let mut pipeline = Pipeline {
            job: self,
            facts,
            judge: Judge::new(facts, &self.source, policy, self.options.draft),
            builder: AssetBuilder::new(facts, &cache, progress),
            progress,
            later_findings: Vec::new(),
        };
        let result = run(&mut pipeline)?;
        let (mut findings, inputs) = pipeline.judge.finish();
        findings.extend(pipeline.later_findings);
        findings.sort_by_key(|finding| finding.level);
        let encoded = cache.built.load(Relaxed);
        Ok((Outcome { encoded, ..Outcome::of(findings, inputs) }, result))
    }
}

impl Pipeline<'_> {
    fn scene(&mut self, launcher: &mut Launcher) -> Result<Option<Archives>> {
        let job = self.job;
        let game = GameFile::read(&job.project.root);
        let scenes = || job.project.scene_names(&job.name);
        let mut level = rules::read_level(self.facts, &mut self.judge, &game, &scenes);
        level.rigs.usual = self.players_rig();
        let presentation = self.presentation(&game, &level, launcher)?;
        if self.judge.has_fatal_fault() {
            return Ok(None);
        }

        let art = self.build_art(&level.art)?;
        let collision = self.builder.collision(&level.solids, &level.setup.logic.movers)?;
        let compounds = self.builder.compounds(&level.compounds)?;
        let judge = &mut self.judge;
        let sounds = self
            .builder
            .sounds(&level, |source, why| rules::sounds::report_damage(judge, source, why))?;
        let drawn_bytes = art.bytes() + sounds::bytes_in(&sounds);
        limits::check_sizes(&mut self.judge, drawn_bytes, collision::bytes_in(&collision.root));
        if self.judge.has_fatal_fault() {
            return Ok(None);
        }

        self.progress.begin("Laying out the archives", 0)?;
        let mut render = layout::render(&level, art, &sounds)?;
        if let Some(presentation) = &presentation {
            render.sections.add(presentation)?;
        }
        let world = layout::world(&level, collision, compounds)?;
        let (render, archived) =
            rayon::join(move || archive(job, &render), || archive(job, &world));
        let world = self.settle_spawns(&level, world, archived?)?;
        rules::game::scripts::check(&mut self.judge, &level.game.scripts, &world)?;
        self.later_findings.extend(job.early_findings(&world, self.progress)?);
        Ok(Some(Archives::Scene(render?, world)))
    }

    fn model(&mut self) -> Result<Option<Archives>> {
        let level = rules::read_model(self.facts, &mut self.judge);
        let art = self.build_art(&level.art)?;
        if self.judge.has_fatal_fault() {
            return Ok(None);
        }
        Ok(Some(Archives::Model(archive(self.job, &layout::model(&level, art)?)?)))
    }

    /// The rig of the project's model, as that was last baked. Shots and ragdolls need it.
    fn players_rig(&self) -> Option<Rig> {
        self.job.project.dummy.as_ref()?;
        let name = self.job.out.manifest().ok()?.dummy?;
        let model = self.job.out.open::<Model>(&name).ok()?;
        Some(model.section::<Rigs>()?.usual.as_ref()?.unpack())
    }

    /// Also runs the rules that need each image's texels.
    pub fn build_art(&mut self, art: &Art<'_>) -> Result<BuiltArt, Cancelled> {
        self.builder
            .art(art, |source, survey| images::check_texels(&mut self.judge, source, survey))
    }

    /// Checks the spawns against the collision. A draft with none is given one.
    fn settle_spawns(
        &mut self,
        level: &Level<'_>,
        mut world: Layout<World>,
        archived: Archive<World>,
    ) -> Result<Archive<World>> {
        let setup = &mut world.root.setup;
        if !level.setup.spawns.is_empty() {
            spawns::check(&mut self.judge, setup, &archived);
            bounce::check_spawns(&mut self.judge, setup, &archived.collision);
        } else if self.job.options.draft {
            setup.spawns = vec![draft_spawn::pick(&archived.collision, setup)];
            return archive(self.job, &world);
        }
        Ok(archived)
    }
}

pub(super) fn archive<K: Kind>(job: &Job, layout: &Layout<K>) -> Result<Archive<K>> {
    Archive::with_sections(&layout.root, &layout.sections).map_err(|fault| {
        let source = job.source.display();
        anyhow!("{source} gives a .{} that the game could not open: {fault}", K::EXTENSION)
    })
}
