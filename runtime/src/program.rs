//! What the three programs share: arguments, messages, stopping, statistics and exit statuses.

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Context, Result};
use clap_complete::Shell;
use schemas::FolderError;

use crate::baked::LeftBehind;
use crate::client::Ended;
use crate::client::channel::Rebuff;
use crate::log;

/// Something was judged and refused, such as a server's level or a command to it.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Refusal(pub String);

/// Prints a line on standard error. A closed log stops nothing, and a full one costs a second.
pub fn say(text: impl std::fmt::Display) {
    log::post(text);
    log::flush();
}

/// The program's arguments. With `--completions` it prints that script instead, and exits.
pub fn arguments<T: clap::Parser>() -> T {
    arguments_and_matches(std::env::args_os().collect()).0
}

/// The same from a given command line, with what tells a flag that was given from its default.
pub(crate) fn arguments_and_matches<T: clap::Parser>(line: Vec<OsString>) -> (T, clap::ArgMatches) {
    let flag = clap::arg!(--completions <SHELL> "Print a shell's completion script")
        .value_parser(clap::value_parser!(Shell))
        .help_heading(None)
        .exclusive(true);
    let mut command = T::command().arg(flag);
    let matches = command.try_get_matches_from_mut(line).unwrap_or_else(|error| error.exit());
    if let Some(shell) = matches.get_one::<Shell>("completions") {
        let name = command.get_name().to_owned();
        let mut script = Vec::new();
        clap_complete::generate(*shell, &mut command, name, &mut script);
        std::io::stdout().write_all(&script).ok();
        std::process::exit(0);
    }
    (T::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()), matches)
}

/// A flag that Ctrl-C and SIGTERM set. So does SIGHUP, unless it is ignored, as under `nohup`.
pub fn stop_flag() -> Result<&'static AtomicBool> {
    static STOP: AtomicBool = AtomicBool::new(false);
    #[cfg(unix)]
    let was_ignored = ignore(libc::SIGHUP);
    ctrlc::set_handler(|| STOP.store(true, Relaxed)).context("cannot catch Ctrl-C")?;
    #[cfg(unix)]
    if was_ignored {
        ignore(libc::SIGHUP);
    }
    Ok(&STOP)
}

/// Returns whether it was ignored already.
#[cfg(unix)]
#[expect(unsafe_code, reason = "ctrlc cannot be told to leave a signal alone")]
fn ignore(signal: libc::c_int) -> bool {
    // SAFETY: ignoring a signal runs no code of ours.
    unsafe { libc::signal(signal, libc::SIG_IGN) == libc::SIG_IGN }
}

/// A job in the background that reads its terminal gets an error, and is not suspended.
pub(crate) fn survive_reading_in_background() {
    #[cfg(unix)]
    ignore(libc::SIGTTIN);
}

pub fn write_stats(file: Option<&Path>, stats: &serde_json::Value) -> Result<()> {
    file.map_or(Ok(()), |file| {
        std::fs::write(file, format!("{stats:#}\n"))
            .with_context(|| format!("cannot write {}", file.display()))
    })
}

/// 1 when an archive or a join was refused, and 2 when the program could not run.
pub fn exit(result: Result<()>) -> ExitCode {
    let Err(error) = result else {
        log::flush();
        return ExitCode::SUCCESS;
    };
    log::event("error", format_args!("error: {error:#}"), serde_json::json!({}));
    log::flush();
    let refused = error.downcast_ref().is_some_and(FolderError::is_refusal)
        || error.is::<LeftBehind>()
        || error.is::<Refusal>()
        || error.downcast_ref().is_some_and(Rebuff::is_refusal)
        || matches!(error.downcast_ref(), Some(Ended::Refused(_)));
    ExitCode::from(if refused { 1 } else { 2 })
}
