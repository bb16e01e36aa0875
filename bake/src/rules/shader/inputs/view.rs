//! The nodes that depend on the view: Camera Data, Light Path, Fresnel and Layer Weight.

use schemas::material::Operator::{Divide, Dot, Less, Maximum, Minimum, Multiply, Power};
use schemas::material::Value;
use schemas::program::Input;

use super::{Reducer, Site};
use crate::rules::{bounce, cycles};

/// The least index of refraction, and the least that a Blend stays below 1.
const TINY: f32 = 1e-5;
/// The outputs of Light Path that are zero for every ray that EEVEE has without light probes.
const NEVER: &str = "Is Diffuse Ray,Is Glossy Ray,Is Singular Ray,Is Reflection Ray,\
    Is Transmission Ray,Is Volume Scatter Ray,Ray Depth,Diffuse Depth,Glossy Depth,\
    Transparent Depth,Transmission Depth,Portal Depth";

impl<'a> Reducer<'a, '_> {
    pub(super) fn camera_data(&mut self, output: &str) -> Option<Value> {
        let position = self.camera_position();
        Some(match output {
            "View Vector" => self.program.unit_vector(position),
            "View Z Depth" => self.program.channel(position, 2),
            "View Distance" => self.program.vector_length(position),
            _ => return None,
        })
    }

    pub(super) fn light_path(&mut self, site: Site<'a>, output: &str) -> Option<Value> {
        if output != "Is Shadow Ray" && bounce::is_on(self.judge.facts) {
            self.report(site, cycles::light_path(output));
        }
        let is_shadow = self.program.read(Input::IsShadow, &[]);
        match output {
            "Is Shadow Ray" => Some(is_shadow),
            // As a comparison, so that one minus it is still known to be 0 or 1.
            "Is Camera Ray" => Some(self.program.apply_to(Less, is_shadow, [0.5; 4])),
            "Ray Length" => self.camera_data("View Distance"),
            _ => NEVER.split(',').any(|each| each == output).then(|| self.program.number(0.0)),
        }
    }

    pub(super) fn fresnel_node(&mut self, site: Site<'a>) -> Value {
        let normal = self.value_or(site, "Normal", Self::shading_normal);
        let ior = self.value(site, "IOR");
        let ior = self.program.apply_to(Maximum, ior, [TINY; 4]);
        self.program.read(Input::Fresnel, &[normal, ior])
    }

    pub(super) fn layer_weight(&mut self, site: Site<'a>, output: &str) -> Value {
        let normal = self.value_or(site, "Normal", Self::shading_normal);
        let blend = self.value(site, "Blend");
        let [half, one] = [0.5, 1.0].map(|number| self.program.number(number));
        let rest = self.program.one_minus(blend);
        let rest = self.program.apply_to(Maximum, rest, [TINY; 4]);
        if output == "Fresnel" {
            let ior = self.program.apply(Divide, one, rest);
            return self.program.read(Input::Fresnel, &[normal, ior]);
        }
        let normal = self.program.unit_vector(normal);
        let incoming = self.program.read(Input::Incoming, &[]);
        let program = &mut self.program;
        // The cosine's exponent goes from 0, through 1 at a Blend of a half, toward infinity. Each
        // of these factors is a half on the side of that where the other one changes.
        let low = program.floored(blend);
        let low = program.apply(Minimum, low, half);
        let high = program.apply(Minimum, rest, half);
        let exponent = program.apply(Divide, low, high);
        let exponent = program.apply(Multiply, exponent, half);
        let cosine = program.apply(Dot, normal, incoming);
        let square = program.apply(Multiply, cosine, cosine);
        let facing = program.apply(Power, square, exponent);
        program.one_minus(facing)
    }
}
