//! Writes a model again as plain glTF, from which Blender's importer builds objects and actions.
//!
//! Blender never sees the user's file. This copy holds only numbers that have been read and checked
//! here: no compression, no extension, no image and no other URI. Its materials are empty. The
//! `extras` of each node and material give its index as `gltf_index`, by which
//! `bridge/prefab_rigged.py` finds what the importer made of it. A mesh with morph targets gives
//! its node's.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bytemuck::Pod;
use glam::{Affine3A, Mat4, Vec3};
use gltf::json::Skin;
use gltf::json::mesh::{Primitive, Semantic};
use serde_json::{Value, json};

use super::accessor::floats;
use super::animation::{Animation, Property, Track};
use super::extras;
use super::material::Material;
use super::mesh::{self, Slot, UV_SETS};
use super::source::{Source, item};
use super::tree::{self, Tree};

const BUFFER: &str = "model.bin";
/// glTF's codes for the types of numbers.
const U16: u32 = 5123;
const U32: u32 = 5125;
const F32: u32 = 5126;

pub struct PlainGltf {
    json: Value,
    buffer: Vec<u8>,
}

/// What goes into the copy.
pub struct Contents<'a> {
    pub source: &'a Source,
    pub tree: &'a Tree,
    /// For each node, whether the copy has it.
    pub is_kept: &'a [bool],
    pub skins: &'a [usize],
    pub slots: &'a [Slot],
    /// In the order of `slots`.
    pub materials: &'a [Material],
    pub animations: &'a [Animation],
    /// Moves the whole model, in glTF's axes.
    pub offset: Vec3,
    /// For each node, a scale that is taken off it and given to its children and its skins instead.
    /// Nothing moves for that.
    pub lifted_scales: &'a [f32],
}

struct Writer<'a> {
    contents: &'a Contents<'a>,
    /// For each of the model's nodes that is kept, its index in the copy.
    places: Vec<usize>,
    copy: PlainGltf,
}

impl Contents<'_> {
    /// A node's translation in the copy, given that in the model.
    fn translation(&self, node: usize, given: Vec3) -> [f32; 3] {
        match self.tree.parents[node] {
            Some(parent) => (given * self.lifted_scales[parent]).into(),
            None => (given + self.offset).into(),
        }
    }

    /// A node's scale in the copy, given that in the model.
    fn scale(&self, node: usize, given: Vec3) -> [f32; 3] {
        let above = self.tree.parents[node].map_or(1.0, |parent| self.lifted_scales[parent]);
        (given * above / self.lifted_scales[node]).into()
    }
}

impl PlainGltf {
    pub fn new(contents: &Contents) -> Result<Self> {
        let mut places = Vec::new();
        let mut count = 0;
        for is_kept in contents.is_kept {
            places.push(count);
            count += usize::from(*is_kept);
        }
        let copy = Self { json: json!({"asset": {"version": "2.0"}}), buffer: Vec::new() };
        let mut writer = Writer { contents, places, copy };
        writer.nodes();
        for skin in contents.skins {
            writer.skin(&contents.source.root.skins[*skin])?;
        }
        writer.meshes()?;
        for slot in 0..contents.slots.len() {
            writer.copy.add("materials", json!({"extras": {"gltf_index": slot}}));
        }
        for animation in contents.animations {
            writer.animation(animation);
        }
        let mut copy = writer.copy;
        if !copy.buffer.is_empty() {
            copy.add("buffers", json!({"uri": BUFFER, "byteLength": copy.buffer.len()}));
        }
        Ok(copy)
    }

    /// Returns the path of the .gltf.
    pub fn write(&self, folder: &Path) -> Result<PathBuf> {
        let path = folder.join("model.gltf");
        fs::write(folder.join(BUFFER), &self.buffer)?;
        fs::write(&path, self.json.to_string())?;
        Ok(path)
    }

