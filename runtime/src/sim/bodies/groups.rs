//! Sorts bodies into groups (islands) that cannot touch each other within a tick.

use schemas::Bounds;

use super::{BodyState, Motion};
use crate::sim::{BodyKind, DT, Map};

/// A margin for what gravity and a collision can add to a tick's travel, in metres.
const SLACK: f32 = 0.04;

/// A body's swept bounds over one tick.
pub(super) fn swept(kind: &BodyKind, body: &BodyState) -> Bounds {
    let now = body.bounds(kind);
    let travel = body.velocity * DT;
    let turning = (body.spin.length() * DT).min(0.5) * kind.reach();
    now.join(Bounds::new(now.low() + travel, now.high() + travel)).grown(SLACK + turning)
}

/// Bodies that are jointed, or whose swept bounds come within `margin`, are in one group. Groups
/// and their members are sorted by id, so no other body can affect a group's result.
pub fn groups(map: &Map, bodies: &[BodyState], margin: f32) -> Vec<Vec<usize>> {
    let present = |at: &usize| bodies[*at].motion != Motion::Gone;
    let mut boxes: Vec<_> = (0..bodies.len())
        .filter(present)
        .map(|at| (swept(&map.bodies[at], &bodies[at]).grown(margin / 2.0), at))
        .collect();
    boxes.sort_unstable_by(|a, b| a.0.min[0].total_cmp(&b.0.min[0]));
    let mut sets = UnionFind((0..bodies.len()).collect());
    for (place, (bounds, at)) in boxes.iter().enumerate() {
        let overlapping =
            boxes[place + 1..].iter().take_while(|(other, _)| other.min[0] <= bounds.max[0]);
        for (_, other) in overlapping.filter(|(other, _)| bounds.touches(*other)) {
            sets.join(*at, *other);
        }
    }
    for joint in map.joints.iter().filter(|joint| present(&joint.child)) {
        if let Some(parent) = joint.parent.filter(present) {
            sets.join(parent, joint.child);
        }
    }
    let mut members: Vec<_> =
        (0..bodies.len()).filter(present).map(|at| (sets.of(at), at)).collect();
    members.sort_unstable();
    members
        .chunk_by(|a, b| a.0 == b.0)
        .map(|group| group.iter().map(|(_, at)| *at).collect())
        .collect()
}

/// Disjoint sets, each with its lowest member as the root.
struct UnionFind(Vec<usize>);

impl UnionFind {
    fn of(&mut self, mut at: usize) -> usize {
        while self.0[at] != at {
            self.0[at] = self.0[self.0[at]];
            at = self.0[at];
        }
        at
    }

    fn join(&mut self, a: usize, b: usize) {
        let a = self.of(a);
        let b = self.of(b);
        self.0[a.max(b)] = a.min(b);
    }
}
