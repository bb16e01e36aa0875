//! The structs that the World's shaders read.

use bytemuck::{Pod, Zeroable};

/// `WorldUniforms` in `world.wgsl`, which documents the fields.
#[derive(Pod, Zeroable, Clone, Copy)]
#[repr(C)]
pub struct WorldUniforms {
    pub sky_ambient: [f32; 3],
    pub has_sky: u32,
    pub ground_ambient: [f32; 3],
    pub depth: f32,
    pub fog: [f32; 4],
    pub water_fog: [f32; 4],
}
