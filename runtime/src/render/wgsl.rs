//! Writes a material's steps as a shader. Its constants stay in a buffer, so materials that are
//! wired alike share one shader.

use schemas::material::{Coverage, Extension, Material, Operator, Sampler, Step, Surface};
use schemas::sections::MaterialFlags;

use super::layouts;

pub const FRAME: &str = include_str!("frame.wgsl");

/// What a material is drawn on.
#[derive(Clone, Copy)]
pub enum Form<'a> {
    Mesh,
    /// The material's last samplers read its pictures: the shape, and then so many values.
    Impostor {
        values: usize,
        table: &'a [[f32; 4]],
    },
}

/// The shader's source, and the constants that it reads.
pub fn source(
    material: &Material,
    flags: u8,
    samples: u32,
    spared_anisotropy: bool,
    form: Form<'_>,
) -> (String, Vec<[f32; 4]>) {
    let (stages, mut constants) = match form {
        Form::Mesh => (mesh(material), Vec::new()),
        Form::Impostor { values, table } => (impostor(material, values, samples), table.to_vec()),
    };
    let steps = material.steps.iter().enumerate();
    let body: String = steps
        .map(|(at, step)| {
            format!("    let v{at} = {};\n", expression(material, step, &mut constants))
        })
        .collect();
    // A buffer cannot be empty.
    constants.push([0.0; 4]);
    let samplers = (0..material.samplers.len()).map(|at| {
        let image = 2 * at + 1;
        let sampler = 2 * at + 2;
        format!("@group(1) @binding({image}) var image{at}: texture_2d<f32>;\n@group(1) @binding({sampler}) var sampler{at}: sampler;\n")
    });
    let Surface { base_colour, alpha, metallic, roughness, ior, specular, emission, normal } =
        material.surface;
    let source = format!(
        "const CUT_OUT = {};
const WATER = {};
const ONLY_SHINES = {};
const DITHERED = {};
const SINGLE_SCATTER = {};
const PARTLY_LIT = {};
const SAMPLES = {samples}u;
const SPARED_ANISOTROPY = {spared_anisotropy};
const TILES = {}u;
const ZERO = {:?};
const CLUSTERS = vec3u({});
const SLICES_PER_DOUBLING = {:?};
const LAMP_SHADOW_NEAR = {:?};
const LAMP_SHADOW_MARGIN = {:?};
@group(1) @binding(0) var<uniform> constants: array<vec4f, {}>;
{}
// `side` is -1 on a face that is seen from behind.
fn evaluate(point: Point, side: f32) -> Surface {{
    let bias = mip_bias(point.position);
{body}    return Surface(v{base_colour}.rgb, v{alpha}.x, v{metallic}.x, v{roughness}.x, v{ior}.x, v{specular}.x, v{specular}.y, v{emission}.rgb, v{normal}.xyz);
}}
{}{stages}{FRAME}{}{}",
        material.coverage == Coverage::CutOut,
        material.coverage == Coverage::Water,
        only_shines(material),
        flags & MaterialFlags::DITHERED != 0,
        flags & MaterialFlags::SINGLE_SCATTER != 0,
        flags & MaterialFlags::PARTLY_LIT != 0,
        layouts::TILES,
        layouts::ZERO,
        layouts::GRID.map(|count| count.to_string()).join(", "),
        layouts::SLICES_PER_DOUBLING,
        layouts::LAMP_NEAR,
        layouts::LAMP_MARGIN,
        constants.len(),
        String::from_iter(samplers),
        include_str!("common.wgsl"),
        include_str!("light.wgsl"),
        include_str!("wide_light.wgsl"),
    );
    (source, constants)
}

/// Whether it reflects nothing, so that its shader needs no lights.
fn only_shines(material: &Material) -> bool {
    let Surface { base_colour, metallic, specular, .. } = material.surface;
    let is_zero =
        |value| matches!(material.steps[usize::from(value)], Step::Constant([0.0, 0.0, 0.0, _]));
    [base_colour, metallic, specular].into_iter().all(is_zero)
}

fn mesh(material: &Material) -> String {
    let extras = |line: &dyn Fn(u8) -> String| (0..material.extras).map(line).collect::<String>();
    let peeling =
        if material.coverage >= Coverage::Blended { include_str!("peeling.wgsl") } else { "" };
    [include_str!("surface.wgsl"), peeling]
        .concat()
        .replace(
            "/*CORNER_EXTRAS*/",
            &extras(&|at| format!("@location({}) extra{at}: vec4f,", 7 + at)),
        )
        .replace(
            "/*POINT_EXTRAS*/",
            &extras(&|at| format!("@location({}) extra{at}: vec4f,", 4 + at)),
        )
        .replace("/*COPY_EXTRAS*/", &extras(&|at| format!("point.extra{at} = corner.extra{at};")))
}

fn impostor(material: &Material, values: usize, samples: u32) -> String {
    let first = material.samplers.len() - values;
    let read = |at| format!("hit.point.extra{at} = value(image{}, hit);", first + at);
    include_str!("impostors/impostor.wgsl")
        .replace("/*READ_VALUES*/", &String::from_iter((0..values).map(read)))
        .replace("/*IF_MULTISAMPLED*/", if samples > 1 { "" } else { "//" })
        .replace("SHAPE", &format!("image{}", first - 1))
        .replace("FIRST_VALUE", &format!("image{first}"))
        .replace("FILTER", &format!("sampler{first}"))
}

fn expression(material: &Material, step: &Step, constants: &mut Vec<[f32; 4]>) -> String {
    match *step {
        Step::Constant(value) => {
            constants.push(value);
            format!("constants[{}]", constants.len() - 1)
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
