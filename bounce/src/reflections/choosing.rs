//! Which pictures each pocket reflects: the two that are nearest through open space.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use arrayvec::ArrayVec;
use schemas::light::{NO_CAPTURE, WORLD};

use super::placing::{OPEN_AIR, Site};
use crate::cube::FACES;
use crate::space::Space;
use crate::transport::Surroundings;

/// Costs are in centimetres of a path within a picture's own box.
const PER_METRE: f32 = 100.0;
/// A path outside that box costs this many times as much, so rooms meet at their doors.
const OUTSIDE: f32 = 6.0;
/// What the World costs where the sky is open.
const WORLD_COST: i32 = 800;
/// What having no picture costs.
const MOST_COST: i32 = 4000;
/// Two pictures are blended where their costs differ by less than this.
const BLEND: f32 = 600.0;

/// For each pocket, what [`Probe::captures`](schemas::light::Probe::captures) holds.
pub fn choose(space: &Space, pockets: &[Surroundings], sites: &[Site]) -> Vec<[u8; 4]> {
    let mut waiting = BinaryHeap::new();
    for (site, number) in sites.iter().zip(0..) {
        // The scene's own probe may be in the middle of the thing that is to reflect it.
        for way in FACES {
            let (pocket, _) = space.find(site.position + way * site.near);
            waiting.push(Reverse(((-2.0 * site.influence * PER_METRE) as i32, pocket, number)));
        }
    }
    let open = (1..pockets.len()).filter(|at| pockets[*at].enclosure <= OPEN_AIR);
    waiting.extend(open.map(|pocket| Reverse((WORLD_COST, pocket, WORLD))));

    let mut nearest = vec![ArrayVec::<(u8, i32), 2>::new(); pockets.len()];
    let is_wanted = |found: &ArrayVec<(u8, i32), 2>, number| {
        !found.is_full() && found.iter().all(|it| it.0 != number)
    };
    while let Some(Reverse((cost, pocket, number))) = waiting.pop() {
        if !is_wanted(&nearest[pocket], number) {
            continue;
        }
        nearest[pocket].push((number, cost));
        for next in space.neighbours.of(pocket).iter().map(|next| *next as usize) {
            let is_open = number == WORLD && pockets[next].enclosure <= OPEN_AIR;
            if is_open || !is_wanted(&nearest[next], number) {
                continue;
            }
            let [from, to] = [pocket, next].map(|at| space.pockets[at].anchor);
            let is_inside = sites.get(usize::from(number)).is_some_and(|site| site.holds(to));
            let rate = if is_inside { PER_METRE } else { OUTSIDE * PER_METRE };
            let cost = cost.saturating_add((from.distance(to) * rate) as i32);
            if cost < MOST_COST {
                waiting.push(Reverse((cost, next, number)));
            }
        }
    }
    let pair = |found: &ArrayVec<(u8, i32), 2>| {
        let [first, second] =
            [0, 1].map(|at| found.get(at).copied().unwrap_or((NO_CAPTURE, MOST_COST)));
        let share = 0.5 * (1.0 - (second.1 as f32 - first.1 as f32) / BLEND).max(0.0);
        [first.0, second.0, (255.0 * share) as u8, 0]
    };
    nearest.iter().map(pair).collect()
}
