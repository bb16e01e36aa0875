//! Times a lone bot from each spawn to each goal.

use glam::{Affine3A, Vec3};
use rayon::prelude::*;
use schemas::navigation::{Flaw, Goal, Subject};
use schemas::sections::{Entities, Team};
use simulation::brain::{Brain, Destination, Progress, Skill};
use simulation::game::{Member, Phase, Volume, pickups, spawning};
use simulation::sim::{DT, Scratch, TICKS_PER_SECOND};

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
    let wiring = start.nav.view().wiring;
    let pairs = pairs.filter(|(spawn, (goal, _))| match goal.what {
        Subject::Sensor(node) => wiring.serves(node as u16, start.team_at(*spawn)),
        _ => true,
    });
    let pairs = Vec::from_iter(pairs.take(MOST_RUNS));
    let times = pairs.into_par_iter().map(|(spawn, (goal, index))| {
        let time = || Time {
            spawn: name_of(start.map, Subject::Spawn(spawn)),
            goal: name_of(start.map, goal.what),
            seconds: goal.is_reachable.then(|| time_to(start, spawn, index).map(rounded)).flatten(),
        };
        watch(0.0).then(time).ok_or(Cancelled)
    });
    times.collect()
}

/// The seconds that a bot takes from a spawn until the game has it touch one of the navigation's
/// goals. No guard is in its way.
pub fn time_to(start: &Start<'_>, spawn: u32, goal: u32) -> Option<f32> {
    time_from(start, From::Spawn(spawn), start.team_at(spawn), goal)
}

#[derive(Clone, Copy)]
pub enum From {
    Spawn(u32),
    Place(Vec3),
}

/// With no `team`, the bot is of the one whose sensor the goal is.
pub fn time_from(start: &Start<'_>, from: From, team: Option<Team>, goal: u32) -> Option<f32> {
    let Start { map, nav, mut game, mut state } = start.clone();
    let what = nav.view().ways.goals[goal as usize].what;
    state.players.clear();
    state.minds.clear();
    let (collision, nobody) = (state.collision_world(map), &Default::default());
    let player = match from {
        From::Spawn(spawn) => spawning::at_spawn(game.tuning(), collision, nobody, spawn),
        From::Place(feet) => spawning::new_life(game.tuning(), collision, nobody, feet, 0.0),
    };
    state.players.insert(0, player);
    let owner = if let Subject::Sensor(node) = what {
        nav.view().wiring.team_of(node as u16)
    } else {
        None
    };
    if let Some(team) = team.or(owner) {
        game.common.roster.insert(0, Member { team: Some(team), ..Member::default() });
    }
    let entities = map.world.unpacked::<Entities>().unwrap_or_default();
    let mut brain = Brain::new(0, Skill::Hard, 0);
    brain.fights = false;
    brain.order(Some(Destination::Goal(goal)));
    let mut scratch = Scratch::default();
    let mut lost = 0;
    for tick in 1..LONGEST {
        // No match starts or ends under it.
        game.common.standing.phase = Phase::Playing;
        let inputs = game.run_brains(map, &state, [(0, &mut brain)]);
        game.tick(map, &mut state, &inputs, &[], &mut scratch);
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
            Subject::Entity(at) => {
                let volume =
                    Volume::new(Affine3A::from_cols_array(&entities.0[at as usize].volume));
                volume.touches_player(own.feet, own.height())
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
