//! Translates every shader for Metal and Direct3D, whose drivers are not here to do it.

use std::collections::BTreeSet;

use bytemuck::Zeroable;
use naga::back::{hlsl, msl};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use schemas::material::{Coverage, Extension, Material, Operator, Sampler};
use schemas::program::input::MAX_INSTANCE_VALUES;
use schemas::program::{Input, Instruction, Layer, LayerKind, Op, Program, Shader};

use super::material::{self, Form, Target};
use super::nodes::{functions, inputs, patterns};
use super::world::{SCATTERING, SKY};
use super::{BLOOM, DISPLAY, GUI, OVERLAY, compose};
use crate::render::layouts::ImpostorFraming;
use crate::render::tests::{frozen_levels, plain_declarations};

fn assert_translates(source: &str) {
    let module = naga::front::wgsl::parse_str(source)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    let info = Validator::new(
        ValidationFlags::all(),
        Capabilities::default() | Capabilities::DUAL_SOURCE_BLENDING,
    )
    .validate(&module)
    .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));

    // Metal 2.3 is that of macOS 11, and shader model 5.1 the last that Windows compiles by itself.
    let options = msl::Options { lang_version: (2, 3), ..Default::default() };
    let (_, metal) = msl::write_string(&module, &info, &options, &Default::default()).unwrap();
    let options = hlsl::Options { shader_model: hlsl::ShaderModel::V5_1, ..Default::default() };
    let direct3d = hlsl::Writer::new(String::new(), &options, &Default::default())
        .write(&module, &info, None)
        .unwrap();
    let in_metal = metal.entry_point_names.into_iter().map(Result::unwrap);
    let in_direct3d = direct3d.entry_point_names.into_iter().map(Result::unwrap);
    assert!(!module.entry_points.is_empty());
    assert_eq!([in_metal.count(), in_direct3d.count()], [module.entry_points.len(); 2]);
}

/// A material with each kind of sampler.
fn textured(coverage: Coverage) -> Material {
    let mut material = Material { extras: 4, coverage, ..Material::plain("", [0.5; 3]) };
    for (at, extension) in (0..).zip([Extension::Repeat, Extension::Clip, Extension::Clip]) {
        material.samplers.push(Sampler { texture: 0, closest: at == 2, extension });
    }
    material
}

/// A program whose albedo is the sum of all `ops`.
fn summing(ops: impl IntoIterator<Item = Op>) -> Program {
    let mut program = Program::from(&Material::plain("", [0.5; 3]));
    for op in ops {
        let inputs = vec![0; op.input_count()];
        let result = program.instructions.len() as u16;
        let sum =
            Instruction::new(Op::Arithmetic(Operator::Add), &[program.surface.albedo, result]);
        program.instructions.extend([Instruction { op, inputs }, sum]);
        program.surface.albedo = result + 1;
    }
    program
}

fn every_op() -> Vec<Op> {
    use Operator::{Add, Divide, Dot, Less, Maximum, Minimum, Multiply, Power, Subtract};
    let mut ops = vec![Op::Mix, Op::Channel(3), Op::Combine];
    let operators = [Add, Subtract, Multiply, Divide, Power, Minimum, Maximum, Less, Dot];
    ops.extend(operators.map(Op::Arithmetic));
    ops.extend(functions::samples().into_iter().map(Op::Function));
    ops.extend(patterns::samples().into_iter().map(Op::Pattern));
    ops.extend(inputs::samples().into_iter().map(Op::Input));
    ops
}

fn every_layer() -> Program {
    use LayerKind::*;
    let mut program = summing([]);
    let dull = [Emission, Diffuse, Translucent, Subsurface, Sheen, SubsurfaceSheen];
    let shiny =
        [Coat, Metal, Glossy, Specular, AnySpecular, Glass, TintedGlass, ThinGlass, Refraction];
    for kinds in [&dull[..], &shiny] {
        let layers = kinds.iter().map(|kind| Layer::new(*kind, 0, 5, 3)).collect();
        program.surface.shaders.push(Shader { weight: 2, layers });
    }
    program.surface.transmittance = Some(0);
    program.surface.depth = Some(2);
    program.surface.refracts_scene = true;
    program
}

#[test]
fn every_shader_translates_to_msl_and_hlsl() {
    let declarations = plain_declarations();
    let mut sources =
        BTreeSet::from([&BLOOM, &DISPLAY, &GUI, &OVERLAY].map(|each| compose(&[each])));
    sources.extend([&SKY, &SCATTERING].map(|each| compose(&[each]) + &declarations));
    let mut add = |material: &Material, program: &Program, samples, form| {
        let target =
            Target { samples, no_anisotropy: samples == 1, has_dual_source_blending: samples > 1 };
        sources.insert(material::source(material, program, target, form).wgsl + &declarations);
    };
    for level in frozen_levels() {
        for material in level.art.materials() {
            add(&material, &Program::from(&material), 4, Form::Mesh);
        }
    }
    let mut displaced = summing(every_op());
    displaced.displacement = Some(displaced.surface.albedo);
    add(&textured(Coverage::Opaque), &displaced, 4, Form::Mesh);
    // A deformed mesh's pose takes the place of its last value.
    let is_last = |op: &Op| *op == Op::Input(Input::Instance(MAX_INSTANCE_VALUES as u8 - 1));
    let mut deformed = summing(every_op().into_iter().filter(|op| !is_last(op)));
    deformed.displacement = Some(deformed.surface.albedo);
    add(&textured(Coverage::Opaque), &deformed, 4, Form::Deformed);
    let framing = ImpostorFraming::zeroed();
    for samples in [1, 4] {
        for coverage in [Coverage::Opaque, Coverage::CutOut, Coverage::Blended, Coverage::Water] {
            let program = Program { dithered: samples == 1, ..every_layer() };
            add(&textured(coverage), &program, samples, Form::Mesh);
        }
        for values in 1..=3 {
            let mut card = textured(Coverage::CutOut);
            card.samplers.extend(vec![card.samplers[0]; values + 1]);
            let read = [Input::Extra(values as u8 - 1), Input::Position, Input::Sample(1)];
            let program = summing(read.map(Op::Input));
            add(&card, &program, samples, Form::Impostor { values, framing: &framing });
        }
    }
    assert!(sources.len() > 25);
    for source in &sources {
        assert_translates(source);
    }
}
