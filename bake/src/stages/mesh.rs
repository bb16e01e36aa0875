//! Builds a mesh for drawing: compact chunks, each welded, ordered for the GPU's caches and
//! simplified into levels of detail.

use foldhash::{HashMap, HashMapExt};
use glam::Vec3;
use meshopt::{SimplifyOptions, VertexDataAdapter};
use rayon::prelude::*;
use schemas::Bounds;
use schemas::hierarchy::{self, Item};
use schemas::render::{Chunk, LEVELS, Level, Mesh, Vertex};

use crate::facts::{Geometry, Layer};

/// Small enough for 16-bit indices, and for a terrain to be culled in pieces.
const CHUNK_TRIANGLES: usize = 8192;
/// Each level of detail aims at this share of the one before.
const LEVEL_SHARE: f32 = 0.3;
/// Fewer than this are not worth simplifying.
const FEWEST_TRIANGLES: usize = 48;
const VERTEX_WORDS: usize = size_of::<Vertex>() / 4;

/// What fills a vertex. A layer that the mesh lacks reads as EEVEE reads it.
pub struct Streams<'a> {
    pub uv: Option<Layer<'a>>,
    pub extras: Vec<Option<Layer<'a>>>,
}

const ABSENT: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

struct Piece {
    vertices: Vec<Vertex>,
    extras: Vec<[f32; 4]>,
    /// Indices, and their error.
    levels: Vec<(Vec<u32>, f32)>,
}

pub fn build(
    geometry: &Geometry<'_>,
    triangles: &[u32],
    streams: &Streams<'_>,
    key: [u8; 32],
) -> Mesh {
    let place = |triangle: &u32| (geometry.points_of(*triangle as usize).iter().sum(), *triangle);
    let mut items: Vec<Item> = triangles.iter().map(place).collect();
    let (mut waiting, mut groups) = (vec![&mut items[..]], Vec::new());
    while let Some(group) = waiting.pop() {
        match group.len() > CHUNK_TRIANGLES {
            true => waiting.extend(<[_; 2]>::from(hierarchy::halve(group, 1))),
            false => groups.push(group),
        }
    }
    let pieces: Vec<Piece> =
        groups.into_par_iter().map(|group| piece(geometry, group, streams)).collect();

    let (mut vertices, mut extras, mut indices, mut chunks) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for piece in pieces {
        let mut levels = [Level::default(); LEVELS];
        for (at, (level, error)) in piece.levels.iter().enumerate() {
            levels[at..].fill(Level {
                first: indices.len() as u32,
                count: level.len() as u32,
                error: *error,
            });
            indices.extend(level.iter().map(|index| *index as u16));
        }
        let bounds = Bounds::of(piece.vertices.iter().map(|vertex| vertex.position.into()));
        chunks.push(Chunk { bounds, first_vertex: vertices.len() as u32, levels });
        vertices.extend(piece.vertices);
        extras.extend(piece.extras);
    }
    Mesh { key, vertices: vertices.into(), extras: extras.into(), indices, chunks: chunks.into() }
}

fn piece(geometry: &Geometry<'_>, group: &mut [Item], streams: &Streams<'_>) -> Piece {
    // Blender's order is kinder to the processor's cache than the one that splitting left.
    group.sort_unstable_by_key(|(_, triangle)| *triangle);
    let read = |layer: Option<Layer<'_>>, corner| {
        let value = layer.map_or(ABSENT, |layer| geometry.read(layer, corner));
        value.map(|part| if part.abs() <= 1e9 { part } else { 0.0 })
    };
    let stride = VERTEX_WORDS + 4 * streams.extras.len();
    let mut words: Vec<u32> = Vec::with_capacity(3 * group.len() * stride);
    for corner in group.iter().flat_map(|(_, triangle)| geometry.triangles[*triangle as usize]) {
        let position = geometry.positions[geometry.corners[corner as usize] as usize];
        let ([x, y, z, _], [u, v, ..]) =
            (geometry.read(geometry.normals, corner), read(streams.uv, corner));
        words.extend(bytemuck::cast::<_, [u32; VERTEX_WORDS]>(Vertex::new(
            position,
            Vec3::new(x, y, z),
            [u, v],
        )));
        words
            .extend(streams.extras.iter().flat_map(|layer| read(*layer, corner)).map(f32::to_bits));
    }
    let (mut known, mut distinct) = (HashMap::with_capacity(group.len()), Vec::<&[u32]>::new());
    let weld = |corner| {
        *known.entry(corner).or_insert_with(|| {
            distinct.push(corner);
            distinct.len() as u32 - 1
        })
    };
    let indices: Vec<u32> = words.chunks_exact(stride).map(weld).collect();

    let mut indices = meshopt::optimize_vertex_cache_fifo(&indices, distinct.len(), 16);
    let order =
        meshopt::optimize_vertex_fetch(&mut indices, &Vec::from_iter(0..distinct.len() as u32));
    let ordered = || order.iter().map(|at| distinct[*at as usize].split_at(VERTEX_WORDS));
    let vertices: Vec<Vertex> =
        ordered().map(|(vertex, _)| bytemuck::cast_slice(vertex)[0]).collect();
    let extras: Vec<[f32; 4]> =
        ordered().flat_map(|(_, extras)| bytemuck::cast_slice(extras)).copied().collect();
    Piece { levels: simplify(indices, &vertices, &extras), vertices, extras }
}

/// Open edges never move, so a chunk meets its neighbours, other materials and other objects
/// without a crack at any level.
fn simplify(full: Vec<u32>, vertices: &[Vertex], extras: &[[f32; 4]]) -> Vec<(Vec<u32>, f32)> {
    let positions = VertexDataAdapter::new(bytemuck::cast_slice(vertices), size_of::<Vertex>(), 0);
    let positions = positions.expect("a whole number of vertices");
    let extra_count = extras.len() / vertices.len();
    let shading = |(at, vertex): (usize, &Vertex)| {
        let normal = vertex.normal.into_iter().take(3).map(|part| f32::from(part) / 32767.0);
        normal.chain(extras[at * extra_count..][..extra_count].as_flattened().iter().copied())
    };
    let attributes: Vec<f32> = vertices.iter().enumerate().flat_map(shading).collect();
    // A change of one in a normal or a colour counts like straying by about one edge's length.
    let weights = vec![(6.0 / full.len() as f32).sqrt(); 3 + 4 * extra_count];
    let (size, unlocked) = (meshopt::simplify_scale(&positions), vec![false; vertices.len()]);

    let mut levels = vec![(full, 0.0)];
    while let Some((last, error)) =
        levels.last().filter(|(last, _)| levels.len() < LEVELS && last.len() > 3 * FEWEST_TRIANGLES)
    {
        let (target, mut strayed) = ((last.len() as f32 * LEVEL_SHARE) as usize, 0.0);
        let (stride, options) = (4 * weights.len(), SimplifyOptions::LockBorder);
        let fewer = meshopt::simplify_with_attributes_and_locks(
            last,
            &positions,
            &attributes,
            &weights,
            stride,
            &unlocked,
            target,
            0.2,
            options,
            Some(&mut strayed),
        );
        if fewer.is_empty() || fewer.len() * 5 > last.len() * 4 {
            break;
        }
        levels.push((
            meshopt::optimize_vertex_cache_fifo(&fewer, vertices.len(), 16),
            error + strayed * size,
        ));
    }
    levels
}
