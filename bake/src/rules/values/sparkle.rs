//! Warns of a material whose detail is finer than a pixel, and is not averaged over it.

use glam::{Vec3, Vec4};
use schemas::Bounds;
use schemas::program::{Function, Input, Instruction, LayerKind, Op, Program, Value};

use super::quad::{Pixel, Quad};
use crate::rules::{Fault, rules};
use crate::trial::{Trial, scattered};

rules! {
    PATTERN_FINE = Advice "pattern-fine", "A material has detail that sparkles from a few metres away",
    "EEVEE averages many samples of each pixel, and the game takes one. It works out the average of \
     the procedural textures, but not of a pattern that is built from Math nodes, of cells that \
     are snapped to a grid, of a Voronoi, Magic or Gabor Texture whose settings are linked, or of \
     any on a cut-out or before hundreds of nodes. Nor can it average a Bump that is both steep and fine, which sparkles, and \
     further off goes flat.\n\n\
     The bake tries each material as it is seen from up to 20 m, at 1080p.";
}

/// In metres.
const DISTANCES: [f32; 3] = [2.0, 6.0, 20.0];
/// A pixel's side for each metre, at 1080 rows and a vertical field of view of 70°.
const PIXEL_ANGLE: f32 = 0.0013;
/// A material that covers fewer pixels than this squared is not judged at that distance.
const FEWEST_PIXELS: f32 = 32.0;
/// The most that a colour may stray within a pixel, of 1 as displayed, and a unit normal. Both are
/// standard deviations.
const MOST_COLOUR_DEVIATION: f32 = 0.09;
const MOST_NORMAL_DEVIATION: f32 = 0.2;
/// Flattens every texture that is averaged, which leaves the detail that is not.
const WHOLE_BLUR: f32 = 1e9;

pub fn may_apply(program: &Program) -> bool {
    use Function::{Cosine, Floor, Sine};
    let repeats = |each: &Instruction| {
        matches!(each.op, Op::Pattern(_) | Op::Function(Floor | Sine | Cosine))
    };
    program.instructions.iter().any(repeats)
}

pub fn check(program: &Program, points: &[Trial<'_>]) -> Option<Fault> {
    let size = Bounds::of(points.iter().flat_map(Trial::corners)).size().max_element();
    let has_bump = program.inputs().any(|input| *input == Input::Bump);
    let judged = DISTANCES.into_iter().filter(|at| at * PIXEL_ANGLE * FEWEST_PIXELS <= size);
    for distance in judged {
        let side = distance * PIXEL_ANGLE;
        let deviation = |blur, change| deviation(program, points, side, blur, change);
        let (what, help) = if deviation(WHOLE_BLUR, colour_change) > MOST_COLOUR_DEVIATION {
            ("a pattern", "Make it coarser or fainter, or draw it with an image that tiles.")
        } else if has_bump && deviation(1.0, normal_change) > MOST_NORMAL_DEVIATION {
            ("a Bump", "Lower the Bump's Distance or Strength, or its texture's Scale or Detail.")
        } else {
            continue;
        };
        let fault = PATTERN_FINE
            .fault(format!("has {what} so fine that it sparkles from {distance} m away"))
            .at("Shader Editor", "Nodes", "node_tree");
        return Some(fault.help(help).instead("drew it all the same"));
    }
    None
}

/// The square of how much something differs between two runs of a program.
type Change = fn(&Program, [&[Quad]; 2]) -> f32;

/// How far something strays within a pixel of that `side`, over all of the surface.
fn deviation(program: &Program, points: &[Trial<'_>], side: f32, blur: f32, change: Change) -> f32 {
    let mut variance = 0.0;
    let mut total_area = f32::MIN_POSITIVE;
    for (number, trial) in points.iter().enumerate() {
        let Some(pixel) = Pixel::new(*trial, side) else { continue };
        let [a, b, c] = trial.corners();
        let area = (b - a).cross(c - a).length();
        let [one, other] = [number, 7 * number + 3].map(|number| pixel.moved(scattered(number)));
        let first = one.run(&program.instructions, blur, &[]);
        let second = other.run(&program.instructions, blur, &first);
        variance += area * change(program, [&first, &second]) / 2.0;
        total_area += area;
    }
    (variance / total_area).sqrt()
}

fn normal_change(program: &Program, [first, second]: [&[Quad]; 2]) -> f32 {
    let turn = |at: Value| (first[usize::from(at)][0] - second[usize::from(at)][0]).truncate();
    program.surface.layers().map(|layer| turn(layer.normal).length_squared()).fold(0.0, f32::max)
}

fn colour_change(program: &Program, [first, second]: [&[Quad]; 2]) -> f32 {
    colour(program, first).distance_squared(colour(program, second)) / 3.0
}

/// Roughly as it is displayed in white light, over black.
fn colour(program: &Program, values: &[Quad]) -> Vec3 {
    let value = |at: Value| values[usize::from(at)][0];
    let mut sum = Vec4::ZERO;
    for shader in &program.surface.shaders {
        let mut left = value(shader.weight).x;
        for layer in &shader.layers {
            let amount = value(layer.amount).x;
            match layer.kind {
                LayerKind::Specular | LayerKind::AnySpecular | LayerKind::Coat => {}
                LayerKind::Emission => sum += left * amount * value(layer.colour),
                _ => {
                    sum += left * amount * value(layer.colour);
                    left *= 1.0 - amount;
                }
            }
        }
    }
    let shown = sum * value(program.surface.alpha).x;
    shown.truncate().clamp(Vec3::ZERO, Vec3::ONE).map(f32::sqrt)
}
