//! Cuts the level into cells, which are small where light changes quickly: near corners, edges
//! and lamps.

use std::f32::consts::SQRT_2;

use glam::{IVec3, Vec3};
use schemas::Bounds;
use schemas::light::{Grid, LATTICE_ORIGIN, Link, Target, UNIT};

use super::cell::{Cell, Fragment};
use crate::Effort;
use crate::meter::{Cancelled, Meter};
use crate::scene::{Face, Ray, Scene};
use crate::sources::Sources;

const MOST_ROOTS: i64 = 4096;
/// A root is at least 2 m across.
const LEAST_ROOT_SHIFT: u32 = 4;
/// The open space that is kept around the level, in metres.
const MARGIN: f32 = 1.0;
/// A cell looks this many of its own sides beyond itself.
const LOOKOUT: f32 = 0.5;
/// The same for surfaces that glow, whose light falls off steeply.
const GLOW_LOOKOUT: f32 = 2.0;
/// A cell that has more triangles than this near it is split without a look at them.
const CROWD: usize = 2048;
/// A face is flat with another if their normals are this near, and it lies within this share of
/// the box that is looked at.
const FLAT_COSINE: f32 = 0.9;
const FLAT_HEIGHT: f32 = 0.08;
/// Seams are looked for among fewer faces than this.
const MOST_AT_SEAM: usize = 256;
/// What a leaf or a pane counts for, beside a wall.
const SHEER_WEIGHT: f32 = 0.125;
/// When there are too few cells to go round, those under a roof are this much finer.
const INDOOR_URGENCY: f32 = 3.0;

pub struct Octree {
    pub grid: Grid,
    /// A leaf links to the "pocket" that has its cell's index.
    pub tree: Vec<Link>,
    pub cells: Vec<Cell>,
}

struct Node {
    cell: Cell,
    first_child: Option<usize>,
    /// The larger, the sooner it is split. At 0 it never is.
    urgency: f32,
}

impl Octree {
    pub fn new(
        scene: &Scene<'_>,
        sources: &Sources,
        effort: &Effort,
        meter: &Meter<'_>,
    ) -> Result<Self, Cancelled> {
        let grid = grid_around(scene.bounds());
        let [across, along, up] = grid.roots.map(|count| count as i32);
        let root = |at: i32| {
            let offset = IVec3::new(at % across, at / across % along, at / (across * along));
            Cell { low: IVec3::from(grid.low) + (offset << grid.shift), shift: grid.shift }
        };
        let mut nodes = Vec::new();
        let mut new: Vec<_> = (0..across * along * up).map(root).collect();
        let roots = new.len();
        let mut threshold = new[0].side();
        loop {
            let share = nodes.len() as f32 / (2 * effort.most_cells) as f32;
            let urgencies = (meter.part(share..share))
                .map(new.len(), |at| urgency(scene, sources, new[at], effort.finest))?;
            let node = |(cell, urgency)| Node { cell, first_child: None, urgency };
            nodes.extend(new.drain(..).zip(urgencies).map(node));
            let leaves = || (0..nodes.len()).filter(|at| nodes[*at].first_child.is_none());
            let most = leaves().map(|at| nodes[at].urgency).fold(0.0, f32::max);
            if most == 0.0 {
                break;
            }
            while threshold > most {
                threshold /= SQRT_2;
            }
            let urgent: Vec<_> = leaves().filter(|at| nodes[*at].urgency >= threshold).collect();
            if leaves().count() + 7 * urgent.len() > effort.most_cells {
                break;
            }
            for at in urgent {
                nodes[at].first_child = Some(nodes.len() + new.len());
                new.extend((0..8).map(|corner| nodes[at].cell.child(corner)));
            }
        }
        let mut octree = Self { grid, tree: Vec::new(), cells: Vec::new() };
        octree.add(&nodes, 0..roots);
        Ok(octree)
    }

    /// Lays siblings out depth first, so that cells which are near each other are so in memory.
    fn add(&mut self, nodes: &[Node], siblings: std::ops::Range<usize>) -> usize {
        let first = self.tree.len();
        self.tree.resize(first + siblings.len(), Link::to(Target::Pocket(0)));
        for (at, node) in nodes[siblings].iter().enumerate() {
            self.tree[first + at] = Link::to(match node.first_child {
                Some(child) => Target::Branch(self.add(nodes, child..child + 8)),
                None => {
                    self.cells.push(node.cell);
                    Target::Pocket(self.cells.len() - 1)
                }
            });
        }
        first
    }

