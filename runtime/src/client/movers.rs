//! Chooses the time at which each mover is drawn. A near one is drawn as predicted, since the
//! player may touch it. A far one is drawn in the past, like the players and bodies on it.

use super::timeline::Timeline;
use crate::sim::{Map, PlayerId, State};

/// Within this many metres of the player, a mover is drawn as predicted.
const NEAR: f32 = 4.0;
/// Beyond this many metres, a mover is drawn in the past. In between, the two are blended.
const FAR: f32 = 10.0;

/// Each mover's progress along its path at `time`, from 0 to 1.
pub fn past(map: &Map, timeline: &Timeline, time: f64) -> Vec<f32> {
    let share = |(owner, mover): (&Option<usize>, &schemas::logic::Mover)| {
        let travelled = owner.map_or(0.0, |node| timeline.travelled(node as u16, time));
        (travelled / mover.ticks as f32).min(1.0)
    };
    map.owners.iter().zip(&map.setup.logic.movers).map(share).collect()
}

/// Blends the `shares` of movers near the player toward their predicted progress, which is the
/// fraction `between` of the way from one of `states` to the other.
pub fn bring_forward(
    shares: &mut [f32],
    map: &Map,
    player: PlayerId,
    (states, between): ([&State; 2], f32),
) {
    let [from, to] = states.map(|state| state.collision_world(map));
    let feet = states[1].players[&player].feet;
    for (at, share) in shares.iter_mut().enumerate() {
        let predicted = from.share(at) + (to.share(at) - from.share(at)) * between;
        if predicted != *share {
            let far = ((to.distance(at, feet) - NEAR) / (FAR - NEAR)).clamp(0.0, 1.0);
            *share = predicted + (*share - predicted) * far;
        }
    }
}
