//! Routes shots, deaths and chat to the clients that should get them.

use glam::Vec3;

use super::{Report, Server};
use crate::game::{News, Speech};
use crate::net::news::TEAM_CHAT;
use crate::net::packet::Chat;
use crate::net::records::{NARRATOR, Notice};
use crate::net::snapshot::Record;
use crate::net::{MAX_CHAT, tidy};
use crate::sim::{Actor, EntityId, Event, PlayerId};

/// How far nearby chat carries, in metres.
pub const EARSHOT: f32 = 20.0;
/// How far the sound of a collision carries, in metres.
const KNOCK_CARRIES: f32 = 25.0;
/// How far a shot carries, in metres.
pub const SHOT_CARRIES: f32 = 150.0;
/// The least speed at which a collision is heard, in metres a second.
const AUDIBLE_SPEED: f32 = 2.0;

/// An unreliable notice of a sound or a visual effect, for the players near it.
pub struct Effect {
    pub record: Record,
    pub at: Vec3,
    pub carries: f32,
    /// A player to leave out, since it gets a reliable notice instead.
    pub except: Option<PlayerId>,
    /// Whether it is sent even in a tick that has its share of effects.
    pub is_vital: bool,
}

impl Server {
    pub(super) fn spread_chat(&mut self, speaker: PlayerId, chat: &Chat) {
        let text = tidy(&chat.text, MAX_CHAT);
        if text.is_empty() {
            return;
        }
        self.report(Report::Said { name: self.peers[&speaker].name.clone(), text: text.clone() });
        let team = self.game.team_of(speaker).filter(|_| chat.text.starts_with(TEAM_CHAT));
        if team.is_some() {
            let mates = Vec::from_iter(
                self.peers.keys().copied().filter(|id| self.game.team_of(*id) == team),
            );
            return self.send_news(&News::TeamChat { speaker, text }, |id| mates.contains(&id));
        }
        self.speech.push(Speech { speaker, text: text.clone() });
        self.tell(speaker, chat.nearby, text);
    }

    /// Tells everybody something from the server's owner.
    pub(super) fn announce(&mut self, text: &str) {
        self.tell(NARRATOR, false, tidy(text, MAX_CHAT));
    }

    fn tell(&mut self, speaker: PlayerId, nearby: bool, text: String) {
        let notice = Notice::Chat { speaker, nearby, text };
        let players = &self.state.players;
        let hears =
            |id: &PlayerId| !nearby || players[id].feet.distance(players[&speaker].feet) <= EARSHOT;
        for (_, peer) in self.peers.iter_mut().filter(|(id, _)| hears(id)) {
            peer.notify(notice.record());
        }
    }

    pub(super) fn spread_events(&mut self, events: &[Event]) -> Vec<Effect> {
        let mut effects = Vec::new();
        for event in events {
            match *event {
                Event::Hit { shooter, target, at, normal } => {
                    let peer = self.peers.get_mut(&shooter);
                    let notice = Notice::Shot {
                        shooter,
                        command: peer
                            .as_ref()
                            .map_or(0, |peer| peer.status.next_command.wrapping_sub(1)),
                        target,
                        at,
                        normal,
                    };
                    if let Some(peer) = peer {
                        peer.notify(notice.record());
                    }
                    let at = self.state.players[&shooter].feet;
                    effects.push(Effect {
                        record: notice.record(),
                        at,
                        carries: SHOT_CARRIES,
                        except: Some(shooter),
                        is_vital: false,
                    });
                }
                Event::Said { speaker } => {
                    let Actor::Character(at) = Actor::of(speaker) else { continue };
                    let text = tidy(&self.state.minds[at].said, MAX_CHAT);
                    self.tell(speaker, true, text);
                }
                Event::Message { node, to } => {
                    let Some(text) = self.game.message(node) else { continue };
                    let notice = Notice::Chat {
                        speaker: NARRATOR,
                        nearby: false,
                        text: tidy(text, MAX_CHAT),
                    };
                    let readers =
                        self.peers.iter_mut().filter(|(id, _)| to.is_none_or(|to| to == **id));
                    for (_, peer) in readers {
                        peer.notify(notice.record());
                    }
                }
                Event::Death { victim, by } => {
                    let notice = Notice::Death { victim, by };
                    for peer in self.peers.values_mut() {
                        peer.notify(notice.record());
                    }
                }
                Event::Contact {
                    between: [EntityId::Map | EntityId::Body(_), EntityId::Body(_)],
                    at,
                    speed,
                } if speed > AUDIBLE_SPEED => {
                    effects.push(Effect {
                        record: Notice::Knock { at, speed }.record(),
                        at,
                        carries: KNOCK_CARRIES,
                        except: None,
                        is_vital: false,
                    });
                }
                _ => {}
            }
        }
        effects
    }
}
