//! When a group of bodies sleeps: after it has been still for a while, or from the very start.

use glam::Vec3;

use super::effort::Effort;
use super::island::Island;
use super::{BodyState, Motion, Scratch, groups};
use crate::sim::moving_parts::MovingParts;
use crate::sim::{BodyKind, Map};

/// A group sleeps once all of it has been still for this many ticks.
const STILL_TICKS: u8 = 30;
/// The surface speed below which a body is still, in metres a second. A ball that starts on a 9°
/// slope must exceed it within `STILL_TICKS`.
const STILL_SPEED: f32 = 0.015;
/// The same for jointed bodies, which jitter more: no impulses carry over from the last tick.
const STILL_SPEED_JOINTED: f32 = 0.06;
/// How many ticks a group may take to come to rest before the game starts.
const SETTLING_TICKS: usize = 8;
/// The furthest that a body may move meanwhile, in metres. Any longer fall is seen in the game.
const SETTLING_DISTANCE: f32 = 0.02;
/// A group that moves less than this sleeps exactly where it was placed, in metres.
const UNMOVED: f32 = 0.002;
/// From this many bodies, a group has too few substeps to be still within `SETTLING_TICKS`.
const LARGE_PILE: usize = 50;

fn speed(kind: &BodyKind, body: &BodyState) -> f32 {
    body.velocity.length() + body.spin.length() * kind.reach()
}

fn still_speed(kind: &BodyKind) -> f32 {
    if kind.rig.is_some() { STILL_SPEED_JOINTED } else { STILL_SPEED }
}

/// Counts on from the island's still ticks in `after`, and puts them all to sleep if it is time.
pub(super) fn count_stillness(island: &Island<'_>, after: &mut [BodyState]) {
    for ((kind, before), body) in island.kinds.iter().zip(&island.bodies).zip(&mut *after) {
        let so_far = if before.motion == Motion::Awake { before.still_ticks } else { 0 };
        let is_still = speed(kind, body) < still_speed(kind);
        body.still_ticks = if is_still { so_far.saturating_add(1).min(STILL_TICKS) } else { 0 };
    }
    if after.iter().all(|body| body.still_ticks == STILL_TICKS) {
        for body in after {
            *body = BodyState::at(body.pose(), Motion::Asleep);
        }
    }
}

/// How far any point of a body is from where the level places it, at most, in metres.
fn displacement(kind: &BodyKind, body: &BodyState) -> f32 {
    if body.pose() == kind.start {
        return 0.0;
    }
    let turned = (body.rotation * kind.start.rotation.inverse()).xyz().length() * 2.0;
    body.position.distance(kind.start.translation) + turned * kind.reach()
}

/// A body that falls asleep in the game has no still ticks, which tells the two apart.
fn has_slept_from_the_start(body: &BodyState) -> bool {
    body.motion == Motion::Asleep && body.still_ticks > 0
}

/// Version 1's bodies all started awake, so its callers edit them without waking them. This wakes
/// one that has been given a velocity, and all that slept from the start if one has been moved.
pub(super) fn wake_edited(map: &Map, bodies: &mut [BodyState]) {
    let is_rearranged = bodies.iter().zip(&map.bodies).any(|(body, kind)| {
        has_slept_from_the_start(body) && displacement(kind, body) > SETTLING_DISTANCE
    });
    for body in bodies.iter_mut().filter(|body| body.motion == Motion::Asleep) {
        let has_speed = body.velocity != Vec3::ZERO || body.spin != Vec3::ZERO;
        if has_speed || is_rearranged && has_slept_from_the_start(body) {
            body.wake();
        }
    }
}

/// Puts the groups that rest where the level places them to sleep, so that no tick pays for them,
/// and those whose bodies all start deactivated.
pub fn sleep_those_at_rest(map: &Map, bodies: &mut [BodyState]) {
    let parts = MovingParts::still(map, &vec![0.0; map.owners.len()], 0);
    let mut scratch = Scratch::default();
    let deactivated = map.world.physics().map_or(&[][..], |physics| &physics.asleep);
    for mut island in Island::of_groups(map, bodies, groups(map, bodies, 0.0), &[]) {
        let is_deactivated = |at: &usize| deactivated.contains(&(*at as u32));
        if island.ids.iter().all(is_deactivated) {
            for at in island.ids {
                bodies[at].motion = Motion::Asleep;
            }
            continue;
        }
        let Some(moved) = settle(&mut island, &parts, &mut scratch) else { continue };
        for (at, settled) in island.ids.iter().zip(&island.bodies) {
            let pose = if moved < UNMOVED { bodies[*at].pose() } else { settled.pose() };
            bodies[*at] =
                BodyState { still_ticks: STILL_TICKS, ..BodyState::at(pose, Motion::Asleep) };
        }
    }
}

/// Steps an island for a few ticks. If it comes to rest, returns how far it has moved, in metres.
fn settle(island: &mut Island<'_>, parts: &MovingParts<'_>, scratch: &mut Scratch) -> Option<f32> {
    let mut effort = Effort::for_island(island, parts.map.setup.gravity.into());
    // With the usual stiffness, a stack goes on sinking into its contacts for some time.
    if island.is_stack() {
        effort = effort.raised(island);
    }
    // At each tick so far, the fastest body's speed as a fraction of that at which it is still.
    let mut speeds = vec![0.0f32];
    let mut furthest = 0.0;
    for _ in 0..SETTLING_TICKS {
        let outcome = island.step_with(effort, parts, scratch);
        if !outcome.broken.is_empty() {
            return None;
        }
        island.bodies = outcome.bodies;
        let mut fastest = 0.0f32;
        for (kind, body) in island.kinds.iter().zip(&island.bodies) {
            furthest = displacement(kind, body).max(furthest);
            fastest = fastest.max(speed(kind, body) / still_speed(kind));
            if !body.is_sane() || furthest > SETTLING_DISTANCE {
                return None;
            }
        }
        // It rests if, at the rate at which it has lately gathered speed, it would come to sleep.
        let stays_still = |(ago, then): (u8, &f32)| {
            fastest + (fastest - then) / f32::from(ago) * f32::from(STILL_TICKS) < 1.0
        };
        let while_still = speeds.iter().rev().take_while(|then| then.max(fastest) < 1.0);
        if (1..).zip(while_still).any(stays_still) {
            return Some(furthest);
        }
        speeds.push(fastest);
    }
    // A pile too large to stiffen is still sinking, but ever more slowly. A fall would speed up.
    let (earlier, later) = speeds[1..].split_at(SETTLING_TICKS / 2);
    let is_slowing = later.iter().sum::<f32>() < earlier.iter().sum();
    (island.ids.len() >= LARGE_PILE && is_slowing).then_some(furthest)
}
