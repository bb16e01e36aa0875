//! A coarse depth buffer that is drawn on the CPU, with a bit of coverage for each pixel.
//!
//! It follows Hasselgren, Andersson and Akenine-Möller, "Masked Software Occlusion Culling" (2016). Depth
//! is kept as nearness, the reciprocal of the distance ahead, which is linear on the screen.

use glam::{Vec2, Vec3};

/// A tile's width and height, in pixels.
const WIDTH: i32 = 32;
const ROWS: usize = 8;
/// A box is hidden only if it is at least this much further away than what covers it.
const MARGIN: f32 = 1.01;
const MUCH_NEARER: f32 = 2.0;

/// The pixels of a tile that are covered so far, and the least nearness among them.
#[derive(Clone, Copy, Default)]
struct Layer {
    mask: [u32; ROWS],
    nearness: f32,
}

#[derive(Default)]
pub struct DepthBuffer {
    /// In tiles.
    columns: usize,
    rows: usize,
    /// By tile: all of its pixels are covered by something at least so near.
    nearness: Vec<f32>,
    layers: Vec<Layer>,
    /// How many tiles have been drawn into, which is what drawing costs.
    pub work: usize,
}

/// The pixels from `x` on or before it, where `x` is linear in the row.
#[derive(Clone, Copy)]
struct Edge {
    slope: f32,
    start: f32,
    is_left: bool,
}

impl Edge {
    /// `line` is positive inside. Its negation gives the very same `x`, so neighbours leave no crack.
    fn new(line: Vec3) -> Self {
        let least = 1e-9 * line.y.abs().max(line.z.abs()).max(1e-20);
        let across = match line.x.abs() < least {
            true => least.copysign(if line.y == 0.0 { line.z } else { line.y }),
            false => line.x,
        };
        Self { slope: -line.y / across, start: -line.z / across, is_left: across > 0.0 }
    }
}

impl DepthBuffer {
    /// Empties it, and returns its size, which is `size` in whole tiles.
    pub fn clear(&mut self, size: Vec2) -> Vec2 {
        self.columns = (size.x / WIDTH as f32).ceil().max(1.0) as usize;
        self.rows = (size.y / ROWS as f32).ceil().max(1.0) as usize;
        self.nearness.clear();
        self.nearness.resize(self.columns * self.rows, 0.0);
        self.layers.clear();
        self.layers.resize(self.columns * self.rows, Layer::default());
        self.work = 0;
        self.size()
    }

    fn size(&self) -> Vec2 {
        Vec2::new(self.columns as f32 * WIDTH as f32, (self.rows * ROWS) as f32)
    }

    /// How far ahead anything can be seen, if every pixel is covered.
    pub fn farthest(&self) -> Option<f32> {
        let least = self.nearness.iter().copied().reduce(f32::min)?;
        (least > 0.0).then(|| MARGIN / least)
    }

    /// Each corner is its pixel times its distance ahead, and that distance. What is nearer than `near`
    /// is left out. `side` is 1 or -1 to draw only one winding, or else 0.
    pub fn draw(&mut self, corners: [Vec3; 3], near: f32, side: f32) {
        let [a, b, c] = corners;
        let Some([columns, rows]) = self.tiles_of(&corners, near) else { return };
        // Rasterised in homogeneous coordinates (Olano and Greer, 1997), so nothing needs clipping.
        let lines = [b.cross(c), c.cross(a), a.cross(b)];
        let volume = a.dot(lines[0]);
        // Seen edge on, it covers nothing, and its depth is mostly rounding.
        let is_edge_on = volume.abs() <= 1e-4 * (a * lines[0]).abs().element_sum();
        if is_edge_on || !volume.is_normal() || volume * side < 0.0 {
            return;
        }
        let plane = (b - a).cross(c - a) / volume;
        let [ab, bc, ca] = lines.map(|line| Edge::new(line * volume.signum()));
        let edges = [ab, bc, ca, Edge::new(Vec3::Z / near - plane)];
        let least = 1.0 / a.z.max(b.z).max(c.z);
        let lowest = Vec2::new(WIDTH as f32, ROWS as f32) * plane.truncate();
        let lowest = plane.z + lowest.min(Vec2::ZERO).element_sum();
        for row in rows {
            let top = (row * ROWS) as f32;
            let nearness_at = |column: usize| {
                (lowest + plane.x * (column as i32 * WIDTH) as f32 + plane.y * top).max(least)
            };
            let [starts, ends] = self.spans(&edges, top);
            let least_and_most = |all: [i32; ROWS]| {
                all.into_iter()
                    .fold([i32::MAX, 0], |[least, most], it| [least.min(it), most.max(it)])
            };
            let ([first, inner_start], [inner_end, last]) =
                (least_and_most(starts), least_and_most(ends));
            let touched = columns.start.max((first / WIDTH) as usize)
                ..columns.end.min(((last + WIDTH - 1) / WIDTH) as usize);
            self.work += 4 + touched.len();
            for column in touched {
                let tile = row * self.columns + column;
                let nearness = nearness_at(column);
                let left = column as i32 * WIDTH;
                if nearness <= self.nearness[tile] {
                    continue;
                } else if inner_start <= left && left + WIDTH <= inner_end {
                    self.nearness[tile] = nearness;
                } else {
                    let before = |x: i32| ((1u64 << (x - left).clamp(0, WIDTH)) - 1) as u32;
                    self.merge(
                        tile,
                        std::array::from_fn(|at| before(ends[at]) & !before(starts[at])),
                        nearness,
                    );
                }
            }
        }
    }

