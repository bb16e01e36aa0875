//! `bake playtest`: bakes a level, has bots play it, and says what they met.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use bake::blender::Launcher;
use bake::job::{self, Status};
use bake::playtest::{self, Options, Skill};
use bake::progress::Progress;
use schemas::Folder;
use serde_json::json;

use super::report::{self, GREEN, YELLOW};
use super::{Exit, baking, print};

#[derive(clap::Args)]
pub struct Arguments {
    /// A .blend, a project or a baked folder [default: the project around the current folder]
    path: Option<PathBuf>,
    /// Play only this scene
    #[arg(long, value_name = "NAME")]
    map: Option<String>,
    /// How many bots play
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u8).range(1..=64))]
    bots: u8,
    /// How long they play, in the game's time
    #[arg(long, value_name = "S", default_value_t = 300, value_parser = clap::value_parser!(u32).range(1..=36_000))]
    seconds: u32,
    /// The same seed gives the same report
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How well they react and aim
    #[arg(long, default_value = "normal", value_parser = clap::builder::PossibleValuesParser::new(Skill::NAMES))]
    skill: String,
    /// Where each scene's folder of report and pictures goes [default: playtest, in the baked folder]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Bake the level as a draft
    #[arg(long)]
    draft: bool,
    /// Print the reports as JSON on standard output
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments, launcher: &mut Launcher) -> Result<Exit> {
    let Arguments { bots, seconds, seed, .. } = *arguments;
    let options =
        Options { bots, seconds, seed, skill: Skill::named(&arguments.skill).unwrap_or_default() };
    let (scenes, exit) = scenes(arguments, launcher)?;
    let mut results = json!({"scenes": {}});
    for (baked, scene) in scenes {
        let out = playtest::folder_for(&baked, &scene, arguments.out.as_deref());
        let progress = Progress::default();
        let started = Instant::now();
        let played = report::with_progress(&scene, &progress, || {
            playtest::run(&baked, &scene, options, &out, &progress)
        })?;
        let took = started.elapsed().as_secs_f32();
        report::announce(
            GREEN,
            "Played",
            format_args!(" {scene} in {took:.1} s. {}", played.summary()),
        );
        for remark in played.remarks() {
            match remark.is_fault {
                true => report::announce(YELLOW, "  !", format_args!(" {}", remark.text)),
                false => report::say(format_args!("  - {}", remark.text)),
            }
        }
        report::say(format_args!(
            "  The report and a picture of each floor are in {}",
            report::short(&out)
        ));
        results["scenes"][&scene] = serde_json::to_value(&played)?;
    }
    if arguments.json {
        print(format!("{results:#}"));
    }
    Ok(exit)
}

/// Each scene to play with its baked folder, and how baking them went.
fn scenes(arguments: &Arguments, launcher: &mut Launcher) -> Result<(Vec<(Folder, String)>, Exit)> {
    let is_wanted = |name: &String| arguments.map.as_ref().is_none_or(|map| map == name);
    if let Some(baked) = arguments
        .path
        .as_ref()
        .filter(|path| path.join(schemas::manifest::FILE).is_file())
        .map(Folder::new)
    {
        let all = baked.manifest()?.scenes.into_keys();
        let names = arguments.map.clone().map_or_else(|| all.collect(), |name| vec![name]);
        return Ok((names.into_iter().map(|name| (baked.clone(), name)).collect(), Exit::Done));
    }
    let options = job::Options { draft: arguments.draft, ..Default::default() };
    let (jobs, _) = baking::plan(arguments.path.as_slice(), None, options)?;
    let names =
        Vec::from_iter(jobs.iter().filter(|job| !job.is_model()).map(|job| job.name.as_str()));
    anyhow::ensure!(
        jobs.iter().any(|job| !job.is_model() && is_wanted(&job.name)),
        "there is no such scene to play. The scenes are: {}",
        if names.is_empty() { "none".into() } else { names.join(", ") }
    );
    let mut scenes = Vec::new();
    let mut exit = Exit::Done;
    for job in jobs.into_iter().filter(|job| job.is_model() || is_wanted(&job.name)) {
        let (outcome, _) = baking::bake(&job, launcher, &Progress::default(), true)?;
        exit = exit.max(baking::exit_of(&outcome));
        if outcome.status != Status::Refused && !job.is_model() {
            scenes.push((job.out, job.name));
        }
    }
    Ok((scenes, exit))
}
