//! The layer between a server and its socket: it seals and opens datagrams, and decides who is let in.
//! Like the server it does no I/O.

use std::collections::{BTreeMap, VecDeque};
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use super::bans::Bans;
use super::handshake::Handshake;
use super::rate_limit::RateLimit;
use super::tickets::Tickets;
use super::{MOST_WAITING, Server, admission};
use crate::net::control::{Control, Dismissal, Knock, Offer};
use crate::net::keys::{Password, PublicKey, ServerKey, Ticket};
use crate::net::listing::Listing;
use crate::net::packet::Packet;
use crate::net::seal::{self, LAST_SESSION, Seal, SessionId};
pub use crate::net::server_socket::Route;
use crate::net::status::{Query, Status};
use crate::net::{GOODBYES, MAX_DATAGRAM, PROTOCOL, REJOIN_TIMEOUT, TIMEOUT};

pub(crate) const JOINS_PER_MINUTE: u32 = 120;
const WRONG_PASSWORDS_PER_MINUTE: u32 = 10;
/// A key exchange is the costly work. A client that is passed over asks again.
const HANDSHAKES_PER_TICK: u32 = 8;
/// Past this many, the oldest that has no player gives way.
const MOST_SESSIONS: usize = 1024;
const UNSEALED: &str = "the server takes only encrypted traffic. Join it with hulken or \
                        hulken-bots, or in Rust through `Connection`.";
const TOO_MANY_JOINS: &str = "too many have joined from your address. Try again in a minute.";
const TOO_MANY_GUESSES: &str =
    "too many wrong passwords came from your address. Try again in a minute.";
const BANNED: &str = "your address is banned.";

/// Who a server is, and whom it lets in.
#[derive(Clone)]
pub struct Policy {
    /// As lists of games show it. If it is empty they show the map's.
    pub name: String,
    pub key: ServerKey,
    pub password: Option<Password>,
    /// From each address but this computer's own.
    pub joins_per_minute: u32,
    pub bans: Bans,
    /// For version 1's callers, whose client may be a bare one on a socket of their own.
    pub takes_unsealed: bool,
}

enum Standing {
    Knocking,
    Admitted(Arc<Ticket>),
    /// It is told so again for as long as it speaks.
    Dismissed(Dismissal),
}

struct Session {
    seal: Seal,
    nonce: u64,
    /// The answer to its hello, in case that comes again.
    reply: Vec<u8>,
    /// The last at which a cookie has shown that it listens.
    route: Route,
    standing: Standing,
    was_seated: bool,
    started: Duration,
    expires: Duration,
}

pub struct Gate {
    pub policy: Policy,
    public_key: PublicKey,
    secret: [u8; 32],
    cookies: Handshake,
    sessions: BTreeMap<SessionId, Session>,
    last_id: SessionId,
    handshakes_left: u32,
    joins: RateLimit,
    guesses: RateLimit,
    listing: Listing,
    revision: u32,
    pub(super) tickets: Tickets,
    outbox: VecDeque<(Route, Vec<u8>)>,
    /// Who was turned away after a key exchange, and why.
    refusals: VecDeque<(SocketAddr, &'static str)>,
}

impl Policy {
    /// It lets anybody in.
    pub fn open(key: ServerKey) -> Self {
        Self {
            name: String::new(),
            key,
            password: None,
            joins_per_minute: JOINS_PER_MINUTE,
            bans: Bans::default(),
            takes_unsealed: false,
        }
    }
}

impl Gate {
    /// `secret` is random, and new at each start.
    pub fn new(policy: Policy, listing: Listing, secret: [u8; 32]) -> Self {
        let public_key = policy.key.public();
        // The slow part, which must not fall in a tick.
        if let Some(password) = &policy.password {
            password.proof(public_key, &[]);
        }
        Self {
            public_key,
            joins: RateLimit::per_minute(policy.joins_per_minute),
            guesses: RateLimit::per_minute(WRONG_PASSWORDS_PER_MINUTE),
            policy,
            secret,
            cookies: Handshake::new(blake3::derive_key("hulken cookies", &secret)),
            sessions: BTreeMap::new(),
            last_id: 0,
            handshakes_left: HANDSHAKES_PER_TICK,
            listing,
            revision: 1,
            tickets: Tickets::default(),
            outbox: VecDeque::new(),
            refusals: VecDeque::new(),
        }
    }

