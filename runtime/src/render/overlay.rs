//! Draws a frame's boxes and text.

use std::collections::HashMap;

use cosmic_text::CacheKey;
use glam::{UVec2, Vec2};

use super::frame::OverlayItem;
use super::gpu::{self, DynamicBuffer, Gpu, PipelineDesc};
use super::layouts::{self, Quad, binding};
use super::shaders;
use super::text::{Request, Typesetter};

const ATLAS_SIDE: u32 = 2048;
/// In pixels.
const LARGEST_TEXT: f32 = 200.0;

pub struct Overlay {
    pipeline: wgpu::RenderPipeline,
    bindings: wgpu::BindGroup,
    quads: DynamicBuffer,
    typesetter: Typesetter,
    atlas: Atlas,
}

/// Glyphs, packed in rows as they are first needed.
struct Atlas {
    texture: wgpu::Texture,
    /// A glyph with no ink has none.
    places: HashMap<CacheKey, Option<Sprite>>,
    next: UVec2,
    row_height: u32,
}

/// In pixels.
#[derive(Clone, Copy)]
struct Sprite {
    /// In the atlas.
    place: Vec2,
    size: Vec2,
    /// Of its top left, from its place in a line.
    offset: Vec2,
}

impl Atlas {
    fn sprite(&mut self, gpu: &Gpu, typesetter: &mut Typesetter, key: CacheKey) -> Option<Sprite> {
        if let Some(sprite) = self.places.get(&key) {
            return *sprite;
        }
        let glyph = typesetter.rasterise(key).filter(|it| it.size.max_element() <= ATLAS_SIDE);
        let sprite = glyph.map(|glyph| Sprite {
            place: self.add(gpu, glyph.size, &glyph.ink).as_vec2(),
            size: glyph.size.as_vec2(),
            offset: glyph.offset.as_vec2(),
        });
        self.places.insert(key, sprite);
        sprite
    }

    fn add(&mut self, gpu: &Gpu, UVec2 { x: width, y: height }: UVec2, ink: &[u8]) -> UVec2 {
        if self.next.x + width > ATLAS_SIDE {
            self.next = UVec2::new(0, self.next.y + self.row_height);
            self.row_height = 0;
        }
        if self.next.y + height > ATLAS_SIDE {
            // The atlas is full, so start again. This one frame may show a wrong glyph.
            self.places.clear();
            self.next = UVec2::ZERO;
        }
        let place = self.next;
        gpu.queue.write_texture(
            wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x: place.x, y: place.y, z: 0 },
                ..self.texture.as_image_copy()
            },
            ink,
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(width), ..Default::default() },
            wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        );
        self.next.x = place.x + width;
        self.row_height = self.row_height.max(height);
        place
    }
}

impl Overlay {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let mut descriptor =
            gpu::texture(wgpu::TextureFormat::R8Unorm, [ATLAS_SIDE, ATLAS_SIDE, 1]);
        descriptor.usage |= wgpu::TextureUsages::COPY_DST;
        let texture = gpu.device.create_texture(&descriptor);
        let layout = gpu.layout(wgpu::ShaderStages::FRAGMENT, &[binding::IMAGE]);
        Self {
            pipeline: gpu.pipeline(PipelineDesc {
                module: &gpu.shader(&shaders::compose(&[&shaders::OVERLAY])),
                entries: ("place", Some("paint")),
                groups: &[&layout],
                buffers: &[layouts::QUADS],
                target: Some(wgpu::ColorTargetState {
                    blend: Some(wgpu::BlendState::ALPHA_BLENDING),
                    ..format.into()
                }),
                depth: None,
                multisample: Default::default(),
                cull_mode: None,
            }),
            bindings: gpu.bind(
                &layout,
                [wgpu::BindingResource::TextureView(&texture.create_view(&Default::default()))],
            ),
            quads: DynamicBuffer::new(gpu, wgpu::BufferUsages::VERTEX, 1 << 16),
            typesetter: Typesetter::new(),
            atlas: Atlas { texture, places: HashMap::new(), next: UVec2::ZERO, row_height: 0 },
        }
    }

    pub fn draw(
        &mut self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass<'_>,
        items: &[OverlayItem],
        screen: Vec2,
    ) {
        self.typesetter.start_frame();
        let mut quads: Vec<Quad> = Vec::new();
        let mut add = |min: Vec2, size: Vec2, shape: Vec2, colour| {
            let [a, b] = [min, min + size]
                .map(|corner| (corner / screen * 2.0 - 1.0) * Vec2::new(1.0, -1.0));
            let edges = [a.x, a.y, b.x, b.y];
            quads.push(Quad { edges, shape: [size.x, size.y, shape.x, shape.y], colour });
        };
        for item in items {
            match item {
                OverlayItem::Box { min, max, radius, colour } => {
                    let size = (max.round() - min.round()).max(Vec2::ZERO);
                    add(
                        min.round(),
                        size,
                        Vec2::new(radius.min(size.min_element() / 2.0), -1.0),
                        *colour,
                    );
                }
                OverlayItem::Text { min, max, anchor, size, colour, text } => {
                    let layout = self.typesetter.lay_out(Request {
                        text: text.clone(),
                        size: size.round().clamp(1.0, LARGEST_TEXT) as u32,
                        width: (max.x - min.x) as u32,
                        alignment: ((anchor.x * 2.0).round() as usize).min(2),
                    });
                    let corner =
                        (*min + Vec2::Y * (max.y - min.y - layout.height) * anchor.y).round();
                    let shadow = ((size / 16.0).ceil(), [0.0, 0.0, 0.0, 0.8 * colour[3]]);
                    for (shift, colour) in [shadow, (0.0, *colour)] {
                        for (key, place) in &layout.glyphs {
                            if let Some(it) = self.atlas.sprite(gpu, &mut self.typesetter, *key) {
                                add(
                                    corner + place.as_vec2() + it.offset + shift,
                                    it.size,
                                    it.place,
                                    colour,
                                );
                            }
                        }
                    }
                }
            }
        }
        self.quads.write(gpu, &quads);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.set_vertex_buffer(0, self.quads.buffer.slice(..));
        pass.draw(0..6, 0..quads.len() as u32);
    }
}
