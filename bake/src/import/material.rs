//! A glTF material as the inputs of a Principled BSDF, which `bridge/prefab_material.py` wires up.

use anyhow::{Context, Result, ensure};
use gltf::json::texture::{MagFilter, WrappingMode};
use gltf::json::validation::Checked::Valid;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::extras::Properties;
use super::mesh::{Slot, UV_SETS};
use super::source::{Source, item};
use super::textures::Textures;

const SPECULAR_GLOSSINESS: &str = "KHR_materials_pbrSpecularGlossiness";
const DRAWN: [&str; 7] = [
    "KHR_materials_clearcoat",
    "KHR_materials_sheen",
    "KHR_materials_transmission",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_specular",
    "KHR_materials_unlit",
];
/// An extension, the stem of its factor's and its texture's keys, the Principled BSDF's input that
/// they feed, and the texture's channel.
const LAYER_INPUTS: [[&str; 4]; 6] = [
    ["KHR_materials_clearcoat", "clearcoat", "Coat Weight", "Red"],
    ["KHR_materials_clearcoat", "clearcoatRoughness", "Coat Roughness", "Green"],
    ["KHR_materials_sheen", "sheenColor", "Sheen Tint", "Color"],
    ["KHR_materials_sheen", "sheenRoughness", "Sheen Roughness", "Alpha"],
    ["KHR_materials_specular", "specularColor", "Specular Tint", "Color"],
    ["KHR_materials_transmission", "transmission", "Transmission Weight", "Red"],
];
/// Blender's largest IOR. It stands in for an infinite one, which glTF writes as 0.
const MAX_IOR: f32 = 1000.0;

#[derive(Serialize)]
pub struct Material {
    name: String,
    base_colour: Input<[f32; 4]>,
    /// Whether the mesh's colours multiply the base colour.
    coloured: bool,
    /// Reads the blue channel of the metallic-roughness texture.
    metallic: Input<f32>,
    /// Reads the green channel of the metallic-roughness texture.
    roughness: Input<f32>,
    emission: Input<[f32; 3]>,
    emission_strength: f32,
    normal: Input<f32>,
    /// Reads the alpha channel of its texture.
    specular: Input<f32>,
    ior: f32,
    occlusion: Input<f32>,
    layers: Vec<LayerInput>,
    alpha_mode: String,
    alpha_cutoff: f32,
    double_sided: bool,
    unlit: bool,
    /// Extensions that are only kept as a custom property.
    not_drawn: Map<String, Value>,
    pub properties: Properties,
}

#[derive(Serialize)]
struct Input<T> {
    factor: T,
    texture: Option<Sampled>,
}

/// An input that one of [`LAYER_INPUTS`] feeds. A number is in all three parts of its factor.
#[derive(Serialize)]
struct LayerInput {
    name: &'static str,
    channel: &'static str,
    #[serde(flatten)]
    input: Input<[f32; 3]>,
}

#[derive(Serialize)]
struct Sampled {
    /// The path relative to the project's textures folder.
    file: String,
    size: [u32; 2],
    /// Whether each texel is either clear or opaque.
    hard_alpha: bool,
    closest: bool,
    /// Blender's Extension, for U and for V.
    wrap: [&'static str; 2],
    uv_set: usize,
    offset: [f32; 2],
    rotation: f32,
    scale: [f32; 2],
}

impl Material {
    pub fn read(source: &Source, textures: &mut Textures, slot: Slot) -> Result<Self> {
        // Matches Blender's look for a mesh with no material. glTF's default is bare metal.
        let plain = json!({"name": "Plain", "doubleSided": true, "pbrMetallicRoughness": {
            "baseColorFactor": if slot.coloured { [1.0; 4] } else { [0.8, 0.8, 0.8, 1.0] },
            "metallicFactor": 0, "roughnessFactor": 0.5}});
        let json =
            slot.material.map_or(Ok(&plain), |at| item(&source.materials, at, "material"))?;
        let name = json["name"].as_str().filter(|name| !name.is_empty()).unwrap_or("Material");
        let material = Reader { source, textures, name }.material(json, slot.coloured);
        material.with_context(|| format!("the material {name:?}"))
    }

