//! Draws a frame's boxes and text.

use std::collections::HashMap;

use fontdue::layout::{
    CoordinateSystem, GlyphRasterConfig, HorizontalAlign, Layout, LayoutSettings, TextStyle,
    VerticalAlign,
};
use glam::{UVec2, Vec2};

use super::frame::OverlayItem;
use super::gpu::{self, DynamicBuffer, Gpu, PipelineDesc};
use super::layouts::{self, Quad, binding};
use super::shaders;

const ATLAS_SIDE: u32 = 2048;
/// In pixels.
const LARGEST_TEXT: f32 = 200.0;

pub struct Overlay {
    pipeline: wgpu::RenderPipeline,
    bindings: wgpu::BindGroup,
    quads: DynamicBuffer,
    font: fontdue::Font,
    layout: Layout,
    atlas: Atlas,
}

/// Glyphs, packed in rows as they are first needed.
struct Atlas {
    texture: wgpu::Texture,
    places: HashMap<GlyphRasterConfig, UVec2>,
    next: UVec2,
    row_height: u32,
}

impl Atlas {
    fn place(&mut self, gpu: &Gpu, font: &fontdue::Font, glyph: GlyphRasterConfig) -> UVec2 {
        if let Some(place) = self.places.get(&glyph) {
            return *place;
        }
        let (metrics, mut ink) = font.rasterize_config(glyph);
        // Thicken the glyph: the font's weight is light, and it must read on any background.
        for each in &mut ink {
            *each = ((f32::from(*each) / 255.0).powf(0.6) * 255.0) as u8;
        }
        let width = metrics.width as u32;
        let height = metrics.height as u32;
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
            &ink,
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(width), ..Default::default() },
            wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        );
        self.next.x = place.x + width;
        self.row_height = self.row_height.max(height);
        self.places.insert(glyph, place);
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
            font: fontdue::Font::from_bytes(epaint_default_fonts::UBUNTU_LIGHT, Default::default())
                .expect("the font is valid"),
            layout: Layout::new(CoordinateSystem::PositiveYDown),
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
                    self.lay_out(
                        text,
                        size.round().clamp(1.0, LARGEST_TEXT),
                        [*min, *max],
                        *anchor,
                    );
                    for (offset, colour) in
                        [((size / 16.0).ceil(), [0.0, 0.0, 0.0, 0.8 * colour[3]]), (0.0, *colour)]
                    {
                        for glyph in self
                            .layout
                            .glyphs()
                            .iter()
                            .filter(|glyph| glyph.width * glyph.height > 0)
                        {
                            let place = self.atlas.place(gpu, &self.font, glyph.key).as_vec2();
                            add(
                                Vec2::new(glyph.x, glyph.y).round() + offset,
                                Vec2::new(glyph.width as f32, glyph.height as f32),
                                place,
                                colour,
                            );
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

    fn lay_out(&mut self, text: &str, size: f32, [min, max]: [Vec2; 2], anchor: Vec2) {
        let [across, down] = anchor.to_array().map(|share| ((share * 2.0).round() as usize).min(2));
        self.layout.reset(&LayoutSettings {
            x: min.x,
            y: min.y,
            max_width: Some(max.x - min.x),
            max_height: Some(max.y - min.y),
            horizontal_align: [
                HorizontalAlign::Left,
                HorizontalAlign::Center,
                HorizontalAlign::Right,
            ][across],
            vertical_align: [VerticalAlign::Top, VerticalAlign::Middle, VerticalAlign::Bottom]
                [down],
            line_height: 1.1,
            ..Default::default()
        });
        self.layout.append(&[&self.font], &TextStyle::new(text, size, 0));
    }
}
