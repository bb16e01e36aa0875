//! Climbs between the floors that a ladder passes.

use glam::Vec3;
use schemas::Bounds;
use schemas::navigation::{Link, Move};
use schemas::player::{CROUCHED_HEIGHT, HEIGHT};
use schemas::sections::Ladder;
use simulation::sim::CollisionWorld;
use simulation::sim::player::clearance;
use simulation::sim::player::ladder::Face;

use crate::trial::{Trial, attempt};

/// How far from a climber a floor may be that it gets on from or off to, in metres.
const NEAR: f32 = 1.6;
/// Floors that are nearer in height than this need no ladder, in metres.
const STOREY: f32 = 1.0;
/// The most floors of one ladder.
const MOST_LANDINGS: usize = 12;

struct Landing {
    polygon: u32,
    feet: Vec3,
    /// From the best place for one.
    distance: f32,
}

pub fn find(trial: Trial<'_>, ladder: &Ladder) -> Vec<Link> {
    let Trial { level, assembly } = trial;
    let mut links: Vec<Link> = Vec::new();
    for face in level.map.faces_of(ladder) {
        let is_free = |share: f32| {
            let height = face.heights[0] + share * (face.heights[1] - face.heights[0]);
            clearance(CollisionWorld::fixed(level.map), face.hold_at(height), CROUCHED_HEIGHT)
                > -0.2
        };
        if !is_free(0.3) && !is_free(0.7) {
            continue;
        }
        let landings = landings(trial, &face);
        for (from, to) in landings.iter().flat_map(|from| landings.iter().map(move |to| (from, to)))
        {
            let is_made = |link: &Link| {
                let ends =
                    [link.from, link.to.unwrap_or(link.from)].map(|it| assembly.region_of(it));
                ends == [from, to].map(|it| assembly.region_of(it.polygon))
                    && (link.start[2] - from.feet.z).abs() < STOREY
                    && (link.end().z - to.feet.z).abs() < STOREY
            };
            if (to.feet.z - from.feet.z).abs() < STOREY || links.iter().any(is_made) {
                continue;
            }
            let holds = [from, to].map(|it| face.hold_at(it.feet.z.min(face.heights[1])).into());
            let how = Move::Ladder { holds, inward: face.inward().into() };
            let link =
                attempt(from.polygon, from.feet, how, to.feet, level.tuning.movement.walk_speed);
            let outcome = trial.run(link, &assembly.terrain_of(to.polygon).gates);
            links.extend(outcome.link.filter(|link| link.to.is_some() && is_made(link)));
        }
    }
    links
}

/// For each region, height and side of the face, the place that suits it best.
fn landings(trial: Trial<'_>, face: &Face) -> Vec<Landing> {
    let ground = trial.assembly.view();
    let [foot, top] = face.heights;
    let lowest = foot - HEIGHT - trial.level.tuning.movement.jump_height;
    let region = Bounds::of([face.hold_at(lowest), face.hold_at(top)]).grown(NEAR);
    let inward = face.inward().extend(0.0);
    let mut landings: Vec<(u32, bool, Landing)> = Vec::new();
    for (at, polygon) in ground.polygons_in(region) {
        let hold = face.hold_at(polygon.height_at(face.centre.truncate()).clamp(foot, top));
        for (is_behind, best) in
            [(false, hold - inward * 0.3), (true, hold + inward * (face.depth() + 0.9))]
        {
            let feet = polygon.nearest(best.truncate());
            let distance = (feet - best).truncate().length();
            if distance > NEAR || !(lowest..top + 0.6).contains(&feet.z) {
                continue;
            }
            let new = Landing { polygon: at, feet, distance };
            let is_same = |(region, side, old): &&mut (u32, bool, Landing)| {
                (*region, *side) == (polygon.region, is_behind)
                    && (old.feet.z - feet.z).abs() < STOREY
            };
            match landings.iter_mut().find(is_same) {
                Some((.., old)) if distance < old.distance => *old = new,
                Some(_) => {}
                None => landings.push((polygon.region, is_behind, new)),
            }
        }
    }
    let mut landings = Vec::from_iter(landings.into_iter().map(|(.., landing)| landing));
    landings.sort_by(|a, b| a.distance.total_cmp(&b.distance));
    landings.truncate(2 * MOST_LANDINGS);
    landings
}
