//! The matrices of several views, in one buffer.

use bytemuck::Zeroable;
use glam::Mat4;

use super::gpu::{DynamicBuffer, Gpu};
use super::layouts::View;

const STRIDE: usize = size_of::<View>();

pub struct Views {
    layout: wgpu::BindGroupLayout,
    uniforms: DynamicBuffer,
    bindings: Option<wgpu::BindGroup>,
}

impl Views {
    pub fn new(gpu: &Gpu, layout: &wgpu::BindGroupLayout) -> Self {
        let uniforms = DynamicBuffer::new(gpu, wgpu::BufferUsages::UNIFORM, 1 << 12);
        Self { layout: layout.clone(), uniforms, bindings: None }
    }

    /// Uploads each view's world-to-clip matrix.
    pub fn write(&mut self, gpu: &Gpu, views: impl Iterator<Item = Mat4>) {
        let packed = |to_clip: Mat4| {
            let source = to_clip.inverse().z_axis;
            let source = if source.w == 0.0 { source.normalize() } else { source / source.w };
            View { source: source.into(), to_clip: to_clip.to_cols_array(), ..View::zeroed() }
        };
        self.uniforms.write(gpu, &Vec::from_iter(views.map(packed)));
        let size = wgpu::BufferSize::new(STRIDE as u64);
        let one = wgpu::BufferBinding { buffer: &self.uniforms.buffer, offset: 0, size };
        self.bindings = Some(gpu.bind(&self.layout, [wgpu::BindingResource::Buffer(one)]));
    }

    pub fn bind(&self, pass: &mut wgpu::RenderPass<'_>, view: usize) {
        pass.set_bind_group(0, self.bindings.as_ref(), &[(view * STRIDE) as u32]);
    }
}