    /// Returns false for a datagram that was dropped as malformed, forged or replayed.
    pub fn receive(
        &mut self,
        server: &mut Server,
        now: Duration,
        route: Route,
        datagram: &[u8],
    ) -> bool {
        if datagram.len() > MAX_DATAGRAM {
            false
        } else if let Some(id) = seal::session_of(datagram) {
            self.open(server, now, Route { session: Some(id), ..route }, datagram).is_some()
        } else if let Some(Query { nonce, is_broadcast }) = Query::decode(datagram) {
            let route = Route { local: route.local.filter(|_| !is_broadcast), ..route };
            self.post(route, self.status(server).encode(nonce));
            true
        } else {
            self.take_unsealed(server, now, route, datagram).is_some()
        }
    }

    fn take_unsealed(
        &mut self,
        server: &mut Server,
        now: Duration,
        route: Route,
        datagram: &[u8],
    ) -> Option<()> {
        let (nonce, packet) = Packet::decode(datagram)?;
        let wants_seal =
            matches!(&packet, Packet::Hello { world, .. } if seal::nonce_of(world) == nonce);
        if self.policy.takes_unsealed && !wants_seal {
            server.receive_by(now, route, datagram);
        } else if !matches!(packet, Packet::Hello { .. }) {
            return None;
        } else if let Some(reply) = self.greet(server, now, route, (nonce, packet)) {
            self.post(route, reply);
        }
        Some(())
    }

    fn post(&mut self, route: Route, datagram: Vec<u8>) {
        if self.outbox.len() < (GOODBYES + 1) * MOST_SESSIONS {
            self.outbox.push_back((route, datagram));
        }
    }

    fn status(&self, server: &Server) -> Status {
        Status {
            protocol: PROTOCOL,
            instance: bytemuck::pod_read_unaligned(&self.keyed(b"instance")[..8]),
            signature: server.systems.signature(),
            name: self.policy.name.clone(),
            map: server.level.name.clone(),
            mode: server.game.match_rules().map_or("", |rules| rules.mode.label()).into(),
            people: server.peers.len() as u8,
            bots: server.bots.count() as u8,
            seats: server.max_players,
            has_password: self.policy.password.is_some(),
        }
    }

    fn keyed(&self, purpose: &[u8]) -> [u8; 32] {
        blake3::keyed_hash(&self.secret, purpose).into()
    }

    /// Answers a hello. Nothing is kept or worked out for one that lacks the cookie.
    fn greet(
        &mut self,
        server: &Server,
        now: Duration,
        route: Route,
        (nonce, hello): (u64, Packet),
    ) -> Option<Vec<u8>> {
        let Packet::Hello { protocol, world: message, cookie, .. } = hello else { return None };
        let refusal = |why: &str| Some(Packet::Refusal(why.into()).encode(nonce));
        let from = route.remote;
        if let Some(why) = admission::other_protocol(protocol) {
            return refusal(&why);
        } else if nonce != seal::nonce_of(&message) {
            return refusal(UNSEALED);
        } else if !self.cookies.accepts(now, from, nonce, cookie) {
            return Some(Packet::Challenge(self.cookies.cookie(now, from, nonce)).encode(nonce));
        }
        let is_its = |session: &&Session| session.nonce == nonce && session.route.remote == from;
        if let Some(session) = self.sessions.values().find(is_its) {
            return Some(session.reply.clone());
        } else if self.policy.bans.contains(from.ip()) {
            return refusal(BANNED);
        }
        if self.has_joined_too_often(now, from) {
            return refusal(TOO_MANY_JOINS);
        }
        self.handshakes_left = self.handshakes_left.checked_sub(1)?;
        self.joins.spend(now, from.ip());

        let id = self.free_id(server);
        let (seal, reply) =
            seal::respond(&self.policy.key, &message, id, self.policy.password.is_some())?;
        let session = Session {
            seal,
            nonce,
            reply: reply.clone(),
            route: Route { session: Some(id), ..route },
            standing: Standing::Knocking,
            was_seated: false,
            started: now,
            expires: now + TIMEOUT,
        };
        self.sessions.insert(id, session);
        Some(reply)
    }

