//! An impostor's atlas: pictures of a mesh from all around, as tiles of a texture.

use bytemuck::Zeroable;
use glam::{Affine3A, Mat3, Mat4, UVec2, Vec2, Vec3, Vec3Swizzles};
use schemas::program::input::MAX_INSTANCE_VALUES;
use schemas::render::ArchivedMesh;
use wgpu::util::TextureBlitterBuilder;
use wgpu::{BufferUsages, TextureUsages};

use crate::render::art::GpuMesh;
use crate::render::gpu::{self, Gpu};
use crate::render::layouts::{DEPTH_FORMAT, ImpostorFraming, Instance, TILES, ZERO, value_rows};
use crate::render::materials::{GpuMaterial, ImpostorChannel, Materials, Pass};
use crate::render::views::Views;

const MIPS: u32 = 4;
/// Empty texels around each tile, so that filtering bleeds little from its neighbours.
const MARGIN: f32 = 2.0;

/// How a mesh is framed. Lengths are in the mesh's own units.
#[derive(Clone, Copy)]
pub struct Framing {
    centre: Vec3,
    /// The radius and half the height of an upright cylinder around the mesh.
    cylinder: Vec2,
    /// The radius of a bounding sphere.
    radius: f32,
    pub texel: f32,
    /// The size of one tile, in texels.
    tile: UVec2,
}

impl Framing {
    /// Frames the mesh with `rows` texels across its bounding sphere.
    pub fn new(mesh: &ArchivedMesh, centre: Vec3, rows: f32) -> Option<Self> {
        let reach = |offset: Vec3| Vec3::new(offset.xy().length(), offset.z.abs(), offset.length());
        let offsets = mesh.vertices.iter().map(|vertex| Vec3::from(vertex.position) - centre);
        let reach = offsets.map(reach).fold(Vec3::ZERO, Vec3::max);
        let texel = 2.0 * reach.z / rows;
        let side = |half: f32| {
            ((2.0 * (half / texel + MARGIN)).ceil() as u32).next_multiple_of(1 << (MIPS - 1))
        };
        texel.is_normal().then(|| Self {
            centre,
            cylinder: reach.xy(),
            radius: reach.z,
            texel,
            tile: UVec2::new(side(reach.x), side(reach.z)),
        })
    }

    /// How many texels one atlas has.
    pub fn texels(&self) -> u32 {
        (self.tile * TILES).element_product()
    }

    /// The matrix from the mesh's space to each tile's clip space, row by row. The view directions
    /// are in an octahedral mapping, which `impostor.wgsl` inverts.
    fn to_tiles(self) -> impl Iterator<Item = Mat4> {
        let half = (self.tile.as_vec2() * self.texel / 2.0).extend(2.0 * self.radius);
        (0..TILES * TILES).map(move |at| {
            let flat = UVec2::new(at % TILES, at / TILES).as_vec2() / (TILES / 2) as f32 - 1.0;
            let z = 1.0 - flat.abs().element_sum();
            let toward = (flat + flat.signum() * z.min(0.0)).extend(z).normalize();
            let level = Vec3::Z.cross(toward);
            let right = if level.length() > 1e-3 { level.normalize() } else { Vec3::X };
            Mat4::from_translation(Vec3::Z / 2.0)
                * Mat4::from_scale(half.recip())
                * Mat4::from_mat3(Mat3::from_cols(right, toward.cross(right), toward).transpose())
                * Mat4::from_translation(-self.centre)
        })
    }

    pub fn uniforms(&self) -> ImpostorFraming {
        let mut uniforms = ImpostorFraming {
            centre: self.centre,
            texel: self.texel,
            extents: self.cylinder.extend(self.radius),
            ..ImpostorFraming::zeroed()
        };
        for (rows, to_tile) in uniforms.to_tile.iter_mut().zip(self.to_tiles()) {
            *rows = [0, 1, 2].map(|row| to_tile.row(row).into());
        }
        uniforms
    }

    /// Renders one atlas for each capture. Texels that the mesh misses count as zero, so a filtered
    /// value is premultiplied by its coverage.
    pub fn take(
        &self,
        gpu: &Gpu,
        materials: &Materials,
        mesh: &GpuMesh,
        captures: &[(GpuMaterial, ImpostorChannel)],
    ) -> Vec<wgpu::TextureView> {
        let texture = |format, mip_level_count| {
            gpu.device.create_texture(&wgpu::TextureDescriptor {
                mip_level_count,
                usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING,
                ..gpu::texture(format, (self.tile * TILES).extend(1).into())
            })
        };
        let depth = texture(DEPTH_FORMAT, 1).create_view(&Default::default());
        // No picture depends on an instance's values, but the buffer must have room for them.
        let unmoved = [Instance::from(Affine3A::IDENTITY); 1 + value_rows(MAX_INSTANCE_VALUES)];
        let unmoved = gpu.buffer(BufferUsages::VERTEX, &unmoved);
        let mut views = Views::new(gpu, &materials.view_layout);
        views.write(gpu, self.to_tiles());

        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let take = |(material, channel): &(GpuMaterial, ImpostorChannel)| {
            let atlas = texture(channel.format(), MIPS);
            let mip = |base_mip_level| {
                atlas.create_view(&wgpu::TextureViewDescriptor {
                    base_mip_level,
                    mip_level_count: Some(1),
                    ..Default::default()
                })
            };
            let zero = if *channel == ImpostorChannel::Shape { ZERO.into() } else { 0.0 };
            let nothing = wgpu::Color { r: zero, g: zero, b: zero, a: zero };
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(gpu::attachment(&mip(0), nothing))],
                depth_stencil_attachment: Some(gpu::depth_attachment(
                    &depth,
                    wgpu::StoreOp::Discard,
                )),
                ..Default::default()
            });
            pass.set_pipeline(materials.pipeline(material, Pass::ImpostorChannel(*channel), false));
            pass.set_bind_group(1, &material.bindings, &[]);
            pass.set_vertex_buffer(1, unmoved.slice(..));
            mesh.page.bind(&mut pass);
            for at in 0..TILES * TILES {
                let size = self.tile;
                let corner = UVec2::new(at % TILES, at / TILES) * self.tile;
                let size = size.as_vec2();
                let corner = corner.as_vec2();
                pass.set_viewport(corner.x, corner.y, size.x, size.y, 0.0, 1.0);
                views.bind(&mut pass, at as usize);
                for chunk in &mesh.chunks {
                    let passes = chunk.levels.iter().rfind(|level| level.error <= self.texel / 2.0);
                    let level = passes.unwrap_or(&chunk.levels[0]);
                    let indices = level.first..level.first + level.count;
                    pass.draw_indexed(indices, chunk.first_vertex as i32, 0..1);
                }
            }
            drop(pass);
            let halver = TextureBlitterBuilder::new(&gpu.device, channel.format())
                .sample_type(wgpu::FilterMode::Linear)
                .build();
            for level in 1..MIPS {
                halver.copy(&gpu.device, &mut encoder, &mip(level - 1), &mip(level));
            }
            atlas.create_view(&Default::default())
        };
        let atlases = captures.iter().map(take).collect();
        gpu.queue.submit([encoder.finish()]);
        atlases
    }
}
