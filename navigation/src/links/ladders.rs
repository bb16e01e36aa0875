//! Climbs between the floors that a ladder passes.

use glam::Vec3;
use schemas::Bounds;
use schemas::navigation::{Link, Move, Polygon};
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
/// How far a climber goes on when it leaves a ladder for no landing, in metres.
const OVER: f32 = 1.5;
/// What is further than this from a ladder is not touched from it, in metres.
const BESIDE: f32 = 4.0;
/// The most floors of one ladder.
const MOST_LANDINGS: usize = 12;

struct Landing {
    polygon: u32,
    feet: Vec3,
    /// Whether it is on the far side of the face.
    is_behind: bool,
    /// From the best place for one.
    distance: f32,
}

pub fn find(trial: Trial<'_>, ladder: &Ladder) -> Vec<Link> {
    let assembly = trial.assembly;
    let mut links: Vec<Link> = Vec::new();
    for face in open_faces(trial, ladder) {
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
            let is_low = |it: &Landing| assembly.view().polygon(it.polygon).is(Polygon::CROUCH);
            let link = climb(trial, &face, from, to.feet.z, to.feet);
            let link = Link { crouches: is_low(from) || is_low(to), ..link };
            let outcome = trial.run(link, &assembly.terrain_of(to.polygon).gates);
            links.extend(outcome.link.filter(|link| link.to.is_some() && is_made(link)));
        }
        // Over a wall or a parapet, and down to whatever is behind it.
        let top = face.heights[1];
        let beyond = face.hold_at(top) + face.inward().extend(0.0) * (face.depth() + OVER);
        for from in landings.iter().filter(|it| !it.is_behind && it.feet.z < top - STOREY) {
            let region = assembly.region_of(from.polygon);
            let gets_to_top = |link: &Link| {
                assembly.region_of(link.from) == region && link.end().z > top - STOREY
            };
            if !links.iter().any(gets_to_top) {
                let link = trial.run(climb(trial, &face, from, top, beyond), &[]).link;
                links.extend(link.filter(|it| it.to.is_some()));
            }
        }
    }
    links
}

/// Climbs that have yet to be tried, which end in a jump off beside `target`.
pub fn toward(trial: Trial<'_>, target: Bounds) -> Vec<Link> {
    let near =
        trial.level.map.ladders().iter().filter(|it| it.bounds().touches(target.grown(BESIDE)));
    let mut links = Vec::new();
    for face in near.flat_map(|ladder| open_faces(trial, ladder)) {
        let height = (target.min[2] - HEIGHT / 2.0).min(face.heights[1] - STOREY);
        let away = face.hold_at(height) - face.inward().extend(0.0) * OVER;
        let landings = landings(trial, &face);
        links.extend(landings.iter().map(|from| climb(trial, &face, from, height, away)));
    }
    links
}

/// Those with room for a climber.
fn open_faces<'a>(
    Trial { level, .. }: Trial<'a>,
    ladder: &'a Ladder,
) -> impl Iterator<Item = Face> {
    level.map.faces_of(ladder).filter(|face| {
        [0.3, 0.7].into_iter().any(|share| {
            let height = face.heights[0] + share * (face.heights[1] - face.heights[0]);
            clearance(CollisionWorld::fixed(level.map), face.hold_at(height), CROUCHED_HEIGHT)
                > -0.2
        })
    })
}

/// Up or down to `height`, and then off toward `aim`.
fn climb(trial: Trial<'_>, face: &Face, from: &Landing, height: f32, aim: Vec3) -> Link {
    let holds = [from.feet.z, height].map(|it| face.hold_at(it.min(face.heights[1])).into());
    let how = Move::Ladder { holds, inward: face.inward().into() };
    attempt(from.polygon, from.feet, how, aim, trial.level.tuning.movement.walk_speed)
}

/// For each region, height and side of the face, the place that suits it best.
fn landings(trial: Trial<'_>, face: &Face) -> Vec<Landing> {
    let ground = trial.assembly.view();
    let [foot, top] = face.heights;
    let lowest = foot - HEIGHT - trial.level.tuning.movement.jump_height;
    let region = Bounds::of([face.hold_at(lowest), face.hold_at(top)]).grown(NEAR);
    let inward = face.inward().extend(0.0);
    let mut landings: Vec<Landing> = Vec::new();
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
            let new = Landing { polygon: at, feet, is_behind, distance };
            let is_same = |old: &&mut Landing| {
                (ground.polygon(old.polygon).region, old.is_behind) == (polygon.region, is_behind)
                    && (old.feet.z - feet.z).abs() < STOREY
            };
            match landings.iter_mut().find(is_same) {
                Some(old) if distance < old.distance => *old = new,
                Some(_) => {}
                None => landings.push(new),
            }
        }
    }
    landings.sort_by(|a, b| a.distance.total_cmp(&b.distance));
    landings.truncate(2 * MOST_LANDINGS);
    landings
}
