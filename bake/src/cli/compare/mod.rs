//! `bake compare`: views of a scene in the game and in Blender, and how far apart they are.

mod difference;
mod surfaces;
mod tour;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, ensure};
use bake::blender::{BlenderError, Launcher};
use bake::finding::counted;
use bake::job::{Job, Options, Outcome, Status};
use bake::progress::Progress;
use glam::{Vec2, Vec3};
use image::{ImageFormat, RgbImage};
use schemas::Archive;
use schemas::render::Render;
use schemas::sections::{Animation, Bounce};
use schemas::world::World;
use serde_json::json;

use super::baking::exit_of;
use super::{Exit, print, print_text, report};
use difference::{Difference, FAR_OFF, GAIN, side_by_side};
use surfaces::Surfaces;
use tour::{Tour, View};

const LONGEST_SIDE: u32 = 8192;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(value_name = "SCENE.blend")]
    scene: PathBuf,
    /// Where to look from [default: the eye of a player at the first spawn]
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true, requires = "look_at")]
    eye: Option<Vec3>,
    /// What to look at
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true, requires = "eye")]
    look_at: Option<Vec3>,
    /// Choose views that cover the level, and show the worst
    #[arg(long, conflicts_with = "eye")]
    tour: bool,
    /// The most views of a tour
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=256), default_value_t = 8, requires = "tour")]
    views: u32,
    /// Exit with 1 if a view's mean error, out of 255, is above this
    #[arg(long, value_name = "N", value_parser = error_limit)]
    max_error: Option<f64>,
    /// The frame of the timeline to show [default: the first]
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    frame: Option<i32>,
    /// The vertical field of view
    #[arg(long, value_name = "DEGREES", value_parser = degrees, default_value_t = 70.0)]
    fov: f32,
    /// Of each of the three pictures
    #[arg(long, value_name = "WxH", value_parser = size, default_value = "640x400")]
    size: [u32; 2],
    /// What Blender renders with [default: cycles for a scene with bounced light, else eevee]
    #[arg(long)]
    engine: Option<Engine>,
    /// EEVEE's samples for each pixel. Cycles takes four times as many, and denoises
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=4096), default_value_t = 16)]
    samples: u32,
    /// Where the game's picture, Blender's and their difference go [default: SCENE-compare.png]
    #[arg(long, value_name = "FILE.png")]
    out: Option<PathBuf>,
    /// The game [default: the one beside this program, or on PATH]
    #[arg(long, value_name = "PATH")]
    hulken: Option<PathBuf>,
    /// Bake a draft, without trying a strict bake first
    #[arg(long)]
    draft: bool,
    /// Print the result as JSON on standard output
    #[arg(long)]
    json: bool,
}

#[derive(clap::ValueEnum, serde::Serialize, Clone, Copy)]
#[serde(rename_all = "lowercase")]
enum Engine {
    Eevee,
    Cycles,
}

impl Engine {
    fn name(self) -> &'static str {
        match self {
            Self::Eevee => "EEVEE",
            Self::Cycles => "Cycles",
        }
    }
}

fn point(text: &str) -> Result<Vec3, &'static str> {
    let parts: Option<Vec<f32>> = text.split(',').map(|part| part.trim().parse().ok()).collect();
    let point = parts.and_then(|parts| <[f32; 3]>::try_from(parts).ok()).map(Vec3::from);
    point.filter(|point| point.is_finite()).ok_or("give three numbers, as in 0,-5,1.7")
}

fn degrees(text: &str) -> Result<f32, &'static str> {
    let degrees = text.parse().ok().filter(|degrees| (1.0..=170.0).contains(degrees));
    degrees.ok_or("give an angle from 1 to 170")
}

fn error_limit(text: &str) -> Result<f64, &'static str> {
    let limit = text.parse().ok().filter(|limit| (0.0..=255.0).contains(limit));
    limit.ok_or("give a number from 0 to 255")
}

fn size(text: &str) -> Result<[u32; 2], String> {
    // Blender renders nothing smaller.
    let side = |text: &str| text.parse().ok().filter(|side| (4..=LONGEST_SIDE).contains(side));
    let size = text.split_once('x').and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or_else(|| format!("give two sides from 4 to {LONGEST_SIDE}, as in 640x400"))
}

/// One view, rendered by both the game and Blender.
struct Compared {
    view: View,
    game: RgbImage,
    engine: Engine,
    blender: RgbImage,
    difference: Difference,
    /// The material that has the largest share of the error. `None` is the World.
    material: Option<String>,
    /// That material's share of the error, from 0 to 1.
    material_share: f64,
}

