//! Resolves a link to its target node.
//!
//! A link gives only a name, and each instance of a collection repeats the names of its objects. So
//! the target is the node of that name that has the lowest common ancestor with the linking node.
//! If there are several, it is the one nearest to the root.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use anyhow::{Result, bail, ensure};

use super::tree::Tree;

pub struct Targets<'a> {
    tree: &'a Tree,
    /// By name and scope, which is a node or `None` for the scene: the shallowest node of that name
    /// in the scope's subtree.
    highest: HashMap<(&'a str, Option<usize>), Target>,
}

struct Target {
    node: usize,
    /// Whether another node of that name is at the same depth.
    is_ambiguous: bool,
}

impl<'a> Targets<'a> {
    /// `names` must hold every name that will be looked up.
    pub fn new(tree: &'a Tree, names: &HashSet<&str>) -> Self {
        let mut depths = vec![0_usize; tree.names.len()];
        let mut highest = HashMap::new();
        // The order is breadth first, so the first node to claim a scope is the highest in it.
        for &node in &tree.shown {
            depths[node] = tree.parents[node].map_or(0, |parent| depths[parent] + 1);
            let name = tree.names[node].as_str();
            if tree.is_bone[node] || !names.contains(name) {
                continue;
            }
            for scope in scopes(tree, node) {
                match highest.entry((name, scope)) {
                    Entry::Vacant(entry) => {
                        entry.insert(Target { node, is_ambiguous: false });
                    }
                    Entry::Occupied(mut entry) => {
                        let first = entry.get_mut();
                        if first.is_ambiguous || depths[first.node] < depths[node] {
                            break;
                        }
                        first.is_ambiguous = true;
                    }
                }
            }
        }
        Self { tree, highest }
    }

    pub fn find(&self, from: usize, name: &'a str) -> Result<usize> {
        for scope in scopes(self.tree, from) {
            if let Some(target) = self.highest.get(&(name, scope)) {
                ensure!(!target.is_ambiguous, "it links to {name:?}, and several have that name");
                return Ok(target.node);
            }
        }
        bail!("it links to {name:?}, which is not in the scene")
    }
}

/// The node, each of its ancestors, and last the scene.
fn scopes(tree: &Tree, node: usize) -> impl Iterator<Item = Option<usize>> {
    std::iter::successors(Some(node), |at| tree.parents[*at]).map(Some).chain([None])
}
