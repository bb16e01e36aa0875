//! The Principled BSDF, as a stack of the layers that are switched on.

use schemas::material::Operator;
use schemas::program::{Layer, LayerKind, Shader, Value};

use super::{Closure, Reader, Reducer, Site};
use crate::facts::Socket;
use crate::rules::rules;

rules! {
    SUBSURFACE_WIDE = Advice "subsurface-wide", "Light spreads far under a surface",
    "The game draws Subsurface as the surface's colour, which is what EEVEE shows until light \
     spreads over many pixels. With a Radius times Scale of more than 10 cm, EEVEE also blurs the \
     edges of shadows, and lets light through thin parts. The game does neither.";
    GLASS_TINT = Advice "glass-tint", "EEVEE darkens glass that has a Specular Tint",
    "With Transmission and a coloured Specular Tint, EEVEE loses up to half of the light if the \
     Roughness is exactly 0, and some if there is any Subsurface. The game loses none.";
}

/// How far light may spread under a surface without a finding, in metres.
const WIDEST_SUBSURFACE: f32 = 0.1;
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
        self.add_base_layers(site, base, &mut layers);
        let again = self.sheen_again(site, layers.first());
        let mut closure = self.stacked(layers);
        closure.shaders.extend(again);
        closure.alpha = self.value(site, "Alpha");
        closure
    }

    /// Wherever there is any Subsurface, but under a thin wall, EEVEE counts the sheen twice.
    fn sheen_again(&mut self, site: Site<'a>, top: Option<&Layer>) -> Option<Shader> {
        let sheen = *top.filter(|layer| layer.kind == LayerKind::Sheen)?;
        let subsurface = self.amount(site, "Subsurface Weight")?;
        let weight = self.program.is_positive(subsurface);
        (!self.is_thin(site)).then(|| Shader { weight, layers: vec![sheen] })
    }

    /// Sheen lies on the coat, as far as there is one.
    fn outer_normal(&mut self, site: Site<'a>, normal: Value) -> Value {
        let Some(coat) = self.amount(site, "Coat Weight") else { return normal };
        let share = self.program.saturate(coat);
        let coat_normal = self.value_or(site, "Coat Normal", Self::shading_normal);
        self.program.mix(normal, coat_normal, share)
    }

    /// Adds the metal, the glass, the highlight and the colour, down to one that hides the rest.
    fn add_base_layers(&mut self, site: Site<'a>, base: Layer, layers: &mut Vec<Layer>) {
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
            self.check_glass_tint(site, &tinted);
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
            layers.extend(self.subsurface(site, Layer { amount, colour, ..diffuse }));
            diffuse.colour = self.program.mix(base.colour, colour, share);
        }
        if !self.program.is(base.colour, 0.0) {
            layers.push(diffuse);
        }
    }

    fn check_glass_tint(&mut self, site: Site<'a>, glass: &Layer) {
        if self.program.known(glass.tint).is_some_and(|tint| self.program.is(glass.tint, tint.x)) {
            return;
        }
        let (input, found, wanted) =
            if self.program.known(glass.roughness).is_some_and(|it| it.x <= 0.0) {
                ("Roughness", "0", "0.01")
            } else if self.amount(site, "Subsurface Weight").is_some() {
                ("Subsurface Weight", "over 0", "0")
            } else {
                return;
            };
        let fault = GLASS_TINT
            .fault(format!("has Transmission, a coloured Specular Tint and {input} {found}"))
            .at("Shader Editor", input, "node_tree")
            .values(found, wanted)
            .help(format!("For Blender to show what the game draws, set {input} to {wanted}."))
            .instead("drew it brighter than EEVEE does");
        self.report(site, fault);
    }

    /// Under a thin wall, some of the light leaves by the far side. Elsewhere it is all diffuse.
    fn subsurface(&mut self, site: Site<'a>, layer: Layer) -> Option<Layer> {
        if !self.is_thin(site) {
            self.check_subsurface(site, ["Subsurface Radius", "Subsurface Scale"]);
            return None;
        }
        let anisotropy = self.value(site, "Subsurface Anisotropy");
        let half = self.program.number(0.5);
        let onward = self.program.mix(half, layer.tint, anisotropy);
        let [amount, onward] = [layer.amount, onward].map(|each| self.program.saturate(each));
        let amount = self.program.apply(Operator::Multiply, amount, onward);
        Some(Layer { kind: LayerKind::Translucent, amount, ..layer })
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
    fn amount(&mut self, site: Site<'a>, name: &str) -> Option<Value> {
        let amount = self.value(site, name);
        self.program.known(amount).is_none_or(|known| known.x > 0.0).then_some(amount)
    }

    fn is_whole(&self, amount: Value) -> bool {
        self.program.known(amount).is_some_and(|known| known.x >= 1.0)
    }

    /// Warns if light is known to spread far, by the node's inputs of these names.
    pub(super) fn check_subsurface(&mut self, site: Site<'a>, names: [&str; 2]) {
        let [radius, scale] = names.map(|name| self.value(site, name));
        let reach = self.program.apply(Operator::Multiply, radius, scale);
        let reach = self.program.known(reach).map_or(0.0, |each| each.truncate().max_element());
        if reach > WIDEST_SUBSURFACE {
            let fault = SUBSURFACE_WIDE
                .fault(format!("spreads light {reach:.2} m under its surface"))
                .at("Shader Editor", names[1], "node_tree")
                .values(format!("{reach:.2} m"), format!("at most {WIDEST_SUBSURFACE} m"))
                .help(format!("For Blender to show what the game draws, lower {}.", names[1]))
                .instead("drew it with no spread");
            self.report(site, fault);
        }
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
