//! The command line: its arguments, and its exit status.

mod baking;
mod compare;
mod depfile;
mod doctor;
mod explain;
mod folder;
mod import;
mod new;
mod playtest;
mod report;
mod ship;
mod watch;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use bake::blender::{self, Choice, Launcher, Pin};
use clap::{Args, CommandFactory, Parser, Subcommand};
use schemas::FolderError;

/// Bakes Blender scenes into the archives that hulken plays, or says exactly what to change.
///
/// Exit status: 0 done, 1 the input was refused, 2 it could not run.
#[derive(Parser)]
#[command(name = "bake", version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    baking: baking::Arguments,
    #[command(flatten)]
    blender: BlenderArguments,
}

#[derive(Args)]
#[command(next_help_heading = "Blender")]
struct BlenderArguments {
    /// A Blender program, or a Python that has bpy [env: HULKEN_BLENDER]
    #[arg(long, value_name = "PATH", global = true)]
    blender: Option<PathBuf>,
    /// Fail when no Blender is found, instead of installing one
    #[arg(long, global = true)]
    no_install: bool,
    /// End a Blender that has given no answer for this long
    #[arg(long, value_name = "SECONDS", default_value_t = Choice::default().patience.as_secs(), global = true)]
    timeout: u64,
}

#[derive(Subcommand)]
enum Command {
    /// Show what a baked folder holds
    Inspect {
        /// [default: the project's baked folder]
        dir: Option<PathBuf>,
        #[arg(long)]
        json: bool,
    },
    /// Check every archive in a baked folder
    Verify {
        /// [default: the project's baked folder]
        dir: Option<PathBuf>,
    },
    /// Show a rule's page, or list the rules
    Explain {
        code: Option<String>,
        /// Print every page, as the manual has them
        #[arg(long, conflicts_with = "code")]
        markdown: bool,
    },
    /// Apply the safe fixes, keeping a backup of each file that changes
    Fix {
        /// .blend files or project folders
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
    },
    /// Turn a glTF model into a prefab
    Import(import::Arguments),
    /// Put the game's picture of a scene beside Blender's
    Compare(compare::Arguments),
    /// Have bots play a level, and report what they met
    Playtest(playtest::Arguments),
    /// Write one archive with the programs, the levels and the licences
    Ship(ship::Arguments),
    /// Print the licences of the crates that hulken is built with
    #[command(hide = true)]
    Licenses,
    /// Start a project, with a level to walk in
    New {
        dir: PathBuf,
        /// The level that it starts with
        #[arg(long, value_enum, default_value_t)]
        template: new::Template,
    },
    /// Show what was found of Blender, Python and the project, and what is missing
    Doctor,
    /// Install the pinned Blender as a Python module unless it is there, and print its Python
    Install,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

/// In the order of their gravity.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Done,
    Refused,
    CouldNotRun,
}

pub fn main() -> ExitCode {
    let exit = run(Cli::parse()).unwrap_or_else(|error| {
        report::error(&error);
        let refused = error.downcast_ref().is_some_and(FolderError::is_refusal);
        if refused { Exit::Refused } else { Exit::CouldNotRun }
    });
    ExitCode::from(exit as u8)
}

fn run(cli: Cli) -> Result<Exit> {
    let BlenderArguments { blender, no_install, timeout } = cli.blender;
    let program = blender.or(Choice::default().program);
    let choice =
        Choice { program, may_install: !no_install, patience: Duration::from_secs(timeout) };
    let launcher = &mut Launcher::new(choice.clone());
    match cli.command {
        None if cli.baking.watch => watch::run(&cli.baking, launcher),
        None => Ok(baking::run(&cli.baking, launcher)?.exit),
        Some(Command::Inspect { dir, json }) => folder::inspect(dir, json),
        Some(Command::Verify { dir }) => folder::verify(dir),
        Some(Command::Explain { code, markdown }) => explain::run(code.as_deref(), markdown),
        Some(Command::Fix { paths }) => baking::fix(&paths, launcher),
        Some(Command::Import(arguments)) => import::run(&arguments, launcher),
        Some(Command::Compare(arguments)) => compare::run(&arguments, launcher),
        Some(Command::Playtest(arguments)) => playtest::run(&arguments, launcher),
        Some(Command::Ship(arguments)) => ship::run(&arguments, launcher),
        Some(Command::Licenses) => {
            print(ship::of_crates()?);
            Ok(Exit::Done)
        }
        Some(Command::Install) => {
            let pin = Pin::around(&std::path::absolute(".")?)?;
            print(blender::install(pin.least())?.display());
            Ok(Exit::Done)
        }
        Some(Command::New { dir, template }) => new::run(&dir, template, launcher),
        Some(Command::Doctor) => Ok(doctor::run(choice)),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "bake", &mut script);
            print(String::from_utf8_lossy(&script));
            Ok(Exit::Done)
        }
    }
}

fn find_hulken(named: Option<&Path>) -> Result<PathBuf> {
    if let Some(named) = named {
        return which::which(named).with_context(|| format!("cannot run {}", named.display()));
    }
    let beside = std::env::current_exe().ok().map(|bake| bake.with_file_name("hulken"));
    let found = beside.and_then(|path| which::which(path).ok()).or(which::which("hulken").ok());
    found.context("there is no hulken beside bake or on PATH. Name it with --hulken.")
}

/// A line on standard output that holds names from the user's files.
fn print_text(text: impl std::fmt::Display) {
    print(schemas::text::printable(&text.to_string()));
}

/// A line on standard output. A reader that has left, as `head` does, is no error.
fn print(text: impl std::fmt::Display) {
    writeln!(std::io::stdout(), "{text}").ok();
}
