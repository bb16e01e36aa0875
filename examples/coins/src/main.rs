//! Coin Rush: collect coins, and bring them to your team's bank before somebody shoots you.

use std::collections::BTreeMap;

use runtime::gameplay::{
    self, Announcement, Display, Entity, Game, Goal, Level, LevelError, Marker, Participant,
    PlayerId, System, Systems, Team, Vec3, View,
};
use serde::{Deserialize, Serialize};

/// The ticks until a coin is back.
const AWAY: u16 = 15 * 60;
/// A bot goes to its bank with so much.
const ENOUGH: i32 = 3;

// The components that `game.toml` declares.
#[derive(Deserialize)]
struct Coin {
    value: i32,
}

#[derive(Deserialize)]
struct Bank {
    team: Team,
}

struct CoinRush {
    coins: Vec<Entity<Coin>>,
    banks: Vec<Entity<Bank>>,
}

#[derive(Default, Serialize, Deserialize)]
struct State {
    /// For each coin that is away, the ticks until it is back.
    away: BTreeMap<usize, u16>,
    purses: BTreeMap<PlayerId, i32>,
}

#[derive(Serialize, Deserialize)]
struct Banked(PlayerId, i32);

impl CoinRush {
    fn bank_of(&self, player: &Participant) -> Option<&Entity<Bank>> {
        self.banks.iter().find(|bank| Some(bank.component.team) == player.team)
    }
}

impl System for CoinRush {
    type State = State;
    type Event = Banked;

    fn new(level: &Level<'_>) -> Result<Self, LevelError> {
        Ok(Self { coins: level.entities("coin")?, banks: level.entities("bank")? })
    }

    fn tick(&self, state: &mut State, game: &mut Game<'_, Banked>) {
        state.away.retain(|_, ticks| {
            *ticks = ticks.saturating_sub(1);
            *ticks > 0
        });
        state.purses.retain(|id, _| game.player(*id).is_some_and(Participant::is_alive));
        for player in game.view().players() {
            for (at, coin) in self.coins.iter().enumerate() {
                if !state.away.contains_key(&at) && coin.is_touched_by(player) {
                    state.away.insert(at, AWAY);
                    *state.purses.entry(player.id).or_default() += coin.component.value;
                }
            }
            if let Some(bank) = self.bank_of(player).filter(|bank| bank.is_touched_by(player))
                && let Some(purse) = state.purses.remove(&player.id)
            {
                game.score_team(bank.component.team, purse);
                game.score_player(player.id, purse);
                game.emit(Banked(player.id, purse));
            }
        }
    }

    fn show(&self, state: &State, view: &View, display: &mut Display) {
        for (at, coin) in self.coins.iter().enumerate() {
            if state.away.contains_key(&at) {
                display.hide(coin);
            } else {
                display.place(coin, coin.position, view.seconds() * 3.0);
            }
        }
        let Some(viewer) = view.viewer() else { return };
        if let Some((purse, bank)) = state.purses.get(&viewer.id).zip(self.bank_of(viewer)) {
            display.line(format!("You carry {purse}"), viewer.team);
            display.mark(Marker::new(bank.position + Vec3::Z * 2.0, "Bank", viewer.team));
        }
    }

    fn react(&self, Banked(id, purse): Banked, view: &View) -> Option<Announcement> {
        Some(Announcement::new(format!("{} banked {purse}", view.name(id)), view.player(id)?.team))
    }

    fn goal(&self, state: &State, _: &View, bot: &Participant) -> Option<Goal> {
        if state.purses.get(&bot.id).is_some_and(|purse| *purse >= ENOUGH) {
            return Some(Goal::entity(self.bank_of(bot)?).urgent());
        }
        let there = self.coins.iter().enumerate().filter(|(at, _)| !state.away.contains_key(at));
        let nearest = there.min_by_key(|(_, coin)| coin.position.distance(bot.feet) as u32);
        nearest.map(|(_, coin)| Goal::entity(coin))
    }
}

fn main() -> std::process::ExitCode {
    gameplay::main(Systems::new().with::<CoinRush>())
}
