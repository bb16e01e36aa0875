//! Rigid bodies by themselves.

use std::f32::consts::FRAC_PI_2;

use glam::Quat;
use runtime::net::records::BodyPose;
use runtime::sim::{BodyState, Command, EntityId, Event, Motion};
use schemas::world::{Body, Shape};
use testbed::{Builder, Game, ball, body, island, wooden_crate};

use crate::{assert_near, most};

const CYLINDER: Shape = Shape::Cylinder { radius: 0.3, half_length: 0.5 };
const CAPSULE: Shape = Shape::Capsule { radius: 0.3, half_length: 0.5 };
const SPHERE: Shape = Shape::Sphere { radius: 0.3 };

/// With the player well out of the way.
fn alone(world: Builder, bodies: impl IntoIterator<Item = Body>) -> Game {
    Game::unattended(world.bodies(bodies))
}

fn first(game: &Game) -> BodyState {
    game.state.bodies[0]
}

fn undamped(body: Body) -> Body {
    Body { linear_damping: 0.0, angular_damping: 0.0, ..body }
}

/// Lying along X, on ground that passes through the origin at `degrees`.
fn lying(shape: Shape, degrees: f32) -> Body {
    undamped(body(
        shape,
        10.0,
        [0.3, 0.0, 0.3 / degrees.to_radians().cos()],
        Quat::from_rotation_y(FRAC_PI_2),
    ))
}

#[test]
fn bodies_fall_under_the_scenes_gravity_and_lose_their_damping() {
    let mut world = Builder::flat();
    world.setup.gravity = [0.0, 0.0, -2.0];
    let mut game = alone(
        world,
        [
            undamped(ball([0.0, 0.0, 50.0])),
            Body { linear_damping: 0.5, angular_damping: 0.75, ..ball([5.0, 0.0, 50.0]) },
        ],
    );
    game.state.bodies[1].velocity.x = 8.0;
    game.state.bodies[1].spin.z = 8.0;
    game.wait(2.0);
    assert_near(first(&game).position.z, 46.0, 0.05);
    assert_near(game.state.bodies[1].velocity.x, 8.0 * 0.5 * 0.5, 0.05);
    assert_near(game.state.bodies[1].spin.z, 8.0 * 0.25 * 0.25, 0.05);
}

#[test]
fn each_shape_comes_to_rest_at_its_own_height() {
    let upright = Quat::IDENTITY;
    let on_side = Quat::from_rotation_x(FRAC_PI_2);
    let wedge = Shape::ConvexHull {
        points: vec![[-1.0, -1.0, -0.2], [1.0, -1.0, -0.2], [0.0, 1.0, -0.2], [0.0, 0.0, 0.5]],
    };
    let cases = [
        (Shape::Box { half_extents: [0.5, 0.4, 0.25] }, upright, 0.25),
        (SPHERE, upright, 0.3),
        (CAPSULE, on_side, 0.3),
        (CYLINDER, upright, 0.5),
        (CYLINDER, on_side, 0.3),
        (wedge, upright, 0.2),
    ];
    for (shape, turn, height) in cases {
        let mut game = alone(Builder::flat(), [body(shape.clone(), 10.0, [0.1, 0.2, 3.0], turn)]);
        game.wait(4.0);
        assert!(game.all_asleep(), "{shape:?}: {:?}", first(&game));
        assert_near(first(&game).position.z, height, 0.008);
        assert!(matches!(
            game.events[0],
            Event::Contact { between: [EntityId::Map, EntityId::Body(0)], speed: 6.0.., .. }
        ));
    }
}

#[test]
fn friction_is_the_geometric_mean_of_the_two() {
    for friction in [0.08f32, 0.5] {
        let mut game =
            alone(Builder::flat(), [undamped(Body { friction, ..wooden_crate([0.0, 0.3, 0.4]) })]);
        game.state.bodies[0].velocity.x = 5.0;
        game.wait(4.0);
        let distance = 25.0 / (2.0 * 9.81 * (friction * 0.5).sqrt());
        assert_near(first(&game).position.x, distance, 0.04 * distance);
    }
}

#[test]
fn restitution_is_the_greater_of_the_two_and_a_bouncing_ball_still_sleeps() {
    let mut game =
        alone(Builder::flat(), [undamped(Body { restitution: 0.7, ..ball([0.3, 0.1, 4.2]) })]);
    game.wait(1.0);
    assert_near(
        most(game.watch(Command::default(), 1.0, |game| first(game).position.z)) - 0.2,
        4.0 * 0.49,
        0.2,
    );
    game.wait(9.0);
    assert!(game.all_asleep());
}

