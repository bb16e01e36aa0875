//! The command line of `hulken-bots`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use clap::Parser;

use super::visit::{self, Visit};
use crate::bots::Skill;
use crate::bots::crowd::{Crowd, Errand};
use crate::fetch::Needs;
use crate::game::systems::Systems;
use crate::net::DEFAULT_PORT;
use crate::net::link::Conditions;
use crate::program;

/// Joins bots to a hulken game. They walk through its props and dummies until Ctrl-C.
#[derive(Parser)]
#[command(name = "hulken-bots", version)]
struct Arguments {
    #[command(flatten)]
    map: crate::baked::Choice,
    /// The server: a host name, or an IPv4 or IPv6 address
    #[arg(long, value_name = "ADDR[:P]")]
    join: String,
    /// How many bots
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..255))]
    count: u8,
    /// Leave after this long
    #[arg(long, value_name = "S", value_parser = seconds)]
    seconds: Option<Duration>,
    /// Play the level's mode, or else roam it and hunt the other players
    #[arg(long)]
    fight: bool,
    /// How well they react and aim, with --fight
    #[arg(long, default_value = "normal", value_parser = crate::bots::skill_parser())]
    skill: Skill,
    /// Write statistics here at exit, as JSON
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,
    #[command(flatten)]
    visit: Visit,
    #[command(flatten)]
    conditions: Conditions,
}

fn seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

pub fn main(line: Vec<OsString>, systems: Systems) -> ExitCode {
    program::exit(play(&program::arguments_and_matches(line).0, &systems))
}

fn play(arguments: &Arguments, systems: &Systems) -> Result<()> {
    let Arguments { count, fight, conditions, seconds: duration, skill, .. } = *arguments;
    let destination = arguments.visit.destination(&arguments.join, DEFAULT_PORT, conditions)?;
    let crowd = Crowd { server: destination.address, count, fight, conditions, duration };
    let sources = arguments.visit.sources(arguments.map.folder(), Needs::WorldAndRoutes);
    let errand = Errand { destination, sources, skill, systems };
    let (stats, failure) = crowd.run_at(errand, program::stop_flag()?)?;
    program::write_stats(arguments.stats.as_deref(), &stats)?;
    failure.map_or(Ok(()), |error| Err(visit::with_advice(error)))
}
