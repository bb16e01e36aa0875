//! Players against bodies.

use std::f32::consts::FRAC_PI_2;

use glam::{Quat, Vec3};
use runtime::sim::{Buttons, Command, EntityId, Event, Footing};
use schemas::player::RADIUS;
use schemas::world::{Body, Shape};
use testbed::{Builder, Game, ME, ball, barrel, body, heading, wooden_crate};

use crate::{AHEAD, assert_near, most};

const AT: [f32; 3] = [0.0, 2.0, 0.4];

#[test]
fn a_crate_slides_ahead_upright() {
    let mut game = Game::new(Builder::flat().bodies([wooden_crate(AT)]));
    let tilts = game
        .watch(AHEAD, 1.5, |game| (game.state.bodies[0].rotation * Vec3::Z).angle_between(Vec3::Z));
    assert!(game.state.bodies[0].position.y > 5.0 && most(tilts) < 0.1);
    let named = |event: &Event| {
        matches!(event, Event::Contact { between: [EntityId::Player(ME), EntityId::Body(0)], .. })
    };
    assert!(game.events.iter().any(named));
}

#[test]
fn the_push_is_500_newtons() {
    // With no friction or damping, 1000 kg gains 0.5 m/s each second.
    let sledge = Body { mass: 1000.0, friction: 0.0, linear_damping: 0.0, ..wooden_crate(AT) };
    let mut game = Game::new(Builder::flat().bodies([sledge]));
    game.hold(AHEAD, 1.0);
    let before = game.state.bodies[0].velocity.y;
    game.hold(AHEAD, 2.0);
    assert_near(game.state.bodies[0].velocity.y - before, 1.0, 0.01);
}

#[test]
fn a_body_too_heavy_to_slide_stops_the_player() {
    // Friction holds 0.5 x 9.81 x the mass: 441 N of 90 kg, and 564 N of 115 kg.
    for (mass, moves) in [(90.0, true), (115.0, false)] {
        let mut game = Game::new(Builder::flat().bodies([Body { mass, ..wooden_crate(AT) }]));
        game.hold(AHEAD, 3.0);
        let y = game.state.bodies[0].position.y;
        assert_eq!(y > 2.1, moves, "{mass} kg is at {y}");
        assert_near(game.me().feet.y, y - 0.4 - RADIUS, 0.05);
    }
}

#[test]
fn a_ball_and_a_lying_barrel_roll_away_and_come_to_rest() {
    for prop in [ball([0.0, 2.0, 0.2]), barrel([0.0, 2.0, 0.39], Quat::from_rotation_y(FRAC_PI_2))]
    {
        let mut game = Game::new(Builder::flat().bodies([prop]));
        assert!(most(game.watch(AHEAD, 1.2, |game| -game.state.bodies[0].spin.x)) > 3.0);
        game.wait(15.0);
        assert!(game.all_asleep() && game.state.bodies[0].position.y > 4.0);
    }
}

#[test]
fn a_stack_topples() {
    let mut game =
        Game::new(Builder::flat().bodies([0.4, 1.2, 2.0].map(|z| wooden_crate([0.0, 2.0, z]))));
    game.hold(heading(0.0, Buttons::SPRINT), 3.0);
    game.wait(3.0);
    assert!(game.state.bodies[2].position.z < 1.3);
}

#[test]
fn bodies_are_jumped_onto_stepped_onto_and_stood_on() {
    let mut game =
        Game::new(Builder::flat().bodies([Body { mass: 500.0, ..wooden_crate([0.0, 0.9, 0.4]) }]));
    game.wait(0.2);
    game.hold(Command { forward: 50, ..heading(0.0, Buttons::JUMP) }, 0.55);
    game.wait(2.0);
    assert_near(game.me().feet.z, 0.8, 0.01);
    assert!(game.me().footing == Footing::Ground && game.all_asleep());

    let pallet = body(
        Shape::Box { half_extents: [2.0, 2.0, 0.15] },
        500.0,
        [0.0, 3.0, 0.15],
        Quat::IDENTITY,
    );
    let mut game = Game::new(Builder::flat().bodies([pallet]));
    game.hold(AHEAD, 0.7);
    assert_near(game.me().feet.z, 0.3, 0.01);
}

#[test]
fn a_body_that_moves_into_the_player_shoves_it_but_not_through_a_wall() {
    let world = Builder::flat().block([-5.0, -3.1, 0.0], [5.0, -3.0, 3.0]);
    let mut game = Game::new(world.bodies([Body { friction: 0.0, ..wooden_crate(AT) }]));
    game.state.bodies[0].velocity.y = -5.0;
    game.wait(0.7);
    assert!(game.me().feet.y < -1.5);
    assert!(most(game.watch(Command::default(), 2.0, |game| -game.me().feet.y)) <= 3.0 - RADIUS);
}

#[test]
fn a_body_that_comes_down_moves_the_player_aside_along_the_ground() {
    let mut game = Game::new(Builder::flat().bodies([wooden_crate([0.05, 0.0, 4.0])]));
    assert!(
        game.watch(Command::default(), 2.0, |game| game.me().feet.z)
            .iter()
            .all(|z| (0.0..0.01).contains(z))
    );
    assert!(game.me().feet.truncate().length() > 0.65);
    assert_near(game.state.bodies[0].position.z, 0.4, 0.01);
}

#[test]
fn a_body_that_moves_under_the_player_does_not_carry_it() {
    let raft = Body {
        friction: 0.0,
        ..body(Shape::Box { half_extents: [3.0, 3.0, 0.2] }, 50.0, [0.0, 0.0, 0.2], Quat::IDENTITY)
    };
    let mut game = Game::new(Builder::flat().bodies([raft]).spawns(&[([0.0, 0.0, 0.41], 0.0)]));
    game.state.bodies[0].velocity.x = 1.0;
    game.wait(2.0);
    assert!(game.state.bodies[0].position.x > 1.8 && game.me().feet.truncate().length() < 0.01);
}
