//! From facts to archives in memory. [`Pipeline::scene`] is the list of a bake's stages.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Result, anyhow};
use rkyv::util::AlignedVec;
use schemas::Archive;
use schemas::archive::{Kind, lay_out};
use schemas::delta::MAX_DELTA_BYTES;
use schemas::model::Model;
use schemas::rig::Rig;
use schemas::sections::Rigs;
use schemas::world::{Setup, World};

use super::{Archives, Job, Outcome, Status};
use crate::blender::{Choice, Launcher};
use crate::cache::{Ahead, Cache};
use crate::facts::Facts;
use crate::finding::{Finding, Severity};
use crate::game_file::GameFile;
use crate::level::{Art, Level};
use crate::progress::{Cancelled, Progress};
use crate::rules::{self, Judge, Policy, Rule, bounce, draft_spawn, images, limits, spawns};
use crate::stages::art::BuiltArt;
use crate::stages::base::{Base, Inventory};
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
    inventory: Inventory,
    deltas: Option<[AlignedVec; 2]>,
}

pub(super) struct Judged {
    pub outcome: Outcome,
    /// There are none if the file is refused.
    pub archives: Option<Archives>,
    /// The files of the render and the world, if those are linked deltas. Their routes are not judged.
    #[cfg_attr(not(feature = "python"), expect(dead_code, reason = "only the add-on edits"))]
    pub deltas: Option<[AlignedVec; 2]>,
    #[cfg_attr(not(feature = "python"), expect(dead_code, reason = "only the add-on edits"))]
    pub inventory: Inventory,
}

/// What a bake need not build again.
#[derive(Default)]
pub(super) struct Start<'a> {
    /// With one, it gives deltas.
    pub base: Option<&'a Base>,
    pub ahead: Arc<Ahead>,
}

#[derive(Debug, thiserror::Error)]
#[error("too much has changed for a delta")]
pub(super) struct TooLarge;

/// The room that is made for what a root holds besides its bulk data, in bytes.
const SMALL_PARTS: usize = 16 << 20;

impl Job {
    /// Runs the rules and the stages. Returns archives too, unless the file is refused.
    pub fn judge(&self, facts: &Facts, progress: &Progress) -> Result<(Outcome, Option<Archives>)> {
        let launcher = &mut Launcher::new(Choice::default());
        let judged = self.judge_with(facts, launcher, Start::default(), progress)?;
        Ok((judged.outcome, judged.archives))
    }

    /// `launcher` is needed only for a weapon's model that is not in the cache.
    pub(super) fn judge_with(
        &self,
        facts: &Facts,
        launcher: &mut Launcher,
        start: Start<'_>,
        progress: &Progress,
    ) -> Result<Judged> {
        let run = |pipeline: &mut Pipeline<'_>| {
            let archives = if !limits::was_read_whole(&mut pipeline.judge) {
                None
            } else if self.is_model() {
                pipeline.model()?
            } else {
                pipeline.scene(launcher)?
            };
            Ok((archives, pipeline.deltas.take(), std::mem::take(&mut pipeline.inventory)))
        };
        let (mut outcome, (archives, deltas, inventory)) =
            self.with_pipeline(facts, start, progress, run)?;
        let archives = archives.filter(|_| outcome.status == Status::Baked);
        outcome.triangles = match &archives {
            Some(Archives::Scene(render, _)) => render.art.triangle_count(),
            Some(Archives::Model(model)) => model.art.triangle_count(),
            None => 0,
        };
        Ok(Judged { outcome, archives, deltas, inventory })
    }

    pub(super) fn policy<'a>(
        &'a self,
        severity: &'a (dyn Fn(&Rule) -> Option<Severity> + Sync),
    ) -> Policy<'a> {
        let root = self.project.marked.then_some(self.project.root.as_path());
        Policy { root, textures: self.project.textures(), severity }
    }

    pub(super) fn with_pipeline<T>(
        &self,
        facts: &Facts,
        Start { base, ahead }: Start<'_>,
        progress: &Progress,
        run: impl FnOnce(&mut Pipeline<'_>) -> Result<T>,
    ) -> Result<(Outcome, T)> {
        progress.begin("Checking the rules", 0)?;
        let cache = Cache { ahead, ..self.cache() };
        let severity = |rule: &Rule| self.project.severity(rule);
        let mut pipeline = Pipeline {
            job: self,
            facts,
            judge: Judge::new(facts, &self.source, self.policy(&severity), self.options.draft),
            builder: AssetBuilder::new(facts, &cache, base, progress),
            progress,
            later_findings: Vec::new(),
            inventory: Inventory::default(),
            deltas: None,
        };
        let result = run(&mut pipeline)?;
        let (mut findings, inputs) = pipeline.judge.finish();
        findings.extend(pipeline.later_findings);
        findings.sort_by_key(|finding| finding.level);
        let encoded = cache.built.load(Relaxed);
        Ok((Outcome { encoded, ..Outcome::of(findings, inputs) }, result))
    }
}

