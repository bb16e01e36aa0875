//! How a host is run, beyond what the released [`Host`](super::host::Host) has fields for.

use std::path::PathBuf;
use std::sync::mpsc::Sender;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use schemas::sections::Mode;

use super::gate::Policy;
use super::metrics::Metrics;
use super::rotation::Schedule;
use crate::baked::Baked;
use crate::game::can_play;
use crate::game::systems::Systems;
use crate::level::Level;

/// For all downloads together.
pub const DOWNLOAD_MEGABYTES_PER_SECOND: f32 = 50.0;

pub struct HostOptions {
    pub policy: Policy,
    pub schedule: Schedule,
    /// The most bytes a second.
    pub download_rate: f32,
    pub metrics: Metrics,
    /// From its terminal, and over TCP.
    pub takes_commands: bool,
    pub bans_file: Option<PathBuf>,
    /// The SDK server's port, and how long an allocated server stays empty before it stops.
    pub agones: Option<(u16, Duration)>,
    /// The player in this process, who is handed each level that the server goes on to.
    pub resident: Option<Sender<(Baked, Level)>>,
}

impl HostOptions {
    pub fn new(policy: Policy) -> Self {
        Self {
            policy,
            schedule: Schedule::default(),
            download_rate: DOWNLOAD_MEGABYTES_PER_SECOND * 1e6,
            metrics: Metrics::default(),
            takes_commands: false,
            bans_file: None,
            agones: None,
            resident: None,
        }
    }
}

/// The flag by which a host plays another mode than the level's own.
#[derive(clap::Args, Clone, Copy, Default)]
pub struct ModeChoice {
    /// Host this in place of a level's own mode, wherever the level has what it needs
    #[arg(long, value_parser = mode_parser())]
    pub mode: Option<Mode>,
}

fn mode_parser() -> impl TypedValueParser<Value = Mode> {
    let words = Mode::ALL.map(Mode::word).into_iter().filter(|word| !word.ends_with("custom"));
    PossibleValuesParser::new(words).try_map(|word| Mode::named(&word).ok_or("it is no mode"))
}

impl ModeChoice {
    /// The first level must be one in which it can be played.
    pub fn apply(self, systems: Systems, first: &Level) -> Result<Systems> {
        if let Some(mode) = self.mode {
            let needs = if mode == Mode::CaptureTheFlag {
                "one flag of each team"
            } else {
                "control points"
            };
            let name = &first.name;
            ensure!(
                can_play(&first.map, mode),
                "{name} cannot be played as {}, which needs {needs}",
                mode.word()
            );
        }
        Ok(systems.in_mode(self.mode))
    }
}
