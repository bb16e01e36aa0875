//! The World on the GPU, laid out as `shaders/world/` reads it.

use bytemuck::Zeroable;
use glam::Vec3;
use schemas::Archive;
use schemas::lighting::{Fog, Lighting};
use schemas::render::Render;
use schemas::sections::{Bounce, ReflectedSky, WorldLight, WorldVolume};
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::{BufferUsages, TextureFormat};

use super::frame::Frame;
use super::gpu::{self, DynamicBuffer, Gpu};
use super::layouts::{WorldUniforms, binding};
use super::lights::Lights;
use super::quality::Quality;
use super::scattering::{self, Scattering};

/// Light that has crossed this many mean free paths is too faint to see.
const LONGEST_PATH: f32 = 10.0;

#[derive(Clone)]
pub struct Environment {
    /// With those that change from frame to frame left at zero.
    values: WorldUniforms,
    uniforms: DynamicBuffer,
    sky: wgpu::TextureView,
    /// What glossy surfaces show, where that is not the sky.
    reflected_sky: Option<wgpu::TextureView>,
    sampler: wgpu::Sampler,
    /// Whether its light comes from every direction, and not from two ambient colours.
    is_directional: bool,
    has_volume: bool,
    /// Whether the level asks for bounced light.
    bounces: bool,
    /// Only where the volume scatters, and there are lamps.
    scattering: Option<Scattering>,
    /// Bound where there is no `scattering`.
    no_glow: wgpu::TextureView,
    glow_sampler: wgpu::Sampler,
}

fn upload_sky(gpu: &Gpu, width: u32, mips: u32, texels: &[u32]) -> wgpu::TextureView {
    let descriptor = wgpu::TextureDescriptor {
        mip_level_count: mips,
        ..gpu::texture(TextureFormat::Rgb9e5Ufloat, [width, width / 2, 1])
    };
    gpu.filled_texture(&descriptor, bytemuck::cast_slice(texels))
}

fn packed(fog: &Fog) -> [f32; 4] {
    Vec3::from(fog.colour).extend(fog.density).into()
}

impl Environment {
    pub const BINDINGS: &[wgpu::BindingType] = {
        use binding::{IMAGE, SAMPLER, UNIFORM, VOLUME};
        &[UNIFORM, IMAGE, SAMPLER, IMAGE, VOLUME, SAMPLER]
    };

    /// It takes over the pipeline of the `last` level's, if that serves.
    pub fn new(
        gpu: &Gpu,
        quality: Quality,
        lights: &Lights,
        archive: Option<&Archive<Render>>,
        last: Option<&Self>,
    ) -> Self {
        let lighting = &lights.lighting;
        let light = archive.and_then(Archive::section::<WorldLight>);
        let volume = archive.and_then(Archive::section::<WorldVolume>).map(|each| each.unpack());
        let reflected_sky = match light {
            Some(light) => {
                let texels = bytemuck::cast_slice(light.reflection.as_slice());
                Some(upload_sky(gpu, WorldLight::WIDTH, WorldLight::MIPS, texels))
            }
            None => archive.and_then(Archive::section::<ReflectedSky>).map(|section| {
                let sky = section.sky();
                upload_sky(gpu, sky.width, 1, &sky.texels)
            }),
        };
        let medium = volume.unwrap_or_default();
        let harmonics = light.map(|light| light.harmonics()).unwrap_or_default();
        let values = WorldUniforms {
            sky_ambient: lighting.sky_ambient,
            has_sky: lighting.sky.is_some().into(),
            ground_ambient: lighting.ground_ambient,
            fog: packed(&lighting.fog),
            harmonics: harmonics.map(|colour| Vec3::from(colour).extend(0.0).into()),
            extinction: medium.extinction,
            start: medium.range[0],
            emission: medium.emission,
            end: medium.range[1],
            scattering: medium.scattering,
            anisotropy: medium.anisotropy,
            self_shadowing: medium.self_shadowing.into(),
            ..WorldUniforms::zeroed()
        };
        let glows = medium.scattering != [0.0; 3] && !lighting.lamps.is_empty();
        let last = last.and_then(|last| last.scattering.as_ref());
        Self {
            values,
            uniforms: DynamicBuffer::new(gpu, BufferUsages::UNIFORM, size_of_val(&values) as u64),
            sky: match &lighting.sky {
                Some(sky) => upload_sky(gpu, sky.width, 1, &sky.texels),
                None => upload_sky(gpu, 2, 1, &[0; 2]),
            },
            reflected_sky,
            sampler: gpu.linear_sampler(wgpu::AddressMode::Repeat, None),
            is_directional: light.is_some(),
            has_volume: volume.is_some(),
            bounces: archive.and_then(Archive::section::<Bounce>).is_some(),
            scattering: glows.then(|| Scattering::new(gpu, quality, lights, last)),
            no_glow: scattering::grid(gpu, [1; 3]),
            glow_sampler: gpu.linear_sampler(wgpu::AddressMode::ClampToEdge, None),
        }
    }

    /// Writes this frame's uniforms.
    pub fn prepare(&mut self, gpu: &Gpu, frame: &Frame, lighting: &Lighting) {
        let eye = frame.camera.eye;
        let mut uniforms = self.values;
        if let Some(water) = frame.underwater
            && let Some(fog) = lighting.underwater.get(water.volume)
        {
            uniforms.depth = (water.surface - eye.z).max(1e-4);
            uniforms.water_fog = packed(fog);
        }
        if self.scattering.is_some() {
            uniforms.glow_doublings = (self.glow_range(eye, lighting) + 1.0).log2();
        }
        self.uniforms.write(gpu, &[uniforms]);
    }

    /// How far past the volume's start any lamp's glow can be seen, in metres.
    fn glow_range(&self, eye: Vec3, lighting: &Lighting) -> f32 {
        let WorldUniforms { start, end, extinction, .. } = self.values;
        let lit = lighting.lamps.iter().map(|lamp| eye.distance(lamp.position.into()) + lamp.reach);
        let visible = LONGEST_PATH / Vec3::from(extinction).min_element();
        (lit.fold(0.0, f32::max).min(end) - start).min(visible).max(1e-3)
    }

    /// Works out the glow around lamps, once this frame's shadows are drawn.
    pub fn scatter(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, lights: &Lights) {
        if let Some(scattering) = &self.scattering {
            scattering.integrate(gpu, encoder, lights, &self.uniforms.buffer);
        }
    }

    /// The WGSL constants that the sky's shader and every material's need for this level.
    pub fn declarations(&self) -> String {
        let Self { is_directional, has_volume, bounces, .. } = self;
        format!(
            "const DIRECTIONAL_WORLD = {is_directional};
const WORLD_VOLUME = {has_volume};
const BOUNCED = {bounces};
"
        )
    }

    pub fn resources(&self) -> Vec<wgpu::BindingResource<'_>> {
        vec![
            self.uniforms.buffer.as_entire_binding(),
            TextureView(&self.sky),
            Sampler(&self.sampler),
            TextureView(self.reflected_sky.as_ref().unwrap_or(&self.sky)),
            TextureView(self.scattering.as_ref().map_or(&self.no_glow, |each| &each.glow)),
            Sampler(&self.glow_sampler),
        ]
    }
}
