//! The game in a window: it hosts or joins, and each frame reads input, plays and draws.

mod audio;
mod chatting;
mod controls;
#[doc(hidden)]
pub mod diagnostics;
mod effects;
mod figure;
mod figures;
mod graphics;
mod hud;
mod light;
mod loading;
mod local_player;
mod menu;
mod moment;
mod outfit;
mod playing;
#[doc(hidden)]
pub mod recording;
pub mod screenshot;
mod settings;
pub mod stage;
mod touch;
#[doc(hidden)]
pub mod unattended;
mod window;

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Result, anyhow};
use glam::Vec3;

use crate::baked::Baked;
use crate::bots::Company;
use crate::client::Client;
use crate::client::connection::Connection;
use crate::following::Following;
use crate::game::systems::Systems;
use crate::net::link::Conditions;
use crate::net::socket;
use crate::program::{self, say};
use crate::render::{Gpu, Quality};
use crate::server::Server;
use crate::server::host::Host;
use crate::sim::player::bearing;
use controls::Controls;
use graphics::Graphics;
use local_player::LocalPlayer;
use playing::Playing;
use settings::Saver;
use stage::Stage;
use window::Window;

pub struct Options {
    pub baked: Baked,
    /// The server to join. With `None`, this game hosts.
    pub join: Option<SocketAddr>,
    pub bind: Option<IpAddr>,
    pub port: u16,
    pub max_players: u8,
    pub name: String,
    pub conditions: Conditions,
    /// With `None`, the quality is as the player's settings say, or else as suits the GPU.
    pub quality: Option<Quality>,
    /// The host's starting eye position and view direction.
    pub start: Option<(Vec3, Vec3)>,
    pub size: [u32; 2],
}

pub fn run(options: Options) -> Result<()> {
    run_with(options, Company::default(), Systems::default())
}

/// With bots in the game that it hosts.
pub(crate) fn run_with(options: Options, company: Company, systems: Systems) -> Result<()> {
    let stop = program::stop_flag()?;
    let baked = options.baked;
    let level = baked.level(None)?;
    let (address, socket) = match options.join {
        Some(address) => (address, None),
        None => {
            let socket = socket::listen(options.bind, options.port)?;
            let own = options
                .bind
                .filter(|ip| !ip.is_unspecified())
                .unwrap_or(Ipv4Addr::LOCALHOST.into());
            ((own, socket.local_addr()?.port()).into(), Some(socket))
        }
    };
    let art = Stage::open(&baked)?;
    let (settings, saver) = Saver::open();
    let mut window = Window::open(&format!("hulken: {}", baked.name), options.size)?;
    window.apply(&settings);
    let adapter = window.gpu.adapter.get_info();
    let quality = options.quality.unwrap_or(settings.quality.on(&adapter));
    say(describe(&window.gpu, quality));
    let mut graphics = Graphics::load(&window, &baked, art, quality)?;
    // Some drivers finish a pipeline only as it is first used, which must not happen in the match.
    if let Some(canvas) = window.acquire()? {
        graphics.show(&mut window, canvas, playing::before_joining(&level.map, &settings))?;
        window.finish();
    }

    let look = options.start.map(|(_, way)| bearing(way));
    let nonce = u64::from_le_bytes(socket::secret()?);
    let client = Client::new(level.map.clone(), &options.name, nonce, true).with_systems(&systems);
    let connection = Connection::open(address, client, options.conditions, 0)?;
    let mut host = None;
    if let Some(socket) = socket {
        let mut server =
            Server::with_systems(level.clone(), options.max_players, socket::secret()?, &systems);
        server.next_start = options.start.zip(look).map(|((eye, _), look)| (eye, look.x));
        server.set_bots(company.bots, company.skill);
        server.resident = Some(nonce);
        host = Some(Host { server, socket, baked: baked.clone(), ticks: None });
    }
    match &host {
        Some(host) => say(format_args!("Hosting {} on {}", baked.name, host.socket.local_addr()?)),
        None => say(format_args!("Joining {address}")),
    }

    let mut controls = Controls::default();
    controls.look.y = look.map_or(0.0, |look| look.y);
    let local = Mutex::new(LocalPlayer::new(connection, controls));
    let playing = Playing::new(window, graphics, Following::new(baked, level), settings, saver);
    let over = AtomicBool::new(false);
    std::thread::scope(|scope| {
        // The server has its own thread, so that a slow frame here stalls no other player.
        let hosting = host.map(|host| scope.spawn(|| host.run(&over)));
        scope.spawn(|| local_player::stand_in(&local, &over));
        let ending = SetOnDrop(&over);
        let played = playing.run(&local, stop);
        drop(ending);
        let hosted =
            hosting.map(|thread| thread.join().map_err(|_| anyhow!("the server crashed"))?);
        hosted.transpose().and(played)
    })
}

/// A line for the log on what draws the game.
fn describe(gpu: &Gpu, quality: Quality) -> String {
    let wgpu::AdapterInfo { name, backend, .. } = gpu.adapter.get_info();
    let names = [(Quality::LOW, "low"), (Quality::MEDIUM, "medium"), (Quality::HIGH, "high")];
    let level = names.iter().find(|(each, _)| *each == quality).map_or("custom", |(_, name)| name);
    let kind = if gpu.is_software() { "the software GPU " } else { "" };
    format!("Drawing at {level} quality with {kind}{name}, through {backend:?}")
}

/// SDL may be started on only one thread at a time.
#[cfg(test)]
static SDL_IN_TESTS: Mutex<()> = Mutex::new(());

/// Sets the flag that stops the other threads, even if the game returns an error or panics.
struct SetOnDrop<'a>(&'a AtomicBool);

impl Drop for SetOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}
