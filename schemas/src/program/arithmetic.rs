//! The operators, as the renderer's shaders work them out.

use glam::Vec4;

use crate::material::Operator;

/// A negative base has only integer powers.
fn power(base: f32, exponent: f32) -> f32 {
    let whole = exponent.round_ties_even();
    if base == 0.0 {
        f32::from(exponent == 0.0)
    } else if base > 0.0 {
        libm::powf(base, exponent)
    } else if (exponent - whole).abs() < 1e-3 {
        libm::powf(base, whole)
    } else {
        0.0
    }
}

pub fn apply(operator: Operator, a: Vec4, b: Vec4) -> Vec4 {
    let each =
        |work: fn(f32, f32) -> f32| Vec4::from_array([0, 1, 2, 3].map(|at| work(a[at], b[at])));
    match operator {
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a * b,
        Operator::Divide => each(|a, b| if b == 0.0 { 0.0 } else { a / b }),
        Operator::Power => each(power),
        Operator::Minimum => a.min(b),
        Operator::Maximum => a.max(b),
        Operator::Less => each(|a, b| f32::from(a < b)),
        Operator::Dot => Vec4::splat(a.truncate().dot(b.truncate())),
    }
}
