//! The WGSL for what a material reads from the point and from its images.

use schemas::material::{Extension, Sampler};
use schemas::program::Input;

use super::{Snippet, Writer, snippet};

static IMAGES: Snippet = snippet!("images.wgsl", []);
static FACE_NORMAL_MAP: Snippet = snippet!("face_normal_map.wgsl", []);

/// It may read `point` and `side`, and where there are derivatives the mip `bias`.
pub fn expression(input: &Input, inputs: &[String], writer: &mut Writer<'_>) -> String {
    match input {
        Input::Uv => "vec4f(point.uv, 0.0, 1.0)".into(),
        Input::Extra(at) => format!("point.extra{at}"),
        Input::Position => "vec4f(point.position, 1.0)".into(),
        Input::Normal => "vec4f(unit(point.normal) * side, 1.0)".into(),
        Input::Sample(at) => sample(*at, &inputs[0], writer),
        Input::FaceNormalMap => {
            writer.need(&FACE_NORMAL_MAP);
            let [colour, strength, uv] = [0, 1, 2].map(|at| &inputs[at]);
            format!("normal_map(point, side, {colour}.rgb, {strength}.x, {uv}.xy)")
        }
    }
}

fn sample(at: u8, uv: &str, writer: &mut Writer<'_>) -> String {
    let Sampler { extension, closest, .. } = writer.material.samplers[usize::from(at)];
    let bias = if closest { "0.0" } else { "bias" };
    let texel = match writer.has_derivatives {
        true => format!("textureSampleBias(image{at}, sampler{at}, {uv}.xy, {bias})"),
        false => format!("textureSampleLevel(image{at}, sampler{at}, {uv}.xy, 0.0)"),
    };
    if extension != Extension::Clip {
        return texel;
    }
    writer.need(&IMAGES);
    format!("{texel} * inside_image({uv}, textureDimensions(image{at}), {closest})")
}

/// Between them, they link every snippet. They may read samplers 0 to 2, and four extras.
#[cfg(test)]
pub fn samples() -> Vec<Input> {
    let mut inputs =
        vec![Input::Uv, Input::Extra(3), Input::Position, Input::Normal, Input::FaceNormalMap];
    inputs.extend((0..3).map(Input::Sample));
    inputs
}
