//! `bake compare`: one view of a scene in the game and in EEVEE, and how far apart they are.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, ensure};
use bake::blender::{BlenderError, Launcher};
use bake::job::{Job, Options, Outcome, Status};
use bake::progress::Progress;
use glam::{Quat, Vec3};
use image::{ImageFormat, RgbImage, imageops};
use schemas::Archive;
use schemas::player::EYE_HEIGHT;
use schemas::world::World;
use serde_json::json;

use super::{Exit, print, report};

/// A value that is off by more than this, of 255, is plain to see.
const FAR_OFF: u8 = 24;
/// The difference is drawn this many times as bright as it is.
const GAIN: u8 = 4;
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
    /// The vertical field of view
    #[arg(long, value_name = "DEGREES", value_parser = degrees, default_value_t = 70.0)]
    fov: f32,
    /// Of each of the three pictures
    #[arg(long, value_name = "WxH", value_parser = size, default_value = "640x400")]
    size: [u32; 2],
    /// EEVEE's samples for each pixel
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=4096), default_value_t = 16)]
    samples: u32,
    /// Where the game's picture, EEVEE's and their difference go [default: SCENE-compare.png]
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

fn point(text: &str) -> Result<Vec3, &'static str> {
    let parts: Option<Vec<f32>> = text.split(',').map(|part| part.trim().parse().ok()).collect();
    let point = parts.and_then(|parts| <[f32; 3]>::try_from(parts).ok()).map(Vec3::from);
    point.filter(|point| point.is_finite()).ok_or("give three numbers, as in 0,-5,1.7")
}

fn degrees(text: &str) -> Result<f32, &'static str> {
    let degrees = text.parse().ok().filter(|degrees| (1.0..=170.0).contains(degrees));
    degrees.ok_or("give an angle from 1 to 170")
}

fn size(text: &str) -> Result<[u32; 2], String> {
    // Blender renders nothing smaller.
    let side = |text: &str| text.parse().ok().filter(|side| (4..=LONGEST_SIDE).contains(side));
    let size = text.split_once('x').and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or_else(|| format!("give two sides from 4 to {LONGEST_SIDE}, as in 640x400"))
}

pub fn run(arguments: &Arguments, launcher: &mut Launcher) -> Result<Exit> {
    let Arguments { scene, fov, size, samples, .. } = arguments;
    let found = scene.metadata().with_context(|| format!("cannot read {}", scene.display()))?;
    ensure!(!found.is_dir(), "{} is a folder. Name one .blend file.", scene.display());
    let given = arguments.eye.zip(arguments.look_at);
    ensure!(given.is_none_or(|(eye, look_at)| eye != look_at), "--look-at is the same as --eye");
    let hulken = find_hulken(arguments.hulken.as_deref())?;
    let folder = tempfile::Builder::new().prefix("hulken-").tempdir()?;
    let options = Options { draft: arguments.draft, ..Options::default() };
    let mut job = Job::new(scene, Some(&folder.path().join("baked")), options)?;
    ensure!(!job.is_model(), "{} is the dummy's model, and not a scene", scene.display());
    let outcome = bake(&mut job, launcher)?;
    if outcome.status == Status::Refused {
        return Ok(if outcome.could_not_run() { Exit::CouldNotRun } else { Exit::Refused });
    }

    let (eye, look_at) = given.map_or_else(|| from_first_spawn(&job), Ok)?;
    let game = screenshot(&hulken, &job, [eye, look_at], arguments)?;
    report::say(format_args!("Rendering {} with EEVEE", job.name));
    let request = json!({
        "request": "eevee", "open": job.source.to_string_lossy(), "eye": eye.to_array(),
        "look_at": look_at.to_array(), "fov": fov, "size": size, "samples": samples,
    });
    let (at, buffers) = launcher.get(&job.source)?.ask::<usize>(&request).map_err(|error| {
        let slow = matches!(error, BlenderError::Hung(_));
        let help = if slow { ". Raise --timeout, or lower --size or --samples." } else { "" };
        anyhow!("EEVEE could not render it: {error}{help}")
    })?;
    let eevee = buffers.get(at).context("EEVEE gave no picture")?;
    let eevee = image::load_from_memory((**eevee).as_ref())?.into_rgb8();
    ensure!(game.dimensions() == eevee.dimensions(), "the two pictures differ in size");

    let Difference { picture, mean, far_off } = Difference::between(&game, &eevee);
    let out = arguments.out.clone().unwrap_or_else(|| format!("{}-compare.png", job.name).into());
    side_by_side([&game, &eevee, &picture])
        .save_with_format(&out, ImageFormat::Png)
        .with_context(|| format!("cannot write {}", out.display()))?;
    if arguments.json {
        let result = json!({
            "picture": std::path::absolute(&out)?.to_string_lossy(), "mean_error": mean,
            "share_far_off": far_off, "draft": job.options.draft, "eye": eye.to_array(),
            "look_at": look_at.to_array(),
        });
        print(format_args!("{result:#}"));
    } else {
        print(format_args!("{}: the game, EEVEE, and their difference x{GAIN}", out.display()));
        let percent = 100.0 * far_off;
        print(format_args!(
            "mean error {mean:.2}/255; {percent:.2}% of values off by more than {FAR_OFF}"
        ));
    }
    Ok(Exit::Done)
}

