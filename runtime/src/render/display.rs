//! The targets that the scene is drawn into, and the view transform that takes them to the display.

use schemas::lighting::VIEW_TABLE_SIDE;
use schemas::sections::{ArchivedWideViewTable, WideViewTable};
use wgpu::BindingResource::{Sampler, TextureView};

use super::bloom::{Bloom, Pyramid};
use super::frame::Shading;
use super::gpu::{self, Gpu, PipelineDesc};
use super::layouts::{DEPTH_FORMAT, DisplayUniforms, LIGHT_FORMAT, TABLE_HEADROOM, binding};
use super::shaders;

/// The largest value of an entry's 10-bit channel.
const WHITE: u32 = 1023;

/// How much of the scene a pass draws.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Whole,
    First,
    Last,
}

pub struct Targets {
    pub size: [u32; 2],
    pub light: wgpu::TextureView,
    multisampled: Option<wgpu::TextureView>,
    depth: wgpu::TextureView,
    /// Only while there is a bloom.
    pyramid: Option<Pyramid>,
}

impl Targets {
    pub fn new(gpu: &Gpu, size: [u32; 2], samples: u32) -> Self {
        let target = |format, samples| gpu.target(format, size, samples);
        let multisampled = (samples > 1).then(|| target(LIGHT_FORMAT, samples));
        Self {
            size,
            light: target(LIGHT_FORMAT, 1),
            multisampled,
            depth: target(DEPTH_FORMAT, samples),
            pyramid: None,
        }
    }

    /// Adds a bloom, or none, to the scene that has been drawn.
    pub fn bloom(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, bloom: Option<&Bloom>) {
        let last = self.pyramid.take();
        if let Some(bloom) = bloom {
            let pyramid = self.pyramid.insert(bloom.pyramid(gpu, self.size, last));
            bloom.draw(gpu, encoder, &self.light, pyramid);
        }
    }

    pub fn begin<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        part: Part,
    ) -> wgpu::RenderPass<'a> {
        let store = if part == Part::First { wgpu::StoreOp::Store } else { wgpu::StoreOp::Discard };
        let mut colour =
            gpu::attachment(self.multisampled.as_ref().unwrap_or(&self.light), wgpu::Color::BLACK);
        if self.multisampled.is_some() {
            colour.resolve_target = Some(&self.light);
            colour.ops.store = store;
        }
        let mut depth = gpu::depth_attachment(&self.depth, store);
        if part == Part::Last {
            colour.ops.load = wgpu::LoadOp::Load;
            depth.depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Load, store });
        }
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(colour)],
            depth_stencil_attachment: Some(depth),
            ..Default::default()
        })
    }
}

/// A view transform on the GPU.
#[derive(Clone)]
pub struct Table {
    entries: wgpu::TextureView,
    gain: wgpu::Buffer,
    /// The Standard view transform needs no entries.
    is_empty: bool,
}

impl Table {
    /// `table` is from the archive's root, and is the fallback where there is no `wide` one.
    pub fn of_scene(gpu: &Gpu, table: &[u32], wide: Option<&ArchivedWideViewTable>) -> Self {
        match wide {
            Some(wide) => {
                let entries = bytemuck::cast_slice(wide.entries.as_slice());
                Self::new(gpu, entries, WideViewTable::SIDE, wide.gain.into())
            }
            None => Self::new(gpu, table, VIEW_TABLE_SIDE, 1.0),
        }
    }

    fn new(gpu: &Gpu, entries: &[u32], side: usize, gain: f32) -> Self {
        let is_empty = entries.is_empty();
        let (side, entries) = if is_empty { (1, &[0][..]) } else { (side, entries) };
        let descriptor = wgpu::TextureDescriptor {
            dimension: wgpu::TextureDimension::D3,
            ..gpu::texture(wgpu::TextureFormat::Rgb10a2Unorm, [side as u32; 3])
        };
        let entries = unclipped(entries, side);
        Self {
            entries: gpu.filled_texture(&descriptor, bytemuck::cast_slice(&entries)),
            gain: gpu
                .buffer(wgpu::BufferUsages::UNIFORM, &[DisplayUniforms { gain, padding: [0; 3] }]),
            is_empty,
        }
    }
}

pub struct Display {
    layout: wgpu::BindGroupLayout,
    standard: wgpu::RenderPipeline,
    by_table: wgpu::RenderPipeline,
    sampler: wgpu::Sampler,
}

impl Display {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let module = gpu.shader(&shaders::compose(&[&shaders::DISPLAY]));
        let layout = gpu.layout(
            wgpu::ShaderStages::FRAGMENT,
            &[binding::IMAGE, binding::VOLUME, binding::SAMPLER, binding::UNIFORM],
        );
        let [standard, by_table] = ["standard", "by_table"].map(|entry| {
            let entries = ("cover", Some(entry));
            let target = Some(format.into());
            gpu.pipeline(PipelineDesc {
                module: &module,
                entries,
                groups: &[&layout],
                buffers: &[],
                target,
                depth: None,
                multisample: Default::default(),
                cull_mode: None,
            })
        });
        let sampler = gpu.linear_sampler(wgpu::AddressMode::ClampToEdge, None);
        Self { layout, standard, by_table, sampler }
    }

    pub fn draw(
        &self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass<'_>,
        targets: &Targets,
        table: &Table,
        shading: Shading,
    ) {
        pass.set_pipeline(if !table.is_empty && shading == Shading::Lit {
            &self.by_table
        } else {
            &self.standard
        });
        let resources = [
            TextureView(targets.pyramid.as_ref().map_or(&targets.light, |each| &each.result)),
            TextureView(&table.entries),
            Sampler(&self.sampler),
            table.gain.as_entire_binding(),
        ];
        pass.set_bind_group(0, &gpu.bind(&self.layout, resources), &[]);
        pass.draw(0..3, 0..1);
    }
}

/// Extrapolates each channel past white, for the display to clip after filtering. A table that
/// clips at white between two entries would be filtered too dark there.
fn unclipped(table: &[u32], side: usize) -> Vec<u32> {
    let mut packed = vec![0; table.len()];
    for (channel, stride) in [1, side, side * side].into_iter().enumerate() {
        let shift = 10 * channel;
        let mut values: Vec<f32> = Vec::with_capacity(table.len());
        for (at, entry) in table.iter().enumerate() {
            let mut value = (entry >> shift & WHITE) as f32;
            if value == WHITE as f32 && at / stride % side >= 2 {
                let last = values[at - stride];
                let before = values[at - 2 * stride];
                value = (last * last / before.max(1.0)).clamp(value, value * TABLE_HEADROOM);
            }
            values.push(value);
            packed[at] |= ((value / TABLE_HEADROOM).round() as u32) << shift;
        }
    }
    packed
}
