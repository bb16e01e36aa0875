//! How large a pixel is in a texture's own coordinates.
//!
//! A GPU takes derivatives as differences between pixels, so a jump in the coordinates, as between
//! two tiles, would look like a huge pixel and draw a blurred line. Each value therefore has a twin
//! in which whatever may jump is a constant.

use glam::Vec4;
use schemas::material::Operator::{self, Add, Dot, Minimum, Multiply};
use schemas::program::{Function, Input, Instruction, Op, Pattern, Value};

use super::{Rewriter, Rewritten, centres};

/// Adding more than this rounds a coordinate to steps that can be seen.
const ROUNDING_TERM: f32 = 1e5;

impl Rewriter {
    /// The twin of an instruction's result, which is `centre`.
    pub(super) fn continuous(&mut self, op: &Op, inputs: &[Rewritten], centre: Value) -> Value {
        let twins = Vec::from_iter(inputs.iter().map(|input| input.continuous));
        if let Op::Pattern(Pattern::Noise(_)) = op {
            // A noise is too costly to work out again, but one that is there already will do.
            let twin = Instruction::new(op.clone(), &twins);
            if twins == centres(inputs) {
                self.continuous_noises.push((twin.clone(), centre));
            }
            if let Some((_, known)) = self.continuous_noises.iter().find(|(it, _)| *it == twin) {
                return *known;
            }
        }
        let may_jump = match op {
            // A Bump's three heights must be blurred alike.
            Op::Input(Input::Shifted(_)) => return inputs[0].continuous,
            Op::Input(Input::ToWorld(..) | Input::FromWorld(..)) => false,
            Op::Input(_) => !inputs.is_empty(),
            Op::Function(Function::Floor | Function::Arctangent | Function::RgbToHsv) => true,
            Op::Arithmetic(Operator::Less) | Op::Pattern(_) => true,
            Op::Arithmetic(Add) => inputs.iter().any(|input| self.is_rounding_term(input.centre)),
            _ => false,
        };
        if may_jump {
            return self.program.number(0.5);
        }
        self.program.push(op.clone(), &twins)
    }

    fn is_rounding_term(&self, value: Value) -> bool {
        self.program.known(value).is_some_and(|term| term.abs().max_element() > ROUNDING_TERM)
    }

    /// The footprint on the axes that a texture of that many `dimensions` reads, added up.
    pub(super) fn footprint_in(
        &mut self,
        dimensions: u8,
        [vector, w]: [Rewritten; 2],
        scale: Option<Rewritten>,
    ) -> Value {
        let [vector, w] = [vector, w].map(|part| self.footprint(part, scale));
        let axes = Vec4::from([0, 1, 2, 3].map(|axis| f32::from(axis < dimensions)));
        let of_vector = self.program.apply_to(Dot, vector, axes);
        let of_w = self.program.times(w, axes.w);
        let of_vector = if self.program.is(vector, 0.0) { vector } else { of_vector };
        self.program.apply(Add, of_vector, of_w)
    }

    /// A twin may change faster than its value, as where a mask is off, so the lesser counts.
    fn footprint(&mut self, point: Rewritten, scale: Option<Rewritten>) -> Value {
        let program = &mut self.program;
        let mut both = [point.centre, point.continuous];
        if let Some(scale) = scale {
            both[0] = program.apply(Multiply, both[0], scale.centre);
            both[1] = program.apply(Multiply, both[1], scale.continuous);
        }
        if both.iter().any(|each| program.known(*each).is_some()) {
            return program.number(0.0);
        }
        let [own, twin] = both.map(|each| program.read(Input::Footprint, &[each]));
        if own == twin { own } else { program.apply(Minimum, own, twin) }
    }
}
