//! How a player with no terminal learns what went wrong: a log file, and a message box.

use std::fs::File;
use std::io::IsTerminal;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use sdl3::messagebox::{MessageBoxFlag, show_simple_message_box};

use crate::{log, program};

/// Runs the game with its log file. If it fails after a start from its icon, a message box says why.
pub fn run(game: impl FnOnce() -> Result<()>) -> ExitCode {
    let is_from_icon = std::env::args_os().len() == 1 && nobody_reads_stderr();
    let file = open_log();
    let result =
        catch_unwind(AssertUnwindSafe(game)).unwrap_or_else(|_| Err(anyhow!("hulken crashed")));
    let text = result.as_ref().err().map(|error| format!("{error:#}"));
    let status = program::exit(result);
    if let Some(text) = text.filter(|_| is_from_icon) {
        let mut text = wrapped(&schemas::text::printable(&text));
        if let Some(file) = file {
            text += &format!("\n\nThe log is in {}", file.display());
        }
        show_simple_message_box(MessageBoxFlag::ERROR, "hulken cannot go on", &text, None).ok();
    }
    status
}

/// Starts this run's log, keeps the last run's beside it, and sends the libraries' messages there.
fn open_log() -> Option<PathBuf> {
    let folder = dirs::state_dir().or_else(dirs::data_local_dir)?.join("hulken");
    let path = folder.join("hulken.log");
    std::fs::create_dir_all(&folder).ok()?;
    std::fs::rename(&path, folder.join("hulken.previous.log")).ok();
    log::FILE.set(File::create(&path).ok()?).ok()?;
    log::note(format_args!("hulken {} on {}", env!("CARGO_PKG_VERSION"), std::env::consts::OS));

    ::log::set_logger(&Libraries).ok();
    ::log::set_max_level(::log::LevelFilter::Info);
    sdl3::log::set_output_function(|_, _, text| log::post(format_args!("SDL: {text}")));
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        log::note(panic);
        usual(panic);
    }));
    Some(path)
}

/// Takes wgpu's messages.
struct Libraries;

impl ::log::Log for Libraries {
    fn enabled(&self, _: &::log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &::log::Record<'_>) {
        log::note(format_args!("{} {}: {}", record.level(), record.target(), record.args()));
    }

    fn flush(&self) {}
}

/// A script or Blender reads a pipe, and must not be kept waiting by a message box.
#[cfg(unix)]
fn nobody_reads_stderr() -> bool {
    use std::os::unix::fs::FileTypeExt;
    let is_pipe = std::fs::metadata("/dev/fd/2").is_ok_and(|file| file.file_type().is_fifo());
    !std::io::stderr().is_terminal() && !is_pipe
}

/// Explorer gives a program a console of its own, which would vanish with it. This closes that one.
#[cfg(windows)]
#[expect(unsafe_code, reason = "asking Windows who shares the console")]
fn nobody_reads_stderr() -> bool {
    use windows_sys::Win32::System::Console::{FreeConsole, GetConsoleProcessList};
    let mut processes = [0; 2];
    // SAFETY: the list has room for the two ids that it is asked for.
    let sharing = unsafe { GetConsoleProcessList(processes.as_mut_ptr(), 2) };
    // SAFETY: it takes no arguments, and writes to a closed console only fail.
    sharing == 1 && std::io::stderr().is_terminal() && unsafe { FreeConsole() } != 0
}

/// A message box may not break lines by itself, so each sentence gets its own.
fn wrapped(text: &str) -> String {
    text.replace(". ", ".\n")
}
