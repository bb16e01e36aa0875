//! Falls, shots, death and coming back.

use glam::Vec3;
use runtime::sim::{Buttons, Change, EntityId, Event, Motion, angle};
use testbed::{Builder, Game, ME, wooden_crate};

use crate::{AHEAD, assert_near, pressing};

fn facing_a_rival(world: Builder, distance: f32) -> Game {
    let mut game = Game::new(world);
    game.state.join(&game.map, 1);
    game.state.players.get_mut(&1).unwrap().feet = Vec3::new(0.0, distance, 0.4);
    game
}

fn shoot(game: &mut Game) -> Option<EntityId> {
    game.wait(0.3);
    game.step(pressing(Buttons::FIRE));
    let hit =
        |event: &Event| if let Event::Hit { target, .. } = event { Some(*target) } else { None };
    game.events.iter().rev().find_map(hit).unwrap()
}

#[test]
fn a_fall_costs_5_for_each_metre_past_3() {
    for (height, health) in [(2.9, 100), (4.0, 95), (13.0, 50), (23.1, 0)] {
        let mut game = Game::new(Builder::flat().spawns(&[([0.0, 0.0, height], 0.0)]));
        game.wait(2.5);
        assert_eq!(game.me().health, health, "{height} m");
    }
}

#[test]
fn sliding_down_steep_ground_counts_as_falling() {
    let cliff = Builder::default().terrain(40, 2.0, |at| at.y.max(0.0) * 2.0);
    let mut game = Game::new(cliff.spawns(&[([0.0, 5.0, 10.5], 0.0)]));
    game.wait(3.0);
    assert_near(game.me().health.into(), 100.0 - 5.0 * (10.5 - 3.0), 1.0);
}

#[test]
fn falling_below_the_map_kills() {
    let mut game = Game::new(
        Builder::default().block([-1.0, -1.0, -1.0], [1.0, 1.0, 0.0]).block([20.0; 3], [21.0; 3]),
    );
    game.hold(AHEAD, 2.0);
    assert!(game.events.contains(&Event::Death { victim: ME, by: EntityId::Map }));
}

#[test]
fn five_shots_kill() {
    let mut game = facing_a_rival(Builder::flat(), 10.0);
    for health in [80, 60, 40, 20, 0] {
        assert_eq!(shoot(&mut game), Some(EntityId::Player(1)));
        assert_eq!(game.state.players[&1].health, health);
    }
    assert_eq!(game.events.last(), Some(&Event::Death { victim: 1, by: EntityId::Player(ME) }));
    assert_eq!(shoot(&mut game), None, "the dead are not hit");
}

#[test]
fn a_shot_hits_the_nearest_thing_within_600_metres() {
    assert_eq!(shoot(&mut facing_a_rival(Builder::flat(), 599.0)), Some(EntityId::Player(1)));
    assert_eq!(shoot(&mut facing_a_rival(Builder::flat(), 601.0)), None);
    let walled = Builder::flat().block([-1.0, 5.0, 0.0], [1.0, 6.0, 3.0]);
    assert_eq!(shoot(&mut facing_a_rival(walled, 10.0)), Some(EntityId::Map));
    let shelved = Builder::flat()
        .block([-1.0, 4.0, 0.0], [1.0, 6.0, 1.2])
        .bodies([wooden_crate([0.0, 5.0, 1.6])]);
    let mut game = facing_a_rival(shelved, 10.0);
    assert_eq!(shoot(&mut game), Some(EntityId::Body(0)));
    game.wait(1.0);
    assert!(game.state.bodies[0].position.y > 5.1, "it is knocked back");
}

#[test]
fn the_dead_come_back_after_3_seconds_at_each_marker_in_turn() {
    let mut game = Game::new(Builder::flat().spawns(&[([0.0; 3], 0.0), ([9.0, 0.0, 0.0], 1.0)]));
    for (x, yaw) in [(9.0, 1.0), (0.0, 0.0)] {
        game.state.apply(
            &game.map,
            vec![Change::Hurt { victim: ME, amount: 100, by: EntityId::Map }],
            &mut game.events,
        );
        let alive = game.watch(AHEAD, 3.0, |game| game.me().is_alive());
        assert_eq!(alive.iter().position(|alive| *alive), Some(179));
        assert_eq!((game.me().feet.x, game.me().health), (x, 100));
        game.step(AHEAD);
        assert_eq!(game.me().yaw, angle(yaw));
    }
}

#[test]
fn removals_come_last_and_twice_is_harmless() {
    let mut game = Game::new(Builder::flat().bodies([wooden_crate([0.0, 5.0, 0.4])]));
    let removals = [
        EntityId::Player(ME),
        EntityId::Body(0),
        EntityId::Player(ME),
        EntityId::Body(0),
        EntityId::Body(99),
    ]
    .map(Change::Remove);
    let changes = removals
        .into_iter()
        .chain([Change::Hurt { victim: ME, amount: 200, by: EntityId::Body(0) }; 2])
        .collect();
    game.state.apply(&game.map, changes, &mut game.events);
    assert_eq!(game.events, [Event::Death { victim: ME, by: EntityId::Body(0) }]);
    assert!(game.state.players.is_empty() && game.state.bodies[0].motion == Motion::Gone);
}
