//! The game in a window: it hosts or joins, by flags or by menus, and each frame reads input, plays and draws.

mod audio;
mod bindings;
mod browser;
mod chatting;
mod controls;
pub(crate) mod diagnostics;
mod effects;
mod figure;
mod figures;
pub(crate) mod front;
mod graphics;
mod gui;
mod hud;
pub(crate) mod launch;
mod light;
mod loading;
mod local_player;
mod menus;
mod moment;
mod outfit;
mod playing;
pub(crate) mod recording;
pub mod screenshot;
mod settings;
mod shell;
pub mod stage;
mod touch;
#[doc(hidden)]
pub mod unattended;
mod window;

use std::net::{IpAddr, SocketAddr};

use anyhow::Result;
use glam::Vec3;

use crate::baked::Baked;
use crate::fetch::{CACHE_MEGABYTES, Needs, Sources};
use crate::joining::Destination;
use crate::net::link::Conditions;
use crate::render::{Gpu, Quality};
use launch::{Hosting, Launcher};
use shell::Shell;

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
    let Options { baked, bind, max_players, conditions, quality, start, size, .. } = options;
    let name = Some(options.name).filter(|name| !name.is_empty());
    let launcher =
        Launcher { systems: Default::default(), name, quality, conditions, has_menus: false };
    if let Some(address) = options.join {
        let cache_megabytes = CACHE_MEGABYTES;
        let sources = Sources { own: baked.folder, needs: Needs::Everything, cache_megabytes };
        return join(
            &launcher,
            Destination { conditions, ..Destination::at(address) },
            sources,
            size,
        );
    }
    let hosting = Hosting {
        baked,
        bind,
        ports: vec![options.port],
        max_players,
        company: Default::default(),
        mode: Default::default(),
        password: None,
        start,
    };
    host(&launcher, hosting, size)
}

/// Straight into a game of one's own.
pub(crate) fn host(launcher: &Launcher, hosting: Hosting, size: [u32; 2]) -> Result<()> {
    let title = format!("hulken: {}", hosting.baked.name);
    let opened = launcher.open(hosting)?;
    launcher.host(&mut Shell::open(&title, size)?, opened)
}

/// Straight into another's.
pub(crate) fn join(
    launcher: &Launcher,
    destination: Destination,
    sources: Sources,
    size: [u32; 2],
) -> Result<()> {
    let label = destination.label.clone();
    launcher.join(&mut Shell::open("hulken", size)?, (&label, move || Ok(destination)), sources)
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
static SDL_IN_TESTS: std::sync::Mutex<()> = std::sync::Mutex::new(());
