//! An evaluated mesh, read in place from its buffers.

use std::borrow::Cow;

use glam::Vec3;
use serde::Deserialize;

use super::{BufferId, Facts, InvalidFacts, require, within};

#[derive(Deserialize, Default, Debug)]
#[serde(default)]
pub struct GeometryFacts {
    pub positions: BufferId,
    pub corners: BufferId,
    pub triangles: BufferId,
    pub slots: BufferId,
    pub normals: BufferId,
    pub normals_on_vertices: bool,
    pub layers: Vec<LayerFacts>,
    pub render_uv: Option<String>,
    pub render_colour: String,
    pub weights: Option<BufferId>,
}

#[derive(Deserialize, Debug)]
pub struct LayerFacts {
    name: String,
    width: usize,
    on_vertices: bool,
    values: BufferId,
}

/// A vertex attribute that a material reads.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Attribute {
    RenderUv,
    RenderColour,
    Named(String),
}

/// The names of the layers that `bridge/derived_layers.py` adds. A UV map's name follows the second.
const GENERATED: &str = ".hulken_generated";
const TANGENTS: &str = ".hulken_tangents:";

impl Attribute {
    pub(crate) fn generated() -> Self {
        Self::Named(GENERATED.to_owned())
    }

    /// The tangents of a UV map, with each bitangent's sign. An empty name is the render UV map's.
    pub(crate) fn tangents(uv_map: &str) -> Self {
        Self::Named(format!("{TANGENTS}{uv_map}"))
    }

    /// The name that was typed into a node to ask for it, if any.
    pub(crate) fn typed_name(&self) -> Option<&str> {
        let Self::Named(name) = self else { return None };
        let typed = name.strip_prefix(TANGENTS).unwrap_or(name);
        (!typed.is_empty() && typed != GENERATED).then_some(typed)
    }
}

/// One to four floats for each vertex, or for each corner.
#[derive(Clone, Copy)]
pub struct Layer<'a> {
    pub values: &'a [f32],
    pub width: usize,
    pub on_vertices: bool,
}

impl<'a> Layer<'a> {
    /// All of the layer's values, with UVs rounded as `Geometry::read` rounds them.
    pub fn as_read(self) -> Cow<'a, [f32]> {
        match self.width {
            2 => self.values.iter().copied().map(steady).collect(),
            _ => self.values.into(),
        }
    }
}

/// Rounds a UV to 2^-17, which is 1/32 of a texel at 4096. The last bit of the Bevel modifier's
/// UVs differs from one evaluation to the next.
fn steady(uv: f32) -> f32 {
    let shift = 64f32.copysign(uv);
    (uv + shift) - shift
}

pub struct Geometry<'a> {
    pub positions: &'a [Vec3],
    /// The vertex of each corner of each face.
    pub corners: &'a [u32],
    /// Three corners each.
    pub triangles: &'a [[u32; 3]],
    /// Each triangle's material slot. Empty when all are zero.
    pub slots: &'a [i32],
    pub normals: Layer<'a>,
    /// Skin weights, for a model: each is a vertex index, a vertex group index and a weight.
    pub weights: &'a [[f32; 3]],
    layers: Vec<Layer<'a>>,
    facts: &'a GeometryFacts,
}

impl GeometryFacts {
    pub(super) fn view<'a>(&'a self, facts: &'a Facts) -> Result<Geometry<'a>, InvalidFacts> {
        let layer = |values, width, on_vertices| {
            Ok(Layer { values: facts.array(values)?, width, on_vertices })
        };
        let layers =
            self.layers.iter().map(|each| layer(each.values, each.width, each.on_vertices));
        Ok(Geometry {
            positions: facts.array(self.positions)?,
            corners: facts.array(self.corners)?,
            triangles: facts.array(self.triangles)?,
            slots: facts.array(self.slots)?,
            normals: layer(self.normals, 3, self.normals_on_vertices)?,
            layers: layers.collect::<Result<_, _>>()?,
            weights: self.weights.map_or(Ok(&[][..]), |weights| facts.array(weights))?,
            facts: self,
        })
    }
}

impl<'a> Geometry<'a> {
    pub fn layer(&self, attribute: &Attribute) -> Option<Layer<'a>> {
        let name = match attribute {
            Attribute::RenderUv => self.facts.render_uv.as_ref()?,
            Attribute::RenderColour => &self.facts.render_colour,
            Attribute::Named(name) => name,
        };
        self.facts.layers.iter().position(|layer| layer.name == *name).map(|at| self.layers[at])
    }

    pub(crate) fn layer_names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.facts.layers.iter().map(|layer| layer.name.as_str())
    }

    #[inline]
    pub fn vertices_of(&self, triangle: usize) -> [u32; 3] {
        let [a, b, c] = self.triangles[triangle];
        [self.corners[a as usize], self.corners[b as usize], self.corners[c as usize]]
    }

    #[inline]
    pub fn points_of(&self, triangle: usize) -> [Vec3; 3] {
        let [a, b, c] = self.vertices_of(triangle);
        [self.positions[a as usize], self.positions[b as usize], self.positions[c as usize]]
    }

    /// A triangle's material slot, on an object with `count` slots. As in Blender, an index past
    /// the end is clamped to the last.
    #[inline]
    pub fn slot_of(&self, triangle: usize, count: usize) -> usize {
        self.slots.get(triangle).map_or(0, |slot| (*slot.max(&0) as usize).min(count.max(1) - 1))
    }

    /// Which of `count` slots have a triangle.
    pub fn used_slots(&self, count: usize) -> Vec<bool> {
        let mut used = vec![false; count.max(1)];
        for triangle in 0..self.slots.len().max(1).min(self.triangles.len()) {
            used[self.slot_of(triangle, count)] = true;
        }
        used
    }

    /// A layer's value at a corner, padded to four floats as a shader reads it.
    #[inline]
    pub fn read(&self, layer: Layer<'_>, corner: u32) -> [f32; 4] {
        let at = if layer.on_vertices { self.corners[corner as usize] } else { corner } as usize;
        match layer.values[at * layer.width..][..layer.width] {
            [x] => [x, x, x, 1.0],
            [x, y] => [steady(x), steady(y), 0.0, 1.0],
            [x, y, z] => [x, y, z, 1.0],
            [x, y, z, w] => [x, y, z, w],
            _ => unreachable!("checked on the way in"),
        }
    }

    pub(super) fn check(&self) -> Result<(), InvalidFacts> {
        let most = |indices: &[u32]| indices.iter().copied().reduce(u32::max).map(|at| at as usize);
        within(most(self.corners), self.positions.len(), "vertex")?;
        within(most(self.triangles.as_flattened()), self.corners.len(), "corner")?;
        require([0, self.triangles.len()].contains(&self.slots.len()), "the number of slots")?;
        self.layers.iter().chain([&self.normals]).try_for_each(|layer| {
            let count = if layer.on_vertices { self.positions.len() } else { self.corners.len() };
            let whole = (1..=4).contains(&layer.width) && layer.values.len() == count * layer.width;
            require(whole, "the size of an attribute")
        })
    }
}
