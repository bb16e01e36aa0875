//! Stacks stand, and what is at rest as a level starts costs nothing.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{Quat, Vec2, Vec3};
use runtime::sim::{Command, Motion};
use schemas::world::{Body, Shape};
use testbed::random_room::{between, prop, spread};
use testbed::{Builder, Game, body, cube};

/// A cube's shapes as a box and as a hull, which is Blender's default, and a can's as both.
fn shapes(side: f32) -> [Shape; 4] {
    let half = side / 2.0;
    let prism = |corners: Vec<Vec2>| {
        let ends = corners.iter().flat_map(|corner| [-1.0, 1.0].map(|z| corner.extend(z) * half));
        Shape::ConvexHull { points: ends.map(Into::into).collect() }
    };
    [
        Shape::Box { half_extents: [half; 3] },
        prism([[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(Vec2::from).into()),
        Shape::Cylinder { radius: half, half_length: half },
        prism((0..16u8).map(|at| Vec2::from_angle(f32::from(at) * TAU / 16.0)).collect()),
    ]
}

/// Ten cubes or cans on the floor, each a little turned and off centre, as if placed by hand.
fn stack(random: &mut Rng, shape: &Shape, side: f32, mass: f32, ground: Vec3) -> Vec<Body> {
    let gap = if random.bool() { 0.0 } else { side * 0.004 };
    let slip = if random.bool() { 0.0 } else { 0.03 };
    let place = |row: u8| {
        let [x, y, turn] = [(); 3].map(|()| between(random, -slip, slip));
        let at = ground + Vec3::new(x, y, 0.5) * side + Vec3::Z * f32::from(row) * (side + gap);
        body(shape.clone(), mass, at.into(), Quat::from_rotation_z(4.0 * turn))
    };
    (0..10).map(place).collect()
}

/// Keeps every body awake for some seconds, since a sleeping stack stands whatever the solver does.
fn keep_awake(game: &mut Game, seconds: u32) {
    for _ in 0..60 * seconds {
        for (body, kind) in game.state.bodies.iter_mut().zip(&game.map.bodies) {
            body.push(kind, Vec3::ZERO, body.position);
        }
        game.step(Command::default());
    }
}

/// `add` may put more beside or on a stack, given its side, one cube's mass and its top.
fn assert_stacks_stand(add: impl Fn(&mut Rng, Builder, f32, f32, Vec3) -> Builder) {
    let mut faults = Vec::new();
    for seed in 0..48 {
        let random = &mut Rng::with_seed(seed);
        let side = [0.05, 0.25, spread(random, 0.05, 1.0)][seed as usize % 3];
        let mass = spread(random, 0.1, 10.0);
        let ground = Vec3::new(between(random, -30.0, 30.0), between(random, -30.0, 30.0), 0.0);
        let cubes = stack(random, &shapes(side)[seed as usize % 4], side, mass, ground);
        let top = ground.with_z(cubes[9].position[2] + side / 2.0);
        let mut game =
            Game::unattended(add(random, Builder::flat().bodies(cubes), side, mass, top));
        keep_awake(&mut game, 3);
        game.wait(3.0);
        let props = game.state.bodies.iter().zip(&game.map.setup.bodies);
        let moved = props.map(|(body, start)| body.position.distance(start.position.into()));
        let moved = crate::most(moved) / side;
        let sleeps = game.state.bodies[..10].iter().all(|body| body.motion == Motion::Asleep);
        if moved > 0.15 || !sleeps && game.map.joints.is_empty() {
            faults.push(format!("seed {seed}, {side} m: moved {moved} sides, asleep: {sleeps}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn ten_cubes_stand_at_any_size() {
    assert_stacks_stand(|_, world, _, _, _| world);
}

#[test]
fn ten_cubes_stand_beside_a_ragdoll() {
    // It hangs with its back a few centimetres from them, which puts them all in one group.
    assert_stacks_stand(|_, world, side, _, top| {
        world.dummy([top.x, top.y - 0.58 * side - 0.2, 1.85])
    });
}

#[test]
fn ten_cubes_stand_under_a_crate_of_100_times_their_mass() {
    assert_stacks_stand(|random, world, side, mass, top| {
        let size = side * between(random, 1.0, 4.0);
        // Of one cube's mass, or of all ten.
        let ratio = if random.bool() { 100.0 } else { 1000.0 };
        world.bodies([cube(size, ratio * mass, top + Vec3::Z * size / 2.0)])
    });
}

#[test]
fn a_stack_that_overhangs_falls_and_one_that_is_hit_topples() {
    for side in [0.05, 0.25, 1.0] {
        for (overhang, speed) in [(0.12, 0.0), (0.0, 4.0)] {
            let place = |row: u8| Vec3::new(overhang * f32::from(row), 0.0, f32::from(row) + 0.5);
            let cubes = (0..10).map(|row| cube(side, 1.0, place(row) * side));
            let mut game = Game::unattended(Builder::flat().bodies(cubes));
            game.state.bodies[3].velocity.x = speed * (4.0 * side).sqrt();
            game.wait(6.0);
            assert!(game.state.bodies[9].position.z < 8.6 * side, "{side} m, {overhang}");
        }
    }
}

#[test]
fn a_wall_that_leans_past_its_foot_falls() {
    for (side, columns) in [(0.1, 6u8), (0.25, 6), (0.5, 10), (1.0, 12)] {
        let place = |at: u8| {
            let [row, column] = [at % 10, at / 10].map(f32::from);
            Vec3::new(0.12 * row, column, row + 0.5) * side
        };
        let cubes = (0..10 * columns).map(|at| cube(side, 1.0, place(at)));
        let mut game = Game::unattended(Builder::flat().bodies(cubes));
        game.wait(4.0);
        assert!(game.state.bodies[9].position.z < 8.6 * side, "{side} m");
    }
}

#[test]
fn a_thousand_props_at_rest_start_asleep_and_those_in_the_air_fall() {
    let random = &mut Rng::with_seed(1);
    let mut props = Vec::new();
    for plot in 0..500u16 {
        let ground = Vec3::new(f32::from(plot % 25) - 12.0, f32::from(plot / 25) - 10.0, 0.0) * 3.0;
        let side = spread(random, 0.2, 1.0);
        let gap = between(random, -0.001, 0.003);
        for row in 0..1 + plot % 3 {
            let height = side / 2.0 + f32::from(row) * (side + gap) + gap;
            props.push(cube(side, 10.0, ground + Vec3::Z * height));
        }
    }
    let resting = props.len();
    props.extend((0..5u8).map(|at| prop(random, 0.5, Vec3::new(f32::from(at), 35.0, 2.0))));
    let mut game = Game::unattended(Builder::flat().bodies(props));
    game.step(Command::default());
    assert_eq!((resting, game.scratch.awake), (999, 5));
    game.wait(1.0);
    assert!(game.state.bodies[resting..].iter().all(|body| body.position.z < 1.8));
}

#[test]
fn a_tower_of_any_height_and_size_starts_asleep() {
    for side in [0.05, 0.1, 0.25, 0.8, 2.0] {
        for shape in shapes(side) {
            for rows in 1..=12u8 {
                let place = |row| [3.3, 0.2, side * (f32::from(row) + 0.5)];
                let tower =
                    (0..rows).map(|row| body(shape.clone(), 1.0, place(row), Quat::IDENTITY));
                let game = Game::new(Builder::flat().bodies(tower));
                assert!(game.all_asleep(), "{rows} of {side} m, each a {shape:?}");
            }
        }
    }
}

#[test]
fn a_solid_block_of_crates_starts_asleep() {
    for [wide, deep, high] in [[2u16, 2, 5], [3, 3, 5], [4, 4, 4], [5, 4, 10], [10, 5, 10]] {
        let place = |at: u16| [at % wide, at / wide % deep, at / wide / deep].map(f32::from);
        let cubes = (0..wide * deep * high).map(|at| cube(1.0, 9.0, Vec3::from(place(at)) + 0.5));
        assert!(Game::new(Builder::flat().bodies(cubes)).all_asleep(), "{wide} x {deep} x {high}");
    }
}

#[test]
fn resting_bodies_that_a_program_rearranges_before_the_first_tick_fall() {
    let tower = [0.5, 1.5].map(|z| cube(1.0, 1.0, Vec3::Z * z));
    let mut game = Game::unattended(Builder::flat().bodies(tower));
    game.state.bodies[0].position = Vec3::new(5.0, 0.0, 3.0);
    game.wait(2.0);
    for body in &game.state.bodies {
        crate::assert_near(body.position.z, 0.5, 0.01);
    }
}
