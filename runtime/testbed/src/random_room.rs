//! A seeded random scene: a shut room with props, stacks, movers, and pushes at set ticks.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use fastrand::Rng;
use glam::{Affine3A, Quat, Vec3};
use rapier3d::parry::shape::Cuboid;
use runtime::sim::BodyKind;
use schemas::Bounds;
use schemas::logic::{Mover, Role};
use schemas::world::{Body, Shape};

use crate::{Builder, Game, body, cube, sliding, swinging};

/// The room's floor is a grid of this many plots each way, and each plot holds one thing.
const PLOTS: i32 = 3;
/// A plot's side, in metres.
const PLOT: f32 = 2.0;
const HEIGHT: f32 = 4.0;
/// The last tick at which a body may be pushed.
const LAST_PUSH: u64 = 120;

pub struct Room {
    pub world: Builder,
    /// The space between its walls, which have no thickness.
    pub inside: Bounds,
    pub solids: Vec<Solid>,
    pub pushes: Vec<TimedPush>,
}

/// A box of scenery.
pub struct Solid {
    pub shape: Cuboid,
    pub place: Affine3A,
    pub mover: Option<usize>,
}

pub struct TimedPush {
    pub tick: u64,
    pub body: usize,
    /// In newton seconds.
    pub impulse: Vec3,
    /// From the body's centre to where it is pushed.
    pub offset: Vec3,
}

pub fn between(random: &mut Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * random.f32()
}

/// Each doubling from `low` to `high` is equally likely.
pub fn spread(random: &mut Rng, low: f32, high: f32) -> f32 {
    low * libm::powf(high / low, random.f32())
}

fn direction(random: &mut Rng) -> Vec3 {
    Vec3::from([(); 3].map(|()| between(random, -1.0, 1.0))).normalize_or(Vec3::X)
}

/// Any shape, at most `size` metres across, that stands on `ground` or is about to fall on it.
pub fn prop(random: &mut Rng, size: f32, ground: Vec3) -> Body {
    let half = size / 2.0;
    let radius = half * between(random, 0.3, 0.55);
    let shape = match random.u8(..5) {
        0 => Shape::Sphere { radius: half },
        1 => Shape::Capsule { radius, half_length: half - radius },
        2 => Shape::Cylinder { radius, half_length: half * between(random, 0.3, 0.8) },
        3 => Shape::Box { half_extents: [(); 3].map(|()| half * between(random, 0.2, 0.57)) },
        _ => {
            let axes = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
            let ways = axes.chain([(); 6].map(|()| direction(random))).collect::<Vec<_>>();
            let point = |way: Vec3| (way * half * between(random, 0.6, 1.0)).into();
            Shape::ConvexHull { points: ways.into_iter().map(point).collect() }
        }
    };
    let mass = spread(random, 100.0, 3000.0) * half * half * half * 2.0;
    let turn = Quat::from_axis_angle(direction(random), between(random, 0.0, PI));
    let mut prop = body(shape, mass, (ground + Vec3::Z * half).into(), turn);
    if random.bool() {
        prop.rotation = Quat::IDENTITY.into();
        prop.position[2] = ground.z - BodyKind::new(&prop).bounds.min[2];
    }
    prop.friction = between(random, 0.1, 1.0);
    prop.restitution = if random.u8(..4) == 0 { between(random, 0.0, 0.9) } else { 0.0 };
    prop
}

/// Gives those of `pushes` that are due at `tick`, and returns whether there were any.
pub fn push_at(tick: u64, pushes: &[TimedPush], game: &mut Game) -> bool {
    let due = Vec::from_iter(pushes.iter().filter(|push| push.tick == tick));
    for push in &due {
        let kind = &game.map.bodies[push.body];
        let body = &mut game.state.bodies[push.body];
        body.push(kind, push.impulse, body.centre_of_mass(kind) + push.offset);
    }
    !due.is_empty()
}

impl Room {
    pub fn new(seed: u64) -> Self {
        let random = &mut Rng::with_seed(seed);
        let centre = direction(random) * spread(random, 0.1, 100.0);
        let half = Vec3::new(PLOTS as f32 * PLOT, PLOTS as f32 * PLOT, HEIGHT) / 2.0;
        let inside = Bounds::around(centre, half);
        let mut room =
            Self { world: Builder::default(), inside, solids: Vec::new(), pushes: Vec::new() };
        room.add_walls(random);
        for plot in 0..PLOTS * PLOTS {
            let corner = Vec3::new((plot % PLOTS) as f32, (plot / PLOTS) as f32, 0.0);
            let ground = inside.low() + (corner + Vec3::new(0.5, 0.5, 0.0)) * PLOT;
            match random.u8(..9) {
                0 => room.add_stack(random, ground),
                1 => room.add_obstacle(random, ground),
                2 | 3 => room.add_mover(random, ground),
                4 | 5 => room.add_props(random, ground),
                _ => {}
            }
        }
        room.add_pushes(random);
        room
    }