#[test]
fn round_bodies_hold_on_ground_flatter_than_8_and_a_half_degrees_and_roll_down_steeper() {
    for shape in [SPHERE, CAPSULE, CYLINDER] {
        for (degrees, rolls) in [(8.2, false), (8.9, true)] {
            let mut game = alone(Builder::slope(degrees), [lying(shape.clone(), degrees)]);
            game.wait(6.0);
            let y = first(&game).position.y;
            assert!(
                if rolls { y < -0.3 } else { y > -0.03 && game.all_asleep() },
                "{shape:?} on {degrees}° is at {y}"
            );
        }
    }
}

#[test]
fn a_rolling_body_slows_as_the_resistance_says_and_no_edge_or_seam_disturbs_it() {
    let tile = |world: Builder, at: i8| {
        world.block([-3.0, f32::from(at), -1.0], [3.0, f32::from(at + 1), 0.0])
    };
    let fine = || Builder::default().terrain(120, 0.25, |_| 0.0);
    for (shape, inertia) in [(SPHERE, 0.4), (CYLINDER, 0.5)] {
        for world in [fine(), (-2..15).fold(Builder::default(), tile)] {
            let mut game = alone(world, [lying(shape.clone(), 0.0)]);
            game.state.bodies[0].velocity.y = 4.0;
            game.state.bodies[0].spin.x = -4.0 / 0.3;
            let seen = game.watch(Command::default(), 6.0, first);
            assert!(
                most(seen.iter().map(|body| (body.position.z - 0.3).abs())) < 0.005,
                "{shape:?}"
            );
            assert_near(first(&game).position.x, 0.3, 0.05);
            assert_near(first(&game).position.y, 16.0 * (1.0 + inertia) / (2.0 * 0.15 * 9.81), 0.3);
            assert!(game.all_asleep());
        }
    }
}

#[test]
fn a_crate_slides_over_the_seams_between_tiles() {
    let tile = |world: Builder, at: i8| {
        world.block([-3.0, f32::from(at), -1.0], [3.0, f32::from(at + 1), 0.0])
    };
    let mut game = alone(
        (-2..15).fold(Builder::default(), tile),
        [undamped(Body { friction: 0.02, ..wooden_crate([0.0, 0.5, 0.4]) })],
    );
    game.state.bodies[0].velocity.y = 4.0;
    game.wait(5.0);
    assert_near(first(&game).position.y - 0.5, 16.0 / (2.0 * 0.1 * 9.81), 0.3);
}

#[test]
fn spinning_in_place_stops() {
    // 0.15 x 0.3 x 9.81 over 0.4 x 0.09 takes 12.3 rad/s each second.
    let mut game = alone(Builder::flat(), [lying(SPHERE, 0.0)]);
    game.state.bodies[0].spin.z = 20.0;
    game.wait(1.0);
    assert_near(first(&game).spin.z, 20.0 - 12.3, 0.5);
    game.wait(2.0);
    assert!(game.all_asleep());
}

#[test]
fn a_ball_on_a_larger_ball_is_resisted_by_the_greater_radius() {
    let under = body(Shape::Sphere { radius: 0.6 }, 1e4, [0.0, 0.0, 0.6], Quat::IDENTITY);
    let above = undamped(body(SPHERE, 10.0, [0.0, 0.0, 1.5], Quat::IDENTITY));
    let mut game = alone(Builder::flat(), [above, under]);
    game.state.bodies[0].spin.z = 20.0;
    game.wait(0.5);
    // Twice the 12.3 rad/s that it loses each second on its own radius.
    assert_near(first(&game).spin.z, 20.0 - 12.3, 1.0);
}

#[test]
fn a_body_is_drawn_turning_the_shorter_way() {
    let pose = |rotation| BodyPose { position: glam::Vec3::ZERO, rotation, gone: false };
    let halfway = pose(Quat::IDENTITY).toward(pose(-Quat::from_rotation_z(0.4)), 0.5);
    assert_near(halfway.rotation.angle_between(Quat::from_rotation_z(0.2)), 0.0, 0.01);
}

