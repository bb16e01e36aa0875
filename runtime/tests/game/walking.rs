//! Walking, jumping, crouching, steps, slopes and walls.

use glam::Vec3;
use runtime::sim::player::{
    self, CROUCH_SPEED, GROUND_ACCELERATION, JUMP_HEIGHT, SPRINT_SPEED, WALK_SPEED,
};
use runtime::sim::{self, Buttons, Command, DT, Footing, PlayerInput};
use schemas::player::{CROUCHED_HEIGHT, RADIUS, STEP_HEIGHT};
use testbed::{Builder, Game, ME, heading, wooden_crate};

use crate::{AHEAD, NONE, assert_near, most, pressing};

/// Level up to y = 2, and from there rising by `degrees`.
fn ramp(degrees: f32) -> Builder {
    Builder::default().terrain(40, 2.0, |at| (at.y - 2.0).max(0.0) * degrees.to_radians().tan())
}

#[test]
fn each_gait_reaches_its_speed_at_a_bounded_rate() {
    for (buttons, speed) in
        [(NONE, WALK_SPEED), (Buttons::SPRINT, SPRINT_SPEED), (Buttons::CROUCH, CROUCH_SPEED)]
    {
        let mut game = Game::new(Builder::flat());
        let mut seen = game.watch(heading(0.0, buttons), 1.0, |game| game.me().velocity);
        assert_near(game.me().velocity.y, speed, 1e-3);
        seen.extend(game.watch(heading(180.0, buttons), 1.0, |game| game.me().velocity));
        assert!(
            most(seen.windows(2).map(|pair| pair[0].distance(pair[1])))
                <= GROUND_ACCELERATION * DT + 1e-4
        );
    }
}

#[test]
fn going_diagonally_is_no_faster() {
    let mut game = Game::new(Builder::flat());
    game.hold(Command { right: 127, ..AHEAD }, 1.0);
    assert_near(game.me().velocity.length(), WALK_SPEED, 1e-3);
    assert!(game.me().feet.x > 2.0, "right is +X when facing +Y");
}

#[test]
fn a_player_starts_at_the_marker_facing_its_way() {
    let mut game =
        Game::new(Builder::flat().spawns(&[([3.0, 4.0, 0.0], std::f32::consts::FRAC_PI_2)]));
    game.hold(AHEAD, 1.0);
    assert!(game.me().feet.x < -0.5);
    assert_near(game.me().feet.y, 4.0, 1e-3);
}

#[test]
fn a_jump_reaches_its_height_and_lands() {
    let mut game = Game::new(Builder::flat());
    game.wait(0.2);
    game.step(pressing(Buttons::JUMP));
    assert_near(
        most(game.watch(Command::default(), 1.0, |game| game.me().feet.z)),
        JUMP_HEIGHT,
        0.01,
    );
    assert_eq!(game.me().footing, Footing::Ground);
}

#[test]
fn a_wall_stops_a_sprint_and_turns_a_glancing_one_aside() {
    let mut game = Game::new(Builder::flat().block([-30.0, 5.0, 0.0], [30.0, 5.01, 3.0]));
    game.hold(heading(0.0, Buttons::SPRINT), 2.0);
    assert_near(game.me().feet.y, 5.0 - RADIUS, 0.01);
    game.hold(heading(45.0, NONE), 1.0);
    let before = game.me().feet;
    game.hold(heading(45.0, NONE), 1.0);
    assert!(before.x - game.me().feet.x > 0.9 * WALK_SPEED * 0.707);
    assert_near(game.me().feet.y, 5.0 - RADIUS, 0.01);
}

#[test]
fn a_corner_holds_a_player_still() {
    let mut game = Game::new(
        Builder::flat()
            .block([-9.0, 3.0, 0.0], [9.0, 4.0, 3.0])
            .block([-4.0, -9.0, 0.0], [-3.0, 9.0, 3.0]),
    );
    game.hold(heading(40.0, NONE), 2.0);
    let rest = game.me().feet;
    assert!(
        most(game.watch(heading(40.0, NONE), 1.0, |game| game.me().feet.distance(rest))) < 1e-3
    );
}

