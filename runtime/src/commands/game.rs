//! The command line of `hulken`.

use std::ffi::OsString;
use std::net::IpAddr;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::{ArgGroup, Parser, ValueEnum};
use glam::Vec3;

use super::visit::{self, Visit};
use crate::app::front::Surroundings;
use crate::app::launch::{Hosting, Launcher};
use crate::app::recording::Recording;
use crate::app::screenshot::{Extras, Shot, View};
use crate::app::{self, QualitySetting};
use crate::bots::Company;
use crate::fetch::Needs;
use crate::game::systems::Systems;
use crate::net::keys::Password;
use crate::net::link::Conditions;
use crate::net::{DEFAULT_PLAYERS, DEFAULT_PORT, MAX_PLAYERS};
use crate::program;
use crate::render::Quality;
use crate::server::mode_choice::ModeChoice;

/// Plays a baked map. With no arguments it opens its menus. With any it hosts the game, unless it
/// joins one.
///
/// Coordinates are Blender's: metres, with Z up.
#[derive(Parser)]
#[command(name = "hulken", version, group = ArgGroup::new("place").args(["eye", "start_at"]).requires("look_at"), group = ArgGroup::new("capture").args(["screenshot", "record_sound"]))]
struct Arguments {
    #[command(flatten)]
    map: crate::baked::Choice,
    /// Open the menus, though there are other arguments
    #[arg(long, conflicts_with_all = ["join", "capture", "place", "map", "mode", "bots", "skill"])]
    menu: bool,
    /// Join this game: a host name, or an IPv4 or IPv6 address
    #[arg(long, value_name = "ADDR[:P]")]
    join: Option<String>,
    /// The port to host on, or to join. 0 hosts on any that is free
    #[arg(long, value_name = "P", default_value_t = DEFAULT_PORT)]
    port: u16,
    /// Host on this address alone
    #[arg(long, value_name = "ADDR")]
    bind: Option<IpAddr>,
    /// How many may play in a hosted game
    #[arg(long, value_name = "N", default_value_t = DEFAULT_PLAYERS, value_parser = clap::value_parser!(u8).range(1..=i64::from(MAX_PLAYERS)))]
    max_players: u8,
    #[command(flatten)]
    company: Company,
    #[command(flatten)]
    mode: ModeChoice,
    /// What the others see you as [default: as the menu's setting says]
    #[arg(long)]
    name: Option<String>,
    /// [default: as the menu's setting says, and high for a screenshot]
    #[arg(long)]
    quality: Option<QualitySetting>,
    /// The window's or the screenshot's size
    #[arg(long, value_name = "WxH", default_value = "1280x800", value_parser = size)]
    size: [u32; 2],
    /// Start with your eye here, in place of the first spawn
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true, conflicts_with_all = ["join", "capture"])]
    start_at: Option<Vec3>,
    /// What --start-at or --eye looks at
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true, requires = "place")]
    look_at: Option<Vec3>,
    /// Save one picture as a PNG, with no display and no socket
    #[arg(long, value_name = "OUT.png", help_heading = "Screenshots")]
    screenshot: Option<PathBuf>,
    /// Look from here, with no HUD [default: the first spawn]
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true, requires = "capture", help_heading = "Screenshots")]
    eye: Option<Vec3>,
    /// The vertical field of view
    #[arg(
        long,
        value_name = "DEGREES",
        default_value_t = 70.0,
        requires = "screenshot",
        help_heading = "Screenshots"
    )]
    fov: f32,
    /// What to show
    #[arg(long, default_value = "lit", requires = "screenshot", help_heading = "Screenshots")]
    view: Shown,
    /// Show or record the level this long after the game has started, with no player in it
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0, value_parser = time, requires = "capture", help_heading = "Screenshots")]
    time: f64,
    /// For `bake compare`: --time moves nothing that Blender's render leaves standing
    #[arg(long, hide = true, requires = "screenshot")]
    keyframes_only: bool,
    /// Save what the level sounds like from --eye as a WAV, with no audio device
    #[arg(long, value_name = "OUT.wav", help_heading = "Recordings")]
    record_sound: Option<PathBuf>,
    /// How long the recording is
    #[arg(long, value_name = "S", default_value_t = 10.0, value_parser = length, requires = "record_sound", help_heading = "Recordings")]
    seconds: f64,
    #[command(flatten)]
    visit: Visit,
    #[command(flatten)]
    conditions: Conditions,
}

