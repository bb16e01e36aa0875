//! Checks each struct against the layout that naga computes for its WGSL counterpart.

use std::mem::offset_of;

use bytemuck::Zeroable;
use schemas::light::{Capture, Probe, Split};
use schemas::material::{Extension, Material, Sampler};
use schemas::render::Vertex;
use wgpu::naga::{self, Binding, StructMember, TypeInner};
use wgpu::{VertexAttribute, VertexBufferLayout};

use super::*;
use crate::render::shaders::{self, material};
use crate::render::tests::plain_declarations;

/// A struct's size, and the name and offset of each field but its padding.
struct Fields {
    size: usize,
    offsets: Vec<(String, usize)>,
}

macro_rules! fields {
    ($type:ty: $($field:ident),+) => {
        Fields {
            size: size_of::<$type>(),
            offsets: vec![$((stringify!($field).into(), offset_of!($type, $field))),+],
        }
    };
}

fn parse(source: &str) -> naga::Module {
    naga::front::wgsl::parse_str(source)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)))
}

fn material_shader(form: material::Form<'_>, extras: u8) -> naga::Module {
    let picture = Sampler { texture: 0, closest: false, extension: Extension::Extend };
    let plain = Material::plain("", [0.5; 3]);
    let source = Material { extras, samplers: vec![picture; 2], ..plain };
    let target =
        material::Target { samples: 4, no_anisotropy: false, has_dual_source_blending: false };
    parse(
        &(material::source(&source, &(&source).into(), target, form).wgsl + &plain_declarations()),
    )
}

fn members<'a>(shader: &'a naga::Module, name: &str) -> (&'a [StructMember], usize) {
    let mut types = shader.types.iter().map(|(_, each)| each);
    match &types.find(|each| each.name.as_deref() == Some(name)).unwrap().inner {
        TypeInner::Struct { members, span } => (members, *span as usize),
        _ => panic!("{name} is not a struct"),
    }
}

/// Returns the size of the shader's struct.
#[track_caller]
fn assert_offsets(shader: &naga::Module, name: &str, fields: &Fields) -> usize {
    let (members, size) = members(shader, name);
    let offset = |member: &StructMember| (member.name.clone().unwrap(), member.offset as usize);
    assert_eq!(Vec::from_iter(members.iter().map(offset)), fields.offsets, "{name}");
    size
}

/// Asserts that each attribute feeds the member at its location from the field of that name.
#[track_caller]
fn assert_attributes(
    shader: &naga::Module,
    name: &str,
    buffer: &VertexBufferLayout<'_>,
    fields: &Fields,
) {
    let fed = |attribute: &VertexAttribute| {
        let is_fed = |member: &&StructMember| matches!(member.binding, Some(Binding::Location { location, .. }) if location == attribute.shader_location);
        let member = members(shader, name).0.iter().find(is_fed).unwrap();
        (member.name.clone().unwrap(), attribute.offset as usize)
    };
    assert_eq!(Vec::from_iter(buffer.attributes.iter().map(fed)), fields.offsets, "{name}");
    let bytes: u64 = buffer.attributes.iter().map(|each| each.format.size()).sum();
    assert_eq!([buffer.array_stride, bytes], [fields.size as u64; 2], "{name}");
}

#[test]
fn each_buffer_of_structs_is_laid_out_as_its_shader_reads_it() {
    let framing = ImpostorFraming::zeroed();
    let shader = material_shader(material::Form::Impostor { values: 1, framing: &framing }, 0);
    let frame = fields!(FrameUniforms: eye, seconds, forward, sun_count, right, width, up, height,
        suns, cascades);
    let world = fields!(WorldUniforms: sky_ambient, has_sky, ground_ambient, depth, fog, water_fog,
        harmonics, extinction, start, emission, end, scattering, anisotropy, glow_doublings,
        self_shadowing);
    let sun = fields!(Sun: colour, diffuse, toward, specular, spread, first_cascade, cascades,
        transmission, volume);
    let lamp = fields!(Lamp: colour, diffuse, direction, specular, position, reach, cone, radius,
        softness, across, transmission, up, volume, shape);
    for (name, fields) in [
        ("FrameUniforms", frame),
        ("WorldUniforms", world),
        ("Sun", sun),
        ("Cascade", fields!(Cascade: to_shadow, texel, edge, penumbra, farthest_blocker)),
        ("Cube", fields!(Cube: corner, side, layer, margin)),
        ("Lamp", lamp),
        ("LightGrid", fields!(LightGrid: low, shift, roots, is_loaded)),
        ("Split", fields!(Split: plane, sides)),
        ("Probe", fields!(Probe: faces, captures)),
        ("Capture", fields!(Capture: position, turn, reach, faces)),
        ("Framing", fields!(ImpostorFraming: centre, texel, extents, to_tile)),
    ] {
        assert_eq!(assert_offsets(&shader, name, &fields), fields.size, "{name}");
    }

    // A material's values follow the framing directly.
    let values = &members(&shader, "Constants").0[1];
    assert_eq!(values.offset as usize, size_of::<ImpostorFraming>());

    // Nothing follows these in their bindings, so they may be longer than the shader's.
    let view = fields!(View: source, to_clip);
    assert!(assert_offsets(&shader, "View", &view) <= view.size);
    assert_eq!(view.size, wgpu::Limits::default().min_uniform_buffer_offset_alignment as usize);
    let display = fields!(DisplayUniforms: gain);
    let shader = parse(&shaders::compose(&[&shaders::DISPLAY]));
    assert!(assert_offsets(&shader, "DisplayUniforms", &display) <= display.size);
    let bloom = fields!(BloomUniforms: gain, saturation, threshold, maximum, smoothness, shrink);
    let shader = parse(&shaders::compose(&[&shaders::BLOOM]));
    assert_eq!(assert_offsets(&shader, "BloomUniforms", &bloom), bloom.size);
}

#[test]
fn each_vertex_buffer_is_laid_out_as_its_shader_reads_it() {
    let shader = material_shader(material::Form::Mesh, 2);
    assert_attributes(&shader, "VertexInput", &VERTICES, &fields!(Vertex: position, normal, uv));
    let two = Fields { size: 32, offsets: vec![("extra0".into(), 0), ("extra1".into(), 16)] };
    assert_attributes(&shader, "VertexInput", &extras(2), &two);
    let instance = fields!(Instance: x_axis, y_axis, z_axis, origin);
    assert_attributes(&shader, "Instance", &instances(0), &instance);
    let shader = parse(&shaders::compose(&[&shaders::OVERLAY]));
    assert_attributes(&shader, "Quad", &QUADS, &fields!(Quad: edges, shape, colour));
}
