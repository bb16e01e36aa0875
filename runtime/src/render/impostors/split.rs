//! Splits a material in two: the values that are the same on every instance, which go into an
//! impostor's atlases, and the rest, which its shader evaluates for each instance.

use schemas::material::{MAX_SAMPLERS, Material, Step, Surface, Value};

/// The most values that an impostor stores. Each takes one atlas.
const MOST_KEPT: usize = 3;

/// What a step's result varies with. Each may also vary with those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Varies {
    Never,
    Mesh,
    Normal,
    Position,
}

pub struct Split {
    /// The values to store in atlases. There is always at least one.
    pub kept: Vec<Value>,
    /// The remaining material. It reads the kept values as extra attributes, and the final shading
    /// normal as its vertex normal.
    pub rest: Material,
}

fn inputs(mut step: Step) -> Vec<usize> {
    step.inputs().into_iter().map(|value| usize::from(*value)).collect()
}

/// Returns `None` for a material that an impostor cannot reproduce.
pub fn split(material: &Material) -> Option<Split> {
    let mut varies: Vec<Varies> = Vec::new();
    for step in &material.steps {
        let own = match step {
            Step::Uv | Step::Extra(_) => Varies::Mesh,
            Step::Normal | Step::NormalMap(..) => Varies::Normal,
            Step::Position => Varies::Position,
            _ => Varies::Never,
        };
        varies.push(inputs(*step).into_iter().map(|at| varies[at]).fold(own, Ord::max));
    }
    let Surface { base_colour, alpha, metallic, roughness, ior, specular, emission, normal } =
        material.surface;
    if varies[usize::from(alpha)] > Varies::Mesh || varies[usize::from(normal)] > Varies::Normal {
        return None;
    }

    let mut needed = vec![false; varies.len()];
    for value in [base_colour, metallic, roughness, ior, specular, emission] {
        needed[usize::from(value)] = true;
    }
    let mut rest = material.clone();
    let mut kept = Vec::new();
    for (at, step) in rest.steps.iter_mut().enumerate().rev() {
        match (*step, varies[at]) {
            _ if !needed[at] => *step = Step::Constant([0.0; 4]),
            (_, Varies::Mesh) => {
                *step = Step::Extra(kept.len() as u8);
                kept.push(at as Value);
            }
            (Step::NormalMap(..), _) => *step = Step::Normal,
            // A picture's fourth channel holds its coverage.
            (Step::Channel(value, 3), Varies::Normal | Varies::Position)
                if !matches!(material.steps[usize::from(value)], Step::Sample(..)) =>
            {
                return None;
            }
            _ => {
                for at in inputs(*step) {
                    needed[at] = true;
                }
            }
        }
    }
    if kept.is_empty() {
        kept.push(alpha);
    }
    rest.surface.normal = rest.steps.len() as Value;
    rest.steps.push(Step::Normal);
    rest.extras = 0;
    rest.backface_culling = false;
    rest.shadow_culling = false;
    let fits = kept.len() <= MOST_KEPT && rest.samplers.len() + kept.len() < MAX_SAMPLERS;
    fits.then_some(Split { kept, rest })
}

#[cfg(test)]
mod tests {
    use schemas::material::Operator::Multiply;

    use super::*;

    /// A plain material has six steps, so the added ones are numbered from 6.
    fn leaves(more: &[Step], base_colour: Value, alpha: Value) -> Material {
        let mut material = Material::plain("Leaves", [0.5; 3]);
        material.steps.extend([Step::Uv, Step::Sample(0, 6), Step::Channel(7, 3), Step::Position]);
        material.steps.extend(more);
        material.surface = Surface { base_colour, alpha, ..material.surface };
        material
    }

    #[test]
    fn an_image_is_kept_and_a_tint_by_position_is_left_to_each_instance() {
        let tinted = [Step::Sample(1, 9), Step::Arithmetic(Multiply, 7, 10)];
        let Split { kept, rest } = split(&leaves(&tinted, 11, 8)).unwrap();
        assert_eq!(kept, [7]);
        assert_eq!((rest.steps[7], rest.steps[9]), (Step::Extra(0), Step::Position));
        assert_eq!(rest.steps[10..12], tinted);
        assert!(!rest.steps.contains(&Step::Uv), "a card has no UVs of the mesh");
    }

    #[test]
    fn what_pictures_cannot_hold_is_left_to_the_mesh() {
        assert!(split(&leaves(&[], 7, 8)).is_some());
        assert!(split(&leaves(&[Step::Channel(9, 2)], 7, 10)).is_none(), "holes by height");
        let fourth = [Step::Arithmetic(Multiply, 7, 9), Step::Channel(10, 3)];
        assert!(split(&leaves(&fourth, 11, 8)).is_none(), "it reads a kept value's alpha");
        let mut mapped = leaves(&[0, 1, 2].map(|channel| Step::Channel(7, channel)), 7, 8);
        mapped.surface.metallic = 10;
        mapped.surface.roughness = 11;
        assert_eq!(split(&mapped).unwrap().kept, [11, 10, 7]);
        mapped.surface.specular = 12;
        assert!(split(&mapped).is_none(), "four values");
    }
}
