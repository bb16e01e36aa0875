//! A model that keeps its nodes, skins, morph targets and animations.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use glam::Vec3;
use schemas::dummy::{FOREARMS, HEIGHT, PARTS};
use serde_json::{Value, json};

use super::Motion;
use super::animation::{self, Animation, Property};
use super::bones::{self, Role};
use super::extras::{self, Properties};
use super::material::Material;
use super::mesh::{self, Slot};
use super::objects::{self, Object};
use super::plain_gltf::{Contents, PlainGltf};
use super::source::{Source, item};
use super::tree::{self, TO_BLENDER, Tree};
use crate::rules::properties::PART;

/// How far two joints' skinning matrices may differ in the bind pose, as a share of their scale.
const BIND_TOLERANCE: f32 = 1e-3;
/// A bone that is scaled up or down by more than this converts units, and is not merely posed.
const UNIT_SCALE: f32 = 2.0;

pub struct Rigged {
    pub is_character: bool,
    gltf: PlainGltf,
    /// The nodes that have custom properties, other than bones.
    objects: Vec<Object>,
    /// The custom properties of bones, by node.
    bones: BTreeMap<usize, Properties>,
    /// Whether the pose that the file stores is the one in which its skins were bound.
    is_in_bind_pose: bool,
}

/// The materials of a model's meshes.
pub struct Surfaces<'a> {
    pub slots: &'a [Slot],
    /// In the order of `slots`.
    pub materials: &'a [Material],
}

impl Rigged {
    /// `offset` moves the whole model, in Blender's axes.
    pub fn read(
        source: &Source,
        tree: &Tree,
        surfaces: Surfaces,
        motion: Motion,
        offset: Vec3,
    ) -> Result<Self> {
        let is_character = motion == Motion::Character;
        let skins = skins(source, tree)?;
        let is_kept = kept_nodes(source, tree, &skins);
        let mut animations = animation::read(source, tree, &is_kept)?;
        if animations.is_empty() {
            source.warn("it has no animation");
        }
        let mut lifted_scales = vec![1.0; is_kept.len()];
        if is_character {
            lifted_scales = unit_scales(source, tree);
            remove_object_motion(source, tree, &mut animations);
            animation::complete(source, &mut animations)?;
        }
        let gltf = PlainGltf::new(&Contents {
            source,
            tree,
            is_kept: &is_kept,
            skins: &skins,
            slots: surfaces.slots,
            materials: surfaces.materials,
            animations: &animations,
            lifted_scales: &lifted_scales,
            offset: TO_BLENDER.transpose() * offset,
        })?;
        let mut bones = BTreeMap::new();
        for &node in tree.shown.iter().filter(|node| tree.is_bone[**node]) {
            let mut properties = extras::of_data(source, "nodes", node);
            // `bones::roles` has warned of a character's others.
            let is_part = |value: &Value| PARTS.iter().any(|part| value == part.name);
            properties.retain(|key, value| !is_character || key == PART && is_part(value));
            bones.insert(node, properties);
        }
        let objects = objects::marked(source, tree).into_values().collect();
        let is_in_bind_pose = is_in_bind_pose(source, tree, &skins)?;
        Ok(Self { is_character, gltf, objects, bones, is_in_bind_pose })
    }

    /// Writes its files into `folder`, and returns its entry in the request for a prefab.
    pub fn write(&self, folder: &Path) -> Result<Value> {
        let character = json!({"height": HEIGHT, "actions": crate::rules::wishes(true)["actions"]});
        Ok(json!({
            "gltf": self.gltf.write(folder)?.to_string_lossy(),
            "objects": self.objects, "bones": self.bones,
            "is_in_bind_pose": self.is_in_bind_pose,
            "character": self.is_character.then_some(character),
        }))
    }
}

/// Hides the rigid meshes under a character's hands, with everything under them.
pub fn empty_hands(source: &Source, tree: &mut Tree) {
    let roles = bones::roles(source, tree);
    let mut is_in_hand = vec![false; roles.len()];
    let mut is_held = vec![false; roles.len()];
    let mut names = Vec::new();
    for &at in &tree.shown {
        let node = &source.root.nodes[at];
        let above = tree.parents[at].unwrap_or(at);
        let is_hand = FOREARMS.iter().any(|forearm| roles[at] == Role::Ends(*forearm));
        let is_rigid = node.mesh.is_some() && node.skin.is_none() && !tree.is_bone[at];
        is_in_hand[at] = is_hand || is_in_hand[above];
        is_held[at] = is_held[above] || is_in_hand[at] && is_rigid;
        if is_held[at] && node.mesh.is_some() {
            names.push(format!("{:?}", tree.names[at]));
        }
    }
    tree.shown.retain(|node| !is_held[*node]);
    if !names.is_empty() {
        let names = names.join(", ");
        source
            .warn(format!("what it holds is left out, since the game gives it a weapon: {names}"));
    }
}

