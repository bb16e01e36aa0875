//! Paths as a .blend stores them, and the files on disk that they mean.

use std::path::{Component, Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

/// The result of looking up a stored path on disk.
#[derive(Debug, PartialEq)]
pub enum Lookup {
    Found(PathBuf),
    /// Only a disk that ignores case or Unicode form would find this file by that path.
    Misspelt(PathBuf),
    Missing(PathBuf),
}

pub fn is_relative(stored: &str) -> bool {
    stored.starts_with("//")
}

/// Where a path stored in a .blend in `folder` points, as Blender reads it.
pub fn resolve(stored: &str, folder: &Path) -> PathBuf {
    let slashed = stored.replace('\\', "/");
    tidy(&match is_relative(stored) {
        true => folder.join(slashed.trim_start_matches('/')),
        false => PathBuf::from(slashed),
    })
}

/// Finds the file by comparing names itself, so that every system gives the same answer.
pub fn look_up(stored: &str, folder: &Path) -> Lookup {
    let wanted = resolve(stored, folder);
    // Skip the .blend's own folder: its spelling comes from the user's command, not from the scene.
    let shared = shared_components(&wanted, folder);
    let mut real: PathBuf = wanted.components().take(shared).collect();
    for part in wanted.components().skip(shared) {
        let Component::Normal(name) = part else {
            real.push(part);
            continue;
        };
        let Ok(entries) = real.read_dir() else {
            real.push(name);
            continue;
        };
        let names: Vec<_> = entries.flatten().map(|entry| entry.file_name()).collect();
        let folded = |name: &std::ffi::OsStr| {
            name.to_string_lossy().nfc().collect::<String>().to_lowercase()
        };
        let exact = names.iter().find(|each| *each == name);
        match exact.or_else(|| names.iter().filter(|each| folded(each) == folded(name)).min()) {
            Some(name) => real.push(name),
            None => return Lookup::Missing(wanted),
        }
    }
    match real.is_file() {
        false => Lookup::Missing(wanted),
        true if real == wanted => Lookup::Found(real),
        true => Lookup::Misspelt(real),
    }
}

/// The relative path by which a .blend in `folder` should store `file`, or `None` across drives.
pub fn stored(file: &Path, folder: &Path) -> Option<String> {
    let shared = shared_components(file, folder);
    let up = folder.components().skip(shared).map(|_| "..".into());
    let down = file.components().skip(shared).map(|part| part.as_os_str().to_string_lossy());
    (shared > 0).then(|| format!("//{}", up.chain(down).collect::<Vec<_>>().join("/")))
}

/// The files beside `file` whose names differ from its own only in their digits.
pub fn series_of(file: &Path) -> Vec<PathBuf> {
    let pattern = |file: &Path| file_name(file).replace(|letter: char| letter.is_ascii_digit(), "");
    let entries = folder_of(file).read_dir().into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(|each| pattern(each) == pattern(file)).collect()
}

/// Absolute and without `..`, but with symlinks unresolved, as Blender leaves them.
pub fn absolute(path: &Path) -> PathBuf {
    tidy(&std::path::absolute(path).unwrap_or_else(|_| path.to_owned()))
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// The note of source and licence that belongs beside an asset: `wood.png.md`.
pub fn note_of(asset: &Path) -> PathBuf {
    asset.with_added_extension("md")
}

/// Where an asset's note is looked for: as [`note_of`] names it, and then as `wood.md`.
pub fn notes_of(asset: &Path) -> [PathBuf; 2] {
    [note_of(asset), asset.with_extension("md")]
}

/// A datablock's name as a file stem that is valid on every system.
pub fn portable_stem(name: &str) -> String {
    let keep = |letter: char| letter.is_alphanumeric() || "-_ ".contains(letter);
    let stem: String =
        name.nfc().take(60).map(|each| if keep(each) { each } else { '_' }).collect();
    if stem.trim().is_empty() { "unnamed".into() } else { stem.trim().into() }
}

fn shared_components(a: &Path, b: &Path) -> usize {
    a.components().zip(b.components()).take_while(|(a, b)| a == b).count()
}

fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(tidy.pop()),
            Component::CurDir => {}
            _ => tidy.push(part),
        }
    }
    tidy
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_found_only_as_the_disk_spells_it() {
        let root = tempfile::tempdir().unwrap();
        let scenes = root.path().join("scenes");
        let real = root.path().join("Art/caf\u{e9}.png");
        std::fs::create_dir(root.path().join("Art")).unwrap();
        std::fs::write(&real, "").unwrap();

        assert_eq!(look_up("//..\\Art\\caf\u{e9}.png", &scenes), Lookup::Found(real.clone()));
        assert_eq!(look_up("//../art/caf\u{e9}.png", &scenes), Lookup::Misspelt(real.clone()));
        assert_eq!(look_up("//../Art/cafe\u{301}.png", &scenes), Lookup::Misspelt(real.clone()));
        assert_eq!(look_up("//tea.png", &scenes), Lookup::Missing(scenes.join("tea.png")));
        assert_eq!(stored(&real, &scenes).unwrap(), "//../Art/caf\u{e9}.png");
    }

    #[test]
    fn a_name_cannot_lead_out_of_its_folder() {
        assert_eq!(portable_stem("../../etc/x"), "______etc_x");
        assert_eq!(portable_stem("  "), "unnamed");
    }
}
