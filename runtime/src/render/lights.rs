//! The suns and lamps on the GPU, laid out as `frame.wgsl` and `shaders/lamps/` read them.

use bytemuck::Zeroable;
use glam::{Vec2, Vec3};
use schemas::emitter::{EmitterKind, Light};
use schemas::lighting::Lighting;
use schemas::render::Render;
use schemas::sections::{Animation, Influence, LightDetails, MovingLight};
use schemas::{Archive, Bounds};
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::BufferUsages;

use super::art::GpuArt;
use super::cull::Detail;
use super::frame::{Frame, Shading};
use super::gpu::{DynamicBuffer, Gpu};
use super::lamps::Lamps;
use super::layouts::{FrameUniforms, Sun, binding};
use super::quality::Quality;
use super::shadows::{Cascades, Job};

/// EEVEE draws no sun with a larger angular radius. It is in radians, and its tangent is 20.
const WIDEST_SUN: f32 = 1.5208;

#[derive(Clone)]
pub struct Lights {
    pub lighting: Lighting,
    quality: Quality,
    /// By sun. The list may end early.
    influences: Vec<Influence>,
    cascades: Cascades,
    lamps: Lamps,
    uniforms: DynamicBuffer,
    comparer: wgpu::Sampler,
}

impl Lights {
    pub const BINDINGS: &[wgpu::BindingType] = {
        use binding::{COMPARER, DEPTHS, STORAGE, UNIFORM};
        &[UNIFORM, STORAGE, STORAGE, DEPTHS, DEPTHS, COMPARER, STORAGE]
    };

    pub fn new(
        gpu: &Gpu,
        quality: Quality,
        lighting: Lighting,
        scene: Bounds,
        archive: Option<&Archive<Render>>,
    ) -> Self {
        let details = archive.and_then(Archive::section::<LightDetails>).map(|each| each.unpack());
        let of_lamps = details.as_ref().map(|details| &details.lamps[..]);
        let animation = archive.and_then(Archive::section::<Animation>);
        let scene = animation.map_or(scene, |animation| scene.join(animation.reach()));
        let moving = animation.map(|animation| animation.lights()).unwrap_or_default();
        Self {
            quality,
            cascades: Cascades::new(gpu, quality, &lighting.suns, scene, details.is_none()),
            lamps: Lamps::new(gpu, quality, &lighting.lamps, of_lamps, &moving),
            influences: details.map(|details| details.suns).unwrap_or_default(),
            uniforms: DynamicBuffer::new(
                gpu,
                BufferUsages::UNIFORM,
                size_of::<FrameUniforms>() as u64,
            ),
            comparer: gpu.linear_sampler(
                wgpu::AddressMode::ClampToEdge,
                Some(wgpu::CompareFunction::GreaterEqual),
            ),
            lighting,
        }
    }

    /// Puts a light that moves as it is `now`. With `None` it is dark.
    pub fn replace(&mut self, gpu: &Gpu, light: &MovingLight, now: Option<Light>) {
        let at = light.slot as usize;
        match (now, self.lighting.suns.get_mut(at)) {
            (Some(Light::Lamp(lamp, detail)), _) => {
                self.lamps.replace(gpu, at, Some((lamp, detail)))
            }
            (None, _) if light.emitter.kind != EmitterKind::Sun => {
                self.lamps.replace(gpu, at, None)
            }
            (None, Some(known)) => known.glow.colour = [0.0; 3],
            (Some(Light::Sun(mut sun, influence)), Some(known)) => {
                if sun.toward != known.toward {
                    self.cascades.forget();
                }
                // It has cascades only if it had them from the start.
                sun.glow.shadows = known.glow.shadows;
                *known = sun;
                if let Some(known) = self.influences.get_mut(at) {
                    *known = influence;
                }
            }
            (_, None) => {}
        }
    }

    /// Writes this frame's lighting, and returns the shadow maps that must be drawn for it.
    pub fn prepare(
        &mut self,
        gpu: &Gpu,
        frame: &Frame,
        size: Vec2,
        sight: (Detail, Option<f32>),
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
        let mut casting = 0;
        for (at, (sun, slot)) in lighting.suns.iter().zip(&mut uniforms.suns).enumerate() {
            let glow = sun.glow;
            let first_cascade = self.cascades.first_layer(casting);
            let mut fitted = Vec::new();
            if glow.shadows && lit {
                fitted = self.cascades.fit((casting, sun), camera, half_view, sight, &mut jobs);
                casting += 1;
            }
            for (slot, cascade) in uniforms.cascades.iter_mut().skip(first_cascade).zip(&fitted) {
                *slot = *cascade;
            }
            let influence = self.influences.get(at).copied().unwrap_or_default();
            *slot = Sun {
                colour: glow.colour,
                diffuse: glow.diffuse,
                toward: sun.toward,
                specular: glow.specular,
                spread: sun.spread.min(WIDEST_SUN).sin(),
                first_cascade: first_cascade as u32,
                cascades: fitted.len() as u32,
                transmission: influence.transmission,
                volume: influence.volume,
                padding: [0; 3],
            };
        }
        self.uniforms.write(gpu, &[uniforms]);
        if lit {
            self.lamps.prepare(gpu, camera, half_view, arts, &mut jobs);
        }
        jobs
    }

    /// The WGSL constants that every material's shader needs for this level.
    pub fn declarations(&self) -> String {
        let taps = if self.cascades.is_soft { self.quality.penumbra_taps() } else { 0 };
        format!("const SUN_TAPS = {taps};\n{}", self.lamps.declarations)
    }

    pub fn resources(&self) -> Vec<wgpu::BindingResource<'_>> {
        vec![
            self.uniforms.buffer.as_entire_binding(),
            self.lamps.buffer.as_entire_binding(),
            self.lamps.cluster_buffer.buffer.as_entire_binding(),
            TextureView(&self.cascades.maps.all),
            TextureView(&self.lamps.cubes.maps.all),
            Sampler(&self.comparer),
            self.lamps.cube_buffer.buffer.as_entire_binding(),
        ]
    }
}
