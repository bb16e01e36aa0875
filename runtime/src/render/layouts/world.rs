//! The structs that the World's shaders and the bloom's read.

use bytemuck::{Pod, Zeroable};

/// `WorldUniforms` in `world/uniforms.wgsl`, which documents the fields.
#[derive(Pod, Zeroable, Clone, Copy)]
#[repr(C)]
pub struct WorldUniforms {
    pub sky_ambient: [f32; 3],
    pub has_sky: u32,
    pub ground_ambient: [f32; 3],
    pub depth: f32,
    pub fog: [f32; 4],
    pub water_fog: [f32; 4],
    pub harmonics: [[f32; 4]; 4],
    pub extinction: [f32; 3],
    pub start: f32,
    pub emission: [f32; 3],
    pub end: f32,
    pub scattering: [f32; 3],
    pub anisotropy: f32,
    pub glow_doublings: f32,
    pub self_shadowing: f32,
    pub padding: [u32; 2],
}

/// `LightGrid` in `world/bounced.wgsl`.
#[derive(Pod, Zeroable, Clone, Copy)]
#[repr(C)]
pub struct LightGrid {
    pub low: [i32; 3],
    pub shift: u32,
    pub roots: [u32; 3],
    pub is_loaded: u32,
}

/// `BloomUniforms` in `bloom.wgsl`. The section `Bloom` documents the fields.
#[derive(Pod, Zeroable, Clone, Copy)]
#[repr(C)]
pub struct BloomUniforms {
    pub gain: [f32; 3],
    pub saturation: f32,
    pub threshold: f32,
    pub maximum: f32,
    pub smoothness: f32,
    pub shrink: u32,
}