    /// Appends to a top-level list, and returns the index.
    fn add(&mut self, list: &str, entry: Value) -> usize {
        push(&mut self.json[list], entry)
    }

    fn accessor<T: Pod, const N: usize>(&mut self, kind: u32, elements: &[[T; N]]) -> usize {
        let bytes: &[u8] = bytemuck::cast_slice(elements.as_flattened());
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len()});
        self.buffer.extend(bytes);
        let view = self.add("bufferViews", view);
        let shape = match N {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{N}"),
        };
        let count = elements.len();
        let accessor =
            json!({"bufferView": view, "componentType": kind, "type": shape, "count": count});
        self.add("accessors", accessor)
    }

    fn floats<const N: usize>(&mut self, elements: impl Iterator<Item = [f32; N]>) -> usize {
        self.accessor(F32, &elements.collect::<Vec<_>>())
    }
}

impl Writer<'_> {
    fn nodes(&mut self) {
        let Contents { source, tree, is_kept, .. } = *self.contents;
        let mut roots = Vec::new();
        for (at, node) in source.root.nodes.iter().enumerate().filter(|(at, _)| is_kept[*at]) {
            if tree.parents[at].is_none() {
                roots.push(self.places[at]);
            }
            let (scale, turn, place) = tree::parts(node);
            let children = node.children.iter().flatten().map(|child| child.value());
            let children = children.filter(|child| is_kept[*child]).map(|child| self.places[child]);
            let entry = json!({
                "name": tree.names[at].replace('\0', ""), "extras": {"gltf_index": at},
                "translation": self.contents.translation(at, place), "rotation": turn.to_array(),
                "scale": self.contents.scale(at, scale),
                "children": children.collect::<Vec<_>>(),
            });
            self.copy.add("nodes", entry);
        }
        // The importer rests a bone with no parent as it was bound, in the units before the lift.
        let mut lifted = tree.parents.iter().zip(self.contents.lifted_scales);
        if lifted.any(|(parent, scale)| parent.is_none() && *scale != 1.0) {
            roots = vec![self.copy.add("nodes", json!({"name": "Armature", "children": roots}))];
        }
        self.copy.json["scene"] = self.copy.add("scenes", json!({"nodes": roots})).into();
    }

    fn skin(&mut self, skin: &Skin) -> Result<()> {
        let joints: Vec<_> = skin.joints.iter().map(|joint| self.places[joint.value()]).collect();
        let Contents { source, lifted_scales, .. } = *self.contents;
        let stored = skin.inverse_bind_matrices.map(|it| floats::<16>(source, it)).transpose()?;
        let mut matrices = Vec::new();
        for (at, joint) in skin.joints.iter().enumerate() {
            let own =
                stored.as_ref().map(|all| item(all, at, "inverse bind matrix")).transpose()?;
            let lifted = Affine3A::from_scale(Vec3::splat(lifted_scales[joint.value()]));
            let matrix = lifted * own.map_or(Affine3A::IDENTITY, tree::affine);
            matrices.push(Mat4::from(matrix).to_cols_array());
        }
        let matrices = self.copy.accessor(F32, &matrices);
        self.copy.add("skins", json!({"joints": joints, "inverseBindMatrices": matrices}));
        Ok(())
    }

    fn meshes(&mut self) -> Result<()> {
        let Contents { source, tree, skins, .. } = *self.contents;
        let mut written = BTreeMap::new();
        for &at in &tree.shown {
            let node = &source.root.nodes[at];
            let Some(index) = node.mesh else { continue };
            // Shape keys and their weights belong to the mesh, so such a mesh is not shared.
            let owner = (!mesh::morph_weights(source, at).is_empty()).then_some(at);
            let skin = node.skin.and_then(|skin| skins.iter().position(|it| *it == skin.value()));
            let key = (index.value(), skin, owner);
            let mesh = match written.get(&key) {
                Some(mesh) => *mesh,
                None => {
                    let mesh = self.mesh(at, index.value(), skin.is_some());
                    mesh.with_context(|| format!("the mesh of {:?}", tree.names[at]))?
                }
            };
            written.insert(key, mesh);
            if let Some(mesh) = mesh {
                self.place_mesh(at, mesh, skin)?;
            }
        }
        Ok(())
    }

    /// Gives the mesh to the node, or to a new child for each of the node's instances.
    fn place_mesh(&mut self, at: usize, mesh: usize, skin: Option<usize>) -> Result<()> {
        let place = self.places[at];
        let placements = tree::placements(self.contents.source, at, Affine3A::IDENTITY)?;
        if skin.is_some() || placements == [Affine3A::IDENTITY] {
            let node = &mut self.copy.json["nodes"][place];
            node["mesh"] = mesh.into();
            if let Some(skin) = skin {
                node["skin"] = skin.into();
            }
            return Ok(());
        }
        for placement in placements {
            let name = &self.copy.json["nodes"][place]["name"];
            let matrix = Mat4::from(placement).to_cols_array();
            let child = json!({"name": name, "mesh": mesh, "matrix": matrix});
            let child = self.copy.add("nodes", child);
            push(&mut self.copy.json["nodes"][place]["children"], child.into());
        }
        Ok(())
    }

    /// Returns its index, or `None` if it has no triangles.
    fn mesh(&mut self, node: usize, index: usize, is_skinned: bool) -> Result<Option<usize>> {
        let Contents { source, tree, .. } = *self.contents;
        let mesh = &source.root.meshes[index];
        let weights = mesh::morph_weights(source, node);
        let mut primitives = Vec::new();
        for primitive in &mesh.primitives {
            let Some((mut entry, count)) = self.primitive(primitive, node)? else { continue };
            if is_skinned {
                self.skin_weights(primitive, count, &mut entry["attributes"])?;
            }
            for at in 0..weights.len() {
                let target = primitive.targets.iter().flatten().nth(at);
                let mut moves = mesh::attribute(source, target.and_then(|it| it.positions), count)?;
                moves.resize(count, [0.0; 3]);
                push(&mut entry["targets"], json!({"POSITION": self.copy.accessor(F32, &moves)}));
            }
            primitives.push(entry);
        }
        if primitives.is_empty() {
            return Ok(None);
        }
        let name = mesh.name.as_ref().unwrap_or(&tree.names[node]).replace('\0', "");
        let properties = extras::of_data(source, "meshes", index);
        let mut entry = json!({"name": name, "primitives": primitives, "extras": properties});
        if !weights.is_empty() {
            let given = mesh.extras.as_ref().and_then(|raw| serde_json::from_str(raw.get()).ok());
            let given: Value = given.unwrap_or_default();
            let name = |at: usize| match given["targetNames"][at].as_str() {
                Some(name) => name.replace('\0', ""),
                None => format!("target {at}"),
            };
            let names: Vec<_> = (0..weights.len()).map(name).collect();
            entry["extras"]["targetNames"] = names.into();
            entry["extras"]["gltf_index"] = node.into();
            entry["weights"] = weights.into();
        }
        Ok(Some(self.copy.add("meshes", entry)))
    }

    /// Its entry, with every layer that its material reads, and how many vertices it has.
    fn primitive(&mut self, primitive: &Primitive, node: usize) -> Result<Option<(Value, usize)>> {
        let Contents { source, slots, materials, .. } = *self.contents;
        let vertices = mesh::vertices(source, primitive, node, &[])?;
        let triangles = mesh::triangles(source, primitive, vertices.len())?;
        if triangles.is_empty() {
            return Ok(None);
        }
        let material = primitive.material.map(|index| index.value());
        let slot = slots.iter().position(|slot| slot.material == material);
        let slot = slot.context("it has a material that the prefab lacks")?;
        let copy = &mut self.copy;
        let each = || vertices.iter();
        let mut attributes = json!({"POSITION": copy.floats(each().map(|it| it.position.into()))});
        if mesh::has(primitive, Semantic::Normals) {
            let normals = each().map(|it| it.normal.normalize_or_zero().to_array());
            attributes["NORMAL"] = copy.floats(normals).into();
        }
        if slots[slot].coloured {
            attributes["COLOR_0"] = copy.floats(each().map(|it| it.colour)).into();
        }
        let last = (0..UV_SETS).rfind(|set| mesh::has(primitive, Semantic::TexCoords(*set as u32)));
        for set in 0..last.map_or(0, |last| last + 1).max(materials[slot].uv_sets()) {
            attributes[format!("TEXCOORD_{set}")] =
                copy.floats(each().map(|it| it.uvs[set])).into();
        }
        let corners: Vec<_> = triangles.as_flattened().iter().map(|at| [*at as u32]).collect();
        let indices = copy.accessor(U32, &corners);
        let entry = json!({"attributes": attributes, "indices": indices, "material": slot});
        Ok(Some((entry, vertices.len())))
    }

    /// [`mesh::Mesh::read`] has checked each joint that has a weight.
    fn skin_weights(&mut self, primitive: &Primitive, count: usize, to: &mut Value) -> Result<()> {
        let source = self.contents.source;
        ensure!(mesh::has(primitive, Semantic::Joints(0)), "it has a skin, but no joints");
        for set in (0..).take_while(|set| mesh::has(primitive, Semantic::Joints(*set))) {
            let read = |name| mesh::attribute::<4>(source, mesh::find(primitive, name), count);
            let mut weights = read(Semantic::Weights(set))?;
            weights.resize(count, [0.0; 4]);
            let mut joints = Vec::new();
            for (indices, weights) in read(Semantic::Joints(set))?.iter().zip(&mut weights) {
                *weights = weights.map(|weight| weight.max(0.0));
                let joint = |at: usize| if weights[at] > 0.0 { indices[at] as u16 } else { 0 };
                joints.push([0, 1, 2, 3].map(joint));
            }
            to[format!("JOINTS_{set}")] = self.copy.accessor(U16, &joints).into();
            to[format!("WEIGHTS_{set}")] = self.copy.accessor(F32, &weights).into();
        }
        Ok(())
    }

    fn animation(&mut self, animation: &Animation) {
        let mut entry = json!({"name": animation.name, "samplers": [], "channels": []});
        for track in &animation.tracks {
            let sampler = push(&mut entry["samplers"], self.sampler(track));
            let target = json!({"node": self.places[track.node], "path": track.property});
            push(&mut entry["channels"], json!({"sampler": sampler, "target": target}));
        }
        self.copy.add("animations", entry);
    }

    fn sampler(&mut self, track: &Track) -> Value {
        let Self { contents, copy, .. } = self;
        let node = track.node;
        let values = track.keys.iter().map(|key| key.value.as_slice());
        let output = match track.property {
            Property::Translation => {
                copy.floats(values.map(|it| contents.translation(node, Vec3::from_slice(it))))
            }
            Property::Scale => {
                copy.floats(values.map(|it| contents.scale(node, Vec3::from_slice(it))))
            }
            Property::Rotation => copy.floats(values.map(|it| [it[0], it[1], it[2], it[3]])),
            Property::Weights => copy.floats(values.flatten().map(|weight| [*weight])),
        };
        let input = copy.floats(track.keys.iter().map(|key| [key.time]));
        let interpolation = if track.is_stepped { "STEP" } else { "LINEAR" };
        json!({"input": input, "output": output, "interpolation": interpolation})
    }
}

/// Appends to a list, which it makes if there is none, and returns the index.
fn push(list: &mut Value, entry: Value) -> usize {
    let mut entries = match list.take() {
        Value::Array(entries) => entries,
        _ => Vec::new(),
    };
    let at = entries.len();
    entries.push(entry);
    *list = entries.into();
    at
}
