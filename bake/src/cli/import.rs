//! `bake import`: a glTF model becomes a prefab.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use bake::blender::Launcher;
use bake::finding::counted;
use bake::import::{Motion, Refusal, Request, import_with};
use bake::project::Project;

use super::Exit;
use super::report::{self, GREEN, RED, YELLOW};

#[derive(clap::Args)]
pub struct Arguments {
    /// A .glb or a .gltf
    model: PathBuf,
    /// The project to put it in [default: the one around the current folder]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// Put the origin at the centre of the bounds, as a physics prop needs
    #[arg(long, alias = "center", conflicts_with = "dummy")]
    centre: bool,
    /// Fit a rigged humanoid to the dummy's template
    #[arg(long)]
    dummy: bool,
    /// Keep its nodes, skins and animations, and loop the first animation
    #[arg(long, conflicts_with = "dummy")]
    animated: bool,
    /// Make a rigged humanoid the project's character, with its own bones and actions
    #[arg(long, conflicts_with_all = ["dummy", "animated", "centre"])]
    character: bool,
    /// The licence to note [default: what the model, or a licence file beside it, says]
    #[arg(long, alias = "license", value_name = "TEXT")]
    licence: Option<String>,
    /// Write over a prefab of the same name that came from another file or has been edited
    #[arg(long)]
    replace: bool,
}

pub fn run(arguments: &Arguments, launcher: &mut Launcher) -> Result<Exit> {
    let folder = arguments.project.as_deref().unwrap_or(Path::new("."));
    let start = "Start a project with `bake new FOLDER`, and name it with --project.";
    ensure!(folder.is_dir(), "there is no folder {}. {start}", folder.display());
    let project = Project::around(folder)?;
    ensure!(project.marked || arguments.project.is_some(), "this folder is in no project. {start}");
    let request = Request {
        model: arguments.model.clone(),
        centre: arguments.centre,
        dummy: arguments.dummy,
        replace: arguments.replace,
        licence: arguments.licence.clone(),
    };
    let motion = if arguments.character {
        Motion::Character
    } else if arguments.animated {
        Motion::Animated
    } else {
        Motion::Frozen
    };
    let model = report::short(&request.model);
    let (imported, actions) = match import_with(&request, motion, &project, launcher) {
        Ok(imported) => imported,
        Err(error) => {
            report::announce(RED, "error", format_args!(": cannot import {model}: {error:#}"));
            return Ok(if error.is::<Refusal>() { Exit::Refused } else { Exit::CouldNotRun });
        }
    };
    for warning in &imported.warnings {
        report::announce(YELLOW, "warning", format_args!(": {warning}"));
    }
    for chosen in &actions {
        report::announce(
            GREEN,
            "Chose",
            format_args!(" {:?} to {}", chosen.action, chosen.purpose),
        );
    }
    report::announce(
        GREEN,
        "Imported",
        format_args!(
            " {model}: {}{}",
            counted(imported.triangles, "triangle"),
            if imported.is_dummy { ". bake.toml names it as the dummy's model." } else { "" }
        ),
    );
    super::print_text(imported.prefab.display());
    Ok(Exit::Done)
}
