//! Runs a server on a real socket, at 60 Hz by a real clock, following its baked folder.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::net::UdpSocket;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::{Value, json};

use super::{Report, Server};
use crate::baked::Baked;
use crate::net::MAX_DATAGRAM;
use crate::program::say;
use crate::sim::{Motion, TICKS_PER_SECOND};

/// After a longer stall than this, the lost ticks are dropped instead of run in a burst.
const MOST_CATCH_UP: Duration = Duration::from_millis(250);
/// A socket's timeout may overrun by this much, so each wait ends with a sleep.
const TIMEOUT_GRAIN: Duration = Duration::from_millis(if cfg!(windows) { 17 } else { 4 });
/// The most datagrams to read once a tick is due, so that a flood cannot delay it.
const MOST_LATE: usize = 512;
/// Ticks between polls of the manifest.
const LOOK_TICKS: u64 = 2;

pub struct Host {
    pub server: Server,
    pub socket: UdpSocket,
    pub baked: Baked,
    /// If set, the server stops after this many ticks.
    pub ticks: Option<u64>,
}

impl Host {
    /// Plays until `stop` is set, and returns its statistics.
    pub fn run(mut self, stop: &AtomicBool) -> Result<Value> {
        let start = Instant::now();
        let mut given_up = Duration::ZERO;
        // How many ticks took each number of microseconds.
        let mut costs = BTreeMap::<u64, u64>::new();
        let mut ticks = 0;
        let mut players_peak = 0;
        while !stop.load(Relaxed) && self.ticks != Some(ticks) {
            let cpu = cpu_time::ThreadTime::now();
            // Counted from the start, so that rounding errors do not accumulate.
            let due = start + given_up + Duration::from_secs(ticks + 1) / TICKS_PER_SECOND;
            self.listen(start, due)?;
            let late = due.elapsed();
            if late > MOST_CATCH_UP {
                given_up += late;
            }
            self.server.tick(start.elapsed());
            self.flush();
            *costs.entry(cpu.elapsed().as_micros() as u64).or_default() += 1;
            ticks += 1;
            players_peak = self.server.peers.len().max(players_peak);
            if ticks % LOOK_TICKS == 0 {
                self.follow(ticks % u64::from(TICKS_PER_SECOND) == 0);
            }
        }
        self.server.stop();
        self.flush();
        let cost = |share: f64| {
            let mut seen = 0;
            let reached = costs.iter().find(|(_, count)| {
                seen += **count;
                seen as f64 >= share * ticks as f64
            });
            reached.map_or(0.0, |(micros, _)| *micros as f64 / 1000.0)
        };
        let bodies = self.server.state.bodies.iter().map(|body| {
            let position = body.position.to_array();
            let rotation = body.rotation.to_array();
            json!({"position": position, "rotation": rotation, "asleep": body.motion == Motion::Asleep})
        });
        Ok(json!({
            "ticks": ticks,
            "players_peak": players_peak,
            "tick_cpu_ms": {"median": cost(0.5), "p99": cost(0.99), "worst": cost(1.0)},
            "bodies": Vec::from_iter(bodies),
        }))
    }

    /// Takes datagrams until the tick is due.
    fn listen(&mut self, start: Instant, due: Instant) -> Result<()> {
        self.socket.set_nonblocking(false)?;
        while let Some(wait) = due
            .saturating_duration_since(Instant::now())
            .checked_sub(TIMEOUT_GRAIN)
            .filter(|wait| !wait.is_zero())
        {
            self.socket.set_read_timeout(Some(wait))?;
            self.take_one(start);
        }
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
        self.socket.set_nonblocking(true)?;
        for _ in 0..MOST_LATE {
            if !self.take_one(start) {
                break;
            }
        }
        Ok(())
    }

    /// Returns whether more may be waiting.
    fn take_one(&mut self, start: Instant) -> bool {
        let mut buffer = [0; MAX_DATAGRAM + 1];
        match self.socket.recv_from(&mut buffer) {
            Ok((length, from)) => self.server.receive(start.elapsed(), from, &buffer[..length]),
            // Windows reports here that an earlier datagram bounced, or that this one was too long.
            Err(error) => return error.kind() != ErrorKind::WouldBlock,
        }
        self.flush();
        true
    }

    fn flush(&mut self) {
        while let Some((to, datagram)) = self.server.poll_transmit() {
            // A datagram that cannot be sent counts as packet loss.
            self.socket.send_to(&datagram, to).ok();
        }
        while let Some(report) = self.server.poll_report() {
            say(match report {
                Report::Joined { name, from } => format!(
                    "{name} joined from {}",
                    std::net::SocketAddr::new(from.ip().to_canonical(), from.port())
                ),
                Report::Left { name, why } => format!("{name} {why}"),
                Report::Said { name, text } => format!("<{name}> {text}"),
            });
        }
    }

    /// Switches to a new bake, if there is one. With `retry` it also tries archives that it could
    /// not open before, as when a folder is being copied and its manifest arrives first.
    fn follow(&mut self, retry: bool) {
        let changed = self.baked.refresh();
        if changed || retry {
            match self.baked.level(Some(self.server.level())) {
                Ok(level) => self.server.change_level(level),
                Err(error) if changed => say(format_args!("The server keeps its level: {error}")),
                Err(_) => {}
            }
        }
    }
}
