//! What a client has been told and has predicted, until it is asked for.

use std::collections::VecDeque;

use glam::Vec3;

use crate::game::News;
use crate::net::news;
use crate::net::records::{Kind, Notice};
use crate::net::snapshot::Snapshot;
use crate::sim::PlayerId;

const MOST_WAITING: usize = 256;
/// How many of its own bursts it remembers having predicted.
const MOST_REMEMBERED: usize = 64;
/// A burst that the server has this near to where it was predicted is not shown again. In metres.
const SAME_PLACE: f32 = 1.0;

#[derive(Default)]
pub struct Notices {
    pub notices: VecDeque<Notice>,
    pub news: VecDeque<News>,
    /// The number of the next reliable one.
    next: u16,
    predicted_bursts: VecDeque<(Option<u8>, Vec3)>,
}

impl Notices {
    /// Takes what is new in a whole snapshot.
    pub fn read(&mut self, snapshot: &Snapshot, own: PlayerId) {
        let numbered = snapshot
            .within(Kind::Notice.keys())
            .iter()
            .map(|(key, record)| ((*key as u16).wrapping_sub(self.next) as i16, record));
        let mut new: Vec<_> = numbered.filter(|(ahead, _)| *ahead >= 0).collect();
        new.sort_by_key(|(ahead, _)| *ahead);
        self.next = self.next.wrapping_add(new.last().map_or(0, |(ahead, _)| *ahead as u16 + 1));
        let effects = snapshot.within(Kind::Effect.keys()).iter().map(|(_, record)| record);
        for record in new.into_iter().map(|(_, record)| record).chain(effects) {
            self.notices.extend(Notice::read(record));
            if let Some(news) = news::read(record).filter(|it| !self.was_predicted(it, own)) {
                self.news.push_back(news);
            }
        }
        self.trim();
    }

    fn was_predicted(&mut self, news: &News, own: PlayerId) -> bool {
        let News::Burst { owner, serial, at, .. } = *news else { return false };
        let is_same = |(other, place): &(Option<u8>, Vec3)| {
            owner == own && *other == serial && place.distance(at.into()) < SAME_PLACE
        };
        let found = self.predicted_bursts.iter().position(is_same);
        found.and_then(|at| self.predicted_bursts.remove(at)).is_some()
    }

    /// Takes the player's own shots and bursts from a tick that it has just predicted.
    pub fn predict(&mut self, news: &[News]) {
        for news in news {
            match *news {
                News::Fired { .. } => {}
                News::Burst { serial, at, .. } => {
                    self.predicted_bursts.push_back((serial, at.into()))
                }
                _ => continue,
            }
            self.news.push_back(news.clone());
        }
        self.trim();
    }

    fn trim(&mut self) {
        keep_last(&mut self.notices, MOST_WAITING);
        keep_last(&mut self.news, MOST_WAITING);
        keep_last(&mut self.predicted_bursts, MOST_REMEMBERED);
    }
}

fn keep_last<T>(queue: &mut VecDeque<T>, most: usize) {
    queue.drain(..queue.len().saturating_sub(most));
}
