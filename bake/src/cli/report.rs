//! What the command says on standard error: progress, findings and summaries.

use std::io::Write;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use anstyle::{AnsiColor, Style};
use bake::finding::{Finding, Severity, counted};
use bake::fix::Fixed;
use bake::job::{Job, LightPass, Lit, Navigated, Outcome, Status};
use bake::progress::Progress;
use indicatif::{ProgressBar, ProgressStyle};
use schemas::text::printable;

const BOLD: Style = Style::new().bold();
pub const RED: Style = AnsiColor::Red.on_default().bold();
pub const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub const GREEN: Style = AnsiColor::Green.on_default().bold();
const BLUE: Style = AnsiColor::Blue.on_default().bold();
/// How often a long bake prints a progress line when no bar can be drawn.
const HEARTBEAT: Duration = Duration::from_secs(5);

/// Prints a line on standard error, escaping any control characters in it.
pub fn say(text: impl std::fmt::Display) {
    write_line(printable(&text.to_string()));
}

/// Like [`say`], after a leading word that is coloured on a terminal.
pub fn announce(style: Style, word: &str, text: impl std::fmt::Display) {
    write_line(format_args!("{style}{word}{style:#}{}", printable(&text.to_string())));
}

/// The caller must already have passed any user's text in `line` through [`printable`].
fn write_line(line: impl std::fmt::Display) {
    writeln!(anstream::stderr(), "{line}").ok();
}

pub fn error(error: &anyhow::Error) {
    announce(RED, "error", format_args!(": {error:#}"));
}

/// The path relative to the current folder, if it is under that folder.
pub fn short(path: &Path) -> String {
    let under = std::env::current_dir().ok().and_then(|here| path.strip_prefix(here).ok());
    under.unwrap_or(path).display().to_string()
}

pub fn with_progress<T>(name: &str, progress: &Progress, work: impl FnOnce() -> T) -> T {
    let (running, ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let style = ProgressStyle::with_template("{prefix:.bold} [{bar:24}] {msg} {elapsed}");
            let bar =
                ProgressBar::new(100).with_style(style.expect("it is valid").progress_chars("=> "));
            let mut spoke = Instant::now();
            while ended.recv_timeout(Duration::from_millis(100)) == Err(RecvTimeoutError::Timeout) {
                let (stage, share) = progress.now();
                if bar.is_hidden() && spoke.elapsed() > HEARTBEAT {
                    say(format_args!("{name}: {stage} ({} s)", bar.elapsed().as_secs()));
                    spoke = Instant::now();
                }
                bar.set_prefix(printable(name));
                bar.set_message(stage);
                bar.set_position((share * 100.0) as u64);
            }
            bar.finish_and_clear();
        });
        let _running = running;
        work()
    })
}

pub fn findings(findings: &[Finding]) {
    let annotate = std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true");
    for finding in findings {
        // `blender-newer` is the same for every scene, so it is printed only once.
        static SAID_NEWER: AtomicBool = AtomicBool::new(false);
        if finding.code == "blender-newer" && SAID_NEWER.swap(true, Relaxed) {
            continue;
        }
        write_line(rendered(finding));
        if annotate {
            write_line(annotation(finding));
        }
    }
}

fn rendered(finding: &Finding) -> String {
    let Finding { code, level, panel, setting, found, wanted, .. } = finding;
    let colour = if *level == Severity::Error { RED } else { YELLOW };
    let mut text = format!(
        "{colour}{}[{code}]{colour:#}: {BOLD}{}{BOLD:#}\n",
        level.word(),
        printable(&finding.message)
    );
    let rows = [
        ("in", short(&finding.file)),
        (
            "setting",
            if setting.is_empty() { String::new() } else { format!("{panel} > {setting}") },
        ),
        (
            "found",
            if found.is_empty() { String::new() } else { format!("{found}; wanted: {wanted}") },
        ),
        (
            "instead",
            finding
                .instead
                .as_ref()
                .map(|instead| format!("The bake {instead}."))
                .unwrap_or_default(),
        ),
        (
            "help",
            finding.help.clone()
                + if finding.fixes.is_empty() { "" } else { " `bake fix` can do this." },
        ),
    ];
    for (label, row) in rows.iter().filter(|(_, row)| !row.is_empty()) {
        text += &format!("  {BLUE}{label:>7}{BLUE:#}  {}\n", printable(row));
    }
    text
}

