//! The `.md` beside each imported file: its source, that file's hash, and its licence.

use std::fs;
use std::path::Path;

use sha2::{Digest, Sha256};

use super::Motion;
use super::source::{Source, is_within};
use crate::paths;

const LICENCE_FILES: [&str; 3] = ["licence", "license", "copying"];

pub struct Note {
    /// The lines that name the model's files and their hashes.
    sources: String,
    licence: String,
    /// The command, with the flag that chose the kind of prefab.
    command: &'static str,
}

pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Note {
    pub fn new(request: &super::Request, motion: Motion, bytes: &[u8], source: &Source) -> Self {
        let line = |name: &str, hash: &str| format!("- Source: `{name}`, SHA-256 `{hash}`\n");
        let mut sources = line(&paths::file_name(&request.model), &sha256(bytes));
        sources.extend(source.files.borrow().iter().map(|(name, hash)| line(name, hash)));
        let stated = source.root.asset.copyright.clone().filter(|text| !text.trim().is_empty());
        let beside = || licence_file(paths::folder_of(&paths::absolute(&request.model)));
        let licence = match (request.licence.clone(), stated, beside()) {
            (Some(given), ..) => given,
            (_, Some(stated), Some(beside)) => format!("{stated}, and {beside}"),
            (_, Some(found), _) | (_, _, Some(found)) => found,
            _ => {
                source.warn("its licence is unknown. Give it with --licence.");
                "unknown. The model states none, and no licence file lay beside it.".into()
            }
        };
        let command = match motion {
            Motion::Frozen if request.dummy => "bake import --dummy",
            Motion::Frozen => "bake import",
            Motion::Animated => "bake import --animated",
            Motion::Character => "bake import --character",
        };
        Self { sources, licence, command }
    }

    pub fn of_texture(&self) -> String {
        format!(
            "A texture that `bake import` wrote.\n\n{}- Licence: {}\n",
            self.sources, self.licence
        )
    }

    pub fn of_prefab(&self, blend: &[u8]) -> String {
        format!("{}- Licence: {}\n", self.identity(blend), self.licence)
    }

    /// Whether `prefab` came from an earlier import of the same model, and has not been edited.
    pub fn made(&self, prefab: &Path) -> bool {
        let both = fs::read(prefab).ok().zip(schemas::text::read(&paths::note_of(prefab)).ok());
        both.is_some_and(|(blend, note)| note.starts_with(&self.identity(&blend)))
    }

    fn identity(&self, blend: &[u8]) -> String {
        let Self { command, sources, .. } = self;
        let hash = sha256(blend);
        format!("A prefab that `{command}` wrote.\n\n{sources}- As imported: SHA-256 `{hash}`\n")
    }
}

/// Quotes the licence file in `folder` in full, since most licences must be passed on.
fn licence_file(folder: &Path) -> Option<String> {
    let is_licence = |path: &std::path::PathBuf| {
        let name = paths::file_name(path).to_lowercase();
        let is_text = path.extension().is_none() || name.ends_with(".txt") || name.ends_with(".md");
        let named = LICENCE_FILES.iter().any(|start| name.starts_with(start));
        named && is_text && path.is_file() && is_within(path, folder)
    };
    let file = folder.read_dir().ok()?.flatten().map(|it| it.path()).filter(is_licence).min()?;
    let text = schemas::text::read(&file).ok()?;
    let quoted: Vec<_> = text
        .trim()
        .lines()
        .map(|line| format!("> {}", line.trim()).trim_end().to_owned())
        .collect();
    Some(format!(
        "as `{}` beside the model says:\n\n{}",
        paths::file_name(&file),
        quoted.join("\n")
    ))
}
