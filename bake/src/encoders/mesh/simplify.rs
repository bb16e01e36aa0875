//! Makes a chunk's levels of detail. Each level's error is a length, which the game keeps within a
//! pixel. It covers all that is visible: the shape, the normals, the UVs and other attributes.
//!
//! meshopt counts an attribute's error as its change, times its weight, times the width of the
//! patch that changed.

use glam::Vec3;
use meshopt::{SimplifyOptions, SimplifyVertex, VertexDataAdapter};
use schemas::render::{LEVELS, Vertex};

use super::Streams;

/// Each level of detail aims at this fraction of the previous one's triangles.
const LEVEL_SHARE: f32 = 0.4;
/// Fewer than this are not worth simplifying.
const FEWEST_TRIANGLES: usize = 48;
/// A mesh with more vertices than this for each triangle has flat faces. A smooth one has half a vertex.
const FACETED: f32 = 0.9;
/// The weight of normals and vertex colours. At 1, a patch whose normals reverse, or whose colour
/// changes by its whole range, may be one pixel wide.
const SHADING_WEIGHT: f32 = 1.0;
/// A patch is the triangles about one vertex.
const PATCH_TRIANGLES: f32 = 6.0;
/// How far Generated coordinates may stray from a line, as a fraction of the texture space.
const LINEAR_WITHIN: f32 = 1e-4;

/// One scalar attribute, with its value at every vertex.
struct Channel {
    values: Vec<f32>,
    measure: Measure,
}

enum Measure {
    /// A component of a normal, a colour or a mask. `range` counts as the largest change.
    Shading { range: f32 },
    /// A U or a V, with its rate of change along the surface. Its error is how far the texture
    /// slides, however wide the patch.
    Coordinate { gradient: f32 },
}

impl Channel {
    fn weight(&self, patch_width: f32) -> f32 {
        match self.measure {
            Measure::Shading { range } => SHADING_WEIGHT / range,
            Measure::Coordinate { gradient } => 1.0 / (gradient * patch_width),
        }
    }
}

/// Returns each level's indices and error. Border edges are locked, so a chunk meets its
/// neighbours, other materials and other objects without a crack at any level.
pub fn simplify(
    full: Vec<u32>,
    vertices: &[Vertex],
    extras: &[[f32; 4]],
    streams: &Streams<'_>,
) -> Vec<(Vec<u32>, f32)> {
    if full.len() <= 3 * FEWEST_TRIANGLES || streams.displaced {
        return vec![(full, 0.0)];
    }
    let positions = VertexDataAdapter::new(bytemuck::cast_slice(vertices), size_of::<Vertex>(), 0);
    let positions = positions.expect("a whole number of vertices");
    let size = meshopt::simplify_scale(&positions);
    let surface = Surface { indices: &full, vertices, size };
    let area = surface.area();
    let thickness = surface.thickness();
    let channels = channels(&surface, extras, streams);
    let of_vertex = |at: usize| channels.iter().map(move |channel| channel.values[at]);
    let attributes: Vec<f32> = (0..vertices.len()).flat_map(of_vertex).collect();
    // Where faces are flat, every edge is a seam of the normals, and none can go unless seams may.
    let is_faceted = vertices.len() as f32 > FACETED * (full.len() / 3) as f32;
    let (seams, flags) = match is_faceted {
        true => (SimplifyOptions::Permissive, protected(vertices, &channels[3..])),
        false => (SimplifyOptions::None, vec![SimplifyVertex::None; vertices.len()]),
    };

    let mut levels = vec![(full, 0.0)];
    while let Some((last, error)) =
        levels.last().filter(|(last, _)| levels.len() < LEVELS && last.len() > 3 * FEWEST_TRIANGLES)
    {
        let target = (last.len() as f32 * LEVEL_SHARE) as usize;
        let patch_width = (PATCH_TRIANGLES * area / (target / 3) as f32).sqrt();
        // A patch on a twig looks no wider than the twig, however long it is.
        let seen = (thickness / patch_width).min(1.0);
        let weights: Vec<f32> =
            channels.iter().map(|channel| seen * channel.weight(patch_width)).collect();
        let mut strayed = 0.0;
        let fewer = meshopt::simplify_with_attributes_and_locks(
            last,
            &positions,
            &attributes,
            &weights,
            size_of_val(&*weights),
            &flags,
            target,
            0.2,
            SimplifyOptions::LockBorder | seams,
            Some(&mut strayed),
        );
        if fewer.is_empty() || fewer.len() * 5 > last.len() * 4 {
            break;
        }
        levels.push((
            streams.in_drawing_order(fewer, vertices.len()),
            // Successive levels' errors are independent, so they add in quadrature.
            f32::hypot(*error, strayed * size),
        ));
    }
    levels
}

