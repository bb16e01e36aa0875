//! Follows passages that a player fits through, but that are too narrow for the grid to be sure of.

use std::collections::VecDeque;
use std::f32::consts::FRAC_PI_4;

use foldhash::HashSet;
use glam::{IVec3, Vec2, Vec3};
use schemas::navigation::{CELL, Link, Move, Polygon};
use schemas::player::RADIUS;
use simulation::game::Solo;
use simulation::nav::Steering;
use simulation::sim::{Buttons, CollisionWorld, Footing};

use super::local::Finder;
use crate::assembly::Rim;
use crate::trial::attempt;

/// The widest passage that the grid may miss, which is a diagonal one. In metres.
const NARROW: f32 = 2.0 * RADIUS + 1.5 * CELL;
/// The length of one move of the search, in metres.
const STRIDE: f32 = 0.3;
/// The most places that it tries, which is enough for 50 m.
const MOST_PLACES: usize = 400;

/// The places that have been crawled to, each with whether that was crouched.
pub type Crawled = HashSet<(IVec3, bool)>;

pub fn crawl(finder: &mut Finder<'_>, rim: &Rim, seen: &mut Crawled) {
    let (level, assembly) = (finder.trial.level, finder.trial.assembly);
    let polygon = assembly.view().polygon(rim.polygon);
    let fixed = CollisionWorld::fixed(level.map);
    let headings =
        [0.0, FRAC_PI_4, -FRAC_PI_4].map(|turn| Vec2::from_angle(turn).rotate(rim.outward));
    if polygon.is(Polygon::SWIM) || !headings.iter().any(|way| is_mouth(fixed, rim.feet, *way)) {
        return;
    }
    let gates = &assembly.terrain_of(rim.polygon).gates;
    let cells = level.posed_near(rim.feet, gates);
    let Some(start) = Solo::standing(&level.tuning, level.world(&cells), rim.feet) else { return };
    let crouches = start.player.crouched;
    let most = seen.len() + MOST_PLACES;
    let key = |feet: Vec3| ((feet / (0.7 * STRIDE)).round().as_ivec3(), crouches);
    let ground_at = |feet: Vec3| assembly.view().locate(feet, [0.0, 0.3, 0.3], |_| true);
    let mut waiting = VecDeque::from([(start, Vec::new())]);
    while let Some((solo, path)) = waiting.pop_front().filter(|_| seen.len() < most) {
        for turn in 0..8 {
            let way = Vec2::from_angle(turn as f32 * FRAC_PI_4);
            let ahead = solo.player.feet + way.extend(0.0) * STRIDE;
            let is_known = seen.contains(&key(ahead))
                || ground_at(ahead).is_some_and(|end| finder.leads(rim.polygon, end));
            if is_known {
                continue;
            }
            let Some(next) = stride(&solo, way * level.tuning.movement.walk_speed, crouches) else {
                continue;
            };
            let feet = next.player.feet;
            finder.pass(feet);
            let mut path: Vec<[f32; 3]> = path.clone();
            match ground_at(feet) {
                Some(end) if !finder.leads(rim.polygon, end) => {
                    let link = attempt(
                        rim.polygon,
                        rim.feet,
                        Move::Squeeze(path),
                        feet,
                        level.tuning.movement.walk_speed,
                    );
                    if let Some(link) = finder.try_link(Link { crouches, ..link }, &[]) {
                        finder.keep(link);
                    }
                }
                None if seen.insert(key(feet)) => {
                    path.push(feet.into());
                    waiting.push_back((next, path));
                }
                _ => {}
            }
        }
    }
}

/// Whether there is open air just ahead, between two walls that are barely far enough apart.
fn is_mouth(collision: CollisionWorld<'_>, feet: Vec3, way: Vec2) -> bool {
    let from = feet + Vec3::Z * 0.6;
    let ahead = from + way.extend(0.0) * 0.6;
    let wall = |side: f32| {
        collision
            .ray(ahead, way.perp().extend(0.0) * side, NARROW)
            .filter(|it| it.normal.z.abs() < 0.5)
    };
    let width = || Some(wall(1.0)?.distance + wall(-1.0)?.distance);
    collision.ray(from, way.extend(0.0), 0.6 + RADIUS).is_none()
        && width().is_some_and(|width| (2.0 * RADIUS..NARROW).contains(&width))
}

/// The player after one move of the search, if it got anywhere on its feet.
fn stride<'a>(from: &Solo<'a>, velocity: Vec2, crouches: bool) -> Option<Solo<'a>> {
    let mut solo = from.clone();
    solo.player.velocity = velocity.extend(0.0);
    let moved = |solo: &Solo<'_>| solo.player.feet.distance(from.player.feet);
    for _ in 0..8 {
        solo.step(Steering::at(velocity).holding(Buttons::CROUCH, crouches));
        if moved(&solo) >= STRIDE || moved(&solo) < 0.01 {
            break;
        }
    }
    (solo.player.footing == Footing::Ground && moved(&solo) > STRIDE / 2.0).then_some(solo)
}
