//! What the extractor reports of a scene: typed facts, and the flat buffers that they refer to.
//!
//! No rule runs here. [`Facts::new`] only checks that every index is in range, so that the rules
//! can index freely.

pub(crate) mod audio;
pub(crate) mod constraints;
pub(crate) mod curves;
pub(crate) mod early;
#[doc(hidden)]
pub mod edit;
mod geometry;
mod memo;
pub(crate) mod motion;
mod nodes;
pub(crate) mod shading;
pub(crate) mod supplement;

use std::collections::BTreeMap;
use std::ops::Deref;

use glam::{Affine3A, Vec3};
use memo::Memo;
use serde::Deserialize;

pub use crate::value::{Setting, Value};
pub use geometry::{Attribute, Geometry, GeometryFacts, Layer};
pub use nodes::{Node, Socket, Tree};
use supplement::{Supplement, Supplemented};

/// A flat buffer, owned or borrowed from Python. It must be 4-byte aligned.
pub type Buffer = Box<dyn AsRef<[u8]> + Send + Sync>;
/// An index into the buffers.
pub type BufferId = usize;
/// An index into [`Report::settings`].
pub type SettingsId = usize;

#[derive(Debug, thiserror::Error)]
#[error("the extractor's report is not valid: {0}")]
pub struct InvalidFacts(String);

#[derive(Deserialize, Default, Debug)]
#[serde(default)]
pub struct Report {
    /// Empty for a file that has never been saved.
    pub path: String,
    /// Every outside file that the scene refers to, rendered or not.
    pub files: Vec<String>,
    pub libraries: Vec<Library>,
    /// The linked datablocks that the render needs and that their libraries did not supply.
    pub missing: Vec<Missing>,
    pub settings: Vec<Vec<Setting>>,
    pub scene: Scene,
    pub world: Option<Shaded>,
    /// A Radiance HDR image of the World, if that is more than one colour.
    pub sky: Option<BufferId>,
    /// An image of a lattice of colours after the view transform, unless that is Standard.
    pub view_table: Option<BufferId>,
    pub objects: Vec<Object>,
    /// Objects with custom properties, and rigid bodies, that the render leaves out.
    pub unrendered: Vec<Block>,
    pub lights: Vec<Light>,
    pub materials: Vec<Shaded>,
    pub trees: Vec<Tree>,
    pub images: Vec<Image>,
    /// The number of triangles in distinct meshes. Past its limit, the extractor only counts them.
    pub triangle_count: usize,
    /// The number of placements. Past its limit, the extractor only counts them.
    pub placement_count: usize,
    pub geometries: Vec<GeometryFacts>,
    pub parts: Vec<Part>,
    /// For each placement, its part and its outermost instancer or -1, as two `i32`.
    pub placements: BufferId,
    /// For each placement, a [`schemas::Transform`].
    pub transforms: BufferId,
    /// By placement, for instanced objects that a `hulken_*` link may start or end at: the
    /// instance's id at each level of nesting, innermost first (Blender's `persistent_id`).
    pub scopes: BTreeMap<usize, Vec<i32>>,
}

/// What every datablock has.
#[derive(Deserialize, Default, Debug)]
#[serde(default)]
pub struct Block {
    pub name: String,
    pub library: Option<usize>,
    pub properties: BTreeMap<String, Value>,
    pub animated: bool,
    /// Whether it is in the rigid body world. Given only for an object that is not rendered.
    pub is_body: bool,
    pub settings: SettingsId,
}

#[derive(Deserialize, Debug)]
pub struct Library {
    /// As Blender holds it: relative to the scene's file, if it is relative.
    pub path: String,
    pub missing: bool,
    pub packed: bool,
}

#[derive(Deserialize, Debug)]
pub struct Missing {
    pub kind: String,
    pub name: String,
    /// A [`Library::path`].
    pub library: String,
}

#[derive(Deserialize, Default, Debug)]
#[serde(default)]
pub struct Scene {
    #[serde(flatten)]
    pub block: Block,
    pub working_space: String,
    /// The view layers that are enabled for rendering. Only the first was extracted.
    pub view_layers: Vec<String>,
    pub view_layer: SettingsId,
    pub collections: Vec<Block>,
    /// Instanced collections, and those inside them, that have custom properties.
    pub prefabs: Vec<Block>,
    pub rigid_body_world: Option<SettingsId>,
    pub cache_baked: bool,
    /// Objects that have a rigid body constraint.
    pub constraints: Vec<String>,
    /// The kinds of the nodes that feed the compositor's output.
    pub compositor: Vec<String>,
    /// The kinds of the sequencer's strips.
    pub strips: Vec<String>,
    /// For a model: its mesh objects that the render leaves out.
    pub hidden_meshes: Vec<String>,
}

/// A material or a World.
#[derive(Deserialize, Default, Debug)]
pub struct Shaded {
    #[serde(flatten)]
    pub block: Block,
    pub tree: Option<usize>,
}

