//! Finds a Blender that suits the pin, by starting each likely one and asking its version.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};

use super::{Blender, Choice, Pin, install};

pub fn start(choice: &Choice, pin: &Pin) -> Result<Blender> {
    let attempt = |program: &Path| match Blender::start(program, choice.patience) {
        Ok(blender) if pin.accepts(blender.version) => Ok(blender),
        Ok(blender) => Err(format!("it is Blender {}", blender.version)),
        Err(error) => Err(error.to_string()),
    };
    if let Some(program) = &choice.program {
        return attempt(&unbundled(program)).map_err(|why| {
            anyhow!(
                "cannot bake with {}: {why}\nThe bake needs {pin}. Point --blender or HULKEN_BLENDER at that program or at a Python that has bpy, or leave both out to have it installed.",
                program.display()
            )
        });
    }
    let mut passed_over = String::new();
    for program in candidates(pin) {
        match attempt(&program) {
            Ok(blender) => return Ok(blender),
            Err(why) => passed_over += &format!("\n  {}: {why}", program.display()),
        }
    }
    if !choice.may_install {
        bail!(
            "found no {pin}.{passed_over}\nInstall it, name it with --blender, or let the bake install it by leaving out --no-install."
        );
    }
    eprintln!("Found no {pin}.{passed_over}");
    let python = install::install(pin.least())?;
    attempt(&python).map_err(|why| {
        anyhow!("the Blender in {} does not start: {why}\n{}", python.display(), install::LIBRARIES)
    })
}

/// Starts the Blender that the user named, whatever its version, or else one that suits the pin. It
/// never installs one.
pub fn start_if_there(choice: &Choice, pin: &Pin) -> Option<Blender> {
    let programs = programs(choice, pin);
    let mut started = programs.iter().flat_map(|program| Blender::start(program, choice.patience));
    started.find(|blender| choice.program.is_some() || pin.accepts(blender.version))
}

/// The programs that would be tried, in order.
pub fn programs(choice: &Choice, pin: &Pin) -> Vec<PathBuf> {
    match choice.program.as_deref().map(unbundled) {
        Some(program) => vec![which::which(&program).unwrap_or(program)],
        None => candidates(pin),
    }
}

/// The executable inside a macOS `.app` bundle, or else `program`. Finder shows a bundle as one
/// file, so that is the path that people give.
fn unbundled(program: &Path) -> PathBuf {
    let bundled = program.join("Contents/MacOS/Blender");
    if bundled.is_file() { bundled } else { program.to_owned() }
}

fn candidates(pin: &Pin) -> Vec<PathBuf> {
    let home = dirs::home_dir().unwrap_or_default();
    let mut found: Vec<PathBuf> = which::which_all("blender").into_iter().flatten().collect();
    found.extend(
        ["/snap/bin/blender", "/var/lib/flatpak/exports/bin/org.blender.Blender"]
            .map(PathBuf::from),
    );
    let windows =
        std::env::var_os("ProgramFiles").map(|each| Path::new(&each).join("Blender Foundation"));
    let folders = ["/Applications".into(), home.join("Applications"), "/opt".into(), home];
    for folder in folders.into_iter().chain(windows) {
        let named =
            |path: &PathBuf| crate::paths::file_name(path).to_lowercase().starts_with("blender");
        for each in install::newest_first(&folder).filter(named) {
            found.extend(
                ["blender", "blender.exe", "Contents/MacOS/Blender"].map(|name| each.join(name)),
            );
        }
    }
    found.extend(install::installed_for(pin));
    let mut seen = std::collections::HashSet::new();
    found.retain(|path| path.is_file() && seen.insert(path.canonicalize().ok()));
    found
}
