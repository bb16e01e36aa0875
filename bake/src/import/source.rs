//! A glTF file and the files that it names.
//!
//! The `gltf` crate parses it. That crate's validation and readers panic on some broken files and
//! know no compression, so every index and range is checked here, where it is used.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use gltf::json::buffer::View;
use gltf::json::{Index, Root};
use serde::Deserialize;
use serde_json::{Value, json};

use super::compression::{self, Compressed};
use super::draco;
use super::extras::Extras;
use super::note::sha256;
use crate::paths::{self, Lookup};

/// The extensions that a model may require. [`super::material`] warns of what it cannot draw.
const KNOWN: [&str; 17] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    draco::EXTENSION,
    "KHR_lights_punctual",
    "KHR_materials_clearcoat",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_transform",
];

pub struct Source {
    pub root: Root,
    /// Left as JSON, since most of a material is in extensions.
    pub materials: Vec<Value>,
    /// Left as JSON, so that only an import that keeps them can be refused for them.
    pub animations: Vec<Value>,
    pub extras: Extras,
    /// The bytes of each buffer view, decompressed.
    views: Vec<Vec<u8>>,
    /// The total size of `views`, in bytes.
    view_bytes: usize,
    folder: PathBuf,
    /// The hash of each other file that has been read, by its path from the model's folder.
    pub files: RefCell<BTreeMap<String, String>>,
    pub warnings: RefCell<BTreeSet<String>>,
}

/// `items[at]` with a range check, for an index that came from the file.
pub fn item<'a, T>(items: &'a [T], at: usize, noun: &str) -> Result<&'a T> {
    items.get(at).with_context(|| format!("it uses {noun} {at}, but has only {}", items.len()))
}

/// The `length` bytes at `offset`, if they are all there.
pub fn range(bytes: &[u8], offset: u64, length: u64) -> Result<&[u8]> {
    let find = || bytes.get(usize::try_from(offset).ok()?..)?.get(..usize::try_from(length).ok()?);
    find().with_context(|| {
        format!("it needs {length} bytes from byte {offset}, and there are {} in all", bytes.len())
    })
}

impl Source {
    pub fn parse(bytes: &[u8], folder: &Path) -> Result<Self> {
        let (mut json, blob) = split(bytes)?;
        check_support(&json)?;
        let extras = Extras::find(&json);
        let mut take = |key: &str| match json.get_mut(key).map(|list| list.take()) {
            Some(Value::Array(list)) => list,
            _ => Vec::new(),
        };
        let [materials, animations, _] = ["materials", "animations", "cameras"].map(&mut take);
        if let Some(json) = json.as_object_mut() {
            json.retain(|_, value| !value.is_null());
        }
        // The format lets a scene have no nodes, and the crate does not.
        for scene in json.get_mut("scenes").and_then(Value::as_array_mut).into_iter().flatten() {
            if let Some(scene) = scene.as_object_mut() {
                scene.entry("nodes").or_insert(json!([]));
            }
        }
        let mut source = Self {
            root: Root::deserialize(&json).context("it is not valid glTF")?,
            materials,
            animations,
            extras,
            views: Vec::new(),
            view_bytes: 0,
            folder: folder.to_owned(),
            files: RefCell::default(),
            warnings: RefCell::default(),
        };
        for name in &source.root.extensions_used {
            if name == "KHR_lights_punctual" {
                source.warn("its lights are left out");
            } else if !KNOWN.contains(&name.as_str()) && !name.starts_with("KHR_materials_") {
                source.warn(format!("its optional extension {name} is not read"));
            }
        }
        source.read_views(blob)?;
        draco::decompress(&mut source)?;
        Ok(source)
    }

    pub fn warn(&self, warning: impl Into<String>) {
        self.warnings.borrow_mut().insert(warning.into());
    }

    pub fn view(&self, index: Index<View>) -> Result<&[u8]> {
        item(&self.views, index.value(), "buffer view").map(Vec::as_slice)
    }

    /// Adds a view of bytes that are in none of the file's buffers.
    pub fn add_view(&mut self, bytes: Vec<u8>) -> Result<Index<View>> {
        let view = View::deserialize(json!({"buffer": 0, "byteLength": bytes.len()}))?;
        self.keep_view(bytes)?;
        Ok(Index::push(&mut self.root.buffer_views, view))
    }

    fn keep_view(&mut self, bytes: Vec<u8>) -> Result<()> {
        self.view_bytes += bytes.len();
        let fits = self.view_bytes <= schemas::archive::MAX_BYTES;
        ensure!(fits, "it holds more data than a level can");
        self.views.push(bytes);
        Ok(())
    }