/// Marks the vertices on the seams of `channels`, which must stay seams.
fn protected(vertices: &[Vertex], channels: &[Channel]) -> Vec<SimplifyVertex> {
    let mut first_at = foldhash::HashMap::default();
    let flag = |(at, vertex): (usize, &Vertex)| {
        let first: usize = *first_at.entry(vertex.position.map(f32::to_bits)).or_insert(at);
        match channels.iter().any(|channel| channel.values[at] != channel.values[first]) {
            true => SimplifyVertex::Protect,
            false => SimplifyVertex::None,
        }
    };
    vertices.iter().enumerate().map(flag).collect()
}

/// The normals' three come first.
fn channels(surface: &Surface<'_>, extras: &[[f32; 4]], streams: &Streams<'_>) -> Vec<Channel> {
    let normal = |values| Channel { values, measure: Measure::Shading { range: 2.0 } };
    let mut channels = Vec::from(surface.normals().map(normal));
    if streams.reads_uv {
        for axis in 0..2 {
            let values = surface.vertices.iter().map(|vertex| vertex.uv[axis]).collect();
            channels.extend(coordinate(surface, values));
        }
    }
    for (at, layer) in streams.extras.iter().enumerate() {
        let Some(layer) = layer else { continue };
        for lane in 0..layer.width {
            let own = extras[at..].iter().step_by(streams.extras.len());
            let values: Vec<_> = own.map(|value| value[lane]).collect();
            channels.extend(match layer.width {
                _ if streams.generated == Some(at) && surface.follows_axis(&values, lane) => None,
                _ if streams.generated == Some(at) => coordinate(surface, values),
                2 => coordinate(surface, values),
                _ => paint(values),
            });
        }
    }
    channels
}

/// The channel for a colour or a mask, unless it is zero everywhere.
fn paint(values: Vec<f32>) -> Option<Channel> {
    let range = values.iter().fold(0.0, |largest, value| value.abs().max(largest));
    range.is_normal().then_some(Channel { values, measure: Measure::Shading { range } })
}

/// The channel for a U or a V, unless it is constant.
fn coordinate(surface: &Surface<'_>, mut values: Vec<f32>) -> Option<Channel> {
    let gradient = surface.gradient(&values);
    // Centre the values, or rounding would swamp meshopt's sums of squares.
    let mean = values.iter().sum::<f32>() / values.len() as f32;
    for value in &mut values {
        *value -= mean;
    }
    gradient.is_normal().then_some(Channel { values, measure: Measure::Coordinate { gradient } })
}

struct Surface<'a> {
    indices: &'a [u32],
    vertices: &'a [Vertex],
    /// The length that meshopt scales to 1. The methods here work in the same units.
    size: f32,
}

