//! A client. Like the server it does no I/O: datagrams, the time and commands go in, and datagrams
//! and what to draw come out.

#[doc(hidden)]
pub mod channel;
pub(crate) mod connection;
mod flights;
mod greeting;
mod inbox;
mod interpolated;
mod movers;
mod notices;
mod predict;
mod session;
mod timeline;
pub(crate) mod uplink;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use crate::game::systems::Systems;
use crate::game::{GameState, News, PlayerExtras};
use crate::net::packet::Packet;
use crate::net::records::{LevelId, Notice, Standing};
use crate::net::snapshot::Snapshot;
use crate::net::{ANY_WORLD, GOODBYES, MAX_NAME, PROTOCOL, REJOIN_TIMEOUT, TIMEOUT, tidy};
use crate::sim::{Actor, Command, Map, Player, PlayerId};
use channel::Channel;
#[cfg(feature = "app")]
pub(crate) use flights::Flight;
use greeting::Greeting;
pub(crate) use interpolated::Animated;
pub use interpolated::{InterpolatedState, Other};
use session::Session;

#[allow(deprecated)]
pub use crate::compat::Sight;

/// Once a command has waited this much longer than a round trip, the client asks its way back in.
const REJOIN_AFTER: Duration = Duration::from_secs(2);
const MOST_WAITING: usize = 64;
/// No server's tick comes near this, and a forged one below it cannot overflow.
const TICK_LIMIT: u64 = 1 << 48;
pub(crate) const OTHER_GAME: &str =
    "it plays another game than this program does. Join with the same program as the host's.";

/// Why a game is over.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Ended {
    #[error("the server refused us: {0}")]
    Refused(String),
    #[error("no server answered in time. Check its address and port, and that UDP gets through.")]
    NoAnswer,
    #[error("the server has been silent for 30 s.")]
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

/// A change in how the link to the server stands.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub(crate) enum LinkNews {
    #[error("The server does not answer. Trying to get back in…")]
    Silent,
    #[error("The server has dropped our connection. Joining again…")]
    Dropped,
    #[error("Back in the game.")]
    Back,
}

enum Phase {
    Joining,
    Playing(Box<Session>),
    Over(Ended),
}

pub struct Client {
    map: Arc<Map>,
    systems: Systems,
    name: String,
    nonce: u64,
    predicts: bool,
    /// Whether it is given whichever level the server plays.
    follows: bool,
    phase: Phase,
    /// While it joins, and while it asks its way back in.
    greeting: Option<Greeting>,
    /// How long a command may go unanswered before that.
    patience: Duration,
    link_news: Option<LinkNews>,
    started: Option<Duration>,
    heard_at: Option<Duration>,
    outbox: VecDeque<Vec<u8>>,
    pub stats: Stats,
}

impl Client {
    /// `nonce` must be hard to guess. Without `predicts`, the client sees its own player a round
    /// trip late.
    pub fn new(map: Arc<Map>, name: &str, nonce: u64, predicts: bool) -> Self {
        let name = tidy(name, MAX_NAME);
        Self {
            map,
            systems: Systems::default(),
            name,
            nonce,
            predicts,
            follows: false,
            phase: Phase::Joining,
            greeting: Some(Greeting::default()),
            patience: REJOIN_AFTER,
            link_news: None,
            started: None,
            heard_at: None,
            outbox: VecDeque::new(),
            stats: Stats::default(),
        }
    }

    /// For a game that adds systems. Its server must add the same.
    #[doc(hidden)]
    pub fn with_systems(self, systems: &Systems) -> Self {
        Self { systems: systems.clone(), ..self }
    }

    /// For one whose level is fetched for it, and so may be an older one when it joins.
    pub(crate) fn following(self) -> Self {
        Self { follows: true, ..self }
    }

    /// Keeps up with the channel that it plays through. Call it before `receive`.
    #[doc(hidden)]
    pub fn heed(&mut self, now: Duration, channel: &Channel) {
        match (channel.rebuff(), channel.offer()) {
            _ if self.ended().is_some() => {}
            (Some(why), _) => self.phase = Phase::Over(why.clone().into()),
            (None, Some((_, offer))) if offer.mode() != self.systems.mode() => {
                self.systems = self.systems.clone().in_mode(offer.mode());
                self.change_map(self.map.clone());
            }
            _ if channel.is_open() => {
                if self.session().is_none() {
                    self.greeting.get_or_insert_default();
                }
            }
            // The channel has its own patience, and takes no hello yet.
            _ => {
                self.started = Some(now);
                self.heard_at = Some(now);
                self.greeting = None;
            }
        }
    }

    /// Hands a channel all that it has to send.
    #[doc(hidden)]
    pub fn transmit(&mut self, channel: &mut Channel) {
        while let Some(datagram) = self.poll_transmit() {
            channel.send(&datagram);
        }
    }

