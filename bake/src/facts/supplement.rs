//! Facts that [`Report`](super::Report) has no field for, since it is a released type and cannot
//! gain any. They are under the JSON key `supplement`, and a report without that key still bakes.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::audio::Audio;
use super::constraints::Constraints;
use super::curves::NodeCurves;
use super::motion::Motion;
use super::shading::Shading;
use super::{BufferId, Facts, InvalidFacts, Value, require, within};
use crate::finding::Kind;
use crate::version::Version;

#[derive(Deserialize, Default, Debug)]
#[serde(default)]
pub struct Supplement {
    /// The version of Blender that read the file.
    pub blender: Option<Version>,
    /// The version of Blender that saved the file.
    pub saved_by: Option<Version>,
    /// Like [`Report::sky`](super::Report::sky), as diffuse rays see it. Given only for a World
    /// that uses a Light Path node.
    pub diffuse_sky: Option<BufferId>,
    /// Like `diffuse_sky`, as glossy rays see it.
    pub glossy_sky: Option<BufferId>,
    /// The width of the widest image that the World wraps around the scene.
    pub sky_image_width: Option<usize>,
    /// The nodes that the picture passes through in the compositor, from the output backward.
    pub compositor: Vec<CompositorNode>,
    /// The exposure factor that the colours of the view transform's lattice were divided by.
    pub view_gain: Option<f32>,
    /// By a UDIM image's index: each tile's number, and the index of that tile's image.
    pub tiles: BTreeMap<usize, Vec<(u32, usize)>>,
    /// The images that Blender decoded, by image index.
    pub decoded: BTreeMap<usize, Decoded>,
    /// The images that modifiers read.
    pub shaping_images: Vec<usize>,
    /// The sampled curves of the nodes that have any.
    pub curves: Vec<NodeCurves>,
    pub files: Vec<File>,
    pub drivers: Vec<Driver>,
    /// The keys of custom properties on nodes and node trees.
    pub node_keys: Vec<NodeKey>,
    /// The keys of the view layer's custom properties.
    pub layer_keys: Vec<String>,
    pub motion: Motion,
    pub audio: Audio,
    pub constraints: Constraints,
    /// By object: the types of its modifiers.
    pub modifiers: BTreeMap<usize, Vec<String>>,
    /// The objects with modifiers whose own mesh has smooth faces, and every edge marked sharp.
    pub all_sharp: BTreeSet<usize>,
    /// By object: the sign of each part of its own Scale, if any is negative.
    pub scale_signs: BTreeMap<usize, [f32; 3]>,
    pub shading: Shading,
    /// By object.
    pub probes: BTreeMap<usize, Probe>,
    pub cycles: Cycles,
    /// By object, for the curves that characters patrol along.
    pub paths: BTreeMap<usize, Vec<Spline>>,
    /// By object.
    pub scripts: BTreeMap<usize, ScriptSource>,
}

/// What an object's `hulken_script` names.
#[derive(Deserialize, Debug)]
#[serde(untagged)]
pub enum ScriptSource {
    Block {
        name: String,
        text: String,
    },
    /// The path is as Blender stores one, and starts at that library if it is relative.
    File {
        path: String,
        library: Option<usize>,
    },
}

#[derive(Deserialize, Debug)]
pub struct Spline {
    /// As Blender draws it, in its object's space. Each is three numbers, which may not be finite.
    pub points: Vec<Value>,
    pub is_cyclic: bool,
}

#[derive(Deserialize, Debug)]
pub struct Probe {
    pub kind: ProbeKind,
    /// Before the object's scale.
    pub influence: f32,
    /// Its Clip Start.
    pub near: f32,
}

#[derive(Deserialize, Clone, Copy, Debug, PartialEq)]
#[serde(rename_all = "UPPERCASE")]
pub enum ProbeKind {
    Sphere,
    Plane,
    Volume,
}

/// What Cycles reads, and EEVEE does not.
#[derive(Deserialize, Debug)]
#[serde(default)]
pub struct Cycles {
    /// The most diffuse bounces.
    pub bounces: u32,
    /// The clamp for Indirect Light, or 0 for none.
    pub clamp: f32,
    pub filter_glossy: f32,
    /// In the order of the lights.
    pub lights: Vec<CyclesLight>,
    /// The materials whose output for Cycles is not their output for EEVEE.
    pub own_outputs: Vec<usize>,
}

#[derive(Deserialize, Debug)]
pub struct CyclesLight {
    /// An area light's, in radians.
    pub spread: Option<f32>,
    pub has_own_nodes: bool,
}

impl Default for Cycles {
    fn default() -> Self {
        Self {
            bounces: 4,
            clamp: 10.0,
            filter_glossy: 1.0,
            lights: Vec::new(),
            own_outputs: Vec::new(),
        }
    }
}

