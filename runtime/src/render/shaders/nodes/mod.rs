//! The WGSL expression for each kind of instruction.

pub mod functions;
pub mod inputs;
pub mod patterns;

use schemas::material::Operator;
use schemas::program::Op;

use super::writer::Writer;
use super::{Snippet, snippet};

/// An expression of type `vec4f`. `inputs` are the names of earlier results.
pub fn expression(op: &Op, inputs: &[String], writer: &mut Writer<'_>) -> String {
    match op {
        Op::Constant(value) => writer.constant(*value),
        Op::Arithmetic(operator) => arithmetic(*operator, &inputs[0], &inputs[1]),
        Op::Mix => format!("mix({})", inputs.join(", ")),
        Op::Channel(channel) => format!("vec4f({}[{channel}])", inputs[0]),
        Op::Combine => format!("vec4f({}.x, {}.x, {}.x, 1.0)", inputs[0], inputs[1], inputs[2]),
        Op::Function(function) => functions::expression(function, inputs, writer),
        Op::Pattern(pattern) => patterns::expression(pattern, inputs, writer),
        Op::Input(input) => inputs::expression(input, inputs, writer),
    }
}

fn arithmetic(operator: Operator, a: &str, b: &str) -> String {
    match operator {
        Operator::Add => format!("{a} + {b}"),
        Operator::Subtract => format!("{a} - {b}"),
        Operator::Multiply => format!("{a} * {b}"),
        Operator::Divide => format!("divide({a}, {b})"),
        Operator::Power => format!("power({a}, {b})"),
        Operator::Minimum => format!("min({a}, {b})"),
        Operator::Maximum => format!("max({a}, {b})"),
        Operator::Less => format!("vec4f({a} < {b})"),
        Operator::Dot => format!("vec4f(dot({a}.xyz, {b}.xyz))"),
    }
}
