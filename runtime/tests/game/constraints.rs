//! Each kind of constraint replays and is predicted exactly. `tests/test_constraints.py` holds
//! them to arithmetic, and to Blender.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};
use runtime::sim::Command;
use schemas::Bounds;
use schemas::motion::Carrier;
use schemas::sections::Freedom;
use testbed::lan::{self, Lan, POOR};
use testbed::motion::Action;
use testbed::{Builder, Game, cube};

use crate::{AHEAD, assert_near};

const LOCKED: Freedom = Freedom::LOCKED;
const FREE: Freedom = Freedom::FREE;
const LIMITED: Freedom = Freedom { limits: [-0.5, 0.8], ..LOCKED };
const SPRUNG: Freedom = Freedom { stiffness: 200.0, damping: 5.0, ..FREE };
const DRIVEN: Freedom = Freedom { speed: 1.5, strength: 100.0, ..FREE };

const KINDS: [(&str, [Freedom; 6]); 8] = [
    ("fixed", [LOCKED; 6]),
    ("point", [LOCKED, LOCKED, LOCKED, FREE, FREE, FREE]),
    ("hinge", [LOCKED, LOCKED, LOCKED, LOCKED, LOCKED, LIMITED]),
    ("slider", [LOCKED, LIMITED, LOCKED, LOCKED, LOCKED, LOCKED]),
    ("piston", [LOCKED, LIMITED, LOCKED, LOCKED, LIMITED, LOCKED]),
    ("generic", [LIMITED; 6]),
    ("spring", [SPRUNG; 6]),
    ("motor", [LOCKED, LOCKED, LOCKED, LOCKED, LOCKED, DRIVEN]),
];

/// Two boxes across the player's way. The first hangs from the map by a point, and the second is
/// joined to it.
fn gate(axes: [Freedom; 6]) -> Builder {
    let boxes = [-0.6, 0.2].map(|x| cube(0.6, 5.0, Vec3::new(x, 3.0, 1.0)));
    let world = Builder::flat().bodies(boxes);
    let world = world.constrained([None, Some(0)], Vec3::new(-0.2, 3.0, 3.0), KINDS[1].1);
    world.constrained([Some(0), Some(1)], Vec3::new(-0.2, 3.0, 1.0), axes)
}

/// It bears the box's weight of 49 N, and not a player's push.
fn brittle_gate() -> Builder {
    let world = Builder::flat().bodies([cube(0.6, 5.0, Vec3::new(0.0, 3.0, 1.0))]);
    let world = world.constrained([None, Some(0)], Vec3::new(0.0, 3.0, 1.0), [LOCKED; 6]);
    world.with_constraint(|it| [it.breaking_force, it.breaking_impulse] = [120.0, 0.5])
}

fn gates() -> impl Iterator<Item = (&'static str, Builder)> {
    KINDS.into_iter().map(|(name, axes)| (name, gate(axes))).chain([("breaking", brittle_gate())])
}

#[test]
fn each_kind_restarts_to_the_bit_from_every_tick() {
    for (name, world) in gates() {
        let mut game = Game::new(world);
        game.assert_restarts(240, |_, tick| if tick < 90 { AHEAD } else { Command::default() });
        let has_moved = |body: &runtime::sim::BodyState| (body.position.y - 3.0).abs() > 0.01;
        assert!(game.state.bodies.iter().any(has_moved), "the {name} was not pushed");
    }
}

#[test]
fn walking_through_each_kind_at_150_ms_is_never_corrected() {
    for (name, world) in gates() {
        let mut lan = Lan::new(lan::level(world), 8);
        lan.join(POOR);
        lan.run(1.5);
        lan.hold(0, AHEAD);
        lan.run(3.0);
        assert!(lan.player(0).feet.y > 2.0);
        assert_eq!(lan.seats[0].client.stats.corrections, 0, "the {name}");
    }
}

#[test]
fn a_constraint_holds_until_it_is_pushed_and_stays_broken_for_a_late_joiner() {
    let mut lan = Lan::new(lan::level(brittle_gate()), 8);
    lan.join(POOR);
    lan.run(2.0);
    assert_near(lan.server.state.bodies[0].position.z, 1.0, 0.01);
    for (command, seconds) in [(AHEAD, 1.0), (Command::default(), 3.0)] {
        lan.hold(0, command);
        lan.run(seconds);
    }
    assert_near(lan.server.state.bodies[0].position.z, 0.3, 0.02);

    lan.server.state.players.get_mut(&0).unwrap().feet.x = 20.0;
    let fallen = lan.server.state.bodies[0].position;
    lan.join(POOR);
    lan.run(1.5);
    lan.seats[1].control = Box::new(move |own| testbed::toward(own, [fallen.x, fallen.y + 0.1]));
    lan.run(3.0);
    assert!(lan.server.state.bodies[0].position.distance(fallen) > 0.1);
    assert_eq!(lan.seats[1].client.stats.corrections, 0);
}

#[test]
fn a_weight_that_is_fixed_to_an_animated_arm_goes_round_with_it() {
    let hub = Bounds::around(Vec3::ZERO, Vec3::splat(0.1));
    let action = Action::new(4.0, |time| (Vec3::Z * 5.0, Quat::from_rotation_z(TAU * time / 4.0)));
    let at = Vec3::new(2.0, 0.0, 5.0);
    let world = Builder::flat().keyed(hub, &action).bodies([cube(0.4, 5.0, at)]);
    let world = world.constrained([None, Some(0)], at, [LOCKED; 6]).with_constraint(|constraint| {
        constraint.sides[0].carrier = Carrier::Node(0).into();
        constraint.sides[0].position = [2.0, 0.0, 0.0];
    });
    let mut game = Game::unattended(world);
    game.assert_restarts(300, |_, _| Command::default());
    assert_near(game.state.bodies[0].position.distance(Vec3::new(0.0, 2.0, 5.0)), 0.0, 0.03);
}