    fn read_views(&mut self, mut blob: Option<Vec<u8>>) -> Result<()> {
        let mut buffers = Vec::new();
        for (at, buffer) in self.root.buffers.iter().enumerate() {
            let packing = buffer.extensions.as_ref().and_then(|all| compression::of(&all.others));
            buffers.push(match &buffer.uri {
                // A fallback buffer is only for readers that lack the meshopt extension.
                _ if packing.is_some_and(|packing| packing["fallback"] == true) => Vec::new(),
                Some(uri) => self.fetch(uri).with_context(|| format!("buffer {at}"))?,
                None => blob.take().unwrap_or_default(),
            });
        }
        let read = |view: &View| -> Result<Vec<u8>> {
            match view.extensions.as_ref().and_then(|all| compression::of(&all.others)) {
                Some(packing) => Compressed::deserialize(packing)?.decode(&buffers),
                None => {
                    let buffer = item(&buffers, view.buffer.value(), "buffer")?;
                    let offset = view.byte_offset.map_or(0, |offset| offset.0);
                    Ok(range(buffer, offset, view.byte_length.0)?.to_vec())
                }
            }
        };
        for at in 0..self.root.buffer_views.len() {
            let bytes = read(&self.root.buffer_views[at]);
            self.keep_view(bytes.with_context(|| format!("buffer view {at}"))?)?;
        }
        Ok(())
    }

    /// The bytes of a `data:` URI, or of a file in or under the model's folder.
    pub fn fetch(&self, uri: &str) -> Result<Vec<u8>> {
        if let Some(rest) = uri.strip_prefix("data:") {
            let (_, text) = rest.split_once(";base64,").context("its data URI is not base64")?;
            let bytes = STANDARD_NO_PAD.decode(text.trim_end_matches('='));
            return bytes.context("its data URI is damaged");
        }
        let name = file_named_by(uri);
        let outside = || {
            format!("{name:?} is not in the model's folder. Put the file there, and name it so.")
        };
        let has_scheme = uri.split('/').next().is_some_and(|first| first.contains(':'));
        let stored = format!("//{name}");
        let stays = paths::resolve(&stored, &self.folder).starts_with(&self.folder);
        ensure!(stays && !has_scheme && !name.starts_with('/'), outside());
        let (Lookup::Found(file) | Lookup::Misspelt(file)) = paths::look_up(&stored, &self.folder)
        else {
            bail!("its file {name:?} is missing");
        };
        ensure!(is_within(&file, &self.folder), outside());
        let bytes = fs::read(&file).with_context(|| format!("cannot read {name:?}"))?;
        self.files.borrow_mut().insert(name, sha256(&bytes));
        Ok(bytes)
    }
}

pub fn file_named_by(uri: &str) -> String {
    percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/")
}

/// Whether `file` is still in `folder` once links are followed.
pub fn is_within(file: &Path, folder: &Path) -> bool {
    let real = file.canonicalize().ok().zip(folder.canonicalize().ok());
    real.is_some_and(|(file, folder)| file.starts_with(folder))
}

/// The JSON, and a .glb's binary chunk.
fn split(bytes: &[u8]) -> Result<(Value, Option<Vec<u8>>)> {
    const HEADER_BYTES: usize = 12;
    ensure!(!bytes.starts_with(b"version https://git-lfs"), "it is a Git LFS pointer. Pull it.");
    if !bytes.starts_with(b"glTF") {
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        return Ok((serde_json::from_slice(text).context("it is not a .glb or a .gltf")?, None));
    }
    let length = bytes.get(8..).and_then(<[u8]>::first_chunk).map(|each| u32::from_le_bytes(*each));
    let whole = length.and_then(|length| bytes.get(..length as usize));
    let whole = whole.filter(|whole| whole.len() >= HEADER_BYTES).context("it is cut short")?;
    let glb = gltf::Glb::from_slice(whole).context("it is not a valid .glb")?;
    let json = serde_json::from_slice(&glb.json).context("its JSON is damaged")?;
    Ok((json, glb.bin.map(Into::into)))
}

fn check_support(json: &Value) -> Result<()> {
    let version = json["asset"]["version"].as_str().context("it is JSON, but not glTF")?;
    ensure!(version.starts_with("2."), "it is glTF {version}, and only glTF 2 is read");
    let required = json["extensionsRequired"].as_array().into_iter().flatten();
    let lacking: Vec<_> =
        required.filter_map(Value::as_str).filter(|name| !KNOWN.contains(name)).collect();
    ensure!(
        lacking.is_empty(),
        "it requires the extension {}, which is not supported. Export it again without that.",
        lacking.join(" and ")
    );
    Ok(())
}
