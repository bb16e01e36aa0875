//! Nodes that only calculate. A mode that is not here gives `None`, and the node is refused.

mod blend;
mod colour;
mod constants;
mod curves;
mod math;
mod menu;
mod ramp;
mod range;
mod rotation;
mod spectrum;
mod vector_math;

use schemas::material::Operator::{Dot, Multiply, Subtract};
use schemas::program::Value;

use super::{Builder, Reader, Reducer, Signal, Site};
use crate::texture_source::LUMINANCE;

/// Which of Blender's two implementations of a node applies. They differ in their corner cases.
#[derive(Clone, Copy, PartialEq)]
enum Evaluator {
    /// Blender's CPU code, for a node whose inputs are all constant.
    Folding,
    Shader,
}

impl<'a> Reducer<'a, '_> {
    pub(super) fn converter(
        &mut self,
        site: Site<'a>,
        output: usize,
        settings: &mut Reader<'_>,
    ) -> Option<Signal> {
        let socket = &site.node.outputs[output];
        let value = match site.node.kind.trim_start_matches("ShaderNode") {
            "Math" => {
                let inputs = ["Value", "Value_001", "Value_002"].map(|name| self.value(site, name));
                let evaluator = self.evaluator();
                let operation = settings.text("operation");
                if operation == "LOGARITHM" && self.program.is(inputs[1], 1.0) {
                    self.report(site, super::undefined::base_of_one());
                }
                let result = math::calculate(&mut self.program, operation, inputs, evaluator)?;
                self.clamped(result, settings.flag("use_clamp"))
            }
            "VectorMath" => {
                let inputs = ["Vector", "Vector_001", "Vector_002", "Scale"]
                    .map(|name| self.value(site, name));
                let evaluator = self.evaluator();
                let operation = settings.text("operation");
                vector_math::calculate(&mut self.program, operation, inputs, evaluator)?
            }
            "Mix" => self.mix_node(site, settings)?,
            "MixRGB" => self.legacy_mix_node(site, settings)?,
            "Clamp" => self.clamp_node(site, settings.text("clamp_type"))?,
            "MapRange" => self.map_range(site, settings)?,
            "ValToRGB" => self.ramp(site, settings, socket.id == "Alpha")?,
            "RGBCurve" | "VectorCurve" | "FloatCurve" => self.curve_node(site, settings)?,
            "Blackbody" => self.blackbody(site)?,
            "Wavelength" => {
                let wavelength = self.value(site, "Wavelength");
                spectrum::colour_of(&mut self.program, wavelength)
            }
            "Invert" => self.invert(site),
            "Gamma" => self.gamma(site),
            "BrightContrast" => self.brightness_contrast(site),
            "HueSaturation" => self.hue_saturation_value(site),
            "RGBToBW" => {
                let colour = self.value(site, "Color");
                self.program.apply_to(Dot, colour, LUMINANCE)
            }
            "SeparateColor" | "SeparateXYZ" => {
                self.separate(site, settings.text("mode"), output)?
            }
            "CombineColor" | "CombineXYZ" => self.combine_node(site, settings.text("mode"))?,
            "Mapping" => self.mapping(site, settings.text("vector_type"))?,
            "VectorRotate" => self.vector_rotate(site, settings)?,
            "Normal" => self.normal_node(site, socket.id == "Dot")?,
            "Squeeze" => self.squeeze(site),
            // In a material, EEVEE gives the Strength at every output.
            "LightFalloff" => self.value(site, "Strength"),
            kind => self.constant_node(kind, settings)?,
        };
        Some(match socket.kind.as_str() {
            "RGBA" => Signal::Colour(value),
            "VECTOR" => Signal::Vector(value),
            _ => Signal::Number(value),
        })
    }

    /// It is settled only once all of a node's inputs have been read.
    fn evaluator(&self) -> Evaluator {
        if self.inputs_are_constant { Evaluator::Folding } else { Evaluator::Shader }
    }

    fn clamped(&mut self, value: Value, clamp: bool) -> Value {
        if clamp { self.program.saturate(value) } else { value }
    }

    fn normal_node(&mut self, site: Site<'a>, wants_dot: bool) -> Option<Value> {
        // The ball on the node is the value of its first output.
        let chosen = self.literal(site, site.node.outputs.first()?)?.value()?;
        if !wants_dot {
            return Some(chosen);
        }
        let given = self.value(site, "Normal");
        let given = self.program.unit_vector(given);
        Some(self.program.apply(Dot, given, chosen))
    }

    fn squeeze(&mut self, site: Site<'a>) -> Value {
        let [value, width, centre] =
            ["Value", "Width", "Center"].map(|name| self.value(site, name));
        let centred = self.program.apply(Subtract, value, centre);
        let scaled = self.program.apply(Multiply, centred, width);
        math::logistic(&mut self.program, scaled)
    }
}
