//! Bump mapping. Like EEVEE, it finds a height's slope by working the height out twice more, a
//! fraction of a pixel away.

use schemas::material::Operator::{Add, Divide, Maximum, Minimum, Multiply, Subtract};
use schemas::material::Value;
use schemas::program::input::{Lookup, ScreenAxis};
use schemas::program::{self, Input, Instruction, Op};

use super::{Reader, Reducer, Site};

/// The least Filter Width, in pixels.
const NARROWEST: f32 = 1e-3;
/// The shortest step between two lookups of an image. A filter tells 256 places within a texel.
const FEWEST_TEXELS: f32 = 0.125;
/// The same from afar, where a mip's texel is about a pixel.
const FEWEST_PIXELS: f32 = 0.25;

/// The inputs of a Bump node.
pub(super) struct Bump {
    pub normal: Value,
    pub height: Value,
    /// Metres for each unit of height.
    pub distance: Value,
    pub strength: Value,
    /// How far away the other two heights are taken, in pixels.
    pub filter_width: Value,
}

impl<'a> Reducer<'a, '_> {
    pub(super) fn bump_node(&mut self, site: Site<'a>, settings: &mut Reader<'_>) -> Value {
        let normal = self.value_or(site, "Normal", Self::shading_normal);
        let [height, distance, strength, filter_width] =
            ["Height", "Distance", "Strength", "Filter Width"].map(|name| self.value(site, name));
        let sign = if settings.flag("invert") { -1.0 } else { 1.0 };
        let bump = Bump {
            normal,
            height,
            distance: self.program.apply_to(Multiply, distance, [sign; 4]),
            strength: self.program.floored(strength),
            filter_width: self.program.apply_to(Maximum, filter_width, [NARROWEST; 4]),
        };
        self.bumped_normal(&bump)
    }

    pub(super) fn bumped_normal(&mut self, bump: &Bump) -> Value {
        let &Bump { normal, height, distance, strength, filter_width } = bump;
        let heights = [ScreenAxis::Across, ScreenAxis::Up]
            .map(|axis| self.shifted_copy(height, axis, filter_width));
        let program = &mut self.program;
        if heights == [height; 2] || program.is(distance, 0.0) || program.is(strength, 0.0) {
            return normal;
        }
        let heights = program.combine(heights[0], heights[1], height);
        let changes = program.apply(Subtract, heights, height);
        let scale = program.apply(Divide, distance, filter_width);
        let rise = program.apply(Multiply, changes, scale);
        program.read(Input::Bump, &[normal, rise, strength])
    }

    /// Copies the instructions of `value`, with each coordinate that they read moved along `axis`.
    fn shifted_copy(&mut self, value: Value, axis: ScreenAxis, pixels: Value) -> Value {
        let needed = program::needed(&self.program.instructions, [value]);
        let mut copies = Vec::from_iter(0..=value);
        for at in (0..=value).filter(|at| needed[usize::from(*at)]) {
            let Instruction { op, inputs } = self.program.instruction(at).clone();
            let mut moved: Vec<_> = inputs.iter().map(|it| copies[usize::from(*it)]).collect();
            match op {
                Op::Input(ref input) if is_coordinate(input) => {
                    copies[usize::from(at)] =
                        self.program.read(Input::Shifted(axis), &[at, pixels]);
                    continue;
                }
                Op::Input(
                    ref input @ (Input::Sample(sampler) | Input::Lookup(Lookup { sampler, .. })),
                ) if moved != inputs && !self.images[usize::from(sampler)].closest => {
                    let share = self.share_of_step(sampler, [inputs[0], moved[0]], pixels);
                    let change = self.program.apply(Subtract, moved[0], inputs[0]);
                    let step = self.program.apply(Divide, change, share);
                    let further = self.program.apply(Add, inputs[0], step);
                    let beyond = self.program.read(input.clone(), &[further]);
                    copies[usize::from(at)] = self.program.mix(at, beyond, share);
                    continue;
                }
                // EEVEE does not move the normal that a projection or a Fresnel node reads.
                Op::Input(Input::BoxFace(_) | Input::BoxShares) => moved[1] = inputs[1],
                Op::Input(Input::Fresnel) => moved[0] = inputs[0],
                _ => {}
            }
            if moved != inputs {
                copies[usize::from(at)] = self.program.push(op, &moved);
            }
        }
        copies[usize::from(value)]
    }

    /// A GPU's filter is too coarse to tell UVs apart that are as close as these. EEVEE averages
    /// that noise away over its samples. Here the image is read a longer step away instead, and this
    /// is the share of that step that was wanted.
    fn share_of_step(&mut self, sampler: u8, [from, to]: [Value; 2], pixels: Value) -> Value {
        let program = &mut self.program;
        let change = program.apply(Subtract, to, from);
        let texels = program.read(Input::Texels(sampler), &[change]);
        let of_texels = program.apply_to(Multiply, texels, [1.0 / FEWEST_TEXELS; 4]);
        let of_pixels = program.apply_to(Multiply, pixels, [1.0 / FEWEST_PIXELS; 4]);
        let share = program.apply(Minimum, of_texels, of_pixels);
        program.apply_to(Minimum, share, [1.0; 4])
    }
}

fn is_coordinate(input: &Input) -> bool {
    use Input::{Extra, Incoming, Normal, ObjectPosition, Position, Tangent, Uv, Window};
    matches!(
        input,
        Uv | Extra(_) | Position | ObjectPosition | Normal | Tangent | Incoming | Window
    ) || input.bends_normal()
}
