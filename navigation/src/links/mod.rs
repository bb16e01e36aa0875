//! Finds links. Each is guessed from the ground, and kept only if a [trial](crate::trial) bears it out.

pub mod explorer;
pub mod jumps;
pub mod ladders;
pub mod local;
mod rides;
mod squeezes;
mod triggers;

use rayon::prelude::*;
use schemas::navigation::{Goal, Link};

use crate::trial::Trial;

/// Those of ladders, platforms, jump pads and teleports. They are few, so they are not remembered.
pub fn special(trial: Trial<'_>, goals: &[Goal]) -> Vec<Link> {
    let level = trial.level;
    let ladders = level.map.ladders().par_iter().flat_map_iter(|it| ladders::find(trial, it));
    let rides =
        (0..level.mobiles.len() as u32).into_par_iter().flat_map_iter(|it| rides::find(trial, it));
    let triggers = goals.par_iter().flat_map_iter(|goal| triggers::find(trial, goal));
    ladders.chain(rides).chain(triggers).collect()
}
