//! Builds a mesh for drawing: compact chunks, each welded, ordered for the GPU's caches and
//! simplified into levels of detail.

mod simplify;
mod tangent;

use foldhash::{HashMap, HashMapExt};
use glam::Vec3;
use rayon::prelude::*;
use schemas::Bounds;
use schemas::hierarchy::{self, Item};
use schemas::render::{Chunk, LEVELS, Level, Mesh, Vertex};

use crate::facts::{Geometry, Layer};
use simplify::simplify;

/// Small enough for 16-bit indices, and for a terrain to be culled in pieces.
const CHUNK_TRIANGLES: usize = 8192;
const VERTEX_WORDS: usize = size_of::<Vertex>() / 4;

/// The layers that fill a vertex. A layer that the mesh lacks reads as EEVEE reads it.
pub struct Streams<'a> {
    pub uv: Option<Layer<'a>>,
    /// Whether the material reads the UVs. If not, a level of detail may distort them freely.
    pub reads_uv: bool,
    pub tangents: Option<Layer<'a>>,
    pub extras: Vec<Option<Layer<'a>>>,
    /// Which of the extras holds Generated coordinates.
    pub generated: Option<usize>,
    /// Whether the material moves the vertices, so that none can be spared.
    pub displaced: bool,
    /// Whether its faces blend in the order in which they are drawn, which must then be Blender's.
    pub keeps_order: bool,
}

impl Streams<'_> {
    fn in_drawing_order(&self, indices: Vec<u32>, vertex_count: usize) -> Vec<u32> {
        match self.keeps_order {
            true => indices,
            false => meshopt::optimize_vertex_cache_fifo(&indices, vertex_count, 16),
        }
    }
}

const ABSENT: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

struct Piece {
    vertices: Vec<Vertex>,
    extras: Vec<[f32; 4]>,
    /// Each level of detail's indices and error.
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
    let mut waiting = vec![&mut items[..]];
    let mut groups = Vec::new();
    while let Some(group) = waiting.pop() {
        match group.len() > CHUNK_TRIANGLES {
            true if streams.keeps_order => groups.extend(group.chunks_mut(CHUNK_TRIANGLES)),
            true => waiting.extend(<[_; 2]>::from(hierarchy::halve(group, 1))),
            false => groups.push(group),
        }
    }
    let pieces: Vec<Piece> =
        groups.into_par_iter().map(|group| piece(geometry, group, streams)).collect();

    let total = |count: fn(&Piece) -> usize| pieces.iter().map(count).sum();
    let mut vertices = Vec::with_capacity(total(|it| it.vertices.len()));
    let mut extras = Vec::with_capacity(total(|it| it.extras.len()));
    let mut indices =
        Vec::with_capacity(total(|it| it.levels.iter().map(|(all, _)| all.len()).sum()));
    let mut chunks = Vec::new();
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
    // Blender's order has better cache locality than the one that splitting left.
    group.sort_unstable_by_key(|(_, triangle)| *triangle);
    let read = |layer: Option<Layer<'_>>, corner| {
        let value = layer.map_or(ABSENT, |layer| geometry.read(layer, corner));
        value.map(|part| if part.abs() <= schemas::LARGEST { part } else { 0.0 })
    };
    let stride = VERTEX_WORDS + 4 * streams.extras.len();
    let mut words: Vec<u32> = Vec::with_capacity(3 * group.len() * stride);
    for corner in group.iter().flat_map(|(_, triangle)| geometry.triangles[*triangle as usize]) {
        let position = geometry.positions[geometry.corners[corner as usize] as usize];
        let [x, y, z, _] = geometry.read(geometry.normals, corner);
        let [u, v, ..] = read(streams.uv, corner);
        let mut vertex = Vertex::new(position, Vec3::new(x, y, z), [u, v]);
        if streams.tangents.is_some() {
            vertex.normal[3] = tangent::pack(vertex.normal, read(streams.tangents, corner));
        }
        words.extend(bytemuck::cast::<_, [u32; VERTEX_WORDS]>(vertex));
        words
            .extend(streams.extras.iter().flat_map(|layer| read(*layer, corner)).map(f32::to_bits));
    }
    let mut known = HashMap::with_capacity(group.len());
    let mut distinct = Vec::<&[u32]>::new();
    let weld = |corner| {
        *known.entry(corner).or_insert_with(|| {
            distinct.push(corner);
            distinct.len() as u32 - 1
        })
    };
    let indices: Vec<u32> = words.chunks_exact(stride).map(weld).collect();

    let mut indices = streams.in_drawing_order(indices, distinct.len());
    let order =
        meshopt::optimize_vertex_fetch(&mut indices, &Vec::from_iter(0..distinct.len() as u32));
    let ordered = || order.iter().map(|at| distinct[*at as usize].split_at(VERTEX_WORDS));
    let vertices: Vec<Vertex> =
        ordered().map(|(vertex, _)| bytemuck::cast_slice(vertex)[0]).collect();
    let extras: Vec<[f32; 4]> =
        ordered().flat_map(|(_, extras)| bytemuck::cast_slice(extras)).copied().collect();
    Piece { levels: simplify(indices, &vertices, &extras, streams), vertices, extras }
}
