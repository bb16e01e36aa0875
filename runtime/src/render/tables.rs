//! The lookup tables that every surface is shaded with, as `shaders/surfaces/` reads them.

use std::sync::Arc;

use schemas::program::Program;
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::TextureFormat;

use super::gpu::{self, Gpu};
use super::layouts::binding;
use super::shaders::material::needs_dielectric;
use super::{reflectance, refraction};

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
    /// Made when a material first refracts the scene.
    pub blitter: Option<Arc<wgpu::util::TextureBlitter>>,
}

impl Tables {
    pub const BINDINGS: &[wgpu::BindingType] =
        &[binding::SAMPLER, binding::IMAGE, binding::IMAGE, binding::VOLUME, binding::IMAGE];

    pub fn new(gpu: &Gpu) -> Self {
        let side = reflectance::SIDE as u32;
        Self {
            sampler: gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                mipmap_filter: wgpu::MipmapFilterMode::Linear,
                ..Default::default()
            }),
            reflectance: gpu.filled_texture(
                &gpu::texture(TextureFormat::Rgba8Unorm, [side, 2 * side, 1]),
                &reflectance::table(),
            ),
            highlights: gpu.filled_texture(
                &gpu::texture(TextureFormat::Rgba16Float, [HIGHLIGHT_SIDE, HIGHLIGHT_SIDE, 1]),
                HIGHLIGHTS,
            ),
            dielectric: volume(gpu, [1; 3], &[0; 4]),
            blitter: None,
        }
    }

    /// Makes what only some programs need, if `program` is one.
    pub fn provide_for(&mut self, gpu: &Gpu, program: &Program) {
        let is_missing = self.dielectric.texture().width() == 1;
        if is_missing && program.surface.layers().any(|layer| needs_dielectric(layer.kind)) {
            let size = reflectance::DIELECTRIC_SIZE.map(|side| side as u32);
            self.dielectric = volume(gpu, size, &reflectance::dielectric_table());
        }
        if program.surface.refracts_scene {
            self.blitter.get_or_insert_with(|| Arc::new(refraction::blitter(gpu)));
        }
    }

    /// `behind` is the scene that glass refracts, if any is in view.
    pub fn resources<'a>(
        &'a self,
        behind: Option<&'a wgpu::TextureView>,
    ) -> Vec<wgpu::BindingResource<'a>> {
        vec![
            Sampler(&self.sampler),
            TextureView(&self.reflectance),
            TextureView(&self.highlights),
            TextureView(&self.dielectric),
            TextureView(behind.unwrap_or(&self.reflectance)),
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
