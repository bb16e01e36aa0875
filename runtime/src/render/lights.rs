//! The scene's lighting on the GPU, laid out as `frame.wgsl` and `light.wgsl` read it.

use bytemuck::Zeroable;
use glam::{Vec2, Vec3};
use schemas::Bounds;
use schemas::lighting::{Fog, Lamp, Lighting, Sky};
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::{BufferUsages, TextureFormat};

use super::art::GpuArt;
use super::cull::Detail;
use super::frame::{Frame, Shading};
use super::gpu::{self, DynamicBuffer, Gpu};
use super::layouts::{self, Cascade, FrameUniforms, Sun};
use super::quality::Quality;
use super::shadows::{Job, Shadows};
use super::{clusters, reflectance};

/// Written by `fit_highlights.py`.
const HIGHLIGHTS: &[u8; 8 * HIGHLIGHT_SIDE.pow(2) as usize] = include_bytes!("highlights.bin");
const HIGHLIGHT_SIDE: u32 = 16;

#[derive(Clone)]
pub struct Lights {
    pub lighting: Lighting,
    shadows: Shadows,
    uniforms: DynamicBuffer,
    clusters: DynamicBuffer,
    lamps: wgpu::Buffer,
    sky: wgpu::TextureView,
    /// What glossy surfaces show, where that is not the sky.
    reflected_sky: Option<wgpu::TextureView>,
    reflectance: wgpu::TextureView,
    highlights: wgpu::TextureView,
    samplers: [wgpu::Sampler; 2],
}

fn gpu_lamp(lamp: &Lamp) -> layouts::Lamp {
    layouts::Lamp {
        colour: lamp.glow.colour,
        diffuse: lamp.glow.diffuse,
        direction: lamp.direction,
        specular: lamp.glow.specular,
        position: lamp.position,
        reach: lamp.reach,
        cone: lamp.cone,
        radius: lamp.radius,
        softness: if lamp.soft { lamp.radius * lamp.radius } else { 0.0 },
    }
}

fn upload_sky(gpu: &Gpu, sky: &Sky) -> wgpu::TextureView {
    let descriptor = gpu::texture(TextureFormat::Rgb9e5Ufloat, [sky.width, sky.width / 2, 1]);
    gpu.filled_texture(&descriptor, bytemuck::cast_slice(&sky.texels))
}

impl Lights {
    pub fn new(
        gpu: &Gpu,
        quality: Quality,
        lighting: Lighting,
        reflected: Option<Sky>,
        scene: Bounds,
    ) -> Self {
        let mut lamps: Vec<_> = lighting.lamps.iter().map(gpu_lamp).collect();
        // A buffer cannot be empty.
        lamps.push(layouts::Lamp::zeroed());
        let no_sky = Sky { width: 2, texels: vec![0; 2] };
        let side = reflectance::SIDE as u32;
        Self {
            shadows: Shadows::new(gpu, quality, &lighting, scene),
            uniforms: DynamicBuffer::new(
                gpu,
                BufferUsages::UNIFORM,
                size_of::<FrameUniforms>() as u64,
            ),
            clusters: DynamicBuffer::new(gpu, BufferUsages::STORAGE, 1 << 16),
            lamps: gpu.buffer(BufferUsages::STORAGE, &lamps),
            sky: upload_sky(gpu, lighting.sky.as_ref().unwrap_or(&no_sky)),
            reflected_sky: reflected.map(|sky| upload_sky(gpu, &sky)),
            reflectance: gpu.filled_texture(
                &gpu::texture(TextureFormat::Rg8Unorm, [side, side, 1]),
                &reflectance::table(),
            ),
            highlights: gpu.filled_texture(
                &gpu::texture(TextureFormat::Rgba16Float, [HIGHLIGHT_SIDE, HIGHLIGHT_SIDE, 1]),
                HIGHLIGHTS,
            ),
            samplers: [
                gpu.linear_sampler(wgpu::AddressMode::Repeat, None),
                gpu.linear_sampler(
                    wgpu::AddressMode::ClampToEdge,
                    Some(wgpu::CompareFunction::GreaterEqual),
                ),
            ],
            lighting,
        }
    }

