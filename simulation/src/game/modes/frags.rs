//! A point for each enemy killed, and one less for oneself or an ally.

use schemas::sections::Mode;

use crate::game::systems::{Game, Level, LevelError, System};

pub struct Frags {
    counts_for_teams: bool,
}

impl System for Frags {
    type State = ();
    type Event = ();

    fn new(level: &Level<'_>) -> Result<Self, LevelError> {
        Ok(Self { counts_for_teams: level.mode == Some(Mode::TeamDeathmatch) })
    }

    fn tick(&self, (): &mut (), game: &mut Game<'_, ()>) {
        let view = game.view();
        for kill in game.kills() {
            let killer = kill.killer.and_then(|id| view.player(id));
            let Some((killer, victim)) = killer.zip(view.player(kill.victim)) else { continue };
            let is_own =
                killer.id == victim.id || killer.team.is_some() && killer.team == victim.team;
            let points = if is_own { -1 } else { 1 };
            game.score_player(killer.id, points);
            if let Some(team) = killer.team.filter(|_| self.counts_for_teams) {
                game.score_team(team, points);
            }
        }
    }
}