impl Surface<'_> {
    /// Each triangle's vertices, and its two edges from the first.
    fn triangles(&self) -> impl Iterator<Item = ([u32; 3], Vec3, Vec3)> {
        self.indices.as_chunks::<3>().0.iter().map(|&triangle| {
            let [a, b, c] = triangle.map(|at| Vec3::from(self.vertices[at as usize].position));
            (triangle, (b - a) / self.size, (c - a) / self.size)
        })
    }

    fn area(&self) -> f32 {
        self.triangles().map(|(_, ab, ac)| ab.cross(ac).length() / 2.0).sum()
    }

    /// The normals' X, Y and Z components, each in a list of its own.
    fn normals(&self) -> [Vec<f32>; 3] {
        let along = |axis: usize| {
            self.vertices.iter().map(|vertex| f32::from(vertex.normal[axis]) / 32767.0).collect()
        };
        [0, 1, 2].map(along)
    }

    /// How fast the values change along the surface, on average.
    fn gradient(&self, values: &[f32]) -> f32 {
        let times_area = |(triangle, ab, ac): ([u32; 3], Vec3, Vec3)| {
            let [u, v, w] = triangle.map(|at| values[at as usize]);
            (ac * (v - u) - ab * (w - u)).length() / 2.0
        };
        self.triangles().map(times_area).sum::<f32>() / self.area()
    }

    /// Whether the values are a linear function of the position along an axis, as Generated
    /// coordinates are on a mesh that nothing deforms. They then slide no further than the surface.
    fn follows_axis(&self, values: &[f32], axis: usize) -> bool {
        let pairs = self.vertices.iter().zip(values).map(|(at, value)| (at.position[axis], *value));
        let along = |a: &(f32, f32), b: &(f32, f32)| a.0.total_cmp(&b.0);
        let ends = pairs.clone().min_by(along).zip(pairs.clone().max_by(along));
        ends.is_some_and(|(low, high)| {
            let slope = if high.0 > low.0 { (high.1 - low.1) / (high.0 - low.0) } else { 0.0 };
            { pairs }
                .all(|(at, value)| (low.1 + slope * (at - low.0) - value).abs() < LINEAR_WITHIN)
        })
    }

    /// The diameter of a tube with this surface's mean curvature. A plane's is infinite.
    fn thickness(&self) -> f32 {
        2.0 / Vec3::from(self.normals().map(|values| self.gradient(&values))).length()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CUTS: usize = 16;

    /// The vertices and levels of a flat-shaded cube whose faces are grids, with each point moved by
    /// `shape`.
    fn faceted(shape: fn(Vec3) -> Vec3) -> (Vec<Vertex>, Vec<(Vec<u32>, f32)>) {
        let mut corners = Vec::new();
        for (axis, side, cell) in
            (0..6 * CUTS * CUTS).map(|at| (at % 3, [1.0, -1.0][at / 3 % 2], at / 6))
        {
            let point = |[x, y]: [usize; 2]| {
                let along = |at: usize| 2.0 * at as f32 / CUTS as f32 - 1.0;
                let mut point = [side, side * along(cell % CUTS + x), along(cell / CUTS + y)];
                point.rotate_right(axis);
                shape(Vec3::from(point) + 0.0)
            };
            for triangle in [[[0, 0], [1, 0], [1, 1]], [[0, 0], [1, 1], [0, 1]]] {
                let [a, b, c] = triangle.map(point);
                let normal = (b - a).cross(c - a).normalize();
                corners.extend([a, b, c].map(|it| Vertex::new(it, normal, [0.0; 2])));
            }
        }
        let (count, indices) = meshopt::generate_vertex_remap(&corners, None);
        let mut vertices = vec![corners[0]; count];
        for (corner, at) in corners.iter().zip(&indices) {
            vertices[*at as usize] = *corner;
        }
        let streams = Streams {
            uv: None,
            reads_uv: false,
            tangents: None,
            extras: Vec::new(),
            generated: None,
            displaced: false,
            keeps_order: false,
        };
        let levels = simplify(indices, &vertices, &[], &streams);
        (vertices, levels)
    }

    #[test]
    fn a_flat_shaded_ball_gets_levels_that_stray_about_as_far_as_they_say() {
        let (vertices, levels) = faceted(Vec3::normalize);
        assert!(levels.len() >= 4 && levels[3].0.len() < levels[0].0.len() / 10);
        let deepest = |indices: &[u32]| {
            let position = |at: &u32| Vec3::from(vertices[*at as usize].position);
            let centres = indices.chunks(3).map(|it| it.iter().map(position).sum::<Vec3>() / 3.0);
            centres.map(|centre| 1.0 - centre.length()).fold(0.0, f32::max)
        };
        for (indices, error) in &levels[1..] {
            // meshopt's error is a mean, which a smooth ball's deepest point also passes by half.
            assert!(deepest(indices) <= deepest(&levels[0].0) + 1.5 * error, "{error}");
        }
    }

    #[test]
    fn the_sides_of_a_flat_shaded_box_keep_their_normals() {
        let (vertices, levels) = faceted(|point| point);
        let (coarsest, error) = levels.last().unwrap();
        assert!(coarsest.len() < levels[0].0.len() / 10 && *error < 1e-3);
        for triangle in coarsest.as_chunks::<3>().0 {
            let corners = triangle.map(|at| vertices[at as usize]);
            let [a, b, c] = corners.map(|it| Vec3::from(it.position));
            let face = Vertex::new(a, (b - a).cross(c - a).normalize(), [0.0; 2]);
            assert_eq!(corners.map(|it| it.normal), [face.normal; 3]);
        }
    }
}
