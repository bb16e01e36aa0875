//! Gives any material a team's colour.

use schemas::program::{Instruction, Layer, LayerKind, Op, Program, Value};

/// How much of each surface's own colour is replaced. What is left keeps its pattern.
const STRENGTH: f32 = 0.8;
/// It also glows, so that it can be told in the dark and under coloured light.
const GLOW: f32 = 0.25;

pub fn apply(program: &mut Program, [red, green, blue]: [f32; 3]) {
    let instructions = &mut program.instructions;
    let mut add = |op: Op, inputs: &[Value]| {
        instructions.push(Instruction::new(op, inputs));
        (instructions.len() - 1) as Value
    };
    let colour = add(Op::Constant([red, green, blue, 1.0]), &[]);
    let glow = add(Op::Constant([red * GLOW, green * GLOW, blue * GLOW, 1.0]), &[]);
    let strength = add(Op::Constant([STRENGTH; 4]), &[]);
    let one = add(Op::Constant([1.0; 4]), &[]);
    for shader in &mut program.surface.shaders {
        for layer in &mut shader.layers {
            if matches!(layer.kind, LayerKind::Diffuse | LayerKind::Metal | LayerKind::Glossy) {
                layer.colour = add(Op::Mix, &[layer.colour, colour, strength]);
            }
        }
        if let Some(top) = shader.layers.first() {
            shader.layers.insert(0, Layer::new(LayerKind::Emission, glow, top.normal, one));
        }
    }
}
