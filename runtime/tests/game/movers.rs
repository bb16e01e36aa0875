//! Lifts and doors, by themselves and over the network.

use glam::Vec3;
use runtime::sim::{Buttons, CollisionWorld, Command, Footing, player};
use schemas::Bounds;
use schemas::logic::{Role, Sense};
use testbed::lan::{self, FAR, Lan, POOR};
use testbed::random_room::between;
use testbed::{Builder, Game, sliding, wooden_crate};

use crate::{AHEAD, assert_near, pressing};

/// A platform 2 m ahead that rises 6 m and moves 1 m aside while anybody is over it.
fn lift() -> Builder {
    let platform = Bounds { min: [-3.0, 2.0, 0.0], max: [3.0, 8.0, 0.2] };
    Builder::flat().mover(
        platform,
        Vec3::new(1.0, 0.0, 6.0),
        Bounds { min: [-9.0, 3.5, 0.0], max: [9.0, 8.0, 20.0] },
    )
}

#[test]
fn a_lift_carries_a_player_and_a_pile_of_crates() {
    let mut game = Game::new(lift().bodies([0.6, 1.4].map(|z| wooden_crate([0.0, 7.0, z]))));
    game.wait(1.0);
    game.hold(AHEAD, 0.9);
    assert!(
        game.watch(Command::default(), 2.5, |game| game.me().footing)
            .iter()
            .all(|footing| *footing == Footing::Ground)
    );
    assert_near(game.me().feet.z, 6.2, 0.01);
    assert_near(game.me().feet.x, 1.0, 0.02);
    for (body, z) in game.state.bodies.iter().zip([6.6, 7.4]) {
        assert_near(body.position.distance(Vec3::new(1.0, 7.0, z)), 0.0, 0.03);
    }
}

#[test]
fn a_mover_stops_sooner_than_crush_a_player_through_a_wall() {
    let ram = Bounds { min: [-3.0, 1.0, 0.0], max: [3.0, 1.5, 3.0] };
    let everywhere = Bounds::around(Vec3::ZERO, Vec3::splat(30.0));
    let mut game = Game::new(Builder::flat().block([-9.0, -2.05, 0.0], [9.0, -2.0, 3.0]).mover(
        ram,
        Vec3::NEG_Y * 6.0,
        everywhere,
    ));
    assert!(
        game.watch(Command::default(), 4.0, |game| player::clearance(
            CollisionWorld::fixed(&game.map),
            game.me().feet,
            1.8
        ))
        .iter()
        .all(|gap| *gap > 0.0)
    );
    assert_near(game.me().feet.y, -1.65, 0.1);
    assert_near(
        CollisionWorld { map: &game.map, cells: &game.state.cells }.shift(0).translation.y,
        -2.3,
        0.1,
    );
}

#[test]
fn riding_a_lift_at_150_ms_is_never_corrected_and_a_late_joiner_sees_it_up() {
    let mut lan = Lan::new(lan::level(lift()), 8);
    lan.join(POOR);
    lan.run(1.0);
    lan.hold(0, AHEAD);
    lan.run(1.2);
    lan.hold(0, Command::default());
    lan.run(3.0);
    assert_near(lan.player(0).feet.z, 6.2, 0.01);
    lan.join(POOR);
    lan.run(2.0);
    assert_eq!(lan.seats[1].client.interpolated_state(lan.now).unwrap().movers, [1.0]);
    assert!(
        lan.seats.iter().all(|seat| seat.client.stats.corrections + seat.client.stats.starved == 0)
    );
}

/// Its one sensor becomes that kind.
fn sensing(mut world: Builder, kind: Sense) -> Builder {
    let Role::Sense { sense, .. } = &mut world.setup.logic.nodes[0].role else { panic!() };
    *sense = kind;
    world
}

#[test]
fn a_lift_that_is_switched_on_is_ridden_up_and_down_with_no_correction() {
    let mut lan = Lan::new(lan::level(sensing(lift(), Sense::Used)), 8);
    lan.join(POOR);
    lan.run(1.0);
    for (command, seconds) in
        [(AHEAD, 1.2), (pressing(Buttons::USE), 0.1), (Command::default(), 2.2)]
    {
        lan.hold(0, command);
        lan.run(seconds);
    }
    assert_near(lan.player(0).feet.z, 6.2, 0.01);
    lan.run(3.0);
    assert_near(lan.player(0).feet.z, 0.2, 0.01);
    assert_eq!(lan.seats[0].client.stats.corrections + lan.seats[0].client.stats.starved, 0);
}

