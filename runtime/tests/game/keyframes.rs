//! Animated meshes as colliders, by themselves and over the network.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};
use runtime::sim::{Buttons, Command, Footing};
use schemas::Bounds;
use schemas::logic::{Role, Sense};
use schemas::sections::Playback;
use testbed::lan::{self, FAR, Lan, PERFECT, POOR};
use testbed::motion::Action;
use testbed::{Builder, Game, wooden_crate};

use crate::{AHEAD, assert_near, pressing};

const DECK: Bounds = Bounds { min: [-3.0, -3.0, 0.0], max: [3.0, 3.0, 0.2] };

/// From 0 to 1 and back in 4 s.
fn there_and_back(seconds: f32) -> f32 {
    (1.0 - (TAU * seconds / 4.0).cos()) / 2.0
}

/// The spawn is on a deck that goes 1.5 m along X and 3 m up, too gently for its crate to slide.
fn ferry() -> Builder {
    let action = Action::sliding(4.0, |time| Vec3::new(1.5, 0.0, 3.0) * there_and_back(time));
    let world = Builder::flat().keyed(DECK, &action).spawns(&[([0.0, 0.0, 0.21], 0.0)]);
    world.bodies([wooden_crate([0.0, 2.0, 0.6])])
}

/// The spawn is 2 m from the middle of a deck that turns once in 8 s.
fn turntable() -> Builder {
    let action = Action::new(8.0, |time| (Vec3::ZERO, Quat::from_rotation_z(TAU * time / 8.0)));
    Builder::flat().keyed(DECK, &action).spawns(&[([2.0, 0.0, 0.21], 0.0)])
}

#[test]
fn a_deck_carries_a_player_and_a_crate_round_its_loop() {
    let mut game = Game::new(ferry());
    game.wait(0.5);
    for tick in 31..600 {
        game.step(Command::default());
        let deck = Vec3::new(1.5, 0.0, 3.0) * there_and_back(tick as f32 / 60.0);
        assert_eq!(game.me().footing, Footing::Ground, "tick {tick}");
        assert_near(game.me().feet.distance(deck + Vec3::Z * 0.2), 0.0, 0.04);
        assert_near(game.state.bodies[0].position.z, deck.z + 0.6, 0.03);
        assert_near(game.state.bodies[0].position.x, deck.x, 0.03);
    }
}

#[test]
fn a_turntable_takes_a_player_round_with_it() {
    let mut game = Game::new(turntable());
    game.wait(10.0);
    assert_near(game.me().feet.distance(Vec3::new(0.0, 2.0, 0.2)), 0.0, 0.1);
}

#[test]
fn a_ram_pushes_a_player_and_a_sleeping_crate() {
    let ram = Bounds { min: [-4.0, 1.0, 0.0], max: [4.0, 1.5, 3.0] };
    let action = Action::sliding(4.0, |time| Vec3::NEG_Y * 4.0 * there_and_back(time));
    let world = Builder::flat().keyed(ram, &action).bodies([wooden_crate([2.0, -1.0, 0.4])]);
    let mut game = Game::new(world);
    assert!(game.all_asleep());
    game.wait(3.0);
    assert_near(game.me().feet.y, -3.0 - schemas::player::RADIUS, 0.05);
    assert_near(game.state.bodies[0].position.y, -3.4, 0.1);
}

#[test]
fn a_floor_that_is_hidden_holds_nothing() {
    let action = Action::sliding(4.0, |_| Vec3::Z * 3.0).shown_while(|time| time < 2.0);
    let world = Builder::flat().keyed(DECK, &action).spawns(&[([0.0, 0.0, 3.21], 0.0)]);
    let mut game = Game::new(world.bodies([wooden_crate([0.0, 2.0, 3.6])]));
    for (seconds, floor) in [(1.9, 3.2), (1.6, 0.0)] {
        game.wait(seconds);
        assert_near(game.me().feet.z, floor, 0.02);
        assert_near(game.state.bodies[0].position.z, floor + 0.4, 0.02);
    }
}

#[test]
fn a_deck_that_jumps_back_at_the_end_of_its_loop_throws_nothing() {
    let action = Action::sliding(4.0, |time| Vec3::X * 2.0 * time);
    let world = Builder::flat().keyed(DECK, &action).spawns(&[([0.0, 0.0, 0.21], 0.0)]);
    let mut game = Game::new(world.bodies([wooden_crate([0.0, 2.0, 0.6])]));
    game.wait(4.8);
    assert_near(game.me().feet.distance(Vec3::X * 8.0), 0.0, 0.3);
    assert_near(game.state.bodies[0].position.distance(Vec3::new(8.0, 2.0, 0.4)), 0.0, 0.6);
}

#[test]
fn a_ride_restarts_to_the_bit_from_every_tick() {
    let walking =
        |_: &Game, tick: usize| if (100..130).contains(&tick) { AHEAD } else { Command::default() };
    for world in [ferry(), turntable()] {
        Game::new(world).assert_restarts(300, walking);
    }
}

