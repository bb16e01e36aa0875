//! Leaving out what is hidden, and casters whose shadows are, must change no pixel.

use fastrand::Rng;
use glam::{Affine3A, Quat, Vec3};
use schemas::Archive;
use schemas::lighting::{Glow, Lighting, Sun};
use schemas::material::{Coverage, Material};
use schemas::render::{FIXED, Render};

use crate::render::mesh_builder::{MeshBuilder, Shape, paint};
use crate::render::{Camera, Frame, FrameStats, Gpu, Quality, Renderer};

const SIZE: [u32; 2] = [200, 125];
/// A room's side, in metres.
const ROOM: f32 = 6.0;

fn level(builder: MeshBuilder, bounds: [[f32; 3]; 2], spread: f32) -> Archive<Render> {
    let glow = Glow { colour: [2.0; 3], diffuse: 1.0, specular: 1.0, shadows: true };
    let sun = Sun { glow, toward: Vec3::new(0.6, -0.5, 0.4).normalize().into(), spread };
    let lighting = Lighting {
        suns: vec![sun],
        sky_ambient: [0.3; 3],
        ground_ambient: [0.1; 3],
        ..Lighting::default()
    };
    builder.finish(Render { bounds, lighting, ..Render::default() })
}

fn unit_block() -> Shape {
    Shape::block(Vec3::ZERO, Vec3::splat(0.5))
}

fn placed(centre: Vec3, size: Vec3) -> (Affine3A, u32) {
    (Affine3A::from_scale_rotation_translation(size, Quat::IDENTITY, centre), FIXED)
}

/// Ten rooms by ten under one roof. Each wall is three blocks round a doorway, and each room has a pillar.
fn rooms() -> Archive<Render> {
    let mut random = Rng::with_seed(1);
    let middle = Vec3::new(5.0 * ROOM, 5.0 * ROOM, 0.0);
    let slab = Vec3::new(10.0 * ROOM, 10.0 * ROOM, 0.2);
    let mut walls = vec![placed(middle.with_z(-0.1), slab), placed(middle.with_z(3.1), slab)];
    let mut pillars = Vec::new();
    for (x, y) in (0..10).flat_map(|x| (0..10).map(move |y| (x, y))) {
        let corner = Vec3::new(x as f32, y as f32, 0.0) * ROOM;
        for along in [Vec3::X, Vec3::Y] {
            let door = 0.5 + 4.0 * random.f32();
            for (from, to, bottom) in
                [(0.0, door, 0.0), (door, door + 1.0, 2.1), (door + 1.0, ROOM, 0.0)]
            {
                let centre = (corner + along * (from + to) / 2.0).with_z((bottom + 3.0) / 2.0);
                walls.push(placed(centre, (0.2 + along * (to - from - 0.2)).with_z(3.0 - bottom)));
            }
        }
        pillars.push(placed(corner + Vec3::new(1.5, 1.5, 0.0), Vec3::ONE));
    }
    let mut builder = MeshBuilder::default();
    builder.add(&unit_block(), paint([0.7; 3]), walls);
    builder.add(
        &Shape::capsule(Vec3::Z * 0.4, Vec3::Z * 2.0, 0.4),
        paint([0.9, 0.2, 0.1]),
        pillars,
    );
    level(builder, [[0.0, 0.0, -0.2], [60.0, 60.0, 3.2]], 0.0)
}

/// What is drawn with and without, once it has checked that the two pictures are the same.
#[track_caller]
fn compare(renderer: &mut Renderer, frame: &Frame) -> [FrameStats; 2] {
    let target = renderer.target(SIZE).unwrap().create_view(&Default::default());
    let [with, without] = [true, false].map(|is_on| {
        renderer.cull_hidden(is_on);
        (renderer.picture(frame, SIZE).unwrap(), renderer.draw(frame, &target, SIZE))
    });
    let differing = with.0.pixels().zip(without.0.pixels()).filter(|(a, b)| a != b).count();
    assert_eq!(differing, 0, "from {:?}", frame.camera);
    [with.1, without.1]
}

