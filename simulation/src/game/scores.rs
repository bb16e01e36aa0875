//! The count of kills and deaths.

use super::Tick;
use crate::sim::PlayerId;

/// Nobody is credited for itself or an ally, nor after it has left the game.
pub fn count_death(tick: &mut Tick<'_>, victim: PlayerId, killer: Option<PlayerId>) {
    tick.state.scores.entry(victim).or_default().deaths += 1;
    if let Some(killer) = killer.filter(|it| *it != victim && !tick.are_allies(*it, victim))
        && tick.state.players.contains_key(&killer)
    {
        tick.state.scores.entry(killer).or_default().kills += 1;
    }
}
