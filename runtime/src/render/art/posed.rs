//! An archive's graph at the time of one frame.

use glam::Affine3A;
use schemas::motion::{Carrier, Clocks, GraphView, Keyed, Pose};

use crate::render::motion::Carriers;

pub struct Posed<'a> {
    graph: GraphView<'a>,
    carriers: Carriers<'a>,
    nodes: Vec<Option<Pose>>,
}

impl<'a> Posed<'a> {
    pub fn new(graph: GraphView<'a>, carriers: Carriers<'a>) -> Self {
        let mut nodes = Vec::with_capacity(graph.nodes.len());
        graph.pose_all(&carriers, &mut nodes);
        Self { graph, carriers, nodes }
    }

    /// Even if it is hidden, as an armature may be.
    #[inline]
    pub fn transform(&self, carrier: u32) -> Option<Affine3A> {
        match carrier.into() {
            Carrier::Node(at) => Some((*self.nodes.get(at as usize)?)?.transform),
            other => self.carriers.carrier(other),
        }
    }

    #[inline]
    pub fn if_shown(&self, carrier: u32) -> Option<Affine3A> {
        match carrier.into() {
            Carrier::Node(at) => (*self.nodes.get(at as usize)?)?.if_shown(),
            other => self.carriers.carrier(other),
        }
    }

    pub fn sample<const N: usize>(&self, keyed: Keyed) -> [f32; N] {
        self.graph.sample(keyed, &self.carriers)
    }
}
