//! Rigid body constraints.

use serde::Deserialize;

use super::{Facts, InvalidFacts, SettingsId, within};

#[derive(Deserialize, Default, Debug)]
#[serde(default)]
pub struct Constraints {
    /// How many times a second Blender steps its bodies, which is what its impulses are per.
    pub steps_per_second: f32,
    /// Whether the rigid body world has no collection, and so holds every body.
    pub lacks_collection: bool,
    /// One for each instance of each object that has one, rendered or not.
    pub all: Vec<Constraint>,
}

#[derive(Deserialize, Debug)]
pub struct Constraint {
    pub name: String,
    pub library: Option<usize>,
    /// Its own node, among those of [`Motion`](super::motion::Motion).
    pub node: usize,
    /// Those of the constraint, but for its two objects.
    pub settings: SettingsId,
    /// The name of its First and of its Second object.
    pub names: [Option<String>; 2],
    /// The node of each of those in the same instance, or else in the scene itself.
    pub bodies: [Option<usize>; 2],
    /// Whether it is in the rigid body world's Constraints collection, or is in an instance.
    pub in_world: bool,
}

impl Constraints {
    pub(super) fn check(&self, facts: &Facts) -> Result<(), InvalidFacts> {
        for constraint in &self.all {
            let nodes = constraint.bodies.into_iter().flatten().chain([constraint.node]);
            within(nodes, facts.supplement.motion.nodes.len(), "node")?;
            within([constraint.settings], facts.settings.len(), "list of settings")?;
            within(constraint.library, facts.libraries.len(), "library")?;
        }
        Ok(())
    }
}
