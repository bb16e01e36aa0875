//! BSDF and emission nodes, whose outputs are closures.

use schemas::material::{Operator, Step, Surface};

use super::{Program, Reader, Reducer, Signal, Site};
use crate::facts::{Socket, Value};

/// The Principled BSDF's inputs that are drawn.
const DRAWN: [&str; 9] = [
    "Base Color",
    "Metallic",
    "Roughness",
    "IOR",
    "Alpha",
    "Normal",
    "Specular IOR Level",
    "Emission Color",
    "Emission Strength",
];
/// The inputs that switch on a feature that is not drawn.
const SWITCHES: [&str; 5] = [
    "Subsurface Weight",
    "Transmission Weight",
    "Coat Weight",
    "Sheen Weight",
    "Thin Film Thickness",
];
/// Prefixes of the inputs that do nothing while `SWITCHES` are off, or that EEVEE does not read.
const IDLE: [&str; 9] = [
    "Subsurface",
    "Transmission Dispersion",
    "Coat",
    "Sheen",
    "Thin Film",
    "Thin Wall",
    "Anisotropic",
    "Tangent",
    "Diffuse Roughness",
];

/// What a shader socket carries.
#[derive(Clone, Copy)]
pub struct Closure {
    pub surface: Surface,
    /// The fraction that reflects light. The rest was mixed in from purely emissive shaders.
    pub(super) lit: u16,
}