#[test]
fn a_ride_at_150_ms_is_never_corrected_even_after_a_late_join() {
    for (world, wait) in [(ferry(), 0.0), (turntable(), 0.0), (turntable(), 13.3)] {
        let mut lan = Lan::new(lan::level(world), 8);
        lan.run(wait);
        lan.join(POOR);
        // The server runs the player by itself until its first commands arrive.
        lan.run(1.5);
        let before = (lan.seats[0].client.stats.corrections, lan.player(0).feet);
        lan.run(6.0);
        assert_eq!(lan.seats[0].client.stats.corrections, before.0, "joining after {wait} s");
        assert!(lan.player(0).feet.distance(before.1) > 0.5 && lan.player(0).feet.z > 0.15);
    }
}

#[test]
fn a_rider_is_drawn_on_the_deck_by_itself_and_by_another() {
    let mut lan = Lan::new(lan::level(turntable()), 8);
    lan.join(FAR);
    lan.join(FAR);
    lan.run(2.0);
    lan.server.state.players.get_mut(&1).unwrap().feet = Vec3::new(10.0, 0.0, 0.0);
    lan.run(1.0);
    let on_deck =
        |feet: Vec3, ticks: f64| Quat::from_rotation_z(-TAU * ticks as f32 / 480.0) * feet;
    let place = on_deck(lan.player(0).feet, lan.server.state.tick as f64);
    for _ in 0..120 {
        lan.tick();
        for seat in 0..2 {
            let client = &mut lan.seats[seat].client;
            let shown = client.interpolated_state(lan.now).unwrap();
            let feet = if seat == 0 { shown.own.feet } else { shown.others[0].appearance.feet };
            assert_near(on_deck(feet, client.take_animated().ticks).distance(place), 0.0, 0.04);
        }
    }
}

#[test]
fn looping_motion_adds_no_bytes_to_a_snapshot() {
    let download = |world: Builder| {
        let mut lan = Lan::new(lan::level(world), 8);
        lan.join(PERFECT);
        lan.run(2.0);
        lan.download(3.0)
    };
    let fan = |world: Builder, at: u8| {
        let place = Vec3::new(10.0, 0.0, f32::from(at));
        world.keyed(DECK, &Action::new(1.0, |time| (place, Quat::from_rotation_z(TAU * time))))
    };
    assert_eq!(download((0..100).fold(Builder::flat(), fan)), download(Builder::flat()));
}

/// A deck ahead of the spawn whose action raises it by 1 m in 1 s, played by a sensor round the spawn.
fn played(sense: Sense, how: Playback) -> Builder {
    let volume = glam::Affine3A::from_scale(Vec3::splat(2.0)).to_cols_array();
    let action = Action::sliding(1.0, |time| Vec3::new(0.0, 10.0, time));
    Builder::flat()
        .node(Role::Sense { sense, volume, mover: None }, &[])
        .played(DECK, &action, how, 0)
}

fn deck_height(game: &Game) -> f32 {
    let collision = game.state.collision_world(&game.map);
    9.8 - collision.ray(Vec3::new(0.0, 10.0, 10.0), Vec3::NEG_Z, 20.0).unwrap().distance
}

fn step_to(game: &mut Game, x: f32) {
    game.state.players.get_mut(&testbed::ME).unwrap().feet.x = x;
}

#[test]
fn an_action_that_plays_once_stays_at_its_end_and_starts_again_with_its_input() {
    let mut game = Game::new(played(Sense::Used, Playback::Once));
    game.wait(0.5);
    assert_near(deck_height(&game), 0.0, 1e-3);
    for _ in 0..2 {
        game.step(pressing(Buttons::USE));
        for (seconds, height) in [(0.5, 0.5), (2.0, 1.0)] {
            game.wait(seconds);
            assert_near(deck_height(&game), height, 0.04);
        }
    }
}

#[test]
fn an_action_goes_round_while_its_input_is_on_and_stops_where_it_is() {
    let mut game = Game::new(played(Sense::Occupied, Playback::WhileOn));
    game.wait(2.25);
    step_to(&mut game, 5.0);
    game.wait(1.5);
    assert_near(deck_height(&game), 0.25, 0.04);
}

#[test]
fn an_action_goes_back_once_its_input_is_off_and_its_wait_is_over() {
    let mut game = Game::new(played(Sense::Occupied, Playback::BackAndForth));
    game.wait(2.0);
    assert_near(deck_height(&game), 1.0, 1e-3);
    step_to(&mut game, 5.0);
    game.wait(0.5 + 0.75);
    assert_near(deck_height(&game), 0.25, 0.04);
}

#[test]
fn a_played_action_is_predicted_and_a_late_joiner_sees_it() {
    let mut lan = Lan::new(lan::level(played(Sense::Used, Playback::Once)), 8);
    lan.join(POOR);
    lan.run(1.0);
    for (command, seconds) in [(pressing(Buttons::USE), 0.1), (Command::default(), 2.0)] {
        lan.hold(0, command);
        lan.run(seconds);
    }
    lan.join(POOR);
    lan.run(2.0);
    for seat in &mut lan.seats {
        assert_eq!(seat.client.interpolated_state(lan.now).unwrap().movers, [1.0]);
        assert_eq!(seat.client.stats.corrections, 0);
    }
}
