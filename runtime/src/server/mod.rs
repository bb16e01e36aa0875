//! The server. It does no I/O: datagrams and the time go in, and datagrams and reports come out.
//! [`host`] is the shell that gives it a socket and a clock, with a gate that seals its datagrams.

mod admission;
pub(crate) mod agones;
#[doc(hidden)]
pub mod bans;
mod bots;
pub(crate) mod console;
mod events;
#[doc(hidden)]
pub mod gate;
mod handshake;
pub mod host;
#[doc(hidden)]
pub mod key_file;
mod lag_compensation;
pub(crate) mod metrics;
pub(crate) mod mode_choice;
mod news;
mod offering;
pub(crate) mod options;
#[doc(hidden)]
pub mod orders;
mod pacing;
mod peer;
mod rate_limit;
pub(crate) mod rotation;
mod sent;
mod snapshot;
mod streams;
mod switching;
mod tally;
mod tickets;

use std::collections::{BTreeMap, VecDeque};
use std::net::SocketAddr;
use std::time::Duration;

use glam::Vec3;

use crate::game::systems::Systems;
use crate::game::{GameState, Speech, arms, spawning};
pub use crate::level::Level;
use crate::net::GOODBYES;
use crate::net::packet::{Input, Packet, Part};
use crate::net::records::Kind;
use crate::net::server_socket::Route;
use crate::net::snapshot::Snapshot;
use crate::sim::{PlayerId, PlayerInput, Scratch, State, TICKS_PER_SECOND};
use admission::Absentee;
use bots::Bots;
use handshake::Handshake;
use lag_compensation::{LagCompensation, Rewind};
use news::MatchResult;
use peer::Peer;
use rate_limit::TickLimit;
use snapshot::Shared;

/// The most datagrams, or reports, that may be queued. Snapshots are exempt.
const MOST_WAITING: usize = 1024;

pub(crate) const CHAT_LINES_PER_MINUTE: u32 = 40;

fn ticks_between(lines_per_minute: u32) -> u64 {
    (60 * TICKS_PER_SECOND / lines_per_minute.max(1)).into()
}

/// A line for the log.
#[derive(Clone, Debug, PartialEq)]
pub enum Report {
    Joined { name: String, from: SocketAddr },
    Left { name: String, why: &'static str },
    Said { name: String, text: String },
}

pub struct Server {
    level: Level,
    pub state: State,
    #[doc(hidden)]
    pub game: GameState,
    systems: Systems,
    pub scratch: Scratch,
    /// The eye position and yaw at which the next player to join starts, in place of the spawn.
    pub next_start: Option<(Vec3, f32)>,
    /// The nonce of the client in this same process, which never times out.
    pub resident: Option<u64>,
    max_players: u8,
    handshake: Handshake,
    peers: BTreeMap<PlayerId, Peer>,
    bots: Bots,
    /// Those who were dropped for their silence and may come back, oldest first.
    absentees: VecDeque<Absentee>,
    /// What players have said since the last tick.
    speech: Vec<Speech>,
    lag_compensation: LagCompensation,
    outbox: VecDeque<(Route, Vec<u8>)>,
    reports: VecDeque<Report>,
    notes: VecDeque<String>,
    results: VecDeque<MatchResult>,
    /// On those that scripts make.
    announcement_limit: TickLimit,
    /// Each player may say one line in so many ticks, on average.
    chat_ticks: u64,
    /// How many times somebody has been seated.
    admissions: u64,
}

impl Server {
    /// Whoever knows `secret` can impersonate any client.
    pub fn new(level: Level, max_players: u8, secret: [u8; 32]) -> Self {
        Self::with_systems(level, max_players, secret, &Systems::default())
    }

    #[doc(hidden)]
    pub fn with_systems(
        level: Level,
        max_players: u8,
        secret: [u8; 32],
        systems: &Systems,
    ) -> Self {
        let game = GameState::with_systems(&level.map, systems);
        Self {
            state: spawning::start(game.tuning(), &level.map),
            game,
            level,
            scratch: Scratch::default(),
            next_start: None,
            resident: None,
            max_players,
            handshake: Handshake::new(secret),
            peers: BTreeMap::new(),
            bots: Bots::default(),
            absentees: VecDeque::new(),
            speech: Vec::new(),
            lag_compensation: LagCompensation::default(),
            outbox: VecDeque::new(),
            reports: VecDeque::new(),
            notes: VecDeque::new(),
            results: VecDeque::new(),
            announcement_limit: TickLimit::default(),
            admissions: 0,
            systems: systems.clone(),
            chat_ticks: ticks_between(CHAT_LINES_PER_MINUTE),
        }
    }

    pub fn level(&self) -> &Level {
        &self.level
    }

    pub(crate) fn limit_chat(&mut self, lines_per_minute: u32) {
        self.chat_ticks = ticks_between(lines_per_minute);
    }

