//! Eight bots at once, where they get in each other's way and in that of what moves.

use std::f32::consts::PI;

use glam::{Quat, Vec3};
use navigation::playtest::{self, Options};
use schemas::Bounds;
use schemas::logic::{Mover, Sense};
use simulation::brain::Skill;
use testbed::{Builder, sliding, swinging};

use crate::navigated;
use crate::routes::{button, chasm, ledge, wall};

/// In eight matches of two minutes no bot is stuck, and a lone one gets to every goal.
#[track_caller]
fn assert_flows(world: Builder) {
    let (map, nav) = navigated(world);
    for seed in 0..8 {
        let options = Options { bots: 8, seconds: 120, seed, skill: Skill::Normal };
        let report = playtest::run(&map, &nav, options, &|_| true).unwrap();
        assert!(report.stuck.is_empty(), "seed {seed}");
        assert!(report.times.iter().all(|time| time.seconds.is_some()));
    }
}

#[test]
fn a_lift_with_one_button_beside_it_is_shared() {
    let deck = Bounds { min: [-1.0, 2.0, 0.0], max: [1.0, 4.0, 0.1] };
    let path = Mover { wait: 180, ..sliding(Vec3::Z * 4.9, 180) };
    assert_flows(button(ledge(5.0), Sense::Used, [1.3, 3.95, 1.3]).follower(deck, path, 0));
}

#[test]
fn a_door_that_swings_toward_them_is_let_open() {
    let leaf = Bounds { min: [-0.45, 4.0, 0.0], max: [0.71, 4.1, 2.2] };
    let turn = Quat::from_rotation_z(-PI / 2.0);
    let path = Mover { wait: 120, ..swinging(Vec3::new(-0.45, 4.0, 0.0), turn, 60) };
    let mat = wall(1.2, 2.2).sensor(Sense::Occupied, [-1.0, 2.6, 0.0], [1.2, 5.6, 2.0]);
    assert_flows(mat.follower(leaf, path.clone(), 0));
    let handle = wall(1.2, 2.2).sensor(Sense::Used, [-0.4, 3.9, 0.0], [0.7, 4.2, 2.0]);
    assert_flows(handle.follower(leaf, path, 0));
}

#[test]
fn a_slow_drawbridge_is_crossed_only_when_it_is_down() {
    let raised = Bounds { min: [-1.0, 11.9, 0.0], max: [1.0, 12.1, 8.0] };
    let turn = Quat::from_rotation_x(PI / 2.0);
    let path = Mover { wait: 300, ..swinging(Vec3::Y * 12.0, turn, 180) };
    let mat = chasm(8.0).sensor(Sense::Entered, [-1.0, 2.0, 0.0], [1.0, 3.5, 2.0]);
    assert_flows(mat.follower(raised, path, 0));
}
