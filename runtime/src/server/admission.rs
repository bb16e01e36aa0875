//! Who is in the game: joining, leaving, being dropped, and coming back.

use std::time::Duration;

use super::peer::Peer;
use super::{Report, Server};
use crate::game::{Arrival, Member, Phase};
use crate::net::packet::Packet;
use crate::net::seal::{self, SessionId};
use crate::net::server_socket::Route;
use crate::net::{ANY_WORLD, GOODBYES, MAX_NAME, PROTOCOL, REJOIN_TIMEOUT, TIMEOUT, tidy};
use crate::sim::{Change, EntityId, PlayerId, Score};

/// A player who is silent for this long may have moved to another address.
const QUIET: Duration = Duration::from_millis(200);
const MOST_ABSENTEES: usize = 256;

/// The secrets by which a client shows that a player is its own.
#[derive(Clone, Copy)]
pub struct Claim {
    pub token: u64,
    /// The token with which it came back, until it has shown that it has the new one.
    pub earlier: Option<u64>,
}

impl Claim {
    fn matches(&self, id: u64) -> bool {
        self.token == id || self.earlier == Some(id)
    }
}

/// A player who was dropped for its silence.
pub struct Absentee {
    claim: Claim,
    score: Option<Score>,
    member: Option<Member>,
    since: Duration,
}

/// Why a client of that protocol cannot join, if it cannot.
pub fn other_protocol(protocol: u16) -> Option<String> {
    let older = if protocol < PROTOCOL { "yours" } else { "the server" };
    (protocol != PROTOCOL).then(|| {
        format!(
            "the server speaks protocol {PROTOCOL}, and your hulken speaks {protocol}. Update {older}."
        )
    })
}

impl Server {
    /// Bots give way to people.
    pub(super) fn is_full(&self) -> bool {
        self.peers.len() >= self.max_players.into()
    }

    pub(super) fn why_full(&self) -> String {
        let most = self.max_players;
        format!("the game is full, with {most} of {most} players.")
    }

    pub(super) fn player_in(&self, session: SessionId) -> Option<PlayerId> {
        self.peers.iter().find(|(_, peer)| peer.route.session == Some(session)).map(|(id, _)| *id)
    }

    /// Whether `token` is that of a player who is here, or who may come back.
    fn knows(&self, token: u64) -> bool {
        self.peers.values().any(|peer| peer.claim.matches(token))
            || self.absentees.iter().any(|absentee| absentee.claim.matches(token))
    }

    /// The same, for a player who is no longer heard at its own address. While it is, a datagram
    /// from elsewhere is somebody's copy.
    pub(super) fn awaits(&self, now: Duration, token: u64) -> bool {
        let is_heard = |peer: &Peer| peer.claim.matches(token) && now < peer.heard_at + QUIET;
        self.knows(token) && !self.peers.values().any(is_heard)
    }

    /// Answers a hello.
    pub(super) fn greet(
        &mut self,
        now: Duration,
        route: Route,
        nonce: u64,
        hello: Packet,
    ) -> Option<Packet> {
        let Packet::Hello { protocol, world, cookie, name } = hello else { return None };
        let from = route.remote;
        if let Some(why) = other_protocol(protocol) {
            return Some(Packet::Refusal(why));
        } else if nonce == seal::nonce_of(&world) {
            return Some(Packet::Refusal(seal::UNSEALED_SERVER.into()));
        } else if !self.handshake.accepts(now, from, nonce, cookie) {
            return Some(Packet::Challenge(self.handshake.cookie(now, from, nonce)));
        }
        // One who comes back may be given a token again that it never got to use.
        let is_back = self.knows(nonce);
        let token = self.handshake.token(from, nonce);
        if !is_back && self.handshake.is_retired(token) {
            return None;
        }
        if let Some((&player, peer)) = self.peers.iter().find(|(_, peer)| peer.claim.token == token)
        {
            return Some(Packet::Welcome { token, tick: peer.joined, player });
        }
        let is_own = |peer: &Peer| peer.claim.matches(nonce) && peer.route.remote == from;
        if is_back && !self.awaits(now, nonce) && !self.peers.values().any(is_own) {
            return None;
        }
        // One who comes back follows a new bake as those who stayed do.
        if !is_back && world != ANY_WORLD && self.level.id().world != world {
            return Some(Packet::Refusal(format!(
                "the server plays another world than yours. {}, and join with --map {}",
                self.level.id().files(&self.level.name),
                self.level.name
            )));
        }
        // One socket or session is one player, however often it says hello.
        let is_replaced = |peer: &Peer| {
            let shares_session = route.session.is_some() && peer.route.session == route.session;
            (peer.route.remote == from || shares_session) && !peer.claim.matches(nonce)
        };
        while let Some((&earlier, _)) = self.peers.iter().find(|(_, peer)| is_replaced(peer)) {
            self.remove(earlier, "it joined again");
        }

        let claim = Claim { token, earlier: is_back.then_some(nonce) };
        let mut peer = Peer::new(now, route, claim, tidy(&name, MAX_NAME), self.state.tick);
        let player = match self.peers.iter().find(|(_, peer)| peer.claim.matches(nonce)) {
            Some((&player, old)) => {
                self.handshake.retire(old.claim.token);
                peer.succeed(old);
                player
            }
            None => match self.admit(nonce, &mut peer) {
                Some(player) => player,
                None => return Some(Packet::Refusal(self.why_full())),
            },
        };
        self.peers.insert(player, peer);
        Some(Packet::Welcome { token, tick: self.state.tick, player })
    }

