//! Depth peeling, which draws what EEVEE's dithering averages out to: translucent surfaces in the
//! right order at each pixel, however they intersect and in whatever order they are drawn.
//!
//! Each peel finds, for every pixel, the depth of the next such surface. Those depths cut the view
//! into slabs, and all that blends is then drawn once for each slab, from the back.

use wgpu::BindingResource::TextureView;

use super::gpu::Gpu;
use super::layouts::DEPTH_FORMAT;

pub struct Peeling {
    pub size: [u32; 2],
    /// Front to back: the near plane, each peel, and infinity. Both ends are one texel.
    depths: Vec<wgpu::TextureView>,
    layout: wgpu::BindGroupLayout,
}

impl Peeling {
    pub fn new(gpu: &Gpu, layout: &wgpu::BindGroupLayout, size: [u32; 2], peels: usize) -> Self {
        let target = |size| gpu.target(DEPTH_FORMAT, size, 1);
        let mut depths = vec![target([1, 1])];
        depths.extend((0..peels).map(|_| target(size)));
        // A new texture holds zeros, which is infinitely far.
        depths.push(target([1, 1]));
        Self { size, depths, layout: layout.clone() }
    }

    /// Renders each peel. `draw` draws the dithered surfaces into a pass, with bindings that hold
    /// the previous peel's depth.
    pub fn peel(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        draw: impl Fn(&mut wgpu::RenderPass<'_>, &wgpu::BindGroup),
    ) {
        let last = self.depths.len() - 1;
        drop(begin(encoder, &self.depths[0], 1.0));
        for peel in 1..last {
            let behind = self.between(gpu, peel - 1, last);
            draw(&mut begin(encoder, &self.depths[peel], 0.0), &behind);
        }
    }

    /// Each slab's bindings, from the back. The furthest holds all the surfaces that are left.
    pub fn slabs(&self, gpu: &Gpu) -> impl Iterator<Item = wgpu::BindGroup> {
        (1..self.depths.len()).rev().map(move |end| self.between(gpu, end - 1, end))
    }

    fn between(&self, gpu: &Gpu, start: usize, end: usize) -> wgpu::BindGroup {
        gpu.bind(&self.layout, [start, end].map(|at| TextureView(&self.depths[at])))
    }
}

fn begin<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    target: &wgpu::TextureView,
    depth: f32,
) -> wgpu::RenderPass<'a> {
    let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(depth), store: wgpu::StoreOp::Store };
    let attachment = wgpu::RenderPassDepthStencilAttachment {
        view: target,
        depth_ops: Some(ops),
        stencil_ops: None,
    };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        depth_stencil_attachment: Some(attachment),
        ..Default::default()
    })
}
