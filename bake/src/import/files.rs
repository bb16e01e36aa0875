//! Names for new files, and writing several so that either all appear or none does.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use unicode_normalization::UnicodeNormalization;

use crate::paths;

/// Leaves room for a number and two extensions in a name of 255 bytes.
const MAX_STEM_BYTES: usize = 200;

/// `name` as a file stem, with the characters that any system forbids replaced.
pub fn stem(name: &str) -> String {
    let forbidden = |letter: char| letter.is_control() || r#"<>:"/\|?*"#.contains(letter);
    let mut stem: String =
        name.nfc().map(|each| if forbidden(each) { '_' } else { each }).collect();
    while stem.len() > MAX_STEM_BYTES {
        stem.pop();
    }
    let stem = stem.trim_matches([' ', '.']);
    if stem.is_empty() { "model".into() } else { stem.into() }
}

/// The first of `stem.png`, `stem-2.png` and so on that `will_do` accepts.
pub fn first_name(stem: &str, extension: &str, will_do: impl Fn(&str) -> bool) -> String {
    let mut name = format!("{stem}.{extension}");
    let mut number = 1;
    while !will_do(&name) {
        number += 1;
        name = format!("{stem}-{number}.{extension}");
    }
    name
}

/// Whether neither the file nor its note is there, even on a disk that ignores case.
pub fn is_free(folder: &Path, name: &str) -> bool {
    let fold = |name: &str| name.nfc().collect::<String>().to_lowercase();
    let wanted = [fold(name), fold(&format!("{name}.md"))];
    let mut entries = folder.read_dir().into_iter().flatten().flatten();
    !entries.any(|entry| wanted.contains(&fold(&entry.file_name().to_string_lossy())))
}

/// A transaction of file writes, which is rolled back on drop unless [`Batch::keep`] is called.
#[derive(Default)]
pub struct Batch {
    folders: Vec<PathBuf>,
    /// Each file that was written, with its previous contents if it had any.
    files: Vec<(PathBuf, Option<Vec<u8>>)>,
}

impl Batch {
    /// Fails if the file has appeared since its name was chosen.
    pub fn create(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.write(path, bytes, None)
    }

    pub fn replace(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.write(path, bytes, fs::read(path).ok())
    }

    pub fn keep(mut self) {
        self.files.clear();
        self.folders.clear();
    }

    fn write(&mut self, path: &Path, bytes: &[u8], before: Option<Vec<u8>>) -> Result<()> {
        let folder = paths::folder_of(path);
        let missing: Vec<_> = folder.ancestors().take_while(|each| !each.exists()).collect();
        self.folders.extend(missing.into_iter().rev().map(Path::to_owned));
        fs::create_dir_all(folder)
            .and_then(|()| write_whole(path, bytes, before.is_some()))
            .with_context(|| format!("cannot write {}", path.display()))?;
        self.files.push((path.to_owned(), before));
        Ok(())
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        for (path, before) in self.files.iter().rev() {
            match before {
                Some(bytes) => write_whole(path, bytes, true).ok(),
                None => fs::remove_file(path).ok(),
            };
        }
        for folder in self.folders.iter().rev() {
            fs::remove_dir(folder).ok();
        }
    }
}

/// Writes atomically, so that a running `bake --watch` never sees half of the file.
fn write_whole(path: &Path, bytes: &[u8], may_replace: bool) -> io::Result<()> {
    // Created with the usual permissions, since by default only its owner can read a temp file.
    let make = |path: &Path| fs::File::create_new(path);
    let mut file = tempfile::Builder::new().make_in(paths::folder_of(path), make)?;
    file.write_all(bytes)?;
    let placed = if may_replace { file.persist(path) } else { file.persist_noclobber(path) };
    placed.map(drop).map_err(|failure| failure.error)
}