    fn has_joined_too_often(&self, now: Duration, from: SocketAddr) -> bool {
        !from.ip().to_canonical().is_loopback() && self.joins.is_spent(now, from.ip())
    }

    /// A session's first seat was paid for by its handshake. Each later one counts as a join too.
    fn count_seat(&mut self, server: &mut Server, now: Duration, route: Route) {
        let session = route.session.and_then(|id| self.sessions.get_mut(&id));
        if session.is_none_or(|session| !std::mem::replace(&mut session.was_seated, true)) {
            return;
        } else if self.has_joined_too_often(now, route.remote) {
            let why = ("joined too often", Dismissal::Refused(TOO_MANY_JOINS.into()));
            self.dismiss(server, now, |other| other.session == route.session, why);
        }
        self.joins.spend(now, route.remote.ip());
    }

    fn free_id(&mut self, server: &Server) -> SessionId {
        if self.sessions.len() >= MOST_SESSIONS {
            let idle = self.sessions.iter().filter(|(id, _)| server.player_in(**id).is_none());
            let is_in = |session: &Session| matches!(session.standing, Standing::Admitted(_));
            if let Some((&id, _)) = idle.min_by_key(|(_, it)| (is_in(it), it.started)) {
                self.sessions.remove(&id);
            }
        }
        loop {
            self.last_id = self.last_id % LAST_SESSION + 1;
            if !self.sessions.contains_key(&self.last_id) {
                return self.last_id;
            }
        }
    }

    fn open(
        &mut self,
        server: &mut Server,
        now: Duration,
        route: Route,
        datagram: &[u8],
    ) -> Option<()> {
        let id = route.session?;
        let session = self.sessions.get_mut(&id)?;
        let plain = session.seal.open(datagram)?;
        let is_proven = route.remote == session.route.remote;
        if !is_proven && self.policy.bans.contains(route.remote.ip()) {
            return None;
        } else if let Standing::Admitted(_) = session.standing {
            // It outlasts a client's own patience.
            session.expires = now + REJOIN_TIMEOUT + TIMEOUT;
            if !Control::is_one(&plain) {
                let before = server.admissions;
                server.receive_by(now, route, &plain);
                if server.admissions > before {
                    self.count_seat(server, now, route);
                }
                return Some(());
            }
        }
        match Control::decode(&plain) {
            Some(Control::Knock(knock)) if is_proven => self.answer(server, now, id, &knock),
            Some(Control::Leave) => {
                self.end(server, now, id, ("left", Dismissal::Refused("you have left.".into())));
            }
            _ => {}
        }
        Some(())
    }

    fn answer(&mut self, server: &Server, now: Duration, id: SessionId, knock: &Knock) {
        if let Standing::Knocking = self.sessions[&id].standing {
            let standing = self.judge(server, now, id, knock);
            if let Some(session) = self.sessions.get_mut(&id) {
                session.standing = standing;
                session.expires = now + TIMEOUT;
            }
        }
        match &self.sessions[&id].standing {
            Standing::Admitted(_) if knock.revision == self.revision => {
                self.tell(id, &Control::Unchanged);
            }
            Standing::Admitted(_) => self.send_offer(server, id),
            Standing::Dismissed(why) => self.tell(id, &Control::Dismissal(why.clone())),
            Standing::Knocking => {}
        }
    }

    fn judge(&mut self, server: &Server, now: Duration, id: SessionId, knock: &Knock) -> Standing {
        let session = &self.sessions[&id];
        let from = session.route.remote;
        let refused = |why: &str| Dismissal::Refused(why.into());
        let (why, dismissal) = match (&self.policy.password, &knock.proof) {
            (Some(_), None) => ("it has no password", Dismissal::NeedsPassword),
            (Some(_), Some(_)) if self.guesses.is_spent(now, from.ip()) => {
                ("it has tried too many passwords", refused(TOO_MANY_GUESSES))
            }
            (Some(password), Some(proof))
                if !password.accepts(self.public_key, &session.seal.binding, proof) =>
            {
                self.guesses.spend(now, from.ip());
                ("its password is wrong", Dismissal::WrongPassword)
            }
            _ if knock.is_new && server.is_full() => {
                ("the game is full", refused(&server.why_full()))
            }
            _ => {
                let ticket = Arc::new(self.keyed(&session.seal.binding));
                self.tickets.add(id, &ticket);
                return Standing::Admitted(ticket);
            }
        };
        if self.refusals.len() < MOST_WAITING {
            self.refusals.push_back((from, why));
        }
        Standing::Dismissed(dismissal)
    }

