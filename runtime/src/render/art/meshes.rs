//! Meshes on the GPU. Those that are loaded together share buffers, so that a draw seldom binds any.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemas::Bounds;
use schemas::render::{ArchivedMesh, Chunk, LEVELS, Level};
use wgpu::BufferUsages;

use crate::render::gpu::Gpu;

/// A mesh that would take a page past so many vertices starts another.
const PAGE_VERTICES: usize = 1 << 20;
/// A run is this many consecutive indices of a level of detail, whose triangles lie near each other.
pub const RUN_INDICES: usize = 3 * 128;
/// Only a chunk with this many indices has runs, and only in its levels with a quarter as many.
const LEAST_PARTED_INDICES: u32 = 3 * 4096;

#[derive(Clone)]
pub struct Page {
    pub vertices: wgpu::Buffer,
    pub extras: Option<wgpu::Buffer>,
    pub indices: wgpu::Buffer,
}

#[derive(Clone)]
pub struct GpuMesh {
    pub page: Page,
    /// Their vertices and indices are counted from the page's start.
    pub chunks: Vec<Chunk>,
    pub bounds: Bounds,
    /// By chunk and level, the bounds of each run.
    pub runs: Arc<[[Vec<Bounds>; LEVELS]]>,
}

impl Page {
    pub fn bind(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        if let Some(extras) = &self.extras {
            pass.set_vertex_buffer(2, extras.slice(..));
        }
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint16);
    }
}

/// Each mesh comes with a number, by which it is returned. One that `is_alone` starts its page, as a
/// skin needs.
pub fn upload<'a>(
    gpu: &Gpu,
    meshes: impl Iterator<Item = (usize, &'a ArchivedMesh)>,
    is_alone: impl Fn(usize) -> bool,
) -> BTreeMap<usize, GpuMesh> {
    let mut pages: Vec<Vec<(usize, &ArchivedMesh)>> = Vec::new();
    // By the number of extras of a vertex: the page that is being filled, and its vertices so far.
    let mut open = BTreeMap::new();
    for (at, mesh) in meshes {
        let count = mesh.vertices.len();
        // Only a damaged mesh, which nothing draws, has extras for part of its vertices.
        let is_alone = is_alone(at) || !mesh.extras.len().is_multiple_of(count);
        match open.get_mut(&(mesh.extras.len() / count)) {
            Some((page, filled)) if !is_alone && *filled + count <= PAGE_VERTICES => {
                *filled += count;
                Vec::push(&mut pages[*page], (at, mesh));
            }
            _ => {
                if !is_alone {
                    open.insert(mesh.extras.len() / count, (pages.len(), count));
                }
                pages.push(vec![(at, mesh)]);
            }
        }
    }
    pages.iter().flat_map(|page| upload_page(gpu, page)).collect()
}

fn upload_page(gpu: &Gpu, meshes: &[(usize, &ArchivedMesh)]) -> Vec<(usize, GpuMesh)> {
    let buffer = |usage, part: fn(&ArchivedMesh) -> &[u8]| {
        gpu.buffer_of_parts(usage, &Vec::from_iter(meshes.iter().map(|(_, mesh)| part(mesh))))
    };
    let has_extras = !meshes[0].1.extras.is_empty();
    let page = Page {
        vertices: buffer(BufferUsages::VERTEX, |mesh| bytemuck::cast_slice(&mesh.vertices)),
        extras: has_extras
            .then(|| buffer(BufferUsages::VERTEX, |mesh| bytemuck::cast_slice(&mesh.extras))),
        indices: buffer(BufferUsages::INDEX, |mesh| bytemuck::cast_slice(mesh.indices())),
    };
    let (mut vertices, mut indices) = (0, 0);
    let place = |(at, mesh): &(usize, &ArchivedMesh)| {
        let shifted = |chunk: &Chunk| Chunk {
            first_vertex: chunk.first_vertex + vertices,
            levels: chunk.levels.map(|level| Level { first: level.first + indices, ..level }),
            ..*chunk
        };
        let chunks = mesh.chunks.iter().map(shifted).collect();
        vertices += mesh.vertices.len() as u32;
        indices += mesh.indices().len() as u32;
        let bounds = mesh.chunks.iter().fold(Bounds::EMPTY, |all, chunk| all.join(chunk.bounds));
        let runs = mesh.chunks.iter().map(|chunk| runs_of(mesh, chunk)).collect();
        (*at, GpuMesh { page: page.clone(), chunks, bounds, runs })
    };
    meshes.iter().map(place).collect()
}

fn runs_of(mesh: &ArchivedMesh, chunk: &Chunk) -> [Vec<Bounds>; LEVELS] {
    let position = |index: &u16| {
        mesh.vertices[chunk.first_vertex as usize + usize::from(*index)].position.into()
    };
    chunk.levels.map(|Level { first, count, .. }| {
        if chunk.levels[0].count < LEAST_PARTED_INDICES || count < LEAST_PARTED_INDICES / 4 {
            return Vec::new();
        }
        let indices = &mesh.indices()[first as usize..][..count as usize];
        indices.chunks(RUN_INDICES).map(|run| Bounds::of(run.iter().map(position))).collect()
    })
}
