//! What counts toward a score.

use crate::sim::{EntityId, PlayerId, State};

/// A killer who has left the game is not credited.
pub fn count_death(state: &mut State, victim: PlayerId, by: EntityId) {
    state.scores.entry(victim).or_default().deaths += 1;
    if let EntityId::Player(killer) = by
        && state.players.contains_key(&killer)
    {
        state.scores.entry(killer).or_default().kills += 1;
    }
}