fn renderer(level: &Archive<Render>, cascades: &'static [f32]) -> Renderer {
    let quality = Quality { cascades, cascade_side: 256, ..Quality::LOW };
    let mut renderer = Renderer::offscreen(&Gpu::headless().unwrap(), quality);
    renderer.load_level(level);
    renderer
}

fn looking(eye: Vec3, way: Vec3) -> Frame {
    Frame { camera: Camera::facing(eye, way, 1.2), ..Frame::default() }
}

fn any_way(random: &mut Rng, steepest: f32) -> Vec3 {
    let (x, y) = (random.f32() * std::f32::consts::TAU).sin_cos();
    Vec3::new(x, y, (2.0 * random.f32() - 1.0) * steepest)
}

#[test]
fn in_one_of_a_hundred_rooms_a_tenth_of_the_triangles_in_view_are_drawn() {
    let mut renderer = renderer(&rooms(), &[25.0]);
    let mut random = Rng::with_seed(2);
    let mut sums = [0; 2];
    for _ in 0..24 {
        // Anywhere at all, so that some eyes are in a doorway or inside a wall.
        let eye = Vec3::new(random.f32(), random.f32(), 0.0) * 10.0 * ROOM + Vec3::Z * 1.7;
        let stats = compare(&mut renderer, &looking(eye, any_way(&mut random, 0.4)));
        sums = [0, 1].map(|at| sums[at] + stats[at].triangles);
    }
    assert!(10 * sums[0] < sums[1], "{sums:?}");
}

#[test]
fn only_a_wall_that_is_drawn_solid_hides_anything() {
    let sheet = || {
        let [a, b, c, d] =
            [(-9.0, -9.0), (9.0, -9.0), (9.0, 9.0), (-9.0, 9.0)].map(|(x, z)| Vec3::new(x, 0.0, z));
        // It faces -Y.
        Shape::faceted([[a, b, c], [a, c, d]])
    };
    let one_sided = Material { backface_culling: true, ..paint([0.5; 3]) };
    let mirrored = Affine3A::from_scale(Vec3::new(-1.0, 1.0, 1.0));
    let turned = Affine3A::from_rotation_z(std::f32::consts::PI);
    let door = Some(Affine3A::IDENTITY);
    for (material, placement, carrier, hides) in [
        (paint([0.5; 3]), (turned, FIXED), None, true),
        (one_sided.clone(), (Affine3A::IDENTITY, FIXED), None, true),
        (one_sided.clone(), (mirrored, FIXED), None, true),
        (one_sided, (turned, FIXED), None, false),
        (Material { coverage: Coverage::Blended, ..paint([0.5; 3]) }, (turned, FIXED), None, false),
        (paint([0.5; 3]), (turned, 0), door, true),
        (paint([0.5; 3]), (turned, 0), Some(Affine3A::from_translation(Vec3::X * 9.5)), false),
    ] {
        let mut builder = MeshBuilder::default();
        builder.add(&sheet(), material, [placement]);
        builder.add(&unit_block(), paint([1.0, 0.0, 0.0]), [placed(Vec3::Y * 3.0, Vec3::ONE)]);
        let mut renderer = renderer(&level(builder, [[-9.0; 3], [9.0; 3]], 0.0), &[25.0]);
        let frame = Frame { carriers: vec![carrier], ..looking(Vec3::NEG_Y * 4.0, Vec3::Y) };
        let [with, without] = compare(&mut renderer, &frame);
        assert_eq!(without.triangles - with.triangles, if hides { 12 } else { 0 }, "{placement:?}");
    }
}

