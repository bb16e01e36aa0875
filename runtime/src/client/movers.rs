//! The movers' progress as a client has it: in the past, and as predicted.

use super::timeline::Timeline;
use crate::sim::{Map, State};

/// Each mover's progress along its path at `time`.
pub fn past(map: &Map, timeline: &Timeline, time: f64) -> Vec<f32> {
    let share = |(mover, owner): (usize, &Option<usize>)| {
        let travelled = owner.map_or(0.0, |node| timeline.travelled(node as u16, time));
        clamped(map, mover, travelled / map.setup.logic.movers[mover].ticks as f32)
    };
    map.owners.iter().enumerate().map(share).collect()
}

/// The nearest progress that the mover can have.
pub fn clamped(map: &Map, mover: usize, share: f32) -> f32 {
    share.clamp(0.0, (map.longest_travel(mover) / map.setup.logic.movers[mover].ticks) as f32)
}

/// Each mover's progress at the fraction `between` of the way from one of `states` to the other.
pub fn predicted(map: &Map, states: [&State; 2], between: f32) -> Vec<f32> {
    let [from, to] = states.map(|state| state.collision_world(map).shares());
    from.into_iter().zip(to).map(|(from, to)| from + (to - from) * between).collect()
}
