//! The WGSL for each function.

use schemas::program::Function;

use super::{Snippet, Writer, snippet};

static HSV: Snippet = snippet!("hsv.wgsl", []);
static LOOKUP: Snippet = snippet!("lookup.wgsl", []);
static PARTIAL: Snippet = snippet!("partial.wgsl", []);

pub fn expression(function: &Function, inputs: &[String], writer: &mut Writer<'_>) -> String {
    let (name, snippet) = match function {
        Function::Floor => ("floor", None),
        Function::Sine => ("sin", None),
        Function::Cosine => ("cos", None),
        Function::Arctangent => ("arctangent", Some(&PARTIAL)),
        Function::Logarithm => ("logarithm", Some(&PARTIAL)),
        Function::RgbToHsv => ("rgb_to_hsv", Some(&HSV)),
        Function::HsvToRgb => ("hsv_to_rgb", Some(&HSV)),
        Function::Lookup(table) => {
            writer.need(&LOOKUP);
            let first = writer.table(table);
            return format!("read_table({first}u, {}u, {})", table.len() - 1, inputs[0]);
        }
    };
    if let Some(snippet) = snippet {
        writer.need(snippet);
    }
    format!("{name}({})", inputs.join(", "))
}

/// Between them, they link every snippet.
#[cfg(test)]
pub fn samples() -> Vec<Function> {
    use Function::{Arctangent, Cosine, Floor, HsvToRgb, Logarithm, Lookup, RgbToHsv, Sine};
    let table = Lookup(vec![[0.0; 4], [1.0; 4]]);
    vec![Floor, Sine, Cosine, Arctangent, Logarithm, RgbToHsv, HsvToRgb, table]
}
