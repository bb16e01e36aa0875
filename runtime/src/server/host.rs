//! Runs a server on a real socket, at 60 Hz by a real clock, following its baked folder.

use std::net::UdpSocket;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::agones::Agones;
use super::console::{Console, Request};
use super::gate::Gate;
use super::metrics::Metrics;
use super::offering::{Offering, Publisher};
use super::options::HostOptions;
use super::orders::Order;
use super::pacing::Governor;
use super::rotation::Rotation;
use super::streams::{Services, Streams};
use super::tally::Tally;
use super::{Level, Report, Server};
use crate::baked::Baked;
use crate::log;
use crate::net::server_socket::ServerSocket;
use crate::net::socket;
use crate::sim::TICKS_PER_SECOND;

/// After a longer stall than this, the lost ticks are dropped instead of run in a burst.
const MOST_CATCH_UP: Duration = Duration::from_millis(250);
/// A socket's timeout may overrun by this much, so each wait ends with a sleep.
const TIMEOUT_GRAIN: Duration = Duration::from_millis(if cfg!(windows) { 17 } else { 4 });
/// The most datagrams to read once a tick is due, so that a flood cannot delay it.
const MOST_LATE: usize = 512;
/// From this many players on, the socket is read only at intervals of `CROWDED_PAUSE`.
const CROWD: usize = 8;
const CROWDED_PAUSE: Duration = Duration::from_millis(8);

pub struct Host {
    pub server: Server,
    pub socket: UdpSocket,
    pub baked: Baked,
    /// If set, the server stops after this many ticks.
    pub ticks: Option<u64>,
}

/// A host that has its ports, and is ready for its first tick.
pub(crate) struct Serving {
    /// A sentence for its owner, if it cannot send its level.
    #[cfg_attr(not(feature = "app"), expect(dead_code, reason = "only the HUD asks"))]
    pub warning: Option<String>,
    server: Server,
    gate: Gate,
    socket: ServerSocket,
    rotation: Rotation,
    publisher: Publisher,
    resident: Option<Sender<(Baked, Level)>>,
    governor: Governor,
    metrics: Metrics,
    start: Instant,
    last_tick: Option<u64>,
    // Before Agones, whose thread may be waiting for an answer.
    requests: Receiver<Request>,
    _agones: Option<Agones>,
    _streams: Option<Streams>,
}

impl Host {
    pub(crate) fn open(mut self, options: HostOptions) -> Result<Serving> {
        let HostOptions { policy, schedule, metrics, .. } = options;
        let offering = Offering::default();
        let listing = offering.renew(&self.baked);
        let gate = Gate::new(policy, listing.clone(), socket::secret()?);
        let governor = Governor::new(options.download_rate);
        let (sender, requests) = mpsc::channel();
        let folder = self.baked.folder.clone();
        let console = Console { requests: sender, folder, bans_file: options.bans_file };
        let console = Some(console).filter(|_| options.takes_commands);
        let services = Services {
            tickets: gate.tickets.clone(),
            offering: offering.clone(),
            throttle: governor.throttle.clone(),
            console: console.clone().map(|it| (gate.policy.key.console_ticket(), it)),
        };
        let streams = socket::listen_beside(&self.socket)
            .and_then(|listener| Streams::spawn(listener, services));
        let warning = streams.as_ref().err().map(|error| {
            format!(
                "Only those who have the level can join, since the TCP port cannot be had: {error}"
            )
        });
        if let Some(warning) = &warning {
            log::post(warning);
        }
        let agones = options
            .agones
            .zip(console.clone())
            .map(|((port, linger), console)| Agones::spawn(port, metrics.clone(), console, linger));
        if let Some(console) = console {
            console.listen_to_terminal();
        }
        Ok(Serving {
            publisher: Publisher::spawn(offering, self.baked.clone(), listing),
            rotation: Rotation::new(self.baked, schedule, &mut self.server),
            socket: ServerSocket::new(self.socket).context("cannot set the socket up")?,
            warning,
            resident: options.resident,
            server: self.server,
            gate,
            governor,
            metrics,
            start: Instant::now(),
            last_tick: self.ticks,
            requests,
            _agones: agones,
            _streams: streams.ok(),
        })
    }
}

impl Serving {
    /// Plays until `stop` is set, and returns its statistics.
    pub(crate) fn run(mut self, stop: &AtomicBool) -> Result<Value> {
        self.start = Instant::now();
        let mut given_up = Duration::ZERO;
        let mut tally = Tally::default();
        while !stop.load(Relaxed) && self.last_tick != Some(tally.ticks) && self.obey() {
            let cpu = cpu_time::ThreadTime::now();
            // Counted from the start, so that rounding errors do not accumulate.
            let due =
                self.start + given_up + Duration::from_secs(tally.ticks + 1) / TICKS_PER_SECOND;
            self.listen(due)?;
            let late = due.elapsed();
            if late > MOST_CATCH_UP {
                given_up += late;
            }
            self.tick();
            let cost = cpu.elapsed();
            tally.count(cost, self.server.peers.len() + self.server.bots.count());
            self.measure(cost);
        }
        self.gate.stop();
        self.flush();
        let stats = tally.stats(&self.server);
        drop(self);
        log::flush();
        Ok(stats)
    }

