//! Joins what the scene draws into one mesh, in the pose that the file stores.

use std::collections::HashSet;

use anyhow::{Context, Result, bail, ensure};
use glam::{Affine3A, Mat3A, Vec3, Vec3A};
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Accessor, Index, Node};
use schemas::dummy::PARTS;
use schemas::world::MAX_DISTANCE;

use super::accessor::{self, floats};
use super::source::{Source, item};
use super::tree::{self, TO_BLENDER, Tree};
use crate::rules::limits::MAX_TRIANGLES;

/// The most UV sets: with a vertex colour, as many attributes as one material can read.
pub const UV_SETS: usize = 4;

#[derive(Clone, Debug)]
pub struct Vertex {
    pub position: Vec3,
    /// Zero where the faces are flat.
    pub normal: Vec3,
    pub colour: [f32; 4],
    /// As glTF has them, with V downward.
    pub uvs: [[f32; 2]; UV_SETS],
    /// The node whose mesh it is from.
    pub node: usize,
    /// Skin weights: node indices, with weights that sum to 1. Empty unless the vertex is skinned.
    pub weights: Vec<(usize, f32)>,
}

/// A material slot: one of the model's materials, or no material.
#[derive(Clone, Copy)]
pub struct Slot {
    pub material: Option<usize>,
    pub coloured: bool,
}

#[derive(Default)]
pub struct Mesh {
    pub vertices: Vec<Vertex>,
    /// Three vertices and a slot.
    pub triangles: Vec<[u32; 4]>,
    pub slots: Vec<Slot>,
    pub uv_sets: usize,
}

impl Vertex {
    /// The weight of each part. Valid only after fitting to the dummy's template.
    pub fn shares(&self) -> [f32; PARTS.len()] {
        let mut shares = [0.0; PARTS.len()];
        for (part, share) in &self.weights {
            shares[*part] += share;
        }
        shares
    }

    pub fn transform(&mut self, by: Affine3A) {
        // Normals use the cofactor matrix, which unlike the inverse exists even when singular.
        let Mat3A { x_axis: x, y_axis: y, z_axis: z } = by.matrix3;
        let normal =
            Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y)) * Vec3A::from(self.normal);
        self.normal = (normal * by.matrix3.determinant().signum()).normalize_or_zero().into();
        self.position = by.transform_point3(self.position);
    }
}

/// The weighted sum of the transforms, as in linear blend skinning.
pub fn blend(shares: impl IntoIterator<Item = (Affine3A, f32)>) -> Affine3A {
    shares.into_iter().fold(Affine3A::ZERO, |sum, (each, share)| Affine3A {
        matrix3: sum.matrix3 + each.matrix3 * share,
        translation: sum.translation + each.translation * share,
    })
}

impl Mesh {
    pub fn read(source: &Source, tree: &Tree) -> Result<Self> {
        let claimed = tree.shown.iter().map(|node| claimed_triangles(source, *node));
        let claimed = claimed.fold(0, u64::saturating_add);
        ensure!(
            claimed <= MAX_TRIANGLES as u64,
            "it has {claimed} triangles, and the most is {MAX_TRIANGLES}"
        );
        let mut mesh = Self::default();
        for &node in &tree.shown {
            let added =
                mesh.add_node(source, tree, node, tree.transforms[node], Affine3A::IDENTITY);
            added.with_context(|| format!("the mesh of {:?}", tree.names[node]))?;
        }
        ensure!(
            mesh.vertices.iter().all(|each| each.position.length() <= MAX_DISTANCE),
            "it reaches further than {MAX_DISTANCE} m from its origin"
        );
        Ok(mesh)
    }

    /// One node's mesh, in the space of the Blender object that the node becomes.
    pub fn of_node(source: &Source, tree: &Tree, node: usize) -> Result<Self> {
        let frame = Affine3A::from_mat3(TO_BLENDER);
        let mut mesh = Self::default();
        mesh.add_node(source, tree, node, frame, frame * tree.transforms[node].inverse())?;
        ensure!(
            mesh.vertices.iter().all(|each| each.position.is_finite()),
            "its node {:?} is scaled to nothing",
            tree.names[node]
        );
        Ok(mesh)
    }

