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
mod frames;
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

use anyhow::Result;

pub use crate::compat::app::{Options, run};
use crate::fetch::Sources;
use crate::joining::Destination;
use crate::render::{Gpu, Quality};
use launch::{Hosting, Launcher};
pub(crate) use settings::QualitySetting;
use shell::Shell;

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
    let setting = QualitySetting::ALL.into_iter().find(|it| it.fixed() == Some(quality));
    let level = setting.map_or("custom".into(), |it| format!("{it:?}").to_lowercase());
    let kind = if gpu.is_software() { "the software GPU " } else { "" };
    format!("Drawing at {level} quality with {kind}{name}, through {backend:?}")
}

/// SDL may be started on only one thread at a time.
#[cfg(test)]
static SDL_IN_TESTS: std::sync::Mutex<()> = std::sync::Mutex::new(());
