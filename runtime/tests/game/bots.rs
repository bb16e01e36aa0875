//! Where bots walk, and when they shoot.

use glam::{Vec2, Vec3};
use runtime::bots::{Brain, route};
use runtime::client::Other;
use runtime::net::records::Appearance;
use runtime::sim::{Buttons, CollisionWorld, Player, radians};
use schemas::Bounds;
use testbed::{Builder, Game, ball};

use crate::assert_near;

/// Sixteen balls in a ring, by their bearing from the west, anticlockwise.
fn places() -> [Vec2; 16] {
    std::array::from_fn(|at| Vec2::from_angle((22.5 * at as f32 - 170.0).to_radians()) * 10.0)
}

fn ring() -> Game {
    Game::new(Builder::flat().bodies(places().map(|at| ball([at.x, at.y, 0.2])).into_iter().rev()))
}

#[test]
fn places_are_dealt_to_eight_loops_by_their_bearing() {
    let game = ring();
    let places = places();
    for player in 0..10 {
        let first = usize::from(player % 8);
        assert_eq!(route(&game.map, player), [places[first], places[first + 8]]);
    }
}

#[test]
fn a_place_is_given_up_after_six_seconds() {
    let game = ring();
    let mut brain = Brain::new(&game.map, 0);
    let mut yaw = || radians(brain.think(CollisionWorld::fixed(&game.map), game.me(), &[]).yaw);
    let yaws = [(); 361].map(|()| yaw());
    assert_eq!(yaws[0], yaws[359]);
    assert_near((yaws[360] - yaws[0]).abs(), std::f32::consts::PI, 0.01);
}

#[test]
fn a_hunter_shoots_through_an_open_door_and_not_at_a_shut_one() {
    let door = Bounds { min: [-3.0, 4.0, 0.0], max: [3.0, 4.2, 3.0] };
    let game = Game::new(Builder::flat().mover(door, Vec3::Z * 4.0, door));
    let appearance =
        Appearance::read(&Appearance::record(&Player { feet: Vec3::Y * 8.0, ..*game.me() }));
    let rivals = [Other { id: 1, appearance, velocity: Vec3::ZERO }];
    for (share, fires) in [(0.0, false), (1.0, true)] {
        let cells = CollisionWorld::cells_for(&game.map, &[share]);
        let collision = CollisionWorld { map: &game.map, cells: &cells };
        let mut brain = Brain::new(&game.map, 0);
        let mut commands = (0..200).map(|_| brain.think(collision, game.me(), &rivals));
        assert_eq!(commands.any(|command| command.buttons.has(Buttons::FIRE)), fires);
    }
}
