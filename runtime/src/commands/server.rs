//! The command line of `hulken-server`.

use std::ffi::OsString;
use std::net::IpAddr;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::bots::Company;
use crate::game::systems::Systems;
use crate::net::{DEFAULT_PLAYERS, DEFAULT_PORT, MAX_PLAYERS, socket};
use crate::program::{self, say};
use crate::server::Server;
use crate::server::host::Host;

/// Serves a hulken game with no window. It needs only the manifest and the map's world file.
#[derive(Parser)]
#[command(name = "hulken-server", version)]
struct Arguments {
    #[command(flatten)]
    map: crate::baked::Choice,
    /// The UDP port. 0 takes any that is free
    #[arg(long, value_name = "P", default_value_t = DEFAULT_PORT)]
    port: u16,
    /// Listen on this address alone
    #[arg(long, value_name = "ADDR")]
    bind: Option<IpAddr>,
    /// How many may play at once
    #[arg(long, value_name = "N", default_value_t = DEFAULT_PLAYERS, value_parser = clap::value_parser!(u8).range(1..=i64::from(MAX_PLAYERS)))]
    max_players: u8,
    #[command(flatten)]
    company: Company,
    /// Stop after this many ticks, of which a second has 60
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    /// Write statistics here at exit, as JSON
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,
}

pub fn main(line: Vec<OsString>, systems: Systems) -> ExitCode {
    let (mut arguments, given) = program::arguments_and_matches::<Arguments>(line);
    arguments.max_players = arguments.company.seats(arguments.max_players, &given);
    program::exit(serve(&arguments, &systems))
}

fn serve(arguments: &Arguments, systems: &Systems) -> Result<()> {
    let stop = program::stop_flag()?;
    let baked = arguments.map.open()?;
    let Company { bots, skill } = arguments.company;
    let mut server =
        Server::with_systems(baked.level(None)?, arguments.max_players, socket::secret()?, systems);
    server.set_bots(bots, skill);
    let socket = socket::listen(arguments.bind, arguments.port)?;
    say(format_args!("Serving {} on {}", baked.name, socket.local_addr()?));
    if let Some(why) = baked.out_of_date() {
        say(why);
    }
    let stats = Host { server, socket, baked, ticks: arguments.ticks }.run(stop)?;
    say("Stopped");
    program::write_stats(arguments.stats.as_deref(), &stats)
}
