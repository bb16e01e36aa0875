//! `bake inspect` and `bake verify`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use bake::finding::counted;
use bake::project::Project;
use schemas::Folder;
use serde_json::Value;

use super::report::{self, GREEN};
use super::{Exit, print, print_text};

/// The folder `dir`, or its `baked/` if `dir` is a project. The default is the current project's.
fn folder(dir: Option<PathBuf>) -> Result<Folder> {
    Ok(Folder::new(match dir {
        Some(dir) if dir.join(bake::project::FILE).is_file() => dir.join("baked"),
        Some(dir) => dir,
        None => Project::around(Path::new("."))?.baked(),
    }))
}

pub fn inspect(dir: Option<PathBuf>, json: bool) -> Result<Exit> {
    let described = bake::inspect::describe(&folder(dir)?)?;
    if json {
        print(format_args!("{described:#}"));
        return Ok(Exit::Done);
    }
    let scenes = described["scenes"]
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, scene)| (name.as_str(), scene));
    for (name, fields) in scenes.chain([("The dummy's model", &described["dummy"])]) {
        let Some(fields) = fields.as_object() else { continue };
        print_text(name);
        for (field, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
            print_text(format_args!("  {:20} {}", field.replace('_', " "), brief(value)));
        }
    }
    Ok(Exit::Done)
}

fn brief(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Number(number) if number.is_f64() => {
            format!("{:.2}", number.as_f64().unwrap_or_default())
        }
        Value::Array(items) if items.iter().all(Value::is_object) => items.len().to_string(),
        Value::Array(items) => {
            format!("({})", items.iter().map(brief).collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}

pub fn verify(dir: Option<PathBuf>) -> Result<Exit> {
    let folder = folder(dir)?;
    let (count, faults) = bake::inspect::verify(&folder)?;
    if faults.is_empty() {
        report::announce(
            GREEN,
            "Verified",
            format_args!(" {} in {}", counted(count, "archive"), report::short(folder.path())),
        );
        return Ok(Exit::Done);
    }
    for fault in faults {
        report::error(&fault.into());
    }
    Ok(Exit::Refused)
}
