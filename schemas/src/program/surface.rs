//! What a program's results say about light: a sum of shaders, each a stack of layers.

use super::{MAX_SHADERS, Value};

/// A Principled BSDF with all of its layers.
const MAX_LAYERS: usize = 8;

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, PartialEq)]
pub struct Surface {
    pub shaders: Vec<Shader>,
    /// How much of a pixel the shaders cover.
    pub alpha: Value,
    /// The colour that what lies behind is multiplied by, where that is not one minus the alpha.
    pub transmittance: Option<Value>,
    /// Its colour with no light on it, which only the albedo view shows.
    pub albedo: Value,
    pub thickness: Thickness,
    /// How thick that is, in metres. Nothing within that distance shadows what the surface transmits.
    /// Where it is 0, there is one interface.
    pub depth: Option<Value>,
    /// Whether refraction shows the scene behind the surface, and not only the World.
    pub refracts_scene: bool,
    /// Whether EEVEE has room to draw its diffuse light apart from what it transmits. If not, it
    /// picks one by chance, which brightens what a thick object tints twice.
    pub diffuse_is_apart: bool,
    /// Whether it is shaded as version 1 did, which is a little brighter than EEVEE at a slant.
    pub as_version_1: bool,
}

/// What light is taken to pass through on its way out of a surface's far side.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq)]
pub enum Thickness {
    /// Nothing: there is one interface.
    None,
    Sphere,
    Slab,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, PartialEq)]
pub struct Shader {
    pub weight: Value,
    /// From the top down. Each gets the light that those above it let through.
    pub layers: Vec<Layer>,
}

/// A layer reads only the values that its kind names.
#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq)]
pub struct Layer {
    pub kind: LayerKind,
    /// How much of the layer there is, from 0 to 1.
    pub amount: Value,
    pub colour: Value,
    pub tint: Value,
    pub normal: Value,
    pub roughness: Value,
    pub ior: Value,
    /// Whether light that does not leave a rough surface after one bounce is kept.
    pub multiscatter: bool,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Copy, Debug, PartialEq, Eq)]
pub enum LayerKind {
    /// Gives off its colour, and lets all light through.
    Emission,
    Diffuse,
    /// Diffuse for the light from behind, by its amount.
    Translucent,
    /// Diffuse for the lamps and suns behind it, by its amount. It lets all light through.
    Subsurface,
    /// Fibres of its colour, by their amount and roughness. Its `tint` is the normal that they are
    /// seen against.
    Sheen,
    /// As `Subsurface`, of the colour that `Sheen` would have.
    SubsurfaceSheen,
    /// A varnish whose colour tints what is under it. Its `tint` is the normal of that.
    Coat,
    /// A conductor that has its colour head on, and is tinted near its edges.
    Metal,
    /// Reflects its colour alike at every angle.
    Glossy,
    /// A dielectric's tinted highlight. Its amount is Blender's Specular IOR Level.
    Specular,
    /// As `Specular`, for an IOR that may be under 1.
    AnySpecular,
    /// Reflects with its tint, and refracts with its colour.
    Glass,
    /// Clear glass, times its colour.
    TintedGlass,
    /// As `Glass`, for a sheet that does not bend light.
    ThinGlass,
    /// Only refracts.
    Refraction,
}

impl Layer {
    /// A layer with a colour alone. `one` is a constant 1, which stands for all that is not given.
    pub fn new(kind: LayerKind, colour: Value, normal: Value, one: Value) -> Self {
        Self {
            kind,
            amount: one,
            colour,
            tint: one,
            normal,
            roughness: one,
            ior: one,
            multiscatter: true,
        }
    }

    pub fn values_mut(&mut self) -> [&mut Value; 6] {
        let Self { amount, colour, tint, normal, roughness, ior, .. } = self;
        [amount, colour, tint, normal, roughness, ior]
    }
}

impl Surface {
    pub fn layers(&self) -> impl Iterator<Item = &Layer> {
        self.shaders.iter().flat_map(|shader| &shader.layers)
    }

    pub fn refracts(&self) -> bool {
        use LayerKind::{Glass, Refraction, ThinGlass, TintedGlass};
        self.layers()
            .any(|layer| matches!(layer.kind, Glass | TintedGlass | ThinGlass | Refraction))
    }

    /// Whether it transmits light through its thickness.
    pub fn is_solid_inside(&self) -> bool {
        use LayerKind::*;
        let entered = [Glass, TintedGlass, Refraction, Subsurface, SubsurfaceSheen, Translucent];
        let enters = |layer: &Layer| entered.contains(&layer.kind);
        self.thickness != Thickness::None && self.layers().any(enters)
    }

    pub fn values_mut(&mut self) -> Vec<&mut Value> {
        let mut values = vec![&mut self.alpha, &mut self.albedo];
        values.extend(&mut self.transmittance);
        values.extend(&mut self.depth);
        for Shader { weight, layers } in &mut self.shaders {
            values.push(weight);
            values.extend(layers.iter_mut().flat_map(Layer::values_mut));
        }
        values
    }

    pub fn values(&self) -> Vec<Value> {
        self.clone().values_mut().into_iter().map(|value| *value).collect()
    }

    pub(super) fn is_within_limits(&self) -> bool {
        self.shaders.len() <= MAX_SHADERS
            && self.shaders.iter().all(|shader| shader.layers.len() <= MAX_LAYERS)
    }
}