/// The skins that a shown node uses, or that have a shown joint.
fn skins(source: &Source, tree: &Tree) -> Result<Vec<usize>> {
    let root = &source.root;
    let mut is_shown = vec![false; root.nodes.len()];
    let mut is_used = vec![false; root.skins.len()];
    for &at in &tree.shown {
        is_shown[at] = true;
        if let Some(skin) = root.nodes[at].skin {
            item(&root.skins, skin.value(), "skin")?;
            is_used[skin.value()] = true;
        }
    }
    for (at, skin) in root.skins.iter().enumerate() {
        ensure!(!skin.joints.is_empty(), "its skin {at} has no joints");
        for joint in &skin.joints {
            let is_shown = item(&is_shown, joint.value(), "node");
            is_used[at] |= is_shown.with_context(|| format!("its skin {at}"))?;
        }
    }
    Ok((0..root.skins.len()).filter(|at| is_used[*at]).collect())
}

/// For each node, whether it is shown, is a joint of one of `skins`, or is above such a joint.
fn kept_nodes(source: &Source, tree: &Tree, skins: &[usize]) -> Vec<bool> {
    let mut is_kept = vec![false; tree.names.len()];
    let joints = skins.iter().flat_map(|skin| &source.root.skins[*skin].joints);
    for node in joints.map(|joint| joint.value()).chain(tree.shown.iter().copied()) {
        is_kept[node] = true;
    }
    for &node in tree.order.iter().rev() {
        if let Some(parent) = tree.parents[node] {
            is_kept[parent] |= is_kept[node];
        }
    }
    is_kept
}

/// For each node, whether it is a bone or is under one.
fn nodes_in_rigs(tree: &Tree) -> Vec<bool> {
    let mut is_in_rig = tree.is_bone.clone();
    for &at in &tree.order {
        is_in_rig[at] |= tree.parents[at].is_some_and(|parent| is_in_rig[parent]);
    }
    is_in_rig
}

/// Removes the tracks that move a character as a whole, which would undo its placing.
fn remove_object_motion(source: &Source, tree: &Tree, animations: &mut Vec<Animation>) {
    let is_in_rig = nodes_in_rigs(tree);
    for animation in animations.iter_mut() {
        animation.tracks.retain(|track| {
            let is_kept = is_in_rig[track.node] || track.property == Property::Weights;
            if !is_kept && !track.is_still() {
                let name = &tree.names[track.node];
                source.warn(format!("the motion of {name:?} is left out: it is not a bone"));
            }
            is_kept
        });
    }
    animations.retain(|animation| !animation.tracks.is_empty());
}

/// For each node of a rig, the product of the changes of units on the way down to it. Blender's
/// bones have no scale at rest, so a rig that kept them would rest and move at different sizes.
fn unit_scales(source: &Source, tree: &Tree) -> Vec<f32> {
    let mut scales = vec![1.0; tree.names.len()];
    let is_in_rig = nodes_in_rigs(tree);
    for &at in &tree.order {
        let node = &source.root.nodes[at];
        let above = tree.parents[at].unwrap_or(at);
        if is_in_rig[at] && node.mesh.is_none() {
            let (scale, ..) = tree::parts(node);
            let least = scale.min_element();
            let converts = least > UNIT_SCALE || scale.max_element() < 1.0 / UNIT_SCALE;
            let product = scales[above] * if converts && least > 0.0 { least } else { 1.0 };
            scales[at] = if product.is_normal() { product } else { 1.0 };
        }
    }
    scales
}

/// In the bind pose, all the joints of a skin move its mesh alike.
fn is_in_bind_pose(source: &Source, tree: &Tree, skins: &[usize]) -> Result<bool> {
    for &skin in skins {
        let joints = mesh::joints(source, tree, skin)?;
        let first = joints[0].1;
        let tolerance = BIND_TOLERANCE * first.matrix3.x_axis.length();
        if !joints.iter().all(|(_, matrix)| matrix.abs_diff_eq(first, tolerance)) {
            return Ok(false);
        }
    }
    Ok(true)
}
