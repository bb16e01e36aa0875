//! The server. It does no I/O: datagrams and the time go in, and datagrams and reports come out.
//! [`host`] is the shell that gives it a socket and a clock.

mod events;
mod handshake;
pub mod host;
mod lag_compensation;
mod peer;
mod snapshot;

use std::collections::{BTreeMap, VecDeque};
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use glam::Vec3;

use crate::game::{GameState, spawning};
pub use crate::level::Level;
use crate::net::packet::{Packet, Part};
use crate::net::snapshot::Snapshot;
use crate::net::{MAX_NAME, PROTOCOL, TIMEOUT, tidy};
use crate::sim::{Buttons, Change, EntityId, PlayerId, PlayerInput, Scratch, State};
use handshake::Handshake;
use lag_compensation::LagCompensation;
use peer::Peer;
use snapshot::Shared;

/// The most datagrams, or reports, that may be queued. Snapshots are exempt.
const MOST_WAITING: usize = 1024;
/// A goodbye is never answered, so it is sent several times.
const GOODBYES: usize = 3;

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
    game: GameState,
    pub scratch: Scratch,
    /// The eye position and yaw at which the next player to join starts, in place of the spawn.
    pub next_start: Option<(Vec3, f32)>,
    /// The nonce of the client in this same process, which never times out.
    pub resident: Option<u64>,
    max_players: u8,
    handshake: Handshake,
    peers: BTreeMap<PlayerId, Peer>,
    lag_compensation: LagCompensation,
    outbox: VecDeque<(SocketAddr, Vec<u8>)>,
    reports: VecDeque<Report>,
}