impl<'a> Reducer<'a, '_> {
    /// A surface that is not a mix.
    pub(super) fn unmixed(&mut self, surface: Surface) -> Closure {
        let only_shines = self.is_matt(&surface) && self.program.is(surface.base_colour, 0.0);
        Closure { surface, lit: self.program.number(f32::from(!only_shines)) }
    }

    pub(super) fn is_matt(&self, surface: &Surface) -> bool {
        self.program.is(surface.specular, 0.0) && self.program.is(surface.metallic, 0.0)
    }

    /// The surface as it is stored, and whether that is [partly lit].
    ///
    /// [partly lit]: schemas::sections::MaterialFlags::PARTLY_LIT
    pub(super) fn stored(&mut self, Closure { mut surface, lit }: Closure) -> (Surface, bool) {
        let is_partly_lit = !self.program.is(lit, 1.0) && !self.is_matt(&surface);
        if is_partly_lit {
            surface.specular = self.program.push(Step::Combine(surface.specular, lit, lit));
        }
        (surface, is_partly_lit)
    }

    /// What an unlinked shader socket gives: opaque, and neither reflecting nor emitting.
    pub(super) fn black(&mut self) -> Surface {
        let [zero, one, ior] = [0.0, 1.0, 1.5].map(|number| self.program.number(number));
        let normal = self.program.push(Step::Normal);
        Surface {
            base_colour: zero,
            alpha: one,
            metallic: zero,
            roughness: one,
            ior,
            specular: zero,
            emission: zero,
            normal,
        }
    }

    pub(super) fn material_output(&mut self, site: Site<'a>) -> Closure {
        // Thickness only affects transmitted light, which is refused.
        let others = site
            .node
            .inputs
            .iter()
            .filter(|each| !["Surface", "Thickness"].contains(&each.id.as_str()));
        for socket in others.filter(|each| each.link.is_some()) {
            self.refuse_input(site, socket, "empty");
        }
        self.shader(site, "Surface")
    }

    pub(super) fn closure(&mut self, site: Site<'a>, settings: &mut Reader<'_>) -> Option<Closure> {
        let surface = match site.node.kind.as_str() {
            "ShaderNodeBsdfPrincipled" => {
                self.scatterings.push(settings.text("distribution") == "GGX");
                self.principled(site)
            }
            "ShaderNodeBsdfDiffuse" => {
                let normal = self.value_or(site, "Normal", Step::Normal);
                Surface { base_colour: self.value(site, "Color"), normal, ..self.black() }
            }
            "ShaderNodeEmission" | "ShaderNodeBackground" => {
                // Unlike a Principled BSDF's, this emission is never negative.
                let emission = self.emission(site, ["Color", "Strength"], Program::floored);
                Surface { emission, ..self.black() }
            }
            "ShaderNodeBsdfTransparent" => {
                let colour = self.value(site, "Color");
                let grey = self.program.known(colour).is_some_and(|each| {
                    each.x == each.y && each.y == each.z && (0.0..=1.0).contains(&each.x)
                });
                if let Some(socket) = site.node.input("Color").filter(|_| !grey) {
                    self.refuse_input(site, socket, "white or grey");
                }
                let clear = self.program.push(Step::Channel(colour, 1));
                Surface { alpha: self.program.one_minus(clear), ..self.black() }
            }
            "ShaderNodeMixShader" => return Some(self.mix_shaders(site)),
            "ShaderNodeAddShader" => return self.add_shaders(site),
            _ => return None,
        };
        Some(self.unmixed(surface))
    }

    pub(super) fn shader(&mut self, site: Site<'a>, name: &str) -> Closure {
        if let Some(Signal::Shader(closure)) =
            site.node.input(name).and_then(|socket| self.input(site, socket))
        {
            return closure;
        }
        let black = self.black();
        self.unmixed(black)
    }

    /// A colour times a strength, each first passed through `taken`.
    fn emission(
        &mut self,
        site: Site<'a>,
        [colour, strength]: [&str; 2],
        taken: fn(&mut Program, u16) -> u16,
    ) -> u16 {
        let strength = self.value(site, strength);
        let strength = taken(&mut self.program, strength);
        if self.program.is(strength, 0.0) {
            return strength;
        }
        let colour = self.value(site, colour);
        let colour = taken(&mut self.program, colour);
        self.program.apply(Operator::Multiply, colour, strength)
    }

    fn principled(&mut self, site: Site<'a>) -> Surface {
        let undrawn = |each: &&Socket| each.enabled && !DRAWN.contains(&each.id.as_str());
        for socket in site.node.inputs.iter().filter(undrawn) {
            let idle = IDLE.iter().any(|start| socket.id.starts_with(start));
            if (!idle || SWITCHES.contains(&socket.id.as_str())) && !self.is_default(site, socket) {
                self.refuse_input(site, socket, &socket.default.to_string());
            }
        }
        let alpha = self.value(site, "Alpha");
        let surface = Surface {
            base_colour: self.value(site, "Base Color"),
            alpha,
            metallic: self.value(site, "Metallic"),
            roughness: self.value(site, "Roughness"),
            ior: self.value(site, "IOR"),
            specular: self.value(site, "Specular IOR Level"),
            emission: self.emission(site, ["Emission Color", "Emission Strength"], |_, it| it),
            normal: self.value_or(site, "Normal", Step::Normal),
        };
        // An IOR below 1 gives total internal reflection past some angle, like a bubble in water.
        let is_thinner = self.program.known(surface.ior).is_some_and(|ior| ior.x < 0.995);
        let shows =
            !self.program.is(surface.specular, 0.0) && !self.program.is(surface.metallic, 1.0);
        if let Some(socket) = site.node.input("IOR").filter(|_| is_thinner && shows) {
            self.refuse_input(site, socket, "1 or more");
        }
        surface
    }

    /// A link from a group's input or a Value node may still carry the default.
    fn is_default(&mut self, site: Site<'a>, socket: &Socket) -> bool {
        if socket.link.is_none() {
            return socket.value.is_like(&socket.default);
        }
        let default = match &socket.default {
            Value::List(parts) => parts.first().and_then(Value::number),
            single => single.number(),
        };
        self.in_undrawn_input = true;
        let value = self.value(site, &socket.id);
        self.in_undrawn_input = false;
        default.is_some_and(|default| self.program.is(value, default))
    }
}
