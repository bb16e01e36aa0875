//! Materials on the GPU: their bindings, and the pipelines that they share.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use schemas::material::{Coverage, Extension, Material, Sampler};
use schemas::program::Program;
use wgpu::{BindingResource, BufferUsages, Face, ShaderStages};

use super::frame::Shading;
use super::gpu::{Gpu, PipelineDesc};
use super::layouts::{self, DEPTH_FORMAT, LIGHT_FORMAT, binding};
use super::quality::Quality;
use super::shaders::{self, material::Form, material::Source, material::Target};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pass {
    Colour(Shading),
    Shadow,
    ImpostorChannel(ImpostorChannel),
    /// The fully opaque parts of a dithered surface.
    Solid(Shading),
    /// The depth of a dithered surface's translucent parts. See `peeling.rs`.
    Peel,
    /// Whatever blends within one slab of depth.
    Slab(Shading),
}

/// What one of an impostor's atlases holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ImpostorChannel {
    /// The normal and the depth.
    Shape,
    /// The base colour and the coverage.
    Value,
}

impl ImpostorChannel {
    pub fn format(self) -> wgpu::TextureFormat {
        match self {
            Self::Shape => wgpu::TextureFormat::Rgba8Unorm,
            Self::Value => wgpu::TextureFormat::Rgba16Float,
        }
    }
}

/// One shader, and its lazily built pipelines: by pass, then by cull mode.
struct Shader {
    /// Its WGSL, but for the level's declarations.
    source: Arc<str>,
    deforms: bool,
    module: wgpu::ShaderModule,
    layout: wgpu::BindGroupLayout,
    pipelines: [[OnceLock<wgpu::RenderPipeline>; 3]; 10],
}

#[derive(Clone)]
pub struct GpuMaterial {
    pub bindings: wgpu::BindGroup,
    pub source: Material,
    pub program: Arc<Program>,
    /// How many values its shader reads of each instance.
    pub value_count: usize,
    constants: wgpu::Buffer,
    /// See [`Source::keyed`].
    keyed: Vec<(u64, u32)>,
    shader: Arc<Shader>,
}

impl GpuMaterial {
    /// Writes the value of each animated input that it reads.
    pub fn animate(&self, gpu: &Gpu, value: impl Fn(u32) -> [f32; 4]) {
        for (offset, input) in &self.keyed {
            gpu.queue.write_buffer(&self.constants, *offset, bytemuck::bytes_of(&value(*input)));
        }
    }

    /// Whether every pixel of its triangles, where they are stored, is drawn solid.
    pub fn hides_what_is_behind(&self) -> bool {
        let is_solid =
            self.source.coverage == Coverage::Opaque && !self.program.surface.refracts_scene;
        is_solid && self.program.displacement.is_none()
    }

    pub fn is_dithered(&self) -> bool {
        self.program.dithered && self.source.coverage == Coverage::Blended
    }
}

#[derive(Clone)]
pub struct Materials {
    gpu: Gpu,
    quality: Quality,
    pub view_layout: wgpu::BindGroupLayout,
    pub light_layout: wgpu::BindGroupLayout,
    pub slab_layout: wgpu::BindGroupLayout,
    /// The WGSL constants of the level that is loaded.
    declarations: String,
    /// Keyed by shader source, coverage and `transparent_shadow`, which their pipelines depend on.
    shaders: HashMap<(Arc<str>, Coverage, bool), Arc<Shader>>,
    samplers: HashMap<(bool, Extension), wgpu::Sampler>,
}

pub fn depth_test(write: bool) -> Option<wgpu::DepthStencilState> {
    Some(wgpu::DepthStencilState {
        format: DEPTH_FORMAT,
        depth_write_enabled: Some(write),
        depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
        stencil: Default::default(),
        bias: Default::default(),
    })
}

/// How what `blend` gives in a shader is combined with the picture.
fn blending(tints: bool) -> wgpu::BlendState {
    let mut blending = wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING;
    if tints {
        blending.color.dst_factor = wgpu::BlendFactor::Src1;
    }
    blending
}

impl Materials {
    pub fn new(gpu: &Gpu, quality: Quality, light_layout: wgpu::BindGroupLayout) -> Self {
        Self {
            view_layout: gpu.layout(ShaderStages::VERTEX_FRAGMENT, &[binding::DYNAMIC_UNIFORM]),
            light_layout,
            slab_layout: gpu.layout(ShaderStages::FRAGMENT, &layouts::SLAB_BINDINGS),
            gpu: gpu.clone(),
            quality,
            declarations: String::new(),
            shaders: HashMap::new(),
            samplers: HashMap::new(),
        }
    }

