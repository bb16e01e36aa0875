//! The suns and lamps on the GPU, laid out as `frame.wgsl` and `shaders/lamps/` read them.

use bytemuck::Zeroable;
use glam::{Vec2, Vec3};
use schemas::lighting::{Lamp, Lighting};
use schemas::render::Render;
use schemas::{Archive, Bounds};
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::BufferUsages;

use super::art::GpuArt;
use super::clusters;
use super::cull::Detail;
use super::frame::{Frame, Shading};
use super::gpu::{DynamicBuffer, Gpu};
use super::layouts::{self, Cascade, FrameUniforms, Sun, binding};
use super::quality::Quality;
use super::shadows::{Job, Shadows};

#[derive(Clone)]
pub struct Lights {
    pub lighting: Lighting,
    shadows: Shadows,
    uniforms: DynamicBuffer,
    clusters: DynamicBuffer,
    lamps: wgpu::Buffer,
    comparer: wgpu::Sampler,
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

impl Lights {
    pub const BINDINGS: &[wgpu::BindingType] = {
        use binding::{COMPARER, DEPTHS, STORAGE, UNIFORM};
        &[UNIFORM, STORAGE, STORAGE, DEPTHS, DEPTHS, COMPARER]
    };

    pub fn new(
        gpu: &Gpu,
        quality: Quality,
        lighting: Lighting,
        scene: Bounds,
        _archive: Option<&Archive<Render>>,
    ) -> Self {
        let mut lamps: Vec<_> = lighting.lamps.iter().map(gpu_lamp).collect();
        // A buffer cannot be empty.
        lamps.push(layouts::Lamp::zeroed());
        Self {
            shadows: Shadows::new(gpu, quality, &lighting, scene),
            uniforms: DynamicBuffer::new(
                gpu,
                BufferUsages::UNIFORM,
                size_of::<FrameUniforms>() as u64,
            ),
            clusters: DynamicBuffer::new(gpu, BufferUsages::STORAGE, 1 << 16),
            lamps: gpu.buffer(BufferUsages::STORAGE, &lamps),
            comparer: gpu.linear_sampler(
                wgpu::AddressMode::ClampToEdge,
                Some(wgpu::CompareFunction::GreaterEqual),
            ),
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
        let mut uniforms = FrameUniforms {
            eye: camera.eye,
            seconds: frame.seconds,
            forward: camera.forward(),
            sun_count: lighting.suns.len() as u32,
            right: camera.rotation * Vec3::X * half_view.x,
            width: size.x,
            up: camera.rotation * Vec3::Y * half_view.y,
            height: size.y,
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

    /// The WGSL constants that every material's shader needs for this level.
    pub fn declarations(&self) -> String {
        String::new()
    }

    pub fn resources(&self) -> Vec<wgpu::BindingResource<'_>> {
        vec![
            self.uniforms.buffer.as_entire_binding(),
            self.lamps.as_entire_binding(),
            self.clusters.buffer.as_entire_binding(),
            TextureView(&self.shadows.suns.all),
            TextureView(&self.shadows.lamps.all),
            Sampler(&self.comparer),
        ]
    }
}
