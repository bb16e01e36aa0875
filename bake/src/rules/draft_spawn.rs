//! Picks the spawn of a draft that has none: open ground from which much of the level is seen.

use glam::Vec3;
use rayon::prelude::*;
use schemas::collision::ArchivedCollision;
use schemas::player::{EYE_HEIGHT, STEP_HEIGHT, WALKABLE};
use schemas::world::{Marker, Setup};

use super::spawns::{FAR, compass, has_room, is_enclosed};

/// Cells along each side of the grid of candidate positions.
const GRID: u32 = 24;
/// The most stacked surfaces that are tried in one cell.
const SURFACES: usize = 16;
/// Free space beyond this distance, in metres, adds nothing to a position's openness.
const OPEN: f32 = 5.0;
/// About how many triangles are sampled to estimate how much of the level a position sees.
const SIGHTS: u64 = 48;
/// How far to keep from a body's origin, in metres.
const CLEAR_OF_BODIES: f32 = 2.0;

pub fn pick(collision: &ArchivedCollision, setup: &Setup) -> Marker {
    let bounds = setup.bounds;
    let sights = sights(collision, setup);
    let places_in = |cell: u32| {
        let share =
            (Vec3::new((cell % GRID) as f32, (cell / GRID) as f32, 0.0) + 0.5) / GRID as f32;
        let top = (bounds.low() + bounds.size() * share).with_z(bounds.max[2] + 1.0);
        let off_centre = (share.truncate() - 0.5).length();
        let scored = floors(collision, top).map(|(feet, faces_up)| {
            let eye = feet + Vec3::Z * EYE_HEIGHT;
            let wet = setup.water.iter().any(|water| water.bounds.holds(feet + Vec3::Z * 0.3));
            let crowded = (setup.bodies.iter())
                .any(|body| feet.midpoint(eye).distance(body.position.into()) < CLEAR_OF_BODIES);
            // A floor that faces down is mostly the inside of something solid.
            let flaws = [wet, crowded, !faces_up, is_enclosed(collision, eye)];
            let seen = seen(collision, eye, &sights).count() as f32 / sights.len().max(1) as f32;
            let merit = openness(collision, feet) + 1.5 * seen.sqrt() - 0.3 * off_centre;
            (merit - flaws.map(f32::from).iter().sum::<f32>(), feet)
        });
        scored.collect::<Vec<_>>()
    };
    let places: Vec<_> = (0..GRID * GRID).into_par_iter().flat_map_iter(places_in).collect();
    // The top of a wall sees a lot, so favour the ground: the height that most candidates share.
    let company = |feet: &Vec3| {
        places.iter().filter(|(_, other)| (other.z - feet.z).abs() < STEP_HEIGHT).count() as f32
    };
    let most = places.iter().map(|(_, feet)| company(feet)).fold(1.0, f32::max);
    let ranked = places.iter().map(|(merit, feet)| (merit + 0.7 * company(feet) / most, *feet));
    let best = ranked.max_by(|a, b| a.0.total_cmp(&b.0));
    let feet = best.map_or(bounds.centre().with_z(bounds.max[2]), |(_, feet)| feet);

    let eye = feet + Vec3::Z * EYE_HEIGHT;
    let seen: Vec<_> = seen(collision, eye, &sights).collect();
    let inward = (bounds.centre() - feet).with_z(0.0).normalize_or_zero();
    let view = |way: &Vec3| {
        let ahead: f32 = seen.iter().map(|sight| (sight.dot(*way) - 0.6).max(0.0)).sum();
        let free = collision.ray(eye, *way, OPEN).map_or(1.0, |hit| hit.distance / OPEN);
        free * (1.0 + ahead) + 0.1 * way.dot(inward)
    };
    let way = compass().max_by(|a, b| view(a).total_cmp(&view(b))).unwrap_or(Vec3::Y);
    Marker { name: "Draft spawn".into(), position: feet.into(), yaw: libm::atan2f(-way.x, way.y) }
}

/// Visibility targets, spread evenly by triangle, so that they cluster where the level has detail.
fn sights(collision: &ArchivedCollision, setup: &Setup) -> Vec<Vec3> {
    let stride = (collision.triangle_count() / SIGHTS).max(1);
    let bodies = setup.bodies.iter().take(SIGHTS as usize);
    let mut sights: Vec<Vec3> = bodies.map(|body| body.position.into()).collect();
    let mut passed = 0;
    collision.triangles_in(setup.bounds, |triangle| {
        if passed % stride == 0 {
            sights.push(triangle.corners.iter().sum::<Vec3>() / 3.0);
        }
        passed += 1;
    });
    sights
}

/// The direction to each target that is visible from `eye` and not steeply above or below it.
fn seen(collision: &ArchivedCollision, eye: Vec3, sights: &[Vec3]) -> impl Iterator<Item = Vec3> {
    sights.iter().filter_map(move |sight| {
        let (way, distance) = (*sight - eye).normalize_and_length();
        // The ray stops short, so that a target on the far side of a small object counts too.
        let clear = || collision.ray(eye, way, (distance - 0.5).max(0.0)).is_none();
        (way.z.abs() < 0.6 && clear()).then_some(way)
    })
}

/// Where a player could stand under `top`, and whether that surface faces up.
fn floors(collision: &ArchivedCollision, mut top: Vec3) -> impl Iterator<Item = (Vec3, bool)> {
    let surfaces = std::iter::from_fn(move || {
        let hit = collision.ray(top, Vec3::NEG_Z, FAR)?;
        let feet = top - Vec3::Z * hit.distance;
        top = feet - Vec3::Z * 0.02;
        Some((feet, hit.normal))
    });
    let standable =
        |(feet, normal): &(Vec3, Vec3)| normal.z.abs() >= WALKABLE && has_room(collision, *feet);
    surfaces.take(SURFACES).filter(standable).map(|(feet, normal)| (feet, normal.z > 0.0))
}

/// A score from 0 to 2: up to 1 for free space all around, and up to 1 for ground all around.
fn openness(collision: &ArchivedCollision, feet: Vec3) -> f32 {
    let waist = feet + Vec3::Z;
    let score = |way: Vec3| {
        let free = collision.ray(waist, way, OPEN).map_or(OPEN, |hit| hit.distance) / OPEN;
        free + f32::from(collision.ray(waist + way * 1.5, Vec3::NEG_Z, 1.0 + STEP_HEIGHT).is_some())
    };
    compass().map(score).sum::<f32>() / 8.0
}