#[derive(Deserialize, Debug)]
pub struct CompositorNode {
    pub name: String,
    /// Its `bl_idname`.
    pub kind: String,
    /// The name of the output that is used. A source's is `Image` only for this scene's own render.
    pub output: String,
    /// By id.
    pub inputs: BTreeMap<String, Value>,
    /// The ids of the inputs that differ from a new node's.
    pub changed: Vec<String>,
    /// The names of the inputs that are linked, but for the first.
    pub linked: Vec<String>,
}

/// An image as Blender has read it.
#[derive(Deserialize, Debug)]
pub struct Decoded {
    /// The size in texels, or zeros if Blender could not decode the image.
    pub size: [u32; 2],
    /// Blender's name for the file format, such as `OPEN_EXR`.
    pub format: String,
    pub is_float: bool,
    /// Whether its file has one channel.
    pub grey: bool,
    /// RGBA, bottom row first: bytes in the image's colour space, or else scene-linear 16-bit
    /// floats. `None` for an image that is over the size limit.
    pub pixels: Option<BufferId>,
}

/// Any datablock that the render depends on, rendered itself or not.
#[derive(Deserialize, Debug)]
pub struct Owner {
    pub kind: Kind,
    pub name: String,
    pub library: Option<usize>,
}

/// A file or a folder that is read, other than a library or an image.
#[derive(Deserialize, Debug)]
pub struct File {
    #[serde(flatten)]
    pub owner: Owner,
    #[serde(rename = "use")]
    pub usage: Usage,
    /// The name of the modifier, constraint or node that reads it. A text object's font has none.
    pub by: String,
    /// The stored path, or `None` if nodes compute it.
    pub path: Option<String>,
    /// The library that stores the path.
    pub holder: Option<usize>,
    /// Why Blender could not read it. With an unknown path, all the errors that the modifier shows.
    #[serde(default)]
    pub errors: Vec<String>,
}

#[derive(Deserialize, Clone, Copy, Debug, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Usage {
    Font,
    Import,
    Cache,
    /// One file for each frame.
    CacheSeries,
    CacheFolder,
    /// The folder of a Geometry Nodes bake, which may never have been made.
    BakeFolder,
    /// An optional file, which may be read but need not exist.
    SpareFile,
    /// An optional folder, which may be read but need not exist.
    SpareFolder,
}

/// A driver whose expression needs Python to evaluate.
#[derive(Deserialize, Debug)]
pub struct Driver {
    #[serde(flatten)]
    pub owner: Owner,
    /// The data path of the driven property.
    pub path: String,
    /// The type of the datablock that has the property, such as `CAMERA`.
    pub on: String,
    pub expression: String,
    /// The names and attributes that it uses, beyond its own variables.
    pub names: Vec<String>,
}

#[derive(Deserialize, Debug)]
pub struct NodeKey {
    #[serde(flatten)]
    pub owner: Owner,
    /// Where the property is, worded for a message, such as `the node "Mix"`.
    pub place: String,
    pub key: String,
}

impl Supplement {
    pub(super) fn check(&self, facts: &Facts) -> Result<(), InvalidFacts> {
        within(self.diffuse_sky.into_iter().chain(self.glossy_sky), facts.buffers.len(), "buffer")?;
        self.shading.check(facts)?;
        let tiles = self.tiles.values().flatten().map(|(_, image)| image);
        within(tiles.chain(&self.shaping_images).copied(), facts.images.len(), "image")?;
        self.motion.check(facts)?;
        self.audio.check(facts)?;
        self.constraints.check(facts)?;
        for curves in &self.curves {
            curves.check(facts)?;
        }
        for Decoded { size, is_float, pixels, .. } in self.decoded.values() {
            let Some(pixels) = *pixels else { continue };
            let count = match is_float {
                true => facts.array::<[u16; 4]>(pixels)?.len(),
                false => facts.array::<[u8; 4]>(pixels)?.len(),
            };
            require(count as u64 == u64::from(size[0]) * u64::from(size[1]), "an image's size")?;
        }
        let owners = (self.files.iter().map(|file| &file.owner))
            .chain(self.drivers.iter().map(|driver| &driver.owner))
            .chain(self.node_keys.iter().map(|key| &key.owner));
        let of_scripts = self.scripts.values().filter_map(|script| match script {
            ScriptSource::File { library, .. } => *library,
            ScriptSource::Block { .. } => None,
        });
        let holders = self.files.iter().filter_map(|file| file.holder).chain(of_scripts);
        within(
            owners.filter_map(|owner| owner.library).chain(holders),
            facts.libraries.len(),
            "library",
        )
    }
}

/// What a report holds beside the fields of [`Report`](super::Report).
#[derive(Deserialize)]
pub struct Supplemented {
    #[serde(default)]
    pub supplement: Supplement,
}
