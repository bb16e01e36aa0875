//! A bounding volume hierarchy that tests four boxes at once.

use std::ops::Range;

use arrayvec::ArrayVec;
use glam::Vec3;
use schemas::Bounds;
use wide::f32x4;

const MOST_PER_LEAF: usize = 2;
const BINS: usize = 16;
/// From this depth on, items are split at their median, which bounds the depth of any tree.
const DEEPEST_BY_AREA: usize = 20;
/// Each level leaves at most three children waiting.
const STACK: usize = 3 * (DEEPEST_BY_AREA + 28);
/// A child with this bit is a leaf. Its lowest two bits count its items, and the rest give the first.
const LEAF: u32 = 1 << 31;

struct Node {
    /// The low X, Y and Z of each child's box, and then the high.
    sides: [f32x4; 6],
    children: [u32; 4],
}

pub struct Bvh<T> {
    nodes: Vec<Node>,
    items: Vec<T>,
    pub bounds: Bounds,
}

impl<T> Bvh<T> {
    pub fn new(mut items: Vec<(Bounds, T)>) -> Self {
        let mut nodes = Vec::new();
        let all = 0..items.len();
        build(&mut nodes, &mut items, all, 0);
        let bounds = bounds_of(&items);
        Self { nodes, items: items.into_iter().map(|(_, item)| item).collect(), bounds }
    }

    #[inline]
    fn leaf(&self, child: u32) -> &[T] {
        &self.items[((child & !LEAF) >> 2) as usize..][..(child & 3) as usize]
    }

    /// Visits the items whose boxes a ray may meet, roughly nearest first. `visit` may shorten the
    /// ray's reach, and ends the walk by making it negative.
    #[inline]
    pub fn along<'a>(
        &'a self,
        origin: Vec3,
        direction: Vec3,
        reach: &mut f32,
        mut visit: impl FnMut(&'a T, &mut f32),
    ) {
        let inverse = Bounds::ray_inverse(direction);
        let near = [0, 1, 2].map(|axis| if inverse[axis] < 0.0 { axis + 3 } else { axis });
        let far = near.map(|side| (side + 3) % 6);
        let origin = origin.to_array().map(f32x4::splat);
        let inverse = inverse.to_array().map(f32x4::splat);
        let mut waiting = ArrayVec::<(f32, u32), STACK>::new();
        waiting.push((0.0, 0));
        while let Some((entry, child)) = waiting.pop() {
            if entry > *reach {
                continue;
            } else if child & LEAF != 0 {
                self.leaf(child).iter().for_each(|item| visit(item, reach));
                continue;
            }
            let node = &self.nodes[child as usize];
            let mut entries = f32x4::ZERO;
            let mut exits = f32x4::splat(*reach);
            for axis in 0..3 {
                entries = entries.fast_max((node.sides[near[axis]] - origin[axis]) * inverse[axis]);
                exits = exits.fast_min((node.sides[far[axis]] - origin[axis]) * inverse[axis]);
            }
            let mut met = entries.simd_le(exits * f32x4::splat(1.000_001)).to_bitmask();
            let entries = entries.to_array();
            let first = waiting.len();
            while met != 0 {
                let lane = met.trailing_zeros() as usize & 3;
                met &= met - 1;
                let mut at = waiting.len();
                waiting.push((entries[lane], node.children[lane]));
                while at > first && waiting[at - 1].0 < waiting[at].0 {
                    waiting.swap(at - 1, at);
                    at -= 1;
                }
            }
        }
    }

    /// Visits the items whose boxes may touch `bounds`, until `visit` returns false. Returns
    /// whether it never did.
    pub fn within<'a>(&'a self, bounds: Bounds, mut visit: impl FnMut(&'a T) -> bool) -> bool {
        let mut waiting = ArrayVec::<u32, STACK>::new();
        waiting.push(0);
        while let Some(child) = waiting.pop() {
            if child & LEAF != 0 {
                if !self.leaf(child).iter().all(&mut visit) {
                    return false;
                }
                continue;
            }
            let node = &self.nodes[child as usize];
            let mut met = 0b1111;
            for axis in 0..3 {
                met &= node.sides[axis].simd_le(f32x4::splat(bounds.max[axis])).to_bitmask();
                met &= f32x4::splat(bounds.min[axis]).simd_le(node.sides[axis + 3]).to_bitmask();
            }
            waiting.extend((0..4).filter(|lane| met >> lane & 1 != 0).map(|at| node.children[at]));
        }
        true
    }
}

fn bounds_of<T>(items: &[(Bounds, T)]) -> Bounds {
    items.iter().fold(Bounds::EMPTY, |all, (bounds, _)| all.join(*bounds))
}

fn half_area(bounds: Bounds) -> f32 {
    let size = bounds.size().max(Vec3::ZERO);
    size.x * size.y + size.y * size.z + size.z * size.x
}

