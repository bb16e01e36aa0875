//! Routes what the game reports beyond its events, and keeps the results of matches.

use std::collections::BTreeMap;

use glam::Vec3;
use schemas::sections::Team;
use serde::Serialize;

use super::events::{Effect, SHOT_CARRIES};
use super::{MOST_WAITING, Server};
use crate::game::{News, Winner};
use crate::net::{MAX_CHAT, news, tidy};
use crate::sim::PlayerId;

/// Scripts announce at most once in so many ticks, on average.
const ANNOUNCEMENT_TICKS: u64 = 30;
const ANNOUNCEMENT_BURST: u64 = 8;
/// Of more results, the oldest are forgotten.
const MOST_RESULTS: usize = 10_000;

/// A match that has ended, as `--stats` lists it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MatchResult {
    pub map: String,
    pub mode: &'static str,
    /// A team's name, or a player's. A draw has none.
    pub winner: Option<String>,
    /// By team, or else by player.
    pub scores: BTreeMap<String, i32>,
}

impl Server {
    pub(super) fn spread_news(&mut self, effects: &mut Vec<Effect>) {
        for news in std::mem::take(&mut self.game.news) {
            let mut show = |at: [f32; 3], except| {
                let (record, at) = (news::record(&news), Vec3::from(at));
                effects.push(Effect { record, at, carries: SHOT_CARRIES, except, is_vital: true });
            };
            match news {
                News::Fired { shooter, eye, .. } => show(eye, Some(shooter)),
                News::Burst { at, .. } => show(at, None),
                News::Hurt { victim, by, .. } => {
                    self.send_news(&news, |id| id == victim || Some(id) == by);
                }
                News::Took { player, .. } => self.send_news(&news, |id| id == player),
                News::Announced(_) if !self.may_announce() => {}
                News::Stopped(why) => {
                    self.send_news(&News::Stopped(tidy(&why, MAX_CHAT)), |_| true);
                    self.note(why);
                }
                News::MatchEnded => self.keep_result(),
                _ => self.send_news(&news, |_| true),
            }
        }
    }

    pub(super) fn send_news(&mut self, news: &News, is_for: impl Fn(PlayerId) -> bool) {
        let record = news::record(news);
        for (_, peer) in self.peers.iter_mut().filter(|(id, _)| is_for(**id)) {
            peer.notify(record.clone());
        }
    }

    fn may_announce(&mut self) -> bool {
        self.announcement_limit.try_spend(self.state.tick, ANNOUNCEMENT_TICKS, ANNOUNCEMENT_BURST)
    }

    /// A line for the log that no [`Report`](super::Report) can hold.
    fn note(&mut self, line: String) {
        if self.notes.len() < MOST_WAITING {
            self.notes.push_back(tidy(&line, usize::MAX));
        }
    }

    #[doc(hidden)]
    pub fn poll_note(&mut self) -> Option<String> {
        self.notes.pop_front()
    }

    /// Those of the matches that have ended, oldest first.
    #[doc(hidden)]
    pub fn results(&self) -> impl Iterator<Item = &MatchResult> {
        self.results.iter()
    }

    fn keep_result(&mut self) {
        let Some(rules) = self.game.match_rules() else { return };
        let common = &self.game.common;
        let mut names: BTreeMap<PlayerId, String> = BTreeMap::new();
        for id in common.roster.keys() {
            let name = self.peers.get(id).map(|peer| &*peer.name).or(self.bots.name_of(*id));
            let name = name.unwrap_or("Somebody");
            let is_taken = names.values().any(|other| other == name);
            names.insert(*id, if is_taken { format!("{name} ({})", id + 1) } else { name.into() });
        }
        let scores = if rules.mode.has_teams() {
            Team::BOTH.map(|it| (it.name().to_owned(), common.standing.scores[it as usize])).into()
        } else {
            common.roster.iter().map(|(id, member)| (names[id].clone(), member.score)).collect()
        };
        let winner = common.standing.winner.and_then(|winner| match winner {
            Winner::Team(team) => Some(team.name().to_owned()),
            Winner::Player(id) => names.remove(&id),
            _ => None,
        });
        let result =
            MatchResult { map: self.level.name.clone(), mode: rules.mode.word(), winner, scores };

        let scores = result.scores.iter().map(|(side, score)| format!("{side} {score}"));
        let outcome =
            result.winner.as_ref().map_or("It is a draw".into(), |it| format!("{it} won"));
        self.note(format!("The match is over. {outcome}: {}", Vec::from_iter(scores).join(", ")));
        if self.results.len() == MOST_RESULTS {
            self.results.pop_front();
        }
        self.results.push_back(result);
    }
}
