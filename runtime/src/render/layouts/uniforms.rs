//! The structs that shaders read from uniform and storage buffers.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use schemas::lighting::MAX_SUNS;

/// Tiles along each side of an impostor's atlas. An odd number puts a ring of views on the horizon.
pub const TILES: u32 = 11;
/// The most that one sun has: four that follow the view, and two distant ones.
pub const MAX_CASCADES: usize = 6;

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
    pub width: f32,
    pub up: Vec3,
    pub height: f32,
    pub suns: [Sun; MAX_SUNS],
    pub cascades: [Cascade; MAX_CASCADES * MAX_SUNS],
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
    pub transmission: f32,
    pub volume: f32,
    pub padding: [u32; 3],
}

#[derive(Pod, Zeroable, Clone, Copy)]
#[repr(C)]
pub struct Cascade {
    pub to_shadow: [f32; 16],
    pub texel: f32,
    pub edge: f32,
    pub penumbra: f32,
    pub farthest_blocker: f32,
}

/// `Lamp` in `lamps/lamp.wgsl`.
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
    pub across: [f32; 3],
    pub transmission: f32,
    pub up: [f32; 3],
    pub volume: f32,
    pub shape: u32,
    pub padding: [u32; 3],
}

/// `Cube` in `lamps/shadow.wgsl`.
#[derive(Pod, Zeroable, Clone, Copy)]
#[repr(C)]
pub struct Cube {
    pub corner: [u32; 2],
    pub side: u32,
    pub layer: u32,
    pub margin: f32,
    pub padding: u32,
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