#[test]
fn nobody_leaves_the_bounds() {
    let mut game = Game::new(Builder::default().terrain(4, 2.0, |_| 0.0));
    game.hold(heading(30.0, Buttons(Buttons::SPRINT.0 | Buttons::JUMP.0)), 5.0);
    assert_near(game.me().feet.x, RADIUS - 4.0, 0.01);
    assert_near(game.me().feet.y, 4.0 - RADIUS, 0.01);
}

#[test]
fn a_crouching_player_passes_under_a_roof_and_cannot_stand_there() {
    let mut game =
        Game::new(Builder::flat().block([-5.0, 2.0, CROUCHED_HEIGHT + 0.1], [5.0, 6.0, 3.0]));
    game.hold(AHEAD, 1.0);
    assert!(game.me().feet.y < 2.0);
    game.hold(heading(0.0, Buttons::CROUCH), 1.0);
    game.wait(0.5);
    assert!(game.me().crouched && game.me().feet.y > 3.0);
    game.hold(AHEAD, 2.0);
    assert!(!game.me().crouched);
}

#[test]
fn stairs_are_climbed_and_descended_without_a_stall_or_a_hop() {
    let stair = |world: Builder, at: u8| {
        world.block([-2.0, 2.0 + 0.35 * f32::from(at), 0.0], [2.0, 20.0, 0.25 * f32::from(at + 1)])
    };
    let mut game = Game::new((0..10).fold(Builder::flat(), stair));
    game.hold(AHEAD, 0.3);
    let up = game.watch(AHEAD, 1.5, |game| *game.me());
    assert!(up.windows(2).all(|pair| pair[1].feet.y - pair[0].feet.y > 0.9 * WALK_SPEED * DT
        && pair[1].feet.z > pair[0].feet.z - 1e-3));
    assert_near(game.me().feet.z, 2.5, 0.01);
    assert!(
        game.watch(heading(180.0, NONE), 2.0, |game| game.me().footing)
            .iter()
            .all(|footing| *footing == Footing::Ground)
    );
    assert_near(game.me().feet.z, 0.0, 0.01);
}

#[test]
fn a_ledge_above_the_step_height_needs_a_jump() {
    for (height, climbed) in [(STEP_HEIGHT - 0.01, true), (STEP_HEIGHT + 0.05, false)] {
        for buttons in [NONE, Buttons::CROUCH, Buttons::SPRINT] {
            let mut game = Game::new(Builder::flat().block([-5.0, 2.0, 0.0], [5.0, 30.0, height]));
            game.hold(heading(10.0, buttons), 2.0);
            assert_eq!(game.me().feet.y > 2.5, climbed, "{height} m with {buttons:?}");
        }
    }
}

#[test]
fn slopes_up_to_45_degrees_are_walked_smoothly_and_stood_on() {
    for degrees in [10.0, 30.0, 44.0, 45.0] {
        let mut game = Game::new(ramp(degrees));
        game.hold(AHEAD, 0.3);
        let seen = game.watch(heading(15.0, NONE), 3.0, |game| *game.me());
        let steady = |pair: &[sim::Player]| {
            pair[1].footing == Footing::Ground
                && pair[1].feet.y - pair[0].feet.y > 0.95 * WALK_SPEED * DT
                && pair[1].feet.z > pair[0].feet.z - 1e-3
        };
        assert!(seen.windows(2).all(steady), "{degrees}°");
        game.wait(0.5);
        let rest = game.me().feet;
        game.wait(2.0);
        assert_eq!(game.me().feet, rest);
    }
}

#[test]
fn steeper_ground_cannot_be_climbed_and_is_slid_down() {
    for buttons in [Buttons::SPRINT, Buttons::JUMP] {
        let mut game = Game::new(ramp(47.0));
        assert!(most(game.watch(heading(0.0, buttons), 8.0, |game| game.me().feet.z)) < 2.0);
    }
    let mut game = Game::new(ramp(47.0).spawns(&[([0.0, 4.0, 2.5], 0.0)]));
    game.wait(2.0);
    assert_near(game.me().feet.z, 0.0, 0.01);
}

