//! Declares what a material's shader is given: its images, and its vertices or atlases.

use schemas::material::Material;
use schemas::program::Program;

use crate::render::layouts;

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

/// What `surface.wgsl` needs, which depends on how many extra attributes the mesh has.
///
/// A point's `handedness` is -1 on a mirrored instance, whose front faces are wound the other way.
/// Its `inside` is the position, sampled within the triangle where that covers only part of a pixel.
/// It is homogeneous, since Mesa's software driver scales centroid values a little.
pub fn mesh(material: &Material, _program: &Program) -> String {
    let mut inputs = String::new();
    let mut outputs = String::new();
    let mut copies = String::new();
    for (at, attribute) in layouts::extras(material.extras).attributes.iter().enumerate() {
        inputs += &format!("@location({}) extra{at}: vec4f,", attribute.shader_location);
        outputs += &format!("@location({}) extra{at}: vec4f,", 4 + at);
        copies += &format!("point.extra{at} = vertex.extra{at};");
    }
    format!(
        "struct VertexInput {{
    @location(0) position: vec3f,
    @location(1) normal: vec4f,
    @location(2) uv: vec2f,
    {inputs}
}}
struct Point {{
    @builtin(position) pixel: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) @interpolate(flat) handedness: f32,
    {outputs}
    @location(8) @interpolate(perspective, centroid) inside: vec4f,
}}
fn point_with_extras(vertex: VertexInput) -> Point {{
    var point: Point;
    {copies}
    return point;
}}
"
    )
}

/// What `impostor.wgsl` needs: its atlases, from the sampler `first` on, and the function that
/// reads them.
pub fn impostor(first: usize, values: usize) -> String {
    let mut source = image(first, "shape_picture", "picture_sampler");
    let mut reads = String::new();
    for at in 0..values {
        source += &image(first + 1 + at, &format!("value_picture{at}"), &format!("unused{at}"));
        reads += &format!("point.extra{at} = value(value_picture{at}, hit);");
    }
    source += &format!(
        "fn point_with_values(hit: Hit) -> Point {{
    var point = hit.point;
    {reads}
    return point;
}}
"
    );
    source
}