#[derive(ValueEnum, Clone, Copy, PartialEq)]
enum Shown {
    Lit,
    /// Base colour alone: no light, fog or view transform
    Albedo,
    /// What players and bodies touch
    Collision,
    /// That, with where players can go and the links between those places
    Navigation,
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let sides = text
        .split(['x', 'X'])
        .map(|side| side.trim().parse().ok().filter(|side| (1..=8192).contains(side)));
    sides
        .collect::<Option<Vec<u32>>>()
        .and_then(|sides| sides.try_into().ok())
        .ok_or("write it as 1280x800, each side from 1 to 8192")
}

fn time(text: &str) -> Result<f64, &'static str> {
    let seconds = text.trim().parse().ok().filter(|seconds| (0.0..=1e9).contains(seconds));
    seconds.ok_or("write it as a number of seconds from 0 on, such as 2.5")
}

fn length(text: &str) -> Result<f64, &'static str> {
    let seconds = time(text).ok().filter(|seconds| *seconds <= 3600.0);
    seconds.ok_or("write it as a number of seconds from 0 to 3600")
}

fn point(text: &str) -> Result<Vec3, &'static str> {
    let parts = text.split(',').map(|part| {
        part.trim().parse().ok().filter(|part: &f32| part.abs() <= schemas::world::MAX_DISTANCE)
    });
    let parts =
        parts.collect::<Option<Vec<f32>>>().and_then(|parts| <[f32; 3]>::try_from(parts).ok());
    parts.map(Vec3::from).ok_or("write it as three numbers, such as 0,-5,1.7")
}

pub fn main(line: Vec<OsString>, systems: Systems) -> ExitCode {
    let is_bare = line.len() <= 1;
    let (mut arguments, given) = program::arguments_and_matches::<Arguments>(line);
    arguments.menu |= is_bare;
    arguments.max_players = arguments.company.seats(arguments.max_players, &given);
    if arguments.screenshot.is_some() || arguments.record_sound.is_some() {
        return program::exit(run(arguments, systems));
    }
    app::diagnostics::run(|| run(arguments, systems))
}

fn run(arguments: Arguments, systems: Systems) -> Result<()> {
    let Arguments { port, bind, max_players, size, fov, view, conditions, .. } = arguments;
    let from = arguments
        .eye
        .or(arguments.start_at)
        .zip(arguments.look_at)
        .map(|(eye, target)| (eye, target - eye));
    ensure!(
        from.is_none_or(|(_, way)| way != Vec3::ZERO),
        "--look-at must be another place than the eye"
    );
    ensure!(fov > 0.0 && fov < 180.0, "--fov must be between 0 and 180");
    let quality = arguments.quality.and_then(QualitySetting::fixed);
    if let Some(out) = &arguments.screenshot {
        let Arguments { time: seconds, keyframes_only, .. } = arguments;
        let extras =
            Extras { seconds, keyframes_only, shows_navigation: view == Shown::Navigation };
        let view = match view {
            Shown::Lit => View::Lit,
            Shown::Albedo => View::Albedo,
            Shown::Collision | Shown::Navigation => View::Collision,
        };
        return Shot { size, from, fov, view, quality: quality.unwrap_or(Quality::HIGH) }
            .save_with((extras, &systems), &arguments.map.open()?, out);
    } else if let Some(out) = &arguments.record_sound {
        let recording = Recording { from, start: arguments.time, seconds: arguments.seconds };
        return recording.save(&arguments.map.open()?, out);
    }
    let Arguments { name, company, mode, visit, menu: has_menus, .. } = arguments;
    let launcher = Launcher { systems, name, quality, conditions, has_menus };
    let sources = visit.sources(arguments.map.folder(), Needs::Everything);
    if has_menus {
        let password = visit.password.unwrap_or_default();
        return app::front::run(
            &launcher,
            &Surroundings { sources, bind, port, max_players, password },
            size,
        );
    } else if let Some(typed) = &arguments.join {
        ensure!(
            company.bots == 0,
            "--bots is for the host. To add bots to another's game, run hulken-bots"
        );
        ensure!(mode.mode.is_none(), "--mode is for the host");
        let destination = visit.destination(typed, port, conditions)?;
        return app::join(&launcher, destination, sources, size).map_err(visit::with_advice);
    }
    let hosting = Hosting {
        baked: arguments.map.open()?,
        bind,
        ports: vec![port],
        max_players,
        company,
        mode,
        password: visit.password.as_deref().and_then(Password::new),
        start: from,
    };
    app::host(&launcher, hosting, size)
}
