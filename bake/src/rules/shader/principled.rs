//! The Principled BSDF, as a stack of the layers that are switched on.

use schemas::material::Operator;
use schemas::program::{Layer, LayerKind, Shader, Value};

use super::{Closure, Reader, Reducer, Site};
use crate::facts::Socket;

/// Prefixes of the inputs that are drawn, or that EEVEE does not read.
const KNOWN: [&str; 17] = [
    "Base Color",
    "Metallic",
    "Roughness",
    "IOR",
    "Alpha",
    "Normal",
    "Specular",
    "Emission",
    "Subsurface",
    "Transmission",
    "Coat",
    "Sheen",
    "Thin Wall",
    "Thin Film",
    "Anisotropic",
    "Tangent",
    "Diffuse Roughness",
];

impl<'a> Reducer<'a, '_> {
    pub(super) fn principled(&mut self, site: Site<'a>, settings: &mut Reader<'_>) -> Closure {
        for socket in site.node.inputs.iter().filter(|each| each.enabled) {
            if !KNOWN.iter().any(|start| socket.id.starts_with(start)) {
                self.require_default(site, socket);
            }
        }
        let crossing = self.subsurface_crossing(site, settings.text("subsurface_method"));
        let base = self.rough_layer(site, LayerKind::Diffuse, "Base Color", settings);
        let mut layers = Vec::new();
        if let Some(amount) = self.amount(site, "Sheen Weight") {
            let roughness = self.value(site, "Sheen Roughness");
            let sheen = self.layer(site, LayerKind::Sheen, "Sheen Tint");
            let tint = self.outer_normal(site, base.normal);
            layers.push(Layer { amount, roughness, tint, ..sheen });
        }
        if let Some(amount) = self.amount(site, "Coat Weight") {
            layers.push(Layer {
                kind: LayerKind::Coat,
                amount,
                colour: self.value(site, "Coat Tint"),
                tint: base.normal,
                normal: self.value_or(site, "Coat Normal", Self::shading_normal),
                roughness: self.value(site, "Coat Roughness"),
                ior: self.value(site, "Coat IOR"),
                ..base
            });
        }
        let strength = self.value(site, "Emission Strength");
        if !self.program.is(strength, 0.0) {
            let colour = self.value(site, "Emission Color");
            let emission = self.program.apply(Operator::Multiply, colour, strength);
            layers.extend(self.emission_layer(emission));
        }
        self.add_base_layers(site, base, crossing, &mut layers);
        let again = crossing.and_then(|share| self.sheen_again(site, layers.first(), share));
        let mut closure = self.stacked(layers);
        closure.shaders.extend(again);
        closure.alpha = self.value(site, "Alpha");
        closure
    }

    /// The share of its Subsurface that crosses the object. A thin wall has none of that kind.
    fn subsurface_crossing(&mut self, site: Site<'a>, method: &str) -> Option<Value> {
        self.amount(site, "Subsurface Weight")?;
        let inputs = ["Subsurface Radius", "Subsurface Scale"];
        (!self.is_thin(site)).then(|| self.crossing(site, inputs, method))
    }

    /// EEVEE counts the sheen a second time, as part of any Subsurface.
    fn sheen_again(&mut self, site: Site<'a>, top: Option<&Layer>, share: Value) -> Option<Shader> {
        let sheen = *top.filter(|layer| layer.kind == LayerKind::Sheen)?;
        let subsurface = self.amount(site, "Subsurface Weight")?;
        let weight = self.program.is_positive(subsurface);
        let crossed = self.crossed(sheen, LayerKind::SubsurfaceSheen, share);
        Some(Shader { weight, layers: vec![crossed, sheen] })
    }

    /// Sheen lies on the coat, as far as there is one.
    fn outer_normal(&mut self, site: Site<'a>, normal: Value) -> Value {
        let Some(coat) = self.amount(site, "Coat Weight") else { return normal };
        let share = self.program.saturate(coat);
        let coat_normal = self.value_or(site, "Coat Normal", Self::shading_normal);
        self.program.mix(normal, coat_normal, share)
    }

    /// Adds the metal, the glass, the highlight and the colour, down to one that hides the rest.
    fn add_base_layers(
        &mut self,
        site: Site<'a>,
        base: Layer,
        crossing: Option<Value>,
        layers: &mut Vec<Layer>,
    ) {
        let tinted = Layer { tint: self.value(site, "Specular Tint"), ..base };
        if let Some(amount) = self.amount(site, "Metallic") {
            layers.push(Layer { kind: LayerKind::Metal, amount, ..tinted });
            if self.is_whole(amount) {
                return;
            }
        }
        let ior = self.value(site, "IOR");
        if let Some(amount) = self.amount(site, "Transmission Weight") {
            let kind = if self.is_thin(site) { LayerKind::ThinGlass } else { LayerKind::Glass };
            layers.push(Layer { kind, amount, ior, ..tinted });
            if self.is_whole(amount) {
                return;
            }
        }
        if let Some(amount) = self.amount(site, "Specular IOR Level") {
            let kind =
                if self.is_whole(ior) { LayerKind::Specular } else { LayerKind::AnySpecular };
            layers.push(Layer { kind, amount, ior, colour: base.amount, ..tinted });
        }
        let mut diffuse = Layer { roughness: base.amount, ..base };
        if let Some(amount) = self.amount(site, "Subsurface Weight") {
            // The share that is scattered under the surface is no brighter than white.
            let [colour, share] = [base.colour, amount].map(|each| self.program.saturate(each));
            let scattered = Layer { amount: share, colour, ..diffuse };
            layers.push(match crossing {
                Some(share) => self.crossed(scattered, LayerKind::Subsurface, share),
                None => self.thin_subsurface(site, scattered),
            });
            diffuse.colour = self.program.mix(base.colour, colour, share);
        }
        if !self.program.is(base.colour, 0.0) {
            layers.push(diffuse);
        }
    }

    fn is_thin(&mut self, site: Site<'a>) -> bool {
        let Some(thin) = self.amount(site, "Thin Wall") else { return false };
        if let Some(socket) = site.node.input("Thin Wall")
            && self.program.known(thin).is_none()
        {
            self.refuse_input(site, socket, "on or off");
        }
        true
    }

    /// An input that switches a layer on, unless it is known to be off.
    pub(super) fn amount(&mut self, site: Site<'a>, name: &str) -> Option<Value> {
        let amount = self.value(site, name);
        self.program.known(amount).is_none_or(|known| known.x > 0.0).then_some(amount)
    }

    fn is_whole(&self, amount: Value) -> bool {
        self.program.known(amount).is_some_and(|known| known.x >= 1.0)
    }

    pub(super) fn require_default(&mut self, site: Site<'a>, socket: &Socket) {
        if !self.is_default(site, socket) {
            self.refuse_input(site, socket, &socket.default.to_string());
        }
    }

    /// A link from a group's input or a Value node may still carry the default.
    fn is_default(&mut self, site: Site<'a>, socket: &Socket) -> bool {
        if socket.link.is_none() {
            return socket.value.is_like(&socket.default);
        }
        self.in_undrawn_input = true;
        let value = self.value(site, &socket.id);
        self.in_undrawn_input = false;
        socket.default.number().is_some_and(|default| self.program.is(value, default))
    }
}
