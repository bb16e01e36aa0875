//! `bake new`: a project with a starter level.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use bake::blender::{Launcher, Pin};
use bake::project;
use serde_json::json;

use super::Exit;
use super::report::{self, GREEN};

/// The second map of this repository, which needs no other file.
const ARENA: &[u8] = include_bytes!("../../../assets/scenes/foundry.blend");
const NOTE: &str = "The starter level that `bake new` made. Licence: CC0-1.0.\n";
const SETTINGS: &str = r#"# This file marks a hulken project. `bake` bakes each .blend under assets/scenes into baked/.

[rules]
# Give a rule's code, or a group, a level: "error", "warning" or "off". `bake explain` lists them.
# look = "warning"
# house = "error"
"#;

#[derive(clap::ValueEnum, Clone, Copy, Default)]
pub enum Template {
    /// Open ground with a spawn and a few props
    #[default]
    Starter,
    /// An indoor arena for capture the flag, with bounced light, machinery and sound
    Arena,
}

pub fn run(dir: &Path, template: Template, launcher: &mut Launcher) -> Result<Exit> {
    let scene = match template {
        Template::Starter => "assets/scenes/first_map.blend",
        Template::Arena => "assets/scenes/arena.blend",
    };
    let root = std::path::absolute(dir)?;
    for name in [project::FILE, scene] {
        ensure!(
            !root.join(name).exists(),
            "{} already has a {name}. Name a new folder.",
            dir.display()
        );
    }
    let cannot = || format!("cannot make a project in {}", dir.display());
    let blender = launcher.get(&root)?;
    for folder in ["scenes", "prefabs", "textures"] {
        fs::create_dir_all(root.join("assets").join(folder)).with_context(cannot)?;
    }
    let path = root.join(scene);
    match template {
        Template::Starter => {
            let request = json!({"request": "starter", "path": path.to_string_lossy()});
            blender.ask::<()>(&request).with_context(cannot)?;
        }
        Template::Arena => fs::write(path, ARENA).with_context(cannot)?,
    }
    let [major, minor, _] = blender.version.0;
    let files = [
        (format!("{scene}.md"), NOTE.to_owned()),
        (Pin::FILE.to_owned(), format!("{major}.{minor}\n")),
        (".gitignore".to_owned(), "/baked/\n/dist/\n*.blend[0-9]\n*.blend.bak*\n".to_owned()),
        (project::FILE.to_owned(), SETTINGS.to_owned()),
        (project::NEW_GAME.0.to_owned(), project::NEW_GAME.1.to_owned()),
    ];
    for (name, text) in files.iter().filter(|(name, _)| !root.join(name).exists()) {
        fs::write(root.join(name), text).with_context(cannot)?;
    }
    report::announce(
        GREEN,
        "Made",
        format_args!(
            " a project in {}. There, `bake` bakes {scene} and `hulken` plays it.",
            dir.display()
        ),
    );
    Ok(Exit::Done)
}
