//! Screen-space refraction: a copy of the opaque scene, with mips for frosted glass to blur it by.

use wgpu::util::{TextureBlitter, TextureBlitterBuilder};

use super::gpu::{self, Gpu};
use super::layouts::LIGHT_FORMAT;

/// What lies behind the glass in a picture.
pub struct Behind {
    pub size: [u32; 2],
    pub all: wgpu::TextureView,
    mips: Vec<wgpu::TextureView>,
}

/// The pipeline that fills a [`Behind`].
pub fn blitter(gpu: &Gpu) -> TextureBlitter {
    TextureBlitterBuilder::new(&gpu.device, LIGHT_FORMAT)
        .sample_type(wgpu::FilterMode::Linear)
        .build()
}

impl Behind {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Self {
        let [width, height] = size;
        let mip_level_count = width.min(height).ilog2() + 1;
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            mip_level_count,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
            ..gpu::texture(LIGHT_FORMAT, [width, height, 1])
        });
        let mip = |base_mip_level| {
            texture.create_view(&wgpu::TextureViewDescriptor {
                base_mip_level,
                mip_level_count: Some(1),
                ..Default::default()
            })
        };
        let mips = (0..mip_level_count).map(mip).collect();
        Self { size, all: texture.create_view(&Default::default()), mips }
    }

    pub fn copy_from(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        blitter: &TextureBlitter,
        picture: &wgpu::TextureView,
    ) {
        let mut larger = picture;
        for mip in &self.mips {
            blitter.copy(&gpu.device, encoder, larger, mip);
            larger = mip;
        }
    }
}
