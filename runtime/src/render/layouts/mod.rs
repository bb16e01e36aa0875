//! All that the CPU and the shaders must agree on: formats, bindings, constants and structs.
//! `tests.rs` compares each struct with its shader's.

#[cfg(test)]
mod tests;
mod uniforms;
mod vertices;
mod world;

pub use uniforms::*;
pub use vertices::*;
pub use world::*;

pub const LIGHT_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;
pub const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// The display's table holds up to this many times white.
pub const TABLE_HEADROOM: f32 = 1.5;
/// How many light clusters there are along the view's width, height and depth.
pub const GRID: [usize; 3] = [16, 9, 24];
/// How many depth slices of clusters there are to each doubling of distance.
pub const SLICES_PER_DOUBLING: f32 = 2.5;
/// The near plane of a lamp's shadow maps, in metres.
pub const LAMP_NEAR: f32 = 0.03;
/// The value that encodes zero in an impostor's atlas of normals and depths.
pub const ZERO: f32 = 128.0 / 255.0;

/// Group 3, in `peeling.wgsl`: the depths at which a slab starts and ends.
pub const SLAB_BINDINGS: [wgpu::BindingType; 2] = [binding::DEPTH; 2];

pub mod binding {
    use wgpu::{
        BindingType, BufferBindingType, SamplerBindingType, TextureSampleType, TextureViewDimension,
    };

    pub const UNIFORM: BindingType = buffer(BufferBindingType::Uniform, false);
    pub const DYNAMIC_UNIFORM: BindingType = buffer(BufferBindingType::Uniform, true);
    pub const STORAGE: BindingType = buffer(BufferBindingType::Storage { read_only: true }, false);
    pub const IMAGE: BindingType =
        texture(TextureSampleType::Float { filterable: true }, TextureViewDimension::D2);
    pub const VOLUME: BindingType =
        texture(TextureSampleType::Float { filterable: true }, TextureViewDimension::D3);
    pub const CUBES: BindingType =
        texture(TextureSampleType::Float { filterable: true }, TextureViewDimension::CubeArray);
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
