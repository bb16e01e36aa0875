//! Shader node trees, as they stand in Blender.

use serde::Deserialize;

use super::{InvalidFacts, Report, SettingsId, Value, within};

#[derive(Deserialize, Default, Debug)]
#[serde(default)]
pub struct Tree {
    pub name: String,
    pub nodes: Vec<Node>,
    /// The output node that EEVEE uses. A group has none.
    pub output: Option<usize>,
}

#[derive(Deserialize, Default, Debug)]
#[serde(default)]
pub struct Node {
    pub name: String,
    /// Its `bl_idname`.
    pub kind: String,
    /// The name of its kind in Blender's interface.
    pub label: String,
    pub muted: bool,
    /// Whether this is the active one of a group's output nodes.
    pub active: bool,
    pub settings: SettingsId,
    pub inputs: Vec<Socket>,
    pub outputs: Vec<Socket>,
    pub image: Option<usize>,
    pub group: Option<usize>,
    /// A Color Ramp's stops: a position, then red, green, blue and alpha.
    pub ramp: Vec<Value>,
}

#[derive(Deserialize, Default, Debug)]
#[serde(default)]
pub struct Socket {
    pub id: String,
    pub name: String,
    /// `VALUE`, `RGBA`, `VECTOR`, `SHADER` and so on.
    pub kind: String,
    pub enabled: bool,
    /// Whether the input has an implicit value when unlinked, such as the surface's normal.
    pub hides_value: bool,
    pub value: Value,
    /// Its value on a new node.
    pub default: Value,
    /// The node and the output that feed an input.
    pub link: Option<[usize; 2]>,
    /// The input that a muted node passes on to this output.
    pub bypass: Option<usize>,
}

impl Node {
    /// The enabled input with this id or, failing that, this name.
    pub fn input(&self, name: &str) -> Option<&Socket> {
        let in_use = || self.inputs.iter().filter(|socket| socket.enabled);
        in_use()
            .find(|socket| socket.id == name)
            .or_else(|| in_use().find(|socket| socket.name == name))
    }
}

impl Tree {
    /// Whether anything is linked to an output of a node.
    pub fn is_used(&self, node: usize, output: usize) -> bool {
        self.nodes
            .iter()
            .flat_map(|node| &node.inputs)
            .any(|input| input.link == Some([node, output]))
    }

    pub(super) fn check(&self, report: &Report) -> Result<(), InvalidFacts> {
        within(self.output, self.nodes.len(), "node")?;
        for node in &self.nodes {
            within([node.settings], report.settings.len(), "list of settings")?;
            within(node.image, report.images.len(), "image")?;
            within(node.group, report.trees.len(), "node tree")?;
            within(node.outputs.iter().filter_map(|each| each.bypass), node.inputs.len(), "input")?;
            for [source, output] in node.inputs.iter().filter_map(|input| input.link) {
                within([source], self.nodes.len(), "node")?;
                within([output], self.nodes[source].outputs.len(), "output")?;
            }
        }
        Ok(())
    }
}