    fn edit(&mut self, change: impl FnOnce(Builder) -> Builder) {
        self.world = change(std::mem::take(&mut self.world));
    }

    /// Each side is one plane, or is tiled with planes that share no vertex.
    fn add_walls(&mut self, random: &mut Rng) {
        let half = self.inside.size() / 2.0;
        for axis in 0..3 {
            let [out, across, along] = [0, 1, 2].map(|at| Vec3::AXES[(axis + at) % 3] * half);
            for side in [-1.0, 1.0] {
                let tiles = [1, 1, 5][random.usize(..3)];
                for tile in 0..tiles * tiles {
                    let [x, y] = [tile % tiles, tile / tiles].map(|at| (2 * at + 1 - tiles) as f32);
                    let [across, along] = [across, along].map(|way| way / tiles as f32);
                    let centre = self.inside.centre() + out * side + across * x + along * y;
                    self.edit(|world| world.plane(centre, across, along));
                }
            }
        }
    }

    fn add_props(&mut self, random: &mut Rng, ground: Vec3) {
        let mut floor = ground;
        for _ in 0..random.u8(1..4) {
            let size = spread(random, 0.08, 0.7);
            let aside = direction(random).with_z(0.0) * size / 3.0;
            self.world.setup.bodies.push(prop(random, size, floor + aside));
            floor.z += size;
        }
    }

    fn add_stack(&mut self, random: &mut Rng, ground: Vec3) {
        let side = spread(random, 0.05, 0.45);
        let mass = spread(random, 100.0, 3000.0) * side * side * side;
        for row in 0..random.u8(2..7) {
            let at = ground + Vec3::Z * side * (f32::from(row) + 0.5);
            self.world.setup.bodies.push(cube(side, mass, at));
        }
    }

    /// A leaning box that is sunk into the floor, with props above it.
    fn add_obstacle(&mut self, random: &mut Rng, ground: Vec3) {
        let shape = Cuboid::new([(); 3].map(|()| spread(random, 0.03, 0.55)).into());
        let turn = Quat::from_axis_angle(direction(random), between(random, 0.0, 1.0));
        let place = Affine3A::from_rotation_translation(turn, ground);
        self.edit(|world| world.mesh(shape.to_trimesh(), [place]));
        self.solids.push(Solid { shape, place, mover: None });
        self.add_props(random, ground + Vec3::Z);
    }

    /// A mover, with props in its way or on top of it.
    fn add_mover(&mut self, random: &mut Rng, ground: Vec3) {
        let ticks = spread(random, 10.0, 120.0) as u32;
        let thickness = spread(random, 0.02, 0.3);
        let slab = |height: f32| {
            let low = ground + Vec3::new(-0.9, -0.9, height);
            Bounds::new(low, low + Vec3::new(1.8, 1.8, thickness))
        };
        let edge = ground + Vec3::new(-0.9, -0.95, 0.0);
        let door = Bounds::new(edge, edge + Vec3::new(1.8, thickness, 2.0));
        let (block, path, floor): (Bounds, Mover, f32) = match random.u8(..4) {
            // A hatch that shuts on the floor, and a lift that goes up to the ceiling.
            0 => (slab(2.5), sliding(Vec3::NEG_Z * 2.5, ticks), 0.0),
            1 => (slab(0.0), sliding(Vec3::Z * (HEIGHT - thickness), ticks), thickness),
            // A ram that goes up to the wall, and a door that swings.
            2 => (door, sliding(Vec3::Y * (self.inside.max[1] - door.max[1]), ticks), 0.0),
            _ => (door, swinging(edge, Quat::from_rotation_z(FRAC_PI_2), ticks), 0.0),
        };
        let mover = Some(self.world.setup.logic.movers.len());
        let place = Affine3A::from_translation(block.centre());
        self.solids.push(Solid { shape: Cuboid::new(block.size() / 2.0), place, mover });
        let timer = Role::Timer { ticks: random.u32(10..200) };
        self.edit(|world| world.driven(block, path, timer));
        self.add_props(random, ground + Vec3::Z * floor);
    }

    fn add_pushes(&mut self, random: &mut Rng) {
        let bodies = &self.world.setup.bodies;
        for _ in 0..random.usize(..=bodies.len().min(5)) {
            let body = random.usize(..bodies.len());
            let level = Quat::from_rotation_z(between(random, 0.0, TAU)) * Vec3::X;
            let way = if random.bool() { level } else { direction(random) };
            let impulse = way * bodies[body].mass * spread(random, 0.5, 100.0);
            let offset = direction(random) * if random.bool() { 0.01 } else { 0.0 };
            self.pushes.push(TimedPush { tick: random.u64(..LAST_PUSH), body, impulse, offset });
        }
    }
}
