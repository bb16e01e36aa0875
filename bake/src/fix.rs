//! Applies the safe fixes to files on disk, keeping a backup of each.

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::json;

use crate::blender::Launcher;
use crate::finding::Finding;
use crate::job::{Job, Options, Outcome};
use crate::paths;
use crate::progress::Progress;

/// The most rounds of fixing. A fix can reveal more findings, as when it makes a library load.
const ROUNDS: usize = 3;

pub struct Fixed {
    /// The findings that were fixed, and were gone when the file was judged again.
    pub done: Vec<Finding>,
    /// The findings that could not be fixed, each with the reason.
    pub failed: Vec<(Finding, String)>,
    /// Each file that was changed, and its backup.
    pub backups: BTreeMap<PathBuf, PathBuf>,
    /// The result of the last check, with the findings that remain.
    pub outcome: Outcome,
}

/// Fixes the job's file, and the libraries that it links from inside its project.
pub fn fix(job: &Job, launcher: &mut Launcher) -> Result<Fixed> {
    let job = Job { options: Options { check: true, ..Options::default() }, ..job.clone() };
    let mut done = Vec::<Finding>::new();
    let mut backups = BTreeMap::new();
    let mut failed = Vec::<(Finding, String)>::new();
    let mut outcome = job.bake_file(launcher, &Progress::default())?;
    for _ in 0..ROUNDS {
        let mut by_file: BTreeMap<&Path, Vec<&Finding>> = BTreeMap::new();
        let is_new = |each: &&Finding| {
            !each.fixes.is_empty()
                && !done.contains(each)
                && failed.iter().all(|(tried, _)| tried != *each)
        };
        for finding in outcome
            .findings
            .iter()
            .filter(is_new)
            .filter(|each| each.file.starts_with(&job.project.root))
        {
            by_file.entry(&finding.file).or_default().push(finding);
        }
        if by_file.is_empty() {
            break;
        }
        for (file, findings) in by_file {
            let backup = (!backups.contains_key(file)).then(|| back_up(file)).transpose();
            let backup = backup.with_context(|| format!("cannot back up {}", file.display()))?;
            let request = json!({
                "request": "fix",
                "path": file.to_string_lossy(),
                "findings": Vec::from_iter(findings.iter().map(|finding| &finding.fixes)),
                "compress": is_compressed(file)?,
            });
            let (failures, _): (Vec<Option<String>>, _) = (launcher.get(paths::folder_of(file))?)
                .ask(&request)
                .with_context(|| format!("cannot fix {}, which is unchanged", file.display()))?;
            match backup {
                Some(backup) if failures.contains(&None) => {
                    backups.insert(file.to_owned(), backup);
                }
                Some(needless) => fs::remove_file(needless)?,
                None => {}
            }
            for (finding, failure) in findings.into_iter().cloned().zip(failures) {
                match failure {
                    Some(why) => failed.push((finding, why)),
                    None => done.push(finding),
                }
            }
        }
        outcome = job.bake_file(launcher, &Progress::default())?;
    }
    let stayed = |made: &mut Finding| outcome.findings.iter().any(|now| is_same_fault(made, now));
    for finding in done.extract_if(.., stayed) {
        failed.push((finding, "the fix was made, and the fault is still there".into()));
    }
    // A file in which nothing was mended is put back as it was.
    for (file, backup) in
        backups.extract_if(.., |file, _| done.iter().all(|each| each.file != *file))
    {
        fs::rename(&backup, &file).with_context(|| format!("cannot restore {}", file.display()))?;
    }
    Ok(Fixed { done, failed, backups, outcome })
}

fn is_same_fault(before: &Finding, after: &Finding) -> bool {
    (&before.code, &before.setting) == (&after.code, &after.setting)
        && before.datablocks.iter().any(|subject| after.datablocks.contains(subject))
}

/// Copies `file` to the first free name of `x.blend.bak`, `x.blend.bak2` and so on.
fn back_up(file: &Path) -> std::io::Result<PathBuf> {
    let name = |count: u32| {
        file.with_added_extension(if count == 1 { "bak".into() } else { format!("bak{count}") })
    };
    let backup =
        (1..).map(name).find(|backup| !backup.exists()).expect("there is always another number");
    schemas::folder::replace(&backup, &fs::read(file)?)?;
    Ok(backup)
}

fn is_compressed(file: &Path) -> std::io::Result<bool> {
    let mut start = [0; 7];
    fs::File::open(file)?.read_exact(&mut start)?;
    Ok(&start != b"BLENDER")
}
