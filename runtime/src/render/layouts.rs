//! All that the CPU and the shaders must agree on: formats, bindings, constants and structs.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use schemas::lighting::MAX_SUNS;

pub const LIGHT_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;
pub const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// The light clusters across the view, down it, and away from the eye.
pub const GRID: [usize; 3] = [16, 9, 24];
/// How many of the clusters' slices there are to each doubling of distance.
pub const SLICES_PER_DOUBLING: f32 = 2.5;
/// The near plane of a lamp's shadow maps, in metres.
pub const LAMP_NEAR: f32 = 0.03;
/// A shadow cube's faces overlap by this factor, for the filter to read.
pub const LAMP_MARGIN: f32 = 1.02;
/// Pictures along each side of an impostor's atlas. An odd number puts a ring on the horizon.
pub const TILES: u32 = 11;
/// The byte that stands for zero in an impostor's picture of the shape.
pub const ZERO: f32 = 128.0 / 255.0;

/// Group 2, in `frame.wgsl` and `light.wgsl`.
pub const LIGHT_BINDINGS: [wgpu::BindingType; 11] = {
    use binding::{COMPARER, DEPTHS, IMAGE, SAMPLER, STORAGE, UNIFORM};
    [UNIFORM, IMAGE, SAMPLER, STORAGE, STORAGE, DEPTHS, DEPTHS, COMPARER, IMAGE, IMAGE, IMAGE]
};
/// Group 3, in `peeling.wgsl`: the depths at which a slab starts and ends.
pub const SLAB_BINDINGS: [wgpu::BindingType; 2] = [binding::DEPTH; 2];

#[derive(Pod, Zeroable, Clone, Copy)]
#[repr(C)]
pub struct Sun {
    pub colour: [f32; 4],
    pub toward: [f32; 4],
    pub spread: f32,
    pub first_cascade: u32,
    pub cascades: u32,
    pub padding: u32,
}

#[derive(Pod, Zeroable, Clone, Copy)]
#[repr(C)]
pub struct Cascade {
    pub to_shadow: [f32; 16],
    pub texel: [f32; 4],
}

#[derive(Pod, Zeroable, Clone, Copy)]
#[repr(C)]
pub struct FrameUniforms {
    pub eye: Vec3,
    pub seconds: f32,
    pub forward: Vec3,
    pub sun_count: u32,
    pub right: Vec3,
    pub has_sky: u32,
    pub up: Vec3,
    pub depth: f32,
    pub sky_ambient: [f32; 3],
    pub width: f32,
    pub ground_ambient: [f32; 3],
    pub height: f32,
    pub fog: [f32; 4],
    pub water_fog: [f32; 4],
    pub suns: [Sun; MAX_SUNS],
    pub cascades: [Cascade; 4 * MAX_SUNS],
}

pub mod binding {
    use wgpu::{
        BindingType, BufferBindingType, SamplerBindingType, TextureSampleType, TextureViewDimension,
    };

    pub const UNIFORM: BindingType = buffer(BufferBindingType::Uniform, false);
    pub const SLIDING_UNIFORM: BindingType = buffer(BufferBindingType::Uniform, true);
    pub const STORAGE: BindingType = buffer(BufferBindingType::Storage { read_only: true }, false);
    pub const IMAGE: BindingType =
        texture(TextureSampleType::Float { filterable: true }, TextureViewDimension::D2);
    pub const VOLUME: BindingType =
        texture(TextureSampleType::Float { filterable: true }, TextureViewDimension::D3);
    pub const DEPTH: BindingType = texture(TextureSampleType::Depth, TextureViewDimension::D2);
    pub const DEPTHS: BindingType =
        texture(TextureSampleType::Depth, TextureViewDimension::D2Array);
    pub const SAMPLER: BindingType = BindingType::Sampler(SamplerBindingType::Filtering);
    pub const COMPARER: BindingType = BindingType::Sampler(SamplerBindingType::Comparison);

    const fn buffer(ty: BufferBindingType, has_dynamic_offset: bool) -> BindingType {
        BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None }
    }

    const fn texture(
        sample_type: TextureSampleType,
        view_dimension: TextureViewDimension,
    ) -> BindingType {
        BindingType::Texture { sample_type, view_dimension, multisampled: false }
    }
}
