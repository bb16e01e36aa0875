//! What is kept only for version 1's archives: its materials, as programs.

use crate::material::{self, Material, Step, Value};
use crate::program::{
    Input, Instruction, Layer, LayerKind, Op, Program, Shader, Surface, Thickness,
};

impl From<Step> for Instruction {
    fn from(mut step: Step) -> Self {
        let op = match step {
            Step::Constant(value) => Op::Constant(value),
            Step::Uv => Op::Input(Input::Uv),
            Step::Extra(at) => Op::Input(Input::Extra(at)),
            Step::Position => Op::Input(Input::Position),
            Step::Normal => Op::Input(Input::Normal),
            Step::Sample(at, _) => Op::Input(Input::Sample(at)),
            Step::Arithmetic(operator, ..) => Op::Arithmetic(operator),
            Step::Mix(..) => Op::Mix,
            Step::Channel(_, channel) => Op::Channel(channel),
            Step::Combine(..) => Op::Combine,
            Step::NormalMap(..) => Op::Input(Input::FaceNormalMap),
        };
        Self { op, inputs: step.inputs().into_iter().map(|value| *value).collect() }
    }
}

impl From<&Material> for Program {
    fn from(material: &Material) -> Self {
        let material::Surface {
            base_colour,
            alpha,
            metallic,
            roughness,
            ior,
            specular,
            emission,
            normal,
        } = material.surface;
        let mut instructions: Vec<Instruction> =
            material.steps.iter().copied().map(Instruction::from).collect();
        let one = instructions.len() as Value;
        instructions.push(Instruction::constant([1.0; 4]));

        let layer = |kind, colour| Layer::new(kind, colour, normal, one);
        let layers = [
            (emission, layer(LayerKind::Emission, emission)),
            (
                metallic,
                Layer { amount: metallic, roughness, ..layer(LayerKind::Metal, base_colour) },
            ),
            (
                specular,
                Layer { amount: specular, roughness, ior, ..layer(LayerKind::Specular, one) },
            ),
            (base_colour, layer(LayerKind::Diffuse, base_colour)),
        ];
        let shows = |(strength, _): &(Value, Layer)| {
            !matches!(material.steps[usize::from(*strength)], Step::Constant([0.0, 0.0, 0.0, _]))
        };
        let layers = layers.into_iter().filter(shows).map(|(_, layer)| layer).collect();
        let surface = Surface {
            shaders: vec![Shader { weight: one, layers }],
            alpha,
            transmittance: None,
            albedo: base_colour,
            thickness: Thickness::None,
            depth: None,
            refracts_scene: false,
            diffuse_is_apart: false,
            as_version_1: true,
        };
        Self { instructions, surface, displacement: None, dithered: false }
    }
}
