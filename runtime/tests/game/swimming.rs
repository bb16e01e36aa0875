//! Swimming, banks and air.

use runtime::sim::player::FULL_AIR;
use runtime::sim::{Buttons, Command, Footing, angle};
use testbed::{Builder, Game, heading};

use crate::{AHEAD, NONE, assert_near, pressing};

/// A sea 30 m deep with its surface at 0, and a player 10 m down.
fn sea() -> Builder {
    Builder::default()
        .terrain(40, 2.0, |_| -30.0)
        .water([-40.0, -40.0, -31.0], [40.0, 40.0, 0.0])
        .spawns(&[([0.0, 0.0, -10.0], 0.0)])
}

fn velocity_after(command: Command) -> glam::Vec3 {
    let mut game = Game::new(sea());
    game.hold(command, 1.5);
    assert_eq!(game.me().footing, Footing::Swimming);
    game.me().velocity
}

#[test]
fn a_swimmer_goes_the_way_it_looks_and_faster_when_sprinting() {
    let diving = velocity_after(Command { pitch: angle(-0.8) as i16, ..AHEAD });
    assert!(diving.y > 1.5 && diving.z < -1.5);
    assert!(
        velocity_after(heading(0.0, Buttons::SPRINT)).y
            > 1.3 * velocity_after(heading(0.0, NONE)).y
    );
}

#[test]
fn jump_rises_crouch_sinks_and_neither_sinks_slowly() {
    assert!(velocity_after(pressing(Buttons::JUMP)).z > 2.0);
    assert!(velocity_after(pressing(Buttons::CROUCH)).z < -2.0);
    assert!((-0.5..-0.1).contains(&velocity_after(Command::default()).z));
}

#[test]
fn holding_jump_floats_with_the_eye_just_above_the_surface() {
    let mut game = Game::new(sea());
    game.hold(pressing(Buttons::JUMP), 6.0);
    assert!(
        game.watch(heading(0.0, Buttons::JUMP), 3.0, |game| game.me().eye().z)
            .iter()
            .all(|eye| (0.05..0.2).contains(eye))
    );
}

#[test]
fn a_bank_up_to_one_metre_is_climbed_while_jump_is_held() {
    for (height, buttons, climbed) in [
        (0.0, Buttons::JUMP, true),
        (1.0, Buttons::JUMP, true),
        (1.1, Buttons::JUMP, false),
        (0.5, NONE, false),
    ] {
        let mut game = Game::new(sea().block([-40.0, 3.0, -30.0], [40.0, 40.0, height]));
        game.hold(pressing(Buttons::JUMP), 5.0);
        game.hold(heading(0.0, buttons), 2.2);
        game.wait(1.0);
        assert_eq!(
            game.me().feet.y > 3.0 && game.me().footing == Footing::Ground,
            climbed,
            "{height} m"
        );
    }
}

#[test]
fn a_beach_is_waded_out_of() {
    let mut game = Game::new(Builder::slope(15.0).water([-40.0, -40.0, -20.0], [40.0, 40.0, 3.0]));
    game.hold(AHEAD, 7.0);
    assert!(game.me().feet.z > 3.0 && game.me().footing == Footing::Ground);
}

#[test]
fn air_lasts_30_seconds_and_then_drowning_costs_10_at_once_and_each_second() {
    let mut game = Game::new(sea());
    let health = game.watch(Command::default(), 32.5, |game| game.me().health);
    assert_eq!([1798, 1799, 1858, 1859, 1919].map(|tick| health[tick]), [100, 90, 90, 80, 70]);
}

#[test]
fn air_refills_at_the_surface() {
    let mut game = Game::new(sea());
    game.wait(10.0);
    assert_near(f32::from(game.me().breathless) / f32::from(FULL_AIR), 1.0 / 3.0, 1e-3);
    game.hold(pressing(Buttons::JUMP), 10.0);
    assert_eq!((game.me().breathless, game.me().health), (0, 100));
}

#[test]
fn deep_water_breaks_a_fall() {
    let mut game = Game::new(sea().spawns(&[([0.0, 0.0, 25.0], 0.0)]));
    game.wait(5.0);
    assert_eq!((game.me().footing, game.me().health), (Footing::Swimming, 100));
}
