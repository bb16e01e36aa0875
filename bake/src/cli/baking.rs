//! `bake` itself and `bake fix`: from the paths given to a report on each file.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, bail};
use bake::blender::{Launcher, Pin};
use bake::inputs::Inputs;
use bake::job::{self, Job, Options, Outcome, Status};
use bake::progress::Progress;
use bake::project::{self, Project};
use schemas::Folder;
use serde_json::json;

use super::{Exit, print, report};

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
}

/// The scenes that `paths` name, and the projects that they name whole.
pub fn named(paths: &[PathBuf]) -> Result<(Vec<PathBuf>, Vec<Project>)> {
    let (mut files, mut projects) = (Vec::new(), Vec::new());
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

/// The files to bake, and the projects that were named whole.
fn plan(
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
                // A scene is played with its project's model.
                files.extend(job.project.dummy.clone());
                jobs.push(job);
            }
        }
    }
    Ok((jobs, projects))
}

pub fn run(arguments: &Arguments, launcher: &mut Launcher) -> Result<Ran> {
    let Arguments { draft, check, force, .. } = *arguments;
    let ran = plan(&arguments.paths, arguments.out.as_deref(), Options { draft, check, force })
        .and_then(|(jobs, projects)| run_jobs(&jobs, &projects, arguments, launcher));
    if let Some(depfile) = arguments.depfile.as_ref().filter(|_| ran.is_err()) {
        mark_failed(depfile).ok();
    }
    ran
}

fn run_jobs(
    jobs: &[Job],
    projects: &[Project],
    arguments: &Arguments,
    launcher: &mut Launcher,
) -> Result<Ran> {
    let (mut ran, mut results) =
        (Ran { exit: Exit::Done, inputs: Inputs::default() }, json!({"scenes": {}}));
    for job in jobs {
        let (progress, started) = (Progress::default(), Instant::now());
        let outcome =
            report::with_progress(&job.name, &progress, || job.bake_file(launcher, &progress))?;
        report::findings(&outcome.findings);
        report::summary(job, &outcome, started.elapsed());
        if arguments.timings {
            report::timings(&progress);
        }
        ran.exit = ran.exit.max(exit_of(&outcome));
        ran.inputs.insert(job.project.root.join(project::FILE));
        ran.inputs.extend(Pin::around(&job.source)?.file);
        results[if job.is_model() { "models" } else { "scenes" }][&job.name] =
            serde_json::to_value(&outcome)?;
        ran.inputs.merge(outcome.inputs);
    }
    for project in projects {
        ran.inputs.insert(project.scenes.clone());
        if !arguments.check {
            job::forget_removed(
                project,
                &Folder::new(arguments.out.clone().unwrap_or_else(|| project.baked())),
            )?;
        }
    }
    if let (Some(depfile), Some(job)) = (&arguments.depfile, jobs.first()) {
        // To Make, a path from the root is another target than the one that a Makefile names.
        let out = arguments.out.clone().unwrap_or_else(|| report::short(job.out.path()).into());
        let target = out.join(schemas::manifest::FILE);
        write_depfile(depfile, &target, &ran)
            .with_context(|| format!("cannot write {}", depfile.display()))?;
    }
    if arguments.json {
        print(if arguments.watch { results.to_string() } else { format!("{results:#}") });
    }
    Ok(ran)
}

fn exit_of(outcome: &Outcome) -> Exit {
    match outcome.status {
        _ if outcome.could_not_run() => Exit::CouldNotRun,
        Status::Refused => Exit::Refused,
        Status::Baked | Status::Fresh => Exit::Done,
    }
}

/// Make's syntax. After a failure the target depends on a file that never exists, so that the
/// bake runs again.
fn write_depfile(depfile: &Path, target: &Path, ran: &Ran) -> std::io::Result<()> {
    let failed = (ran.exit != Exit::Done).then(|| depfile.with_added_extension("failed"));
    let inputs: Vec<_> = ran
        .inputs
        .iter()
        .filter(|input| input.exists())
        .chain(&failed)
        .map(|input| escaped(input))
        .collect();
    // An empty rule for each keeps Make going when a source has been deleted.
    let text = format!(
        "{}: \\\n  {}\n\n{}:\n",
        escaped(target),
        inputs.join(" \\\n  "),
        inputs.join(":\n")
    );
    std::fs::create_dir_all(depfile.parent().unwrap_or(depfile))?;
    schemas::folder::replace(depfile, text.as_bytes())?;
    if failed.is_none() {
        // An unchanged manifest is not written again, and must still be newer than its sources.
        std::fs::File::options()
            .append(true)
            .open(target)?
            .set_modified(std::time::SystemTime::now())?;
    }
    Ok(())
}

/// For a bake that could not even say what it reads: the last depfile still names the target.
fn mark_failed(depfile: &Path) -> std::io::Result<()> {
    let before = std::fs::read_to_string(depfile)?;
    let Some((target, _)) = before.split_once(": \\\n") else { return Ok(()) };
    let failed = escaped(&depfile.with_added_extension("failed"));
    schemas::folder::replace(depfile, format!("{target}: \\\n  {failed}\n\n{failed}:\n").as_bytes())
}

fn escaped(path: &Path) -> String {
    let text = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    text.replace('$', "$$").replace(' ', "\\ ").replace('#', "\\#")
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
