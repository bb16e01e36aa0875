//! `bake ship`: one archive with the programs, a project's levels and the licences.

mod licences;
mod packing;

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bake::blender::Launcher;
use bake::inputs::Inputs;
use bake::job::{LightPass, Options};
use bake::progress::Progress;
use bake::project::Project;
pub use licences::of_crates;
use packing::{Content, Format};
use schemas::archive::Kind;
use schemas::light::Light;
use schemas::model::Model;
use schemas::navigation::Navigation;
use schemas::render::Render;
use schemas::sections::Presentation;
use schemas::world::World;
use schemas::{Folder, Manifest};

use super::report::{self, GREEN};
use super::{Exit, baking, find_hulken, print};

/// What goes with `hulken`. A game of one's own is all three in one program.
const OTHER_PROGRAMS: [&str; 2] = ["hulken-server", "hulken-bots"];
/// The longest name of the game's folder, in bytes.
const MOST_NAME_BYTES: usize = 80;

#[derive(clap::Args)]
pub struct Arguments {
    /// A project, or one .blend [default: the project around the current folder]
    path: Option<PathBuf>,
    /// A .zip, .tar.gz or .tar [default: in the project's dist folder, named for the game's title]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The game, which may be one of your own [default: hulken, beside bake or on PATH]
    #[arg(long, value_name = "PATH")]
    hulken: Option<PathBuf>,
}

/// What has been baked for it.
struct Levels {
    project: Project,
    baked: Folder,
    scenes: Vec<String>,
    has_model: bool,
    inputs: Inputs,
}

