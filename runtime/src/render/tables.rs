//! The lookup tables that every surface is shaded with, as `shaders/surfaces/` reads them.

use schemas::program::Program;
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::TextureFormat;

use super::gpu::{self, Gpu};
use super::layouts::binding;
use super::reflectance;
use super::shaders::material::needs_dielectric;

/// Written by `fit_highlights.py`.
const HIGHLIGHTS: &[u8; 8 * HIGHLIGHT_SIDE.pow(2) as usize] = include_bytes!("highlights.bin");
const HIGHLIGHT_SIDE: u32 = 16;

#[derive(Clone)]
pub struct Tables {
    sampler: wgpu::Sampler,
    reflectance: wgpu::TextureView,
    highlights: wgpu::TextureView,
    /// One texel, until a material needs it.
    dielectric: wgpu::TextureView,
}

impl Tables {
    pub const BINDINGS: &[wgpu::BindingType] =
        &[binding::SAMPLER, binding::IMAGE, binding::IMAGE, binding::VOLUME];

    pub fn new(gpu: &Gpu) -> Self {
        let side = reflectance::SIDE as u32;
        Self {
            sampler: gpu.linear_sampler(wgpu::AddressMode::ClampToEdge, None),
            reflectance: gpu.filled_texture(
                &gpu::texture(TextureFormat::Rgba8Unorm, [side, side, 1]),
                &reflectance::table(),
            ),
            highlights: gpu.filled_texture(
                &gpu::texture(TextureFormat::Rgba16Float, [HIGHLIGHT_SIDE, HIGHLIGHT_SIDE, 1]),
                HIGHLIGHTS,
            ),
            dielectric: volume(gpu, [1; 3], &[0; 4]),
        }
    }

    /// Works out the tables that only some programs need, if `program` is one.
    pub fn provide_for(&mut self, gpu: &Gpu, program: &Program) {
        let is_missing = self.dielectric.texture().width() == 1;
        if is_missing && program.surface.layers().any(|layer| needs_dielectric(layer.kind)) {
            let size = reflectance::DIELECTRIC_SIZE.map(|side| side as u32);
            self.dielectric = volume(gpu, size, &reflectance::dielectric_table());
        }
    }

    pub fn resources(&self) -> Vec<wgpu::BindingResource<'_>> {
        vec![
            Sampler(&self.sampler),
            TextureView(&self.reflectance),
            TextureView(&self.highlights),
            TextureView(&self.dielectric),
        ]
    }
}

fn volume(gpu: &Gpu, size: [u32; 3], bytes: &[u8]) -> wgpu::TextureView {
    let descriptor = wgpu::TextureDescriptor {
        dimension: wgpu::TextureDimension::D3,
        ..gpu::texture(TextureFormat::Rgba8Unorm, size)
    };
    gpu.filled_texture(&descriptor, bytes)
}