#[test]
fn what_a_lift_carries_is_drawn_on_it_by_its_rider_and_from_afar() {
    let mut lan = Lan::new(lan::level(lift().bodies([wooden_crate([0.0, 6.5, 0.6])])), 8);
    for _ in 0..2 {
        lan.join(FAR);
        lan.run(1.0);
    }
    lan.hold(1, Command { forward: -127, ..AHEAD });
    lan.run(3.0);
    lan.hold(1, Command::default());
    lan.hold(0, AHEAD);
    lan.run(1.0);
    lan.hold(0, Command::default());
    for _ in 0..150 {
        lan.tick();
        let [near, far] =
            [0, 1].map(|seat| lan.seats[seat].client.interpolated_state(lan.now).unwrap());
        for (shown, rider) in [(&near, near.own.feet), (&far, far.others[0].appearance.feet)] {
            let lift = &lan.server.level().map.setup.logic.movers[0];
            let floor = lift.shift(shown.movers[0]).translation.z + 0.2;
            assert_near(rider.z, floor, 0.05);
            assert_near(shown.bodies[0].position.z - 0.4, floor, 0.1);
        }
    }
    assert_near(lan.player(0).feet.z, 6.2, 0.01);
}

/// Two players at 150 ms who stand 2 m apart on a lift that has yet to start.
fn two_riders(by: Vec3, ticks: u32) -> Lan {
    let platform = Bounds { min: [-3.0, -3.0, 0.0], max: [3.0, 3.0, 0.2] };
    let world = Builder::flat().driven(platform, sliding(by, ticks), Role::Timer { ticks: 240 });
    let mut lan = Lan::new(lan::level(world.spawns(&[([0.0, 0.0, 0.21], 0.0)])), 8);
    lan.join(FAR);
    lan.join(FAR);
    lan.run(1.0);
    lan.server.state.players.get_mut(&1).unwrap().feet.y = 2.0;
    lan.run(2.5);
    lan
}

#[test]
fn two_players_on_one_lift_are_both_drawn_standing_on_it() {
    for seed in 0..10 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let by = Vec3::new(
            between(random, -4.0, 4.0),
            between(random, -4.0, 4.0),
            between(random, 1.0, 9.0),
        );
        let mut lan = two_riders(by, random.u32(60..150));
        let mut highest = 0.0f32;
        // Up, and down again.
        for _ in 0..400 {
            lan.tick();
            for (seat, y) in [(0, 2.0), (1, 0.0)] {
                let shown = lan.seats[seat].client.interpolated_state(lan.now).unwrap();
                let lift = lan.server.level().map.setup.logic.movers[0].shift(shown.movers[0]);
                let place = lift.transform_point3(Vec3::new(0.0, y, 0.2));
                let feet = shown.others[0].appearance.feet;
                assert!(feet.distance(place) < 0.03, "seed {seed}: {feet} is not on {place}");
                highest = highest.max(place.z);
            }
        }
        assert_near(highest, 0.2 + by.z, 0.01);
    }
}

#[test]
fn a_shot_hits_another_rider_where_it_is_drawn() {
    // Half way up the lift goes 9 m/s, so the other's past is over 2 m below where it is drawn.
    // The first aim is at its chest, and the second over its head.
    for (pitch, health) in [(-0.25f32, 80), (0.4, 100)] {
        let mut lan = two_riders(Vec3::Z * 12.0, 120);
        lan.run(1.3);
        let pitch = runtime::sim::angle(pitch) as i16;
        lan.hold(0, Command { pitch, ..pressing(Buttons::FIRE) });
        lan.run(0.1);
        lan.hold(0, Command::default());
        lan.run(0.5);
        assert_eq!(lan.player(1).health, health);
    }
}

#[test]
fn a_door_that_a_far_crate_holds_open_is_predicted_open() {
    let door = Bounds { min: [-1.0, 2.0, 0.0], max: [1.0, 2.2, 2.0] };
    let plate = Bounds::around(Vec3::new(20.0, 0.0, 0.0), Vec3::ONE);
    let mut world = sensing(Builder::flat().mover(door, Vec3::Z * 3.0, plate), Sense::Touched);
    world.setup.logic.movers[0].wait = 1;
    let mut lan = Lan::new(lan::level(world.bodies([wooden_crate([20.0, 0.0, 0.4])])), 8);
    lan.join(FAR);
    lan.run(3.0);
    assert_eq!(lan.seats[0].client.interpolated_state(lan.now).unwrap().movers, [1.0]);
}
