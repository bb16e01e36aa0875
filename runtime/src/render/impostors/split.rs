//! Splits a material in two: the values that are the same on every instance, which go into an
//! impostor's atlases, and the rest, which its shader evaluates for each instance.

use schemas::material::{MAX_SAMPLERS, Material};
use schemas::program::{Input, Instruction, LayerKind, Op, Program, Value, Varies};

/// The most values that an impostor stores. Each takes one atlas.
const MOST_KEPT: usize = 3;

pub struct Split {
    /// The values to store in atlases. There is always at least one.
    pub kept: Vec<Value>,
    /// The remaining program. It reads the kept values as extra attributes, and the final shading
    /// normal as its vertex normal.
    pub rest: Program,
}

/// The program with `value` as its albedo, which is what an atlas is a picture of.
pub fn showing(program: &Program, value: Value) -> Program {
    let mut program = program.clone();
    program.surface.albedo = value;
    program
}

/// Returns `None` for a material that an impostor cannot reproduce.
pub fn split(material: &Material, program: &Program) -> Option<Split> {
    let varies = variation(program);
    let mut rest = program.clone();
    let normal = rest.instructions.len() as Value;
    rest.instructions.push(Instruction::new(Op::Input(Input::Normal), &[]));
    let mut own_normal = None;
    for layer in rest.surface.shaders.iter_mut().flat_map(|shader| &mut shader.layers) {
        // A picture holds one normal.
        let is_lit = layer.kind != LayerKind::Emission;
        if is_lit && *own_normal.get_or_insert(layer.normal) != layer.normal {
            return None;
        }
        layer.normal = normal;
    }
    let alpha = std::mem::replace(&mut rest.surface.alpha, normal);
    if varies[usize::from(alpha)] > Varies::Mesh
        || own_normal.is_some_and(|normal| varies[usize::from(normal)] > Varies::Normal)
        || program.displacement.is_some()
        || program.surface.refracts()
    {
        return None;
    }

    let mut kept = keep_mesh_values(&mut rest, &varies)?;
    if kept.is_empty() {
        kept.push(alpha);
    }
    rest.prune();
    let fits = kept.len() <= MOST_KEPT && material.samplers.len() + kept.len() < MAX_SAMPLERS;
    fits.then_some(Split { kept, rest })
}

/// What each instruction's result varies with.
fn variation(program: &Program) -> Vec<Varies> {
    let mut varies: Vec<Varies> = Vec::new();
    for Instruction { op, inputs } in &program.instructions {
        let own = if let Op::Input(input) = op { input.varies() } else { Varies::Never };
        varies.push(inputs.iter().map(|at| varies[usize::from(*at)]).fold(own, Ord::max));
    }
    varies
}

/// Makes `rest` read each value that varies over the mesh alone as an attribute, and returns those.
fn keep_mesh_values(rest: &mut Program, varies: &[Varies]) -> Option<Vec<Value>> {
    let mut needed = vec![false; rest.instructions.len()];
    for value in rest.surface.values() {
        needed[usize::from(value)] = true;
    }
    let mut kept = Vec::new();
    for at in (0..varies.len()).rev() {
        let Instruction { op, inputs } = &rest.instructions[at];
        let read = match (op, varies[at]) {
            _ if !needed[at] => continue,
            (_, Varies::Mesh) => {
                kept.push(at as Value);
                Input::Extra(u8::try_from(kept.len() - 1).ok()?)
            }
            (_, Varies::Otherwise) => return None,
            (Op::Input(input), _) if input.bends_normal() => Input::Normal,
            // A picture's fourth channel holds its coverage.
            (Op::Channel(3), Varies::Normal | Varies::Position)
                if !matches!(
                    rest.instruction(inputs[0]).op,
                    Op::Input(Input::Sample(_) | Input::Lookup(_))
                ) =>
            {
                return None;
            }
            _ => {
                for input in inputs {
                    needed[usize::from(*input)] = true;
                }
                continue;
            }
        };
        rest.instructions[at] = Instruction::new(Op::Input(read), &[]);
    }
    Some(kept)
}

#[cfg(test)]
mod tests {
    use schemas::material::Operator::Multiply;
    use schemas::material::{Step, Surface};

    use super::*;

    /// A plain material has six steps, so the added ones are numbered from 6.
    fn leaves(more: &[Step], base_colour: Value, alpha: Value) -> Material {
        let mut material = Material::plain("Leaves", [0.5; 3]);
        material.steps.extend([Step::Uv, Step::Sample(0, 6), Step::Channel(7, 3), Step::Position]);
        material.steps.extend(more);
        material.surface = Surface { base_colour, alpha, ..material.surface };
        material
    }

    fn split_of(material: &Material) -> Option<Split> {
        split(material, &material.into())
    }

    #[test]
    fn an_image_is_kept_and_a_tint_by_position_is_left_to_each_instance() {
        let tinted = [Step::Sample(1, 9), Step::Arithmetic(Multiply, 7, 10)];
        let Split { kept, rest } = split_of(&leaves(&tinted, 11, 8)).unwrap();
        assert_eq!(kept, [7]);
        let read = Vec::from_iter(rest.inputs().cloned());
        assert_eq!(read, [Input::Extra(0), Input::Position, Input::Sample(1), Input::Normal]);
    }

    #[test]
    fn what_pictures_cannot_hold_is_left_to_the_mesh() {
        assert!(split_of(&leaves(&[], 7, 8)).is_some());
        assert!(split_of(&leaves(&[Step::Channel(9, 2)], 7, 10)).is_none(), "holes by height");
        let fourth = [Step::Arithmetic(Multiply, 7, 9), Step::Channel(10, 3)];
        assert!(split_of(&leaves(&fourth, 11, 8)).is_none(), "it reads a kept value's alpha");
        let mut mapped = leaves(&[0, 1, 2].map(|channel| Step::Channel(7, channel)), 7, 8);
        mapped.surface.metallic = 10;
        mapped.surface.roughness = 11;
        assert_eq!(split_of(&mapped).unwrap().kept, [11, 10, 7]);
        mapped.surface.specular = 12;
        assert!(split_of(&mapped).is_none(), "four values");
    }
}
