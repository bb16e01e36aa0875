//! Makes a chunk's levels of detail. Each level's error is a length, which the game holds to a
//! pixel, and it counts all that shows: the shape, the normals, the UVs and the other attributes.
//!
//! meshopt counts an attribute's error as its change, times its weight, times the width of the
//! patch that changed.

use glam::Vec3;
use meshopt::{SimplifyOptions, VertexDataAdapter};
use schemas::render::{LEVELS, Vertex};

use super::mesh::Streams;

/// Each level of detail aims at this share of the one before.
const LEVEL_SHARE: f32 = 0.3;
/// Fewer than this are not worth simplifying.
const FEWEST_TRIANGLES: usize = 48;
/// A patch whose normals turn by a radian may be one pixel wide.
const NORMAL_WEIGHT: f32 = 1.0;
/// And one whose paint goes from none to all, this many times narrower.
const PAINT_WEIGHT: f32 = 2.0;

/// One float of every vertex.
struct Channel {
    values: Vec<f32>,
    weight: f32,
}

/// Indices, and their error. Open edges never move, so a chunk meets its neighbours, other
/// materials and other objects without a crack at any level.
pub fn simplify(
    full: Vec<u32>,
    vertices: &[Vertex],
    extras: &[[f32; 4]],
    streams: &Streams<'_>,
) -> Vec<(Vec<u32>, f32)> {
    if full.len() <= 3 * FEWEST_TRIANGLES {
        return vec![(full, 0.0)];
    }
    let positions = VertexDataAdapter::new(bytemuck::cast_slice(vertices), size_of::<Vertex>(), 0);
    let positions = positions.expect("a whole number of vertices");
    let size = meshopt::simplify_scale(&positions);
    let channels = channels(&Surface { indices: &full, vertices, size }, extras, streams);
    let weights: Vec<f32> = channels.iter().map(|channel| channel.weight).collect();
    let of_vertex = |at: usize| channels.iter().map(move |channel| channel.values[at]);
    let attributes: Vec<f32> = (0..vertices.len()).flat_map(of_vertex).collect();
    let unlocked = vec![false; vertices.len()];

    let mut levels = vec![(full, 0.0)];
    while let Some((last, error)) =
        levels.last().filter(|(last, _)| levels.len() < LEVELS && last.len() > 3 * FEWEST_TRIANGLES)
    {
        let target = (last.len() as f32 * LEVEL_SHARE) as usize;
        let mut strayed = 0.0;
        let fewer = meshopt::simplify_with_attributes_and_locks(
            last,
            &positions,
            &attributes,
            &weights,
            size_of_val(&*weights),
            &unlocked,
            target,
            0.2,
            SimplifyOptions::LockBorder,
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

fn channels(surface: &Surface<'_>, extras: &[[f32; 4]], streams: &Streams<'_>) -> Vec<Channel> {
    let vertices = surface.vertices.iter();
    let mut channels = Vec::new();
    for axis in 0..3 {
        let values = vertices.clone().map(|vertex| f32::from(vertex.normal[axis]) / 32767.0);
        channels.push(Channel { values: values.collect(), weight: NORMAL_WEIGHT });
    }
    if streams.reads_uv {
        for axis in 0..2 {
            channels.push(surface.coordinate(vertices.clone().map(|each| each.uv[axis]).collect()));
        }
    }
    for (at, layer) in streams.extras.iter().enumerate() {
        let Some(layer) = layer else { continue };
        for lane in 0..layer.width {
            let own = extras[at..].iter().step_by(streams.extras.len());
            let values = own.map(|value| value[lane]).collect();
            channels.push(if layer.width == 2 {
                surface.coordinate(values)
            } else {
                paint(values)
            });
        }
    }
    channels.retain(|channel| channel.weight.is_normal());
    channels
}

/// A colour or a mask.
fn paint(values: Vec<f32>) -> Channel {
    let largest = values.iter().fold(0.0, |largest, value| value.abs().max(largest));
    Channel { values, weight: PAINT_WEIGHT / largest }
}

struct Surface<'a> {
    indices: &'a [u32],
    vertices: &'a [Vertex],
    /// What meshopt takes as a length of one.
    size: f32,
}

impl Surface<'_> {
    /// A U or a V, whose error is how far a picture slides over the surface. That counts in full
    /// even on a patch of one triangle.
    fn coordinate(&self, mut values: Vec<f32>) -> Channel {
        let (mut area, mut change) = (0.0, 0.0);
        for triangle in self.indices.as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|at| Vec3::from(self.vertices[at as usize].position));
            let [u, v, w] = triangle.map(|at| values[at as usize]);
            let (ab, ac) = ((b - a) / self.size, (c - a) / self.size);
            area += ab.cross(ac).length() / 2.0;
            // The gradient's length, times the area.
            change += (ac * (v - u) - ab * (w - u)).length() / 2.0;
        }
        let triangle_width = (area / (self.indices.len() / 3) as f32).sqrt();
        // Far from zero, meshopt's sums of squares would be all rounding.
        let mean = values.iter().sum::<f32>() / values.len() as f32;
        values.iter_mut().for_each(|value| *value -= mean);
        Channel { values, weight: area / change / triangle_width }
    }
}
