//! Whether a player can stand at each spawn, and where a draft's should be. These need the
//! collision, so they run after it is built.

use std::f32::consts::TAU;

use glam::Vec3;
use parry3d::query::PointQuery;
use schemas::Bounds;
use schemas::collision::ArchivedCollision;
use schemas::player::{EYE_HEIGHT, HEIGHT, RADIUS, STEP_HEIGHT, WALKABLE};
use schemas::world::{Marker, Setup};

use super::{Judge, rules};
use crate::finding::{Kind, Subject};

rules! {
    SPAWN_PLACE = Advice "spawn-place", "A spawn is inside geometry, under water or over nothing",
    "A player is a capsule 1.8 m tall and 0.7 m wide that stands on the marker's origin. The game \
     moves one that starts inside something to the nearest free place above, and one that starts \
     over nothing falls to its death. A closed room whose faces point outward counts as solid: \
     flip its normals.";
}

/// Places along each side of the grid that a draft's spawn is chosen from.
const GRID: u32 = 24;
/// Floors looked for above one another.
const STOREYS: usize = 8;
/// Free space beyond this, in metres, makes a place no more open.
const OPEN: f32 = 5.0;
const FAR: f32 = 1e4;

pub fn check(judge: &mut Judge<'_>, setup: &Setup, collision: &ArchivedCollision) {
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
        } else if collision.ray(feet + Vec3::Z * STEP_HEIGHT, Vec3::NEG_Z, FAR).is_none() {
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

/// The most open ground near the middle, and a floor sooner than the roof above it.
pub fn pick(collision: &ArchivedCollision, setup: &Setup) -> Marker {
    let (bounds, middle) = (setup.bounds, setup.bounds.centre());
    let mut best = (f32::MIN, middle.with_z(bounds.max[2]));
    for cell in 0..GRID * GRID {
        let share =
            (Vec3::new((cell % GRID) as f32, (cell / GRID) as f32, 0.0) + 0.5) / GRID as f32;
        let top = (bounds.low() + bounds.size() * share).with_z(bounds.max[2] + 1.0);
        let dry = |feet: &Vec3| {
            !setup.water.iter().any(|water| water.bounds.holds(*feet + Vec3::Z * 0.3))
        };
        let floors: Vec<_> = floors(collision, top).filter(dry).collect();
        let (buried, free): (Vec<_>, Vec<_>) =
            floors.iter().partition(|feet| is_enclosed(collision, **feet + Vec3::Z * EYE_HEIGHT));
        let ranked = free
            .into_iter()
            .rev()
            .enumerate()
            .chain(buried.into_iter().map(|feet| (STOREYS, feet)));
        for (storey, feet) in ranked {
            let off_centre = (share.truncate() - 0.5).length();
            let score = openness(collision, feet) - 0.5 * storey as f32 - 0.5 * off_centre;
            if score > best.0 {
                best = (score, feet);
            }
        }
    }
    let (feet, eye) = (best.1, best.1 + Vec3::Z * EYE_HEIGHT);
    let view = |way: &Vec3| {
        let seen = collision.ray(eye, *way, FAR).map_or(OPEN, |hit| hit.distance);
        seen.min(4.0 * OPEN) + OPEN * way.dot((middle - feet).with_z(0.0).normalize_or_zero())
    };
    let way = compass().max_by(|a, b| view(a).total_cmp(&view(b))).unwrap_or(Vec3::Y);
    Marker { name: "Draft spawn".into(), position: feet.into(), yaw: libm::atan2f(-way.x, way.y) }
}

/// Where a player could stand under `top`, highest first.
fn floors(collision: &ArchivedCollision, mut top: Vec3) -> impl Iterator<Item = Vec3> {
    let surfaces = std::iter::from_fn(move || {
        let hit = collision.ray(top, Vec3::NEG_Z, FAR)?;
        let feet = top - Vec3::Z * hit.distance;
        top = feet - Vec3::Z * 0.02;
        Some((feet, hit.normal))
    });
    let standable =
        |(feet, normal): &(Vec3, Vec3)| normal.z.abs() >= WALKABLE && has_room(collision, *feet);
    surfaces.take(2 * STOREYS).filter(standable).map(|(feet, _)| feet)
}

/// From 0 to 2: free space around, and level ground around.
fn openness(collision: &ArchivedCollision, feet: Vec3) -> f32 {
    let waist = feet + Vec3::Z;
    let score = |way: Vec3| {
        let free = collision.ray(waist, way, OPEN).map_or(OPEN, |hit| hit.distance) / OPEN;
        free + f32::from(collision.ray(waist + way * 1.5, Vec3::NEG_Z, 1.0 + STEP_HEIGHT).is_some())
    };
    compass().map(score).sum::<f32>() / 8.0
}

fn compass() -> impl Iterator<Item = Vec3> {
    (0..8).map(|at| libm::sincosf(at as f32 * TAU / 8.0)).map(|(sin, cos)| Vec3::new(sin, cos, 0.0))
}

/// Whether nothing cuts into a player, above what it would step onto.
fn has_room(collision: &ArchivedCollision, feet: Vec3) -> bool {
    let (radius, low, high) = (RADIUS - 0.02, STEP_HEIGHT + RADIUS, HEIGHT - RADIUS);
    let spine = [0.0, 0.33, 0.67, 1.0].map(|share| feet + Vec3::Z * (low + (high - low) * share));
    let mut free = true;
    collision.triangles_in(Bounds::of(spine).grown(radius), |triangle| {
        let shape = parry3d::shape::Triangle::from(triangle.corners);
        free &= spine.iter().all(|point| shape.distance_to_local_point(*point, true) > radius);
    });
    free
}

/// Whether it sees only the backs of faces, all round and above.
fn is_enclosed(collision: &ArchivedCollision, eye: Vec3) -> bool {
    let behind =
        |way: Vec3| collision.ray(eye, way, FAR).is_some_and(|hit| hit.normal.dot(way) > 0.0);
    behind(Vec3::Z) && compass().filter(|way| behind(*way)).count() >= 6
}
