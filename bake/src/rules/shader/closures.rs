//! What a shader socket carries, and the shader nodes but the Principled BSDF.

use schemas::material::{self, Operator};
use schemas::program::{Layer, LayerKind, Shader, Value};

use super::{Reader, Reducer, Signal, Site};

/// The cosine at which a metal's edge tint is given: that of 82°.
const EDGE_COSINE: f32 = 1.0 / 7.0;
const GLOSSY_NODES: [&str; 5] =
    ["BsdfPrincipled", "BsdfAnisotropic", "BsdfMetallic", "BsdfGlass", "EeveeSpecular"];

/// What a shader socket carries.
#[derive(Clone)]
pub struct Closure {
    pub shaders: Vec<Shader>,
    /// How much of a pixel the shaders cover. It is clamped when it is drawn.
    pub alpha: Value,
    /// What passes from behind, where that is not one minus the alpha.
    pub transmittance: Option<Value>,
    /// The one Principled BSDF that comes nearest, for version 1's programs.
    pub nearest: material::Surface,
}

impl<'a> Reducer<'a, '_> {
    /// Puts a closure on a link.
    pub(super) fn carried(&mut self, closure: Closure) -> Signal {
        self.closures.push(closure);
        Signal::Shader(self.closures.len() - 1)
    }

    /// What feeds a shader input.
    pub(super) fn shader(&mut self, site: Site<'a>, name: &str) -> Closure {
        match site.node.input(name).and_then(|socket| self.input(site, socket)) {
            Some(Signal::Shader(at)) => self.closures[at].clone(),
            _ => self.stacked(Vec::new()),
        }
    }

    /// An opaque closure of these layers, from the top down. With none it is black.
    pub(super) fn stacked(&mut self, layers: Vec<Layer>) -> Closure {
        let [zero, half, one, ior] = [0.0, 0.5, 1.0, 1.5].map(|each| self.program.number(each));
        let mut nearest = material::Surface {
            base_colour: zero,
            alpha: one,
            metallic: zero,
            roughness: one,
            ior,
            specular: zero,
            emission: zero,
            normal: self.shading_normal(),
        };
        for layer in &layers {
            approximate(&mut nearest, layer, half);
        }
        let mut shaders = Vec::new();
        if !layers.is_empty() {
            shaders.push(Shader { weight: one, layers });
        }
        Closure { shaders, alpha: one, transmittance: None, nearest }
    }

    pub(super) fn emission_layer(&mut self, emission: Value) -> Option<Layer> {
        let one = self.program.number(1.0);
        let shines = !self.program.is(emission, 0.0);
        shines.then(|| Layer::new(LayerKind::Emission, emission, one, one))
    }

    pub(super) fn emitting(&mut self, emission: Value) -> Closure {
        let layers = Vec::from_iter(self.emission_layer(emission));
        self.stacked(layers)
    }

    /// A layer with the node's input of that name as its colour, and the node's Normal.
    pub(super) fn layer(&mut self, site: Site<'a>, kind: LayerKind, colour: &str) -> Layer {
        let colour = self.value(site, colour);
        let normal = self.value_or(site, "Normal", Self::shading_normal);
        Layer::new(kind, colour, normal, self.program.number(1.0))
    }

    /// As [`Self::layer`], with the node's Roughness and Distribution too.
    pub(super) fn rough_layer(
        &mut self,
        site: Site<'a>,
        kind: LayerKind,
        colour: &str,
        settings: &mut Reader<'_>,
    ) -> Layer {
        Layer {
            roughness: self.value(site, "Roughness"),
            multiscatter: settings.text("distribution") == "MULTI_GGX",
            ..self.layer(site, kind, colour)
        }
    }

    pub(super) fn closure(&mut self, site: Site<'a>, settings: &mut Reader<'_>) -> Option<Closure> {
        use LayerKind::{Diffuse, Glossy, Refraction, TintedGlass, Translucent};
        self.check_thin_film(site);
        let kind = site.node.kind.strip_prefix("ShaderNode")?;
        self.glossy_nodes += usize::from(GLOSSY_NODES.contains(&kind));
        let layer = match kind {
            "BsdfPrincipled" => return Some(self.principled(site, settings)),
            "MixShader" => return Some(self.mix_shaders(site)),
            "AddShader" => return Some(self.add_shaders(site)),
            "BsdfTransparent" => return Some(self.transparent(site)),
            "Emission" | "Background" => return Some(self.emission_shader(site)),
            "EeveeSpecular" => return Some(self.specular_shader(site)),
            // EEVEE draws all of these as plain diffuse.
            "BsdfDiffuse" | "BsdfSheen" | "BsdfToon" => {
                settings.ignore(&["distribution", "component"]);
                self.layer(site, Diffuse, "Color")
            }
            "BsdfTranslucent" => self.layer(site, Translucent, "Color"),
            "SubsurfaceScattering" => {
                let diffuse = self.layer(site, Diffuse, "Color");
                let method = settings.text("falloff");
                let share = self.crossing(site, ["Radius", "Scale"], method);
                let crossed = self.crossed(diffuse, LayerKind::Subsurface, share);
                return Some(self.stacked(vec![crossed, diffuse]));
            }
            "BsdfAnisotropic" => self.rough_layer(site, Glossy, "Color", settings),
            "BsdfMetallic" => self.metallic(site, settings),
            "BsdfGlass" => {
                let layer = self.rough_layer(site, TintedGlass, "Color", settings);
                Layer { ior: self.value(site, "IOR"), ..layer }
            }
            "BsdfRefraction" => {
                let layer = self.rough_layer(site, Refraction, "Color", settings);
                Layer { ior: self.value(site, "IOR"), ..layer }
            }
            _ => return None,
        };
        Some(self.stacked(vec![layer]))
    }

    /// Unlike a Principled BSDF's, this emission is never negative.
    fn emission_shader(&mut self, site: Site<'a>) -> Closure {
        let strength = self.value(site, "Strength");
        let strength = self.program.floored(strength);
        if self.program.is(strength, 0.0) {
            return self.emitting(strength);
        }
        let colour = self.value(site, "Color");
        let colour = self.program.floored(colour);
        let emission = self.program.apply(Operator::Multiply, colour, strength);
        self.emitting(emission)
    }

    fn transparent(&mut self, site: Site<'a>) -> Closure {
        let colour = self.value(site, "Color");
        let colour = self.program.floored(colour);
        let black = self.stacked(Vec::new());
        match self.program.known(colour) {
            Some(grey) if grey.x <= 1.0 && self.program.is(colour, grey.x) => {
                Closure { alpha: self.program.number(1.0 - grey.x), ..black }
            }
            _ => Closure { alpha: self.program.number(0.0), transmittance: Some(colour), ..black },
        }
    }

    /// The Specular BSDF, whose parts are added, and hide none of each other.
    fn specular_shader(&mut self, site: Site<'a>) -> Closure {
        let diffuse = self.layer(site, LayerKind::Diffuse, "Base Color");
        let highlight = Layer {
            roughness: self.value(site, "Roughness"),
            multiscatter: false,
            ..self.layer(site, LayerKind::Metal, "Specular")
        };
        let coat = Layer {
            colour: self.program.number(0.04),
            normal: self.value_or(site, "Clear Coat Normal", Self::shading_normal),
            roughness: self.value(site, "Clear Coat Roughness"),
            ..highlight
        };
        let coat_weight = self.value(site, "Clear Coat");
        let coat_weight = self.program.apply_to(Operator::Multiply, coat_weight, [0.25; 4]);
        let emission = self.value(site, "Emissive Color");
        let mut layers = Vec::from_iter(self.emission_layer(emission));
        layers.push(diffuse);

        let mut closure = self.stacked(layers);
        for (weight, layer) in [(diffuse.amount, highlight), (coat_weight, coat)] {
            if !self.program.is(weight, 0.0) {
                closure.shaders.push(Shader { weight, layers: vec![layer] });
            }
        }
        let transparency = self.value(site, "Transparency");
        Closure { alpha: self.program.one_minus(transparency), ..closure }
    }

    fn check_thin_film(&mut self, site: Site<'a>) {
        if let Some(socket) = site.node.input("Thin Film Thickness") {
            self.require_default(site, socket);
        }
    }

    fn metallic(&mut self, site: Site<'a>, settings: &mut Reader<'_>) -> Layer {
        let layer = self.rough_layer(site, LayerKind::Metal, "Base Color", settings);
        if settings.text("fresnel_type") == "F82" {
            return Layer { tint: self.value(site, "Edge Tint"), ..layer };
        }
        let [ior, extinction] = ["IOR", "Extinction"].map(|name| self.value(site, name));
        let [colour, at_edge] = [1.0, EDGE_COSINE].map(|at| self.conductor(ior, extinction, at));
        let grazing = self.program.number((1.0 - EDGE_COSINE).powi(5));
        let untinted = self.program.mix(colour, layer.amount, grazing);
        Layer { colour, tint: self.program.apply(Operator::Divide, at_edge, untinted), ..layer }
    }

    /// A conductor's Fresnel reflectance, in the usual approximation for a large complex IOR.
    fn conductor(&mut self, ior: Value, extinction: Value, cosine: f32) -> Value {
        use Operator::{Add, Divide, Multiply, Subtract};
        let program = &mut self.program;
        let [ior, extinction] = [ior, extinction].map(|each| program.floored(each));
        let [real, imaginary] = [ior, extinction].map(|each| program.apply(Multiply, each, each));
        let size = program.apply(Add, real, imaginary);
        let cross = program.apply_to(Multiply, ior, [2.0 * cosine; 4]);
        let across = program.apply_to(Add, size, [cosine * cosine; 4]);
        let scaled = program.apply_to(Multiply, size, [cosine * cosine; 4]);
        let along = program.apply_to(Add, scaled, [1.0; 4]);
        let [across, along] = [across, along].map(|sum| {
            let [less, more] = [Subtract, Add].map(|sign| program.apply(sign, sum, cross));
            program.apply(Divide, less, more)
        });
        let both = program.apply(Add, across, along);
        program.apply_to(Multiply, both, [0.5; 4])
    }
}

/// Puts into a Principled BSDF what it can hold of `layer`. `half` is a constant 0.5.
fn approximate(nearest: &mut material::Surface, layer: &Layer, half: Value) {
    use LayerKind::*;
    match layer.kind {
        Emission => return nearest.emission = layer.colour,
        Subsurface | SubsurfaceSheen | Sheen | Coat => return,
        Diffuse | Translucent => nearest.base_colour = layer.colour,
        Metal | Glossy => {
            nearest.base_colour = layer.colour;
            nearest.metallic = layer.amount;
            nearest.roughness = layer.roughness;
        }
        Specular | AnySpecular => {
            nearest.specular = layer.amount;
            nearest.roughness = layer.roughness;
            nearest.ior = layer.ior;
        }
        Glass | TintedGlass | ThinGlass | Refraction => {
            nearest.base_colour = layer.colour;
            nearest.specular = half;
            nearest.roughness = layer.roughness;
        }
    }
    nearest.normal = layer.normal;
}
