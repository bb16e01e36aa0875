//! Procedural texture nodes. Each becomes one `Pattern`, with plain arithmetic around it.

mod regular;
mod scattered;

use schemas::material::Operator;
use schemas::program::pattern::MAX_DETAIL;
use schemas::program::{Op, Pattern, Value};

use super::{Reader, Reducer, Signal, Site};

impl<'a> Reducer<'a, '_> {
    pub(super) fn pattern(
        &mut self,
        site: Site<'a>,
        output: usize,
        settings: &mut Reader<'_>,
    ) -> Option<Signal> {
        let socket = &site.node.outputs[output];
        let is_colour = socket.kind == "RGBA";
        let value = match site.node.kind.strip_prefix("ShaderNodeTex")? {
            "Brick" => self.brick(site, settings, is_colour),
            "Checker" => self.checker(site, is_colour),
            "Gabor" => self.gabor(site, settings, &socket.id)?,
            "Gradient" => self.gradient(site, settings)?,
            "Magic" => self.magic(site, settings, is_colour),
            "Noise" => self.noise(site, settings, is_colour)?,
            "Voronoi" => self.voronoi(site, settings, &socket.id)?,
            "Wave" => self.wave(site, settings)?,
            "WhiteNoise" => self.white_noise(site, settings, is_colour)?,
            _ => return None,
        };
        Some(match socket.kind.as_str() {
            "RGBA" => Signal::Colour(value),
            "VECTOR" => Signal::Vector(value),
            _ => Signal::Number(value),
        })
    }

    fn push_pattern(&mut self, pattern: Pattern, inputs: &[Value]) -> Value {
        self.program.push(Op::Pattern(pattern), inputs)
    }

    fn pattern_vector(&mut self, site: Site<'a>) -> Value {
        self.value_or(site, "Vector", Self::generated)
    }

    /// The node's Vector times its Scale.
    fn scaled_vector(&mut self, site: Site<'a>) -> Value {
        let vector = self.pattern_vector(site);
        let scale = self.value(site, "Scale");
        self.program.apply(Operator::Multiply, vector, scale)
    }

    /// The greatest whole Detail that `detail` may need.
    fn max_detail(&self, detail: Value) -> u8 {
        self.program.known(detail).map_or(MAX_DETAIL, |known| MAX_DETAIL.min(known.x.ceil() as u8))
    }
}
