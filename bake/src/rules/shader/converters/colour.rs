//! The nodes that adjust a colour, and those that take it apart and put it together.

use schemas::material::Operator::{Add, Divide, Maximum, Minimum, Multiply, Power, Subtract};
use schemas::program::{Function, Value};

use super::{Builder, Reducer, Site};

impl<'a> Reducer<'a, '_> {
    pub(super) fn invert(&mut self, site: Site<'a>) -> Value {
        let [colour, share] = ["Color", "Fac"].map(|name| self.value(site, name));
        let inverse = self.program.one_minus(colour);
        self.program.mix(colour, inverse, share)
    }

    pub(super) fn gamma(&mut self, site: Site<'a>) -> Value {
        let [colour, gamma] = ["Color", "Gamma"].map(|name| self.value(site, name));
        let program = &mut self.program;
        // Gamma leaves zero and negative values unchanged.
        let is_lit = program.is_positive(colour);
        let floored = program.floored(colour);
        let raised = program.apply(Power, floored, gamma);
        // A mix would round a tiny result away.
        let unlit = program.apply_to(Minimum, colour, [0.0; 4]);
        program.multiply_add(raised, is_lit, unlit)
    }

    pub(super) fn brightness_contrast(&mut self, site: Site<'a>) -> Value {
        let [colour, brightness, contrast] =
            ["Color", "Bright", "Contrast"].map(|name| self.value(site, name));
        let program = &mut self.program;
        // Contrast turns about a half.
        let gain = program.plus(contrast, 1.0);
        let turn = program.times(contrast, 0.5);
        let offset = program.apply(Subtract, brightness, turn);
        let adjusted = program.multiply_add(colour, gain, offset);
        program.floored(adjusted)
    }

    pub(super) fn hue_saturation_value(&mut self, site: Site<'a>) -> Value {
        let [colour, share, turn, saturation_gain, value_gain] =
            ["Color", "Fac", "Hue", "Saturation", "Value"].map(|name| self.value(site, name));
        let program = &mut self.program;
        let hsv = program.call(Function::RgbToHsv, colour);
        let [hue, saturation, value] = program.channels(hsv);
        // A Hue of a half changes nothing.
        let turn = program.plus(turn, 0.5);
        let hue = program.apply(Add, hue, turn);
        let hue = program.fraction(hue);
        let saturation = program.apply(Multiply, saturation, saturation_gain);
        let saturation = program.saturate(saturation);
        let value = program.apply(Multiply, value, value_gain);
        let hsv = program.combine(hue, saturation, value);
        let adjusted = program.call(Function::HsvToRgb, hsv);
        program.mix(colour, adjusted, share)
    }

    /// Separate Color, or Separate XYZ, which has no `mode`.
    pub(super) fn separate(&mut self, site: Site<'a>, mode: &str, output: usize) -> Option<Value> {
        let whole = self.value(site, &site.node.inputs.first()?.id);
        let program = &mut self.program;
        let parts = match mode {
            "" | "RGB" => whole,
            "HSV" => program.call(Function::RgbToHsv, whole),
            "HSL" => rgb_to_hsl(program, whole),
            _ => return None,
        };
        (output < 3).then(|| program.channel(parts, output as u8))
    }

    /// Combine Color, or Combine XYZ, which has no `mode`.
    pub(super) fn combine_node(&mut self, site: Site<'a>, mode: &str) -> Option<Value> {
        let inputs = site.node.inputs.first_chunk::<3>()?;
        let parts = inputs.each_ref().map(|input| self.value(site, &input.id));
        let program = &mut self.program;
        match mode {
            "" | "RGB" => Some(program.vector_of(parts)),
            "HSV" => Some(hsv_to_rgb(program, parts)),
            "HSL" => Some(hsl_to_rgb(program, parts)),
            _ => None,
        }
    }
}

/// EEVEE takes a hue outside 0 to 1 into the last sixth of the circle, from magenta to red.
fn hsv_to_rgb(program: &mut Builder, [hue, saturation, value]: [Value; 3]) -> Value {
    let sixths = program.times(hue, 6.0);
    let within_sixth = program.fraction(sixths);
    let last_sixth = program.plus(within_sixth, 5.0);
    let stray = program.times(last_sixth, 1.0 / 6.0);
    let limited = program.saturate(hue);
    let excess = program.apply(Subtract, hue, limited);
    let is_outside = program.is_nonzero(excess);
    let hue = program.mix(limited, stray, is_outside);
    let hsv = program.combine(hue, saturation, value);
    program.call(Function::HsvToRgb, hsv)
}

fn rgb_to_hsl(program: &mut Builder, colour: Value) -> Value {
    let [red, green, blue] = program.channels(colour);
    let [least, most] = [Minimum, Maximum].map(|pick| {
        let of_two = program.apply(pick, red, green);
        program.apply(pick, of_two, blue)
    });
    let hsv = program.call(Function::RgbToHsv, colour);
    let hue = program.channel(hsv, 0);
    let sum = program.apply(Add, least, most);
    let lightness = program.times(sum, 0.5);
    let chroma = program.apply(Subtract, most, least);
    let widest = widest_chroma(program, lightness);
    let saturation = program.apply(Divide, chroma, widest);
    let lightness = program.apply_to(Minimum, lightness, [1.0; 4]);
    program.combine(hue, saturation, lightness)
}

fn hsl_to_rgb(program: &mut Builder, [hue, saturation, lightness]: [Value; 3]) -> Value {
    let one = program.number(1.0);
    let pure = program.combine(hue, one, one);
    let pure = program.call(Function::HsvToRgb, pure);
    let centred = program.plus(pure, -0.5);
    let widest = widest_chroma(program, lightness);
    let chroma = program.apply(Multiply, widest, saturation);
    program.multiply_add(centred, chroma, lightness)
}

/// The chroma of a fully saturated colour, which falls to nothing at black and at white.
fn widest_chroma(program: &mut Builder, lightness: Value) -> Value {
    let darkness = program.one_minus(lightness);
    let room = program.apply(Minimum, lightness, darkness);
    program.times(room, 2.0)
}
