//! `bake` itself and `bake fix`: from the paths given to a report on each file.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, bail};
use bake::blender::{Launcher, Pin};
use bake::inputs::Inputs;
use bake::job::{self, Job, LightPass, Lit, Navigated, Options, Outcome, Status};
use bake::progress::Progress;
use bake::project::{self, Project};
use schemas::Folder;
use serde_json::json;

use super::{Exit, depfile, print, report};

#[derive(clap::Args)]
pub struct Arguments {
    /// .blend files or project folders [default: the project around the current folder]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Where the archives go [default: the project's baked folder]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Get any level into the game, with a warning for each thing that it had to change
    #[arg(long)]
    draft: bool,
    /// Report the findings, and write nothing
    #[arg(long)]
    check: bool,
    /// Read no cache and no stamp
    #[arg(long)]
    force: bool,
    /// Replace a scene of the same name that was baked into the folder from another file
    #[arg(long)]
    replace: bool,
    /// Bake again whenever a source is saved
    #[arg(long)]
    pub watch: bool,
    /// Print the result as JSON on standard output
    #[arg(long)]
    json: bool,
    /// Write the files that the manifest depends on, for Make, Ninja or Xcode
    #[arg(long, value_name = "FILE", conflicts_with = "check")]
    depfile: Option<PathBuf>,
    /// Show where the time went
    #[arg(long)]
    timings: bool,
}

pub struct Ran {
    pub exit: Exit,
    /// Every file and folder of scenes on which the result depends.
    pub inputs: Inputs,
    /// Under `--watch`: the jobs whose navigation and bounced light have yet to follow.
    pub unlit: Vec<Job>,
}

/// The scene files that `paths` name, and the projects that were named by their folder.
pub fn named(paths: &[PathBuf]) -> Result<(Vec<PathBuf>, Vec<Project>)> {
    let mut files = Vec::new();
    let mut projects = Vec::new();
    let here = [PathBuf::from(".")];
    for path in if paths.is_empty() { &here } else { paths } {
        if !path.metadata().with_context(|| format!("cannot read {}", path.display()))?.is_dir() {
            files.push(path.clone());
            continue;
        }
        let project = Project::around(path)?;
        files.extend(project.scene_files()?);
        projects.push(project);
    }
    Ok((files, projects))
}

/// A job for each file to bake, and the projects that were named by their folder.
pub fn plan(
    paths: &[PathBuf],
    out: Option<&Path>,
    options: Options,
) -> Result<(Vec<Job>, Vec<Project>)> {
    let (mut files, projects) = named(paths)?;
    let mut jobs: Vec<Job> = Vec::new();
    while let Some(file) = files.get(jobs.len()) {
        let job = Job::new(file, out, options)?;
        let rival =
            jobs.iter().find(|other| other.name == job.name && other.out.path() == job.out.path());
        match rival {
            Some(same) if same.source == job.source => drop(files.remove(jobs.len())),
            Some(other) => bail!(
                "{} and {} would both be the scene \"{}\". Rename one.",
                other.source.display(),
                job.source.display(),
                job.name
            ),
            None => {
                // Playing a scene needs the project's dummy model, so bake that too.
                files.extend(job.project.dummy.clone());
                jobs.push(job);
            }
        }
    }
    // A scene needs its model's rig.
    jobs.sort_by_key(|job| !job.is_model());
    Ok((jobs, projects))
}

pub fn run(arguments: &Arguments, launcher: &mut Launcher) -> Result<Ran> {
    let Arguments { draft, check, force, .. } = *arguments;
    let ran = plan(&arguments.paths, arguments.out.as_deref(), Options { draft, check, force })
        .and_then(|(jobs, projects)| run_jobs(&jobs, &projects, arguments, launcher));
    if let Some(depfile) = arguments.depfile.as_ref().filter(|_| ran.is_err()) {
        depfile::mark_failed(depfile).ok();
    }
    ran
}