    pub fn ensure_area(&self) -> Result<()> {
        ensure!(!self.triangles.is_empty(), "its scene has no triangles");
        let has_area = |[a, b, c, _]: &[u32; 4]| {
            let [a, b, c] = [a, b, c].map(|at| self.vertices[*at as usize].position);
            (b - a).cross(c - a) != Vec3::ZERO
        };
        ensure!(self.triangles.iter().any(has_area), "none of its triangles has any area");
        Ok(())
    }

    /// The centre of the bounds, or the origin if it has no vertices.
    pub fn centre(&self) -> Vec3 {
        if self.vertices.is_empty() {
            return Vec3::ZERO;
        }
        let bounds = schemas::Bounds::of(self.vertices.iter().map(|each| each.position));
        Vec3::from(bounds.min).midpoint(bounds.max.into())
    }

    pub fn translate(&mut self, by: Vec3) {
        for vertex in &mut self.vertices {
            vertex.position += by;
        }
    }

    /// Removes the vertices and triangles of the nodes for which `is_removed` is true.
    pub fn remove(&mut self, is_removed: impl Fn(usize) -> bool) {
        let mut places = Vec::new();
        let mut count = 0;
        self.vertices.retain(|vertex| {
            let kept = !is_removed(vertex.node);
            places.push(kept.then_some(count));
            count += u32::from(kept);
            kept
        });
        let moved = |[a, b, c, slot]: &[u32; 4]| {
            let [a, b, c] = [a, b, c].map(|at| places[*at as usize]);
            Some([a?, b?, c?, *slot])
        };
        self.triangles = self.triangles.iter().filter_map(moved).collect();
    }

    pub fn drop_unused_slots(&mut self) {
        let all = std::mem::take(&mut self.slots);
        let mut places = vec![None; all.len()];
        for [.., slot] in &mut self.triangles {
            let old = *slot as usize;
            *slot = *places[old].get_or_insert_with(|| {
                self.slots.push(all[old]);
                self.slots.len() as u32 - 1
            });
        }
    }

    /// `frame` maps the node's space to this mesh's space, and `from_scene` maps the scene's to it.
    fn add_node(
        &mut self,
        source: &Source,
        tree: &Tree,
        at: usize,
        frame: Affine3A,
        from_scene: Affine3A,
    ) -> Result<()> {
        let node = &source.root.nodes[at];
        let Some(index) = node.mesh else { return Ok(()) };
        let mesh = item(&source.root.meshes, index.value(), "mesh")?;
        let morphs = morph_weights(source, at);
        let joints = node.skin.map(|skin| joints(source, tree, skin.value())).transpose()?;
        let placements = tree::placements(source, at, frame)?;
        for primitive in &mesh.primitives {
            let mut vertices = vertices(source, primitive, at, &morphs)?;
            let mut triangles = triangles(source, primitive, vertices.len())?;
            if triangles.is_empty() {
                continue;
            }
            let slot = self.slot(primitive);
            let sets = (0..UV_SETS).filter(|set| has(primitive, Semantic::TexCoords(*set as u32)));
            self.uv_sets = sets.map(|set| set + 1).fold(self.uv_sets, usize::max);
            let skin = joints.as_ref().filter(|_| has(primitive, Semantic::Joints(0)));
            if let Some(joints) = skin {
                // A skinned mesh is placed by its joints alone, whatever its node's transform.
                let mirrored = pose(source, primitive, joints, &mut vertices)?;
                for triangle in triangles.iter_mut().filter(|each| mirrored[each[0]]) {
                    triangle.swap(1, 2);
                }
            }
            let placements = if skin.is_some() { &[from_scene][..] } else { &placements };
            for placement in placements {
                self.add(&vertices, &triangles, *placement, slot);
            }
        }
        Ok(())
    }

    fn slot(&mut self, primitive: &Primitive) -> u32 {
        let material = primitive.material.map(|index| index.value());
        let at =
            self.slots.iter().position(|slot| slot.material == material).unwrap_or_else(|| {
                self.slots.push(Slot { material, coloured: false });
                self.slots.len() - 1
            });
        self.slots[at].coloured |= has(primitive, Semantic::Colors(0));
        at as u32
    }

