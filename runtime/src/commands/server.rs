//! The command line of `hulken-server`.

use std::ffi::OsString;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::Result;
use clap::{ArgMatches, CommandFactory, Parser, ValueEnum, value_parser};
use serde_json::json;

use super::config;
use crate::baked::Baked;
use crate::bots::Company;
use crate::game::systems::Systems;
use crate::net::keys::Password;
use crate::net::{DEFAULT_PLAYERS, DEFAULT_PORT, MAX_PLAYERS, socket};
use crate::server::agones::Agones;
use crate::server::bans::Bans;
use crate::server::console;
use crate::server::gate::{JOINS_PER_MINUTE, Policy};
use crate::server::host::Host;
use crate::server::mode_choice::ModeChoice;
use crate::server::options::{DOWNLOAD_MEGABYTES_PER_SECOND, HostOptions};
use crate::server::rotation::Schedule;
use crate::server::{CHAT_LINES_PER_MINUTE, Server, key_file};
use crate::sim::TICKS_PER_SECOND;
use crate::{log, program, user_files};

/// Serves a hulken game with no window, and its level to those who lack it.
#[derive(Parser)]
#[command(name = "hulken-server", version)]
struct Arguments {
    /// A TOML file with any of these flags as keys, such as max_players = 16. A flag overrides it
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Give a command, such as "list" or "help", to the server that runs with these flags
    #[arg(long, value_name = "TEXT")]
    command: Option<String>,
    #[command(flatten)]
    map: crate::baked::Choice,
    /// Play these maps in turn [default: each level says which is next]
    #[arg(long, value_name = "NAME", num_args = 1..)]
    maps: Vec<String>,
    /// How long one of those is played if it has no mode
    #[arg(long, value_name = "N", default_value_t = 10.0, value_parser = positive)]
    minutes_per_map: f32,
    #[command(flatten)]
    mode: ModeChoice,
    /// What lists of games call it [default: the map's name]
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    name: String,
    /// The port, for UDP and TCP. 0 takes any that is free
    #[arg(long, value_name = "P", default_value_t = DEFAULT_PORT)]
    port: u16,
    /// Listen on this address alone
    #[arg(long, value_name = "ADDR")]
    bind: Option<IpAddr>,
    /// How many may play at once
    #[arg(long, value_name = "N", default_value_t = DEFAULT_PLAYERS, value_parser = value_parser!(u8).range(1..=i64::from(MAX_PLAYERS)))]
    max_players: u8,
    #[command(flatten)]
    company: Company,
    /// Stop after this many ticks, of which a second has 60
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    /// Write statistics here at exit, as JSON
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,
    #[command(flatten)]
    access: Access,
    #[command(flatten)]
    running: Running,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Who may do what")]
struct Access {
    /// What players must know to join. Other users of this computer can see a flag
    #[arg(long, value_name = "TEXT", env = "HULKEN_PASSWORD", hide_env_values = true)]
    password: Option<String>,
    /// Its private key, which is made if it is missing [default: server.key, in the user's configuration]
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    /// The banned addresses [default: bans.txt, in the user's configuration]
    #[arg(long, value_name = "FILE")]
    bans: Option<PathBuf>,
    /// From each address but this computer's own
    #[arg(long, value_name = "N", default_value_t = JOINS_PER_MINUTE, value_parser = value_parser!(u32).range(1..))]
    joins_per_minute: u32,
    /// From each player
    #[arg(long, value_name = "N", default_value_t = CHAT_LINES_PER_MINUTE, value_parser = value_parser!(u32).range(1..=600))]
    chat_lines_per_minute: u32,
    /// For all downloads together. They get less whenever they would delay the players
    #[arg(long, value_name = "N", default_value_t = DOWNLOAD_MEGABYTES_PER_SECOND, value_parser = positive)]
    download_megabytes_per_second: f32,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Running it for months")]
struct Running {
    /// The form of its messages
    #[arg(long, default_value = "text")]
    log: LogForm,
    /// Serve Prometheus metrics at /metrics on this port, on loopback unless an address is given
    #[arg(long, value_name = "[ADDR:]P", value_parser = metrics_address)]
    metrics: Option<SocketAddr>,
    /// Under Agones: once it is allocated, stop when it has been empty for this long
    #[arg(long, value_name = "S", default_value_t = 60)]
    empty_seconds: u32,
}

#[derive(ValueEnum, Clone, Copy, PartialEq)]
enum LogForm {
    Text,
    /// One object on each line
    Json,
}

fn positive(text: &str) -> Result<f32, &'static str> {
    let number = text.trim().parse().ok().filter(|number| (0.01..=1e6).contains(number));
    number.ok_or("it must be a number from 0.01 to 1000000")
}

fn metrics_address(text: &str) -> Result<SocketAddr, &'static str> {
    let on_loopback = text.parse().map(|port| SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
    on_loopback.or(text.parse()).map_err(|_| "write it as 9100, or as 0.0.0.0:9100")
}

pub fn main(line: Vec<OsString>, systems: Systems) -> ExitCode {
    program::exit(read(line).and_then(|arguments| match &arguments.command {
        Some(command) => give(command, &arguments),
        None => serve(&arguments, systems),
    }))
}

fn read(mut line: Vec<OsString>) -> Result<Arguments> {
    let (mut arguments, mut given) = program::arguments_and_matches::<Arguments>(line.clone());
    if let Some(file) = &arguments.config {
        line.splice(1..1, flags_in(file, &given)?);
        (arguments, given) = program::arguments_and_matches(line);
    }
    arguments.max_players = arguments.company.seats(arguments.max_players, &given);
    Ok(arguments)
}

fn flags_in(file: &Path, given: &ArgMatches) -> Result<Vec<OsString>> {
    let mut command = Arguments::command();
    command.build();
    config::flags(file, &command, given)
}

/// Reads a file as `--config` does, and starts nothing. It is the fuzzer's way in.
#[doc(hidden)]
pub fn check_config(file: &Path) -> Result<()> {
    let nothing_given = Arguments::command().try_get_matches_from([""])?;
    flags_in(file, &nothing_given).map(drop)
}

fn give(command: &str, arguments: &Arguments) -> Result<()> {
    let bound = (arguments.bind.unwrap_or(Ipv4Addr::LOCALHOST.into()), arguments.port);
    let key = key_file::read(arguments.access.key.as_deref())?;
    console::print(&console::command(socket::own_way_to(bound.into()), &key, command)?);
    Ok(())
}

fn serve(arguments: &Arguments, systems: Systems) -> Result<()> {
    log::IS_JSON.store(arguments.running.log == LogForm::Json, Relaxed);
    let stop = program::stop_flag()?;
    let folder = arguments.map.folder();
    let first = arguments.map.map().or(arguments.maps.first().map(String::as_str));
    let baked = Baked::open(folder.clone(), first)?;
    for name in &arguments.maps {
        Baked::open(folder.clone(), Some(name))?;
    }
    let level = baked.level(None)?;
    let systems = arguments.mode.apply(systems, &level)?;
    let mut server =
        Server::with_systems(level, arguments.max_players, socket::secret()?, &systems);
    server.set_bots(arguments.company.bots, arguments.company.skill);
    server.limit_chat(arguments.access.chat_lines_per_minute);
    let socket = socket::listen_for_game(arguments.bind, arguments.port)?;
    let options = options(arguments)?;
    let metrics = arguments.running.metrics.map(|it| options.metrics.serve(it)).transpose()?;

    let address = socket.local_addr()?;
    let key = options.policy.key.public().to_string();
    let serving =
        Host { server, socket, baked: baked.clone(), ticks: arguments.ticks }.open(options)?;
    let fields = json!({"map": baked.name, "address": address, "key": key});
    log::event("serving", format_args!("Serving {} on {address}", baked.name), fields);
    log::post(format_args!("Its key is {key}"));
    if let Some(address) = metrics {
        log::post(format_args!("Its metrics are at http://{address}/metrics"));
    }
    if let Some(why) = baked.out_of_date() {
        log::post(why);
    }
    let stats = serving.run(stop)?;
    log::event("stopped", "Stopped", json!({}));
    program::write_stats(arguments.stats.as_deref(), &stats)
}

fn options(
    Arguments { access, running, name, maps, minutes_per_map, .. }: &Arguments,
) -> Result<HostOptions> {
    let bans_file = access.bans.clone().or(user_files::config("bans.txt").ok());
    let policy = Policy {
        name: name.clone(),
        key: key_file::open(access.key.as_deref())?,
        password: access.password.as_deref().and_then(Password::new),
        joins_per_minute: access.joins_per_minute,
        bans: bans_file.as_deref().map(Bans::load).transpose()?.unwrap_or_default(),
        takes_unsealed: false,
    };
    let endless_ticks = (minutes_per_map * 60.0 * TICKS_PER_SECOND as f32) as u64;
    let linger = Duration::from_secs(running.empty_seconds.into());
    Ok(HostOptions {
        schedule: Schedule { maps: maps.clone(), endless_ticks },
        download_rate: access.download_megabytes_per_second * 1e6,
        takes_commands: true,
        bans_file,
        agones: Agones::port()?.map(|port| (port, linger)),
        ..HostOptions::new(policy)
    })
}