fn run_jobs(
    jobs: &[Job],
    projects: &[Project],
    arguments: &Arguments,
    launcher: &mut Launcher,
) -> Result<Ran> {
    let mut ran = Ran { exit: Exit::Done, inputs: Inputs::default(), unlit: Vec::new() };
    let mut results = json!({"scenes": {}});
    for job in jobs {
        if arguments.replace {
            job.claim_name()?;
        }
        let progress = Progress::default();
        let (outcome, navigated) = bake(job, launcher, &progress, !arguments.watch)?;
        let waits = outcome.status != Status::Refused && !arguments.watch;
        let lit = waits.then(|| light(job, LightPass::Final, &progress)).transpose()?.flatten();
        if arguments.watch {
            ran.unlit.push(job.clone());
        }
        job.finish_uploads().into_iter().for_each(report::say);
        if arguments.timings {
            report::timings(&progress);
        }
        ran.exit = ran.exit.max(exit_of(&outcome));
        ran.inputs.insert(job.project.root.join(project::FILE));
        ran.inputs.insert(job.project.game_file());
        ran.inputs.extend(Pin::around(&job.source)?.file);
        let result = &mut results[if job.is_model() { "models" } else { "scenes" }][&job.name];
        *result = serde_json::to_value(&outcome)?;
        if let Some(navigated) = navigated {
            result["navigation"] = serde_json::to_value(navigated)?;
        }
        if let Some(lit) = lit {
            result["light"] = serde_json::to_value(lit)?;
        }
        if arguments.depfile.is_some() {
            // A missing file may appear later, so depend on the nearest folder that exists.
            for absent in outcome.inputs.iter().filter(|path| is_awaited(path)) {
                ran.inputs
                    .extend(absent.ancestors().find(|each| each.is_dir()).map(Path::to_owned));
            }
        }
        ran.inputs.merge(outcome.inputs);
    }
    for project in projects {
        ran.inputs.extend(project.scene_folders()?);
        if !arguments.check {
            let out = arguments.out.clone().unwrap_or_else(|| project.baked());
            forget_removed(project, &Folder::new(out))?;
        }
    }
    if let (Some(depfile), Some(job)) = (&arguments.depfile, jobs.first()) {
        // Make treats an absolute path as another target than the Makefile's relative one.
        let out = arguments.out.clone().unwrap_or_else(|| report::short(job.out.path()).into());
        let target = out.join(schemas::manifest::FILE);
        let links = Folder::new(out).cache().join("links");
        depfile::write(depfile, &target, &ran.inputs, ran.exit == Exit::Done, &links)
            .with_context(|| format!("cannot write {}", depfile.display()))?;
    }
    if arguments.json {
        print(if arguments.watch { results.to_string() } else { format!("{results:#}") });
    }
    Ok(ran)
}

/// Bakes one file, with its navigation if it `navigates`, and says how that went.
pub fn bake(
    job: &Job,
    launcher: &mut Launcher,
    progress: &Progress,
    navigates: bool,
) -> Result<(Outcome, Option<Navigated>)> {
    let started = Instant::now();
    let mut outcome =
        report::with_progress(&job.name, progress, || job.bake_file_unlit(launcher, progress))?;
    let took = started.elapsed();
    let navigate =
        || report::with_progress(&job.name, progress, || job.navigate(&mut outcome, progress));
    let navigated = navigates.then(navigate).transpose()?.flatten();
    report::findings(&outcome.findings);
    report::summary(job, &outcome, took);
    if let Some(navigated) = &navigated {
        report::navigated(job, navigated);
    }
    Ok((outcome, navigated))
}

/// Traces a scene's bounced light if it needs that, and says so.
pub fn light(job: &Job, pass: LightPass, progress: &Progress) -> Result<Option<Lit>> {
    let lit = report::with_progress(&job.name, progress, || job.trace_light(pass, progress))?;
    Ok(lit.inspect(|lit| report::lit(job, pass, lit)))
}

fn forget_removed(project: &Project, out: &Folder) -> Result<()> {
    let scenes = || out.manifest().unwrap_or_default().scenes;
    let before = scenes();
    job::forget_removed(project, out)?;
    let after = scenes();
    for name in before.keys().filter(|name| !after.contains_key(*name)) {
        report::say(format_args!("Removed {name}, since its .blend is gone"));
    }
    Ok(())
}

pub fn exit_of(outcome: &Outcome) -> Exit {
    match outcome.status {
        _ if outcome.could_not_run() => Exit::CouldNotRun,
        Status::Refused => Exit::Refused,
        Status::Baked | Status::Fresh => Exit::Done,
    }
}

/// Whether a missing input may yet appear. Notes do not count: an asset's note has two possible
/// names, so one of them is always missing.
fn is_awaited(input: &Path) -> bool {
    !input.exists() && input.extension().is_none_or(|extension| extension != "md")
}

pub fn fix(paths: &[PathBuf], launcher: &mut Launcher) -> Result<Exit> {
    let mut exit = Exit::Done;
    for job in plan(paths, None, Options::default())?.0 {
        let fixed = bake::fix::fix(&job, launcher)?;
        report::findings(&fixed.outcome.findings);
        report::fixed(&job, &fixed);
        exit = exit.max(exit_of(&fixed.outcome));
    }
    Ok(exit)
}