    /// Only the vertices that a triangle uses are kept.
    fn add(&mut self, vertices: &[Vertex], triangles: &[[usize; 3]], by: Affine3A, slot: u32) {
        let mut places = vec![None; vertices.len()];
        let mut seen = HashSet::new();
        let mirrored = by.matrix3.determinant() < 0.0;
        for triangle in triangles {
            let mut sorted = *triangle;
            sorted.sort_unstable();
            // Blender allows no face to repeat a vertex or another face, so those get copies.
            let shares = sorted[0] != sorted[1] && sorted[1] != sorted[2] && seen.insert(sorted);
            let [a, b, c] = triangle.map(|at| {
                let mut copy = || {
                    let mut vertex = vertices[at].clone();
                    vertex.transform(by);
                    self.vertices.push(vertex);
                    self.vertices.len() as u32 - 1
                };
                if shares { *places[at].get_or_insert_with(copy) } else { copy() }
            });
            self.triangles.push(if mirrored { [a, c, b, slot] } else { [a, b, c, slot] });
        }
    }
}

/// A node's triangle count from the accessors' counts alone, so that a model that is too large is
/// refused before it is read.
fn claimed_triangles(source: &Source, node: usize) -> u64 {
    let root = &source.root;
    let mesh = root.nodes[node].mesh.and_then(|index| root.meshes.get(index.value()));
    let each = mesh.into_iter().flat_map(|mesh| &mesh.primitives).filter_map(|primitive| {
        let corners = primitive.indices.or(find(primitive, Semantic::Positions))?;
        let count = root.accessors.get(corners.value())?.count.0;
        Some(if primitive.mode == Valid(Mode::Triangles) { count / 3 } else { count })
    });
    let placements = tree::placements(source, node, Affine3A::IDENTITY);
    let placements = placements.map_or(0, |all| all.len() as u64);
    each.fold(0, u64::saturating_add).saturating_mul(placements)
}

/// The weight that a node stores for each morph target of its mesh.
pub fn morph_weights(source: &Source, node: usize) -> Vec<f32> {
    let node = &source.root.nodes[node];
    let Some(mesh) = node.mesh.and_then(|index| source.root.meshes.get(index.value())) else {
        return Vec::new();
    };
    let counts = mesh.primitives.iter().map(|each| each.targets.as_ref().map_or(0, Vec::len));
    let mut weights = node.weights.clone().or_else(|| mesh.weights.clone()).unwrap_or_default();
    weights.resize(counts.max().unwrap_or(0), 0.0);
    weights
}

pub fn has(primitive: &Primitive, name: Semantic) -> bool {
    find(primitive, name).is_some()
}

pub fn find(primitive: &Primitive, name: Semantic) -> Option<Index<Accessor>> {
    primitive.attributes.get(&Valid(name)).copied()
}

/// One element for each of `count` vertices, or none if there is no accessor.
pub fn attribute<const N: usize>(
    source: &Source,
    index: Option<Index<Accessor>>,
    count: usize,
) -> Result<Vec<[f32; N]>> {
    let Some(index) = index else { return Ok(Vec::new()) };
    let elements = floats(source, index)?;
    let at = index.value();
    let found = elements.len();
    ensure!(found == count, "accessor {at} has {found} elements for {count} vertices");
    Ok(elements)
}

pub fn vertices(
    source: &Source,
    primitive: &Primitive,
    node: usize,
    morphs: &[f32],
) -> Result<Vec<Vertex>> {
    let Some(positions) = find(primitive, Semantic::Positions) else { return Ok(Vec::new()) };
    let positions = floats::<3>(source, positions)?;
    let count = positions.len();
    let normals = attribute(source, find(primitive, Semantic::Normals), count)?;
    let colours = attribute(source, find(primitive, Semantic::Colors(0)), count)?;
    let uv_set = |set| attribute(source, find(primitive, Semantic::TexCoords(set as u32)), count);
    let uvs = (0..UV_SETS).map(uv_set).collect::<Result<Vec<_>>>()?;
    let vertex = |at: usize| Vertex {
        position: positions[at].into(),
        normal: normals.get(at).copied().map_or(Vec3::ZERO, Vec3::from),
        colour: colours.get(at).copied().unwrap_or([1.0; 4]),
        uvs: std::array::from_fn(|set| uvs[set].get(at).copied().unwrap_or_default()),
        node,
        weights: Vec::new(),
    };
    let mut vertices: Vec<_> = (0..count).map(vertex).collect();
    for (target, weight) in primitive.targets.iter().flatten().zip(morphs) {
        for (vertex, by) in vertices.iter_mut().zip(attribute(source, target.positions, count)?) {
            vertex.position += Vec3::from(by) * *weight;
        }
        let turns = attribute(source, target.normals.filter(|_| !normals.is_empty()), count)?;
        for (vertex, by) in vertices.iter_mut().zip(turns) {
            vertex.normal += Vec3::from(by) * *weight;
        }
    }
    Ok(vertices)
}

