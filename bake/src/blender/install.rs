//! Installs Blender's own `bpy` wheel into the user's cache.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, ensure};

use super::{Pin, Version};

/// The only Python that the wheel is built for.
pub const PYTHON: &str = "3.13";
/// A marker file that is written last, so that an interrupted install is redone.
const DONE: &str = ".installed";
pub const LIBRARIES: &str = "On Debian it needs: apt-get install libxi6 libxxf86vm1 libxfixes3 libxrender1 libxkbcommon0 libsm6 libgl1";

fn folder(version: Version) -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("hulken").join(format!("bpy-{version}")))
}

fn python_in(folder: &Path) -> PathBuf {
    folder.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" })
}

/// The Python of an earlier install.
fn installed(version: Version) -> Option<PathBuf> {
    folder(version).filter(|folder| folder.join(DONE).exists()).map(|folder| python_in(&folder))
}

/// The Pythons of the earlier installs that suit the pin. The oldest is first, so that installing
/// another changes no bake.
pub fn installed_for(pin: &Pin) -> Vec<PathBuf> {
    let version = |folder: PathBuf| {
        let name = crate::paths::file_name(&folder);
        let numbers = name.strip_prefix("bpy-")?.split('.').map(|part| part.parse().ok());
        Some(Version(numbers.collect::<Option<Vec<u32>>>()?.try_into().ok()?))
    };
    let Some(oldest) = folder(Version::OLDEST) else { return Vec::new() };
    let mut versions: Vec<_> =
        newest_first(crate::paths::folder_of(&oldest)).filter_map(version).collect();
    versions.sort();
    versions.into_iter().filter(|version| pin.accepts(*version)).filter_map(installed).collect()
}

/// Installs that version of the wheel, and returns the Python that has it.
pub fn install(version: Version) -> Result<PathBuf> {
    let folder = folder(version).context("cannot install Blender: there is no home folder")?;
    let cannot = || format!("cannot install Blender {version} into {}", folder.display());
    fs::create_dir_all(crate::paths::folder_of(&folder)).with_context(cannot)?;
    let lock = File::create(folder.with_added_extension("lock")).with_context(cannot)?;
    lock.lock().with_context(cannot)?;
    // Another bake may have installed it while this one waited.
    if let Some(python) = installed(version).filter(|python| python.is_file()) {
        return Ok(python);
    }
    eprintln!(
        "Installing Blender {version} as a Python module into {} (1 GB, once).",
        folder.display()
    );
    let python = python_in(&folder);
    let wheel = format!("bpy=={version}");
    let otherwise = format!("or install Blender {version} itself and name it with --blender.");
    let steps = match (find_python(), which::which("uv")) {
        (Some(base), _) => run(Command::new(base).args(["-m", "venv", "--clear"]).arg(&folder))
            .and_then(|()| run(Command::new(&python).args(["-m", "pip", "install", "-q", &wheel]))),
        (None, Ok(uv)) => {
            run(Command::new(&uv).args(["venv", "--clear", "--python", PYTHON]).arg(&folder))
                .map_err(|_| anyhow!("uv could not get Python {PYTHON}. Install that, {otherwise}"))
                .and_then(|()| {
                    // Without `--compile-bytecode`, Blender's scripts are compiled at every start.
                    let words = ["pip", "install", "--compile-bytecode", &wheel, "--python"];
                    run(Command::new(&uv).args(words).arg(&python))
                })
        }
        (None, Err(_)) => Err(anyhow!(
            "it needs Python {PYTHON}, and there is none. Install Python {PYTHON} or uv, {otherwise}"
        )),
    };
    steps.and_then(|()| Ok(fs::write(folder.join(DONE), "")?)).with_context(cannot)?;
    Ok(python)
}

fn run(command: &mut Command) -> Result<()> {
    // Standard output is kept for JSON.
    let status = command.stdin(Stdio::null()).stdout(std::io::stderr()).status();
    let status = status.with_context(|| format!("cannot run {command:?}"))?;
    ensure!(status.success(), "{command:?} failed");
    Ok(())
}

/// A Python that the wheel can be installed with. Each is tried, since a pyenv shim may be on
/// PATH and not work.
pub fn find_python() -> Option<PathBuf> {
    let names = [&format!("python{PYTHON}"), "python3", "python"];
    let on_path = names.map(which::which_all).into_iter().flatten().flatten();
    let pyenv = std::env::var_os("PYENV_ROOT").map(PathBuf::from);
    let pyenv = pyenv.or_else(|| Some(dirs::home_dir()?.join(".pyenv"))).unwrap_or_default();
    // Also find pyenv's root from its shims on PATH, in case HOME has been changed.
    let shims = which::which_all("python3").into_iter().flatten().filter_map(|shim| {
        Some(shim.parent().filter(|folder| folder.ends_with("shims"))?.with_file_name("versions"))
    });
    let managed = shims.chain([pyenv.join("versions")]).flat_map(|folder| newest_first(&folder));
    let managed = managed.filter(|each| crate::paths::file_name(each).starts_with(PYTHON));
    let asked = [
        ("uv", vec!["python".into(), "find".into(), PYTHON.to_owned()]),
        ("py", vec![format!("-{PYTHON}"), "-c".into(), "import sys; print(sys.executable)".into()]),
    ];
    let asked =
        asked.into_iter().filter_map(|(tool, words)| printed(Command::new(tool).args(words)));
    let probe = "import sys, venv, ensurepip; print('%d.%d' % sys.version_info[:2])";
    (managed.map(|each| python_in(&each)).chain(on_path).chain(asked.map(PathBuf::from))).find(
        |python| {
            printed(Command::new(python).args(["-c", probe])).is_some_and(|said| said == PYTHON)
        },
    )
}

fn printed(command: &mut Command) -> Option<String> {
    let output = command.output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// A folder's entries in reverse name order, which is newest first if the names hold versions.
pub fn newest_first(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let mut paths: Vec<_> =
        folder.read_dir().into_iter().flatten().flatten().map(|each| each.path()).collect();
    paths.sort();
    paths.into_iter().rev()
}
