//! Draws what egui has laid out. Its own painter is for an older wgpu than ours.

use std::collections::HashMap;

use egui::epaint::{ImageDelta, Primitive, Vertex};
use egui::{ClippedPrimitive, ImageData, TextureId, TexturesDelta};
use glam::{UVec2, Vec2};

use super::gpu::{self, DynamicBuffer, Gpu, PipelineDesc};
use super::layouts::binding;
use super::shaders;

const VERTICES: wgpu::VertexBufferLayout<'_> = wgpu::VertexBufferLayout {
    array_stride: size_of::<Vertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Unorm8x4],
};

/// One frame of the menus.
pub struct GuiPicture {
    pub primitives: Vec<ClippedPrimitive>,
    /// All changes since the last picture.
    pub textures: TexturesDelta,
    pub pixels_per_point: f32,
}

pub struct GuiPainter {
    pipeline: wgpu::RenderPipeline,
    layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    vertices: DynamicBuffer,
    indices: DynamicBuffer,
    textures: HashMap<TextureId, (wgpu::Texture, wgpu::BindGroup)>,
}

impl GuiPainter {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let layout = gpu.layout(wgpu::ShaderStages::FRAGMENT, &[binding::IMAGE, binding::SAMPLER]);
        Self {
            pipeline: gpu.pipeline(PipelineDesc {
                module: &gpu.shader(&shaders::compose(&[&shaders::GUI])),
                entries: ("place", Some("paint")),
                groups: &[&layout],
                buffers: &[VERTICES],
                target: Some(wgpu::ColorTargetState {
                    blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
                    write_mask: wgpu::ColorWrites::COLOR,
                    format,
                }),
                depth: None,
                multisample: Default::default(),
                cull_mode: None,
            }),
            layout,
            sampler: gpu.linear_sampler(wgpu::AddressMode::ClampToEdge, None),
            vertices: DynamicBuffer::new(gpu, wgpu::BufferUsages::VERTEX, 1 << 16),
            indices: DynamicBuffer::new(gpu, wgpu::BufferUsages::INDEX, 1 << 16),
            textures: HashMap::new(),
        }
    }

    fn update_texture(&mut self, gpu: &Gpu, id: TextureId, delta: &ImageDelta) {
        let ImageData::Color(image) = &delta.image;
        let [width, height] = delta.image.resolution().map(|side| side as u32);
        if delta.is_whole() {
            let mut descriptor = gpu::texture(wgpu::TextureFormat::Rgba8Unorm, [width, height, 1]);
            descriptor.usage |= wgpu::TextureUsages::COPY_DST;
            let texture = gpu.device.create_texture(&descriptor);
            let view = texture.create_view(&Default::default());
            let resources = [
                wgpu::BindingResource::TextureView(&view),
                wgpu::BindingResource::Sampler(&self.sampler),
            ];
            self.textures.insert(id, (texture, gpu.bind(&self.layout, resources)));
        }
        let Some((texture, _)) = self.textures.get(&id) else { return };
        let [x, y] = delta.pos.unwrap_or_default().map(|place| place as u32);
        gpu.queue.write_texture(
            wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x, y, z: 0 },
                ..texture.as_image_copy()
            },
            image.as_raw(),
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * width), ..Default::default() },
            wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        );
    }

    /// Over what `target` holds, if that `is_drawn`.
    pub fn draw(
        &mut self,
        gpu: &Gpu,
        (target, size, is_drawn): (&wgpu::TextureView, UVec2, bool),
        GuiPicture { primitives, mut textures, pixels_per_point }: GuiPicture,
    ) {
        for (id, deltas) in textures.set.drain() {
            for delta in &deltas {
                self.update_texture(gpu, id, delta);
            }
        }
        let pixels = |point: egui::Pos2| Vec2::new(point.x, point.y) * pixels_per_point;
        let mut vertices = Vec::new();
        let mut indices = Vec::new();
        let mut draws = Vec::new();
        for ClippedPrimitive { clip_rect, primitive } in primitives {
            let Primitive::Mesh(mesh) = primitive else { continue };
            let first = indices.len() as u32;
            indices.extend(mesh.indices.iter().map(|index| index + vertices.len() as u32));
            vertices.extend(mesh.vertices.iter().map(|vertex| {
                let clip = pixels(vertex.pos) / size.as_vec2() * 2.0 - 1.0;
                Vertex { pos: egui::pos2(clip.x, -clip.y), ..*vertex }
            }));
            let corners = [clip_rect.min, clip_rect.max];
            let corners = corners.map(|corner| pixels(corner).round().as_uvec2().min(size));
            draws.push((mesh.texture_id, corners, first..indices.len() as u32));
        }
        self.vertices.write(gpu, &vertices);
        self.indices.write(gpu, &indices);

        let mut attachment = gpu::attachment(target, wgpu::Color::BLACK);
        if is_drawn {
            attachment.ops.load = wgpu::LoadOp::Load;
        }
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(attachment)],
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_vertex_buffer(0, self.vertices.buffer.slice(..));
        pass.set_index_buffer(self.indices.buffer.slice(..), wgpu::IndexFormat::Uint32);
        for (id, [low, high], indices) in draws {
            if let Some((_, bindings)) = self.textures.get(&id).filter(|_| low.cmplt(high).all()) {
                pass.set_scissor_rect(low.x, low.y, high.x - low.x, high.y - low.y);
                pass.set_bind_group(0, bindings, &[]);
                pass.draw_indexed(indices, 0, 0..1);
            }
        }
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
        for id in textures.free.drain() {
            self.textures.remove(&id);
        }
    }
}
