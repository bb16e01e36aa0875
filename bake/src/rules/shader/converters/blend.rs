//! The Mix node, its legacy form, and their blending modes.

use schemas::material::Operator::{Add, Divide, Less, Maximum, Minimum, Multiply, Subtract};
use schemas::program::{Function, Value};

use super::{Builder, Reader, Reducer, Site};

impl<'a> Reducer<'a, '_> {
    pub(super) fn mix_node(&mut self, site: Site<'a>, settings: &mut Reader<'_>) -> Option<Value> {
        let is_colour = settings.text("data_type") == "RGBA";
        let mode = settings.text("blend_type");
        let clamp = settings.flag("clamp_result");
        settings.ignore(&["factor_mode"]);
        let factor = self.value(site, "Factor");
        let share = self.clamped(factor, settings.flag("clamp_factor"));
        let mixed = self.blend(site, if is_colour { mode } else { "MIX" }, ["A", "B"], share)?;
        Some(self.clamped(mixed, is_colour && clamp))
    }

    pub(super) fn legacy_mix_node(
        &mut self,
        site: Site<'a>,
        settings: &mut Reader<'_>,
    ) -> Option<Value> {
        let factor = self.value(site, "Fac");
        let share = self.program.saturate(factor);
        let mixed = self.blend(site, settings.text("blend_type"), ["Color1", "Color2"], share)?;
        Some(self.clamped(mixed, settings.flag("use_clamp")))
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
        let is_hidden = self.program.is(share, 0.0)
            && site.node.input(names[1]).is_some_and(|b| !self.may_be_folded(site, b));
        let b = if is_hidden {
            self.inputs_are_constant = false;
            a
        } else {
            self.value(site, names[1])
        };
        blend(&mut self.program, mode, [a, b], share)
    }
}

fn blend(program: &mut Builder, mode: &str, [a, b]: [Value; 2], share: Value) -> Option<Value> {
    Some(match mode {
        "DODGE" => dodge(program, [a, b], share),
        "BURN" => burn(program, [a, b], share),
        "EXCLUSION" => {
            let sum = program.apply(Add, a, b);
            let both = program.apply(Multiply, a, b);
            let twice = program.times(both, 2.0);
            let either = program.apply(Subtract, sum, twice);
            let mixed = program.mix(a, either, share);
            program.floored(mixed)
        }
        _ => {
            let blended = in_full(program, mode, [a, b])?;
            program.mix(a, blended, share)
        }
    })
}

/// The result at a factor of 1, for the modes that are linear in their factor.
fn in_full(program: &mut Builder, mode: &str, [a, b]: [Value; 2]) -> Option<Value> {
    Some(match mode {
        "MIX" => b,
        "DARKEN" => program.apply(Minimum, a, b),
        "LIGHTEN" => program.apply(Maximum, a, b),
        "ADD" => program.apply(Add, a, b),
        "SUBTRACT" => program.apply(Subtract, a, b),
        "MULTIPLY" => program.apply(Multiply, a, b),
        "DIVIDE" => {
            let quotient = program.apply(Divide, a, b);
            let is_defined = program.is_nonzero(b);
            program.mix(a, quotient, is_defined)
        }
        "DIFFERENCE" => program.absolute_difference(a, b),
        "SCREEN" => screen(program, a, b),
        "OVERLAY" => {
            let product = program.apply(Multiply, a, b);
            let screened = screen(program, a, b);
            let dark = program.apply(Add, product, product);
            let doubled = program.apply(Add, screened, screened);
            let light = program.apply_to(Subtract, doubled, [1.0; 4]);
            let is_dark = program.apply_to(Less, a, [0.5; 4]);
            program.mix(light, dark, is_dark)
        }
        "SOFT_LIGHT" => {
            let product = program.apply(Multiply, a, b);
            let screened = screen(program, a, b);
            program.mix(product, screened, a)
        }
        "LINEAR_LIGHT" => {
            let doubled = program.times(b, 2.0);
            let change = program.plus(doubled, -1.0);
            program.apply(Add, a, change)
        }
        _ => return exchange(program, mode, [a, b]),
    })
}

fn screen(program: &mut Builder, a: Value, b: Value) -> Value {
    let a = program.one_minus(a);
    let b = program.one_minus(b);
    let dark = program.apply(Multiply, a, b);
    program.one_minus(dark)
}

/// Gives `a` the hue, the saturation or the value of `b`.
fn exchange(program: &mut Builder, mode: &str, [a, b]: [Value; 2]) -> Option<Value> {
    // Grey has no hue, so nothing changes where the colour that supplies the hue is grey.
    let (taken, hue_source) = match mode {
        "HUE" => ([1.0, 0.0, 0.0, 0.0], Some(b)),
        "COLOR" => ([1.0, 1.0, 0.0, 0.0], Some(b)),
        "SATURATION" => ([0.0, 1.0, 0.0, 0.0], Some(a)),
        "VALUE" => ([0.0, 0.0, 1.0, 0.0], None),
        _ => return None,
    };
    let [own, other] = [a, b].map(|colour| program.call(Function::RgbToHsv, colour));
    let taken = program.constant(taken);
    let hsv = program.mix(own, other, taken);
    let changed = program.call(Function::HsvToRgb, hsv);
    let Some(hue_source) = hue_source else { return Some(changed) };
    let source = program.call(Function::RgbToHsv, hue_source);
    let saturation = program.channel(source, 1);
    let has_hue = program.is_nonzero(saturation);
    Some(program.mix(a, changed, has_hue))
}

fn dodge(program: &mut Builder, [a, b]: [Value; 2], share: Value) -> Value {
    let light = program.apply(Multiply, b, share);
    let divisor = program.one_minus(light);
    let quotient = program.apply(Divide, a, divisor);
    let limited = program.apply_to(Minimum, quotient, [1.0; 4]);
    // Full light turns all but black to white.
    let in_full_light = program.is_nonzero(a);
    let is_defined = program.is_positive(divisor);
    program.mix(in_full_light, limited, is_defined)
}

fn burn(program: &mut Builder, [a, b]: [Value; 2], share: Value) -> Value {
    let white = program.number(1.0);
    let divisor = program.mix(white, b, share);
    let dark = program.one_minus(a);
    let darker = program.apply(Divide, dark, divisor);
    let burnt = program.one_minus(darker);
    let limited = program.saturate(burnt);
    let is_defined = program.is_positive(divisor);
    program.apply(Multiply, limited, is_defined)
}
