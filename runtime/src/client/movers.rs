//! When each door and lift is drawn. One within reach is drawn as predicted, since the player may
//! meet it. One far off is drawn in the past, with the players and the bodies that it carries.

use super::timeline::Timeline;
use crate::sim::{Map, PlayerId, State};

/// From the player to a mover, in metres. In between, it passes from one time to the other.
const NEAR: f32 = 4.0;
const FAR: f32 = 10.0;

/// How far along its way each was at `time`.
pub fn past(map: &Map, timeline: &Timeline, time: f64) -> Vec<f32> {
    let share = |(owner, mover): (&Option<usize>, &schemas::logic::Mover)| {
        let travelled = owner.map_or(0.0, |node| timeline.travelled(node as u16, time));
        (travelled / mover.ticks as f32).min(1.0)
    };
    map.owners.iter().zip(&map.setup.logic.movers).map(share).collect()
}

/// Moves the `shares` of those near the player to where they are, `between` two predicted states.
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
