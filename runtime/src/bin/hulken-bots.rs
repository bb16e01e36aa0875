//! Scripted players.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use clap::Parser;
use runtime::bots::Skill;
use runtime::bots::crowd::Crowd;
use runtime::net::link::Conditions;
use runtime::net::{DEFAULT_PORT, socket};
use runtime::program;

#[global_allocator]
static HEAP: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Joins bots to a hulken game. They walk through its props and dummies until Ctrl-C.
#[derive(Parser)]
#[command(name = "hulken-bots", version)]
struct Arguments {
    #[command(flatten)]
    map: runtime::baked::Choice,
    /// The server: a host name, or an IPv4 or IPv6 address
    #[arg(long, value_name = "ADDR[:P]")]
    join: String,
    /// How many bots
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..255))]
    count: u8,
    /// Leave after this long
    #[arg(long, value_name = "S", value_parser = seconds)]
    seconds: Option<Duration>,
    /// Roam the level, and hunt and shoot the other players
    #[arg(long)]
    fight: bool,
    /// How well they react and aim, with --fight
    #[arg(long, default_value = "normal", value_parser = runtime::bots::skill_parser())]
    skill: Skill,
    /// Write statistics here at exit, as JSON
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,
    #[command(flatten)]
    conditions: Conditions,
}

fn seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

fn main() -> ExitCode {
    program::exit(play(&program::arguments()))
}

fn play(arguments: &Arguments) -> Result<()> {
    let Arguments { count, fight, conditions, seconds: duration, .. } = *arguments;
    let crowd = Crowd {
        server: socket::resolve(&arguments.join, DEFAULT_PORT)?,
        count,
        fight,
        conditions,
        duration,
    };
    let (stats, failure) =
        crowd.run_at(arguments.skill, arguments.map.open()?, program::stop_flag()?)?;
    program::write_stats(arguments.stats.as_deref(), &stats)?;
    failure.map_or(Ok(()), Err)
}