#[derive(Deserialize, Default, Debug)]
#[serde(default)]
pub struct Object {
    #[serde(flatten)]
    pub block: Block,
    /// Blender's name for its type, such as `MESH`.
    pub kind: String,
    /// Its mesh or other data, if that has custom properties.
    pub data: Option<Block>,
    pub light: Option<usize>,
    /// The nearest of its ancestors that is in the render.
    pub parent: Option<usize>,
    /// The images that its modifiers read.
    pub shaping_images: Vec<usize>,
    pub rigid_body: Option<RigidBody>,
    pub force_field: bool,
    /// Its particle systems that render as hair.
    pub strands: Vec<String>,
    /// For a model: the bones, if this is an armature.
    pub bones: Vec<Bone>,
    /// For a model: the object of each Armature modifier, if that object is rendered.
    pub armatures: Vec<Option<usize>>,
    /// For a model: the names of the vertex groups.
    pub vertex_groups: Vec<String>,
}

/// A bone in its current pose, in world space.
#[derive(Deserialize, Debug)]
pub struct Bone {
    pub name: String,
    pub parent: Option<usize>,
    pub head: [f32; 3],
    pub tail: [f32; 3],
    pub properties: BTreeMap<String, Value>,
}

#[derive(Deserialize, Debug)]
pub struct RigidBody {
    pub settings: SettingsId,
    pub in_world: bool,
    pub parent: Option<String>,
    pub modifiers: Vec<String>,
}

#[derive(Deserialize, Debug)]
pub struct Light {
    #[serde(flatten)]
    pub block: Block,
    pub temperature_colour: [f32; 3],
}

#[derive(Deserialize, Default, Debug)]
#[serde(default)]
pub struct Image {
    #[serde(flatten)]
    pub block: Block,
    /// The stored path. A relative one is relative to the image's own library.
    pub path: String,
    /// Painted on since it was saved.
    pub unsaved: bool,
    pub is_data: bool,
    pub packed: Option<BufferId>,
    pub generated: Option<Generated>,
}

#[derive(Deserialize, Debug)]
pub struct Generated {
    pub size: [u32; 2],
    /// RGBA floats in the image's own colour space, bottom row first.
    pub pixels: BufferId,
}

/// One thing that an object adds to the render, shared by all of its placements.
#[derive(Deserialize, Default, Debug)]
pub struct Part {
    pub object: usize,
    /// The part's own type, which may not be the object's: a curve object's surface is a `MESH`.
    pub kind: String,
    /// False for an object that only places instances.
    pub shown: bool,
    pub instanced: bool,
    pub geometry: Option<usize>,
    /// The material in each slot.
    pub materials: Vec<Option<usize>>,
}

/// One instance of a part in the world.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub index: usize,
    pub instancer: Option<usize>,
    pub transform: Affine3A,
}

/// A report whose indices have all been validated. It dereferences to the report.
pub struct Facts {
    report: Report,
    pub(crate) supplement: Supplement,
    buffers: Vec<Buffer>,
    /// Hashes of bulk data, each by a hash of where that is among the facts.
    pub(crate) digests: Memo<schemas::Hash, schemas::Hash>,
    /// By geometry.
    pub(crate) reaches: Memo<usize, Option<Vec3>>,
    /// What rules have worked out at some cost.
    pub(crate) answers: memo::Answers,
    added: edit::Added,
}

impl Deref for Facts {
    type Target = Report;

    fn deref(&self) -> &Report {
        &self.report
    }
}

impl Facts {
    pub fn from_json(json: &[u8], buffers: Vec<Buffer>) -> Result<Self, InvalidFacts> {
        let invalid = |error: serde_json::Error| InvalidFacts(error.to_string());
        let (report, rest) =
            rayon::join(|| serde_json::from_slice(json), || serde_json::from_slice(json));
        let Supplemented { supplement } = rest.map_err(invalid)?;
        Self::supplemented(report.map_err(invalid)?, supplement, buffers)
    }

    pub fn new(report: Report, buffers: Vec<Buffer>) -> Result<Self, InvalidFacts> {
        Self::supplemented(report, Supplement::default(), buffers)
    }

    pub(crate) fn supplemented(
        report: Report,
        supplement: Supplement,
        buffers: Vec<Buffer>,
    ) -> Result<Self, InvalidFacts> {
        let facts = Self {
            report,
            supplement,
            buffers,
            digests: Memo::default(),
            reaches: Memo::default(),
            answers: Memo::default(),
            added: edit::Added::default(),
        };
        facts.check()?;
        facts.supplement.check(&facts)?;
        Ok(facts)
    }

    pub fn bytes(&self, buffer: BufferId) -> &[u8] {
        (*self.buffers[buffer]).as_ref()
    }