pub fn run(arguments: &Arguments, launcher: &mut Launcher) -> Result<Exit> {
    let Arguments { scene, fov, size: [width, height], .. } = arguments;
    let found = scene.metadata().with_context(|| format!("cannot read {}", scene.display()))?;
    ensure!(!found.is_dir(), "{} is a folder. Name one .blend file.", scene.display());
    let given = arguments.eye.zip(arguments.look_at);
    ensure!(given.is_none_or(|(eye, look_at)| eye != look_at), "--look-at is the same as --eye");
    let hulken = super::find_hulken(arguments.hulken.as_deref())?;
    let folder = tempfile::Builder::new().prefix("hulken-").tempdir()?;
    let options = Options { draft: arguments.draft, ..Options::default() };
    let mut job = Job::new(scene, Some(&folder.path().join("baked")), options)?;
    ensure!(!job.is_model(), "{} is the dummy's model, and not a scene", scene.display());
    let outcome = bake(&mut job, launcher)?;
    if outcome.status == Status::Refused {
        return Ok(exit_of(&outcome));
    }

    let manifest = job.out.manifest()?;
    let (_, archives) = job.out.choose(&manifest, Some(&job.name))?;
    let setup = job.out.open::<World>(&archives.world)?.setup();
    let render: Archive<Render> = job.out.open(&archives.render)?;
    let own_engine =
        if render.section::<Bounce>().is_some() { Engine::Cycles } else { Engine::Eevee };
    let engine = arguments.engine.unwrap_or(own_engine);
    let seconds = seconds_until(arguments.frame, &render)?;
    let surfaces = Surfaces::new(&render, &setup, tour::POINTS)?;
    let tracer = surfaces.tracer()?;
    let half = Vec2::new(*width as f32 / *height as f32, 1.0) * (fov.to_radians() / 2.0).tan();
    let Tour { views, coverage } = if arguments.tour {
        tour::choose(&tracer, &surfaces.points, &setup.spawns, half, arguments.views as usize)
    } else {
        let given = given.map(|(eye, look_at)| View { eye, look_at });
        Tour {
            views: vec![given.unwrap_or(View::from_spawn(&setup.spawns[0], 0.0))],
            coverage: 0.0,
        }
    };

    let mut all = Vec::new();
    for (at, view) in views.iter().enumerate() {
        report::say(format_args!(
            "Rendering {} with {}, view {} of {}",
            job.name,
            engine.name(),
            at + 1,
            views.len()
        ));
        let game = screenshot(&hulken, &job, view, seconds, arguments)?;
        let blender = photograph(launcher, &job, view, engine, arguments, at == 0)?;
        ensure!(game.dimensions() == blender.dimensions(), "the two pictures differ in size");
        let (material, material_share) = tour::blame(&tracer, view, half, [&game, &blender]);
        let material = material.map(|at| surfaces.name(at).to_owned());
        let difference = Difference::between(&game, &blender);
        all.push(Compared {
            view: *view,
            game,
            engine,
            blender,
            difference,
            material,
            material_share,
        });
    }
    conclude(&all, arguments.tour.then_some(coverage), &job, arguments)
}

/// The game's time at one of Blender's frames.
fn seconds_until(frame: Option<i32>, render: &Archive<Render>) -> Result<f64> {
    let Some((frame, animation)) = frame.zip(render.section::<Animation>()) else { return Ok(0.0) };
    let first = animation.first_frame.to_native();
    ensure!(frame >= first, "--frame is {frame}, and the scene starts on frame {first}");
    Ok((f64::from(frame) - f64::from(first)) / f64::from(animation.graph.view().rate))
}

/// Writes the worst view's pictures, and gives the result. A tour has a `coverage`.
fn conclude(
    all: &[Compared],
    coverage: Option<f64>,
    job: &Job,
    arguments: &Arguments,
) -> Result<Exit> {
    let worst = all.iter().max_by(|a, b| a.difference.mean.total_cmp(&b.difference.mean));
    let worst = worst.context("there is no view to compare")?;
    let out = arguments.out.clone().unwrap_or_else(|| format!("{}-compare.png", job.name).into());
    side_by_side([&worst.game, &worst.blender, &worst.difference.picture])
        .save_with_format(&out, ImageFormat::Png)
        .with_context(|| format!("cannot write {}", out.display()))?;
    if arguments.json {
        let mut result = worst.json();
        result["picture"] = std::path::absolute(&out)?.to_string_lossy().into();
        result["engine"] = json!(worst.engine);
        result["draft"] = job.options.draft.into();
        if let Some(coverage) = coverage {
            result["views"] = all.iter().map(Compared::json).collect();
            result["coverage"] = coverage.into();
        }
        print(format_args!("{result:#}"));
    } else {
        if let Some(coverage) = coverage {
            for each in all {
                print(format_args!("{:6.2}/255  {}", each.difference.mean, each.flags()));
            }
            let views = counted(all.len(), "view");
            let percent = 100.0 * coverage;
            print(format_args!(
                "The tour has {views}, and shows {percent:.0}% of what can be seen."
            ));
            print(format_args!("The worst view is {}", worst.flags()));
        }
        print_text(format_args!(
            "{}: the game, {}, and their difference x{GAIN}",
            out.display(),
            worst.engine.name()
        ));
        worst.print();
    }
    let mean = worst.difference.mean;
    let Some(limit) = arguments.max_error.filter(|limit| mean > *limit) else {
        return Ok(Exit::Done);
    };
    report::error(&anyhow!("the mean error is {mean:.2}/255, and --max-error is {limit}"));
    Ok(Exit::Refused)
}

