//! A scene that is open in Blender, kept from one bake to the next so that an edit costs what it changed.
//!
//! It holds the facts, and the archives of the last whole bake. An edit changes the facts in place, and
//! gives deltas of those archives. Live hands the deltas to the game, and flattens them when all is quiet.

use std::path::Path;
use std::time::SystemTime;

use anyhow::{Context, Result, anyhow, bail};
use schemas::live::LiveWriter;
use schemas::manifest::Scene;

use super::pipeline::{Judged, Start, TooLarge};
use super::{Archives, Job, Outcome, Status};
use crate::blender::Launcher;
use crate::facts::Facts;
use crate::facts::edit::{Doubt, Edit};
use crate::inputs::Inputs;
use crate::progress::Progress;
use crate::stages::base::{Base, Inventory};
use crate::{game_file, project};

pub struct Session {
    launcher: Launcher,
    kept: Option<Kept>,
    /// With the names under which it was published.
    base: Option<(Base, Scene)>,
    /// What was last made of an edit, if the folder does not hold that yet.
    unsettled: Option<Judged>,
    live: Option<LiveWriter>,
}

struct Kept {
    facts: Facts,
    /// The files that were read along with them.
    inputs: Inputs,
    /// When Blender began to read them.
    since: SystemTime,
    /// Whether what no delta can borrow, such as its sounds, is too large for one.
    is_too_large: bool,
}

impl Session {
    pub fn new(launcher: Launcher) -> Self {
        Self { launcher, kept: None, base: None, unsettled: None, live: None }
    }

    pub fn launcher(&mut self) -> &mut Launcher {
        &mut self.launcher
    }

    pub fn go_live(&mut self, job: &Job) -> Result<()> {
        job.check_folder()?;
        self.live = None;
        let busy = || anyhow!("Another Blender has Live on for {}", job.name);
        self.live = Some(job.out.go_live(&job.name)?.ok_or_else(busy)?);
        Ok(())
    }

    /// The game goes back to the last whole bake.
    pub fn end_live(&mut self) {
        self.live = None;
        self.rest();
    }

    /// Only Live keeps its child Blender.
    pub fn rest(&mut self) {
        if self.live.is_none() {
            self.launcher.stop();
        }
    }

    /// Call it before the scene is read again, so that no edit is made to these facts if that fails.
    pub fn forget(&mut self) {
        self.kept = None;
    }

    /// Bakes a scene whole. Blender began to read it at `since`.
    pub fn bake(
        &mut self,
        job: &Job,
        facts: Facts,
        since: SystemTime,
        progress: &Progress,
    ) -> Result<Outcome> {
        self.forget();
        job.check_folder()?;
        let judged = job.judge_with(&facts, &mut self.launcher, Start::default(), progress)?;
        let outcome = self.conclude(job, judged, progress)?;
        if !job.is_model() && outcome.inputs.is_complete() {
            let mut inputs = outcome.inputs.without(&job.source);
            inputs.extend([project::FILE, game_file::FILE].map(|it| job.project.root.join(it)));
            inputs.extend(job.project.dummy.clone());
            self.kept = Some(Kept { facts, inputs, since, is_too_large: false });
        }
        Ok(outcome)
    }

    /// The same from a copy of its file, which lies in the same folder and is read by a child Blender.
    pub fn bake_copy(
        &mut self,
        job: &Job,
        copy: &Path,
        is_saved: bool,
        progress: &Progress,
    ) -> Result<Outcome> {
        self.forget();
        let since = SystemTime::now();
        let of_copy = Job { source: copy.into(), ..job.clone() };
        match of_copy.extract(&mut self.launcher, job.is_model(), None, progress)? {
            Ok(mut facts) => {
                facts.set_path(if is_saved {
                    job.source.to_string_lossy().into()
                } else {
                    String::new()
                });
                self.bake(job, facts, since, progress)
            }
            Err(finding) => Err(anyhow!("{} {}", finding.message, finding.help)),
        }
    }

    /// Whether a file that the scene reads has changed since.
    pub fn is_stale(&self) -> bool {
        self.kept.as_ref().is_some_and(|kept| kept.inputs.changed_since(kept.since))
    }

    /// Changes the facts. After a doubt it has none.
    pub fn edit(&mut self, edit: Edit) -> Result<(), Doubt> {
        let is_stale = self.is_stale();
        let kept = self.kept.take().filter(|_| !is_stale);
        let mut kept = kept.ok_or(Doubt("a file has changed, or the scene has not been read"))?;
        kept.facts.edit(edit)?;
        self.kept = Some(kept);
        Ok(())
    }