pub fn triangles(source: &Source, primitive: &Primitive, count: usize) -> Result<Vec<[usize; 3]>> {
    let indices = match primitive.indices {
        Some(index) if count > 0 => accessor::indices(source, index)?,
        _ => (0..count).collect(),
    };
    if let Some(index) = indices.iter().find(|index| **index >= count) {
        bail!("it uses vertex {index}, but has only {count}");
    }
    let steps = 0..indices.len().saturating_sub(2);
    // Strips are joined by degenerate triangles, which repeat a vertex.
    let is_real = |[a, b, c]: &[usize; 3]| a != b && b != c && a != c;
    Ok(match primitive.mode {
        Valid(Mode::Triangles) => {
            let (triangles, rest) = indices.as_chunks();
            ensure!(rest.is_empty(), "its {} corners do not make whole triangles", indices.len());
            triangles.to_vec()
        }
        Valid(Mode::TriangleStrip) => steps
            .map(|at| [at, at + 1 + at % 2, at + 2 - at % 2].map(|at| indices[at]))
            .filter(is_real)
            .collect(),
        Valid(Mode::TriangleFan) => {
            steps.map(|at| [at + 1, at + 2, 0].map(|at| indices[at])).filter(is_real).collect()
        }
        Valid(_) => {
            source.warn("its points and lines are left out");
            Vec::new()
        }
        _ => bail!("its mode is unknown"),
    })
}

/// Each joint's node and skinning matrix.
pub fn joints(source: &Source, tree: &Tree, skin: usize) -> Result<Vec<(usize, Affine3A)>> {
    let skin = item(&source.root.skins, skin, "skin")?;
    let unbind = skin.inverse_bind_matrices.map(|index| floats::<16>(source, index)).transpose()?;
    let joint = |(at, node): (usize, &Index<Node>)| {
        let own = unbind.as_ref().map(|all| item(all, at, "inverse bind matrix")).transpose()?;
        let placed = *item(&tree.transforms, node.value(), "node")?;
        Ok((node.value(), placed * own.map_or(Affine3A::IDENTITY, tree::affine)))
    };
    skin.joints.iter().enumerate().map(joint).collect()
}

/// Skins the vertices, and returns for each whether its transform was a mirroring one.
fn pose(
    source: &Source,
    primitive: &Primitive,
    joints: &[(usize, Affine3A)],
    vertices: &mut [Vertex],
) -> Result<Vec<bool>> {
    let mut held = vec![Vec::new(); vertices.len()];
    for set in (0..).take_while(|set| has(primitive, Semantic::Joints(*set))) {
        let read = |name| attribute::<4>(source, find(primitive, name), vertices.len());
        let indices = read(Semantic::Joints(set))?;
        let weights = read(Semantic::Weights(set))?;
        for (held, (indices, weights)) in held.iter_mut().zip(indices.iter().zip(weights)) {
            for (index, weight) in indices.iter().zip(weights).filter(|(_, weight)| *weight > 0.0) {
                held.push((item(joints, *index as usize, "joint")?, weight));
            }
        }
    }
    let mut mirrored = Vec::new();
    for (vertex, mut held) in vertices.iter_mut().zip(held) {
        if held.is_empty() {
            held.push((item(joints, 0, "joint")?, 1.0));
        }
        let sum: f32 = held.iter().map(|(_, weight)| weight).sum();
        let by = blend(held.iter().map(|((_, by), weight)| (*by, weight / sum)));
        vertex.weights = held.iter().map(|((node, _), weight)| (*node, weight / sum)).collect();
        vertex.transform(by);
        mirrored.push(by.matrix3.determinant() < 0.0);
    }
    Ok(mirrored)
}