fn find_hulken(named: Option<&Path>) -> Result<PathBuf> {
    if let Some(named) = named {
        return which::which(named).with_context(|| format!("cannot run {}", named.display()));
    }
    let beside = std::env::current_exe().ok().map(|bake| bake.with_file_name("hulken"));
    let found = beside.and_then(|path| which::which(path).ok()).or(which::which("hulken").ok());
    found.context("there is no hulken beside bake or on PATH. Name it with --hulken.")
}

/// Falls back to a draft, since what a refusal would cost is just what the picture shows.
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

fn from_first_spawn(job: &Job) -> Result<(Vec3, Vec3)> {
    let manifest = job.out.manifest()?;
    let (_, scene) = job.out.choose(&manifest, Some(&job.name))?;
    let world: Archive<World> = job.out.open(&scene.world)?;
    let spawn = &world.setup().spawns[0];
    let eye = Vec3::from(spawn.position) + Vec3::Z * EYE_HEIGHT;
    Ok((eye, eye + Quat::from_rotation_z(spawn.yaw) * Vec3::Y * 10.0))
}

fn screenshot(
    hulken: &Path,
    job: &Job,
    view: [Vec3; 2],
    &Arguments { fov, size: [width, height], .. }: &Arguments,
) -> Result<RgbImage> {
    let file = job.out.path().with_file_name("game.png");
    let [eye, look_at] = view.map(|point| format!("{},{},{}", point.x, point.y, point.z));
    let mut command = Command::new(hulken);
    command.arg("--baked").arg(job.out.path()).arg("--screenshot").arg(&file);
    command.args([format!("--eye={eye}"), format!("--look-at={look_at}")]);
    command.args([format!("--fov={fov}"), format!("--size={width}x{height}")]);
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

struct Difference {
    picture: RgbImage,
    /// Over the red, green and blue of every pixel, of 255.
    mean: f64,
    /// The share of those that differ by more than [`FAR_OFF`].
    far_off: f64,
}

impl Difference {
    fn between(a: &RgbImage, b: &RgbImage) -> Self {
        let (mut picture, mut sum, mut far_off) = (a.clone(), 0.0, 0.0);
        for (value, other) in picture.iter_mut().zip(b.iter()) {
            let error = value.abs_diff(*other);
            sum += f64::from(error);
            far_off += f64::from(error > FAR_OFF);
            *value = error.saturating_mul(GAIN);
        }
        let count = picture.len() as f64;
        Self { picture, mean: sum / count, far_off: far_off / count }
    }
}

fn side_by_side(pictures: [&RgbImage; 3]) -> RgbImage {
    let (width, height) = pictures[0].dimensions();
    let mut row = RgbImage::new(3 * width, height);
    for (at, picture) in (0..).zip(pictures) {
        imageops::replace(&mut row, picture, at * i64::from(width), 0);
    }
    row
}
