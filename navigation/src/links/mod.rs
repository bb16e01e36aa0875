//! Finds links. Each is guessed from the ground, and kept only if a [trial](crate::trial) bears it out.

pub mod explorer;
pub mod jumps;
pub mod ladders;
pub mod local;
mod rides;
mod squeezes;
mod triggers;

use rayon::prelude::*;
use schemas::navigation::{Goal, Link, Touch, Ways};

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

/// Keeps the links in the order of their polygons, and the approaches that name them right.
pub fn sort(ways: &mut Ways) {
    let mut links = Vec::from_iter(std::mem::take(&mut ways.links).into_iter().zip(0u32..));
    links.sort_by_key(|(link, _)| link.from);
    let mut places = vec![0; links.len()];
    for ((_, old), new) in links.iter().zip(0..) {
        places[*old as usize] = new;
    }
    for approach in ways.goals.iter_mut().flat_map(|goal| &mut goal.approaches) {
        if let Touch::Link(link) = &mut approach.touch {
            *link = places[*link as usize];
        }
    }
    ways.links = links.into_iter().map(|(link, _)| link).collect();
}
