//! The GPU device, and helpers that create the renderer's resources on it.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use wgpu::util::DeviceExt;

const SHORTEST_POLL: Duration = Duration::from_micros(200);
const LONGEST_POLL: Duration = Duration::from_millis(50);

#[derive(Clone)]
pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// Whether to avoid BC textures and anisotropic filtering, which on a software GPU can take
    /// minutes for one frame.
    pub(super) software_fallback: bool,
    /// Held by a thread that loads art.
    pub(crate) loading: Arc<Mutex<()>>,
    /// The pipeline that clears part of a shadow map, once a level has needed it.
    pub(super) eraser: Arc<OnceLock<wgpu::RenderPipeline>>,
    /// The first error, which wgpu would otherwise panic with.
    fault: Arc<OnceLock<String>>,
}

pub(crate) const OUT_OF_MEMORY: &str = "it has too little free memory for this level. Close other programs, or try --quality low and a smaller --size.";

fn describe(error: &wgpu::Error) -> String {
    match error {
        wgpu::Error::OutOfMemory { .. } => OUT_OF_MEMORY.into(),
        _ => error.to_string(),
    }
}

impl Gpu {
    pub fn instance() -> wgpu::Instance {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        descriptor.flags = wgpu::InstanceFlags::empty();
        wgpu::Instance::new(descriptor.with_env())
    }

    pub fn new(instance: &wgpu::Instance, surface: Option<&wgpu::Surface<'_>>) -> Result<Self> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options)).map_err(|_| {
            anyhow!("found no GPU with Vulkan, Metal or Direct3D 12. Install its driver, or on Debian `mesa-vulkan-drivers`, which draws in software.")
        })?;
        let software = adapter.get_info().device_type == wgpu::DeviceType::Cpu;
        let software_fallback = software && std::env::var_os("HULKEN_AS_HARDWARE").is_none();
        let mut wanted = wgpu::Features::DUAL_SOURCE_BLENDING;
        if !software_fallback {
            wanted |= wgpu::Features::TEXTURE_COMPRESSION_BC;
        }
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & wanted,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .with_context(|| format!("cannot use the GPU {}", adapter.get_info().name))?;
        let fault = Arc::new(OnceLock::new());
        let on_error = fault.clone();
        let on_loss = fault.clone();
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            drop(on_error.set(describe(&error)))
        }));
        device.set_device_lost_callback(move |_, why| {
            drop(on_loss.set(format!("it was lost ({why}). Its driver may have crashed or been updated. Start the game again.")))
        });
        Ok(Self {
            adapter,
            device,
            queue,
            software_fallback,
            loading: Arc::default(),
            eraser: Arc::default(),
            fault,
        })
    }

    pub fn headless() -> Result<Self> {
        Self::new(&Self::instance(), None)
    }

    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    pub fn check(&self) -> Result<()> {
        self.fault.get().map_or(Ok(()), |fault| Err(anyhow!("the GPU failed: {fault}")))
    }

    /// Runs `work`, and returns `None` if the GPU had too little memory for it. What it made is
    /// then of no use, but the device is.
    pub(crate) fn within_memory<T>(&self, work: impl FnOnce() -> T) -> Result<Option<T>> {
        // Each use of something that could not be made is a validation error.
        let invalid = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let memory = self.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let made = work();
        let is_full = pollster::block_on(memory.pop()).is_some();
        if let Some(error) = pollster::block_on(invalid.pop()).filter(|_| !is_full) {
            self.fault.set(describe(&error)).ok();
        }
        self.check()?;
        Ok((!is_full).then_some(made))
    }

    /// Waits for all work to end, which also gives back the memory of all that has been dropped.
    pub fn wait(&self) -> Result<()> {
        // `Device::poll` panics if the device is lost meanwhile. A submission does its work too,
        // and reports the loss.
        let (tell, done) = mpsc::channel();
        self.queue.submit([]);
        self.queue.on_submitted_work_done(move || tell.send(()).unwrap_or_default());
        let start = Instant::now();
        loop {
            self.queue.submit([]);
            self.check()?;
            let pause = (start.elapsed() / 20).clamp(SHORTEST_POLL, LONGEST_POLL);
            if done.recv_timeout(pause) != Err(RecvTimeoutError::Timeout) {
                return self.check();
            }
        }
    }

    pub(super) fn buffer<T: bytemuck::NoUninit>(
        &self,
        usage: wgpu::BufferUsages,
        items: &[T],
    ) -> wgpu::Buffer {
        self.buffer_of_parts(usage, &[bytemuck::cast_slice(items)])
    }

    /// It holds them one after the other.
    pub(super) fn buffer_of_parts(
        &self,
        usage: wgpu::BufferUsages,
        parts: &[&[u8]],
    ) -> wgpu::Buffer {
        // Not `create_buffer_init`, which panics when there is no memory.
        let size: usize = parts.iter().map(|part| part.len()).sum();
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: (size as u64).next_multiple_of(wgpu::COPY_BUFFER_ALIGNMENT),
            usage,
            mapped_at_creation: size > 0,
        });
        if size > 0
            && let Ok(mut mapped) = buffer.get_mapped_range_mut(..)
        {
            let mut start = 0;
            for part in parts {
                mapped.slice(start..start + part.len()).copy_from_slice(part);
                start += part.len();
            }
            drop(mapped);
            buffer.unmap();
        }
        buffer
    }

    /// Creates a texture, and fills all of its mip levels from `bytes`.
    pub(super) fn filled_texture(
        &self,
        descriptor: &wgpu::TextureDescriptor<'_>,
        bytes: &[u8],
    ) -> wgpu::TextureView {
        let texture = self.device.create_texture_with_data(
            &self.queue,
            descriptor,
            Default::default(),
            bytes,
        );
        texture.create_view(&Default::default())
    }

    /// A texture that is drawn into, and that shaders read.
    pub(super) fn target(
        &self,
        format: wgpu::TextureFormat,
        [width, height]: [u32; 2],
        samples: u32,
    ) -> wgpu::TextureView {
        let mut descriptor = texture(format, [width, height, 1]);
        descriptor.sample_count = samples;
        descriptor.usage |= wgpu::TextureUsages::RENDER_ATTACHMENT;
        self.device.create_texture(&descriptor).create_view(&Default::default())
    }

    pub(super) fn shader(&self, source: &str) -> wgpu::ShaderModule {
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(source.into()),
        })
    }

    /// Bindings are numbered in order.
    pub(super) fn layout(
        &self,
        visibility: wgpu::ShaderStages,
        types: &[wgpu::BindingType],
    ) -> wgpu::BindGroupLayout {
        self.sparse_layout(visibility, (0..).zip(types))
    }

    /// Each binding comes with its number.
    pub(super) fn sparse_layout<'a>(
        &self,
        visibility: wgpu::ShaderStages,
        types: impl Iterator<Item = (u32, &'a wgpu::BindingType)>,
    ) -> wgpu::BindGroupLayout {
        let entry = |(binding, ty): (u32, &wgpu::BindingType)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility,
            ty: *ty,
            count: None,
        };
        let entries: Vec<_> = types.map(entry).collect();
        self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &entries,
        })
    }

    pub(super) fn bind<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        self.bind_sparse(layout, (0..).zip(resources))
    }

    pub(super) fn bind_sparse<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl Iterator<Item = (u32, wgpu::BindingResource<'a>)>,
    ) -> wgpu::BindGroup {
        let entries: Vec<_> = resources
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        })
    }

    pub(super) fn linear_sampler(
        &self,
        across: wgpu::AddressMode,
        compare: Option<wgpu::CompareFunction>,
    ) -> wgpu::Sampler {
        let linear = wgpu::FilterMode::Linear;
        self.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: across,
            mag_filter: linear,
            min_filter: linear,
            compare,
            ..Default::default()
        })
    }

    pub(super) fn pipeline(&self, desc: PipelineDesc<'_>) -> wgpu::RenderPipeline {
        let PipelineDesc {
            module,
            entries: (vertex, fragment),
            groups,
            buffers,
            target,
            depth,
            multisample,
            cull_mode,
        } = desc;
        let groups: Vec<_> = groups.iter().copied().map(Some).collect();
        let layout = wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &groups,
            immediate_size: 0,
        };
        let buffers = Vec::from_iter(buffers.iter().cloned().map(Some));
        let targets = Vec::from_iter(target.map(Some));
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&self.device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(vertex),
                compilation_options: Default::default(),
                buffers: &buffers,
            },
            primitive: wgpu::PrimitiveState { cull_mode, ..Default::default() },
            depth_stencil: depth,
            multisample,
            fragment: fragment.map(|entry| wgpu::FragmentState {
                module,
                entry_point: Some(entry),
                compilation_options: Default::default(),
                targets: &targets,
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}

/// What differs between our pipelines.
pub(super) struct PipelineDesc<'a> {
    pub module: &'a wgpu::ShaderModule,
    pub entries: (&'a str, Option<&'a str>),
    pub groups: &'a [&'a wgpu::BindGroupLayout],
    pub buffers: &'a [wgpu::VertexBufferLayout<'a>],
    pub target: Option<wgpu::ColorTargetState>,
    pub depth: Option<wgpu::DepthStencilState>,
    pub multisample: wgpu::MultisampleState,
    pub cull_mode: Option<wgpu::Face>,
}

