//! The flags that choose how many bots a host adds, and how well they play.

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::Skill;
use crate::net::MAX_PLAYERS;

/// The flags with which a host adds bots of its own.
#[derive(clap::Args, Clone, Copy, Default)]
pub(crate) struct Company {
    /// Fill so many seats with bots. One leaves whenever a person needs its seat
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = clap::value_parser!(u8).range(0..=i64::from(MAX_PLAYERS)))]
    pub bots: u8,
    /// How well bots react and aim
    #[arg(long, default_value = "normal", value_parser = skill_parser())]
    pub skill: Skill,
}

pub(crate) fn skill_parser() -> impl TypedValueParser<Value = Skill> {
    PossibleValuesParser::new(Skill::NAMES).map(|name| Skill::named(&name).unwrap_or_default())
}

impl Company {
    /// At least so many, with one for each bot and one for a person.
    pub fn enough_seats(&self, least: u8) -> u8 {
        least.max(self.bots + 1).min(MAX_PLAYERS)
    }

    /// `--max-players`, which unless it is given grows to seat the bots.
    pub fn seats(&self, max_players: u8, given: &clap::ArgMatches) -> u8 {
        match given.value_source("max_players") {
            Some(clap::parser::ValueSource::DefaultValue) => self.enough_seats(max_players),
            _ => max_players,
        }
    }
}