pub fn run(arguments: &Arguments, launcher: &mut Launcher) -> Result<Exit> {
    let format = arguments.out.as_deref().map_or(Ok(Format::USUAL), Format::of)?;
    let programs = programs(arguments.hulken.as_deref())?;
    let levels = match bake(arguments, launcher)? {
        Ok(levels) => levels,
        Err(exit) => {
            report::say("Nothing was shipped, since a level did not bake.");
            return Ok(exit);
        }
    };
    let staging = tempfile::tempdir()?;
    let title = stage(&levels, &Folder::new(staging.path()))?.unwrap_or_else(|| untitled(&levels));
    let name = folder_name(&title);

    let mut files = vec![("README.txt".into(), Content::Text(read_me(&title, &programs)))];
    files.push(("server.toml".into(), Content::Text(server_file(&levels))));
    files.extend(programs.iter().map(|path| (file_name(path), Content::Program(path.clone()))));
    let staged = Folder::new(staging.path());
    let products = format!("baked/{}", file_name(&staged.products()));
    for (within, folder) in [("baked", staged.path()), (&products, &staged.products())] {
        let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let paths = paths.filter(|path| path.is_file());
        files.extend(
            paths.map(|path| (format!("{within}/{}", file_name(&path)), Content::File(path))),
        );
    }
    let licences = licences::all(&levels.project, &levels.inputs)?;
    files.extend(licences.into_iter().map(|(name, content)| (format!("licenses/{name}"), content)));
    files.sort_by(|a, b| a.0.cmp(&b.0));

    let usual = format!("{name}-{OS}-{ARCH}.{}", format.extension());
    let out = arguments.out.clone().unwrap_or(levels.project.root.join("dist").join(usual));
    let bytes = packing::write(&out, format, (&name, &files))
        .with_context(|| format!("cannot write {}", out.display()))?;
    let count = bake::finding::counted(levels.scenes.len(), "level");
    report::announce(
        GREEN,
        "Shipped",
        format_args!(" {title}: {count}, in {:.1} MB", bytes as f64 / 1e6),
    );
    print(out.display());
    Ok(Exit::Done)
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The game first.
fn programs(named: Option<&Path>) -> Result<Vec<PathBuf>> {
    let game = find_hulken(named)?;
    let mut programs = vec![game.clone()];
    if game.file_stem() == Some(OsStr::new("hulken")) {
        for name in OTHER_PROGRAMS {
            let path = game.canonicalize()?.with_file_name(format!("{name}{EXE_SUFFIX}"));
            ensure!(
                path.is_file(),
                "there is no {name} beside {}. In a checkout, `cargo build --release` builds them all.",
                game.display()
            );
            programs.push(path);
        }
    }
    Ok(programs)
}

/// A strict bake, with its routes and its final light, or else how that ended.
fn bake(arguments: &Arguments, launcher: &mut Launcher) -> Result<Result<Levels, Exit>> {
    let (jobs, _) = baking::plan(arguments.path.as_slice(), None, Options::default())?;
    let mut exit = Exit::Done;
    let mut inputs = Inputs::default();
    for job in &jobs {
        let progress = Progress::default();
        let (outcome, _) = baking::bake(job, launcher, &progress, true)?;
        exit = exit.max(baking::exit_of(&outcome));
        if exit == Exit::Done {
            baking::light(job, LightPass::Final, &progress)?;
        }
        inputs.insert(job.source.clone());
        inputs.merge(outcome.inputs);
    }
    let scenes = Vec::from_iter(jobs.iter().filter(|job| !job.is_model()));
    let first = scenes.first().context("there is no level to ship")?;
    let levels = Levels {
        project: first.project.clone(),
        baked: first.out.clone(),
        has_model: scenes.len() < jobs.len(),
        scenes: scenes.iter().map(|job| job.name.clone()).collect(),
        inputs,
    };
    Ok(if exit == Exit::Done { Ok(levels) } else { Err(exit) })
}

/// Copies those levels alone, checking each file as the game will. Returns the game's title.
fn stage(levels: &Levels, staged: &Folder) -> Result<Option<String>> {
    let baked = &levels.baked;
    // No other bake may change the folder meanwhile.
    let _lock = baked.lock()?;
    let all = baked.manifest()?;
    let writer = staged.lock()?;
    let mut manifest = Manifest::default();
    let mut title = None;
    for name in &levels.scenes {
        let (_, scene) = baked.choose(&all, Some(name))?;
        let render = baked.open::<Render>(&scene.render)?;
        title = title.or(render
            .section::<Presentation>()
            .and_then(|it| Some(it.title.as_ref()?.to_string())));
        writer.add(name, &render)?;
        writer.add(name, &baked.open::<World>(&scene.world)?)?;
        manifest.scenes.insert(name.clone(), scene.clone());
        copy_product::<Light>(baked, &writer, name)?;
        copy_product::<Navigation>(baked, &writer, name)?;
    }
    if let Some(model) = all.dummy.filter(|_| levels.has_model) {
        manifest.dummy = Some(writer.add("dummy", &baked.open::<Model>(&model)?)?);
    }
    writer.publish(|published| *published = manifest)?;
    Ok(title)
}

fn copy_product<K: Kind>(
    from: &Folder,
    to: &schemas::folder::Writer<'_>,
    scene: &str,
) -> Result<()> {
    if let Some(product) = from.product::<K>(scene)? {
        to.publish_product(scene, &product)?;
    }
    Ok(())
}

fn untitled(levels: &Levels) -> String {
    match levels.project.marked {
        true => file_name(&levels.project.root),
        false => levels.scenes[0].clone(),
    }
}

/// The title, as every system can name a folder.
fn folder_name(title: &str) -> String {
    let title =
        title.replace(|letter: char| letter.is_control() || r#"/\:*?"<>|"#.contains(letter), " ");
    let name = Vec::from_iter(title.split_whitespace()).join(" ");
    let name = name[..name.floor_char_boundary(MOST_NAME_BYTES)].trim_matches(['.', ' ', '-']);
    if name.is_empty() { "game".into() } else { name.into() }
}

fn server_file(levels: &Levels) -> String {
    let maps = toml::Value::from(levels.scenes.clone());
    format!(
        "# Each of the server's flags is a key here, with _ for -. --help lists them.\nbaked = \"baked\"\nmaps = {maps}\n"
    )
}

fn read_me(title: &str, programs: &[PathBuf]) -> String {
    let game = file_name(&programs[0]);
    let server = programs.get(1).map_or(format!("{game} server"), |path| file_name(path));
    format!(
        "{title}\n\n\
         Open {game} to play. It needs a GPU with Vulkan, Metal or Direct3D 12, and nothing to be\n\
         installed. Keep the folder \"baked\" beside it.\n\n\
         To play with friends, one chooses Host and the others Join. From outside the host's network,\n\
         its port 27960 must be open for both UDP and TCP.\n\n\
         \"{server} --config server.toml\" runs a server with no window.\n\n\
         The folder \"licenses\" has the terms of all that is in here.\n"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_title_is_a_path() {
        let names = ["Rust & Ruin: 2", "../../x\\y", "..", "-rf\n", "Ærø"].map(folder_name);
        assert_eq!(names, ["Rust & Ruin 2", "x y", "game", "rf", "Ærø"]);
    }
}
