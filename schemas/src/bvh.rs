//! A bounding volume hierarchy in one flat array, traversed in place.
//!
//! Nodes are in depth-first order. Each says where its subtree ends, so a walk needs no stack and
//! only ever moves forward.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::Bounds;
use crate::check::{self, Checked};

#[derive(Pod, Zeroable, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Node {
    pub bounds: Bounds,
    /// A leaf's first item, or how many nodes a branch's subtree has, itself included.
    pub link: u32,
    /// A leaf's number of items. Zero marks a branch.
    pub count: u32,
}

/// Calls `leaf` with the item range of each leaf, skipping subtrees whose box `enters` rejects.
#[inline]
pub fn walk(nodes: &[Node], enters: impl Fn(Bounds) -> bool, mut leaf: impl FnMut(Range<usize>)) {
    let mut at = 0;
    while let Some(node) = nodes.get(at) {
        let entered = enters(node.bounds);
        if entered && node.count > 0 {
            leaf(node.link as usize..(node.link + node.count) as usize);
        }
        at += if entered || node.count > 0 { 1 } else { node.link as usize };
    }
}

pub(crate) fn check(nodes: &[Node], items: usize) -> Checked {
    let mut next_item = 0;
    for node in nodes {
        check::finite(&[node.bounds], "the collision hierarchy")?;
        let linked =
            if node.count == 0 { node.link > 0 } else { u64::from(node.link) == next_item };
        check::require(linked, "the collision hierarchy has a broken link")?;
        next_item += u64::from(node.count);
    }
    check::require(next_item == items as u64, "the collision hierarchy does not hold its items")
}
