//! The lookup tables that every surface is shaded with, as `lobes.wgsl` reads them.

use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::TextureFormat;

use super::gpu::{self, Gpu};
use super::layouts::binding;
use super::reflectance;

/// Written by `fit_highlights.py`.
const HIGHLIGHTS: &[u8; 8 * HIGHLIGHT_SIDE.pow(2) as usize] = include_bytes!("highlights.bin");
const HIGHLIGHT_SIDE: u32 = 16;

#[derive(Clone)]
pub struct Tables {
    sampler: wgpu::Sampler,
    reflectance: wgpu::TextureView,
    highlights: wgpu::TextureView,
}

impl Tables {
    pub const BINDINGS: &[wgpu::BindingType] = &[binding::SAMPLER, binding::IMAGE, binding::IMAGE];

    pub fn new(gpu: &Gpu) -> Self {
        let side = reflectance::SIDE as u32;
        Self {
            sampler: gpu.linear_sampler(wgpu::AddressMode::ClampToEdge, None),
            reflectance: gpu.filled_texture(
                &gpu::texture(TextureFormat::Rg8Unorm, [side, side, 1]),
                &reflectance::table(),
            ),
            highlights: gpu.filled_texture(
                &gpu::texture(TextureFormat::Rgba16Float, [HIGHLIGHT_SIDE, HIGHLIGHT_SIDE, 1]),
                HIGHLIGHTS,
            ),
        }
    }

    pub fn resources(&self) -> Vec<wgpu::BindingResource<'_>> {
        vec![Sampler(&self.sampler), TextureView(&self.reflectance), TextureView(&self.highlights)]
    }
}
