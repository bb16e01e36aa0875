//! A client. Like the server it does no I/O: datagrams, the time and commands go in, and datagrams
//! and what to draw come out.

pub(crate) mod connection;
mod inbox;
mod interpolated;
mod movers;
mod predict;
mod session;
mod timeline;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use crate::game::tuning::Tuning;
use crate::net::packet::{Cookie, Packet};
use crate::net::records::{LevelId, Notice, Standing};
use crate::net::snapshot::Snapshot;
use crate::net::{MAX_NAME, PROTOCOL, TIMEOUT, tidy};
use crate::sim::{Actor, Command, Map, Player, PlayerId};
pub use interpolated::{InterpolatedState, Other};
use session::Session;

#[allow(deprecated)]
pub use crate::compat::Sight;

const HELLO_PAUSE: Duration = Duration::from_millis(200);
const MOST_WAITING: usize = 64;
const GOODBYES: usize = 3;

/// Why a game is over.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Ended {
    #[error("the server refused us: {0}")]
    Refused(String),
    #[error("no server answered for 10 s. Check its address and port, and that UDP gets through.")]
    NoAnswer,
    #[error("the server has been silent for 10 s.")]
    Silence,
    #[error("the server has stopped.")]
    Stopped,
    #[error("we left the game.")]
    Left,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Stats {
    /// Bytes of UDP payload received.
    pub bytes_down: u64,
    /// Bytes of UDP payload sent.
    pub bytes_up: u64,
    /// Snapshots whose own player differed from the prediction, apart from those in `starved`.
    pub corrections: u64,
    /// Such snapshots that followed a tick on which the server had no command.
    pub starved: u64,
    /// Complete snapshots that arrived.
    pub snapshots: u64,
    /// The ticks that those snapshots span.
    pub ticks: u64,
    /// The time from sending a command to seeing it run, less its wait in the server's queue.
    pub round_trip: Duration,
    pub waiting: u8,
}

enum Phase {
    Joining { cookie: Cookie, hello_at: Option<Duration> },
    Playing(Box<Session>),
    Over(Ended),
}

pub struct Client {
    map: Arc<Map>,
    name: String,
    nonce: u64,
    predicts: bool,
    phase: Phase,
    heard_at: Option<Duration>,
    outbox: VecDeque<Vec<u8>>,
    pub stats: Stats,
}

impl Client {
    /// `nonce` must be hard to guess. Without `predicts`, the client sees its own player a round
    /// trip late.
    pub fn new(map: Arc<Map>, name: &str, nonce: u64, predicts: bool) -> Self {
        let name = tidy(name, MAX_NAME);
        let phase = Phase::Joining { cookie: [0; 16], hello_at: None };
        Self {
            map,
            name,
            nonce,
            predicts,
            phase,
            heard_at: None,
            outbox: VecDeque::new(),
            stats: Stats::default(),
        }
    }

    pub fn receive(&mut self, now: Duration, datagram: &[u8]) {
        let Some((id, packet)) = Packet::decode(datagram) else { return };
        self.stats.bytes_down += datagram.len() as u64;
        match (&mut self.phase, packet) {
            (Phase::Joining { .. }, _) if id != self.nonce => return,
            (Phase::Joining { cookie, .. }, Packet::Challenge(new)) if new != *cookie => {
                self.phase = Phase::Joining { cookie: new, hello_at: None }
            }
            (Phase::Joining { .. }, Packet::Refusal(why)) => {
                self.phase = Phase::Over(Ended::Refused(tidy(&why, usize::MAX)))
            }
            (Phase::Joining { .. }, Packet::Welcome { token, tick, player })
                if tick < 1 << 48 && Actor::of(player).is_player() =>
            {
                self.phase = Phase::Playing(
                    Session::new(self.map.clone(), token, tick, player, self.predicts).into(),
                );
            }
            (Phase::Playing(session), Packet::Goodbye) if id == session.token => {
                self.phase = Phase::Over(Ended::Stopped)
            }
            (Phase::Playing(session), Packet::Snapshot(part)) if id == session.token => {
                if !session.receive(now, &part, &mut self.stats) {
                    return;
                }
            }
            _ => return,
        }
        self.heard_at = Some(now);
    }

