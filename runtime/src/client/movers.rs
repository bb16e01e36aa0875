//! The movers' progress as a client has it: in the past, and as predicted.

use super::timeline::Timeline;
use crate::sim::{Map, State};

/// Each mover's progress along its path at `time`, from 0 to 1.
pub fn past(map: &Map, timeline: &Timeline, time: f64) -> Vec<f32> {
    let share = |(owner, mover): (&Option<usize>, &schemas::logic::Mover)| {
        let travelled = owner.map_or(0.0, |node| timeline.travelled(node as u16, time));
        (travelled / mover.ticks as f32).min(1.0)
    };
    map.owners.iter().zip(&map.setup.logic.movers).map(share).collect()
}

/// Each mover's progress at the fraction `between` of the way from one of `states` to the other.
pub fn predicted(map: &Map, states: [&State; 2], between: f32) -> Vec<f32> {
    let [from, to] = states.map(|state| state.collision_world(map).shares());
    from.into_iter().zip(to).map(|(from, to)| from + (to - from) * between).collect()
}
