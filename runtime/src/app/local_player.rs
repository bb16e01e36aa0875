//! The player's link to the server. Each frame drives it, and a thread stands in while frames stall.
//!
//! Windows holds the frame's thread for as long as a window is dragged, and any driver may hold it
//! for a slow frame. The server would meanwhile starve of commands, and then drop the player.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::controls::Controls;
use crate::client::connection::Connection;
use crate::sim::Command;

/// The stand-in takes over once a frame is this late.
const LATE: Duration = Duration::from_millis(20);
/// How often it looks, and then drives the link.
const PAUSE: Duration = Duration::from_millis(8);
/// Held keys count for this long without a frame. Their release is not seen until the next one.
const KEYS_HOLD: Duration = Duration::from_millis(500);

pub struct LocalPlayer {
    pub connection: Connection,
    pub controls: Controls,
    start: Instant,
    /// When a frame last drove the link.
    driven_at: Duration,
}

impl LocalPlayer {
    pub fn new(connection: Connection, controls: Controls) -> Self {
        Self { connection, controls, start: Instant::now(), driven_at: Duration::ZERO }
    }

    /// Receives, makes the commands that are due, and sends. Returns the time since the start.
    pub fn drive(&mut self) -> Duration {
        self.driven_at = self.start.elapsed();
        self.pump(self.driven_at);
        self.driven_at
    }

    fn pump(&mut self, now: Duration) {
        let is_stalled = now > self.driven_at + KEYS_HOLD;
        self.connection.receive(now);
        self.connection.client.update(now, |_| {
            let command = self.controls.command();
            let idle = Command { yaw: command.yaw, pitch: command.pitch, ..Command::default() };
            if is_stalled { idle } else { command }
        });
        self.connection.send(now);
    }
}

pub fn lock(local: &Mutex<LocalPlayer>) -> MutexGuard<'_, LocalPlayer> {
    local.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Drives the link whenever frames do not, until `is_over` is set.
pub fn stand_in(local: &Mutex<LocalPlayer>, is_over: &AtomicBool) {
    while !is_over.load(Relaxed) {
        std::thread::sleep(PAUSE);
        let mut local = lock(local);
        let now = local.start.elapsed();
        if now > local.driven_at + LATE {
            local.pump(now);
        }
    }
}
