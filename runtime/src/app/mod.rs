//! The game in a window: it hosts or joins, and each frame reads input, plays and draws.

mod controls;
mod effects;
mod figure;
mod hud;
mod menu;
mod playing;
pub mod screenshot;
mod settings;
mod sound;
pub mod stage;
mod synth;
mod touch;
mod window;

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Result, anyhow};
use glam::Vec3;

use crate::baked::Baked;
use crate::client::Client;
use crate::client::connection::Connection;
use crate::net::link::Conditions;
use crate::net::socket;
use crate::program::{self, say};
use crate::render::Quality;
use crate::server::Server;
use crate::server::host::Host;
use crate::sim::player::bearing;
use playing::Playing;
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
    /// With `None`, the quality is low on a software GPU and otherwise high.
    pub quality: Option<Quality>,
    /// The host's starting eye position and view direction.
    pub start: Option<(Vec3, Vec3)>,
    pub size: [u32; 2],
}

pub fn run(options: Options) -> Result<()> {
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
    let window = Window::open(&format!("hulken: {}", baked.name), options.size)?;
    let quality = options.quality.unwrap_or(if window.gpu.is_software() {
        Quality::LOW
    } else {
        Quality::HIGH
    });
    let stage = Stage::new(window.renderer(quality), &baked, &art);
    stage.renderer.warm_up();

    let look = options.start.map(|(_, way)| bearing(way));
    let mut server = Server::new(level.clone(), options.max_players, socket::secret()?);
    server.next_start = options.start.zip(look).map(|((eye, _), look)| (eye, look.x));
    let nonce = u64::from_le_bytes(socket::secret()?);
    server.resident = Some(nonce);
    let client = Client::new(level.map, &options.name, nonce, true);
    let connection = Connection::open(address, client, options.conditions, 0)?;
    let host = socket.map(|socket| Host { server, socket, baked: baked.clone(), ticks: None });
    match &host {
        Some(host) => say(format_args!("Hosting {} on {}", baked.name, host.socket.local_addr()?)),
        None => say(format_args!("Joining {address}")),
    }

    let over = AtomicBool::new(false);
    std::thread::scope(|scope| {
        // The server has its own thread, so that a slow frame here stalls no other player.
        let hosting = host.map(|host| scope.spawn(|| host.run(&over)));
        let ending = SetOnDrop(&over);
        let played =
            Playing::new(window, stage, connection, baked, look.map_or(0.0, |look| look.y))
                .run(stop);
        drop(ending);
        let hosted =
            hosting.map(|thread| thread.join().map_err(|_| anyhow!("the server crashed"))?);
        hosted.transpose().and(played)
    })
}

/// Sets the flag that stops the server's thread, even if the game returns an error or panics.
struct SetOnDrop<'a>(&'a AtomicBool);

impl Drop for SetOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}
