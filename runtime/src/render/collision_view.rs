//! Turns a world file into a scene, to show what players and bodies really touch.

use glam::{Affine3A, Quat, Vec3};
use schemas::Archive;
use schemas::collision::ArchivedCollisionMesh;
use schemas::lighting::{Fog, Glow, Lighting, Sun};
use schemas::motion::{Carrier, Node};
use schemas::navigation::Drawing;
use schemas::render::{FIXED, Render};
use schemas::sections::{Animation, ArchivedKinematics, ArchivedPhysics, Piece, Sections};
use schemas::world::{ArchivedWorld, Shape as Solid, World};

use super::mesh_builder::{MeshBuilder, Shape, paint};
use super::navigation_view;

/// The map in greys and greens, what moves in blue and bodies in orange.
pub fn collision_view(world: &ArchivedWorld) -> Archive<Render> {
    view_of(world, None, None, None)
}

/// As [`collision_view`], with what the file's sections add, and perhaps its navigation.
pub(crate) fn whole_collision_view(
    world: &Archive<World>,
    navigation: Option<&Drawing>,
) -> Archive<Render> {
    view_of(world, world.kinematics(), world.physics(), navigation)
}

fn view_of(
    world: &ArchivedWorld,
    kinematics: Option<&ArchivedKinematics>,
    physics: Option<&ArchivedPhysics>,
    navigation: Option<&Drawing>,
) -> Archive<Render> {
    let setup = world.setup();
    let mut builder = MeshBuilder::default();
    for (at, mesh) in world.collision.meshes.iter().enumerate() {
        let placements = world.collision.placements.iter().filter(|each| each.mesh as usize == at);
        let shade = (at as f32 * 0.618).fract();
        let colour = [0.25 + 0.25 * shade, 0.45, 0.5 - 0.25 * shade];
        // Navigation has the colours to itself.
        let colour = if navigation.is_some() { [0.3 + 0.1 * shade; 3] } else { colour };
        builder.add(
            &faces(mesh),
            paint(colour),
            placements.map(|each| (Affine3A::from_cols_array(&each.transform), FIXED)),
        );
    }
    for each in world.collision.moving.iter() {
        let placement =
            (Affine3A::from_cols_array(&each.transform), setup.bodies.len() as u32 + each.mover);
        builder.add(
            &faces(&world.collision.meshes[each.mesh as usize]),
            paint([0.2, 0.3, 0.9]),
            [placement],
        );
    }
    for part in kinematics.map_or(&[][..], |kinematics| &kinematics.parts) {
        let Some(mesh) = world.collision.meshes.get(part.moving.mesh as usize) else { continue };
        let placement = (Affine3A::from_cols_array(&part.moving.transform), part.moving.mover);
        builder.add(&faces(mesh), paint([0.2, 0.3, 0.9]), [placement]);
    }
    let compounds = physics.map(ArchivedPhysics::compounds).unwrap_or_default();
    for (at, body) in setup.bodies.iter().enumerate() {
        let whole = [Piece {
            shape: body.shape.clone(),
            position: [0.0; 3],
            rotation: Quat::IDENTITY.into(),
        }];
        let pieces = compounds.iter().find(|(of, _)| *of as usize == at);
        for Piece { shape, position, rotation } in pieces.map_or(&whole[..], |(_, pieces)| pieces) {
            let place = Affine3A::from_rotation_translation(
                Quat::from_array(*rotation),
                (*position).into(),
            );
            builder.carried(&solid(shape).moved(place), paint([0.9, 0.35, 0.05]), at);
        }
    }
    if let Some(drawing) = navigation {
        navigation_view::add(&mut builder, drawing);
    }
    let glow = Glow { colour: [0.8; 3], diffuse: 1.0, specular: 0.0, shadows: false };
    let lighting = Lighting {
        sky_ambient: [0.4; 3],
        ground_ambient: [0.15; 3],
        fog: Fog { colour: [0.02, 0.025, 0.035], density: 0.0 },
        suns: vec![Sun { glow, toward: Vec3::new(0.5, -0.3, 0.8).normalize().into(), spread: 0.0 }],
        ..Lighting::default()
    };
    let bounds = [setup.bounds.min, setup.bounds.max];
    let mut sections = Sections::default();
    if let Some(mut graph) = kinematics.map(|kinematics| kinematics.graph.unpack()) {
        // In a render file, the bodies come before the movers.
        let renumbered = |carrier: u32| match carrier.into() {
            Carrier::Simulated(mover) => setup.bodies.len() as u32 + mover,
            _ => carrier,
        };
        let nodes = graph.nodes.iter().map(|node| Node {
            parent: renumbered(node.parent),
            follows: renumbered(node.follows),
            ..*node
        });
        graph.nodes = nodes.collect();
        let animation = Animation { graph, reach: bounds, ..Animation::default() };
        sections.add(&animation).expect("it is no larger than the world file's");
    }
    builder.finish_with(Render { lighting, bounds, ..Render::default() }, &sections)
}

fn faces(mesh: &ArchivedCollisionMesh) -> Shape {
    Shape::faceted(
        mesh.faces.iter().map(|face| face.corners.map(|at| mesh.vertices[at as usize].into())),
    )
}

fn solid(shape: &Solid) -> Shape {
    match *shape {
        Solid::Box { half_extents } => Shape::block(Vec3::ZERO, half_extents.into()),
        Solid::Sphere { radius } => Shape::capsule(Vec3::ZERO, Vec3::ZERO, radius),
        Solid::Capsule { radius, half_length } => {
            Shape::capsule(Vec3::Z * -half_length, Vec3::Z * half_length, radius)
        }
        Solid::Cylinder { radius, half_length } => {
            Shape::cylinder(Vec3::Z * -half_length, Vec3::Z * half_length, radius)
        }
        Solid::ConvexHull { ref points } => {
            rapier3d::parry::transformation::try_convex_hull(bytemuck::cast_slice(points))
                .map(Shape::indexed)
                .unwrap_or_default()
        }
    }
}
