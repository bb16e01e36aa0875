//! The game's behaviour, on worlds that are built in code.

mod bodies;
mod bots;
mod brains;
mod constraints;
mod control_points;
mod crowds;
mod determinism;
mod editing;
mod fetching;
mod flags;
mod health;
mod hostile;
mod joining;
mod keyframes;
mod kinematics;
mod ladders;
mod matches;
mod mazes;
mod movers;
mod prediction;
mod pushing;
mod ragdolls;
mod random_rooms;
mod rejoining;
mod renaming;
mod rigs;
mod routes;
mod scripts;
mod sealing;
mod shooting;
mod snapshots;
mod stacks;
mod swimming;
mod systems;
mod teams;
mod tuning;
mod walking;
mod weapons;

use std::sync::Arc;

use simulation::nav::NavMesh;
use simulation::sim::Map;

use runtime::sim::{Buttons, Command};
use testbed::lan::{self, FAR, Lan};

const NONE: Buttons = Buttons(0);
const AHEAD: Command = Command { yaw: 0, pitch: 0, forward: 127, right: 0, buttons: NONE };

fn pressing(buttons: Buttons) -> Command {
    Command { buttons, ..Command::default() }
}

#[track_caller]
fn assert_near(found: f32, wanted: f32, within: f32) {
    assert!((found - wanted).abs() <= within, "{found} is not within {within} of {wanted}");
}

fn most(values: impl IntoIterator<Item = f32>) -> f32 {
    values.into_iter().fold(f32::MIN, f32::max)
}

/// A world's map, with its navigation baked.
fn navigated(world: testbed::Builder) -> (Arc<Map>, Arc<NavMesh>) {
    let map = world.map();
    let built = navigation::build(&map, Default::default(), &|_| true).unwrap();
    let nav = NavMesh::new(schemas::Archive::new(&built.navigation).unwrap(), &map);
    (Arc::new(map), Arc::new(nav))
}

/// One player at 150 ms, once it has joined.
fn alone(world: testbed::Builder) -> Lan {
    let mut lan = Lan::new(lan::level(world), 8);
    lan.join(FAR);
    lan.run(1.0);
    lan
}

fn corrections(lan: &Lan) -> u64 {
    lan.seats[0].client.stats.corrections
}
