//! Generates WGSL from a material's steps. Constants go into a uniform buffer, so materials with
//! the same graph share one shader.

use schemas::material::{Coverage, Extension, Material, Operator, Sampler, Step, Surface};
use schemas::sections::MaterialFlags;

use super::{DEEP_IMPOSTOR, FLAT_IMPOSTOR, PEELING, SURFACE, compose};
use crate::render::layouts::{self, ImpostorFraming};

/// What a material is drawn on.
#[derive(Clone, Copy)]
pub enum Form<'a> {
    Mesh,
    /// The material's last samplers read the atlases: one of the shape, and then `values` more.
    Impostor {
        values: usize,
        framing: &'a ImpostorFraming,
    },
}

/// The shader's source, and the contents of its buffer `constants`.
pub fn source(
    material: &Material,
    flags: u8,
    samples: u32,
    no_anisotropy: bool,
    form: Form<'_>,
) -> (String, Vec<u8>) {
    let mut values = Vec::new();
    let mut source = evaluate(material, &mut values);
    // An array cannot be empty.
    values.push([0.0; 4]);

    for (name, value) in [
        ("CUT_OUT", material.coverage == Coverage::CutOut),
        ("WATER", material.coverage == Coverage::Water),
        ("UNLIT", is_unlit(material)),
        ("DITHERED", flags & MaterialFlags::DITHERED != 0),
        ("SINGLE_SCATTER", flags & MaterialFlags::SINGLE_SCATTER != 0),
        ("PARTLY_LIT", flags & MaterialFlags::PARTLY_LIT != 0),
        ("NO_ANISOTROPY", no_anisotropy),
    ] {
        source += &format!("const {name} = {value};\n");
    }
    source += &format!("const SAMPLES = {samples}u;\nconst VALUES = {};\n", values.len());

    let mut constants = Vec::new();
    match form {
        Form::Mesh => {
            let blends = material.coverage >= Coverage::Blended;
            source += &images(material.samplers.len());
            source += &mesh_interface(material.extras);
            source += &compose(&[if blends { &PEELING } else { &SURFACE }]);
        }
        Form::Impostor { values, framing } => {
            let own_images = material.samplers.len() - values - 1;
            source += &images(own_images);
            source += &impostor_interface(own_images, values);
            source += &compose(&[if samples > 1 { &DEEP_IMPOSTOR } else { &FLAT_IMPOSTOR }]);
            constants.extend(bytemuck::bytes_of(framing));
        }
    }
    constants.extend(bytemuck::cast_slice::<_, u8>(&values));
    (source, constants)
}

/// Generates the WGSL function `evaluate`. Its `side` is -1 on a face that is seen from behind.
fn evaluate(material: &Material, values: &mut Vec<[f32; 4]>) -> String {
    let mut body = String::new();
    for (at, step) in material.steps.iter().enumerate() {
        body += &format!("    let v{at} = {};\n", expression(material, step, values));
    }
    let Surface { base_colour, alpha, metallic, roughness, ior, specular, emission, normal } =
        material.surface;
    format!(
        "fn evaluate(point: Point, side: f32) -> Surface {{
    let bias = mip_bias(point.position);
{body}    return Surface(v{base_colour}.rgb, v{alpha}.x, v{metallic}.x, v{roughness}.x, v{ior}.x, v{specular}.x, v{specular}.y, v{emission}.rgb, v{normal}.xyz);
}}
"
    )
}

/// Whether it reflects nothing, so that its shader needs no lights.
fn is_unlit(material: &Material) -> bool {
    let Surface { base_colour, metallic, specular, .. } = material.surface;
    let is_zero =
        |value| matches!(material.steps[usize::from(value)], Step::Constant([0.0, 0.0, 0.0, _]));
    [base_colour, metallic, specular].into_iter().all(is_zero)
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

fn images(count: usize) -> String {
    (0..count).map(|at| image(at, &format!("image{at}"), &format!("sampler{at}"))).collect()
}

/// What `surface.wgsl` needs, which depends on how many extra attributes the mesh has.
///
/// A point's `handedness` is -1 on a mirrored instance, whose front faces are wound the other way.
/// Its `inside` is the position, sampled within the triangle where that covers only part of a pixel.
/// It is homogeneous, since Mesa's software driver scales centroid values a little.
fn mesh_interface(extras: u8) -> String {
    let mut inputs = String::new();
    let mut outputs = String::new();
    let mut copies = String::new();
    for (at, attribute) in layouts::extras(extras).attributes.iter().enumerate() {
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
fn impostor_interface(first: usize, values: usize) -> String {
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

fn expression(material: &Material, step: &Step, values: &mut Vec<[f32; 4]>) -> String {
    match *step {
        Step::Constant(value) => {
            values.push(value);
            format!("constants.values[{}]", values.len() - 1)
        }
        Step::Uv => "vec4f(point.uv, 0.0, 1.0)".into(),
        Step::Extra(at) => format!("point.extra{at}"),
        Step::Position => "vec4f(point.position, 1.0)".into(),
        Step::Normal => "vec4f(unit(point.normal) * side, 1.0)".into(),
        Step::Sample(at, uv) => {
            let Sampler { extension, closest, .. } = material.samplers[usize::from(at)];
            let clip = match extension {
                Extension::Clip => {
                    format!(" * inside_image(v{uv}, textureDimensions(image{at}), {closest})")
                }
                _ => String::new(),
            };
            let bias = if closest { "0.0" } else { "bias" };
            format!("textureSampleBias(image{at}, sampler{at}, v{uv}.xy, {bias}){clip}")
        }
        Step::Arithmetic(operator, a, b) => match operator {
            Operator::Add => format!("v{a} + v{b}"),
            Operator::Subtract => format!("v{a} - v{b}"),
            Operator::Multiply => format!("v{a} * v{b}"),
            Operator::Divide => format!("divide(v{a}, v{b})"),
            Operator::Power => format!("power(v{a}, v{b})"),
            Operator::Minimum => format!("min(v{a}, v{b})"),
            Operator::Maximum => format!("max(v{a}, v{b})"),
            Operator::Less => format!("vec4f(v{a} < v{b})"),
            Operator::Dot => format!("vec4f(dot(v{a}.xyz, v{b}.xyz))"),
        },
        Step::Mix(a, b, share) => format!("mix(v{a}, v{b}, v{share})"),
        Step::Channel(value, channel) => format!("vec4f(v{value}[{channel}])"),
        Step::Combine(x, y, z) => format!("vec4f(v{x}.x, v{y}.x, v{z}.x, 1.0)"),
        Step::NormalMap(colour, strength, uv) => {
            format!("normal_map(point, side, v{colour}.rgb, v{strength}.x, v{uv}.xy)")
        }
    }
}