impl Server {
    /// Whoever knows `secret` can impersonate any client.
    pub fn new(level: Level, max_players: u8, secret: [u8; 32]) -> Self {
        let game = GameState::new(&level.map);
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
            lag_compensation: LagCompensation::default(),
            outbox: VecDeque::new(),
            reports: VecDeque::new(),
        }
    }

    pub fn level(&self) -> &Level {
        &self.level
    }

    pub fn poll_transmit(&mut self) -> Option<(SocketAddr, Vec<u8>)> {
        self.outbox.pop_front()
    }

    pub fn poll_report(&mut self) -> Option<Report> {
        self.reports.pop_front()
    }

    /// What a player was last sent.
    pub fn last_snapshot(&self, player: PlayerId) -> Option<&Snapshot> {
        self.peers.get(&player)?.sent.back().map(|(_, snapshot)| snapshot)
    }

    pub fn receive(&mut self, now: Duration, from: SocketAddr, datagram: &[u8]) {
        let Some((id, packet)) = Packet::decode(datagram) else { return };
        if let Packet::Hello { .. } = packet {
            let reply =
                self.greet(now, from, id, packet).filter(|_| self.outbox.len() < MOST_WAITING);
            return self.outbox.extend(reply.map(|reply| (from, reply.encode(id))));
        }
        let Some((&player, peer)) =
            self.peers.iter_mut().find(|(_, peer)| peer.token == id && peer.address == from)
        else {
            return;
        };
        match packet {
            Packet::Input(input) => {
                if let Some(chat) = peer.take_input(now, self.state.tick, input) {
                    self.spread_chat(player, &chat);
                }
            }
            Packet::Goodbye => self.remove(player, "left"),
            _ => {}
        }
    }

    fn greet(
        &mut self,
        now: Duration,
        from: SocketAddr,
        nonce: u64,
        hello: Packet,
    ) -> Option<Packet> {
        let Packet::Hello { protocol, world, cookie, name } = hello else { return None };
        if protocol != PROTOCOL {
            let older = if protocol < PROTOCOL { "yours" } else { "the server" };
            return Some(Packet::Refusal(format!(
                "the server speaks protocol {PROTOCOL}, and your hulken speaks {protocol}. Update {older}."
            )));
        } else if !self.handshake.accepts(now, from, nonce, cookie) {
            return Some(Packet::Challenge(self.handshake.cookie(now, from, nonce)));
        }
        let token = self.handshake.token(from, nonce)?;
        if let Some((&player, peer)) = self.peers.iter().find(|(_, peer)| peer.token == token) {
            return Some(Packet::Welcome { token, tick: peer.joined, player });
        } else if self.level.id().world != world {
            return Some(Packet::Refusal(format!(
                "the server plays another world than yours. {}, and join with --map {}",
                self.level.id().files(&self.level.name),
                self.level.name
            )));
        }
        // One socket is one player, however often it says hello.
        if let Some((&earlier, _)) = self.peers.iter().find(|(_, peer)| peer.address == from) {
            self.remove(earlier, "it joined again");
        }
        let Some(player) = (0..self.max_players).find(|id| !self.peers.contains_key(id)) else {
            return Some(Packet::Refusal(format!(
                "the game is full, with {} of {0} players.",
                self.max_players
            )));
        };
        let name = Some(tidy(&name, MAX_NAME))
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| format!("Player {}", player + 1));
        self.report(Report::Joined { name: name.clone(), from });
        let mut peer = Peer::new(now, from, token, name, self.state.tick);
        peer.resident = self.resident == Some(nonce);
        self.peers.insert(player, peer);
        let tuning = self.game.tuning();
        let map = &self.level.map;
        match self.next_start.take() {
            Some((eye, yaw)) => spawning::join_at(tuning, map, &mut self.state, player, eye, yaw),
            None => spawning::join(tuning, map, &mut self.state, player),
        }
        Some(Packet::Welcome { token, tick: self.state.tick, player })
    }

    fn remove(&mut self, player: PlayerId, why: &'static str) {
        let Some(peer) = self.peers.remove(&player) else { return };
        self.handshake.retire(peer.token);
        let removal = Change::Remove(EntityId::Player(player));
        self.game.apply(&self.level.map, &mut self.state, vec![removal]);
        self.lag_compensation.forget(player);
        self.report(Report::Left { name: peer.name, why });
    }

    fn report(&mut self, report: Report) {
        if self.reports.len() < MOST_WAITING {
            self.reports.push_back(report);
        }
    }

    /// Runs one command of each player, steps the game, and sends each a snapshot.
    pub fn tick(&mut self, now: Duration) {
        let silent = self
            .peers
            .iter()
            .filter(|(_, peer)| !peer.resident && now.saturating_sub(peer.heard_at) > TIMEOUT);
        for player in Vec::from_iter(silent.map(|(player, _)| *player)) {
            self.remove(player, "was silent for 10 s");
        }
        let inputs = self.peers.iter_mut().filter_map(|(&player, peer)| {
            let sent = peer.next_command()?;
            let targets =
                sent.command.buttons.has(Buttons::FIRE).then(|| {
                    self.lag_compensation.targets(&self.state, sent.seen, peer.most_rewind())
                });
            Some(PlayerInput { player, command: sent.command, targets })
        });
        let inputs: Vec<_> = inputs.collect();
        let events = self.game.tick(&self.level.map, &mut self.state, &inputs, &mut self.scratch);
        self.lag_compensation.remember(&self.state);
        let effects = self.spread_events(&events);
        if self.peers.is_empty() {
            return;
        }
        let shared = Shared::new(&self.level, &self.state, &self.game, &mut self.peers, effects);
        for (&player, peer) in &mut self.peers {
            let (base_age, parts) = peer.snapshot(player, &shared);
            let tick = self.state.tick as u16;
            let count = parts.len() as u8;
            let packets = parts.into_iter().zip(0..count).map(|(records, index)| {
                Packet::Snapshot(Part { tick, base_age, index, count, records })
            });
            self.outbox.extend(packets.map(|packet| (peer.address, packet.encode(peer.token))));
        }
    }

    /// Switches to a new bake of the level, and carries the game over.
    pub fn change_level(&mut self, level: Level) {
        if !Arc::ptr_eq(&level.map, &self.level.map) {
            self.game.change_map(&level.map);
        }
        if level.id().world != self.level.id().world {
            spawning::carry_over(self.game.tuning(), &self.level.map, &level.map, &mut self.state);
            for peer in self.peers.values_mut() {
                peer.forget_bodies();
            }
        }
        self.level = level;
    }

    /// Tells every client that the game is over.
    pub fn stop(&mut self) {
        for peer in self.peers.values() {
            self.outbox.extend(vec![(peer.address, Packet::Goodbye.encode(peer.token)); GOODBYES]);
        }
    }
}
