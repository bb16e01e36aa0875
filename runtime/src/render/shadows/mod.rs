//! Shadow maps: their textures, and the passes that draw them. [`Cascades`] and [`Cubes`] choose
//! what is drawn.

mod cascades;
mod cubes;
#[cfg(test)]
mod tests;

pub use cascades::Cascades;
pub use cubes::{Coverage, Cubes};

use super::cull::View;
use super::gpu::{self, Gpu, PipelineDesc};
use super::layouts::DEPTH_FORMAT;

/// An array of depth textures.
#[derive(Clone)]
pub struct Maps {
    pub all: wgpu::TextureView,
    layers: Vec<wgpu::TextureView>,
}

/// A view to draw, and where it goes.
pub struct Job {
    pub view: View,
    layer: wgpu::TextureView,
    /// `None` for the whole layer.
    tile: Option<Tile>,
}

/// A square of a layer, in texels. The rest of the layer is kept.
struct Tile {
    corner: [u32; 2],
    side: u32,
    /// Clears the tile, since a pass can clear only a whole layer.
    eraser: wgpu::RenderPipeline,
}

impl Maps {
    fn new(gpu: &Gpu, [width, height]: [u32; 2], layers: u32) -> Self {
        let size = if layers == 0 { [1; 3] } else { [width, height, layers] };
        let mut descriptor = gpu::texture(DEPTH_FORMAT, size);
        descriptor.usage |= wgpu::TextureUsages::RENDER_ATTACHMENT;
        let texture = gpu.device.create_texture(&descriptor);
        let view = |dimension, base_array_layer, array_layer_count| {
            texture.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(dimension),
                base_array_layer,
                array_layer_count,
                ..Default::default()
            })
        };
        let layers =
            (0..layers).map(|layer| view(wgpu::TextureViewDimension::D2, layer, Some(1))).collect();
        Self { all: view(wgpu::TextureViewDimension::D2Array, 0, None), layers }
    }
}

fn eraser(gpu: &Gpu) -> wgpu::RenderPipeline {
    gpu.pipeline(PipelineDesc {
        module: &gpu.shader(include_str!("erase.wgsl")),
        entries: ("cover", None),
        groups: &[],
        buffers: &[],
        target: None,
        depth: Some(wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Always),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        cull_mode: None,
    })
}

/// Encodes the jobs. `cast` draws the shadow casters of the job at that index.
pub fn draw(
    encoder: &mut wgpu::CommandEncoder,
    jobs: &[Job],
    mut cast: impl FnMut(&mut wgpu::RenderPass<'_>, usize),
) {
    let mut index = 0;
    for run in jobs.chunk_by(|a, b| a.layer == b.layer) {
        let store = wgpu::StoreOp::Store;
        let mut depth = gpu::depth_attachment(&run[0].layer, store);
        if run[0].tile.is_some() {
            depth.depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Load, store });
        }
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            depth_stencil_attachment: Some(depth),
            ..Default::default()
        });
        for job in run {
            if let Some(Tile { corner: [x, y], side, ref eraser }) = job.tile {
                pass.set_viewport(x as f32, y as f32, side as f32, side as f32, 0.0, 1.0);
                pass.set_scissor_rect(x, y, side, side);
                pass.set_pipeline(eraser);
                pass.draw(0..3, 0..1);
            }
            cast(&mut pass, index);
            index += 1;
        }
    }
}
