//! Ladders and jump pads, as a player meets them.

use glam::{Affine3A, Vec3};
use runtime::sim::{Buttons, Command, Footing, angle};
use schemas::logic::Sense;
use schemas::sections::Actuator;
use testbed::lan::{FAR, Lan, level};
use testbed::{Builder, Game, cube_of, heading};

use crate::assert_near;

const FORWARD: Command = Command { yaw: 0, pitch: 0, forward: 127, right: 0, buttons: Buttons(0) };
const BACK: Command = Command { forward: -127, ..FORWARD };

/// A cliff of 4 m at y = 3, with a solid ladder of that height against it.
pub fn cliff(ladder_height: f32) -> Builder {
    let ladder = cube_of([-0.35, 2.9, 0.0], [0.35, 3.0, ladder_height]);
    Builder::flat().block([-5.0, 3.0, 0.0], [5.0, 30.0, 4.0]).cube(ladder).ladder(ladder)
}

fn pad(velocity: [f32; 3]) -> Builder {
    Builder::flat()
        .sensor(Sense::Entered, [-1.0, 2.0, 0.0], [1.0, 3.0, 0.5])
        .actuator(Actuator::Launch { velocity }, &[0])
}

#[test]
fn walking_into_a_ladder_climbs_it_at_three_metres_a_second_and_gets_off_at_the_top() {
    // It may end short of the top, or have rails that rise over it.
    for height in [3.7, 4.0, 5.0] {
        let mut game = Game::new(cliff(height));
        let heights = game.watch(FORWARD, 3.5, |game| game.me().feet.z);
        let [low, high] = [1.0, 3.0].map(|z| heights.iter().position(|it| *it > z).unwrap());
        assert_near((high - low) as f32 / 60.0, 2.0 / 3.0, 0.02);
        assert_near(game.me().feet.z, 4.0, 0.01);
        assert!(game.me().feet.y > 5.0, "{height}");
        assert!(heights.iter().all(|z| *z < 4.5), "it does not climb the handrails");
    }
}

#[test]
fn a_player_gets_on_at_the_top_either_way_round_and_comes_down_unhurt() {
    let facing_out = heading(180.0, Buttons::SPRINT);
    let looking_down = Command { pitch: angle(-1.0) as i16, ..facing_out };
    for height in [4.0, 5.0] {
        for command in [BACK, facing_out, looking_down] {
            let mut game = Game::new(cliff(height).spawns(&[([0.0, 5.0, 4.0], 0.0)]));
            let falls = game.watch(command, 3.0, |game| -game.me().velocity.z);
            assert!(falls.iter().all(|speed| *speed <= 3.01), "{height} {command:?}");
            assert_near(game.me().feet.z, 0.0, 0.01);
            assert!(game.me().feet.y < 1.0, "it walks on at the foot");
            assert_eq!(game.me().health, 100);
        }
    }
}

#[test]
fn a_climber_hangs_with_no_keys_and_jumps_off_backward() {
    let mut game = Game::new(cliff(4.0));
    game.hold(FORWARD, 1.2);
    let feet = game.me().feet;
    game.wait(2.0);
    assert!(feet.z > 1.5 && game.me().feet.distance(feet) < 0.01);
    game.hold(Command { buttons: Buttons::JUMP, ..Command::default() }, 0.1);
    game.wait(1.5);
    assert_eq!(game.me().footing, Footing::Ground);
    assert!(game.me().feet.y < feet.y - 2.0);
}

#[test]
fn walking_past_a_ladder_or_beside_it_climbs_nothing() {
    for (start, degrees) in [([-3.0, 2.5, 0.0], -90.0), ([1.0, 0.0, 0.0], 0.0)] {
        let mut game = Game::new(cliff(4.0).spawns(&[(start, 0.0)]));
        let heights =
            game.watch(heading(degrees, Buttons::default()), 2.0, |game| game.me().feet.z);
        assert!(heights.iter().all(|z| *z < 0.01));
    }
}

#[test]
fn a_leaning_ladder_and_a_volume_with_nothing_in_it_are_climbed_too() {
    let leaning = Affine3A::from_translation(Vec3::new(0.0, 2.2, 2.05))
        * Affine3A::from_rotation_x(-0.35)
        * Affine3A::from_scale(Vec3::new(0.35, 0.03, 2.2));
    let volume = cube_of([-0.5, 2.5, 0.0], [0.5, 3.0, 4.0]);
    let wall = || Builder::flat().block([-5.0, 3.0, 0.0], [5.0, 30.0, 4.0]);
    for world in [wall().cube(leaning).ladder(leaning), wall().ladder(volume)] {
        let mut game = Game::new(world);
        game.hold(FORWARD, 3.5);
        assert_near(game.me().feet.z, 4.0, 0.01);
    }
}

#[test]
fn a_swimmer_climbs_out_by_a_ladder() {
    let mut game = Game::new(cliff(4.0).water([-9.0, -9.0, 0.0], [9.0, 3.0, 2.0]));
    game.hold(FORWARD, 4.0);
    assert_near(game.me().feet.z, 4.0, 0.01);
}

#[test]
fn a_pad_throws_along_a_parabola_whether_or_not_the_player_holds_forward() {
    for in_air in [Command::default(), FORWARD] {
        let mut game = Game::new(pad([0.0, 15.0, 8.0]));
        while game.me().velocity.z <= 0.0 {
            game.step(FORWARD);
        }
        let start = game.me().feet;
        let places = game.watch(in_air, 1.0, |game| game.me().feet - start);
        // At 16 m/s², it is up for a second and rises 2 m.
        assert_near(places.iter().map(|it| it.z).fold(0.0, f32::max), 2.0, 0.01);
        assert_near(places[59].y, 15.0, 0.05);
        assert_near(places[59].z, 0.0, 0.01);
    }
}

#[test]
fn both_restart_to_the_bit_and_are_never_corrected_at_150_ms() {
    let both = || {
        cliff(5.0)
            .sensor(Sense::Entered, [-1.0, 5.0, 4.0], [1.0, 6.0, 4.5])
            .actuator(Actuator::Launch { velocity: [0.0, 12.0, 7.0] }, &[0])
    };
    Game::new(both()).assert_restarts(300, |_, _| FORWARD);

    let mut lan = Lan::new(level(both()), 8);
    lan.join(FAR);
    lan.run(2.0);
    lan.hold(0, FORWARD);
    lan.run(4.5);
    assert!(lan.player(0).feet.y > 15.0 && lan.player(0).feet.z > 3.9);
    assert_eq!(lan.seats[0].client.stats.corrections, 0);
}
