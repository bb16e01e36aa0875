//! The WGSL for each pattern.

use schemas::program::Pattern;

use super::Writer;

pub fn expression(_: &Pattern, inputs: &[String], _: &mut Writer<'_>) -> String {
    inputs[0].clone()
}

/// Between them, they link every snippet.
#[cfg(test)]
pub fn samples() -> Vec<Pattern> {
    vec![Pattern::Identity]
}
