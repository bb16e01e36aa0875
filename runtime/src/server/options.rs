//! How a host is run, beyond what the released [`Host`](super::host::Host) has fields for.

use std::path::PathBuf;
use std::sync::mpsc::Sender;
use std::time::Duration;

use super::gate::Policy;
use super::metrics::Metrics;
use super::rotation::Schedule;
use crate::baked::Baked;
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
