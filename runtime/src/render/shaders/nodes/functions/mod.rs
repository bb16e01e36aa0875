//! The WGSL for each function.

use schemas::program::Function;

use super::Writer;

pub fn expression(_: &Function, inputs: &[String], _: &mut Writer<'_>) -> String {
    inputs[0].clone()
}

/// Between them, they link every snippet.
#[cfg(test)]
pub fn samples() -> Vec<Function> {
    vec![Function::Identity]
}