impl Compared {
    fn json(&self) -> serde_json::Value {
        json!({
            "eye": self.view.eye.to_array(), "look_at": self.view.look_at.to_array(),
            "mean_error": self.difference.mean, "share_far_off": self.difference.far_off,
            "material": self.material, "material_share": self.material_share,
        })
    }

    /// The command-line flags that repeat this view alone.
    fn flags(&self) -> String {
        let [eye, look_at] = [self.view.eye, self.view.look_at]
            .map(|point| format!("{:.2},{:.2},{:.2}", point.x, point.y, point.z));
        format!("--eye={eye} --look-at={look_at}")
    }

    fn print(&self) {
        let mean = self.difference.mean;
        let percent = 100.0 * self.difference.far_off;
        print(format_args!(
            "mean error {mean:.2}/255; {percent:.2}% of values off by more than {FAR_OFF}"
        ));
        let place = match self.material.as_deref() {
            None => "the World".into(),
            Some("") => "faces with no material".into(),
            Some(name) => format!("the material \"{name}\""),
        };
        if mean > 0.0 {
            print_text(format_args!(
                "{:.0}% of the error lies on {place}",
                100.0 * self.material_share
            ));
        }
    }
}

fn photograph(
    launcher: &mut Launcher,
    job: &Job,
    view: &View,
    engine: Engine,
    arguments: &Arguments,
    opens: bool,
) -> Result<RgbImage> {
    let request = json!({
        "request": "photograph", "engine": engine, "open": opens.then(|| job.source.to_string_lossy()),
        "eye": view.eye.to_array(), "look_at": view.look_at.to_array(), "fov": arguments.fov,
        "size": arguments.size, "samples": arguments.samples, "frame": arguments.frame,
    });
    let (at, buffers) = launcher.get(&job.source)?.ask::<usize>(&request).map_err(|error| {
        let slow = matches!(error, BlenderError::Hung(_));
        let help = if slow { ". Raise --timeout, or lower --size or --samples." } else { "" };
        anyhow!("{} could not render it: {error}{help}", engine.name())
    })?;
    let picture = buffers.get(at).context("Blender gave no picture")?;
    Ok(image::load_from_memory((**picture).as_ref())?.into_rgb8())
}

/// Falls back to a draft if a strict bake is refused, since the comparison then shows just what the
/// refused features would cost.
fn bake(job: &mut Job, launcher: &mut Launcher) -> Result<Outcome> {
    let progress = Progress::default();
    let outcome =
        report::with_progress(&job.name, &progress, || job.bake_file(launcher, &progress))?;
    if outcome.status == Status::Refused && !outcome.could_not_run() && !job.options.draft {
        report::say(format_args!("A strict bake refuses {}, so this is its draft.", job.name));
        job.options.draft = true;
        return bake(job, launcher);
    }
    report::findings(&outcome.findings);
    Ok(outcome)
}

fn screenshot(
    hulken: &Path,
    job: &Job,
    view: &View,
    seconds: f64,
    &Arguments { fov, size: [width, height], .. }: &Arguments,
) -> Result<RgbImage> {
    let file = job.out.path().with_file_name("game.png");
    let [eye, look_at] =
        [view.eye, view.look_at].map(|point| format!("{},{},{}", point.x, point.y, point.z));
    let mut command = Command::new(hulken);
    command.arg("--baked").arg(job.out.path()).arg("--screenshot").arg(&file);
    command.args([format!("--eye={eye}"), format!("--look-at={look_at}")]);
    command.args([format!("--fov={fov}"), format!("--size={width}x{height}")]);
    if seconds > 0.0 {
        command.args([&format!("--time={seconds}"), "--keyframes-only"]);
    }
    let done = command
        .stdin(Stdio::null())
        .output()
        .with_context(|| format!("cannot run {}", hulken.display()))?;
    let said = String::from_utf8_lossy(&done.stderr);
    ensure!(
        done.status.success(),
        "{} failed ({}): {}",
        hulken.display(),
        done.status,
        said.trim()
    );
    Ok(image::open(&file).context("the game wrote no picture")?.into_rgb8())
}