    pub fn geometry(&self, index: usize) -> Geometry<'_> {
        self.geometries[index].view(self).expect("checked on the way in")
    }

    /// An object's parent, that one's, and so on.
    pub fn ancestors(&self, object: usize) -> impl Iterator<Item = usize> + Clone {
        let parent = |at: &usize| self.objects[*at].parent;
        std::iter::successors(parent(&object), parent).take(self.objects.len())
    }

    /// The materials that some face uses, leaving out those that only occupy a slot.
    pub fn drawn_materials(&self) -> impl Iterator<Item = &Shaded> {
        let mut drawn = vec![false; self.materials.len()];
        for part in &self.parts {
            let used = part.geometry.map(|at| self.geometry(at).used_slots(part.materials.len()));
            for (material, used) in part.materials.iter().zip(used.unwrap_or_default()) {
                if let Some(at) = &material {
                    drawn[*at] |= used;
                }
            }
        }
        self.materials.iter().zip(drawn).filter_map(|(material, drawn)| drawn.then_some(material))
    }

    /// The placements of each part.
    pub fn placements(&self) -> Vec<Vec<Placement>> {
        let (placed, transforms) = self.placement_arrays().expect("checked on the way in");
        let mut by_part = vec![Vec::new(); self.parts.len()];
        for (index, (&[part, instancer], transform)) in placed.iter().zip(transforms).enumerate() {
            let transform = Affine3A::from_cols_array(transform);
            let instancer = usize::try_from(instancer).ok();
            by_part[part as usize].push(Placement { index, instancer, transform });
        }
        by_part
    }

    pub(crate) fn array<T: bytemuck::Pod>(&self, buffer: BufferId) -> Result<&[T], InvalidFacts> {
        within([buffer], self.buffers.len(), "buffer")?;
        match self.bytes(buffer) {
            [] => Ok(&[]),
            bytes => bytemuck::try_cast_slice(bytes)
                .map_err(|_| InvalidFacts(format!("buffer {buffer} has the wrong layout"))),
        }
    }

    fn placement_arrays(&self) -> Result<(&[[i32; 2]], &[schemas::Transform]), InvalidFacts> {
        Ok((self.array(self.placements)?, self.array(self.transforms)?))
    }

    fn check(&self) -> Result<(), InvalidFacts> {
        let Report { scene, objects, images, parts, .. } = &self.report;
        let shaded = || self.materials.iter().chain(&self.world);
        let blocks = || {
            (objects.iter().flat_map(|object| object.data.iter().chain([&object.block])))
                .chain(shaded().map(|each| &each.block))
                .chain(self.lights.iter().map(|light| &light.block))
                .chain(images.iter().map(|image| &image.block))
                .chain(scene.collections.iter().chain(&scene.prefabs))
                .chain(self.unrendered.iter().chain([&scene.block]))
        };
        let bodies = objects.iter().filter_map(|object| object.rigid_body.as_ref());
        let settings = (blocks().map(|block| block.settings))
            .chain(bodies.map(|body| body.settings))
            .chain(scene.rigid_body_world.into_iter().chain([scene.view_layer]));
        within(settings, self.settings.len(), "list of settings")?;
        within(blocks().filter_map(|block| block.library), self.libraries.len(), "library")?;
        let links = blocks().flat_map(|block| block.properties.values().filter_map(Value::object));
        within(links.chain(parts.iter().map(|part| part.object)), objects.len(), "object")?;
        within(objects.iter().filter_map(|object| object.light), self.lights.len(), "light")?;
        within(objects.iter().filter_map(|object| object.parent), objects.len(), "parent")?;
        let shaping = objects.iter().flat_map(|object| object.shaping_images.iter().copied());
        within(shaping, images.len(), "image")?;
        within(shaded().filter_map(|each| each.tree), self.trees.len(), "node tree")?;
        within(parts.iter().filter_map(|part| part.geometry), self.geometries.len(), "geometry")?;
        let slots = parts.iter().flat_map(|part| part.materials.iter().flatten().copied());
        within(slots, self.materials.len(), "material")?;
        let files = images.iter().filter_map(|image| image.packed).chain(self.sky);
        within(files.chain(self.view_table), self.buffers.len(), "buffer")?;
        for Generated { size, pixels } in images.iter().filter_map(|image| image.generated.as_ref())
        {
            let count = self.array::<[f32; 4]>(*pixels)?.len() as u64;
            require(count == u64::from(size[0]) * u64::from(size[1]), "an image's size")?;
        }
        for Object { bones, .. } in objects {
            within(bones.iter().filter_map(|bone| bone.parent), bones.len(), "bone")?;
        }
        let (placed, transforms) = self.placement_arrays()?;
        require(placed.len() == transforms.len(), "the number of transforms")?;
        within(placed.iter().map(|[part, _]| *part as usize), parts.len(), "part")?;
        let instancers = placed.iter().filter_map(|[_, by]| usize::try_from(*by).ok());
        within(instancers, objects.len(), "instancer")?;
        self.trees.iter().try_for_each(|tree| tree.check(self))?;
        self.geometries.iter().try_for_each(|geometry| geometry.view(self)?.check())
    }
}

fn require(holds: bool, what: &str) -> Result<(), InvalidFacts> {
    if holds { Ok(()) } else { Err(InvalidFacts(format!("{what} is wrong"))) }
}

fn within(
    all: impl IntoIterator<Item = usize>,
    count: usize,
    what: &str,
) -> Result<(), InvalidFacts> {
    match all.into_iter().max() {
        Some(most) if most >= count => Err(InvalidFacts(format!("there is no {what} {most}"))),
        _ => Ok(()),
    }
}
