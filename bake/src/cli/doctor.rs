//! `bake doctor`: what was found, and what is missing. It installs nothing.

use std::path::Path;

use anyhow::Result;
use bake::blender::{self, Choice, Launcher, PYTHON, Pin};
use bake::finding::counted;
use bake::project::Project;
use schemas::{Folder, FolderError};

use super::{Exit, print_text};

pub fn run(choice: Choice) -> Exit {
    let here = std::path::absolute(".").unwrap_or_default();
    let mut launcher = Launcher::new(Choice { may_install: false, ..choice });
    let found = launcher.get(&here).map(|blender| {
        format!(
            "{} at {}, on Python {}",
            blender.version,
            blender.program.display(),
            blender.python
        )
    });
    let python = match blender::find_python() {
        Some(python) => format!("{PYTHON} at {}", python.display()),
        // `tools/setup` looks for the start of this.
        None => format!("no {PYTHON}. Only installing Blender as a module needs it."),
    };
    let rows = [
        ("bake", Ok(env!("CARGO_PKG_VERSION").to_owned())),
        ("wants", Pin::around(&here).map(|pin| pin.to_string())),
        ("Blender", found),
        ("Python", Ok(python)),
        ("project", project(&here)),
        ("baked", baked(&here)),
    ];
    let well = rows.iter().all(|(_, row)| row.is_ok());
    for (label, row) in rows {
        print_text(format_args!(
            "{label:8} {}",
            row.unwrap_or_else(|error| format!("PROBLEM: {error:#}"))
        ));
    }
    if well { Exit::Done } else { Exit::CouldNotRun }
}

fn project(here: &Path) -> Result<String> {
    let project = Project::around(here)?;
    if !project.marked {
        return Ok("none here. `bake new FOLDER` starts one, and a lone .blend needs none.".into());
    }
    Ok(format!(
        "{}, with {}",
        project.root.display(),
        counted(project.scene_files()?.len(), "scene")
    ))
}

fn baked(here: &Path) -> Result<String> {
    let Ok(project) = Project::around(here) else { return Ok("not looked for".into()) };
    match bake::inspect::verify(&Folder::new(project.baked())) {
        Err(FolderError::Empty(_)) => Ok("nothing yet".into()),
        Err(error) => Err(error.into()),
        Ok((count, faults)) => match faults.into_iter().next() {
            Some(fault) => Err(fault.into()),
            None => Ok(format!("{}, all whole", counted(count, "archive"))),
        },
    }
}
