//! The nodes whose curves the extractor has Blender sample: RGB Curves, Vector Curves, Float Curve
//! and Blackbody. Each becomes a table, as it does in EEVEE.

use glam::Vec4;
use schemas::material::Operator::{Divide, Minimum, Subtract};
use schemas::program::{Function, Value};

use super::{Builder, Evaluator, Reader, Reducer, Site};
use crate::facts::curves::{Curve, SAMPLES};

/// A curve that is nowhere further than this from the diagonal changes nothing that can be seen.
const STRAIGHT: f32 = 1e-4;
/// What Blender has applied in a sampled curve.
const SAMPLED_SETTINGS: [&str; 7] = [
    "mapping.curves",
    "mapping.extend",
    "mapping.use_clip",
    "mapping.clip_min_x",
    "mapping.clip_min_y",
    "mapping.clip_max_x",
    "mapping.clip_max_y",
];

impl<'a> Reducer<'a, '_> {
    /// A node's sampled curves, if it has `N` that hold only finite numbers.
    pub(super) fn curves<const N: usize>(&self, site: Site<'a>) -> Option<[Curve<'a>; N]> {
        self.judge.facts.curves_of(site.tree, site.index)?.try_into().ok()
    }

    pub(super) fn curve_node(
        &mut self,
        site: Site<'a>,
        settings: &mut Reader<'_>,
    ) -> Option<Value> {
        settings.ignore(&SAMPLED_SETTINGS);
        let [share, given] = site.node.inputs.first_chunk()?.each_ref();
        let [share, given] = [share, given].map(|input| self.value(site, &input.id));
        let curved = match site.node.kind.as_str() {
            "ShaderNodeRGBCurve" => {
                let [red, green, blue, combined] = self.curves(site)?;
                let toned = follow(&mut self.program, [&combined; 4], given);
                follow(&mut self.program, [&red, &green, &blue, &blue], toned)
            }
            "ShaderNodeVectorCurve" => {
                let [x, y, z] = self.curves(site)?;
                follow(&mut self.program, [&x, &y, &z, &z], given)
            }
            _ => {
                let [curve] = self.curves(site)?;
                let curved = follow(&mut self.program, [&curve; 4], given);
                // Only folding keeps the result within the curve's clipping box.
                if self.evaluator() == Evaluator::Folding && settings.flag("mapping.use_clip") {
                    let ends = ["mapping.clip_min_y", "mapping.clip_max_y"]
                        .map(|end| self.program.number(settings.number(end)));
                    self.program.between(curved, ends)
                } else {
                    curved
                }
            }
        };
        Some(self.program.mix(given, curved, share))
    }

    pub(super) fn blackbody(&mut self, site: Site<'a>) -> Option<Value> {
        let mut curves = self.curves(site)?;
        let temperature = self.value(site, "Temperature");
        if self.evaluator() == Evaluator::Shader {
            // EEVEE spreads the range over the edges of its table's texels, not over their centres.
            for Curve { range: [start, end], .. } in &mut curves {
                let half_texel = (*end - *start) / SAMPLES as f32 / 2.0;
                *start += half_texel;
                *end -= half_texel;
            }
        }
        let [red, green, blue] = curves;
        Some(follow(&mut self.program, [&red, &green, &blue, &blue], temperature))
    }
}

/// Passes each float of `input` through its own curve.
pub fn follow(program: &mut Builder, curves: [&Curve<'_>; 4], input: Value) -> Value {
    if curves.into_iter().all(is_diagonal) {
        return input;
    }
    let [starts, ends] = [0, 1].map(|end| Vec4::from(curves.map(|curve| curve.range[end])));
    let [start_slopes, end_slopes] =
        [0, 1].map(|end| program.constant(curves.map(|curve| curve.slopes[end])));
    let past_start = program.apply_to(Subtract, input, starts);
    let past_end = program.apply_to(Subtract, input, ends);
    let along = program.apply_to(Divide, past_start, ends - starts);
    let table = (0..SAMPLES).map(|row| curves.map(|curve| curve.values[row])).collect();
    let inside = program.call(Function::Lookup(table), along);

    let before = program.apply_to(Minimum, past_start, Vec4::ZERO);
    let after = program.floored(past_end);
    let extended = program.multiply_add(before, start_slopes, inside);
    program.multiply_add(after, end_slopes, extended)
}

fn is_diagonal(curve: &Curve<'_>) -> bool {
    let [start, end] = curve.range;
    let input = |row: usize| start + (end - start) * row as f32 / (SAMPLES - 1) as f32;
    curve.slopes.iter().all(|slope| (slope - 1.0).abs() < STRAIGHT)
        && curve.values.iter().enumerate().all(|(row, value)| (value - input(row)).abs() < STRAIGHT)
}
