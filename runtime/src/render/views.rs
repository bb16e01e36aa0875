//! The matrices of several views, in one buffer.

use glam::{Mat4, Vec4};

use super::gpu::{DynamicBuffer, Gpu};

/// Each view starts at a multiple of this many bytes, as every GPU allows.
const STRIDE: usize = 256;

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

    /// Takes each view's matrix into clip space.
    pub fn write(&mut self, gpu: &Gpu, views: impl Iterator<Item = Mat4>) {
        let packed = |to_clip: Mat4| {
            let source = to_clip.inverse().z_axis;
            let source = if source.w == 0.0 { source.normalize() } else { source / source.w };
            let mut all = [source; STRIDE / size_of::<Vec4>()];
            all[1..5].copy_from_slice(&[0, 1, 2, 3].map(|column| to_clip.col(column)));
            all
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