    /// Call it once a frame, after `receive`. For each tick that is due, it passes `control` the
    /// player's latest state and takes a command from it.
    pub fn update(&mut self, now: Duration, control: impl FnMut(&Player) -> Command) {
        let silent = now.saturating_sub(*self.heard_at.get_or_insert(now)) > TIMEOUT;
        let datagram = match &mut self.phase {
            Phase::Joining { .. } if silent => return self.phase = Phase::Over(Ended::NoAnswer),
            Phase::Playing(_) if silent => return self.phase = Phase::Over(Ended::Silence),
            Phase::Joining { cookie, hello_at }
                if hello_at.is_none_or(|at| now >= at + HELLO_PAUSE) =>
            {
                *hello_at = Some(now);
                let world = self.map.world.hash().into();
                let name = self.name.clone();
                Some(
                    Packet::Hello { protocol: PROTOCOL, world, cookie: *cookie, name }
                        .encode(self.nonce),
                )
            }
            Phase::Playing(session) => session
                .update(now, control, &mut self.stats)
                .map(|input| Packet::Input(input).encode(session.token)),
            _ => None,
        };
        if let Some(datagram) = datagram
            && self.outbox.len() < MOST_WAITING
        {
            self.outbox.push_back(datagram);
        }
    }

    pub fn poll_transmit(&mut self) -> Option<Vec<u8>> {
        self.outbox.pop_front().inspect(|datagram| self.stats.bytes_up += datagram.len() as u64)
    }

    pub fn poll_notice(&mut self) -> Option<Notice> {
        self.session_mut()?.notices.pop_front()
    }

    /// What to draw now. The next shot is lag-compensated to the other players' positions in it.
    pub fn interpolated_state(&mut self, now: Duration) -> Option<InterpolatedState> {
        self.session_mut()?.interpolated_state(now)
    }

    /// Sends a line to everyone, or to those within earshot.
    pub fn say(&mut self, text: &str, nearby: bool) {
        if let Some(session) = self.session_mut() {
            session.say(text, nearby);
        }
    }

    pub fn leave(&mut self) {
        if let Phase::Playing(session) = &self.phase {
            self.outbox.extend(vec![Packet::Goodbye.encode(session.token); GOODBYES]);
            self.phase = Phase::Over(Ended::Left);
        }
    }

    /// The archives that the server plays.
    pub fn level(&self) -> Option<LevelId> {
        self.session()?.level
    }

    /// The server's level, when its world is not ours. Play waits for [`Client::change_map`].
    pub fn wanted_level(&self) -> Option<LevelId> {
        self.level().filter(|level| level.world != self.map.world.hash())
    }

    pub fn change_map(&mut self, map: Arc<Map>) {
        self.map = map.clone();
        if let Some(session) = self.session_mut() {
            session.change_map(map.clone());
        }
    }

    pub fn map(&self) -> &Arc<Map> {
        &self.map
    }

    /// The default until the client has joined.
    #[cfg_attr(not(feature = "app"), expect(dead_code, reason = "only the HUD asks"))]
    pub(crate) fn tuning(&self) -> &Tuning {
        self.session().map_or(&Tuning::DEFAULT, |session| session.game().tuning())
    }

    pub fn id(&self) -> Option<PlayerId> {
        Some(self.session()?.player)
    }

    pub fn ended(&self) -> Option<&Ended> {
        if let Phase::Over(why) = &self.phase { Some(why) } else { None }
    }

    pub fn standings(&self) -> BTreeMap<PlayerId, Standing> {
        self.session().map(Session::standings).unwrap_or_default()
    }

    /// The newest whole snapshot, and its tick.
    pub fn last_snapshot(&self) -> Option<(u64, &Snapshot)> {
        self.session()?.inbox.newest()
    }

    fn session(&self) -> Option<&Session> {
        if let Phase::Playing(session) = &self.phase { Some(session) } else { None }
    }

    fn session_mut(&mut self) -> Option<&mut Session> {
        if let Phase::Playing(session) = &mut self.phase { Some(session) } else { None }
    }
}