    pub fn load(
        &mut self,
        material: Material,
        program: Program,
        textures: &[wgpu::TextureView],
        form: Form<'_>,
    ) -> GpuMaterial {
        self.load_with(material, program, textures, form, &[])
    }

    /// For one mesh that deforms. `buffers` are its `skin` and its `poses`.
    pub fn load_deformed(
        &mut self,
        of: &GpuMaterial,
        textures: &[wgpu::TextureView],
        buffers: [&wgpu::Buffer; 2],
    ) -> GpuMaterial {
        let program = Program::clone(&of.program);
        self.load_with(of.source.clone(), program, textures, Form::Deformed, &buffers)
    }

    fn load_with(
        &mut self,
        material: Material,
        program: Program,
        textures: &[wgpu::TextureView],
        form: Form<'_>,
        buffers: &[&wgpu::Buffer],
    ) -> GpuMaterial {
        let deforms = matches!(form, Form::Deformed);
        let samplers: Vec<_> =
            material.samplers.iter().map(|sampler| self.sampler(sampler)).collect();
        let Source { wgsl, constants, keyed } =
            shaders::material::source(&material, &program, self.target(), form);
        let shader = self.shader(wgsl.into(), &material, deforms);
        let gpu = &self.gpu;
        let constants = gpu.buffer(BufferUsages::UNIFORM | BufferUsages::COPY_DST, &constants);
        let images = material.samplers.iter().zip(&samplers).flat_map(|(read, sampler)| {
            [
                BindingResource::TextureView(&textures[read.texture as usize]),
                BindingResource::Sampler(sampler),
            ]
        });
        let buffers = buffers.iter().map(|buffer| buffer.as_entire_binding());
        let all = [constants.as_entire_binding()].into_iter().chain(images).chain(buffers);
        GpuMaterial {
            bindings: gpu.bind(&shader.layout, all),
            value_count: program.instance_value_count() + usize::from(deforms),
            source: material,
            program: Arc::new(program),
            constants,
            keyed,
            shader,
        }
    }

    fn target(&self) -> Target {
        let features = self.gpu.device.features();
        Target {
            samples: self.quality.samples,
            no_anisotropy: self.gpu.software_fallback && self.quality.anisotropy > 1,
            has_dual_source_blending: features.contains(wgpu::Features::DUAL_SOURCE_BLENDING),
        }
    }