    /// Gives `peer` a player if there is room, with the score that it had if it was dropped.
    fn admit(&mut self, nonce: u64, peer: &mut Peer) -> Option<PlayerId> {
        let player = self.seat_for_person()?;
        if peer.name.is_empty() {
            peer.name = format!("Player {}", player + 1);
        }
        self.admissions += 1;
        peer.resident = self.resident == Some(nonce);
        self.report(Report::Joined { name: peer.name.clone(), from: peer.route.remote });
        let at = self.absentees.iter().position(|absentee| absentee.claim.matches(nonce));
        let absentee = at.and_then(|at| self.absentees.remove(at));
        let (score, member) = absentee.map_or((None, None), |it| (it.score, it.member));
        let start = self.next_start.take();
        let arrival = start.map_or(Arrival::AtFirstSpawn, |(eye, yaw)| Arrival::At(eye, yaw));
        self.game.admit(&self.level.map, &mut self.state, (player, member), arrival);
        if let Some(score) = score {
            self.state.scores.insert(player, score);
        }
        Some(player)
    }

    pub(super) fn remove(&mut self, player: PlayerId, why: &'static str) {
        let Some(peer) = self.peers.remove(&player) else { return };
        self.handshake.retire(peer.claim.token);
        let removal = Change::Remove(EntityId::Player(player));
        self.game.apply(&self.level.map, &mut self.state, vec![removal]);
        self.lag_compensation.forget(player);
        self.report(Report::Left { name: peer.name, why });
    }

    /// One who was dropped may come back in the next match.
    pub(super) fn forget_scores_of_past_matches(&mut self) {
        if self.game.match_rules().is_some() && self.game.common.standing.phase == Phase::WarmUp {
            for absentee in &mut self.absentees {
                absentee.score = None;
                absentee.member = absentee.member.take().map(|it| Member { score: 0, ..it });
            }
        }
    }

    /// Drops each player that has not been heard for too long, tells it so, and keeps its score.
    pub(super) fn drop_the_silent(&mut self, now: Duration) {
        self.absentees.retain(|absentee| now.saturating_sub(absentee.since) < REJOIN_TIMEOUT);
        let is_silent = |peer: &Peer| !peer.resident && now.saturating_sub(peer.heard_at) > TIMEOUT;
        while let Some((&player, peer)) = self.peers.iter().find(|(_, peer)| is_silent(peer)) {
            self.outbox
                .extend(vec![(peer.route, Packet::REJOIN.encode(peer.claim.token)); GOODBYES]);
            if self.absentees.len() == MOST_ABSENTEES {
                self.absentees.pop_front();
            }
            let score = self.state.scores.get(&player).copied();
            let member = self.game.common.roster.get(&player).cloned();
            self.absentees.push_back(Absentee { claim: peer.claim, score, member, since: now });
            self.remove(player, "was silent for 10 s");
        }
    }
}
