//! The World on the GPU, laid out as `shaders/world/` reads it.

use glam::Vec3;
use schemas::Archive;
use schemas::lighting::{Fog, Lighting, Sky};
use schemas::render::Render;
use schemas::sections::ReflectedSky;
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::{BufferUsages, TextureFormat};

use super::frame::Frame;
use super::gpu::{self, DynamicBuffer, Gpu};
use super::layouts::{WorldUniforms, binding};

#[derive(Clone)]
pub struct Environment {
    uniforms: DynamicBuffer,
    sky: wgpu::TextureView,
    /// What glossy surfaces show, where that is not the sky.
    reflected_sky: Option<wgpu::TextureView>,
    sampler: wgpu::Sampler,
}

fn upload_sky(gpu: &Gpu, sky: &Sky) -> wgpu::TextureView {
    let descriptor = gpu::texture(TextureFormat::Rgb9e5Ufloat, [sky.width, sky.width / 2, 1]);
    gpu.filled_texture(&descriptor, bytemuck::cast_slice(&sky.texels))
}

impl Environment {
    pub const BINDINGS: &[wgpu::BindingType] =
        &[binding::UNIFORM, binding::IMAGE, binding::SAMPLER, binding::IMAGE];

    pub fn new(gpu: &Gpu, lighting: &Lighting, archive: Option<&Archive<Render>>) -> Self {
        let reflected = archive.and_then(Archive::section::<ReflectedSky>);
        let no_sky = Sky { width: 2, texels: vec![0; 2] };
        let size = size_of::<WorldUniforms>() as u64;
        Self {
            uniforms: DynamicBuffer::new(gpu, BufferUsages::UNIFORM, size),
            sky: upload_sky(gpu, lighting.sky.as_ref().unwrap_or(&no_sky)),
            reflected_sky: reflected.map(|section| upload_sky(gpu, &section.sky())),
            sampler: gpu.linear_sampler(wgpu::AddressMode::Repeat, None),
        }
    }

    /// Writes this frame's uniforms.
    pub fn prepare(&mut self, gpu: &Gpu, frame: &Frame, lighting: &Lighting) {
        let water = frame
            .underwater
            .and_then(|water| Some((lighting.underwater.get(water.volume)?, water.surface)));
        let fog = |fog: &Fog| Vec3::from(fog.colour).extend(fog.density).to_array();
        let uniforms = WorldUniforms {
            sky_ambient: lighting.sky_ambient,
            has_sky: lighting.sky.is_some().into(),
            ground_ambient: lighting.ground_ambient,
            depth: water.map_or(0.0, |(_, surface)| (surface - frame.camera.eye.z).max(1e-4)),
            fog: fog(&lighting.fog),
            water_fog: water.map_or([0.0; 4], |(water, _)| fog(water)),
        };
        self.uniforms.write(gpu, &[uniforms]);
    }

    /// The WGSL constants that the sky's shader and every material's need for this level.
    pub fn declarations(&self) -> String {
        String::new()
    }

    pub fn resources(&self) -> Vec<wgpu::BindingResource<'_>> {
        vec![
            self.uniforms.buffer.as_entire_binding(),
            TextureView(&self.sky),
            Sampler(&self.sampler),
            TextureView(self.reflected_sky.as_ref().unwrap_or(&self.sky)),
        ]
    }
}