    /// Writes this frame's lighting, and returns the shadow maps that must be drawn for it.
    pub fn prepare(
        &mut self,
        gpu: &Gpu,
        frame: &Frame,
        size: Vec2,
        detail: Detail,
        arts: &[GpuArt],
    ) -> Vec<Job> {
        let camera = &frame.camera;
        let lighting = &self.lighting;
        let lit = frame.shading == Shading::Lit;
        let half_view = size / size.y * (camera.fov / 2.0).tan();
        let water = frame
            .underwater
            .and_then(|water| Some((lighting.underwater.get(water.volume)?, water.surface)));
        let fog = |fog: &Fog| Vec3::from(fog.colour).extend(fog.density).to_array();
        let mut uniforms = FrameUniforms {
            eye: camera.eye,
            seconds: frame.seconds,
            forward: camera.forward(),
            sun_count: lighting.suns.len() as u32,
            right: camera.rotation * Vec3::X * half_view.x,
            has_sky: lighting.sky.is_some().into(),
            up: camera.rotation * Vec3::Y * half_view.y,
            depth: water.map_or(0.0, |(_, surface)| (surface - camera.eye.z).max(1e-4)),
            sky_ambient: lighting.sky_ambient,
            width: size.x,
            ground_ambient: lighting.ground_ambient,
            height: size.y,
            fog: fog(&lighting.fog),
            water_fog: water.map_or([0.0; 4], |(water, _)| fog(water)),
            ..FrameUniforms::zeroed()
        };
        let mut jobs = Vec::new();
        for (sun, slot) in lighting.suns.iter().zip(&mut uniforms.suns) {
            let glow = sun.glow;
            let first_cascade = jobs.len() as u32;
            if glow.shadows && lit {
                self.shadows.cascades(sun.toward.into(), camera, half_view, detail, &mut jobs);
            }
            *slot = Sun {
                colour: glow.colour,
                diffuse: glow.diffuse,
                toward: sun.toward,
                specular: glow.specular,
                spread: sun.spread.sin(),
                first_cascade,
                cascades: jobs.len() as u32 - first_cascade,
                padding: 0,
            };
        }
        for ((view, _), slot) in jobs.iter().zip(&mut uniforms.cascades) {
            *slot = Cascade {
                to_shadow: view.to_clip.to_cols_array(),
                texel: 2.0 * view.detail.least,
                padding: [0; 3],
            };
        }
        self.uniforms.write(gpu, &[uniforms]);

        let in_view = lighting
            .lamps
            .iter()
            .zip(0..)
            .filter_map(|(lamp, at)| Some((at, clusters::cells(lamp, camera, half_view)?)));
        let mut in_view: Vec<(u32, _)> = in_view.filter(|_| lit).collect();
        let mut casting: Vec<_> = in_view
            .iter()
            .map(|(at, _)| *at as usize)
            .filter(|at| lighting.lamps[*at].glow.shadows)
            .collect();
        casting
            .sort_by_key(|at| camera.eye.distance(lighting.lamps[*at].position.into()).to_bits());
        let casters = arts.iter().flat_map(|art| &art.prefabs).filter(|each| each.casts_shadows);
        let moving = casters.flat_map(|prefab| &prefab.moving);
        self.shadows.cubes(&lighting.lamps, &casting, moving, &mut jobs);
        for (entry, _) in &mut in_view {
            *entry |=
                self.shadows.slot_of(*entry as usize).map_or(0, |slot| (slot as u32 + 1) << 16);
        }
        self.clusters.write(gpu, &clusters::table(&in_view));
        jobs
    }

    pub fn bind(&self, gpu: &Gpu, layout: &wgpu::BindGroupLayout) -> wgpu::BindGroup {
        let resources = [
            self.uniforms.buffer.as_entire_binding(),
            TextureView(&self.sky),
            Sampler(&self.samplers[0]),
            self.lamps.as_entire_binding(),
            self.clusters.buffer.as_entire_binding(),
            TextureView(&self.shadows.suns.all),
            TextureView(&self.shadows.lamps.all),
            Sampler(&self.samplers[1]),
            TextureView(&self.reflectance),
            TextureView(&self.highlights),
            TextureView(self.reflected_sky.as_ref().unwrap_or(&self.sky)),
        ];
        gpu.bind(layout, resources)
    }
}
