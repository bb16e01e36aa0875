//! Declares what a material's shader is given: its images, and its vertices or atlases. A point
//! carries only what its program reads.

use schemas::material::Material;
use schemas::program::input::Space;
use schemas::program::{Input, Program};

use crate::render::layouts;

/// The first location after those that every `Point` has, and every `Card`.
const AFTER_POINT: usize = 5;
const AFTER_CARD: usize = 13;

/// Stands in for `deform.wgsl`.
const RIGID: &str = "fn deformed(stored: VertexInput, index: u32) -> VertexInput {
    return stored;
}
";

/// A value that the vertex shader passes on.
struct Varying {
    name: String,
    kind: &'static str,
    is_flat: bool,
    /// Its expression, of `vertex` and `instance`.
    source: String,
}

impl Varying {
    fn smooth(name: &str, kind: &'static str, source: &str) -> Self {
        Self { name: name.into(), kind, is_flat: false, source: source.into() }
    }

    fn flat(name: &str, kind: &'static str, source: &str) -> Self {
        Self { is_flat: true, ..Self::smooth(name, kind, source) }
    }
}

/// Declares the texture and the sampler of the material's sampler `at`.
fn image(at: usize, texture: &str, sampler: &str) -> String {
    format!(
        "@group(1) @binding({}) var {texture}: texture_2d<f32>;
@group(1) @binding({}) var {sampler}: sampler;
",
        2 * at + 1,
        2 * at + 2,
    )
}

pub fn images(count: usize) -> String {
    (0..count).map(|at| image(at, &format!("image{at}"), &format!("sampler{at}"))).collect()
}

fn skin_bindings(first: usize) -> String {
    format!(
        "@group(1) @binding({first}) var<storage> skin: array<u32>;
@group(1) @binding({}) var<storage> poses: array<vec4f>;
",
        first + 1,
    )
}

/// What `vertex.wgsl` and `surface.wgsl` need.
///
/// A point's `handedness` is -1 on a mirrored instance, whose front faces are wound the other way.
/// Its `inside` is the position, sampled within the triangle where that covers only part of a pixel.
/// It is homogeneous, since Mesa's software driver scales centroid values a little.
pub fn mesh(material: &Material, program: &Program, deforms: bool) -> String {
    let extras = layouts::extras(material.extras).attributes;
    let mut inputs = attributes("extra", extras) + &value_attributes(program);
    let mut deforming = RIGID.to_owned();
    if deforms {
        let pose = layouts::value_attributes(program.instance_value_count() + 1).last();
        inputs +=
            &format!("    @location({}) pose: vec4f,\n", pose.map_or(0, |it| it.shader_location));
        deforming = skin_bindings(2 * material.samplers.len() + 1);
    }
    let mut varyings = of_instance(program);
    for at in 0..extras.len() {
        varyings.push(Varying::smooth(
            &format!("extra{at}"),
            "vec4f",
            &format!("vertex.extra{at}"),
        ));
    }
    if program.inputs().any(|input| *input == Input::ObjectPosition) {
        varyings.push(Varying::smooth("own_position", "vec3f", "vertex.position"));
    }
    if program.inputs().any(Input::reads_tangent) {
        varyings.push(Varying::smooth(
            "tangent",
            "vec4f",
            "placed_tangent(vertex.normal, instance)",
        ));
    }
    let outputs = outputs(&varyings, AFTER_POINT);
    let copies = copies(&varyings, "point");
    format!(
        "{deforming}struct VertexInput {{
    @location(0) position: vec3f,
    @location(1) normal: vec4f,
    @location(2) uv: vec2f,
{inputs}}}
struct Point {{
    @builtin(position) pixel: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) @interpolate(flat) handedness: f32,
    @location(4) @interpolate(perspective, centroid) inside: vec4f,
{outputs}}}
fn point_with_extras(vertex: VertexInput, instance: Instance) -> Point {{
    var point: Point;
{copies}    return point;
}}
"
    )
}

