//! Cuts the level into cells, which are small where light changes quickly: near corners, edges
//! and lamps.

use std::f32::consts::SQRT_2;

use glam::{IVec3, Vec3};
use schemas::Bounds;
use schemas::light::{Grid, LATTICE_ORIGIN, Link, Target, UNIT};

use super::cell::Cell;
use super::detail::urgency;
use crate::Effort;
use crate::meter::{Cancelled, Meter};
use crate::scene::Scene;
use crate::sources::Sources;

const MOST_ROOTS: i64 = 4096;
/// A root is at least 2 m across.
const LEAST_ROOT_SHIFT: u32 = 4;
/// The open space that is kept around the level, in metres.
const MARGIN: f32 = 1.0;
/// A small level gets at most one in this many of the cells that a large one may have.
const SMALL_LEVEL: usize = 4;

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
    urgency: Option<f32>,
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
        let mut nodes: Vec<_> = (0..across * along * up).map(root).map(Node::new).collect();
        let roots = nodes.len();
        let Effort { finest, most_cells, .. } = *effort;
        refine(&mut nodes, most_cells, &meter.part(0.0..0.9), |it| {
            urgency(scene, sources, it, finest)
        })?;
        // A small level has cells to spare for finer detail.
        let most_cells = most_cells / SMALL_LEVEL;
        if 2 * nodes.len() < most_cells {
            let finer = |cell| urgency(scene, sources, cell, finest / 2.0);
            refine(&mut nodes, most_cells, &meter.part(0.9..1.0), finer)?;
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

impl Node {
    fn new(cell: Cell) -> Self {
        Self { cell, first_child: None, urgency: None }
    }
}

/// Splits the most urgent leaves, round by round, until none is left or there are `most_cells`.
fn refine(
    nodes: &mut Vec<Node>,
    most_cells: usize,
    meter: &Meter<'_>,
    urgency: impl Fn(Cell) -> f32 + Sync,
) -> Result<(), Cancelled> {
    nodes.iter_mut().for_each(|node| node.urgency = None);
    let mut threshold = nodes[0].cell.side();
    loop {
        let share = (nodes.len() as f32 / most_cells as f32).min(1.0);
        meter.part(share..share).update(nodes, |_, node| {
            if node.first_child.is_none() && node.cell.shift > 0 {
                node.urgency.get_or_insert_with(|| urgency(node.cell));
            }
        })?;
        let leaves: Vec<_> =
            (0..nodes.len()).filter(|at| nodes[*at].first_child.is_none()).collect();
        let most = leaves.iter().filter_map(|at| nodes[*at].urgency).fold(0.0, f32::max);
        if most == 0.0 {
            return Ok(());
        }
        while threshold > most {
            threshold /= SQRT_2;
        }
        let urgency_of = |at: usize| nodes[at].urgency.unwrap_or(0.0);
        let mut urgent: Vec<_> = leaves.iter().filter(|at| urgency_of(**at) >= threshold).collect();
        urgent.sort_by(|a, b| urgency_of(**b).total_cmp(&urgency_of(**a)));
        urgent.truncate(most_cells.saturating_sub(leaves.len()) / 7);
        if urgent.is_empty() {
            return Ok(());
        }
        for &at in urgent {
            let cell = nodes[at].cell;
            nodes[at].first_child = Some(nodes.len());
            nodes.extend((0..8).map(|corner| Node::new(cell.child(corner))));
        }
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
