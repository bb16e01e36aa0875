//! Movers and fast bodies against other bodies and thin walls.

use fastrand::Rng;
use glam::{Quat, Vec3};
use runtime::sim::Command;
use schemas::Bounds;
use schemas::logic::Role;
use schemas::world::{Body, Shape};
use testbed::random_room::{between, spread};
use testbed::{ALWAYS, Builder, Game, body, cube, sliding};

use crate::{assert_near, most};

fn share(game: &Game) -> f32 {
    game.state.collision_world(&game.map).share(0)
}

#[test]
fn a_hatch_stops_on_a_crate_and_goes_on_once_that_is_gone() {
    for seed in 0..20 {
        let random = &mut Rng::with_seed(seed);
        let side = if seed == 0 { 0.6 } else { spread(random, 0.1, 1.0) };
        let hatch = Bounds { min: [-2.0, -2.0, 2.0], max: [2.0, 2.0, 2.1] };
        let path = sliding(Vec3::NEG_Z * 2.0, random.u32(30..240));
        let load = cube(side, spread(random, 0.5, 500.0), Vec3::Z * side / 2.0);
        let mut game = Game::unattended(Builder::flat().driven(hatch, path, ALWAYS).bodies([load]));
        game.wait(5.0);
        let shift = game.state.collision_world(&game.map).shift(0);
        assert_near(game.state.bodies[0].position.distance(Vec3::Z * side / 2.0), 0.0, 0.015);
        // It stops within a tick's travel.
        assert_near(2.0 + shift.translation.z, side + 0.045, 0.06);

        let kind = &game.map.bodies[0];
        let body = &mut game.state.bodies[0];
        body.position.x = 5.0;
        body.push(kind, Vec3::ZERO, body.position);
        game.wait(4.0);
        assert_eq!(share(&game), 1.0, "seed {seed}");
    }
}

#[test]
fn the_slowest_press_stops_on_a_pile_too() {
    for (rows, ticks) in [(1, 3600), (3, 3600), (1, 30_000)] {
        let top = 0.3 * f32::from(rows);
        let press = Bounds { min: [-2.0, -2.0, top + 0.001], max: [2.0, 2.0, 2.0] };
        let pile = (0..rows).map(|row: u8| cube(0.3, 5.0, Vec3::Z * 0.3 * (f32::from(row) + 0.5)));
        let world = Builder::flat().driven(press, sliding(Vec3::NEG_Z * 0.2, ticks), ALWAYS);
        let mut game = Game::unattended(world.bodies(pile));
        game.wait(ticks as f32 / 60.0 / 2.0);
        let sunk = -game.state.collision_world(&game.map).shift(0).translation.z;
        assert!(sunk < 0.005 * f32::from(rows + 1), "{rows} rows, {ticks} ticks: {sunk} m");
    }
}

#[test]
fn nothing_that_lands_on_a_lift_stops_it() {
    for seed in 0..20 {
        let random = &mut Rng::with_seed(seed);
        let lift = Bounds { min: [-5.0, -5.0, 1.0], max: [5.0, 5.0, 1.2] };
        let light = cube(spread(random, 0.05, 0.5), 0.1, Vec3::Z * 1.5);
        let heavy = cube(1.0, 2000.0, Vec3::Z * between(random, 3.0, 12.0));
        let world = Builder::flat().driven(lift, sliding(Vec3::Z * 3.0, 180), ALWAYS);
        let mut game = Game::unattended(world.bodies([light, heavy]));
        game.wait(3.0);
        assert_eq!(share(&game), 1.0, "seed {seed}");
        assert!(game.state.bodies[1].position.z > 4.2, "seed {seed}");
    }
}

#[test]
fn a_door_that_closes_on_a_crate_opens_again() {
    let door = Bounds { min: [-2.0, -0.1, 0.0], max: [2.0, 0.1, 2.0] };
    let world =
        Builder::flat().driven(door, sliding(Vec3::Z * 2.0, 60), Role::Timer { ticks: 600 });
    let mut game = Game::unattended(world.bodies([cube(0.6, 20.0, Vec3::new(0.0, 3.0, 0.3))]));
    game.wait(11.1);
    game.state.bodies[0].position.y = 0.0;
    let shares = game.watch(Command::default(), 3.0, share);
    let lowest = shares.iter().position(|share| *share < 0.4).expect("it starts to close");
    assert!(shares[lowest..].contains(&1.0) && shares.iter().all(|share| *share > 0.3));
    assert_near(game.state.bodies[0].position.z, 0.3, 0.005);
}

