//! The commands that a server's owner can give: how each is written, and what it does.

use std::fmt::Write;
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use serde_json::json;

use super::Server;
use super::gate::{Gate, Route};
use super::rate_limit::network_of;
use super::rotation::Rotation;
use crate::log;
use crate::net::control::Dismissal;
use crate::net::{MAX_CHAT, socket, tidy};
use crate::sim::{PlayerId, TICKS_PER_SECOND};

const HELP: &str = "\
list                  the people in the game, each with a number
kick WHO [REASON]     WHO is a number, or a name, in \"quotes\" if it has spaces
ban WHO [REASON]      the same, and keeps their address out. WHO may be an address
unban ADDRESS
bans
say TEXT
map NAME              goes on to that map now
maps
stop";

#[derive(Clone, Debug, PartialEq)]
pub enum Order {
    Help,
    List,
    Kick { who: String, reason: String },
    Ban { who: String, reason: String },
    Unban(IpAddr),
    Bans,
    Say(String),
    Map(String),
    Maps,
    Stop,
}

/// What an order that was carried out came to.
#[derive(Default)]
pub struct Outcome {
    pub text: String,
    /// With its note, for the file of bans.
    pub banned: Option<(IpAddr, String)>,
}

/// The first word, which may be in quotes, and the rest.
fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    let quoted = text.strip_prefix(['"', '“']).and_then(|rest| rest.split_once(['"', '”']));
    let (word, rest) = quoted.or(text.split_once(char::is_whitespace)).unwrap_or((text, ""));
    (word, rest.trim())
}

/// With or without a port, as `list` shows it.
fn address_in(text: &str) -> Option<IpAddr> {
    text.parse().or(text.parse().map(|with_port: SocketAddr| with_port.ip())).ok()
}

impl Order {
    pub fn parse(line: &str) -> Result<Self, String> {
        let (verb, rest) = first_word(line);
        let verb = verb.to_lowercase();
        let (who, reason) = first_word(rest);
        let reason = tidy(reason, MAX_CHAT);
        let usage = HELP.lines().find(|line| first_word(line).0 == verb);
        Ok(match (verb.as_str(), rest.is_empty()) {
            ("help", _) => Self::Help,
            ("list", true) => Self::List,
            ("kick", false) => Self::Kick { who: who.into(), reason },
            ("ban", false) => Self::Ban { who: who.into(), reason },
            ("unban", false) => {
                Self::Unban(address_in(rest).ok_or(format!("{rest:?} is not one address"))?)
            }
            ("bans", true) => Self::Bans,
            ("say", false) => Self::Say(tidy(rest, MAX_CHAT)),
            ("map", false) => Self::Map(rest.trim_matches('"').into()),
            ("maps", true) => Self::Maps,
            ("stop", true) => Self::Stop,
            _ if let Some(usage) = usage => {
                return Err(format!("write it as: {}", usage.split("  ").next().unwrap_or(usage)));
            }
            _ => return Err(format!("there is no command {verb:?}. `help` lists them")),
        })
    }

    /// On the tick's thread, so it waits for nothing.
    pub(super) fn carry_out(
        self,
        now: Duration,
        (server, gate, rotation): (&mut Server, &mut Gate, &mut Rotation),
    ) -> Result<Outcome, String> {
        let mut banned = None;
        let text = match self {
            Self::Help => HELP.into(),
            Self::List => list(server),
            Self::Kick { who, reason } => {
                let peer = &server.peers[&find(server, &who)?];
                let text = format!("Kicked {}", peer.name);
                let session = peer.route.session;
                let why = ("was kicked", told("kicked", &reason));
                gate.dismiss(server, now, |route| route.session == session, why);
                text
            }
            Self::Ban { who, reason } => {
                let (address, name) = match address_in(&who) {
                    Some(address) => (address, String::new()),
                    None => {
                        let peer = &server.peers[&find(server, &who)?];
                        (peer.route.remote.ip(), peer.name.clone())
                    }
                };
                let address = network_of(address);
                let note = [name, reason.clone()].join(" ");
                gate.policy.bans.add(address, &note);
                let is_there = |route: &Route| network_of(route.remote.ip()) == address;
                gate.dismiss(server, now, is_there, ("was banned", told("banned", &reason)));
                banned = Some((address, note));
                format!("Banned {address}")
            }
            Self::Unban(address) if gate.policy.bans.remove(address) => {
                format!("Unbanned {address}")
            }
            Self::Unban(address) => return Err(format!("{address} is not banned")),
            Self::Bans => match gate.policy.bans.lines() {
                lines if lines.is_empty() => "Nobody is banned".into(),
                lines => lines.trim_end().into(),
            },
            Self::Say(text) => {
                server.announce(&format!("Server: {text}"));
                log::event(
                    "announced",
                    format_args!("The server said: {text}"),
                    json!({"text": text}),
                );
                "Said".into()
            }
            Self::Map(name) => {
                let text = format!("Going on to {name}");
                rotation.go_to(name);
                text
            }
            Self::Maps => server.level.name.clone(),
            Self::Stop => "Stopping".into(),
        };
        Ok(Outcome { text, banned })
    }
}

fn told(what: &str, reason: &str) -> Dismissal {
    Dismissal::Refused(match reason {
        "" => format!("you were {what}."),
        _ => format!("you were {what}: {reason}"),
    })
}

/// A number comes before a name, since a player chooses their name.
fn find(server: &Server, who: &str) -> Result<PlayerId, String> {
    let people = || server.peers.iter();
    let numbered = people().find(|(id, _)| (u16::from(**id) + 1).to_string() == who);
    let named = people().filter(|(_, peer)| peer.name.to_lowercase() == who.to_lowercase());
    match (numbered, &Vec::from_iter(named)[..]) {
        (Some((id, _)), _) | (None, &[(id, _)]) => Ok(*id),
        (None, []) => Err(format!("nobody is {who:?}. `list` shows each player's number")),
        (None, _) => Err(format!("several are called {who:?}. `list` shows their numbers")),
    }
}

/// Names come last, so that none can pass for another column.
fn list(server: &Server) -> String {
    let mut text = format!(
        "{} of {} seats have people, and {} have bots, on {}",
        server.peers.len(),
        server.max_players,
        server.bots.count(),
        server.level.name
    );
    for (id, peer) in &server.peers {
        let number = u16::from(*id) + 1;
        let address = socket::canonical(peer.route.remote).to_string();
        let ping = peer.round_trip * 1000.0 / TICKS_PER_SECOND as f32;
        let team = server.game.team_of(*id).map_or("-", |team| team.name());
        write!(text, "\n{number:>2}  {address:<21} {ping:>4.0} ms  {team:<4}  {}", peer.name).ok();
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_order_is_read_as_people_type_it() {
        let kick =
            |who: &str, reason: &str| Ok(Order::Kick { who: who.into(), reason: reason.into() });
        assert_eq!(Order::parse("  KICK\t3 \r"), kick("3", ""));
        assert_eq!(Order::parse("kick \"Bot 1\" too  good"), kick("Bot 1", "too  good"));
        assert_eq!(Order::parse("kick “Bot 1”"), kick("Bot 1", ""));
        assert_eq!(Order::parse("map \"two words\""), Ok(Order::Map("two words".into())));
        assert_eq!(Order::parse("kick"), Err("write it as: kick WHO [REASON]".into()));
        assert_eq!(Order::parse("stop it"), Err("write it as: stop".into()));
        assert!(Order::parse("quit").unwrap_err().contains("`help`"));
    }
}
