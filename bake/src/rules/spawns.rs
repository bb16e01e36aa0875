//! Whether a player can stand at each spawn. This needs the collision, so it runs after that is
//! built.

use std::f32::consts::TAU;

use glam::Vec3;
use parry3d::query::PointQuery;
use schemas::collision::{ArchivedCollision, Moving};
use schemas::motion::AtStart;
use schemas::player::{EYE_HEIGHT, HEIGHT, RADIUS, STEP_HEIGHT};
use schemas::render::Instance;
use schemas::sections::ArchivedKinematics;
use schemas::world::{Setup, World};
use schemas::{Archive, Bounds};

use super::{Judge, rules};
use crate::finding::{Kind, Subject};

rules! {
    SPAWN_PLACE = Advice "spawn-place", "A spawn is inside geometry, under water or over nothing",
    "A player is a capsule 1.8 m tall and 0.7 m wide that stands on the marker's origin. The game \
     moves one that starts inside something to the nearest free place above, and one that starts \
     over nothing falls to its death. A closed room whose faces point outward counts as solid: \
     flip its normals.";
}

pub(super) const FAR: f32 = 1e4;

pub fn check(judge: &mut Judge<'_>, setup: &Setup, world: &Archive<World>) {
    let collision = &world.collision;
    for spawn in &setup.spawns {
        let feet = Vec3::from(spawn.position);
        let eye = feet + Vec3::Z * EYE_HEIGHT;
        let (problem, help) = if !has_room(collision, feet) || is_enclosed(collision, eye) {
            (
                "is a spawn inside geometry",
                "Move it to where a player 1.8 m tall and 0.7 m wide fits.",
            )
        } else if setup.water.iter().any(|water| water.bounds.holds(eye)) {
            ("is a spawn under water", "Move it onto land.")
        } else if !has_ground(world, feet + Vec3::Z * STEP_HEIGHT) {
            (
                "is a spawn with nothing solid below it",
                "Move it over ground whose material collides.",
            )
        } else {
            continue;
        };
        // A marker in a prefab is moved by moving its instance.
        let named = |name: &str| judge.facts.objects.iter().any(|each| each.block.name == name);
        let outer = spawn.name.split_once('/').filter(|_| !named(&spawn.name));
        let name = outer.map_or(spawn.name.as_str(), |(outer, _)| outer).to_owned();
        let fault =
            SPAWN_PLACE.fault(problem).at("Object Properties > Transform", "Location", "location");
        let fault = fault.values(format!("{feet:.2}"), "open ground").help(help);
        judge.report_on(Subject { kind: Kind::Object, name, library: None }, fault);
    }
}

/// Whether there is scenery below a point, or an animated mesh as the game starts.
fn has_ground(world: &Archive<World>, from: Vec3) -> bool {
    let collision = &world.collision;
    let is_below = |kinematics: &ArchivedKinematics, part: &Moving| {
        let start = AtStart { graph: kinematics.graph.view(), deformed: &[], bodies: &[] };
        let placed = start.place(&Instance { transform: part.transform, carrier: part.mover })?;
        collision.meshes.get(part.mesh as usize)?.ray(&placed.inverse(), from, Vec3::NEG_Z, FAR)
    };
    collision.ray(from, Vec3::NEG_Z, FAR).is_some()
        || world
            .kinematics()
            .is_some_and(|all| all.parts.iter().any(|it| is_below(all, &it.moving).is_some()))
}

pub(super) fn compass() -> impl Iterator<Item = Vec3> {
    (0..8).map(|at| libm::sincosf(at as f32 * TAU / 8.0)).map(|(sin, cos)| Vec3::new(sin, cos, 0.0))
}

/// Whether a player's capsule at `feet` is clear of triangles, ignoring those below step height.
pub(super) fn has_room(collision: &ArchivedCollision, feet: Vec3) -> bool {
    let radius = RADIUS - 0.02;
    let low = STEP_HEIGHT + RADIUS;
    let high = HEIGHT - RADIUS;
    let spine = [0.0, 0.33, 0.67, 1.0].map(|share| feet + Vec3::Z * (low + (high - low) * share));
    let mut free = true;
    collision.triangles_in(Bounds::of(spine).grown(radius), |triangle| {
        let shape = parry3d::shape::Triangle::from(triangle.corners);
        free &= spine.iter().all(|point| shape.distance_to_local_point(*point, true) > radius);
    });
    free
}

/// Whether `eye` seems to be inside solid geometry: rays hit back faces above and nearly all round.
pub(super) fn is_enclosed(collision: &ArchivedCollision, eye: Vec3) -> bool {
    let behind =
        |way: Vec3| collision.ray(eye, way, FAR).is_some_and(|hit| hit.normal.dot(way) > 0.0);
    behind(Vec3::Z) && compass().filter(|way| behind(*way)).count() >= 6
}
