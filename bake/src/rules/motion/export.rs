//! Gathers the nodes that one file needs into its graph.

use std::collections::HashMap;

use schemas::motion::{Carrier, Channels, Graph, Keyed, Node, SCENE_CLOCK};

use super::plan::{Anchor, Plan};

pub struct Export {
    pub graph: Graph,
    first_mover: usize,
    first_pickup: usize,
    /// By the plan's node.
    nodes: HashMap<usize, u32>,
    /// By the plan's tracks.
    channels: HashMap<usize, Channels>,
}

impl Export {
    /// The two numbers are those that the file gives the first mover and the first pickup.
    pub fn new(rate: f32, first_mover: usize, first_pickup: usize) -> Self {
        let graph = Graph { rate, ..Graph::default() };
        Self { graph, first_mover, first_pickup, nodes: HashMap::new(), channels: HashMap::new() }
    }

    /// An anchor's number in the file.
    pub fn carrier(&mut self, plan: &Plan<'_>, anchor: Anchor) -> u32 {
        u32::from(match anchor {
            Anchor::Fixed => Carrier::Fixed,
            Anchor::Body(at) => Carrier::Simulated(at as u32),
            Anchor::Mover(at) => Carrier::Simulated((self.first_mover + at) as u32),
            Anchor::Pickup(at) => Carrier::Simulated((self.first_pickup + at) as u32),
            Anchor::Bone { character, bone } => {
                Carrier::Bone { character: character as u32, bone: bone as u32 }
            }
            Anchor::Node(at) => Carrier::Node(self.node(plan, at)),
        })
    }

    fn node(&mut self, plan: &Plan<'_>, at: usize) -> u32 {
        if let Some(known) = self.nodes.get(&at) {
            return *known;
        }
        let planned = &plan.nodes[at];
        let parent = self.carrier(plan, planned.parent);
        let follows = self.carrier(plan, planned.follows);
        let instancer = self.carrier(plan, planned.instancer);
        let tracks = &mut self.graph.tracks;
        let channels = *self
            .channels
            .entry(planned.tracks)
            .or_insert_with(|| tracks.add(&plan.tracks[planned.tracks]));
        let own = Keyed {
            channels,
            clock: if channels.is_constant() { SCENE_CLOCK } else { planned.clock },
        };
        let offset = planned.offset.to_cols_array();
        self.graph.nodes.append(&[Node { parent, follows, instancer, offset, own }]);
        self.nodes.insert(at, self.graph.nodes.len() as u32 - 1);
        self.graph.nodes.len() as u32 - 1
    }
}
