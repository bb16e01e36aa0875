//! The light that a World volume scatters from lamps. Each frame sums it over a grid that fills the
//! view frustum, so that a pixel only looks it up (Wronski, "Volumetric Fog", 2014).

use wgpu::BindingResource::TextureView;

use super::gpu::{self, Gpu};
use super::layouts::{LIGHT_FORMAT, binding};
use super::lights::Lights;
use super::quality::Quality;
use super::shaders;

/// The grid's cells across, down and away, with antialiasing and without.
const FINE: [u32; 3] = [128, 72, 96];
const COARSE: [u32; 3] = [64, 40, 48];
/// The side of a workgroup in `scattering.wgsl`, which divides the grid's width and height.
const WORKGROUP: u32 = 8;
/// The bindings of the World's uniforms and of the grid, which follow the lights' in group 2.
const BINDINGS: [u32; 2] = [16, 22];

#[derive(Clone)]
pub struct Scattering {
    /// For each cell, the light that reaches the eye from all that is before its far side.
    pub glow: wgpu::TextureView,
    size: [u32; 3],
    layout: wgpu::BindGroupLayout,
    pipeline: wgpu::ComputePipeline,
    /// The WGSL constants that `pipeline` was built with.
    declarations: String,
}

/// A grid of that size, which starts black.
pub fn grid(gpu: &Gpu, size: [u32; 3]) -> wgpu::TextureView {
    let mut descriptor = wgpu::TextureDescriptor {
        dimension: wgpu::TextureDimension::D3,
        ..gpu::texture(LIGHT_FORMAT, size)
    };
    descriptor.usage |= wgpu::TextureUsages::STORAGE_BINDING;
    gpu.device.create_texture(&descriptor).create_view(&Default::default())
}

impl Scattering {
    /// Gives the `last` level's again, if that serves.
    pub fn new(gpu: &Gpu, quality: Quality, lights: &Lights, last: Option<&Self>) -> Self {
        let declarations = lights.declarations();
        if let Some(last) = last.filter(|last| last.declarations == declarations) {
            return last.clone();
        }
        let written = wgpu::BindingType::StorageTexture {
            access: wgpu::StorageTextureAccess::WriteOnly,
            format: LIGHT_FORMAT,
            view_dimension: wgpu::TextureViewDimension::D3,
        };
        let own = BINDINGS.into_iter().zip([&binding::UNIFORM, &written]);
        let types = (0..).zip(Lights::BINDINGS).chain(own);
        let layout = gpu.sparse_layout(wgpu::ShaderStages::COMPUTE, types);
        let groups = wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &[None, None, Some(&layout)],
            immediate_size: 0,
        };
        let source = shaders::compose(&[&shaders::world::SCATTERING]) + &declarations;
        let pipeline = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&gpu.device.create_pipeline_layout(&groups)),
            module: &gpu.shader(&source),
            entry_point: Some("integrate"),
            compilation_options: Default::default(),
            cache: None,
        });
        let size = if quality.samples > 1 { FINE } else { COARSE };
        Self { glow: grid(gpu, size), size, layout, pipeline, declarations }
    }

    pub fn integrate(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        lights: &Lights,
        world: &wgpu::Buffer,
    ) {
        let own = BINDINGS.into_iter().zip([world.as_entire_binding(), TextureView(&self.glow)]);
        let group = gpu.bind_sparse(&self.layout, (0..).zip(lights.resources()).chain(own));
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(2, &group, &[]);
        pass.dispatch_workgroups(self.size[0] / WORKGROUP, self.size[1] / WORKGROUP, 1);
    }
}
