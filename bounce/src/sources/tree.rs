//! Chooses among many lamps and glowing triangles, by how much each may light a point. This is a
//! light tree, as in Conty and Kulla's "Importance Sampling of Many Lights".

use arrayvec::ArrayVec;
use glam::Vec3;
use schemas::Bounds;
use schemas::bvh::Node;
use schemas::hierarchy;

use super::{Receiver, Source};

const PER_LEAF: usize = 8;

/// What is known of some sources without a look at each.
#[derive(Clone, Copy)]
struct Cluster {
    centre: Vec3,
    radius: f32,
    power: f32,
}

pub struct Tree {
    pub sources: Vec<Source>,
    /// By source.
    singles: Vec<Cluster>,
    nodes: Vec<Node>,
    /// By node.
    clusters: Vec<Cluster>,
}

impl Cluster {
    /// It is zero only if none of its light can arrive.
    #[inline]
    fn importance(&self, receiver: Receiver) -> f32 {
        let offset = self.centre - receiver.position;
        let squared = offset.length_squared().max(self.radius * self.radius).max(1e-6);
        let facing = match receiver.normal {
            Some(normal) => ((offset.dot(normal) + self.radius) / squared.sqrt()).clamp(0.0, 1.0),
            None => 1.0,
        };
        self.power * facing / squared
    }
}

impl Tree {
    pub fn new(mut sources: Vec<Source>) -> Self {
        // The level's own order changes with edits that have nothing to do with light.
        sources.sort_by_cached_key(|source| source.bounds().centre().to_array().map(f32::to_bits));
        let mut items: Vec<_> = sources.iter().map(|it| it.bounds().centre()).zip(0..).collect();
        let nodes = hierarchy::build(&mut items, PER_LEAF, &|at| sources[at as usize].bounds());
        let mut sources: Vec<_> = sources.into_iter().map(Some).collect();
        let sources: Vec<_> =
            items.iter().filter_map(|(_, at)| sources[*at as usize].take()).collect();
        let cluster = |bounds: Bounds, power| Cluster {
            centre: bounds.centre(),
            radius: bounds.size().length() / 2.0,
            power,
        };
        let singles: Vec<_> =
            sources.iter().map(|it| cluster(it.bounds(), rounded(it.power()))).collect();
        let mut clusters: Vec<_> = nodes.iter().map(|node| cluster(node.bounds, 0.0)).collect();
        for (at, node) in nodes.iter().enumerate().rev() {
            clusters[at].power = match node.count {
                0 => children(&nodes, at).iter().map(|child| clusters[*child].power).sum(),
                _ => singles[leaf(node)].iter().map(|single| single.power).sum(),
            };
        }
        Self { sources, singles, nodes, clusters }
    }

    /// The source that `chance`, from 0 to 1, falls on, and the probability of that.
    pub fn choose(&self, receiver: Receiver, mut chance: f32) -> Option<(&Source, f32)> {
        let mut probability = 1.0;
        let mut pick = |weights: &[f32]| {
            let total: f32 = weights.iter().sum();
            let mut left = chance * total;
            for (at, &weight) in weights.iter().enumerate() {
                if left < weight {
                    chance = left / weight;
                    probability *= weight / total;
                    return Some(at);
                }
                left -= weight;
            }
            None
        };
        let mut at = 0;
        while self.nodes.get(at)?.count == 0 {
            let children = children(&self.nodes, at);
            at = children[pick(&children.map(|it| self.clusters[it].importance(receiver)))?];
        }
        let own = leaf(&self.nodes[at]);
        let weight = |at: usize| {
            self.singles[at].importance(receiver) * self.sources[at].aim_at(receiver.position)
        };
        let weights: ArrayVec<f32, PER_LEAF> = own.clone().map(weight).collect();
        let chosen = own.start + pick(&weights)?;
        Some((&self.sources[chosen], probability))
    }

    /// Whether a source that is `wanted` touches a box.
    pub fn has_in(&self, bounds: Bounds, wanted: impl Fn(&Source) -> bool) -> bool {
        let is_found = std::cell::Cell::new(false);
        let enters = |node: Bounds| !is_found.get() && node.touches(bounds);
        schemas::bvh::walk(&self.nodes, enters, |leaf| {
            is_found
                .set(self.sources[leaf].iter().any(|it| wanted(it) && it.bounds().touches(bounds)));
        });
        is_found.get()
    }
}

#[inline]
fn children(nodes: &[Node], at: usize) -> [usize; 2] {
    let first = &nodes[at + 1];
    [at + 1, at + 1 + if first.count == 0 { first.link as usize } else { 1 }]
}

/// Down to a power of two, so that turning a lamp up a little seldom sends any ray elsewhere.
fn rounded(power: f32) -> f32 {
    f32::from_bits(power.to_bits() >> 23 << 23)
}

fn leaf(node: &Node) -> std::ops::Range<usize> {
    node.link as usize..(node.link + node.count) as usize
}
