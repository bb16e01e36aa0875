//! What the protocol carries beyond the released records, whose types are frozen.

use std::collections::BTreeMap;

use super::records::{Appearance, Kind, LEVEL, LevelId};
use super::snapshot::{MOST_WORDS, Record, Snapshot};
use super::{MAX_CHAT, tidy};
use crate::game::News;
use crate::replication;
use crate::sim::Player;

/// The first word of a notice that is [`News`]. Those below are a `Notice`'s.
const NEWS_TAG: i32 = 4;
/// The words of an [`Appearance`], which the weapon in hand follows.
const APPEARANCE_WORDS: usize = 7;
/// The words of a [`LevelId`], which the signature of the game's systems follows.
const LEVEL_WORDS: usize = 16;
/// A line of chat that starts with this is for the speaker's team. Nobody can type it.
pub const TEAM_CHAT: char = '\u{1}';

pub fn record(news: &News) -> Record {
    Record::new(&[vec![NEWS_TAG], replication::pack(&news.to_bytes())].concat())
}

pub fn read(record: &Record) -> Option<News> {
    let words = record.as_slice().strip_prefix(&[NEWS_TAG])?;
    let mut news = News::from_bytes(&replication::unpack(words, MOST_WORDS * size_of::<i32>()))?;
    if let News::Announced(text) | News::Stopped(text) | News::TeamChat { text, .. } = &mut news {
        *text = tidy(text, MAX_CHAT);
    }
    Some(news)
}

fn followed_by<const WORDS: usize>(record: &Record, word: i32) -> Record {
    Record::new(&[&record.words::<WORDS>()[..], &[word]].concat())
}

/// The record of another player, who holds that weapon.
pub fn other_record(player: &Player, weapon: u8) -> Record {
    let appearance = Appearance::record(player);
    if weapon == 0 {
        appearance
    } else {
        followed_by::<APPEARANCE_WORDS>(&appearance, weapon.into())
    }
}

pub fn weapon_in(other_record: &Record) -> u8 {
    other_record.word(APPEARANCE_WORDS) as u8
}

pub fn level_record(level: LevelId, signature: i32) -> Record {
    followed_by::<LEVEL_WORDS>(&level.record(), signature)
}

pub fn signature_in(level_record: &Record) -> i32 {
    level_record.word(LEVEL_WORDS)
}

/// The records of the game's own state, by their ids. They follow the level's.
pub fn game_records(snapshot: &Snapshot) -> BTreeMap<u16, &[i32]> {
    let records = snapshot.within(LEVEL + 1..=*Kind::Own.keys().end());
    records.iter().map(|(key, record)| (*key as u16, record.as_slice())).collect()
}
