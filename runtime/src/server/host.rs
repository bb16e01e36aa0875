//! Runs a server on a real socket, at 60 Hz by a real clock, following its baked folder.

use std::collections::BTreeMap;
use std::net::UdpSocket;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::rotation::Rotation;
use super::{Report, Server};
use crate::baked::Baked;
use crate::log;
use crate::net::server_socket::ServerSocket;
use crate::sim::{Motion, TICKS_PER_SECOND};

/// After a longer stall than this, the lost ticks are dropped instead of run in a burst.
const MOST_CATCH_UP: Duration = Duration::from_millis(250);
/// A socket's timeout may overrun by this much, so each wait ends with a sleep.
const TIMEOUT_GRAIN: Duration = Duration::from_millis(if cfg!(windows) { 17 } else { 4 });
/// The most datagrams to read once a tick is due, so that a flood cannot delay it.
const MOST_LATE: usize = 512;

pub struct Host {
    pub server: Server,
    pub socket: UdpSocket,
    pub baked: Baked,
    /// If set, the server stops after this many ticks.
    pub ticks: Option<u64>,
}

/// A host while it runs.
struct Serving {
    server: Server,
    socket: ServerSocket,
    start: Instant,
}

impl Host {
    /// Plays until `stop` is set, and returns its statistics.
    pub fn run(mut self, stop: &AtomicBool) -> Result<Value> {
        let mut rotation = Rotation::new(self.baked, &mut self.server);
        let socket = ServerSocket::new(self.socket).context("cannot set the socket up")?;
        let start = Instant::now();
        let mut serving = Serving { server: self.server, socket, start };
        let mut given_up = Duration::ZERO;
        let mut tally = Tally::default();
        while !stop.load(Relaxed) && self.ticks != Some(tally.ticks) {
            let cpu = cpu_time::ThreadTime::now();
            // Counted from the start, so that rounding errors do not accumulate.
            let due = start + given_up + Duration::from_secs(tally.ticks + 1) / TICKS_PER_SECOND;
            serving.listen(due)?;
            let late = due.elapsed();
            if late > MOST_CATCH_UP {
                given_up += late;
            }
            rotation.follow(&mut serving.server);
            serving.server.tick(start.elapsed());
            serving.flush();
            tally.count(cpu.elapsed(), serving.server.peers.len() + serving.server.bots.count());
        }
        serving.server.stop();
        serving.flush();
        log::flush();
        Ok(tally.stats(&serving.server))
    }
}

impl Serving {
    /// Takes datagrams until the tick is due.
    fn listen(&mut self, due: Instant) -> Result<()> {
        while let Some(wait) = due
            .saturating_duration_since(Instant::now())
            .checked_sub(TIMEOUT_GRAIN)
            .filter(|wait| !wait.is_zero())
        {
            self.socket.set_patience(Some(wait))?;
            self.take_one();
        }
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
        self.socket.set_patience(None)?;
        for _ in 0..MOST_LATE {
            if !self.take_one() {
                break;
            }
        }
        Ok(())
    }

    /// Returns whether more may be waiting.
    fn take_one(&mut self) -> bool {
        let Self { server, socket, start } = self;
        let more = socket.receive(|route, bytes| server.receive_by(start.elapsed(), route, bytes));
        self.flush();
        more
    }

    fn flush(&mut self) {
        while let Some((route, datagram)) = self.server.outbox.pop_front() {
            self.socket.send(route, &datagram);
        }
        while let Some(report) = self.server.poll_report() {
            log::post(match report {
                Report::Joined { name, from } => format!(
                    "{name} joined from {}",
                    std::net::SocketAddr::new(from.ip().to_canonical(), from.port())
                ),
                Report::Left { name, why } => format!("{name} {why}"),
                Report::Said { name, text } => format!("<{name}> {text}"),
            });
        }
        while let Some(note) = self.server.poll_note() {
            log::post(note);
        }
    }
}

/// What `--stats` reports.
#[derive(Default)]
struct Tally {
    ticks: u64,
    players_peak: usize,
    /// How many ticks took each number of microseconds.
    costs: BTreeMap<u64, u64>,
}

impl Tally {
    fn count(&mut self, cost: Duration, players: usize) {
        self.ticks += 1;
        self.players_peak = self.players_peak.max(players);
        *self.costs.entry(cost.as_micros() as u64).or_default() += 1;
    }

    /// The cost that the fraction `share` of the ticks stayed within, in milliseconds.
    fn cost(&self, share: f64) -> f64 {
        let mut seen = 0;
        let reached = self.costs.iter().find(|(_, count)| {
            seen += **count;
            seen as f64 >= share * self.ticks as f64
        });
        reached.map_or(0.0, |(micros, _)| *micros as f64 / 1000.0)
    }

    fn stats(&self, server: &Server) -> Value {
        let bodies = server.state.bodies.iter().map(|body| {
            let position = body.position.to_array();
            let rotation = body.rotation.to_array();
            json!({"position": position, "rotation": rotation, "asleep": body.motion == Motion::Asleep})
        });
        json!({
            "ticks": self.ticks,
            "players_peak": self.players_peak,
            "tick_cpu_ms": {"median": self.cost(0.5), "p99": self.cost(0.99), "worst": self.cost(1.0)},
            "bodies": Vec::from_iter(bodies),
            "matches": Vec::from_iter(server.results()),
        })
    }
}
