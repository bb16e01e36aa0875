//! Bloom: the picture's highlights are halved again and again, and those levels are averaged on the
//! way back up (Jimenez, "Next Generation Post Processing in Call of Duty: Advanced Warfare", 2014).

use schemas::Archive;
use schemas::render::Render;
use schemas::sections;
use wgpu::BindingResource::{Sampler, TextureView};

use super::gpu::{self, Gpu, PipelineDesc};
use super::layouts::{BloomUniforms, LIGHT_FORMAT, binding};
use super::shaders;

/// Mixes what is drawn with what is there, by the pass's blend constant.
const BY_CONSTANT: wgpu::BlendComponent = wgpu::BlendComponent {
    src_factor: wgpu::BlendFactor::Constant,
    dst_factor: wgpu::BlendFactor::OneMinusConstant,
    operation: wgpu::BlendOperation::Add,
};

#[derive(Clone)]
pub struct Bloom {
    settings: sections::Bloom,
    uniforms: wgpu::Buffer,
    pipelines: Pipelines,
}

/// Each is named for its entry in `bloom.wgsl`.
#[derive(Clone)]
struct Pipelines {
    layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    highlights: wgpu::RenderPipeline,
    halve_first: wgpu::RenderPipeline,
    halve: wgpu::RenderPipeline,
    enlarge: wgpu::RenderPipeline,
    add: wgpu::RenderPipeline,
}

/// The targets that a bloom draws into.
pub struct Pyramid {
    sizes: Vec<[u32; 2]>,
    levels: Vec<wgpu::TextureView>,
    /// The picture with its bloom.
    pub result: wgpu::TextureView,
}

impl Pipelines {
    fn new(gpu: &Gpu) -> Self {
        use binding::{IMAGE, SAMPLER, UNIFORM};
        let module = gpu.shader(&shaders::compose(&[&shaders::BLOOM]));
        let layout = gpu.layout(wgpu::ShaderStages::FRAGMENT, &[IMAGE, IMAGE, SAMPLER, UNIFORM]);
        let pipeline = |entry, blend| {
            gpu.pipeline(PipelineDesc {
                module: &module,
                entries: ("cover", Some(entry)),
                groups: &[&layout],
                buffers: &[],
                target: Some(wgpu::ColorTargetState { blend, ..LIGHT_FORMAT.into() }),
                depth: None,
                multisample: Default::default(),
                cull_mode: None,
            })
        };
        let mixing = wgpu::BlendState { color: BY_CONSTANT, alpha: BY_CONSTANT };
        Self {
            highlights: pipeline("highlights", None),
            halve_first: pipeline("halve_first", None),
            halve: pipeline("halve", None),
            enlarge: pipeline("enlarge", Some(mixing)),
            add: pipeline("add", None),
            sampler: gpu.linear_sampler(wgpu::AddressMode::ClampToEdge, None),
            layout,
        }
    }
}

impl Bloom {
    /// A level's bloom, if it has one. It takes over the pipelines of the `last` level's.
    pub fn of(gpu: &Gpu, archive: Option<&Archive<Render>>, last: Option<Self>) -> Option<Self> {
        let settings = archive?.section::<sections::Bloom>()?.unpack();
        let sections::Bloom { gain, saturation, threshold, maximum, smoothness, shrink, .. } =
            settings;
        let uniforms = BloomUniforms { gain, saturation, threshold, maximum, smoothness, shrink };
        Some(Self {
            settings,
            uniforms: gpu.buffer(wgpu::BufferUsages::UNIFORM, &[uniforms]),
            pipelines: last.map_or_else(|| Pipelines::new(gpu), |last| last.pipelines),
        })
    }

    /// The targets for a picture of that size. `last` must be for the same size.
    pub fn pyramid(&self, gpu: &Gpu, size: [u32; 2], last: Option<Pyramid>) -> Pyramid {
        let [width, height] = size.map(|side| side.div_ceil(self.settings.shrink));
        let spread = (self.settings.size * width.min(height) as f32) as u32;
        let count = spread.max(2).ilog2();
        let sizes: Vec<_> = (0..count).map(|level| [width >> level, height >> level]).collect();
        last.filter(|last| last.sizes == sizes).unwrap_or_else(|| Pyramid {
            levels: sizes.iter().map(|size| gpu.target(LIGHT_FORMAT, *size, 1)).collect(),
            result: gpu.target(LIGHT_FORMAT, size, 1),
            sizes,
        })
    }

    pub fn draw(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        picture: &wgpu::TextureView,
        Pyramid { levels, result, .. }: &Pyramid,
    ) {
        let Pipelines { layout, sampler, highlights, halve_first, halve, enlarge, add } =
            &self.pipelines;
        // With a `share`, what is drawn is mixed into what the target holds.
        let mut draw = |pipeline, source, target, share: Option<f64>| {
            let mut attachment = gpu::attachment(target, wgpu::Color::BLACK);
            if share.is_some() {
                attachment.ops.load = wgpu::LoadOp::Load;
            }
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(attachment)],
                ..Default::default()
            });
            if let Some(share) = share {
                pass.set_blend_constant(wgpu::Color { r: share, g: share, b: share, a: share });
            }
            let uniforms = self.uniforms.as_entire_binding();
            let resources = [TextureView(picture), TextureView(source), Sampler(sampler), uniforms];
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &gpu.bind(layout, resources), &[]);
            pass.draw(0..3, 0..1);
        };
        draw(highlights, picture, &levels[0], None);
        for (at, pair) in levels.windows(2).enumerate() {
            draw(if at == 0 { halve_first } else { halve }, &pair[0], &pair[1], None);
        }
        // Each level ends as the mean of itself and all that are smaller, so no sum overflows.
        for (pair, smaller) in levels.windows(2).rev().zip(1..) {
            draw(enlarge, &pair[1], &pair[0], Some(f64::from(smaller) / f64::from(smaller + 1)));
        }
        draw(add, &levels[0], result, None);
    }
}