    /// The first pixel that is covered in each row from `top` on, and the first after that which is not.
    #[inline]
    fn spans(&self, edges: &[Edge; 4], top: f32) -> [[i32; ROWS]; 2] {
        let width = self.size().x;
        let mut starts = [0.0f32; ROWS];
        let mut ends = [width; ROWS];
        for edge in edges {
            let x = |row: usize| edge.slope * (top + row as f32 + 0.5) + edge.start;
            for row in 0..ROWS {
                match edge.is_left {
                    true if x(row) > starts[row] => starts[row] = x(row),
                    false if x(row) < ends[row] => ends[row] = x(row),
                    _ => {}
                }
            }
        }
        let mut pixels = [[0; ROWS]; 2];
        for row in 0..ROWS {
            // An empty row must not widen the range of tiles.
            let is_empty = starts[row] >= ends[row];
            pixels[0][row] = if is_empty { width as i32 } else { (starts[row] + 0.5) as i32 };
            pixels[1][row] = if is_empty { 0 } else { (ends[row] + 0.5) as i32 };
        }
        pixels
    }

    #[inline]
    fn merge(&mut self, tile: usize, mask: [u32; ROWS], nearness: f32) {
        let layer = &mut self.layers[tile];
        if mask == [0; ROWS] {
            return;
        }
        // A layer that is no nearer than the whole tile, as an empty one is, adds nothing. One that is
        // far behind, as a floor at the horizon is, would only make this count as far too.
        if layer.nearness <= self.nearness[tile] || layer.nearness * MUCH_NEARER < nearness {
            *layer = Layer { mask, nearness };
        } else {
            layer.nearness = layer.nearness.min(nearness);
            layer.mask = std::array::from_fn(|at| layer.mask[at] | mask[at]);
        }
        if layer.mask == [u32::MAX; ROWS] {
            self.nearness[tile] = layer.nearness;
        }
    }

    /// Whether the point is on the screen, and its tile has nothing before it.
    #[inline]
    pub fn shows(&self, point: Vec3) -> bool {
        let nearness = point.z.recip();
        let tile = point.truncate() * nearness / Vec2::new(WIDTH as f32, ROWS as f32);
        let column = tile.x as usize;
        let row = tile.y as usize;
        point.min_element() > 0.0
            && column < self.columns
            && row < self.rows
            && self.nearness[row * self.columns + column] <= nearness
    }

    /// Whether nothing within the hull of those points can be seen.
    #[inline]
    pub fn hides(&self, points: &[Vec3], near: f32) -> bool {
        let nearest = points.iter().fold(f32::INFINITY, |least, point| least.min(point.z));
        if nearest <= near {
            return false;
        }
        let Some([columns, mut rows]) = self.tiles_of(points, near) else { return true };
        let nearness = MARGIN / nearest;
        rows.all(|row| {
            self.nearness[row * self.columns..][columns.clone()].iter().all(|it| *it > nearness)
        })
    }

    /// The columns and the rows of tiles that hold the hull of those points, and a pixel more.
    #[inline]
    fn tiles_of(&self, points: &[Vec3], near: f32) -> Option<[std::ops::Range<usize>; 2]> {
        let size = self.size();
        let mut low = Vec2::INFINITY;
        let mut high = Vec2::NEG_INFINITY;
        if points.iter().all(|point| point.z > near) {
            for point in points {
                let pixel = point.truncate() * point.z.recip();
                (low, high) = (low.min(pixel), high.max(pixel));
            }
        } else {
            let is_beside = |axis: usize| {
                points.iter().all(|it| it[axis] < 0.0)
                    || points.iter().all(|it| it[axis] > size[axis] * it.z)
            };
            if is_beside(0) || is_beside(1) || points.iter().all(|point| point.z <= near) {
                return None;
            }
            low = Vec2::ZERO;
            high = size;
        }
        let low = (low - 1.0).max(Vec2::ZERO);
        let high = (high + 1.0).min(size - 0.5);
        let tile = Vec2::new(WIDTH as f32, ROWS as f32);
        let first = low / tile;
        let last = high / tile;
        let ranges = [0, 1].map(|axis| first[axis] as usize..last[axis] as usize + 1);
        low.cmple(high).all().then_some(ranges)
    }
}
