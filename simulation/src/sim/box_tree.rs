//! The broad phase: a hierarchy of boxes that is built for one tick.

use schemas::bvh::{self, Node};
use schemas::{Bounds, hierarchy};

use super::{BodyState, Map, Motion};

const BOXES_PER_LEAF: usize = 8;

pub struct BoxTree {
    nodes: Vec<Node>,
    /// In the order of the leaves.
    boxes: Vec<(usize, Bounds)>,
}

impl BoxTree {
    /// Each box comes with the index by which queries name it.
    pub fn new(boxes: &[(usize, Bounds)]) -> Self {
        let centres = boxes.iter().map(|(_, bounds)| bounds.centre());
        let mut items = Vec::from_iter(centres.zip(0..));
        let nodes = hierarchy::build(&mut items, BOXES_PER_LEAF, &|at| boxes[at as usize].1);
        Self { nodes, boxes: items.iter().map(|(_, at)| boxes[*at as usize]).collect() }
    }

    /// The bodies that are in the game, where they are now.
    pub(crate) fn of_bodies(map: &Map, bodies: &[BodyState]) -> Self {
        let all = bodies.iter().zip(&map.bodies).enumerate();
        let present = all.filter(|(_, (body, _))| body.motion != Motion::Gone);
        Self::new(&Vec::from_iter(present.map(|(at, (body, kind))| (at, body.bounds(kind)))))
    }

    /// Visits the index of each box that touches `region`, in no particular order.
    pub fn touching(&self, region: Bounds, mut visit: impl FnMut(usize)) {
        self.walk(0, region, |place| visit(self.boxes[place].0));
    }

    /// Visits each two boxes that touch, once, in no particular order.
    pub fn pairs(&self, mut visit: impl FnMut(usize, usize)) {
        for (leaf, node) in self.nodes.iter().enumerate().filter(|(_, node)| node.count > 0) {
            for own in node.link as usize..(node.link + node.count) as usize {
                let (index, bounds) = self.boxes[own];
                self.walk(leaf, bounds, |other| {
                    if other > own {
                        visit(index, self.boxes[other].0);
                    }
                });
            }
        }
    }

    /// Visits the places in `boxes` of those that touch `region`, from the node `first` on.
    fn walk(&self, first: usize, region: Bounds, mut visit: impl FnMut(usize)) {
        bvh::walk(
            &self.nodes[first..],
            |bounds| bounds.touches(region),
            |leaf| {
                for place in leaf.filter(|place| self.boxes[*place].1.touches(region)) {
                    visit(place);
                }
            },
        );
    }
}