/// A buffer that is written every frame, and grows when it must.
#[derive(Clone)]
pub(super) struct DynamicBuffer {
    pub buffer: wgpu::Buffer,
}

impl DynamicBuffer {
    pub fn new(gpu: &Gpu, usage: wgpu::BufferUsages, bytes: u64) -> Self {
        let usage = usage | wgpu::BufferUsages::COPY_DST;
        Self {
            buffer: gpu.device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: bytes,
                usage,
                mapped_at_creation: false,
            }),
        }
    }

    pub fn write<T: bytemuck::NoUninit>(&mut self, gpu: &Gpu, items: &[T]) {
        let bytes: &[u8] = bytemuck::cast_slice(items);
        if bytes.len() as u64 > self.buffer.size() {
            *self = Self::new(gpu, self.buffer.usage(), bytes.len().next_power_of_two() as u64);
        }
        gpu.queue.write_buffer(&self.buffer, 0, bytes);
    }
}

/// A 2D texture that shaders read, of one level and one sample.
pub(super) fn texture(
    format: wgpu::TextureFormat,
    [width, height, layers]: [u32; 3],
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: layers },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}

pub(super) fn attachment(
    view: &wgpu::TextureView,
    clear: wgpu::Color,
) -> wgpu::RenderPassColorAttachment<'_> {
    let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(clear), store: wgpu::StoreOp::Store };
    wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops }
}

/// Reversed Z: depth runs from 1 at the near plane to 0, which spreads a float's precision evenly.
pub(super) fn depth_attachment(
    view: &wgpu::TextureView,
    store: wgpu::StoreOp,
) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store });
    wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None }
}
