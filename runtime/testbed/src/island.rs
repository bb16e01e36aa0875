//! A world of the first map's size: 131,072 triangles of hills, 900 trees, and a level clearing in
//! front of the spawn.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, FRAC_PI_8};

use glam::{Affine3A, Quat, Vec2, Vec3};
use rapier3d::parry::shape::Cylinder;
use schemas::Bounds;
use schemas::world::Marker;

use crate::{Builder, arena, ball, barrel, wooden_crate};

/// The radius of the level clearing around the origin, in metres.
const LEVEL_RADIUS: f32 = 16.0;

fn height(at: Vec2) -> f32 {
    let hills = 4.0 * libm::sinf(at.x / 19.0) * libm::cosf(at.y / 27.0)
        + 0.3 * libm::sinf(at.x / 2.7 - at.y / 3.9);
    hills * ((at.length() - LEVEL_RADIUS) / 25.0).clamp(0.0, 1.0)
}

/// Multipliers on the usual numbers of triangles and trees.
#[derive(Clone, Copy)]
pub struct Scale {
    pub triangles: f32,
    pub trees: usize,
}

pub const USUAL: Scale = Scale { triangles: 1.0, trees: 1 };

pub fn bare(scale: Scale) -> Builder {
    let cells = (256.0 * scale.triangles.sqrt()) as u32;
    let mut random = fastrand::Rng::with_seed(1);
    let places =
        std::iter::repeat_with(move || (Vec2::new(random.f32(), random.f32()) - 0.5) * 240.0);
    let upright = |at: Vec2| {
        Affine3A::from_rotation_translation(
            Quat::from_rotation_x(FRAC_PI_2),
            at.extend(height(at) + 1.5),
        )
    };
    let trees =
        places.filter(|at| at.length() > 1.5 * LEVEL_RADIUS).take(900 * scale.trees).map(upright);
    let world = Builder::default()
        .terrain(cells, 256.0 / cells as f32, height)
        .mesh(Cylinder::new(2.0, 0.3).to_trimesh(6), trees);
    world.spawns(&[([0.0, -13.5, 0.0], 0.0)])
}

/// The island with the first map's 20 props and 2 dummies in the clearing.
pub fn furnished() -> Builder {
    furnish(bare(USUAL))
}

/// The furnished island with a game on it: three weapons, and round the clearing 8 doors that open for
/// whoever comes near, 8 pickups and 4 guards.
pub fn inhabited() -> Builder {
    let mut world = furnished().armed();
    // At one spawn, a crowd would spend the game dead of each other's rockets.
    for step in 0..16 {
        let yaw = step as f32 * FRAC_PI_8;
        let (x, y) = libm::sincosf(yaw);
        let position = [15.0 * x, -15.0 * y, 0.0];
        world.setup.spawns.push(Marker { name: format!("Spawn {step}"), position, yaw });
    }
    for step in 0..8 {
        let (x, y) = libm::sincosf(step as f32 * FRAC_PI_4 + 0.4);
        let at = Vec3::new(x, y, 0.0) * 10.0;
        let door = Bounds::around(at.with_z(1.25), Vec3::new(1.0, 0.1, 1.25));
        world = world
            .mover(door, Vec3::Z * 2.5, door.grown(2.0))
            .pickup("Health", (at * 0.7).with_z(0.7).into());
        if step % 2 == 0 {
            let mut guard = arena::guard();
            (guard.home.position, guard.post) = ((at * 1.3).into(), (at * 0.8).into());
            world.setup.logic.characters.push(guard);
        }
    }
    world
}

pub fn furnish(world: Builder) -> Builder {
    let tower = (0..3).map(|row| [-3.0, 1.0, 0.4 + 0.8 * row as f32]);
    let pyramid = (0..3).flat_map(|row| {
        (0..3 - row).map(move |at| {
            [-0.85 + 0.85 * at as f32 + 0.425 * row as f32, 3.5, 0.4 + 0.8 * row as f32]
        })
    });
    let crates = tower.chain(pyramid).chain([[2.0, -2.0, 3.0]]).map(wooden_crate);
    let upright = Quat::IDENTITY;
    let lying = Quat::from_rotation_x(FRAC_PI_2);
    let barrels = [
        ([3.0, 1.0, 0.5], upright),
        ([4.0, 1.6, 0.5], upright),
        ([-2.0, -2.5, 0.39], lying),
        ([-3.5, -1.8, 0.39], lying),
        ([3.8, -1.0, 2.5], upright),
    ];
    let balls =
        [[0.0, -3.5, 0.2], [0.8, -3.0, 0.2], [-0.5, 0.0, 0.2], [1.0, 0.8, 0.2], [0.3, -1.5, 2.0]]
            .map(ball);
    let dummies = [Vec3::new(-5.5, 3.0, 2.0), Vec3::new(-4.3, 4.2, 2.0)];
    let world =
        world.bodies(crates).bodies(barrels.map(|(at, turn)| barrel(at, turn))).bodies(balls);
    dummies.into_iter().fold(world, |world, top| world.dummy(top.into()))
}
