//! The facts that [`Report`](super::Report), a released type, has no field for. They come under its key
//! `supplement`, and a report without that still bakes.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{BufferId, Facts, InvalidFacts, require, within};
use crate::blender::Version;
use crate::finding::Kind;

#[derive(Deserialize, Default, Debug)]
#[serde(default)]
pub struct Supplement {
    /// The Blender that read the file, and the one that saved it.
    pub blender: Option<Version>,
    pub saved_by: Option<Version>,
    /// As [`Report::sky`](super::Report::sky), for a World that asks what kind of ray meets it.
    pub diffuse_sky: Option<BufferId>,
    pub glossy_sky: Option<BufferId>,
    /// What the colours of the view transform's lattice were divided by.
    pub view_gain: Option<f32>,
    /// By a UDIM's image: each tile's number, and the image that stands for its file.
    pub tiles: BTreeMap<usize, Vec<(u32, usize)>>,
    /// By image.
    pub decoded: BTreeMap<usize, Decoded>,
    /// The images that modifiers read.
    pub shaping_images: Vec<usize>,
    pub files: Vec<File>,
    pub drivers: Vec<Driver>,
    /// The custom properties of nodes and node trees, and of the view layer.
    pub node_keys: Vec<NodeKey>,
    pub layer_keys: Vec<String>,
    /// The objects that would make a sound.
    pub speakers: Vec<usize>,
    /// By object: the types of its modifiers.
    pub modifiers: BTreeMap<usize, Vec<String>>,
}

/// An image as Blender has read it.
#[derive(Deserialize, Debug)]
pub struct Decoded {
    /// Zeros if it could not.
    pub size: [u32; 2],
    /// Blender's name for it, such as `OPEN_EXR`.
    pub format: String,
    pub is_float: bool,
    /// Whether its file has one channel.
    pub grey: bool,
    /// RGBA, bottom row first: bytes in the image's colour space, or else scene-linear 16-bit
    /// floats. There are none past the limit on an image's size.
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
    /// Unknown where nodes compute it.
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
    /// Of Geometry Nodes, which may never have been baked.
    BakeFolder,
    /// These may be read, and need not exist.
    SpareFile,
    SpareFolder,
}

/// A driver whose expression goes to Python.
#[derive(Deserialize, Debug)]
pub struct Driver {
    #[serde(flatten)]
    pub owner: Owner,
    /// What it drives, and the type of the datablock that has that.
    pub path: String,
    pub on: String,
    pub expression: String,
    /// The names and attributes that it uses, beyond its own variables.
    pub names: Vec<String>,
}

#[derive(Deserialize, Debug)]
pub struct NodeKey {
    #[serde(flatten)]
    pub owner: Owner,
    /// In words.
    pub place: String,
    pub key: String,
}

impl Supplement {
    pub(super) fn check(&self, facts: &Facts) -> Result<(), InvalidFacts> {
        within(self.diffuse_sky.into_iter().chain(self.glossy_sky), facts.buffers.len(), "buffer")?;
        let tiles = self.tiles.values().flatten().map(|(_, image)| image);
        within(tiles.chain(&self.shaping_images).copied(), facts.images.len(), "image")?;
        within(self.speakers.iter().copied(), facts.objects.len(), "object")?;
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
        let holders = self.files.iter().filter_map(|file| file.holder);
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