#[test]
fn a_slit_two_pixels_wide_shows_what_is_behind_it() {
    // A pixel is 4.4 cm wide at the wall.
    let halves =
        [-1.0, 1.0].map(|side| placed(Vec3::X * side * 5.045, Vec3::new(10.0, 0.01, 20.0)));
    let mut builder = MeshBuilder::default();
    builder.add(&unit_block(), paint([0.5; 3]), halves);
    builder.add(&unit_block(), paint([1.0, 0.0, 0.0]), [placed(Vec3::Y * 3.0, Vec3::ONE)]);
    let mut renderer = renderer(&level(builder, [[-11.0; 3], [11.0; 3]], 0.0), &[25.0]);
    let [with, without] = compare(&mut renderer, &looking(Vec3::NEG_Y * 4.0, Vec3::Y));
    assert_eq!(with.triangles, without.triangles);
}

#[test]
fn casters_whose_shadows_cannot_be_seen_are_left_out() {
    let mut random = Rng::with_seed(3);
    let mut somewhere = || (Vec3::new(random.f32(), random.f32(), 0.0) - 0.5) * 160.0;
    let posts = (0..1500).map(|_| placed(somewhere().with_z(3.0), Vec3::new(0.4, 0.4, 6.0)));
    let mut builder = MeshBuilder::default();
    builder.add(&unit_block(), paint([0.2, 0.6, 0.2]), Vec::from_iter(posts));
    builder.add(
        &unit_block(),
        paint([0.7; 3]),
        [placed(Vec3::NEG_Z * 0.5, Vec3::new(160.0, 160.0, 1.0))],
    );
    let mut renderer = renderer(
        &level(builder, [[-80.0, -80.0, -1.0], [80.0, 80.0, 6.0]], 0.05),
        &[7.0, 22.0, 70.0],
    );
    let mut sums = [0; 2];
    for _ in 0..16 {
        let eye =
            Vec3::new(random.f32() * 40.0, random.f32() * 40.0, 1.7 + 12.0 * random.f32().powi(4));
        let stats = compare(&mut renderer, &looking(eye, any_way(&mut random, 1.5)));
        sums = [0, 1].map(|at| sums[at] + stats[at].shadow_triangles);
    }
    assert!(2 * sums[0] < sums[1], "{sums:?}");
}

#[test]
fn only_the_parts_of_large_hills_whose_shadows_can_be_seen_are_drawn() {
    let point = |x: i32, y: i32| {
        let [x, y] = [x, y].map(|at| 2.0 * at as f32);
        Vec3::new(x, y, 4.0 * (x / 5.0).sin() * (y / 7.0).cos())
    };
    // One chunk of 8,192 triangles, which are in squares of 8 cells by 8.
    let grid = || (0..8).flat_map(|x| (0..8).map(move |y| (x, y)));
    let cells = grid().flat_map(|(i, j)| grid().map(move |(x, y)| (8 * i + x, 8 * j + y)));
    let hills = Shape::faceted(cells.flat_map(|(x, y)| {
        let [a, b, c, d] = [point(x, y), point(x + 1, y), point(x + 1, y + 1), point(x, y + 1)];
        [[a, b, c], [a, c, d]]
    }));
    let mut builder = MeshBuilder::default();
    builder.add(&hills, paint([0.7; 3]), [(Affine3A::IDENTITY, FIXED)]);
    let level = level(builder, [[0.0, 0.0, -4.0], [128.0, 128.0, 4.0]], 0.05);
    let mut renderer = renderer(&level, &[7.0, 22.0]);
    let mut random = Rng::with_seed(4);
    let mut sums = [0; 2];
    for _ in 0..12 {
        let eye = point(random.i32(0..64), random.i32(0..64)) + Vec3::Z * 1.7;
        let stats = compare(&mut renderer, &looking(eye, any_way(&mut random, 0.6)));
        sums = [0, 1].map(|at| sums[at] + stats[at].shadow_triangles);
    }
    assert!(2 * sums[0] < sums[1], "{sums:?}");
}
