//! Maps each node of a rig to a body part, by its `hulken_part` property or else by its bone name.

use schemas::dummy::PARTS;

use super::source::Source;
use super::tree::Tree;
use crate::rules::properties::PART;
use crate::rules::rig::names;
pub use crate::rules::rig::names::Role;

/// A role for every node.
pub fn roles(source: &Source, tree: &Tree) -> Vec<Role> {
    let is_bone = &tree.is_bone;
    let mut roles = vec![Role::Loose; is_bone.len()];
    for &at in &tree.order {
        let above = tree.parents[at].map_or(Role::Loose, |parent| roles[parent]);
        roles[at] = match above.part() {
            _ if is_bone[at] => names::of_bone(&tree.names[at], above, stated_part(source, at)),
            Some(part) => Role::Follows(part),
            None if above == Role::Loose => Role::Loose,
            None => Role::Trunk,
        };
    }
    roles
}

fn stated_part(source: &Source, bone: usize) -> Option<usize> {
    let holder = source.extras.take("nodes", bone)?;
    for key in holder.given.keys().filter(|key| *key != PART) {
        holder.leave_out(source, key, "a dummy's model has no use for it");
    }
    let stated = holder.given.get(PART)?;
    let part = PARTS.iter().position(|part| stated == part.name);
    if part.is_none() {
        holder.leave_out(source, PART, &format!("there is no part {stated}"));
    }
    part
}
