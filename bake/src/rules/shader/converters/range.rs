//! The Clamp and Map Range nodes.

use schemas::material::Operator::{Divide, Maximum, Minimum, Multiply, Subtract};
use schemas::program::Value;

use super::{Builder, Evaluator, Reader, Reducer, Site};

const NUMBER_INPUTS: [&str; 6] = ["Value", "From Min", "From Max", "To Min", "To Max", "Steps"];
const VECTOR_INPUTS: [&str; 6] = [
    "Vector",
    "From_Min_FLOAT3",
    "From_Max_FLOAT3",
    "To_Min_FLOAT3",
    "To_Max_FLOAT3",
    "Steps_FLOAT3",
];

impl<'a> Reducer<'a, '_> {
    pub(super) fn clamp_node(&mut self, site: Site<'a>, kind: &str) -> Option<Value> {
        let [value, least, most] = ["Value", "Min", "Max"].map(|name| self.value(site, name));
        match kind {
            "MINMAX" => {
                let floored = self.program.apply(Maximum, value, least);
                Some(self.program.apply(Minimum, floored, most))
            }
            "RANGE" => Some(self.program.between(value, [least, most])),
            _ => None,
        }
    }

    pub(super) fn map_range(&mut self, site: Site<'a>, settings: &mut Reader<'_>) -> Option<Value> {
        let interpolation = settings.text("interpolation_type");
        let is_smooth = interpolation.starts_with("SMOOTH");
        let clamps = settings.flag("clamp") && !is_smooth;
        let is_number = settings.text("data_type") == "FLOAT";
        let names = if is_number { NUMBER_INPUTS } else { VECTOR_INPUTS };
        let [value, from, to, low, high, steps] = names.map(|name| self.value(site, name));
        let evaluator = self.evaluator();

        let program = &mut self.program;
        let along = program.apply(Subtract, value, from);
        let span = program.apply(Subtract, to, from);
        let share = program.apply(Divide, along, span);
        // EEVEE's shaders take a negative number of steps as none.
        let is_shaded_number = is_number && evaluator == Evaluator::Shader;
        let steps = if is_shaded_number { program.floored(steps) } else { steps };
        let share = shaped(program, interpolation, share, steps)?;
        let share = if clamps { program.saturate(share) } else { share };
        let mapped = program.mix(low, high, share);
        if !is_shaded_number {
            return Some(mapped);
        }
        // EEVEE's shaders map an empty range of numbers to zero, and then clamp that.
        let zero = program.number(0.0);
        let of_empty = if clamps { program.between(zero, [low, high]) } else { zero };
        let has_span = program.apply(Divide, span, span);
        Some(program.mix(of_empty, mapped, has_span))
    }
}

fn shaped(program: &mut Builder, interpolation: &str, share: Value, steps: Value) -> Option<Value> {
    Some(match interpolation {
        "LINEAR" => share,
        "STEPPED" => {
            let levels = program.plus(steps, 1.0);
            let level = program.apply(Multiply, share, levels);
            let level = program.round_down(level);
            program.apply(Divide, level, steps)
        }
        "SMOOTHSTEP" => {
            let share = program.saturate(share);
            program.smoothstep(share)
        }
        "SMOOTHERSTEP" => {
            // Perlin's 6x⁵ - 15x⁴ + 10x³, by Horner's rule.
            let share = program.saturate(share);
            let mut sum = program.number(6.0);
            for coefficient in [-15.0, 10.0, 0.0, 0.0, 0.0] {
                let raised = program.apply(Multiply, sum, share);
                sum = program.plus(raised, coefficient);
            }
            sum
        }
        _ => return None,
    })
}