    /// How many UV maps it needs the mesh to have.
    pub fn uv_sets(&self) -> usize {
        let numbers = [&self.metallic, &self.normal, &self.specular, &self.occlusion];
        let all = numbers.map(|input| &input.texture).into_iter();
        let all = all.chain([&self.base_colour.texture, &self.emission.texture]);
        let all = all.chain(self.layers.iter().map(|layer| &layer.input.texture));
        all.flatten().map(|texture| texture.uv_set + 1).max().unwrap_or(0)
    }
}

struct Reader<'a> {
    source: &'a Source,
    textures: &'a mut Textures,
    name: &'a str,
}

impl Reader<'_> {
    fn material(&mut self, json: &Value, coloured: bool) -> Result<Material> {
        let extensions = &json["extensions"];
        let normal = &json["normalTexture"];
        let specular = &extensions["KHR_materials_specular"];
        let occlusion = &json["occlusionTexture"];
        let mut not_drawn = extensions.as_object().cloned().unwrap_or_default();
        not_drawn.retain(|name, _| !DRAWN.contains(&name.as_str()));
        for name in not_drawn.keys() {
            self.warn(&match name.as_str() {
                SPECULAR_GLOSSINESS => format!("only the colour and gloss of {name} are drawn"),
                _ => format!("{name} is not drawn"),
            });
        }
        let coat = &extensions["KHR_materials_clearcoat"];
        if coat.get("clearcoatNormalTexture").is_some() {
            self.warn("its clear coat's normal map is not drawn");
            not_drawn.insert("KHR_materials_clearcoat".into(), coat.clone());
        }
        if !occlusion.is_null() {
            self.warn("its occlusion texture is not drawn");
        }
        let converted = match extensions.get(SPECULAR_GLOSSINESS) {
            Some(old) => Some(json!({
                "baseColorFactor": old["diffuseFactor"], "baseColorTexture": old["diffuseTexture"],
                "metallicFactor": 0, "roughnessFactor": 1.0 - field(old, "glossinessFactor", 1.0f32)?,
            })),
            None => None,
        };
        let pbr = converted.as_ref().unwrap_or(&json["pbrMetallicRoughness"]);
        let packed = &pbr["metallicRoughnessTexture"];
        let ior = field(&extensions["KHR_materials_ior"], "ior", 1.5)?;
        let strength = &extensions["KHR_materials_emissive_strength"];
        Ok(Material {
            name: self.name.to_owned(),
            base_colour: self
                .input(field(pbr, "baseColorFactor", [1.0; 4])?, &pbr["baseColorTexture"])?,
            coloured,
            metallic: self.input(field(pbr, "metallicFactor", 1.0)?, packed)?,
            roughness: self.input(field(pbr, "roughnessFactor", 1.0)?, packed)?,
            emission: self
                .input(field(json, "emissiveFactor", [0.0; 3])?, &json["emissiveTexture"])?,
            emission_strength: field(strength, "emissiveStrength", 1.0)?,
            normal: self.input(field(normal, "scale", 1.0)?, normal)?,
            specular: self
                .input(field(specular, "specularFactor", 1.0)?, &specular["specularTexture"])?,
            ior: if ior == 0.0 { MAX_IOR } else { ior },
            occlusion: self.input(field(occlusion, "strength", 1.0)?, occlusion)?,
            layers: self.layers(extensions)?,
            alpha_mode: field(json, "alphaMode", "OPAQUE".to_owned())?,
            alpha_cutoff: field(json, "alphaCutoff", 0.5)?,
            double_sided: field(json, "doubleSided", false)?,
            unlit: extensions.get("KHR_materials_unlit").is_some(),
            not_drawn,
            properties: Properties::new(),
        })
    }

    fn layers(&mut self, extensions: &Value) -> Result<Vec<LayerInput>> {
        let mut layers = Vec::new();
        for [extension, stem, name, channel] in LAYER_INPUTS {
            let Some(json) = extensions.get(extension) else { continue };
            let key = format!("{stem}Factor");
            let factor = match channel {
                "Color" => field(json, &key, [f32::from(name == "Specular Tint"); 3])?,
                _ => [field(json, &key, 0.0)?; 3],
            };
            let input = self.input(factor, &json[format!("{stem}Texture")])?;
            layers.push(LayerInput { name, channel, input });
        }
        Ok(layers)
    }

    fn warn(&self, warning: &str) {
        self.source.warn(format!("in the material {:?}, {warning}", self.name));
    }

    fn input<T>(&mut self, factor: T, texture: &Value) -> Result<Input<T>> {
        let texture = (!texture.is_null()).then(|| self.sampled(texture)).transpose()?;
        Ok(Input { factor, texture })
    }

    fn sampled(&mut self, json: &Value) -> Result<Sampled> {
        let root = &self.source.root;
        let index = field(json, "index", None)?.context("it names a texture with no index")?;
        let texture = item(&root.textures, index, "texture")?;
        let webp = texture.extensions.as_ref().and_then(|all| all.others.get("EXT_texture_webp"));
        let image = field(webp.unwrap_or(&Value::Null), "source", texture.source.value())?;
        // The `gltf` crate gives `u32::MAX` for a texture with no source.
        ensure!(image != u32::MAX as usize, "texture {index} has no image that can be read");
        let stored =
            self.textures.add(self.source, image).with_context(|| format!("image {image}"))?;
        let file = stored.file.clone();
        let size = stored.size;
        let hard_alpha = stored.hard_alpha;

        let sampler = texture.sampler.map(|at| item(&root.samplers, at.value(), "sampler"));
        let sampler = sampler.transpose()?.cloned().unwrap_or_default();
        let mut wrap = [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode {
            Valid(WrappingMode::ClampToEdge) => "EXTEND",
            Valid(WrappingMode::MirroredRepeat) => "MIRROR",
            _ => "REPEAT",
        });
        if wrap[0] != wrap[1] && !wrap.contains(&"EXTEND") {
            self.warn("a texture that is mirrored along one axis is mirrored along both");
            wrap = ["MIRROR"; 2];
        }
        let transform = &json["extensions"]["KHR_texture_transform"];
        // Blender's exporter writes -1 where it finds no UV map for a texture.
        let mut uv_set: i64 = field(transform, "texCoord", field(json, "texCoord", 0)?)?;
        if !(0..UV_SETS as i64).contains(&uv_set) {
            self.warn(&format!("a texture reads the first UV map instead of TEXCOORD_{uv_set}"));
            uv_set = 0;
        }
        Ok(Sampled {
            file,
            size,
            hard_alpha,
            closest: sampler.mag_filter == Some(Valid(MagFilter::Nearest)),
            wrap,
            uv_set: uv_set as usize,
            offset: field(transform, "offset", [0.0; 2])?,
            rotation: field(transform, "rotation", 0.0)?,
            scale: field(transform, "scale", [1.0; 2])?,
        })
    }
}

fn field<T: DeserializeOwned>(json: &Value, key: &str, default: T) -> Result<T> {
    let value = &json[key];
    if value.is_null() {
        return Ok(default);
    }
    let mut numbers = value.as_array().into_iter().flatten().chain([value]);
    let too_large = |each: &Value| each.as_f64().is_some_and(|each| (each as f32).is_infinite());
    ensure!(!numbers.any(too_large), "its {key} is too large");
    T::deserialize(value).with_context(|| format!("its {key}"))
}
