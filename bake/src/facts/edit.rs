//! Edits that can be made to facts in place: objects that have moved, lamps, and the values in nodes.
//!
//! They name local datablocks. Whatever cannot be shown to give the facts that Blender would give again
//! is a [`Doubt`], and the scene must then be read whole.

use std::collections::{BTreeSet, HashMap};

use schemas::Transform;
use serde::Deserialize;

use super::motion::{Series, SeriesId};
use super::{Block, Facts, Setting, SettingsId, Value};

/// Why the facts must be read again. They may have been edited in part.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Doubt(pub &'static str);

#[derive(Deserialize, Default, Debug)]
#[serde(default)]
pub struct Edit {
    moves: Vec<Move>,
    lights: Vec<LightEdit>,
    trees: Vec<TreeEdit>,
}

#[derive(Deserialize, Debug)]
struct Move {
    name: String,
    /// The transform of the object, and of each that it instances, before and after. Each is the bits of
    /// its floats.
    placed: Vec<[[u32; 12]; 2]>,
    /// The bits of its own transform within its parent.
    basis: [u32; 12],
    scale_signs: [f32; 3],
}

#[derive(Deserialize, Debug)]
struct LightEdit {
    name: String,
    settings: Vec<Setting>,
    temperature_colour: [f32; 3],
    spread: Option<f32>,
}

#[derive(Deserialize, Debug)]
struct TreeEdit {
    owner: Owner,
    name: String,
    nodes: Vec<NodeValues>,
}

#[derive(Deserialize, Debug)]
#[serde(rename_all = "UPPERCASE")]
enum Owner {
    Material,
    World,
    /// A node group.
    NodeTree,
}

#[derive(Deserialize, Debug)]
struct NodeValues {
    inputs: Vec<Value>,
    outputs: Vec<Value>,
    ramp: Vec<Value>,
}

/// The words in the names of an object's attributes that follow from its transform.
const PLACING: [&str; 5] = ["location", "rotation", "scale", "matrix", "dimensions"];

/// What edits have added to the facts. Each has one user, so the next edit may write over it.
#[derive(Default)]
pub(super) struct Added {
    series: BTreeSet<SeriesId>,
    settings: BTreeSet<SettingsId>,
}

fn sure(holds: bool, doubt: &'static str) -> Result<(), Doubt> {
    if holds { Ok(()) } else { Err(Doubt(doubt)) }
}

/// The index of the local datablock of that name, if the render has it.
fn find<'a>(blocks: impl Iterator<Item = &'a Block>, name: &str) -> Result<Option<usize>, Doubt> {
    only(
        blocks.enumerate().filter(|(_, it)| it.library.is_none() && it.name == name).map(|it| it.0),
    )
}

fn only(mut found: impl Iterator<Item = usize>) -> Result<Option<usize>, Doubt> {
    let first = found.next();
    sure(found.next().is_none(), "two datablocks have one name").map(|()| first)
}

impl Facts {
    /// For facts that were read from a copy of the file.
    #[cfg(feature = "python")]
    pub(crate) fn set_path(&mut self, path: String) {
        self.report.path = path;
    }

    #[doc(hidden)]
    pub fn edit(&mut self, edit: Edit) -> Result<(), Doubt> {
        if !edit.moves.is_empty() {
            self.move_objects(&edit.moves)?;
        }
        edit.lights.into_iter().try_for_each(|light| self.edit_light(light))?;
        edit.trees.into_iter().try_for_each(|tree| self.edit_tree(tree))
    }

    fn move_objects(&mut self, moves: &[Move]) -> Result<(), Doubt> {
        let places = |name: &str| PLACING.iter().any(|word| name.contains(word));
        sure(
            !self.supplement.shading.attribute_names().any(places),
            "a material reads transforms",
        )?;
        let by_name: HashMap<&str, &Move> = moves.iter().map(|it| (&*it.name, it)).collect();
        sure(by_name.len() == moves.len(), "two objects have one name")?;
        let move_of = |it: &super::Object| {
            by_name.get(&*it.block.name).filter(|_| it.block.library.is_none())
        };
        let moves: Vec<Option<&Move>> =
            self.objects.iter().map(|it| move_of(it).copied()).collect();

        let all_rendered = moves.iter().flatten().count() == by_name.len();
        let is_nameless =
            |node: &super::motion::Node| node.object.is_none() && node.instancer.is_none();
        sure(
            all_rendered || !self.supplement.motion.nodes.iter().any(is_nameless),
            "it is not rendered",
        )?;

        let (placed, transforms) = self.placement_arrays().expect("checked on the way in");
        let mut transforms = transforms.to_vec();
        let mut is_moved = vec![false; placed.len()];
        for (at, &[part, instancer]) in placed.iter().enumerate() {
            let own = moves[self.parts[part as usize].object];
            let outer = usize::try_from(instancer)
                .ok()
                .filter(|it| *it != self.parts[part as usize].object);
            sure(own.is_none() || outer.is_none(), "an object that is instanced has moved")?;
            if let Some(change) = outer.map_or(own, |outer| moves[outer]) {
                transforms[at] = change.after(transforms[at])?;
                is_moved[at] = true;
            }
        }
        self.move_nodes(&moves, &is_moved)?;
        self.buffers[self.report.transforms] = floats(transforms.into_flattened());
        for (object, change) in moves.iter().enumerate() {
            match change {
                Some(it) if it.scale_signs.contains(&-1.0) => {
                    self.supplement.scale_signs.insert(object, it.scale_signs)
                }
                Some(_) => self.supplement.scale_signs.remove(&object),
                None => None,
            };
        }
        Ok(())
    }

