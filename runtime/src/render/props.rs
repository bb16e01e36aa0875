//! The game's own models: the weapon and its effects, and a figure for a project that has none.

use glam::{Affine3A, Vec3, vec3};
use schemas::Archive;
use schemas::dummy::{HEAD, PARTS};
use schemas::render::Render;

use super::mesh_builder::{MeshBuilder, Shape, glowing, paint};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prop {
    /// Held at its origin, pointing along +Y.
    Weapon,
    /// At the origin, flaring along +Y.
    Flash,
    /// On a surface that faces +Z.
    ImpactMark,
    Spark,
}

/// Where the weapon's barrel ends.
pub const MUZZLE: Vec3 = vec3(0.0, 0.42, 0.055);

pub fn props() -> Archive<Render> {
    let mut builder = MeshBuilder::default();
    let tilted = |shape: Shape, angle: f32| shape.moved(Affine3A::from_rotation_x(angle));
    let steel = Shape::cylinder(vec3(0.0, 0.1, 0.055), MUZZLE, 0.012)
        .and(Shape::block(vec3(0.0, 0.05, 0.05), vec3(0.019, 0.09, 0.026)))
        .and(Shape::block(vec3(0.0, 0.395, 0.074), vec3(0.002, 0.008, 0.009)))
        .and(Shape::block(vec3(0.0, 0.0, 0.081), vec3(0.011, 0.005, 0.006)));
    let wood = Shape::capsule(vec3(0.0, 0.14, 0.036), vec3(0.0, 0.29, 0.038), 0.021)
        .and(tilted(Shape::block(vec3(0.0, -0.02, -0.02), vec3(0.016, 0.022, 0.055)), -0.3))
        .and(tilted(Shape::block(vec3(0.0, -0.12, 0.04), vec3(0.016, 0.09, 0.022)), 0.15));
    let band = |y: f32| Shape::cylinder(vec3(0.0, y, 0.043), vec3(0.0, y + 0.014, 0.043), 0.028);
    builder.carried(&steel, paint([0.05, 0.055, 0.065]), Prop::Weapon as usize);
    builder.carried(&wood, paint([0.2, 0.08, 0.03]), Prop::Weapon as usize);
    builder.carried(&band(0.17).and(band(0.265)), paint([0.55, 0.36, 0.1]), Prop::Weapon as usize);

    let petal = |at: u8| {
        let out = Affine3A::from_rotation_y(f32::from(at) * std::f32::consts::TAU / 5.0);
        [vec3(-0.02, 0.0, 0.0), vec3(0.02, 0.0, 0.0), vec3(0.0, 0.06, 0.09)]
            .map(|corner| out.transform_point3(corner))
    };
    let flash = Shape::faceted((0..5).map(petal)).and(Shape::capsule(
        Vec3::Y * 0.02,
        Vec3::Y * 0.09,
        0.022,
    ));
    builder.carried(&flash, glowing([6.0, 2.6, 0.5]), Prop::Flash as usize);
    builder.carried(
        &Shape::cylinder(Vec3::ZERO, Vec3::Z * 0.004, 0.04),
        paint([0.015, 0.012, 0.01]),
        Prop::ImpactMark as usize,
    );
    builder.carried(
        &Shape::block(Vec3::ZERO, Vec3::splat(0.012)),
        glowing([4.0, 2.0, 0.6]),
        Prop::Spark as usize,
    );
    super::gear::add_to(&mut builder);
    for prefab in &mut builder.art.prefabs {
        prefab.casts_shadows = false;
    }
    builder.finish(Render::default())
}

/// The dummy template's capsules, with eyes to show which way it faces.
pub fn plain_figure() -> Archive<Render> {
    let mut builder = MeshBuilder::default();
    for (at, part) in PARTS.iter().enumerate() {
        let [from, to] = part.ends.map(|end| end - part.centre());
        builder.carried(&Shape::capsule(from, to, part.radius), paint([0.62, 0.5, 0.34]), at);
    }
    let eye = |x: f32| Shape::capsule(vec3(x, 0.09, 0.01), vec3(x, 0.09, 0.025), 0.02);
    builder.carried(&eye(-0.04).and(eye(0.04)), paint([0.01; 3]), HEAD);
    builder.finish(Render::default())
}
