//! Puts what was built into the roots of the archives, and their sections.

use glam::{Affine3A, Quat};
use schemas::Bounds;
use schemas::archive::Fault;
use schemas::collision::Collision;
use schemas::model::Model;
use schemas::render::Render;
use schemas::sections::Sections;
use schemas::world::{Body, Marker, Setup, World};

use super::art::BuiltArt;
use crate::level::Level;

/// Half the side of the bounds of a map in which nothing collides, in metres.
const EMPTY_MAP_REACH: f32 = 100.0;

/// The root of an archive, and its sections.
pub struct Layout<K> {
    pub root: K,
    pub sections: Sections,
}

pub fn model(art: BuiltArt) -> Result<Layout<Model>, Fault> {
    let sections = art.sections()?;
    Ok(Layout { root: Model { art: art.root }, sections })
}

pub fn render(level: &Level<'_>, art: BuiltArt) -> Result<Layout<Render>, Fault> {
    let mut sections = art.sections()?;
    level.lamp_sections.add_to(&mut sections)?;
    level.world_sections.add_to(&mut sections)?;
    if let Some(table) = &level.wide_view_table {
        sections.add(table)?;
    }
    let Bounds { min, max } = art.extent(&body_poses(&level.setup));
    let lighting = level.lighting.clone();
    let root = Render { draft: level.setup.draft, art: art.root, bounds: [min, max], lighting };
    Ok(Layout { root, sections })
}

/// Where each body starts.
pub fn body_poses(setup: &Setup) -> Vec<Affine3A> {
    let pose = |body: &Body| {
        Affine3A::from_rotation_translation(Quat::from_array(body.rotation), body.position.into())
    };
    setup.bodies.iter().map(pose).collect()
}

/// `extent` is the box around the collision. A level with no spawn gets one at the origin, since
/// collision can only be queried in a valid archive.
pub fn world(
    level: &Level<'_>,
    collision: Collision,
    extent: Bounds,
) -> Result<Layout<World>, Fault> {
    let mut setup = Setup { bounds: extent, ..level.setup.clone() };
    if setup.spawns.is_empty() {
        setup.spawns.push(Marker { name: String::new(), position: [0.0; 3], yaw: 0.0 });
    }
    if extent.is_empty() {
        setup.bounds = Bounds::of([setup.spawns[0].position.into()]).grown(EMPTY_MAP_REACH);
    }
    let mut sections = Sections::default();
    if !level.actuators.0.is_empty() {
        sections.add(&level.actuators)?;
    }
    Ok(Layout { root: World { collision, setup }, sections })
}
