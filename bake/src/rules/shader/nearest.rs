//! Writes the steps that come nearest to a program, which is what version 1's programs draw.

use schemas::material::{MAX_STEPS, Material, Step, Surface};
use schemas::program::{self, Instruction, Op};

use super::builder::{storable, typical_values};

/// The steps for `surface`, whose values are among `instructions`, and the surface renumbered.
pub fn steps(instructions: &[Instruction], mut surface: Surface) -> (Vec<Step>, Surface) {
    let typical = typical_values(instructions);
    let typical = |at: usize| Step::Constant(storable(typical[at]).into());
    let exact: Vec<_> = instructions.iter().map(step_of).collect();
    let step = |at: usize| exact[at].unwrap_or_else(|| typical(at));
    let mut lowered: Vec<_> = (0..exact.len()).map(|at| Instruction::from(step(at))).collect();

    // A typical normal would be wrong on most faces.
    let for_normal = program::needed(instructions, [surface.normal]);
    if exact.iter().zip(for_normal).any(|(step, is_needed)| is_needed && step.is_none()) {
        surface.normal = lowered.len() as u16;
        lowered.push(Step::Normal.into());
    }
    let base_colour = typical(surface.base_colour.into());
    program::prune(&mut lowered, surface.values().into());
    if lowered.len() > MAX_STEPS {
        let mut plain = Material::plain("", [0.0; 3]);
        plain.steps[usize::from(plain.surface.base_colour)] = base_colour;
        return (plain.steps, plain.surface);
    }
    (lowered.iter().filter_map(step_of).collect(), surface)
}

fn step_of(Instruction { op, inputs }: &Instruction) -> Option<Step> {
    Some(match op {
        Op::Constant(value) => Step::Constant(*value),
        Op::Arithmetic(operator) => Step::Arithmetic(*operator, inputs[0], inputs[1]),
        Op::Mix => Step::Mix(inputs[0], inputs[1], inputs[2]),
        Op::Channel(channel) => Step::Channel(inputs[0], *channel),
        Op::Combine => Step::Combine(inputs[0], inputs[1], inputs[2]),
        Op::Function(_) | Op::Pattern(_) => return None,
        Op::Input(input) => input.nearest_step(inputs)?,
    })
}