    /// How far the round trips of those who play over the network are above their least, at the
    /// median and in ticks.
    fn queueing_delay(&self) -> Option<f32> {
        let is_remote =
            |peer: &&Peer| !peer.resident && !peer.route.remote.ip().to_canonical().is_loopback();
        let remote = self.peers.values().filter(is_remote);
        let mut delays = Vec::from_iter(remote.filter_map(Peer::queueing_delay));
        delays.sort_unstable();
        delays.get(delays.len() / 2).map(|ticks| *ticks as f32)
    }

    pub fn poll_transmit(&mut self) -> Option<(SocketAddr, Vec<u8>)> {
        self.outbox.pop_front().map(|(route, datagram)| (route.remote, datagram))
    }

    pub fn poll_report(&mut self) -> Option<Report> {
        self.reports.pop_front()
    }

    /// What a player was last sent.
    pub fn last_snapshot(&self, player: PlayerId) -> Option<&Snapshot> {
        self.peers.get(&player)?.sent.back().map(|(_, snapshot)| snapshot.whole())
    }

    pub fn receive(&mut self, now: Duration, from: SocketAddr, datagram: &[u8]) {
        self.receive_by(now, from.into(), datagram);
    }

    fn receive_by(&mut self, now: Duration, route: Route, datagram: &[u8]) {
        let Some((id, packet)) = Packet::decode(datagram) else { return };
        let is_sender = |peer: &Peer| {
            let is_there = peer.route.remote == route.remote && peer.route.session == route.session;
            peer.claim.token == id && is_there
        };
        let sender = self.peers.iter().find(|(_, peer)| is_sender(peer)).map(|(player, _)| *player);
        let reply = match (packet, sender) {
            (hello @ Packet::Hello { .. }, _) => self.greet(now, route, id, hello),
            (Packet::Input(input), Some(player)) => return self.take_input(now, player, input),
            (Packet::Goodbye, Some(player)) => return self.remove(player, "left"),
            (Packet::Input(_), None) if self.awaits(now, id) => Some(Packet::REJOIN),
            _ => None,
        };
        if let Some(reply) = reply
            && self.outbox.len() < MOST_WAITING
        {
            self.outbox.push_back((route, reply.encode(id)));
        }
    }

    fn take_input(&mut self, now: Duration, player: PlayerId, input: Input) {
        let Some(peer) = self.peers.get_mut(&player) else { return };
        peer.claim.earlier = None;
        if let Some(chat) = peer.take_input(now, (self.state.tick, self.chat_ticks), input) {
            self.spread_chat(player, &chat);
        }
    }

    fn report(&mut self, report: Report) {
        if self.reports.len() < MOST_WAITING {
            self.reports.push_back(report);
        }
    }

    /// Runs one command of each player, steps the game, and sends each a snapshot.
    pub fn tick(&mut self, now: Duration) {
        self.drop_the_silent(now);
        self.forget_scores_of_past_matches();
        let inputs = self.peers.iter_mut().filter_map(|(&player, peer)| {
            let sent = peer.next_command()?;
            let targets = arms::will_fire(&self.state.players[&player], &sent.command).then(|| {
                let rewind = Rewind { shooter: player, seen: sent.seen, most: peer.most_rewind() };
                let seen = self.lag_compensation.targets(&self.level.map, &self.state, rewind);
                for (target, posture) in &seen {
                    self.game.seen.extend(posture.map(|it| ([player, target.player], it)));
                }
                seen.into_iter().map(|(target, _)| target).collect()
            });
            Some(PlayerInput { player, command: sent.command, targets })
        });
        let mut inputs: Vec<_> = inputs.collect();
        inputs.extend(self.run_bots());
        inputs.sort_by_key(|input| input.player);
        let speech = std::mem::take(&mut self.speech);
        let map = &self.level.map;
        let events = self.game.tick(map, &mut self.state, &inputs, &speech, &mut self.scratch);
        self.lag_compensation.remember(&self.level.map, &self.state);
        let mut effects = self.spread_events(&events);
        self.spread_news(&mut effects);
        if self.peers.is_empty() {
            return;
        }
        let mut standings = self.bots.standings(&self.state.scores);
        standings.extend(self.peers.iter_mut().map(|(id, peer)| {
            let score = self.state.scores.get(id).copied().unwrap_or_default();
            (Kind::Standing.key((*id).into()), peer.standing_record(score))
        }));
        let level = (&self.level, self.systems.signature());
        let mut common = snapshot::common_records(level, &self.state, &self.game, standings);
        let shared = Shared::new(&self.level.map, &self.state, &self.game, effects);
        for (&player, peer) in &mut self.peers {
            let (base_age, parts) = peer.snapshot(player, &shared, &mut common);
            let tick = self.state.tick as u16;
            let count = parts.len() as u8;
            let packets = parts.into_iter().zip(0..count).map(|(records, index)| {
                Packet::Snapshot(Part { tick, base_age, index, count, records })
            });
            self.outbox.extend(packets.map(|packet| (peer.route, packet.encode(peer.claim.token))));
        }
    }

    /// Tells every client that the game is over.
    pub fn stop(&mut self) {
        for peer in self.peers.values() {
            self.outbox
                .extend(vec![(peer.route, Packet::Goodbye.encode(peer.claim.token)); GOODBYES]);
        }
    }
}
