//! Nodes that only calculate. A mode that is not here gives `None`, and the node is refused.

mod mapping;
mod ramp;

use glam::Vec4;
use schemas::material::Operator::{
    Add, Divide, Dot, Less, Maximum, Minimum, Multiply, Power, Subtract,
};
use schemas::material::Value;

use super::{Reader, Reducer, Signal, Site};
use crate::texture_source::LUMINANCE;

impl<'a> Reducer<'a, '_> {
    pub(super) fn converter(
        &mut self,
        site: Site<'a>,
        output: usize,
        settings: &mut Reader<'_>,
    ) -> Option<Signal> {
        let output = &site.node.outputs[output];
        let value = match site.node.kind.strip_prefix("ShaderNode")? {
            "Mix" => {
                let is_colour = settings.text("data_type") == "RGBA";
                let mode = settings.text("blend_type");
                let clamp = settings.flag("clamp_result");
                settings.ignore(&["factor_mode"]);
                let factor = self.value(site, "Factor");
                let share = self.clamped(factor, settings.flag("clamp_factor"));
                let mixed =
                    self.blend(site, if is_colour { mode } else { "MIX" }, ["A", "B"], share)?;
                self.clamped(mixed, is_colour && clamp)
            }
            "MixRGB" => {
                let factor = self.value(site, "Fac");
                let share = self.program.saturate(factor);
                let mixed =
                    self.blend(site, settings.text("blend_type"), ["Color1", "Color2"], share)?;
                self.clamped(mixed, settings.flag("use_clamp"))
            }
            "Math" => {
                let inputs = ["Value", "Value_001", "Value_002"].map(|name| self.value(site, name));
                let result = self.math(settings.text("operation"), inputs)?;
                self.clamped(result, settings.flag("use_clamp"))
            }
            "VectorMath" => {
                let [a, b, c, scale] = ["Vector", "Vector_001", "Vector_002", "Scale"]
                    .map(|name| self.value(site, name));
                match settings.text("operation") {
                    "SCALE" => self.program.apply(Multiply, a, scale),
                    "DOT_PRODUCT" => self.program.apply(Dot, a, b),
                    "POWER" if !self.inputs_are_constant => self.signed_power(a, b)?,
                    operation => self.math(operation, [a, b, c])?,
                }
            }
            "Clamp" if settings.text("clamp_type") == "MINMAX" => {
                let [value, least, most] =
                    ["Value", "Min", "Max"].map(|name| self.value(site, name));
                let floored = self.program.apply(Maximum, value, least);
                self.program.apply(Minimum, floored, most)
            }
            "MapRange"
                if settings.text("interpolation_type") == "LINEAR"
                    && settings.text("data_type") == "FLOAT" =>
            {
                let [value, from, to, low, high] =
                    ["Value", "From Min", "From Max", "To Min", "To Max"]
                        .map(|name| self.value(site, name));
                let along = self.program.apply(Subtract, value, from);
                let span = self.program.apply(Subtract, to, from);
                let share = self.program.apply(Divide, along, span);
                let clamps = settings.flag("clamp");
                let share = self.clamped(share, clamps);
                let mapped = self.program.mix(low, high, share);
                if self.inputs_are_constant {
                    mapped
                } else {
                    self.unless_empty(mapped, span, clamps.then_some([low, high]))
                }
            }
            "ValToRGB" if settings.text("color_ramp.color_mode") == "RGB" => {
                self.ramp(site, settings.text("color_ramp.interpolation"), output.id == "Alpha")?
            }
            "Mapping" => self.mapping(site, settings.text("vector_type"))?,
            "Invert" => {
                let colour = self.value(site, "Color");
                let share = self.value(site, "Fac");
                let inverse = self.program.one_minus(colour);
                self.program.mix(colour, inverse, share)
            }
            "Gamma" => {
                let colour = self.value(site, "Color");
                let gamma = self.value(site, "Gamma");
                // Gamma leaves zero and negative values unchanged.
                let zero = self.program.number(0.0);
                let is_lit = self.program.apply(Less, zero, colour);
                let floored = self.program.floored(colour);
                let raised = self.program.apply(Power, floored, gamma);
                self.program.mix(colour, raised, is_lit)
            }
            "RGBToBW" => {
                let colour = self.value(site, "Color");
                self.program.apply_to(Dot, colour, LUMINANCE)
            }
            "SeparateColor" | "SeparateXYZ" if ["", "RGB"].contains(&settings.text("mode")) => {
                let whole = self.value(site, &site.node.inputs.first()?.id);
                let channel =
                    site.node.outputs.iter().take(3).position(|each| each.id == output.id)?;
                self.program.channel(whole, channel as u8)
            }
            "CombineColor" | "CombineXYZ" if ["", "RGB"].contains(&settings.text("mode")) => {
                let [x, y, z] = site
                    .node
                    .inputs
                    .first_chunk::<3>()?
                    .each_ref()
                    .map(|each| self.value(site, &each.id));
                self.program.combine(x, y, z)
            }
            _ => return None,
        };
        Some(match output.kind.as_str() {
            "RGBA" => Signal::Colour(value),
            "VECTOR" => Signal::Vector(value),
            _ => Signal::Number(value),
        })
    }

    fn clamped(&mut self, value: Value, clamp: bool) -> Value {
        if clamp { self.program.saturate(value) } else { value }
    }

    /// EEVEE maps an empty range to zero, and then clamps that between the `ends`.
    fn unless_empty(&mut self, mapped: Value, span: Value, ends: Option<[Value; 2]>) -> Value {
        let program = &mut self.program;
        let mut of_empty = program.number(0.0);
        if let Some([low, high]) = ends {
            let [least, most] = [Minimum, Maximum].map(|end| program.apply(end, low, high));
            let floored = program.apply(Maximum, of_empty, least);
            of_empty = program.apply(Minimum, floored, most);
        }
        let has_span = program.apply(Divide, span, span);
        program.mix(of_empty, mapped, has_span)
    }

    fn math(&mut self, operation: &str, [a, b, c]: [Value; 3]) -> Option<Value> {
        let program = &mut self.program;
        Some(match operation {
            "ADD" => program.apply(Add, a, b),
            "SUBTRACT" => program.apply(Subtract, a, b),
            "MULTIPLY" => program.apply(Multiply, a, b),
            "DIVIDE" => program.apply(Divide, a, b),
            "POWER" => self.power(a, b)?,
            "SQRT" => program.apply_to(Power, a, [0.5; 4]),
            "MINIMUM" => program.apply(Minimum, a, b),
            "MAXIMUM" => program.apply(Maximum, a, b),
            "LESS_THAN" => program.apply(Less, a, b),
            "GREATER_THAN" => program.apply(Less, b, a),
            "MULTIPLY_ADD" => {
                let product = program.apply(Multiply, a, b);
                program.apply(Add, product, c)
            }
            "ABSOLUTE" => {
                let opposite = program.apply_to(Multiply, a, [-1.0; 4]);
                program.apply(Maximum, a, opposite)
            }
            _ => return None,
        })
    }

    /// A negative base has only integer powers. Those are built from steps that every version of
    /// the renderer draws alike.
    fn power(&mut self, base: Value, exponent: Value) -> Option<Value> {
        let program = &mut self.program;
        let known = program.known(exponent);
        if let Some((base, exponent)) = program.known(base).zip(known)
            && self.inputs_are_constant
        {
            // When Blender folds constants, a nearly integer exponent does not count as one.
            let undefined = base.cmplt(Vec4::ZERO) & exponent.fract().cmpne(Vec4::ZERO);
            let [base, exponent] = [Vec4::select(undefined, Vec4::ZERO, base), exponent]
                .map(|each| program.constant(each));
            return Some(program.apply(Power, base, exponent));
        }
        let uniform = known.filter(|power| program.is(exponent, power.x));
        Some(match uniform.map(|power| power.x.rem_euclid(2.0)) {
            Some(0.0) => {
                let size = self.math("ABSOLUTE", [base; 3])?;
                self.program.apply(Power, size, exponent)
            }
            Some(1.0) => {
                let even = program.apply_to(Subtract, exponent, [1.0; 4]);
                let size = self.power(base, even)?;
                self.program.apply(Multiply, size, base)
            }
            _ => program.apply(Power, base, exponent),
        })
    }

    /// Vector Math's power in EEVEE: a negative base keeps its sign unless the exponent is even.
    fn signed_power(&mut self, base: Value, exponent: Value) -> Option<Value> {
        let size = self.math("ABSOLUTE", [base; 3])?;
        let program = &mut self.program;
        let [zero, minus_one] = [0.0, -1.0].map(|number| program.number(number));
        let is_uneven = match program.known(exponent) {
            Some(known) => program.constant(known.map(|each| f32::from(each % 2.0 != 0.0))),
            None => {
                // Minus one to an even power is one, and to any other it is minus one or zero.
                let parity = program.apply(Power, minus_one, exponent);
                program.apply_to(Less, parity, [0.5; 4])
            }
        };
        let is_negative = program.apply(Less, base, zero);
        let flips = program.apply(Multiply, is_negative, is_uneven);
        let raised = program.apply(Power, size, exponent);
        let opposite = program.apply(Multiply, raised, minus_one);
        Some(program.mix(raised, opposite, flips))
    }

    fn blend(
        &mut self,
        site: Site<'a>,
        mode: &str,
        names: [&str; 2],
        share: Value,
    ) -> Option<Value> {
        let a = self.value(site, names[0]);
        // An input that is mixed in by a factor of 0 is not rendered, so it is not checked.
        if self.program.is(share, 0.0) {
            self.inputs_are_constant &= site.node.input(names[1]).is_none_or(|b| b.link.is_none());
            return Some(a);
        }
        let b = self.value(site, names[1]);
        let screen = |program: &mut super::Builder| {
            let a = program.one_minus(a);
            let b = program.one_minus(b);
            let dark = program.apply(Multiply, a, b);
            program.one_minus(dark)
        };
        let program = &mut self.program;
        let blended = match mode {
            "MIX" => b,
            "DARKEN" => program.apply(Minimum, a, b),
            "LIGHTEN" => program.apply(Maximum, a, b),
            "SCREEN" => screen(program),
            "ADD" | "SUBTRACT" | "MULTIPLY" => self.math(mode, [a, b, b])?,
            "DIFFERENCE" => {
                let difference = program.apply(Subtract, a, b);
                self.math("ABSOLUTE", [difference; 3])?
            }
            "OVERLAY" => {
                let product = program.apply(Multiply, a, b);
                let screened = screen(program);
                let dark = program.apply(Add, product, product);
                let doubled = program.apply(Add, screened, screened);
                let light = program.apply_to(Subtract, doubled, [1.0; 4]);
                let is_dark = program.apply_to(Less, a, [0.5; 4]);
                program.mix(light, dark, is_dark)
            }
            _ => return None,
        };
        Some(self.program.mix(a, blended, share))
    }
}