/// What `impostor.wgsl` needs: its atlases, from the sampler `first` on, the structs that depend on
/// the program, and the functions that fill those.
///
/// For each picture, a card has the position (`at`) and the direction to the view (`way`), in that
/// picture's clip space. Its `to_world` are the columns of the matrix that takes a normal to world
/// space. Its `grain` is a texel in metres, and a number that differs between instances.
pub fn impostor(first: usize, values: usize, program: &Program) -> String {
    let mut images = image(first, "shape_picture", "picture_sampler");
    let mut members = String::new();
    let mut reads = String::new();
    for at in 0..values {
        images += &image(first + 1 + at, &format!("value_picture{at}"), &format!("unused{at}"));
        members += &format!("    extra{at}: vec4f,\n");
        reads += &format!("    point.extra{at} = value(value_picture{at}, hit);\n");
    }
    let varyings = of_instance(program);
    for Varying { name, kind, .. } in &varyings {
        members += &format!("    {name}: {kind},\n");
        reads += &format!("    point.{name} = card.{name};\n");
    }
    let inputs = value_attributes(program);
    let outputs = outputs(&varyings, AFTER_CARD);
    let copies = copies(&varyings, "card");
    format!(
        "{images}struct VertexInput {{
    @location(0) position: vec3f,
{inputs}}}
struct Card {{
    @builtin(position) pixel: vec4f,
    @location(0) position: vec3f,
    @location(1) at0: vec3f,
    @location(2) at1: vec3f,
    @location(3) at2: vec3f,
    @location(4) way0: vec3f,
    @location(5) way1: vec3f,
    @location(6) way2: vec3f,
    @location(7) @interpolate(flat) tiles: vec3u,
    @location(8) @interpolate(flat) shares: vec3f,
    @location(9) @interpolate(flat) to_world0: vec3f,
    @location(10) @interpolate(flat) to_world1: vec3f,
    @location(11) @interpolate(flat) to_world2: vec3f,
    @location(12) @interpolate(flat) grain: vec2f,
{outputs}}}
struct Point {{
    position: vec3f,
    normal: vec3f,
{members}}}
fn card_with_values(vertex: VertexInput, instance: Instance) -> Card {{
    var card: Card;
{copies}    return card;
}}
fn point_with_values(card: Card, hit: Hit) -> Point {{
    var point = hit.point;
{reads}    return point;
}}
"
    )
}

/// What the program reads of its instance.
fn of_instance(program: &Program) -> Vec<Varying> {
    let converts = program.inputs().any(|input| {
        matches!(input, Input::ToWorld(Space::Object, _) | Input::FromWorld(Space::Object, _))
    });
    let reads_origin = converts || program.inputs().any(|input| *input == Input::Origin);
    let mut varyings = Vec::new();
    for (name, is_read) in
        [("x_axis", converts), ("y_axis", converts), ("z_axis", converts), ("origin", reads_origin)]
    {
        if is_read {
            varyings.push(Varying::flat(name, "vec3f", &format!("instance.{name}")));
        }
    }
    for at in 0..program.instance_value_count() {
        varyings.push(Varying::flat(&format!("value{at}"), "vec4f", &format!("vertex.value{at}")));
    }
    varyings
}

fn value_attributes(program: &Program) -> String {
    attributes("value", layouts::value_attributes(program.instance_value_count()))
}

fn attributes(stem: &str, attributes: &[wgpu::VertexAttribute]) -> String {
    let member = |(at, attribute): (usize, &wgpu::VertexAttribute)| {
        format!("    @location({}) {stem}{at}: vec4f,\n", attribute.shader_location)
    };
    attributes.iter().enumerate().map(member).collect()
}

fn outputs(varyings: &[Varying], first_location: usize) -> String {
    let member = |(Varying { name, kind, is_flat, .. }, location): (&Varying, usize)| {
        let flat = if *is_flat { " @interpolate(flat)" } else { "" };
        format!("    @location({location}){flat} {name}: {kind},\n")
    };
    varyings.iter().zip(first_location..).map(member).collect()
}

fn copies(varyings: &[Varying], target: &str) -> String {
    let line =
        |Varying { name, source, .. }: &Varying| format!("    {target}.{name} = {source};\n");
    varyings.iter().map(line).collect()
}
