//! Sorts bodies into groups (islands) that cannot touch each other within a tick.

use schemas::Bounds;

use super::{BodyState, Motion};
use crate::sim::box_tree::BoxTree;
use crate::sim::{BodyKind, DT, Map};

/// A margin for what gravity and a collision can add to a tick's travel, in metres.
pub(super) const SLACK: f32 = 0.04;

/// A body's swept bounds over one tick.
fn swept(kind: &BodyKind, body: &BodyState) -> Bounds {
    let now = body.bounds(kind);
    let travel = body.velocity * DT;
    let turning = (body.spin.length() * DT).min(0.5) * kind.reach();
    now.join(Bounds::new(now.low() + travel, now.high() + travel)).grown(SLACK + turning)
}

/// Bodies that are jointed, or whose swept bounds come within `margin`, are in one group. Groups
/// and their members are sorted by id, so no other body can affect a group's result.
pub fn groups(map: &Map, bodies: &[BodyState], margin: f32) -> Vec<Vec<usize>> {
    Sweeps::new(map, bodies, margin).groups(map, bodies, &[])
}

/// The space that each body may pass through in a tick.
pub(super) struct Sweeps {
    boxes: Vec<(usize, Bounds)>,
    tree: BoxTree,
    /// By body: how far something faster may knock it in any direction, in metres.
    margins: Vec<f32>,
}

impl Sweeps {
    pub fn new(map: &Map, bodies: &[BodyState], margin: f32) -> Self {
        let mut boxes = Vec::with_capacity(bodies.len());
        for (at, (kind, body)) in map.bodies.iter().zip(bodies).enumerate() {
            if body.motion != Motion::Gone {
                boxes.push((at, swept(kind, body).grown(margin / 2.0)));
            }
        }
        Self { tree: BoxTree::new(&boxes), boxes, margins: vec![0.0; bodies.len()] }
    }

    /// Allows for something that goes `travel` metres within `region`, and visits what it may meet.
    pub fn widen_near(&mut self, region: Bounds, travel: f32, mut visit: impl FnMut(usize)) {
        self.tree.touching(region, |at| {
            self.margins[at] = self.margins[at].max(travel - SLACK);
            visit(at);
        });
    }

    /// `broken` lists the joints that no longer hold, in order.
    pub fn groups(mut self, map: &Map, bodies: &[BodyState], broken: &[usize]) -> Vec<Vec<usize>> {
        let mut sets = UnionFind((0..bodies.len()).collect());
        let knock = |at: usize| bodies[at].velocity.length() * DT - SLACK;
        self.tree.pairs(|a, b| {
            self.margins[a] = self.margins[a].max(knock(b));
            self.margins[b] = self.margins[b].max(knock(a));
            sets.join(a, b);
        });
        for &(at, bounds) in self.boxes.iter().filter(|(at, _)| self.margins[*at] > 0.0) {
            self.tree.touching(bounds.grown(self.margins[at]), |other| sets.join(at, other));
        }
        let present = |at: &usize| bodies[*at].motion != Motion::Gone;
        for (_, joint) in map.whole_joints(broken).filter(|(_, joint)| present(&joint.child)) {
            if let Some(parent) = joint.parent.filter(present) {
                sets.join(parent, joint.child);
            }
        }
        let mut members = Vec::from_iter(self.boxes.iter().map(|(at, _)| (sets.of(*at), *at)));
        members.sort_unstable();
        members
            .chunk_by(|a, b| a.0 == b.0)
            .map(|group| group.iter().map(|(_, at)| *at).collect())
            .collect()
    }
}

/// Disjoint sets, each with its lowest member as the root. Unlike [`schemas::sets`], they are joined
/// while a tree is visited, so a tick need not list the pairs.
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