    /// Sets the WGSL constants of the level. If they change, `loaded` materials get new shaders.
    pub fn declare<'a>(
        &mut self,
        declarations: String,
        loaded: impl Iterator<Item = &'a mut GpuMaterial>,
    ) {
        if declarations == self.declarations {
            return;
        }
        self.declarations = declarations;
        self.shaders.clear();
        for material in loaded {
            let Shader { source, deforms, .. } = &*material.shader;
            material.shader = self.shader(source.clone(), &material.source, *deforms);
        }
    }

    fn shader(&mut self, source: Arc<str>, material: &Material, deforms: bool) -> Arc<Shader> {
        let key = (source.clone(), material.coverage, material.transparent_shadow);
        let shader = self.shaders.entry(key).or_insert_with(|| {
            let images = material.samplers.iter().flat_map(|_| [binding::IMAGE, binding::SAMPLER]);
            let mut types = Vec::from_iter([binding::UNIFORM].into_iter().chain(images));
            if deforms {
                types.extend([binding::STORAGE; 2]);
            }
            Arc::new(Shader {
                module: self.gpu.shader(&format!("{source}{}", self.declarations)),
                layout: self.gpu.layout(ShaderStages::VERTEX_FRAGMENT, &types),
                pipelines: Default::default(),
                source,
                deforms,
            })
        });
        shader.clone()
    }

    fn sampler(&mut self, &Sampler { closest, extension, .. }: &Sampler) -> wgpu::Sampler {
        let address = match extension {
            Extension::Repeat => wgpu::AddressMode::Repeat,
            Extension::Mirror => wgpu::AddressMode::MirrorRepeat,
            Extension::Extend | Extension::Clip => wgpu::AddressMode::ClampToEdge,
        };
        let descriptor = wgpu::SamplerDescriptor {
            address_mode_u: address,
            address_mode_v: address,
            mag_filter: if closest { wgpu::FilterMode::Nearest } else { wgpu::FilterMode::Linear },
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            anisotropy_clamp: if closest || self.gpu.software_fallback {
                1
            } else {
                self.quality.anisotropy
            },
            ..Default::default()
        };
        self.samplers
            .entry((closest, extension))
            .or_insert_with(|| self.gpu.device.create_sampler(&descriptor))
            .clone()
    }

    /// How many pipelines have been built.
    #[cfg(test)]
    pub fn pipeline_count(&self) -> usize {
        let slots = self.shaders.values().flat_map(|shader| shader.pipelines.as_flattened());
        slots.filter(|slot| slot.get().is_some()).count()
    }

    pub fn pipeline<'a>(
        &self,
        material: &'a GpuMaterial,
        pass: Pass,
        mirrored: bool,
    ) -> &'a wgpu::RenderPipeline {
        let GpuMaterial { source, shader, .. } = material;
        let (row, culls) = match pass {
            Pass::Colour(shading) => (shading as usize, source.backface_culling),
            Pass::Shadow => (2, source.shadow_culling),
            Pass::ImpostorChannel(channel) => (3 + channel as usize, source.backface_culling),
            Pass::Solid(shading) => (5 + shading as usize, source.backface_culling),
            Pass::Peel => (7, source.backface_culling),
            Pass::Slab(shading) => (8 + shading as usize, source.backface_culling),
        };
        let column = if culls { 1 + usize::from(mirrored) } else { 0 };
        shader.pipelines[row][column].get_or_init(|| {
            self.build(material, pass, [None, Some(Face::Back), Some(Face::Front)][column])
        })
    }

    fn build(
        &self,
        GpuMaterial { source, program, value_count, shader, .. }: &GpuMaterial,
        pass: Pass,
        cull_mode: Option<Face>,
    ) -> wgpu::RenderPipeline {
        let instances = layouts::instances(*value_count);
        let buffers = [layouts::VERTICES, instances, layouts::extras(source.extras)];
        let groups = [&self.view_layout, &shader.layout, &self.light_layout, &self.slab_layout];
        let has_holes = source.coverage != Coverage::Opaque && source.transparent_shadow;
        let shadow = PipelineDesc {
            module: &shader.module,
            entries: ("place", has_holes.then_some("cast_shadow")),
            groups: &groups[..2],
            buffers: &buffers[..if source.extras == 0 { 2 } else { 3 }],
            target: None,
            depth: depth_test(true),
            multisample: Default::default(),
            cull_mode,
        };
        let blended = source.coverage >= Coverage::Blended && !matches!(pass, Pass::Solid(_));
        let (entry, groups) = match pass {
            Pass::Colour(Shading::Lit) if blended => ("shade_blended", &groups[..3]),
            Pass::Colour(Shading::Albedo) if blended => ("albedo_blended", &groups[..3]),
            Pass::Colour(Shading::Lit) => ("shade", &groups[..3]),
            Pass::Colour(Shading::Albedo) => ("albedo", &groups[..3]),
            Pass::Solid(Shading::Lit) => ("shade_solid", &groups[..3]),
            Pass::Solid(Shading::Albedo) => ("albedo_solid", &groups[..3]),
            Pass::Slab(Shading::Lit) => ("shade_slab", &groups[..]),
            Pass::Slab(Shading::Albedo) => ("albedo_slab", &groups[..]),
            Pass::Peel => {
                let entries = ("place", Some("peel"));
                return self.gpu.pipeline(PipelineDesc { entries, groups: &groups, ..shadow });
            }
            Pass::Shadow => return self.gpu.pipeline(shadow),
            Pass::ImpostorChannel(channel) => {
                let entry = ["capture_shape", "capture_value"][channel as usize];
                let target = Some(channel.format().into());
                return self.gpu.pipeline(PipelineDesc {
                    entries: ("place", Some(entry)),
                    target,
                    ..shadow
                });
            }
        };
        let count = self.quality.samples;
        self.gpu.pipeline(PipelineDesc {
            entries: ("place", Some(entry)),
            groups,
            target: Some(wgpu::ColorTargetState {
                blend: blended.then(|| blending(self.target().tints(program))),
                ..LIGHT_FORMAT.into()
            }),
            depth: depth_test(!blended),
            multisample: wgpu::MultisampleState {
                count,
                mask: !0,
                alpha_to_coverage_enabled: count > 1 && source.coverage == Coverage::CutOut,
            },
            ..shadow
        })
    }
}
