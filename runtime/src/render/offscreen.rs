//! Drawing with no window.

use anyhow::{Context, Result, ensure};
use image::RgbaImage;
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use super::frame::Frame;
use super::gpu::{self, DynamicBuffer, Gpu};
use super::quality::Quality;
use super::renderer::Renderer;

impl Renderer {
    pub fn offscreen(gpu: &Gpu, quality: Quality) -> Self {
        Self::new(gpu, TextureFormat::Rgba8Unorm, quality)
    }

    /// Something for a renderer from [`Renderer::offscreen`] to draw into.
    pub fn target(&self, [width, height]: [u32; 2]) -> Result<wgpu::Texture> {
        let most = self.gpu.device.limits().max_texture_dimension_2d.min(8192);
        ensure!(width.max(height) <= most, "a picture is at most {most} pixels along each side");
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        Ok(self.gpu.device.create_texture(&wgpu::TextureDescriptor {
            usage,
            ..gpu::texture(TextureFormat::Rgba8Unorm, [width, height, 1])
        }))
    }

    pub fn picture(&mut self, frame: &Frame, [width, height]: [u32; 2]) -> Result<RgbaImage> {
        let target = self.target([width, height])?;
        let gpu = self.gpu.clone();
        self.draw(frame, &target.create_view(&Default::default()), [width, height]);
        let pitch = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer =
            &DynamicBuffer::new(&gpu, BufferUsages::MAP_READ, u64::from(pitch) * u64::from(height))
                .buffer;
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(pitch), ..Default::default() };
        encoder.copy_texture_to_buffer(
            target.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer, layout },
            target.size(),
        );
        gpu.queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., drop);
        gpu.wait()?;
        let bytes =
            buffer.get_mapped_range(..).context("cannot read the picture back from the GPU")?;
        let rows = bytes
            .chunks(pitch as usize)
            .flat_map(|row| &row[..4 * width as usize])
            .copied()
            .collect();
        RgbaImage::from_raw(width, height, rows).context("the picture is cut short")
    }
}