    fn send_offer(&mut self, server: &Server, id: SessionId) {
        let Standing::Admitted(ticket) = &self.sessions[&id].standing else { return };
        let offer = Offer {
            revision: self.revision,
            ticket: **ticket,
            signature: server.systems.signature(),
            mode: server.systems.mode().map(|mode| mode.word().into()),
            listing: self.listing.clone(),
        };
        self.tell(id, &Control::Offer(offer.into()));
    }

    fn tell(&mut self, id: SessionId, message: &Control) {
        if let Some(session) = self.sessions.get_mut(&id)
            && let Some(datagram) = session.seal.seal(&message.encode())
        {
            let route = session.route;
            self.post(route, datagram);
        }
    }

    /// Takes its player out of the game, with that for the log, and its ticket away.
    fn end(
        &mut self,
        server: &mut Server,
        now: Duration,
        id: SessionId,
        (how, why): (&'static str, Dismissal),
    ) {
        if let Some(player) = server.player_in(id) {
            server.remove(player, how);
        }
        if let Some(session) = self.sessions.get_mut(&id) {
            session.standing = Standing::Dismissed(why);
            session.expires = now + TIMEOUT;
        }
    }

    /// Ends each session whose route is one of `those`, and tells it why.
    pub fn dismiss(
        &mut self,
        server: &mut Server,
        now: Duration,
        those: impl Fn(&Route) -> bool,
        (how, why): (&'static str, Dismissal),
    ) {
        let chosen = self.sessions.iter().filter(|(_, session)| those(&session.route));
        for id in Vec::from_iter(chosen.map(|(id, _)| *id)) {
            self.end(server, now, id, (how, why.clone()));
            for _ in 0..GOODBYES {
                self.tell(id, &Control::Dismissal(why.clone()));
            }
        }
    }

    /// Tells everybody, whether they play or download, that the server stops.
    pub fn stop(&mut self) {
        for id in Vec::from_iter(self.sessions.keys().copied()) {
            for _ in 0..GOODBYES {
                self.tell(id, &Control::Dismissal(Dismissal::Stopped));
            }
        }
    }

    /// Tells everybody of the files that the server now plays.
    pub fn offer(&mut self, server: &Server, listing: Listing) {
        self.listing = listing;
        self.revision += 1;
        for id in Vec::from_iter(self.sessions.keys().copied()) {
            self.send_offer(server, id);
        }
    }

    /// Call it once with each of the server's.
    pub fn tick(&mut self, now: Duration) {
        self.handshakes_left = HANDSHAKES_PER_TICK;
        self.sessions.retain(|_, session| now < session.expires);
    }

    /// The gate's own datagrams, and then the server's, sealed.
    pub fn poll_transmit(&mut self, server: &mut Server) -> Option<(Route, Vec<u8>)> {
        if let Some(own) = self.outbox.pop_front() {
            return Some(own);
        }
        while let Some((route, plain)) = server.outbox.pop_front() {
            let Some(id) = route.session else { return Some((route, plain)) };
            let Some(session) = self.sessions.get_mut(&id) else { continue };
            // The server's own cookie has proved a player's new address.
            if Packet::is_welcome(&plain) {
                session.route = route;
            }
            if let Some(datagram) = session.seal.seal(&plain) {
                return Some((route, datagram));
            }
        }
        None
    }

    pub(crate) fn poll_refusal(&mut self) -> Option<(SocketAddr, &'static str)> {
        self.refusals.pop_front()
    }

    /// How many have been let in, whether they download or play.
    pub(crate) fn visitors(&self) -> usize {
        self.sessions.values().filter(|it| matches!(it.standing, Standing::Admitted(_))).count()
    }

    pub fn session_count(&self) -> usize {
        self.sessions.len()
    }
}