/// Returns the index of the node that it adds.
fn build<T>(
    nodes: &mut Vec<Node>,
    items: &mut [(Bounds, T)],
    range: Range<usize>,
    depth: usize,
) -> u32 {
    let mut groups = vec![(bounds_of(&items[range.clone()]), range)];
    while groups.len() < 4 {
        let crowded = (0..groups.len()).filter(|at| groups[*at].1.len() > MOST_PER_LEAF);
        let area = |at: &usize| half_area(groups[*at].0);
        let Some(widest) = crowded.max_by(|a, b| area(a).total_cmp(&area(b))) else { break };
        let (_, range) = groups.swap_remove(widest);
        let group = &mut items[range.clone()];
        let by_area = (depth < DEEPEST_BY_AREA).then(|| split_by_area(group)).flatten();
        let middle = range.start + by_area.unwrap_or_else(|| split_at_median(group));
        let halves = [range.start..middle, middle..range.end];
        groups.extend(halves.map(|half| (bounds_of(&items[half.clone()]), half)));
    }
    groups.resize(4, (Bounds::EMPTY, 0..0));
    let side = |side: usize| {
        let of = |bounds: Bounds| [bounds.min, bounds.max].as_flattened()[side];
        f32x4::from([0, 1, 2, 3].map(|lane| of(groups[lane].0)))
    };
    let at = nodes.len();
    nodes.push(Node { sides: std::array::from_fn(side), children: [0; 4] });
    for (lane, (_, range)) in groups.into_iter().enumerate() {
        nodes[at].children[lane] = match range.len() {
            count @ ..=MOST_PER_LEAF => LEAF | (range.start << 2 | count) as u32,
            _ => build(nodes, items, range, depth + 1),
        };
    }
    at as u32
}

/// Orders the items by the surface area heuristic, and returns how many are in the first group.
fn split_by_area<T>(items: &mut [(Bounds, T)]) -> Option<usize> {
    let centres = Bounds::of(items.iter().map(|(bounds, _)| bounds.centre()));
    let scale = BINS as f32 / centres.size().max(Vec3::splat(1e-9));
    let bin_of = |bounds: Bounds, axis: usize| {
        (((bounds.centre()[axis] - centres.min[axis]) * scale[axis]) as usize).min(BINS - 1)
    };
    let add = |(all, total): (Bounds, usize), (bounds, count)| (all.join(bounds), total + count);
    let mut best = (f32::INFINITY, 0, 0);
    for axis in 0..3 {
        let mut bins = [(Bounds::EMPTY, 0); BINS];
        for (bounds, _) in items.iter() {
            let bin = &mut bins[bin_of(*bounds, axis)];
            *bin = add(*bin, (*bounds, 1));
        }
        let mut from = bins;
        for at in (0..BINS - 1).rev() {
            from[at] = add(from[at + 1], bins[at]);
        }
        let mut before = (Bounds::EMPTY, 0);
        for at in 1..BINS {
            before = add(before, bins[at - 1]);
            let cost = [before, from[at]].map(|(bounds, count)| half_area(bounds) * count as f32);
            if before.1 > 0 && from[at].1 > 0 && cost[0] + cost[1] < best.0 {
                best = (cost[0] + cost[1], axis, at);
            }
        }
    }
    let (_, axis, first_bin) = best;
    let mut count = 0;
    for at in 0..items.len() {
        if bin_of(items[at].0, axis) < first_bin {
            items.swap(at, count);
            count += 1;
        }
    }
    (count > 0).then_some(count)
}

fn split_at_median<T>(items: &mut [(Bounds, T)]) -> usize {
    let axis = bounds_of(items).size().max_position();
    let middle = items.len() / 2;
    items.select_nth_unstable_by(middle, |a, b| a.0.centre()[axis].total_cmp(&b.0.centre()[axis]));
    middle
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{Spiral, fraction, mix};

    #[test]
    fn a_walk_finds_every_box_that_a_search_of_all_finds() {
        let point = |seed| Vec3::from([0, 1, 2].map(|axis| 10.0 * fraction(mix(seed, axis))));
        let mut boxes: Vec<_> = (0..500).map(|at| Bounds::around(point(at), Vec3::ONE)).collect();
        boxes.extend([boxes[0]; 100]);
        let bvh = Bvh::new(boxes.iter().copied().zip(0..).collect());
        for at in 0..200 {
            let (origin, way) = (point(at as u64 + 999), Spiral::new(1).in_sphere(at));
            let (mut on_ray, mut near) = (Vec::<usize>::new(), Vec::new());
            bvh.along(origin, way, &mut 5.0, |item, _| on_ray.push(*item));
            bvh.within(Bounds::around(origin, Vec3::ONE), |item| {
                near.push(*item);
                true
            });
            for (item, bounds) in boxes.iter().enumerate() {
                let entry = bounds.grown(-1e-3).ray_entry(origin, Bounds::ray_inverse(way), 5.0);
                assert!(entry.is_none() || on_ray.contains(&item));
                assert!(!bounds.grown(1.0).holds(origin) || near.contains(&item));
            }
            assert!(on_ray.len() < boxes.len() / 2);
        }
    }
}