    /// The index of the cell that holds a point, and the point's place in it.
    pub fn find(&self, point: Vec3) -> (usize, Vec3) {
        let (link, place) = self.grid.find(&self.tree, point);
        (link.pocket(&[], place), place)
    }
}

fn grid_around(bounds: Bounds) -> Grid {
    let bounds = if bounds.is_empty() { Bounds::of([Vec3::ZERO]) } else { bounds };
    let limit = Vec3::splat(2.0 * schemas::world::MAX_DISTANCE);
    let [low, high] = [bounds.low() - MARGIN, bounds.high() + MARGIN]
        .map(|point| ((point.clamp(-limit, limit) - LATTICE_ORIGIN) / UNIT).floor().as_ivec3());
    let grids = (LEAST_ROOT_SHIFT..).map(|shift| {
        let roots = ((high >> shift) - (low >> shift) + 1).as_uvec3();
        Grid { low: (low >> shift << shift).into(), roots: roots.into(), shift }
    });
    let count = |grid: &Grid| grid.roots.into_iter().map(i64::from).product::<i64>();
    { grids }.find(|grid| count(grid) <= MOST_ROOTS).expect("two roots span any axis")
}

/// In metres: about the size of the detail that the cell is too large for. `finest` is the least
/// that is worth a split.
fn urgency(scene: &Scene<'_>, sources: &Sources, cell: Cell, finest: f32) -> f32 {
    let side = cell.side();
    let around = cell.bounds().grown(LOOKOUT * side);
    if 2.0 * side < finest {
        return 0.0;
    }
    let gain = if sources.glows_in(around) { 2.0 } else { 1.0 };
    if gain * side < finest {
        return 0.0;
    }
    let wide = cell.bounds().grown(GLOW_LOOKOUT * side);
    let detail = match scene.count_in(around, CROWD) {
        0 => 0.0,
        CROWD => side,
        _ if sources.has_lamp_in(around) => side,
        _ if sources.glows_in(wide) => relief(scene, wide).sqrt().min(side),
        _ => relief(scene, around).sqrt().min(side),
    };
    if gain * detail < finest {
        return 0.0;
    }
    let overhead = scene.sight(&Ray::endless(around.centre(), Vec3::Z));
    let is_indoors = overhead.is_some_and(|(.., spot)| !spot.is_back && scene.is_solid(spot));
    gain * detail * if is_indoors { INDOOR_URGENCY } else { 1.0 }
}

/// The area in a cube, in square metres, that is not flat with its largest face.
fn relief(scene: &Scene<'_>, cube: Bounds) -> f32 {
    let faces = scene.faces_in(cube, CROWD);
    let fragments: Vec<_> = faces.iter().filter_map(|face| Fragment::within(face, cube)).collect();
    let weight = |it: &Fragment<'_>| it.area * if it.face.is_wall { 1.0 } else { SHEER_WEIGHT };
    let Some(largest) = fragments.iter().max_by(|a, b| weight(a).total_cmp(&weight(b))) else {
        return 0.0;
    };
    let plane = largest.plane();
    let is_flat = |fragment: &Fragment<'_>| {
        let cosine = fragment.face.normal.dot(largest.face.normal);
        let height = crate::polygon::height(plane, fragment.centroid);
        // The far side of a slab shades nothing, however thick the slab is.
        let is_far_side = cosine < -FLAT_COSINE && height < 0.0;
        is_far_side || cosine.abs() > FLAT_COSINE && height.abs() < FLAT_HEIGHT
    };
    // Where two pieces of a kit meet, each hides the other's face.
    let is_seam = |fragment: &Fragment<'_>| {
        let middle = cube.low() + fragment.centroid * cube.size();
        let hides =
            |face: &Face| face.normal.dot(fragment.face.normal) < -0.999 && face.holds(middle);
        faces.len() < MOST_AT_SEAM && faces.iter().any(hides)
    };
    let uneven: f32 = fragments.iter().filter(|it| !is_flat(it) && !is_seam(it)).map(weight).sum();
    uneven * cube.size().x.powi(2)
}