    fn tick(&mut self) {
        self.rotation.leave_out_edits(self.gate.visitors() > 1);
        if let Some(baked) = self.rotation.follow(&mut self.server) {
            if let Some(resident) = &self.resident {
                resident.send((baked.clone(), self.server.level().clone())).ok();
            }
            if !baked.is_edit() {
                self.publisher.publish(baked);
            }
        }
        if let Some(listing) = self.publisher.poll() {
            self.gate.offer(&self.server, listing);
        }
        let now = self.start.elapsed();
        self.server.tick(now);
        self.gate.tick(now);
        self.governor.observe(self.server.queueing_delay());
        self.flush();
    }

    /// Carries out the console's orders, and returns whether to go on.
    fn obey(&mut self) -> bool {
        let mut goes_on = true;
        for Request { order, bans, reply } in self.requests.try_iter() {
            if let Some(bans) = bans {
                self.gate.policy.bans = bans;
            }
            goes_on &= order != Order::Stop;
            let parts = (&mut self.server, &mut self.gate, &mut self.rotation);
            reply.send(order.carry_out(self.start.elapsed(), parts)).ok();
        }
        goes_on
    }

    fn measure(&self, cost: Duration) {
        let metrics = &self.metrics;
        metrics.ticks.inc();
        metrics.tick_seconds.observe(cost.as_secs_f64());
        metrics.players.set(self.server.peers.len() as i64);
        metrics.bots.set(self.server.bots.count() as i64);
        metrics.visitors.set(self.gate.visitors() as i64);
        metrics.download_bytes.inc_by(self.governor.throttle.sent() - metrics.download_bytes.get());
    }

    /// Takes datagrams until the tick is due.
    fn listen(&mut self, due: Instant) -> Result<()> {
        let left = || due.saturating_duration_since(Instant::now());
        // Waking for each datagram of a crowd would cost more than all that is done with them.
        let is_crowded = self.server.peers.len() >= CROWD;
        while let Some(wait) = left().checked_sub(TIMEOUT_GRAIN).filter(|it| !it.is_zero()) {
            self.socket.set_patience(Some(wait).filter(|_| !is_crowded))?;
            if self.take_some() == 0 && is_crowded {
                std::thread::sleep(left().min(CROWDED_PAUSE));
            }
        }
        std::thread::sleep(left());
        self.socket.set_patience(None)?;
        let mut late = 0;
        while late < MOST_LATE
            && let count @ 1.. = self.take_some()
        {
            late += count;
        }
        Ok(())
    }

    /// Returns how many it took, if more may be waiting, and else 0.
    fn take_some(&mut self) -> usize {
        let Self { server, gate, socket, metrics, start, .. } = self;
        let now = || start.elapsed();
        let count = socket.receive(|route, datagram| {
            metrics.received_bytes.inc_by(datagram.len() as u64);
            if !gate.receive(server, now(), route, datagram) {
                metrics.dropped_datagrams.inc();
            }
        });
        self.flush();
        count
    }

    fn flush(&mut self) {
        let datagrams =
            Vec::from_iter(std::iter::from_fn(|| self.gate.poll_transmit(&mut self.server)));
        self.metrics.sent_bytes.inc_by(datagrams.iter().map(|(_, it)| it.len() as u64).sum());
        self.socket.send(&datagrams);
        while let Some(report) = self.server.poll_report() {
            self.log(report);
        }
        while let Some((from, why)) = self.gate.poll_refusal() {
            self.metrics.refusals.inc();
            let address = socket::canonical(from);
            let fields = json!({"address": address, "reason": why});
            log::event("refused", format_args!("Refused {address}: {why}"), fields);
        }
        while let Some(note) = self.server.poll_note() {
            log::post(note);
        }
    }

    fn log(&self, report: Report) {
        match report {
            Report::Joined { name, from } => {
                self.metrics.joins.inc();
                let address = socket::canonical(from);
                let fields = json!({"player": name, "address": address});
                log::event("joined", format_args!("{name} joined from {address}"), fields);
            }
            Report::Left { name, why } => {
                let fields = json!({"player": name, "reason": why});
                log::event("left", format_args!("{name} {why}"), fields);
            }
            Report::Said { name, text } => {
                let fields = json!({"player": name, "text": text});
                log::event("chat", format_args!("<{name}> {text}"), fields);
            }
        }
    }
}
