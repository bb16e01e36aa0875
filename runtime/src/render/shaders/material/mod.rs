//! Generates a material's WGSL. Constants go into a uniform buffer, so materials with the same graph
//! share one shader.

mod evaluate;
mod horizons;
mod interface;
mod lobes;

pub use lobes::needs_dielectric;
use schemas::material::{Coverage, Material};
use schemas::program::{LayerKind, Program};

use super::writer::Writer;
use super::{BLEND, DEEP_IMPOSTOR, DEFORM, FLAT_IMPOSTOR, SURFACE, TINTED_BLEND, compose, nodes};
use crate::render::layouts::ImpostorFraming;

/// What a material is drawn on.
#[derive(Clone, Copy)]
pub enum Form<'a> {
    Mesh,
    /// A mesh that bones or shape keys move. Each instance has one more value: where its pose is.
    Deformed,
    /// The material's last samplers read the atlases: one of the shape, and then `values` more.
    Impostor {
        values: usize,
        framing: &'a ImpostorFraming,
    },
}

/// What a shader must know of the GPU and the quality.
#[derive(Clone, Copy)]
pub struct Target {
    pub samples: u32,
    pub no_anisotropy: bool,
    pub has_dual_source_blending: bool,
}

impl Target {
    /// Whether a blended material multiplies what is behind it by a colour, and not by a number.
    pub fn tints(self, program: &Program) -> bool {
        self.has_dual_source_blending && program.surface.transmittance.is_some()
    }
}

pub struct Source {
    /// All but the level's declarations.
    pub wgsl: String,
    /// The contents of its buffer `constants`.
    pub constants: Vec<u8>,
    /// Where in those each animated input goes, in bytes, and which of the level's it is.
    pub keyed: Vec<(u64, u32)>,
}

pub fn source(material: &Material, program: &Program, target: Target, form: Form<'_>) -> Source {
    let mut writer = Writer::new(material, program.surface.as_version_1);
    let mut source = evaluate::surface(program, &mut writer);
    source += &evaluate::displacement(program, &mut writer);
    source += &lobes::source(&program.surface, &mut writer);
    let Writer { mut values, mut snippets, keyed, .. } = writer;
    // An array cannot be empty.
    values.push([0.0; 4]);

    for (name, value) in [
        ("CUT_OUT", material.coverage == Coverage::CutOut),
        ("WATER", material.coverage == Coverage::Water),
        ("UNLIT", program.surface.layers().all(|layer| layer.kind == LayerKind::Emission)),
        ("BLENDED", material.coverage >= Coverage::Blended && !program.dithered),
        ("AS_VERSION_1", program.surface.as_version_1),
        ("OWN_TRANSMITTANCE", program.surface.transmittance.is_some()),
        ("DITHERED", program.dithered),
        ("DISPLACED", program.displacement.is_some()),
        ("NO_ANISOTROPY", target.no_anisotropy),
    ] {
        source += &format!("const {name} = {value};\n");
    }
    source += &format!("const SAMPLES = {}u;\nconst VALUES = {};\n", target.samples, values.len());

    let mut constants = Vec::new();
    match form {
        Form::Mesh | Form::Deformed => {
            let deforms = matches!(form, Form::Deformed);
            if deforms {
                snippets.push(&DEFORM);
            }
            source += &interface::images(material.samplers.len());
            source += &interface::mesh(material, program, deforms);
            if material.coverage < Coverage::Blended {
                snippets.push(&SURFACE);
            } else if target.tints(program) {
                source.insert_str(0, "enable dual_source_blending;\n");
                snippets.push(&TINTED_BLEND);
            } else {
                snippets.push(&BLEND);
            }
        }
        Form::Impostor { values, framing } => {
            let own_images = material.samplers.len() - values - 1;
            source += &interface::images(own_images);
            source += &interface::impostor(own_images, values, program);
            snippets.push(if target.samples > 1 { &DEEP_IMPOSTOR } else { &FLAT_IMPOSTOR });
            constants.extend(bytemuck::bytes_of(framing));
        }
    }
    let offset = |slot: usize| (constants.len() + slot * size_of::<[f32; 4]>()) as u64;
    let keyed = keyed.into_iter().map(|(slot, input)| (offset(slot), input)).collect();
    constants.extend(bytemuck::cast_slice::<_, u8>(&values));
    Source { wgsl: source + &compose(&snippets), constants, keyed }
}
