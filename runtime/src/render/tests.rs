//! What must hold for a whole level on any GPU.

use glam::{Affine3A, Vec3};
use schemas::material::Material;
use schemas::render::{FIXED, Render};
use schemas::{Archive, Folder};

use super::mesh_builder::{MeshBuilder, Shape};
use super::{Camera, Frame, Gpu, Prop, Quality, Renderer, Scene};

/// The levels that version 1 baked, which between them have every kind of material and light.
pub fn frozen_levels() -> Vec<Archive<Render>> {
    let folder = Folder::new("../tests/frozen/1-full/baked");
    let scenes = folder.manifest().unwrap().scenes;
    scenes.values().map(|scene| folder.open(&scene.render).unwrap()).collect()
}

/// The WGSL constants of a level with no sections.
pub fn plain_declarations() -> String {
    let scene = Scene::new(&Gpu::headless().unwrap(), Quality::HIGH, 0);
    scene.lights.declarations() + &scene.environment.declarations()
}

/// A triangle that shows only its front, placed once as it is and once mirrored.
fn mirrored_triangle() -> Archive<Render> {
    let material =
        Material { backface_culling: true, shadow_culling: true, ..Material::plain("", [0.5; 3]) };
    let places = [1.0, -1.0].map(|x| (Affine3A::from_scale(Vec3::new(x, 1.0, 1.0)), FIXED));
    let mut builder = MeshBuilder::default();
    builder.add(&Shape::faceted([Vec3::AXES]), material, places);
    builder.finish(Render { bounds: [[-1.0; 3], [1.0; 3]], ..Render::default() })
}

#[test]
fn no_frame_builds_a_pipeline_after_the_warm_up() {
    let gpu = Gpu::headless().unwrap();
    for level in frozen_levels().into_iter().chain([mirrored_triangle()]) {
        let mut renderer = Renderer::offscreen(&gpu, Quality::LOW);
        renderer.load_level(&level);
        renderer.warm_up();
        let built = renderer.scene.materials.pipeline_count();
        let target = renderer.target([64, 64]).unwrap().create_view(&Default::default());
        let bounds = level.bounds();
        let mut draws = 0;
        for distance in [0.0, 0.5, 3.0] {
            let way = Vec3::new(0.3, 1.0, -0.6);
            let eye = bounds.centre() - way * distance * bounds.size().length();
            let frame = Frame {
                camera: Camera::facing(eye, way, 1.5),
                carriers: vec![Some(Affine3A::IDENTITY); 100],
                figures: vec![[Affine3A::from_translation(eye + way); _]],
                props: vec![(Prop::Weapon, Affine3A::from_translation(eye + way))],
                ..Frame::default()
            };
            draws += renderer.encode(&frame, &target, [64, 64]).1.draws;
        }
        assert!(draws > 0);
        assert_eq!(renderer.scene.materials.pipeline_count(), built);
    }
}

#[test]
fn a_new_bake_builds_pipelines_only_for_a_material_whose_wiring_changed() {
    let level = |colour, is_metal| {
        let mut changing = Material::plain("", colour);
        if is_metal {
            changing.surface.metallic = changing.surface.alpha;
        }
        let mut builder = MeshBuilder::default();
        for material in [Material::plain("", [0.5; 3]), changing] {
            builder.add(&Shape::faceted([Vec3::AXES]), material, [(Affine3A::IDENTITY, FIXED)]);
        }
        builder.finish(Render { bounds: [[-1.0; 3], [1.0; 3]], ..Render::default() })
    };
    let mut renderer = Renderer::offscreen(&Gpu::headless().unwrap(), Quality::LOW);
    let mut built_for = |level| {
        renderer.load_level(&level);
        let before = renderer.scene.materials.pipeline_count();
        renderer.warm_up();
        renderer.scene.materials.pipeline_count() - before
    };
    assert!(built_for(level([0.1; 3], false)) > 0);
    assert_eq!(built_for(level([0.9, 0.2, 0.3], false)), 0);
    assert_eq!(built_for(level([0.1; 3], true)), 2, "one for its colour, and one for its shadow");
}
