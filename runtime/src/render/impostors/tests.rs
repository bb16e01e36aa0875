//! Compares impostors with the meshes that they replace.

use glam::{Affine3A, Quat, Vec3};
use image::RgbaImage;
use schemas::Archive;
use schemas::lighting::{Glow, Lighting, Sun};
use schemas::material::{Coverage, Material};
use schemas::render::{FIXED, Render};

use crate::render::mesh_builder::{MeshBuilder, Shape};
use crate::render::{Camera, Frame, Gpu, Quality, Renderer};

const LEAVES: usize = 700;
const PLANTS: usize = 16;
const SIZE: [u32; 2] = [192, 192];

/// Open cones that lean, some of them mirrored or stretched, in the sun and against black.
fn plants(count: usize, colour: [f32; 3], coverage: Coverage) -> Archive<Render> {
    let leaf = |at: usize| {
        let turn = Quat::from_rotation_z(at as f32 * 2.4);
        let height = at as f32 / LEAVES as f32;
        let root = Vec3::new(1.0 - height, 0.0, 2.0 * height);
        let corners = [Vec3::new(0.2, 0.15, -0.1), Vec3::new(-0.1, 0.0, 0.2), Vec3::NEG_Y * 0.15];
        corners.map(|corner| turn * (root + corner) + Vec3::X * height)
    };
    let place = |at: usize| {
        let scale = Vec3::new([1.0, -1.0][at % 2], 1.0, [1.0, 1.4, 0.8][at % 3]);
        let turn = Quat::from_rotation_z(at as f32) * Quat::from_rotation_x(0.3);
        let cell =
            Vec3::new((at % 4) as f32 - 1.5, (at / 4) as f32 - 1.5, (at * 3 % 4) as f32 - 2.0);
        (Affine3A::from_scale_rotation_translation(scale, turn, cell * 3.5), FIXED)
    };
    let mut builder = MeshBuilder::default();
    let material = Material { coverage, ..Material::plain("", colour) };
    builder.add(&Shape::faceted((0..LEAVES).map(leaf)), material, (0..count).map(place));
    let glow = Glow { colour: [0.8; 3], diffuse: 1.0, specular: 1.0, shadows: true };
    let lighting = Lighting {
        suns: vec![Sun { glow, toward: [0.6, 0.0, 0.8], spread: 0.0 }],
        sky_ambient: [0.3; 3],
        ground_ambient: [0.1; 3],
        ..Default::default()
    };
    builder.finish(Render { lighting, bounds: [[-10.0; 3], [10.0; 3]], ..Default::default() })
}

fn showing(scene: &Archive<Render>, quality: Quality) -> Renderer {
    let quality = Quality { cascades: &[100.0], cascade_side: 512, ..quality };
    let mut renderer = Renderer::offscreen(&Gpu::headless().unwrap(), quality);
    renderer.load_scene(scene);
    renderer
}

/// A frame from `eye`, whose view is 20 m across at the plants.
fn from(eye: Vec3) -> Frame {
    let camera = Camera::facing(eye, -eye.normalize(), 2.0 * (10.0 / eye.length()).atan());
    Frame { camera, ..Default::default() }
}

fn triangles(renderer: &mut Renderer, eye: Vec3, size: [u32; 2]) -> usize {
    let target = renderer.target(size).unwrap().create_view(&Default::default());
    renderer.encode(&from(eye), &target, size).1.triangles as usize
}

/// The total light in each 8 by 8 block of pixels, which is how a mass of leaves is perceived.
fn patches(picture: &RgbaImage) -> Vec<f32> {
    let mut patches = vec![0.0; (SIZE[0] / 8 * SIZE[1] / 8) as usize];
    for (x, y, pixel) in picture.enumerate_pixels() {
        patches[(y / 8 * SIZE[0] / 8 + x / 8) as usize] += (f32::from(pixel[1]) / 255.0).powf(2.2);
    }
    patches
}

#[test]
fn from_every_side_an_impostor_is_as_bright_as_its_mesh_and_in_its_place() {
    let scene = plants(PLANTS, [0.9; 3], Coverage::CutOut);
    for quality in [Quality::HIGH, Quality::LOW] {
        let mut cards = showing(&scene, quality);
        let mut meshes = showing(&scene, Quality { impostor_pixels: 0.0, ..quality });
        let slants = [[3.0, 2.0, 2.0], [-1.0, 3.0, -2.0], [-3.0, -1.0, 0.4], [1.0, -2.0, -3.0]];
        for way in [Vec3::X, Vec3::Z, Vec3::NEG_Z].into_iter().chain(slants.map(Vec3::from)) {
            let eye = way.normalize() * 60.0;
            assert_eq!(triangles(&mut cards, eye, SIZE), 2 * PLANTS);
            assert_eq!(triangles(&mut meshes, eye, SIZE), LEAVES * PLANTS);
            let [card, mesh] = [&mut cards, &mut meshes]
                .map(|renderer| patches(&renderer.picture(&from(eye), SIZE).unwrap()));
            let all: f32 = mesh.iter().sum();
            let brighter = card.iter().sum::<f32>() / all - 1.0;
            let astray = card.iter().zip(&mesh).map(|(a, b)| (a - b).abs()).sum::<f32>() / all;
            assert!(brighter.abs() < 0.15 && astray < 0.2, "from {way}: {brighter}, {astray}");
        }
    }
}

#[test]
fn only_many_cut_outs_that_are_small_on_screen_become_cards() {
    let far = Vec3::new(40.0, 30.0, 20.0);
    let drawn = |count, coverage, eye, size| {
        triangles(&mut showing(&plants(count, [0.9; 3], coverage), Quality::LOW), eye, size)
    };
    assert_eq!(drawn(PLANTS, Coverage::CutOut, far, SIZE), 2 * PLANTS);
    assert_eq!(drawn(PLANTS, Coverage::Opaque, far, SIZE), LEAVES * PLANTS);
    assert_eq!(drawn(3, Coverage::CutOut, far, SIZE), LEAVES * 3);
    assert!(drawn(PLANTS, Coverage::CutOut, Vec3::X * 4.0, [16; 2]) > LEAVES, "from among them");

    let mut fine = showing(&plants(PLANTS, [0.9; 3], Coverage::CutOut), Quality::HIGH);
    assert_eq!(triangles(&mut fine, far, [2048; 2]), LEAVES * PLANTS, "texels would show");
}

#[test]
fn a_new_bake_keeps_the_pictures_unless_the_plant_has_changed() {
    let mut renderer = showing(&plants(PLANTS, [0.9; 3], Coverage::CutOut), Quality::LOW);
    let first = renderer.scene.impostors.0[0].1.clone();
    renderer.load_scene(&plants(PLANTS + 1, [0.9; 3], Coverage::CutOut));
    assert_eq!(renderer.scene.impostors.0[0].1, first);
    renderer.load_scene(&plants(PLANTS, [0.2; 3], Coverage::CutOut));
    assert_eq!(renderer.scene.impostors.0.len(), 1);
    assert_ne!(renderer.scene.impostors.0[0].1, first);
}