    /// Bakes the facts as they have been edited. With Live on only the game gets that, until
    /// [`Self::settle`].
    pub fn bake_edits(&mut self, job: &Job, progress: &Progress) -> Result<Outcome> {
        job.check_folder()?;
        if self.live.is_some() {
            // The game links a delta only to the archives that the folder names.
            let published = job.published_scene();
            self.base.take_if(|(_, names)| Some(&*names) != published.as_ref());
        }
        let judged = self.judge_edits(job, progress)?;
        let (
            Some(live),
            Some((_, base)),
            Some(Archives::Scene(render, world)),
            Some([of_render, of_world]),
        ) = (&mut self.live, &self.base, &judged.archives, &judged.deltas)
        else {
            return self.conclude(job, judged, progress);
        };
        let edited =
            Scene { render: live.add(of_render, render)?, world: live.add(of_world, world)? };
        live.publish(base.clone(), edited)?;
        job.clear_refusal()?;
        let outcome = judged.outcome.clone();
        self.unsettled = Some(judged);
        Ok(outcome)
    }

    /// It gives deltas where it can.
    fn judge_edits(&mut self, job: &Job, progress: &Progress) -> Result<Judged> {
        let kept = self.kept.as_mut().context("the scene has not been read")?;
        let mut judge = |base| {
            let start = Start { base, ..Start::default() };
            job.judge_with(&kept.facts, &mut self.launcher, start, progress)
        };
        let base = self.base.as_ref().map(|(base, _)| base).filter(|_| !kept.is_too_large);
        let judged = match judge(base) {
            Err(error) if error.is::<TooLarge>() => {
                kept.is_too_large = true;
                judge(None)?
            }
            judged => judged?,
        };
        kept.inputs.merge(judged.outcome.inputs.without(&job.source));
        Ok(judged)
    }

    /// Writes the last edit as whole archives, if that has not been done.
    pub fn settle(&mut self, job: &Job, progress: &Progress) -> Result<Option<Outcome>> {
        let Some(judged) = &self.unsettled else { return Ok(None) };
        let whole = flattened(job, judged, progress)?;
        self.publish(job, whole, true, progress).map(Some)
    }

    fn conclude(&mut self, job: &Job, judged: Judged, progress: &Progress) -> Result<Outcome> {
        if judged.archives.is_none() {
            // The game keeps its last level, and so must the folder.
            self.settle(job, progress)?;
            self.publish(job, judged, false, progress)
        } else if judged.deltas.is_some() {
            // Its base has all the assets, and lends them to the next edit as well as a copy would.
            self.publish(job, flattened(job, &judged, progress)?, false, progress)
        } else {
            self.publish(job, judged, true, progress)
        }
    }

    fn publish(
        &mut self,
        job: &Job,
        Judged { outcome, archives, inventory, .. }: Judged,
        becomes_base: bool,
        progress: &Progress,
    ) -> Result<Outcome> {
        let lender = archives.as_ref().filter(|_| becomes_base && !job.options.check);
        let (names, base) = rayon::join(
            || job.publish(&outcome, archives.as_ref(), progress),
            || base_of(lender, inventory),
        );
        let names = names?;
        self.unsettled = None;
        if let (Some([render, world]), Some(base)) = (names.as_deref(), base?) {
            self.base = Some((base, Scene { render: render.clone(), world: world.clone() }));
            if let Some(live) = &mut self.live {
                live.retract();
            }
        }
        Ok(outcome)
    }
}

/// Whole archives in place of deltas, unless their routes refuse them.
fn flattened(job: &Job, judged: &Judged, progress: &Progress) -> Result<Judged> {
    let Some(Archives::Scene(render, world)) = &judged.archives else { bail!("there is no edit") };
    progress.begin("Laying out the archives", 0)?;
    let (render, world) = rayon::join(|| render.flattened(), || world.flattened());
    let (render, world) = (render?, world?);
    let Outcome { mut findings, inputs, triangles, encoded, .. } = judged.outcome.clone();
    findings.extend(job.early_findings(&world, progress)?);
    findings.sort_by_key(|finding| finding.level);
    let outcome = Outcome { triangles, encoded, ..Outcome::of(findings, inputs) };
    let archives = (outcome.status == Status::Baked).then_some(Archives::Scene(render, world));
    Ok(Judged { outcome, archives, deltas: None, inventory: judged.inventory.clone() })
}

fn base_of(archives: Option<&Archives>, inventory: Inventory) -> Result<Option<Base>> {
    let Some(Archives::Scene(render, world)) = archives else { return Ok(None) };
    Ok(Some(Base::new(render, world, inventory)?))
}