/// A workflow command, which GitHub Actions shows on the file.
fn annotation(finding: &Finding) -> String {
    let escaped = |text: &str| {
        let lines: Vec<_> =
            text.split('\n').map(|line| printable(line).replace('%', "%25")).collect();
        lines.join("%0A")
    };
    let file = escaped(&in_workspace(&finding.file)).replace(':', "%3A").replace(',', "%2C");
    let text = escaped(&format!("{}\n{}", finding.message, finding.help));
    format!("::{} file={file},title={}::{text}", finding.level.word(), finding.code)
}

/// The path relative to the repository's root, wherever in the repository the bake runs.
fn in_workspace(file: &Path) -> String {
    let under_workspace = || {
        let workspace = Path::new(&std::env::var_os("GITHUB_WORKSPACE")?).canonicalize().ok()?;
        let file = file.parent()?.canonicalize().ok()?.join(file.file_name()?);
        Some(file.strip_prefix(workspace).ok()?.display().to_string())
    };
    under_workspace().unwrap_or_else(|| short(file)).replace(std::path::MAIN_SEPARATOR, "/")
}

fn tally(outcome: &Outcome) -> String {
    let errors = outcome.errors().count();
    let counts = [(errors, "error"), (outcome.findings.len() - errors, "warning")];
    counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, noun)| format!(", {}", counted(*count, noun)))
        .collect()
}

pub fn summary(job: &Job, outcome: &Outcome, took: Duration) {
    let name = &job.name;
    let tally = tally(outcome);
    let draft = if job.options.draft { " as a draft" } else { "" };
    match outcome.status {
        Status::Fresh => announce(GREEN, "Fresh", format_args!(" {name}{tally}")),
        Status::Baked if job.options.check => {
            announce(GREEN, "Checked", format_args!(" {name}{draft}{tally}"));
        }
        Status::Baked => {
            let out = short(job.out.path());
            let seconds = took.as_secs_f32();
            let triangles = counted(outcome.triangles as usize, "triangle");
            let text = format!(" {name}{draft} into {out} in {seconds:.2} s: {triangles}{tally}");
            announce(GREEN, "Baked", text);
        }
        Status::Refused => {
            let text = format!(" {name}{tally}. `bake explain CODE` has each rule's page.");
            announce(RED, "Refused", text);
        }
    }
}

pub fn lit(job: &Job, pass: LightPass, &Lit { rays, new_rays, bytes, seconds }: &Lit) {
    let how = if pass == LightPass::Rough { " roughly" } else { "" };
    let [rays, new_rays, megabytes] = [rays, new_rays, bytes as u64].map(|it| it as f32 / 1e6);
    let traced = if new_rays < rays { format!("{new_rays:.1} of ") } else { String::new() };
    let figures = format!("traced {traced}{rays:.1} million rays into {megabytes:.1} MB");
    announce(GREEN, "Lit", format_args!(" {}{how} in {seconds:.2} s: {figures}", job.name));
}

pub fn navigated(job: &Job, &Navigated { tiles, new_tiles, polygons, links, seconds }: &Navigated) {
    let (polygons, links) = (counted(polygons, "polygon"), counted(links, "link"));
    let figures = format!(
        "{polygons} and {links}, from {} of which {new_tiles} were new",
        counted(tiles, "tile")
    );
    announce(GREEN, "Routed", format_args!(" {} in {seconds:.2} s: {figures}", job.name));
}

pub fn timings(progress: &Progress) {
    for (stage, took) in progress.timings() {
        say(format_args!("  {:8.1} ms  {stage}", took.as_secs_f32() * 1000.0));
    }
}

pub fn fixed(job: &Job, fixed: &Fixed) {
    for finding in &fixed.done {
        announce(GREEN, "Fixed", format_args!(" [{}] {}", finding.code, finding.message));
    }
    for (finding, why) in &fixed.failed {
        let text = format!(" [{}] in \"{}\": {why}", finding.code, finding.datablock);
        announce(YELLOW, "Cannot fix", text);
    }
    for (file, backup) in &fixed.backups {
        say(format_args!("Saved {}, with a backup in {}", short(file), short(backup)));
    }
    let outside = fixed
        .outcome
        .findings
        .iter()
        .filter(|each| !each.fixes.is_empty() && !each.file.starts_with(&job.project.root));
    for finding in outside {
        say(format_args!(
            "Left [{}] in {}, which is outside the project.",
            finding.code,
            short(&finding.file)
        ));
    }
    let left = tally(&fixed.outcome);
    say(format_args!(
        "{}: {} fixed; left: {}",
        job.name,
        fixed.done.len(),
        left.strip_prefix(", ").unwrap_or("nothing")
    ));
}