    pub fn receive(&mut self, now: Duration, datagram: &[u8]) {
        let Some((id, packet)) = Packet::decode(datagram) else { return };
        self.stats.bytes_down += datagram.len() as u64;
        if id != self.connection_id() || self.ended().is_some() {
            return;
        }
        let is_playing = self.session().is_some();
        match packet {
            Packet::Challenge(cookie) => {
                let is_new =
                    self.greeting.as_mut().is_some_and(|greeting| greeting.answer(now, cookie));
                if is_new && !is_playing {
                    self.heard_at = Some(now);
                }
            }
            _ if packet == Packet::REJOIN && is_playing => self.rejoin(LinkNews::Dropped),
            Packet::Refusal(why) if self.greeting.is_some() => {
                self.phase = Phase::Over(Ended::Refused(tidy(&why, usize::MAX)));
            }
            Packet::Welcome { token, tick, player }
                if tick < TICK_LIMIT && Actor::of(player).is_player() =>
            {
                let session = Session::new(
                    (self.map.clone(), &self.systems),
                    token,
                    tick,
                    player,
                    self.predicts,
                );
                self.phase = Phase::Playing(session.into());
                self.heard_at = Some(now);
                if let Some(greeting) = self.greeting.take() {
                    self.patience = REJOIN_AFTER + greeting.elapsed(now);
                }
                if is_playing {
                    self.link_news = Some(LinkNews::Back);
                }
            }
            Packet::Goodbye if is_playing => self.phase = Phase::Over(Ended::Stopped),
            Packet::Snapshot(part) => {
                if let Phase::Playing(session) = &mut self.phase
                    && session.receive(now, &part, &mut self.stats)
                {
                    self.heard_at = Some(now);
                    if session.signature.is_some_and(|it| it != self.systems.signature()) {
                        self.leave();
                        self.phase = Phase::Over(Ended::Refused(OTHER_GAME.into()));
                    }
                }
            }
            _ => {}
        }
    }

    /// What our datagrams start with. A client that was playing says hello with its token, which
    /// shows the server whose player it is.
    fn connection_id(&self) -> u64 {
        self.session().map_or(self.nonce, |session| session.token)
    }

    /// Once begun, it goes on until the server welcomes us. The new session is rid of the commands
    /// that piled up meanwhile, which would otherwise delay each later one.
    fn rejoin(&mut self, why: LinkNews) {
        if self.greeting.is_none() {
            self.greeting = Some(Greeting::default());
            self.link_news = Some(why);
        }
    }

    /// Call it once a frame, after `receive`. For each tick that is due, it passes `control` the
    /// player's latest state and takes a command from it.
    pub fn update(&mut self, now: Duration, control: impl FnMut(&Player) -> Command) {
        let silence = now.saturating_sub(*self.heard_at.get_or_insert(now));
        let waited = now.saturating_sub(*self.started.get_or_insert(now));
        match self.phase {
            Phase::Joining if silence > TIMEOUT || waited > REJOIN_TIMEOUT => {
                self.phase = Phase::Over(Ended::NoAnswer)
            }
            Phase::Playing(_) if silence > REJOIN_TIMEOUT => {
                self.phase = Phase::Over(Ended::Silence)
            }
            _ => {}
        }
        if self.ended().is_some() {
            return;
        }
        if let Some(cookie) = self.greeting.as_mut().and_then(|greeting| greeting.due(now)) {
            let world = if self.follows { ANY_WORLD } else { self.map.world.hash().into() };
            self.send(&Packet::Hello {
                protocol: PROTOCOL,
                world,
                cookie,
                name: self.name.clone(),
            });
        }
        let Phase::Playing(session) = &mut self.phase else { return };
        let input = session.update(now, control, &mut self.stats);
        if silence.max(session.longest_wait(now)) > self.patience {
            self.rejoin(LinkNews::Silent);
        }
        if let Some(input) = input {
            self.send(&Packet::Input(input));
        }
    }

    fn send(&mut self, packet: &Packet) {
        if self.outbox.len() < MOST_WAITING {
            self.outbox.push_back(packet.encode(self.connection_id()));
        }
    }

    pub(crate) fn poll_link_news(&mut self) -> Option<LinkNews> {
        self.link_news.take()
    }

    pub fn poll_transmit(&mut self) -> Option<Vec<u8>> {
        self.outbox.pop_front().inspect(|datagram| self.stats.bytes_up += datagram.len() as u64)
    }

    pub fn poll_notice(&mut self) -> Option<Notice> {
        self.session_mut()?.notices.notices.pop_front()
    }

    /// What no [`Notice`] can hold. The player's own shots and bursts come as they are predicted.
    #[doc(hidden)]
    pub fn poll_news(&mut self) -> Option<News> {
        self.session_mut()?.notices.news.pop_front()
    }

    /// What to draw now. The next shot is lag-compensated to the other players' positions in it.
    pub fn interpolated_state(&mut self, now: Duration) -> Option<InterpolatedState> {
        self.session_mut()?.interpolated_state(now)
    }

    /// What goes with the last [`Self::interpolated_state`].
    #[doc(hidden)]
    pub fn take_animated(&mut self) -> Animated {
        self.session_mut().map(|session| std::mem::take(&mut session.animated)).unwrap_or_default()
    }

    /// Sends a line to everyone, or to those within earshot.
    pub fn say(&mut self, text: &str, nearby: bool) {
        if let Some(session) = self.session_mut() {
            session.say(text, nearby);
        }
    }

    /// Sends a line to the player's team, or to everyone if it has none.
    #[doc(hidden)]
    pub fn say_to_team(&mut self, text: &str) {
        if let Some(session) = self.session_mut() {
            session.say_to_team(text);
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
        if let Phase::Playing(session) = &mut self.phase {
            session.change_map(map, &self.systems);
        }
    }

    pub fn map(&self) -> &Arc<Map> {
        &self.map
    }

    /// The game as the server last sent it.
    #[doc(hidden)]
    pub fn game(&self) -> Option<&GameState> {
        self.session().map(Session::game)
    }

    /// The player's own, as they are predicted.
    pub(crate) fn own_extras(&self) -> PlayerExtras {
        self.session().map(Session::own_extras).unwrap_or_default()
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
