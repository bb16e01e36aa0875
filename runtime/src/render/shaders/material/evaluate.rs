//! Writes a program's instructions as WGSL functions. Their `side` is -1 on a face that is seen
//! from behind.

use std::collections::BTreeSet;

use schemas::program::{self, LayerKind, Program, Value};

use super::{Writer, nodes};

/// Declares `evaluate`, and the struct `Surface` that it returns. Each value that the surface names
/// is a member of that, as `v12`.
pub fn surface(program: &Program, writer: &mut Writer<'_>) -> String {
    let surface = &program.surface;
    let values = BTreeSet::from_iter(surface.values());
    let body = body(program, values.iter().copied(), writer);
    let members: String = values.iter().map(|at| format!("    v{at}: vec4f,\n")).collect();
    let given: String = values.iter().map(|at| format!(", v{at}")).collect();
    let lit = surface.layers().filter(|layer| layer.kind != LayerKind::Emission);
    let normal =
        lit.last().map_or("point.normal * side".into(), |it| format!("v{}.xyz", it.normal));
    let [alpha, albedo] = [surface.alpha, surface.albedo];
    let transmittance = match surface.transmittance {
        Some(at) => format!("clamp(v{at}.rgb, vec3f(0.0), vec3f(1e3))"),
        None => format!("vec3f(1.0 - saturate(v{alpha}.x))"),
    };
    format!(
        "struct Surface {{
    alpha: f32,
    transmittance: vec3f,
    albedo: vec3f,
    normal: vec3f,
{members}}}
fn evaluate(point: Point, side: f32) -> Surface {{
    let bias = mip_bias(point.position);
{body}    return Surface(v{alpha}.x, {transmittance}, v{albedo}.rgb, {normal}{given});
}}
"
    )
}

/// Declares `displacement`, which gives how far a vertex moves, in world space.
pub fn displacement(program: &Program, writer: &mut Writer<'_>) -> String {
    writer.has_derivatives = false;
    let body = body(program, program.displacement, writer);
    let offset = program.displacement.map_or("vec3f(0.0)".into(), |at| format!("v{at}.xyz"));
    format!(
        "fn displacement(point: Point, side: f32) -> vec3f {{\n{body}    return {offset};\n}}\n"
    )
}

/// A line for each instruction that `roots` need.
fn body(
    program: &Program,
    roots: impl IntoIterator<Item = Value>,
    writer: &mut Writer<'_>,
) -> String {
    let needed = program::needed(&program.instructions, roots);
    let mut body = String::new();
    for (at, instruction) in program.instructions.iter().enumerate().filter(|(at, _)| needed[*at]) {
        let inputs: Vec<_> = instruction.inputs.iter().map(|input| format!("v{input}")).collect();
        body +=
            &format!("    let v{at} = {};\n", nodes::expression(&instruction.op, &inputs, writer));
    }
    body
}
