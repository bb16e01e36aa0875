//! The structs that shaders read from vertex buffers, and their attributes.

use bytemuck::{Pod, Zeroable};
use glam::Affine3A;
use schemas::material::MAX_EXTRAS;
use schemas::program::input::MAX_INSTANCE_VALUES;
use schemas::render::Vertex;
use wgpu::{VertexAttribute, VertexBufferLayout, VertexStepMode, vertex_attr_array};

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
pub const QUADS: VertexBufferLayout<'_> = buffer::<Quad>(
    VertexStepMode::Instance,
    &vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x4],
);

/// The attributes of an [`Instance`], and then those of the values that may follow it.
const INSTANCE: [VertexAttribute; 4 + MAX_INSTANCE_VALUES] = vertex_attr_array![
    3 => Float32x3, 4 => Float32x3, 5 => Float32x3, 6 => Float32x3,
    11 => Float32x4, 12 => Float32x4, 13 => Float32x4, 14 => Float32x4, 15 => Float32x4,
];

/// An instance's values follow its transform, in rows that have the size of an [`Instance`]. This
/// is how many rows `values` of them take.
pub const fn value_rows(values: usize) -> usize {
    (values * size_of::<[f32; 4]>()).div_ceil(size_of::<Instance>())
}

/// The instances of a material that reads that many `values` of each.
pub fn instances(values: usize) -> VertexBufferLayout<'static> {
    VertexBufferLayout {
        array_stride: (size_of::<Instance>() * (1 + value_rows(values))) as u64,
        step_mode: VertexStepMode::Instance,
        attributes: &INSTANCE[..4 + values],
    }
}

pub fn value_attributes(values: usize) -> &'static [VertexAttribute] {
    &INSTANCE[4..4 + values]
}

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
