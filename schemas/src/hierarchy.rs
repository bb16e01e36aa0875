//! Spatial median splits, for building collision hierarchies and a mesh's chunks.

use glam::Vec3;

use crate::Bounds;
use crate::bvh::Node;

/// Smaller subtrees are not worth another thread.
const PARALLEL_ITEMS: usize = 400_000;

/// An item's position and its index.
pub type Item = (Vec3, u32);

/// Halves `items` along their longest axis. The first half's length is a multiple of `unit`.
pub fn halve(items: &mut [Item], unit: usize) -> (&mut [Item], &mut [Item]) {
    // A sample is enough to find the longest axis.
    let sample = items.iter().step_by((items.len() / 64) | 1).map(|(place, _)| *place);
    let axis = Bounds::of(sample).size().max_position();
    let middle = items.len().div_ceil(unit) / 2 * unit;
    items.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    items.split_at_mut(middle)
}

/// Builds the hierarchy, and leaves `items` in the order of its leaves.
pub fn build(
    items: &mut [Item],
    per_leaf: usize,
    bounds: &(impl Fn(u32) -> Bounds + Sync),
) -> Vec<Node> {
    let count = (2 * items.len().div_ceil(per_leaf)).saturating_sub(1);
    let mut nodes = vec![bytemuck::Zeroable::zeroed(); count];
    if !items.is_empty() {
        fill(&mut nodes, items, 0, per_leaf, bounds);
    }
    nodes
}

fn fill(
    nodes: &mut [Node],
    items: &mut [Item],
    first: usize,
    per_leaf: usize,
    bounds: &(impl Fn(u32) -> Bounds + Sync),
) {
    if items.len() <= per_leaf {
        let all = items.iter().fold(Bounds::EMPTY, |all, (_, item)| all.join(bounds(*item)));
        nodes[0] = Node { bounds: all, link: first as u32, count: items.len() as u32 };
        return;
    }
    let parallel = items.len() > PARALLEL_ITEMS;
    let (left, right) = halve(items, per_leaf);
    let left_count = 2 * left.len() / per_leaf - 1;
    let middle = first + left.len();
    let (left_nodes, right_nodes) = nodes[1..].split_at_mut(left_count);
    let mut fill_left = || fill(left_nodes, left, first, per_leaf, bounds);
    let mut fill_right = || fill(right_nodes, right, middle, per_leaf, bounds);
    if parallel {
        std::thread::scope(|scope| {
            scope.spawn(fill_left);
            fill_right();
        });
    } else {
        fill_left();
        fill_right();
    }
    nodes[0] = Node {
        bounds: nodes[1].bounds.join(nodes[1 + left_count].bounds),
        link: nodes.len() as u32,
        count: 0,
    };
}