#[test]
fn a_tilted_cylinder_never_stays_balanced_whatever_it_rests_on() {
    // It balances at 31°.
    let slab = body(
        Shape::Box { half_extents: [4.0, 4.0, 0.25] },
        500.0,
        [0.0, 0.0, 0.25],
        Quat::IDENTITY,
    );
    for (degrees, on_end) in [(27.0f32, true), (35.0, false)] {
        for floor in [0.0, 0.5] {
            let (sin, cos) = degrees.to_radians().sin_cos();
            let tilted = body(
                CYLINDER,
                10.0,
                [0.2, 0.1, floor + 0.5 * cos + 0.3 * sin],
                Quat::from_rotation_x(degrees.to_radians()),
            );
            let mut game = alone(
                Builder::flat(),
                [tilted].into_iter().chain((floor > 0.0).then(|| slab.clone())),
            );
            game.wait(10.0);
            assert_near(first(&game).position.z - floor, if on_end { 0.5 } else { 0.3 }, 0.01);
            assert!(game.all_asleep(), "{degrees}° on {floor}");
        }
    }
}

#[test]
fn a_cylinder_rolling_on_its_rims_stops() {
    let gutter = Builder::default().terrain(40, 2.0, |at| at.x.abs() * 0.5);
    let mut game = alone(
        gutter,
        [undamped(body(CYLINDER, 10.0, [0.0, 0.0, 0.55], Quat::from_rotation_y(FRAC_PI_2)))],
    );
    game.state.bodies[0].velocity.y = 2.0;
    game.state.bodies[0].spin.x = -2.0 / 0.3;
    game.wait(5.0);
    // Each rim is pressed by half the weight over the cosine of the gutter's side.
    assert_near(first(&game).position.y, 4.0 * 1.5 / (2.0 * 0.15 * 9.81 * 1.118), 0.2);
    assert!(game.all_asleep());
}

#[test]
fn a_fast_body_tunnels_through_neither_the_map_nor_another_body() {
    let sheet =
        body(Shape::Box { half_extents: [2.0, 0.02, 2.0] }, 1e5, [0.0, 10.0, 2.0], Quat::IDENTITY);
    let walled = Builder::flat().block([-2.0, 10.0, 0.0], [2.0, 10.01, 4.0]);
    for (world, other) in [(walled, None), (Builder::flat(), Some(sheet))] {
        let mut game = alone(world, [ball([0.0, 0.0, 2.0])].into_iter().chain(other));
        game.state.bodies[0].velocity.y = 150.0;
        assert!(most(game.watch(Command::default(), 0.3, |game| first(game).position.y)) < 10.0);
    }
}

#[test]
fn stacks_sleep_where_they_started_and_then_nothing_moves() {
    let mut game = Game::new(island::furnished());
    game.wait(10.0);
    assert!(
        game.all_asleep(),
        "{:?}",
        Vec::from_iter(game.state.bodies.iter().map(|body| body.motion))
    );
    for (body, kind) in game.state.bodies.iter().zip(&game.map.bodies).take(9) {
        assert!(body.position.distance(kind.start.translation) < 0.05);
    }
    let rest = game.state.bodies.clone();
    game.wait(1.0);
    assert_eq!((game.state.bodies, game.scratch.awake), (rest, 0));
}

#[test]
fn a_sleeping_body_wakes_when_it_is_hit() {
    let mut game = alone(Builder::flat(), [ball([0.0, 0.0, 0.2]), ball([0.1, 0.0, 20.0])]);
    game.wait(1.5);
    assert_eq!(first(&game).motion, Motion::Asleep);
    game.wait(2.0);
    assert!(first(&game).position.x < -0.1);
}

#[test]
fn a_body_that_leaves_the_map_stops_costing_time() {
    let mut game = alone(Builder::flat(), [ball([50.0, 0.0, 1.0])]);
    game.wait(3.0);
    assert_eq!((first(&game).motion, game.scratch.awake), (Motion::Gone, 0));
}

#[test]
fn bodies_rest_on_a_dense_mesh_of_which_they_meet_only_a_sample() {
    // 20,000 triangles to the square metre, with ripples of 2 mm.
    let rippled = || {
        Builder::default()
            .terrain(300, 0.01, |at| 0.002 * (at.x * 90.0).sin() * (at.y * 70.0).sin())
    };
    let shapes =
        [(Shape::Box { half_extents: [0.5, 0.4, 0.25] }, 0.25), (CYLINDER, 0.5), (SPHERE, 0.3)];
    for (shape, height) in shapes {
        let mut game = alone(rippled(), [body(shape, 10.0, [0.0, 0.0, 1.0], Quat::IDENTITY)]);
        for _ in 0..30 {
            game.wait(0.05);
            // Of 256 triangles, each gives 4 points at most.
            assert!(game.scratch.contact_points <= 1024);
        }
        assert_near(first(&game).position.z, height, 0.01);
        assert_near(first(&game).velocity.z, 0.0, 0.05);
    }
}
