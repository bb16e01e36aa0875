//! The licences that go with a game: hulken's, those of the crates in it, and the project's own.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use bake::inputs::{Inputs, notes_of};
use bake::project::Project;
use serde_json::Value;

use super::file_name;
use super::packing::Content;

/// It lies beside the programs, wherever they have been packaged.
const CRATES: &str = "THIRD-PARTY-LICENSES.txt";
/// How the names of licences start.
const NAMES: [&str; 6] = ["license", "licence", "copying", "notice", "credits", "ufl"];
/// How deep in a crate the libraries and fonts that it bundles have theirs.
const DEPTH: u32 = 3;

/// Each with its name.
pub fn all(project: &Project, inputs: &Inputs) -> Result<Vec<(String, Content)>> {
    let text = |name: &str, text: &str| (name.to_owned(), Content::Text(text.into()));
    let mut all = vec![
        text("hulken/LICENSE-MIT", include_str!("../../../../LICENSE-MIT")),
        text("hulken/LICENSE-APACHE", include_str!("../../../../LICENSE-APACHE")),
        text(&format!("hulken/{CRATES}"), &of_crates()?),
    ];
    if project.marked {
        let own = licences_in(&project.root, 0).into_iter();
        all.extend(own.map(|path| (file_name(&path), Content::File(path))));
    }
    let notes = notes(project, inputs)?;
    if !notes.is_empty() {
        all.push(text("ASSETS.txt", &notes));
    }
    Ok(all)
}

fn licences_in(folder: &Path, depth: u32) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for path in folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()) {
        let name = file_name(&path).to_lowercase();
        let is_code = [".rs", ".py", ".blend", ".png"].iter().any(|end| name.ends_with(end));
        if path.is_dir() && depth > 0 && !name.starts_with("test") {
            found.extend(licences_in(&path, depth - 1));
        } else if path.is_file() && !is_code && NAMES.iter().any(|start| name.starts_with(start)) {
            found.push(path);
        }
    }
    found.sort();
    found
}

/// The note of source and licence beside each file that the levels are made from.
fn notes(project: &Project, inputs: &Inputs) -> Result<String> {
    let assets = inputs.iter().filter(|path| path.is_file() && !file_name(path).ends_with(".md"));
    let mut text = String::new();
    for asset in BTreeSet::from_iter(assets) {
        if let Some(note) = notes_of(asset).iter().find(|note| note.is_file()) {
            let name = asset
                .strip_prefix(&project.root)
                .map_or(file_name(asset), |it| it.display().to_string());
            let note = schemas::text::read(note)
                .with_context(|| format!("cannot read {}", note.display()))?;
            write!(text, "==== {name}\n\n{}\n\n", note.trim())?;
        }
    }
    Ok(text)
}

/// From the file beside this program, or else from the checkout that it was built in.
pub fn of_crates() -> Result<String> {
    let beside = std::env::current_exe()?.canonicalize()?.with_file_name(CRATES);
    if beside.is_file() {
        return Ok(schemas::text::read(&beside)?);
    }
    from_cargo()
        .with_context(|| format!("there is no {CRATES} beside bake, and cargo cannot list them"))
}

fn from_cargo() -> Result<String> {
    let listed = Command::new("cargo")
        .args(["metadata", "--locked", "--format-version", "1", "--filter-platform", "host-tuple"])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()?;
    ensure!(listed.status.success(), "{}", String::from_utf8_lossy(&listed.stderr).trim());
    let listed: Value = serde_json::from_slice(&listed.stdout)?;
    let crates = listed["packages"].as_array().into_iter().flatten();
    let mut summary =
        String::from("hulken is built with these crates. Their texts follow, each once.\n\n");
    let mut users: BTreeMap<String, BTreeSet<&str>> = BTreeMap::new();
    for each in crates.filter(|it| !it["source"].is_null()) {
        let field = |name: &str| each[name].as_str().unwrap_or_default();
        writeln!(
            summary,
            "{} {}: {}  {}",
            field("name"),
            field("version"),
            field("license"),
            field("repository")
        )?;
        for path in licences_in(&Path::new(field("manifest_path")).with_file_name(""), DEPTH) {
            users
                .entry(schemas::text::read(&path)?.trim().into())
                .or_default()
                .insert(field("name"));
        }
    }
    for (text, names) in users {
        write!(summary, "\n==== {}\n\n{text}\n", Vec::from_iter(names).join(", "))?;
    }
    Ok(summary)
}
