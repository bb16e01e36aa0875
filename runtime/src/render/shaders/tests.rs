//! Translates every shader for Metal and Direct3D, whose drivers are not here to do it.

use std::collections::BTreeSet;

use bytemuck::Zeroable;
use naga::back::{hlsl, msl};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use schemas::material::{Coverage, Extension, Material, Operator, Sampler, Step};

use super::material::{self, Form};
use super::{DISPLAY, OVERLAY, SKY, compose};
use crate::render::layouts::ImpostorFraming;
use crate::render::tests::frozen_levels;

fn assert_translates(source: &str) {
    let module = naga::front::wgsl::parse_str(source)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    let info = Validator::new(ValidationFlags::all(), Capabilities::default())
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
    assert!(module.entry_points.len() >= 2);
    assert_eq!([in_metal.count(), in_direct3d.count()], [module.entry_points.len(); 2]);
}

/// A material with each kind of step, sampler and operator.
fn everything() -> Material {
    use Operator::{Add, Divide, Dot, Less, Maximum, Minimum, Multiply, Power, Subtract};
    let mut material = Material { extras: 4, ..Material::plain("", [0.5; 3]) };
    for (at, extension) in (0..).zip([Extension::Repeat, Extension::Clip, Extension::Clip]) {
        material.samplers.push(Sampler { texture: 0, closest: at == 2, extension });
        material.steps.push(Step::Sample(at, 0));
    }
    for operator in [Add, Subtract, Multiply, Divide, Power, Minimum, Maximum, Less, Dot] {
        material.steps.push(Step::Arithmetic(operator, 0, 1));
    }
    material.steps.extend([
        Step::Uv,
        Step::Extra(3),
        Step::Position,
        Step::Mix(0, 1, 2),
        Step::Channel(0, 3),
        Step::Combine(0, 1, 2),
        Step::NormalMap(0, 1, 2),
    ]);
    material
}

#[test]
fn every_shader_translates_to_msl_and_hlsl() {
    let mut sources = BTreeSet::from([&SKY, &DISPLAY, &OVERLAY].map(|each| compose(&[each])));
    let mut add = |material: &Material, flags, samples, form| {
        sources.insert(material::source(material, flags, samples, flags != 0, form).0);
    };
    for level in frozen_levels() {
        for material in level.art.materials() {
            add(&material, 0, 4, Form::Mesh);
        }
    }
    let framing = ImpostorFraming::zeroed();
    for (flags, samples) in [(0, 1), (0, 4), (u8::MAX, 1), (u8::MAX, 4)] {
        for coverage in [Coverage::Opaque, Coverage::CutOut, Coverage::Blended, Coverage::Water] {
            add(&Material { coverage, ..everything() }, flags, samples, Form::Mesh);
        }
        for values in 1..=3 {
            let mut card = Material { coverage: Coverage::CutOut, ..everything() };
            card.steps
                .retain(|step| !matches!(step, Step::Uv | Step::Extra(_) | Step::NormalMap(..)));
            card.steps.push(Step::Extra(values as u8 - 1));
            card.samplers.extend(vec![card.samplers[0]; values + 1]);
            add(&card, flags, samples, Form::Impostor { values, framing: &framing });
        }
    }
    assert!(sources.len() > 40);
    for source in &sources {
        assert_translates(source);
    }
}