    /// Bodies, doors and the like have a node, which holds their transform once more.
    fn move_nodes(&mut self, moves: &[Option<&Move>], is_moved: &[bool]) -> Result<(), Doubt> {
        let motion = &self.supplement.motion;
        let nodes = &motion.nodes;
        for (_, attachment) in motion.attached.iter().filter(|(at, _)| is_moved[**at]) {
            for node in std::iter::successors(Some(attachment.node), |at| nodes[*at].parent) {
                let node = &nodes[node];
                sure(motion.values(self, node.transform).len() == 12, "it is animated")?;
                sure(
                    node.object.is_some() || node.instancer.is_some(),
                    "its parent is not rendered",
                )?;
            }
        }
        for at in 0..nodes.len() {
            let motion = &self.supplement.motion;
            let node = &motion.nodes[at];
            let Some(change) = node.object.and_then(|object| moves[object]) else { continue };
            let is_still = motion.values(self, node.transform).len() == 12;
            sure(is_still && node.instancer.is_none() && node.bone.is_none(), "it is animated")?;
            let basis = floats(change.basis.map(f32::from_bits).into());
            let old = node.transform;
            // Nodes that stand alike share a series.
            if self.added.series.contains(&old) {
                self.buffers[motion.series[old].values] = basis;
                continue;
            }
            let motion = &mut self.supplement.motion;
            motion.nodes[at].transform = motion.series.len();
            self.added.series.insert(motion.series.len());
            let values = self.buffers.len();
            motion.series.push(Series {
                width: 12,
                values,
                periods: vec![None; 5],
                sources: Vec::new(),
            });
            self.buffers.push(basis);
        }
        Ok(())
    }

    fn edit_light(&mut self, edit: LightEdit) -> Result<(), Doubt> {
        let Some(at) = find(self.lights.iter().map(|it| &it.block), &edit.name)? else {
            return Ok(());
        };
        sure(!self.supplement.motion.lights.contains_key(&at), "it is animated")?;
        let light = &mut self.report.lights[at];
        light.temperature_colour = edit.temperature_colour;
        // Lamps that are set alike share a list.
        if !self.added.settings.contains(&light.block.settings) {
            light.block.settings = self.report.settings.len();
            self.added.settings.insert(light.block.settings);
            self.report.settings.push(Vec::new());
        }
        self.report.settings[light.block.settings] = edit.settings;
        let of_cycles = self.supplement.cycles.lights.get_mut(at);
        of_cycles.ok_or(Doubt("the facts lack a lamp"))?.spread = edit.spread;
        Ok(())
    }

    fn edit_tree(&mut self, edit: TreeEdit) -> Result<(), Doubt> {
        let name = &edit.name;
        let tree = match edit.owner {
            Owner::Material => {
                let material = find(self.materials.iter().map(|it| &it.block), name)?;
                material.and_then(|at| self.materials[at].tree)
            }
            Owner::World => {
                let found = find(self.world.iter().map(|it| &it.block), name)?;
                found.and(self.world.as_ref()).and_then(|world| world.tree)
            }
            Owner::NodeTree => {
                let groups = self.trees.iter().flat_map(|it| &it.nodes).filter_map(|it| it.group);
                let groups = BTreeSet::from_iter(groups);
                only(groups.into_iter().filter(|at| self.trees[*at].name == *name))?
            }
        };
        let Some(at) = tree else { return Ok(()) };
        sure(
            matches!(edit.owner, Owner::Material) || self.sky.is_none(),
            "Blender renders the World",
        )?;
        let nodes = &mut self.report.trees[at].nodes;
        sure(nodes.len() == edit.nodes.len(), "a tree has other nodes")?;
        for (node, NodeValues { inputs, outputs, ramp }) in nodes.iter_mut().zip(edit.nodes) {
            for (sockets, values) in [(&mut node.inputs, inputs), (&mut node.outputs, outputs)] {
                sure(sockets.len() == values.len(), "a node has other sockets")?;
                for (socket, value) in sockets.iter_mut().zip(values) {
                    socket.value = value;
                }
            }
            node.ramp = ramp;
        }
        Ok(())
    }
}

impl Move {
    /// Where a placement goes. One that is not where Blender's viewport had it cannot be followed.
    fn after(&self, before: Transform) -> Result<Transform, Doubt> {
        let before = before.map(f32::to_bits);
        let mut after = self.placed.iter().filter(|[from, _]| *from == before).map(|[_, to]| to);
        let first = after.next().ok_or(Doubt("the render has it elsewhere than the viewport"))?;
        sure(after.all(|other| other == first), "instances that stood alike no longer do")?;
        Ok(first.map(f32::from_bits))
    }
}

fn floats(values: Vec<f32>) -> super::Buffer {
    struct Floats(Vec<f32>);
    impl AsRef<[u8]> for Floats {
        fn as_ref(&self) -> &[u8] {
            bytemuck::cast_slice(&self.0)
        }
    }
    Box::new(Floats(values))
}
