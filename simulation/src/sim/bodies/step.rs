//! One tick of all the bodies: wakes groups, steps each, and stops the movers that they block.

use std::collections::BTreeSet;

use glam::Vec3;
use schemas::Bounds;

use super::groups::Sweeps;
use super::island::Island;
use super::outcome::Outcome;
use super::{BodyState, Motion, Scratch, joints, sleep};
use crate::sim::event::Log;
use crate::sim::moving_parts::MovingParts;
use crate::sim::{Cell, Change, EntityId, Map};

/// How far below the map's bounds a body is removed, in metres.
const GONE_BELOW: f32 = 10.0;
/// How far outside the map's bounds in any other direction a body is removed, in metres.
const GONE_BEYOND: f32 = 1000.0;

pub fn step(
    parts: &mut MovingParts<'_>,
    bodies: &mut [BodyState],
    cells: &mut [Cell],
    scratch: &mut Scratch,
    log: &mut Log,
) {
    let map = parts.map;
    scratch.contact_points = 0;
    let islands = awake_islands(parts, bodies, &map.broken_joints(cells));
    scratch.awake = islands.iter().map(|island| island.ids.len()).sum();

    let mut outcomes = Vec::from_iter(islands.iter().map(|island| island.step(parts, scratch)));
    loop {
        let blocked = BTreeSet::from_iter(outcomes.iter().flat_map(Outcome::blocked_movers));
        if blocked.is_empty() {
            break;
        }
        for mover in &blocked {
            // One that was blocked may have stopped with another.
            if parts.is_moving(*mover) {
                parts.stop(*mover);
            }
        }
        for (island, outcome) in islands.iter().zip(&mut outcomes) {
            let is_stale = |mover: &usize| blocked.contains(mover) || !parts.is_moving(*mover);
            if outcome.met_movers.iter().any(is_stale) {
                *outcome = island.step(parts, scratch);
            }
        }
    }

    let inside = Bounds::new(
        map.setup.bounds.low() - Vec3::splat(GONE_BEYOND).with_z(GONE_BELOW),
        map.setup.bounds.high() + GONE_BEYOND,
    );
    for (island, mut outcome) in islands.iter().zip(outcomes) {
        log.events.extend(outcome.events());
        for joint in &outcome.broken {
            map.break_joint(cells, *joint);
        }
        sleep::count_stillness(island, &mut outcome.bodies);
        for (&at, body) in island.ids.iter().zip(outcome.bodies) {
            if body.is_sane() && inside.holds(body.position) {
                bodies[at] = body;
            } else {
                log.defer(Change::Remove(EntityId::Body(at as u16)));
            }
        }
    }
}

/// The groups that hold an awake body, or one that a mover may meet.
fn awake_islands<'a>(
    parts: &MovingParts<'a>,
    bodies: &mut [BodyState],
    broken: &[usize],
) -> Vec<Island<'a>> {
    let map: &Map = parts.map;
    sleep::wake_edited(map, bodies);
    joints::wake_dragged(parts, bodies, broken);
    let any_awake = |bodies: &[BodyState]| bodies.iter().any(|body| body.motion == Motion::Awake);
    if !any_awake(bodies) && parts.in_motion().next().is_none() {
        return Vec::new();
    }
    let mut sweeps = Sweeps::new(map, bodies, 0.0);
    for part in parts.in_motion() {
        sweeps.widen_near(part.swept, part.travel, |at| bodies[at].wake());
    }
    if !any_awake(bodies) {
        return Vec::new();
    }
    let mut groups = sweeps.groups(map, bodies, broken);
    groups.retain(|group| group.iter().any(|at| bodies[*at].motion == Motion::Awake));
    Island::of_groups(map, bodies, groups, broken)
}
