//! `--depfile`: what the manifest depends on, in the syntax that Make, Ninja and Xcode share.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use bake::inputs::Inputs;

/// Characters that Make reads as syntax or wildcards, with no escape that Ninja accepts too.
const AWKWARD: &str = "=:;|%*?[]()\\\"'&<>^`";

/// After a failure the target depends on a file that never exists, so that the bake runs again.
/// `links` is the folder for symlinks to inputs whose paths a depfile cannot hold.
pub fn write(
    depfile: &Path,
    target: &Path,
    inputs: &Inputs,
    succeeded: bool,
    links: &Path,
) -> io::Result<()> {
    let mut names = BTreeSet::new();
    let mut is_whole = succeeded && inputs.is_complete();
    for input in inputs.iter().filter(|input| input.exists()) {
        match nameable(input, links) {
            Some(path) => drop(names.insert(escaped(&path))),
            None => is_whole = false,
        }
    }
    if !is_whole {
        names.insert(never(depfile));
    }
    let names = Vec::from_iter(names);
    // An empty rule for each keeps Make going when a source has been deleted.
    let rules = names.join(":\n");
    let text = format!("{}: \\\n  {}\n\n{rules}:\n", escaped(target), names.join(" \\\n  "));
    fs::create_dir_all(depfile.parent().unwrap_or(depfile))?;
    schemas::folder::replace(depfile, text.as_bytes())?;
    if succeeded {
        // An unchanged manifest is not rewritten, so touch it to keep it newer than its sources.
        fs::File::options().append(true).open(target)?.set_modified(SystemTime::now())?;
    }
    Ok(())
}

/// Makes the target stale after a bake that failed before it knew its inputs. The target's name
/// comes from the previous depfile.
pub fn mark_failed(depfile: &Path) -> io::Result<()> {
    let before = fs::read_to_string(depfile)?;
    let Some((target, _)) = before.split_once(": \\\n") else { return Ok(()) };
    let never = never(depfile);
    schemas::folder::replace(depfile, format!("{target}: \\\n  {never}\n\n{never}:\n").as_bytes())
}

fn never(depfile: &Path) -> String {
    let beside = depfile.with_added_extension("failed");
    if is_plain(&beside) { escaped(&beside) } else { "hulken-bake.failed".into() }
}

/// The path itself if a depfile can hold it, or else a symlink to it. Build tools use the
/// modification time of a link's target.
fn nameable(path: &Path, links: &Path) -> Option<PathBuf> {
    if is_plain(path) {
        return Some(path.to_owned());
    }
    let hash = blake3::hash(path.as_os_str().as_encoded_bytes());
    let link = links.join(&hash.to_hex()[..32]);
    fs::create_dir_all(links).ok()?;
    #[cfg(unix)]
    std::os::unix::fs::symlink(path, &link).ok();
    (is_plain(&link) && link.read_link().ok()? == path).then_some(link)
}

fn is_plain(path: &Path) -> bool {
    let is_awkward = |letter: char| letter.is_control() || AWKWARD.contains(letter);
    path.components().all(|part| match part {
        std::path::Component::Normal(name) => {
            name.to_str().is_some_and(|name| !name.contains(is_awkward))
        }
        _ => true,
    })
}

fn escaped(path: &Path) -> String {
    let text = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let text = text.replace('$', "$$").replace(' ', "\\ ").replace('#', "\\#");
    // On Windows a colon follows the drive, where Make expects it.
    if cfg!(windows) { text } else { text.replace(':', "\\:") }
}
