//! Procedural textures in WGSL. Modes are passed as literals, so a driver keeps only what is used.

use schemas::program::Pattern;
use schemas::program::pattern::{Feature, Noise, Voronoi, Wave};

use super::{Snippet, Writer, snippet};

static SPACE: Snippet = snippet!("space.wgsl", []);
static LOOKUP3: Snippet = snippet!("lookup3.wgsl", []);
static PERLIN: Snippet = snippet!("perlin.wgsl", [&SPACE, &LOOKUP3]);
static BRICK: Snippet = snippet!("brick.wgsl", [&SPACE]);
static CHECKER: Snippet = snippet!("checker.wgsl", [&SPACE]);
static GABOR: Snippet = snippet!("gabor.wgsl", [&SPACE, &LOOKUP3]);
static GRADIENT: Snippet = snippet!("gradient.wgsl", [&SPACE]);
static MAGIC: Snippet = snippet!("magic.wgsl", [&SPACE]);
static NOISE: Snippet = snippet!("noise.wgsl", [&PERLIN]);
static VORONOI: Snippet = snippet!("voronoi.wgsl", [&SPACE, &LOOKUP3]);
static WAVE: Snippet = snippet!("wave.wgsl", [&SPACE]);

pub fn expression(pattern: &Pattern, inputs: &[String], writer: &mut Writer<'_>) -> String {
    let point = &inputs[0];
    match *pattern {
        Pattern::Brick => {
            writer.need(&BRICK);
            let pixel = pixel_slopes(point, writer);
            format!("brick({point}.xy, {pixel}, Bricks({}))", numbers(&inputs[1..]))
        }
        Pattern::Checker => {
            writer.need(&CHECKER);
            format!("checker({point}.xyz, {})", pixel_slopes(point, writer))
        }
        Pattern::Gabor(gabor) => {
            writer.need(&GABOR);
            let modes = literals(&[gabor.dimensions, gabor.output as u8]);
            format!("gabor({point}, {}, {}.xyz, {modes})", numbers(&inputs[1..3]), inputs[3])
        }
        Pattern::Gradient(gradient) => {
            writer.need(&GRADIENT);
            format!("vec4f(gradient_texture({point}.xyz, {}u))", gradient as u8)
        }
        Pattern::Magic { depth } => {
            writer.need(&MAGIC);
            format!("magic({point}.xyz, {}.x, {depth}u)", inputs[1])
        }
        Pattern::Noise(each) if each.is_colour => {
            format!("vec4f({}.xyz, 1.0)", noise(each, inputs, "0.0", writer))
        }
        Pattern::Noise(each) => format!("{}.xxxx", noise(each, inputs, "0.0", writer)),
        Pattern::BlurredNoise(each) => noise(each, inputs, &numbers(&inputs[9..]), writer),
        Pattern::Voronoi(each) => voronoi(each, inputs, writer),
        Pattern::Wave(Wave { shape, profile }) => {
            writer.need(&WAVE);
            let turns = format!("wave_turns({point}.xyz, {}.x, {}u)", inputs[1], shape as u8);
            format!("wave({turns}.x, {}, {}u)", pixel_slopes(&turns, writer), profile as u8)
        }
        Pattern::WhiteNoise { dimensions, is_colour } => {
            writer.need(&LOOKUP3);
            let hash = if is_colour { "hashed_colour" } else { "hashed_number" };
            format!("vec4f({hash}({}, {dimensions}u))", point_with_w(inputs))
        }
    }
}

fn noise(noise: Noise, inputs: &[String], blur: &str, writer: &mut Writer<'_>) -> String {
    writer.need(&NOISE);
    let Noise { dimensions, fractal, max_detail, is_distorted, is_colour } = noise;
    let mut point = format!("{} * {}.x", point_with_w(inputs), inputs[2]);
    if is_distorted {
        point = format!("noise_distorted({point}, {}.x, {dimensions}u)", inputs[8]);
    }
    let function = if is_colour { "noise_colour" } else { "noise_value" };
    let modes = literals(&[dimensions, fractal as u8]);
    let octaves = octaves(max_detail, &inputs[3..6], writer);
    format!("{function}({point}, Noise({modes}, {octaves}, {}, {blur}))", numbers(&inputs[6..8]))
}

fn voronoi(voronoi: Voronoi, inputs: &[String], writer: &mut Writer<'_>) -> String {
    writer.need(&VORONOI);
    let Voronoi { dimensions, feature, metric, output, max_detail, is_normalized } = voronoi;
    let function = match feature {
        Feature::F1 | Feature::F2 | Feature::SmoothF1 => "voronoi_sites",
        Feature::DistanceToEdge => "voronoi_edges",
        Feature::SphereRadius => "voronoi_radius",
    };
    let modes = literals(&[dimensions, feature as u8, metric as u8, output as u8]);
    let octaves = octaves(max_detail, &inputs[3..6], writer);
    let (scale, rest) = (&inputs[2], numbers(&inputs[6..]));
    let settings = format!("Voronoi({modes}, {is_normalized}, {scale}.x, {octaves}, {rest})");
    format!("{function}({}, {settings})", point_with_w(inputs))
}

/// Of a detail, a roughness and a lacunarity. The bound is data, so a new Detail compiles nothing.
fn octaves(max_detail: u8, inputs: &[String], writer: &mut Writer<'_>) -> String {
    let max_detail = writer.constant([f32::from(max_detail); 4]);
    format!("octaves_of({}, {max_detail}.x)", numbers(inputs))
}

/// How much `value` changes across a pixel, or zero where there are no pixels.
fn pixel_slopes(value: &str, writer: &Writer<'_>) -> String {
    if writer.has_derivatives {
        format!("PixelSlopes(dpdx({value}), dpdy({value}))")
    } else {
        "PixelSlopes(vec4f(0.0), vec4f(0.0))".into()
    }
}

fn point_with_w(inputs: &[String]) -> String {
    format!("vec4f({}.xyz, {}.x)", inputs[0], inputs[1])
}

fn numbers(inputs: &[String]) -> String {
    Vec::from_iter(inputs.iter().map(|input| format!("{input}.x"))).join(", ")
}

fn literals(modes: &[u8]) -> String {
    Vec::from_iter(modes.iter().map(|mode| format!("{mode}u"))).join(", ")
}

/// Patterns that between them link all of this folder's WGSL.
#[cfg(test)]
pub fn samples() -> Vec<Pattern> {
    use schemas::program::pattern::{
        Fractal, Gabor, GaborOutput, Gradient, Metric, VoronoiOutput, WaveProfile, WaveShape,
    };

    let fractal = Fractal::NormalizedFbm;
    let noise =
        Noise { dimensions: 4, fractal, max_detail: 2, is_distorted: true, is_colour: true };
    vec![
        Pattern::Brick,
        Pattern::Checker,
        Pattern::Gabor(Gabor { dimensions: 3, output: GaborOutput::Phase }),
        Pattern::Gradient(Gradient::Radial),
        Pattern::Magic { depth: 2 },
        Pattern::Noise(noise),
        Pattern::Noise(Noise { is_colour: false, ..noise }),
        Pattern::BlurredNoise(noise),
        Pattern::Voronoi(Voronoi {
            dimensions: 3,
            feature: Feature::SmoothF1,
            metric: Metric::Minkowski,
            output: VoronoiOutput::Colour,
            max_detail: 1,
            is_normalized: true,
        }),
        Pattern::Wave(Wave { shape: WaveShape::Spheres, profile: WaveProfile::Saw }),
        Pattern::WhiteNoise { dimensions: 2, is_colour: true },
    ]
}