impl<'a> Pipeline<'a> {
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

        let mut art = self.build_art(&level.art)?;
        let mut collision = self.builder.collision(&level.solids, &level.setup.logic.movers)?;
        self.inventory = Inventory {
            surveys: std::mem::take(&mut art.surveys),
            collision_keys: std::mem::take(&mut collision.keys),
        };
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
        let mut world = layout::world(&level, collision, compounds)?;
        let base = self.builder.base;
        if let Some(base) = base {
            render.borrow_from(base.render.hash())?;
            world.borrow_from(base.world.hash())?;
        }
        let archive_world = |world: &_| archive(job, world, base.map(|it| &it.world));
        let (render, archived) = rayon::join(
            move || archive(job, &render, base.map(|it| &it.render)),
            || archive_world(&world),
        );
        let (mut archived, mut world_delta) = archived?;
        if self.settle_spawns(&level, &mut world.root.setup, &archived) {
            (archived, world_delta) = archive_world(&world)?;
        }
        drop(world);
        let (world, (render, render_delta)) = (archived, render?);
        self.deltas = render_delta.zip(world_delta).map(Into::into);
        rules::game::scripts::check(&mut self.judge, &level.game.scripts, &world)?;
        if self.deltas.is_none() {
            self.later_findings.extend(job.early_findings(&world, self.progress)?);
        }
        Ok(Some(Archives::Scene(render, world)))
    }

    fn model(&mut self) -> Result<Option<Archives>> {
        let level = rules::read_model(self.facts, &mut self.judge);
        let art = self.build_art(&level.art)?;
        if self.judge.has_fatal_fault() {
            return Ok(None);
        }
        Ok(Some(Archives::Model(archive(self.job, &layout::model(&level, art)?, None)?.0)))
    }

    /// The rig of the project's model, as that was last baked. Shots and ragdolls need it.
    fn players_rig(&self) -> Option<Rig> {
        self.job.project.dummy.as_ref()?;
        let name = self.job.out.manifest().ok()?.dummy?;
        let model = self.job.out.open::<Model>(&name).ok()?;
        Some(model.section::<Rigs>()?.usual.as_ref()?.unpack())
    }

    /// Also runs the rules that need each image's texels.
    pub fn build_art(&mut self, art: &Art<'_>) -> Result<BuiltArt<'a>, Cancelled> {
        self.builder
            .art(art, |source, survey| images::check_texels(&mut self.judge, source, survey))
    }

    /// Checks the spawns against the collision. A draft with none is given one, and then it returns true.
    fn settle_spawns(
        &mut self,
        level: &Level<'_>,
        setup: &mut Setup,
        archived: &Archive<World>,
    ) -> bool {
        let lacks_one = level.setup.spawns.is_empty();
        if !lacks_one {
            spawns::check(&mut self.judge, setup, archived);
            bounce::check_spawns(&mut self.judge, setup, &archived.collision);
        } else if self.job.options.draft {
            setup.spawns = vec![draft_spawn::pick(&archived.collision, setup)];
        }
        lacks_one && self.job.options.draft
    }
}

/// With a `base`, it is a linked delta, and comes with its file.
pub(super) fn archive<K: Kind>(
    job: &Job,
    layout: &Layout<K>,
    base: Option<&Archive<K>>,
) -> Result<(Archive<K>, Option<AlignedVec>)> {
    let unopenable = |fault| {
        let source = job.source.display();
        anyhow!("{source} gives a .{} that the game could not open: {fault}", K::EXTENSION)
    };
    let small_parts = SMALL_PARTS.min(layout.bytes / 4);
    let bytes =
        lay_out(&layout.root, &layout.sections, layout.bytes + small_parts).map_err(unopenable)?;
    match base {
        Some(_) if bytes.len() > MAX_DELTA_BYTES => Err(TooLarge.into()),
        Some(base) => Ok((Archive::link(&bytes, base).map_err(unopenable)?, Some(bytes))),
        None => Ok((Archive::from_laid_out(bytes).map_err(unopenable)?, None)),
    }
}
