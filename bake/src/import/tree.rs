//! The node hierarchy of the model's scene, with world transforms in Blender's axes.

use anyhow::{Result, ensure};
use glam::{Affine3A, Mat3, Mat4, Quat, Vec3};
use gltf::json::{Index, Node};
use serde::Serialize;
use serde_json::Value;

use super::accessor::floats;
use super::source::{Source, item};

/// glTF has +Y up and +Z forward, and Blender +Z up and -Y forward.
pub const TO_BLENDER: Mat3 = Mat3::from_cols(Vec3::X, Vec3::Z, Vec3::NEG_Y);

/// Every list except `order` and `shown` is indexed by node.
pub struct Tree {
    pub names: Vec<String>,
    pub parents: Vec<Option<usize>>,
    pub transforms: Vec<Affine3A>,
    /// Whether each node is a joint of a skin.
    pub is_bone: Vec<bool>,
    /// Every node, breadth first.
    pub order: Vec<usize>,
    /// The visible nodes of the default scene, breadth first.
    pub shown: Vec<usize>,
}

/// A Blender object's transform, in its parent's space.
#[derive(Serialize)]
pub struct Transform {
    pub location: [f32; 3],
    /// A quaternion, with W first.
    rotation: [f32; 4],
    scale: [f32; 3],
}

impl Tree {
    pub fn read(source: &Source) -> Result<Self> {
        let root = &source.root;
        let nodes = &source.root.nodes;
        let children = |at: usize| nodes[at].children.iter().flatten().map(Index::value);
        let name = |at: usize| nodes[at].name.clone().unwrap_or_else(|| format!("node {at}"));
        let mut parents = vec![None; nodes.len()];
        for parent in 0..nodes.len() {
            for child in children(parent) {
                item(nodes, child, "node")?;
                let other = parents[child].replace(parent);
                ensure!(other.is_none(), "its node {:?} has two parents", name(child));
            }
        }
        let mut order: Vec<_> = (0..nodes.len()).filter(|at| parents[*at].is_none()).collect();
        let mut next = 0;
        while let Some(&node) = order.get(next) {
            order.extend(children(node));
            next += 1;
        }
        ensure!(order.len() == nodes.len(), "one of its nodes is its own ancestor");

        let mut listed = vec![root.scenes.is_empty(); nodes.len()];
        if !root.scenes.is_empty() {
            let chosen = root.scene.map_or(0, |scene| scene.value());
            for node in &item(&root.scenes, chosen, "scene")?.nodes {
                item(nodes, node.value(), "node")?;
                listed[node.value()] = true;
            }
        }
        if root.scenes.len() > 1 {
            source.warn(format!("only the default of its {} scenes is taken", root.scenes.len()));
        }
        let mut transforms = vec![Affine3A::from_mat3(TO_BLENDER); nodes.len()];
        let mut hidden = vec![false; nodes.len()];
        for &at in &order {
            let above = parents[at].unwrap_or(at);
            transforms[at] = transforms[above] * local(&nodes[at]);
            listed[at] |= listed[above];
            hidden[at] =
                hidden[above] || extension(&nodes[at], "KHR_node_visibility")["visible"] == false;
        }
        let shown = order.iter().copied().filter(|at| listed[*at] && !hidden[*at]).collect();
        let mut is_bone = vec![false; nodes.len()];
        for joint in root.skins.iter().flat_map(|skin| &skin.joints) {
            if let Some(flag) = is_bone.get_mut(joint.value()) {
                *flag = true;
            }
        }
        let names = (0..nodes.len()).map(name).collect();
        Ok(Self { names, parents, transforms, is_bone, order, shown })
    }
}

/// The transforms at which a node's mesh is drawn, given that the node's own is `frame`. There is
/// one, unless `EXT_mesh_gpu_instancing` lists more.
pub fn placements(source: &Source, node: usize, frame: Affine3A) -> Result<Vec<Affine3A>> {
    fn list<const N: usize>(source: &Source, index: &Value) -> Result<Vec<[f32; N]>> {
        let index = index.as_u64().map(|index| Index::new(index.min(u32::MAX.into()) as u32));
        index.map_or(Ok(Vec::new()), |index| floats(source, index))
    }
    let given = &extension(&source.root.nodes[node], "EXT_mesh_gpu_instancing")["attributes"];
    let moves = list(source, &given["TRANSLATION"])?;
    let turns = list(source, &given["ROTATION"])?;
    let scales = list(source, &given["SCALE"])?;
    let place = |at: usize| {
        let own = compose(moves.get(at).copied(), turns.get(at).copied(), scales.get(at).copied());
        frame * own
    };
    Ok((0..moves.len().max(turns.len()).max(scales.len()).max(1)).map(place).collect())
}

/// A node's scale, rotation and translation, in glTF's axes.
pub fn parts(node: &Node) -> (Vec3, Quat, Vec3) {
    // A matrix with a zero scale loses its rotation, so use the TRS fields where the node has them.
    let (scale, turn, at) = match &node.matrix {
        Some(columns) => affine(columns).to_scale_rotation_translation(),
        None => (
            node.scale.map_or(Vec3::ONE, Vec3::from),
            node.rotation.map_or(Quat::IDENTITY, |turn| Quat::from_array(turn.0)),
            node.translation.map_or(Vec3::ZERO, Vec3::from),
        ),
    };
    (scale, Quat::from_vec4(glam::Vec4::from(turn).normalize_or(glam::Vec4::W)), at)
}

/// The transform of the Blender object that a node was exported from.
pub fn object_transform(node: &Node) -> Transform {
    let (scale, turn, at) = parts(node);
    let [x, y, z, w] = turn.to_array();
    Transform {
        location: (TO_BLENDER * at).into(),
        rotation: [w, x, -z, y],
        scale: [scale.x, scale.z, scale.y],
    }
}

pub fn affine(columns: &[f32; 16]) -> Affine3A {
    Affine3A::from_mat4(Mat4::from_cols_array(columns))
}

fn extension<'a>(node: &'a Node, name: &str) -> &'a Value {
    node.extensions.as_ref().and_then(|all| all.others.get(name)).unwrap_or(&Value::Null)
}

fn local(node: &Node) -> Affine3A {
    let parts = || compose(node.translation, node.rotation.map(|turn| turn.0), node.scale);
    node.matrix.as_ref().map_or_else(parts, affine)
}

fn compose(at: Option<[f32; 3]>, turn: Option<[f32; 4]>, scale: Option<[f32; 3]>) -> Affine3A {
    let turn = turn.and_then(|turn| glam::Vec4::from(turn).try_normalize());
    Affine3A::from_scale_rotation_translation(
        scale.map_or(Vec3::ONE, Vec3::from),
        turn.map_or(Quat::IDENTITY, Quat::from_vec4),
        at.map_or(Vec3::ZERO, Vec3::from),
    )
}
