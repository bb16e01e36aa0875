//! Times a lone bot from each spawn to each goal.

use rayon::prelude::*;
use schemas::navigation::{Flaw, Goal, Subject};
use simulation::brain::{Brain, Destination, Progress, Skill};
use simulation::game::{pickups, spawning};
use simulation::sim::{DT, PlayerInput, Scratch, TICKS_PER_SECOND};

use super::{Start, Time, name_of, rounded};
use crate::{Cancelled, Watch};

/// The most runs. A level with more pairs has its first spawns timed.
const MOST_RUNS: usize = 1024;
/// A run is given up after so many ticks.
const LONGEST: u32 = 240 * TICKS_PER_SECOND;
/// Or once the bot has had no route for so many.
const LOST: u32 = 3 * TICKS_PER_SECOND;

pub fn times(start: &Start<'_>, watch: Watch<'_>) -> Result<Vec<Time>, Cancelled> {
    let goals = start.nav.view().ways.goals.iter().zip(0..);
    let flaws = start.nav.archive().flaws();
    // One that is out of reach and no flaw, such as a deadly volume under the level, is meant to be.
    let is_meant = |goal: &Goal| {
        let names_it =
            |flaw: &Flaw| matches!(flaw, Flaw::Unreachable { what, .. } if *what == goal.what);
        !matches!(goal.what, Subject::Spawn(_)) && (goal.is_reachable || flaws.iter().any(names_it))
    };
    let goals = Vec::from_iter(goals.filter(|(goal, _)| is_meant(goal)));
    let spawns = 0..start.map.setup.spawns.len() as u32;
    let pairs = spawns.flat_map(|spawn| goals.iter().map(move |goal| (spawn, *goal)));
    let pairs = Vec::from_iter(pairs.take(MOST_RUNS));
    let times = pairs.into_par_iter().map(|(spawn, (goal, index))| {
        let time = || Time {
            spawn: name_of(start.map, Subject::Spawn(spawn)).to_owned(),
            goal: name_of(start.map, goal.what).to_owned(),
            seconds: goal.is_reachable.then(|| time_to(start, spawn, index).map(rounded)).flatten(),
        };
        watch(0.0).then(time).ok_or(Cancelled)
    });
    times.collect()
}

/// The seconds that a bot takes from a spawn until the game has it touch one of the navigation's
/// goals. No guard is in its way.
pub fn time_to(start: &Start<'_>, spawn: u32, goal: u32) -> Option<f32> {
    let Start { map, nav, mut game, mut state } = start.clone();
    state.players.clear();
    state.minds.clear();
    let player =
        spawning::at_spawn(game.tuning(), state.collision_world(map), &Default::default(), spawn);
    state.players.insert(0, player);
    let mut brain = Brain::new(0, Skill::Hard, 0);
    brain.fights = false;
    brain.order(Some(Destination::Goal(goal)));
    let what = nav.view().ways.goals[goal as usize].what;
    let mut scratch = Scratch::default();
    let mut lost = 0;
    for tick in 1..LONGEST {
        let scene = game.scene(map, &state);
        let command = brain.think(&game.situation(map, &state, &scene), &state.players[&0]);
        game.tick(
            map,
            &mut state,
            &[PlayerInput { player: 0, command, targets: None }],
            &[],
            &mut scratch,
        );
        let own = &state.players[&0];
        let is_touched = match what {
            Subject::Pickup(at) => pickups::reaches(
                own,
                &map.setup.logic.pickups[at as usize],
                game.tuning().pickup_reach,
            ),
            Subject::Sensor(node) => state.cells[node as usize].on,
            Subject::Spawn(at) => {
                own.feet.distance(map.setup.spawns[at as usize].position.into()) < 1.0
            }
            Subject::Patrol(_) => false,
        };
        let is_over = matches!(brain.progress(), Progress::NoRoute | Progress::Arrived);
        lost += u32::from(is_over);
        if is_touched {
            return Some(tick as f32 * DT);
        } else if lost > LOST || !own.is_alive() {
            break;
        }
    }
    None
}