#[test]
fn the_longest_fall_does_not_pass_through_the_ground() {
    let mut game = Game::new(Builder::flat().spawns(&[([0.3, 0.2, 400.0], 0.0)]));
    game.wait(9.5);
    assert_near(game.me().feet.z, 0.0, 0.01);
}

#[test]
fn players_pass_through_each_other() {
    let mut game = Game::new(Builder::flat());
    game.state.join(&game.map, 1);
    game.state.players.get_mut(&1).unwrap().feet.y = 2.0;
    for _ in 0..60 {
        let inputs = [
            PlayerInput { player: ME, command: AHEAD, targets: None },
            PlayerInput { player: 1, ..PlayerInput::default() },
        ];
        sim::tick(&game.map, &mut game.state, &inputs, &mut game.scratch);
    }
    assert!(game.me().feet.y > 4.0 && game.me().feet.x == 0.0);
    assert_eq!(game.state.players[&1].feet.y, 2.0);
}

#[test]
fn a_new_level_keeps_a_player_unless_it_is_now_inside_something() {
    let mut game = Game::new(Builder::flat());
    game.hold(AHEAD, 2.0);
    let before = *game.me();
    game.state.move_to(&game.map, &Builder::flat().block([5.0, 5.0, 0.0], [6.0, 6.0, 3.0]).map());
    assert_eq!((game.me().feet, game.me().yaw), (before.feet, before.yaw));
    game.state
        .move_to(&game.map, &Builder::flat().block([-3.0, 4.0, -1.0], [3.0, 14.0, 6.0]).map());
    assert!(game.me().feet.length() < 0.1);
}

#[test]
fn random_input_on_random_terrain_never_ends_inside_it() {
    for seed in 0..60 {
        let roughness = (seed % 10) as f32 * 0.3;
        let cell = 0.4 + (seed / 10) as f32 * 0.5;
        let bump = |at: glam::Vec2| {
            roughness
                * fastrand::Rng::with_seed(
                    seed ^ u64::from(at.x.to_bits()) << 32 ^ u64::from(at.y.to_bits()),
                )
                .f32()
        };
        let mut random = fastrand::Rng::with_seed(seed);
        let mut place = || {
            (Vec3::new(random.f32(), random.f32(), random.f32()) - Vec3::new(0.5, 0.5, 0.0))
                * Vec3::new(10.0 * cell, 10.0 * cell, 4.0)
        };
        let mut world = Builder::default()
            .terrain(16, cell, bump)
            .spawns(&[([0.0, 0.0, 9.0], 0.0)])
            .water([1.0, -30.0, -1.0], [30.0, 30.0, 2.5]);
        for _ in 0..6 {
            let corner = place();
            world = world.block(corner.into(), (corner + place().abs() / 3.0 + 0.01).into());
        }
        let mut game = Game::new(world.bodies([wooden_crate((place() + Vec3::Z * 7.0).into())]));
        for _ in 0..40 {
            let command = Command {
                yaw: random.u16(..),
                pitch: random.i16(..),
                forward: random.i8(..),
                right: random.i8(..),
                buttons: Buttons(random.u8(..)),
            };
            for _ in 0..random.u8(1..30) {
                game.step(command);
                let me = game.me();
                assert!(sim::Player::from_words(me.to_words()).is_some());
                assert!(
                    player::clearance(game.state.collision_world(&game.map), me.feet, me.height())
                        > -1e-3,
                    "seed {seed}: {me:?}"
                );
                assert!(
                    game.map
                        .world
                        .collision
                        .ray(me.feet + Vec3::Z * RADIUS, Vec3::NEG_Z, 100.0)
                        .is_some(),
                    "seed {seed}: {me:?}"
                );
            }
        }
    }
}
