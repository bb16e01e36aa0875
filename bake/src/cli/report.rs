//! What the command says on standard error: progress, findings and summaries.

use std::io::Write;
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use anstyle::{AnsiColor, Style};
use bake::finding::{Finding, Severity, counted};
use bake::fix::Fixed;
use bake::job::{Job, Outcome, Status};
use bake::progress::Progress;
use indicatif::{ProgressBar, ProgressStyle};

const BOLD: Style = Style::new().bold();
pub const RED: Style = AnsiColor::Red.on_default().bold();
pub const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub const GREEN: Style = AnsiColor::Green.on_default().bold();
const BLUE: Style = AnsiColor::Blue.on_default().bold();
/// Where no bar can be drawn, a line says that a long bake is alive this often.
const HEARTBEAT: Duration = Duration::from_secs(5);

/// A line on standard error, coloured only on a terminal.
pub fn say(text: impl std::fmt::Display) {
    writeln!(anstream::stderr(), "{text}").ok();
}

pub fn error(error: &anyhow::Error) {
    say(format_args!("{RED}error{RED:#}: {error:#}"));
}

/// From the current folder, if it is under it.
pub fn short(path: &Path) -> String {
    let under = std::env::current_dir().ok().and_then(|here| path.strip_prefix(here).ok());
    under.unwrap_or(path).display().to_string()
}

/// A name from a file must not drive the terminal.
pub fn tame(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && letter != '\n', "\u{fffd}")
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
                bar.set_prefix(name.to_owned());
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
        say(rendered(finding));
        if annotate {
            say(annotation(finding));
        }
    }
}

fn rendered(finding: &Finding) -> String {
    let Finding { code, level, panel, setting, found, wanted, .. } = finding;
    let colour = if *level == Severity::Error { RED } else { YELLOW };
    let mut text = format!(
        "{colour}{}[{code}]{colour:#}: {BOLD}{}{BOLD:#}\n",
        level.word(),
        tame(&finding.message)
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
        text += &format!("  {BLUE}{label:>7}{BLUE:#}  {}\n", tame(row));
    }
    text
}

/// A workflow command, which GitHub Actions shows on the file.
fn annotation(finding: &Finding) -> String {
    let escaped = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let file = escaped(&short(&finding.file)).replace(':', "%3A").replace(',', "%2C");
    let text = escaped(&format!("{}\n{}", finding.message, finding.help));
    format!("::{} file={file},title={}::{text}", finding.level.word(), finding.code)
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
    let (name, tally) = (&job.name, tally(outcome));
    let draft = if job.options.draft { " as a draft" } else { "" };
    say(match outcome.status {
        Status::Fresh => format!("{GREEN}Fresh{GREEN:#} {name}{tally}"),
        Status::Baked if job.options.check => {
            format!("{GREEN}Checked{GREEN:#} {name}{draft}{tally}")
        }
        Status::Baked => format!(
            "{GREEN}Baked{GREEN:#} {name}{draft} into {} in {:.2} s: {}{tally}",
            short(job.out.path()),
            took.as_secs_f32(),
            counted(outcome.triangles as usize, "triangle"),
        ),
        Status::Refused => {
            format!("{RED}Refused{RED:#} {name}{tally}. `bake explain CODE` has each rule's page.")
        }
    });
}

pub fn timings(progress: &Progress) {
    for (stage, took) in progress.timings() {
        say(format_args!("  {:8.1} ms  {stage}", took.as_secs_f32() * 1000.0));
    }
}

pub fn fixed(job: &Job, fixed: &Fixed) {
    for finding in &fixed.done {
        say(format_args!("{GREEN}Fixed{GREEN:#} [{}] {}", finding.code, tame(&finding.message)));
    }
    for (finding, why) in &fixed.failed {
        let text = tame(&format!("[{}] in \"{}\": {why}", finding.code, finding.datablock));
        say(format_args!("{YELLOW}Cannot fix{YELLOW:#} {text}"));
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
