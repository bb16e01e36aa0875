//! When a group of bodies sleeps: after it has been still for a while, or from the very start.

use glam::Vec3;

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

/// Wakes the sleeping bodies that a caller has given a velocity, or has moved from their start.
pub(super) fn wake_edited(map: &Map, bodies: &mut [BodyState]) {
    for (body, kind) in bodies.iter_mut().zip(&map.bodies) {
        if body.motion == Motion::Asleep {
            // Only a body that has slept since the start has still ticks.
            let is_moved = body.still_ticks > 0
                && body.position.distance(kind.start.translation) > SETTLING_DISTANCE;
            if is_moved || body.velocity != Vec3::ZERO || body.spin != Vec3::ZERO {
                body.wake();
            }
        }
    }
}

/// Puts the groups that rest where the level places them to sleep, so that no tick pays for them.
pub fn sleep_those_at_rest(map: &Map, bodies: &mut [BodyState]) {
    let parts = MovingParts::new(map, vec![[0.0; 2]; map.owners.len()]);
    let mut scratch = Scratch::default();
    for mut island in Island::of_groups(map, bodies, groups(map, bodies, 0.0)) {
        let Some(furthest) = settle(&mut island, &parts, &mut scratch) else { continue };
        for (at, settled) in island.ids.iter().zip(&island.bodies) {
            let pose = if furthest < UNMOVED { bodies[*at].pose() } else { settled.pose() };
            bodies[*at] =
                BodyState { still_ticks: STILL_TICKS, ..BodyState::at(pose, Motion::Asleep) };
        }
    }
}

/// Steps an island until it is still and is not gathering speed. Returns how far it has moved.
fn settle(island: &mut Island<'_>, parts: &MovingParts<'_>, scratch: &mut Scratch) -> Option<f32> {
    for _ in 0..SETTLING_TICKS {
        let after = island.step(parts, scratch).bodies;
        let mut furthest = 0.0f32;
        let mut is_at_rest = true;
        for ((kind, before), body) in island.kinds.iter().zip(&island.bodies).zip(&after) {
            let turned = (body.rotation * kind.start.rotation.inverse()).xyz().length() * 2.0;
            let moved = body.position.distance(kind.start.translation) + turned * kind.reach();
            if !body.is_sane() || moved > SETTLING_DISTANCE {
                return None;
            }
            furthest = furthest.max(moved);
            let [was, now] = [before, body].map(|each| speed(kind, each));
            let in_time_to_sleep = now + (now - was).max(0.0) * f32::from(STILL_TICKS);
            is_at_rest &= was.max(in_time_to_sleep) < still_speed(kind);
        }
        island.bodies = after;
        if is_at_rest {
            return Some(furthest);
        }
    }
    None
}
