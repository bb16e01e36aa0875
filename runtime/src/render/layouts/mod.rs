//! All that the CPU and the shaders must agree on: formats, bindings, constants and structs.
//! `tests.rs` compares each struct with its shader's.

#[cfg(test)]
mod tests;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3};
use schemas::lighting::MAX_SUNS;
use schemas::material::MAX_EXTRAS;
use schemas::render::Vertex;
use wgpu::{VertexAttribute, VertexBufferLayout, VertexStepMode, vertex_attr_array};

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
/// A shadow cube's faces overlap by this factor, to leave room for the filter's taps.
pub const LAMP_MARGIN: f32 = 1.02;
/// Tiles along each side of an impostor's atlas. An odd number puts a ring of views on the horizon.
pub const TILES: u32 = 11;
/// The value that encodes zero in an impostor's atlas of normals and depths.
pub const ZERO: f32 = 128.0 / 255.0;

/// Group 2, in `frame.wgsl` and `light.wgsl`.
pub const LIGHT_BINDINGS: [wgpu::BindingType; 11] = {
    use binding::{COMPARER, DEPTHS, IMAGE, SAMPLER, STORAGE, UNIFORM};
    [UNIFORM, IMAGE, SAMPLER, STORAGE, STORAGE, DEPTHS, DEPTHS, COMPARER, IMAGE, IMAGE, IMAGE]
};
/// Group 3, in `peeling.wgsl`: the depths at which a slab starts and ends.
pub const SLAB_BINDINGS: [wgpu::BindingType; 2] = [binding::DEPTH; 2];

/// `View` in `common.wgsl`: the camera, or one shadow map.
#[derive(Pod, Zeroable, Clone, Copy)]
#[repr(C)]
pub struct View {
    /// The eye, or with a `w` of 0 the direction of a sun.
    pub source: [f32; 4],
    pub to_clip: [f32; 16],
    /// Pads to 256 bytes, a dynamic offset alignment that every GPU allows.
    pub padding: [[f32; 4]; 11],
}

/// `FrameUniforms` in `frame.wgsl`, which documents the fields of this and the next two.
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

#[derive(Pod, Zeroable, Clone, Copy)]
#[repr(C)]
pub struct Sun {
    pub colour: [f32; 3],
    pub diffuse: f32,
    pub toward: [f32; 3],
    pub specular: f32,
    pub spread: f32,
    pub first_cascade: u32,
    pub cascades: u32,
    pub padding: u32,
}

#[derive(Pod, Zeroable, Clone, Copy)]
#[repr(C)]
pub struct Cascade {
    pub to_shadow: [f32; 16],
    pub texel: f32,
    pub padding: [u32; 3],
}

/// `Lamp` in `light.wgsl`.
#[derive(Pod, Zeroable, Clone, Copy)]
#[repr(C)]
pub struct Lamp {
    pub colour: [f32; 3],
    pub diffuse: f32,
    pub direction: [f32; 3],
    pub specular: f32,
    pub position: [f32; 3],
    pub reach: f32,
    pub cone: [f32; 2],
    pub radius: f32,
    pub softness: f32,
}

/// `Framing` in `impostor.wgsl`.
#[derive(Pod, Zeroable, Clone, Copy)]
#[repr(C)]
pub struct ImpostorFraming {
    pub centre: Vec3,
    pub texel: f32,
    pub extents: Vec3,
    pub padding: u32,
    pub to_tile: [[[f32; 4]; 3]; (TILES * TILES) as usize],
}

/// `DisplayUniforms` in `display.wgsl`.
#[derive(Pod, Zeroable, Clone, Copy)]
#[repr(C)]
pub struct DisplayUniforms {
    pub gain: f32,
    pub padding: [u32; 3],
}

/// `Instance` in `common.wgsl`: an affine transform, read from a vertex buffer.
#[derive(Pod, Zeroable, Clone, Copy)]
#[repr(C)]
pub struct Instance {
    pub x_axis: [f32; 3],
    pub y_axis: [f32; 3],
    pub z_axis: [f32; 3],
    pub origin: [f32; 3],
}

impl From<Affine3A> for Instance {
    fn from(transform: Affine3A) -> Self {
        bytemuck::cast(transform.to_cols_array())
    }
}

/// `Quad` in `overlay.wgsl`: a box or a glyph, read from a vertex buffer.
#[derive(Pod, Zeroable, Clone, Copy)]
#[repr(C)]
pub struct Quad {
    pub edges: [f32; 4],
    pub shape: [f32; 4],
    pub colour: [f32; 4],
}

/// An archive's [`Vertex`], which shaders read as `VertexInput`.
pub const VERTICES: VertexBufferLayout<'_> = buffer::<Vertex>(
    VertexStepMode::Vertex,
    &vertex_attr_array![0 => Float32x3, 1 => Snorm16x4, 2 => Float32x2],
);
pub const INSTANCES: VertexBufferLayout<'_> = buffer::<Instance>(
    VertexStepMode::Instance,
    &vertex_attr_array![3 => Float32x3, 4 => Float32x3, 5 => Float32x3, 6 => Float32x3],
);
pub const QUADS: VertexBufferLayout<'_> = buffer::<Quad>(
    VertexStepMode::Instance,
    &vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x4],
);

/// The rest of `VertexInput`: the first `count` of a mesh's extra attributes.
pub fn extras(count: u8) -> VertexBufferLayout<'static> {
    const ALL: [VertexAttribute; MAX_EXTRAS] =
        vertex_attr_array![7 => Float32x4, 8 => Float32x4, 9 => Float32x4, 10 => Float32x4];
    VertexBufferLayout {
        array_stride: size_of::<[f32; 4]>() as u64 * u64::from(count),
        step_mode: VertexStepMode::Vertex,
        attributes: &ALL[..count.into()],
    }
}

const fn buffer<T>(
    step_mode: VertexStepMode,
    attributes: &'static [VertexAttribute],
) -> VertexBufferLayout<'static> {
    VertexBufferLayout { array_stride: size_of::<T>() as u64, step_mode, attributes }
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