#[test]
fn a_free_body_of_any_mass_is_pushed_aside_and_never_slows_a_mover() {
    for seed in 0..200 {
        let random = &mut Rng::with_seed(seed);
        let ticks = random.u32(10..200);
        let ram = Bounds { min: [-2.0, -1.0, 0.0], max: [2.0, -0.9, 2.0] };
        let mut world = Builder::flat().driven(ram, sliding(Vec3::Y * 4.0, ticks), ALWAYS);
        for place in [0.0, 1.0] {
            let side = spread(random, 0.2, 0.9);
            let at = Vec3::new(0.0, place, side / 2.0);
            world = world.bodies([cube(side, spread(random, 50.0, 1000.0), at)]);
        }
        let mut game = Game::unattended(world);
        game.wait(ticks as f32 / 60.0);
        assert_eq!(share(&game), 1.0, "seed {seed}");
        assert!(game.state.bodies.iter().all(|body| body.position.y > 3.1), "seed {seed}");
    }
}

#[test]
fn a_fast_lift_throws_what_it_carries() {
    for (rise, ticks) in [(1.0, 12), (2.0, 20), (3.0, 15)] {
        let lift = Bounds { min: [-1.0, -1.0, 0.0], max: [1.0, 1.0, 0.1] };
        let load = Body { linear_damping: 0.0, ..cube(0.4, 5.0, Vec3::Z * 0.3) };
        let world = Builder::flat().driven(lift, sliding(Vec3::Z * rise, ticks), ALWAYS);
        let mut game = Game::unattended(world.bodies([load]));
        // An eased mover is at its fastest half way, at 1.5 times its mean speed.
        let speed = 1.5 * rise * 60.0 / ticks as f32;
        let wanted = rise / 2.0 + speed * speed / (2.0 * 9.81);
        let heights = game.watch(Command::default(), 3.0, |game| game.state.bodies[0].position.z);
        assert_near(most(heights) - 0.3, wanted, 0.05 * wanted);
    }
}

#[test]
fn a_platform_carries_by_friction_and_slides_from_under_ice() {
    for (friction, carried) in [(0.8, 3.0), (0.0, 0.0)] {
        let platform = Bounds { min: [-5.0, -1.0, 0.0], max: [5.0, 1.0, 0.1] };
        let load = Body { friction, ..cube(0.4, 5.0, Vec3::Z * 0.3) };
        let world = Builder::flat().driven(platform, sliding(Vec3::X * 3.0, 180), ALWAYS);
        let mut game = Game::unattended(world.bodies([load]));
        game.wait(1.5);
        assert_near(game.state.bodies[0].velocity.x, carried / 2.0, 0.02);
        game.wait(2.0);
        assert_near(game.state.bodies[0].position.x, carried, 0.02);
    }
}

#[test]
fn no_small_ball_passes_a_wall_of_one_plane_whether_pushed_or_struck() {
    for seed in 0..200 {
        let random = &mut Rng::with_seed(seed);
        let wall = between(random, 0.3, 6.0);
        let mass = [1.0, spread(random, 0.05, 5.0)][random.usize(..2)];
        let way = Quat::from_rotation_z(between(random, -0.5, 0.5)) * Vec3::Y;
        let height = [0.04, 1.0][random.usize(..2)];
        let ball = |at: u8| {
            let place = -way * f32::from(at) * between(random, 0.08, 0.1) + Vec3::Z * height;
            body(Shape::Sphere { radius: 0.04 }, mass, place.into(), Quat::IDENTITY)
        };
        let balls = Vec::from_iter((0..1 + (seed % 4) as u8).map(ball));
        let world = Builder::flat().plane(Vec3::Y * wall, Vec3::X * 1000.0, Vec3::Z * 1000.0);
        let last = balls.len() - 1;
        let mut game = Game::unattended(world.bodies(balls));
        let pushed = &mut game.state.bodies[last];
        pushed.push(&game.map.bodies[last], way * 45.0, pushed.position);
        let furthest = |game: &Game| most(game.state.bodies.iter().map(|body| body.position.y));
        let reached = most(game.watch(Command::default(), 1.5, furthest));
        assert!(reached < wall && reached > 0.2, "seed {seed}: {reached} of {wall}");
    }
}
