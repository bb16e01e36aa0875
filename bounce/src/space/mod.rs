//! The level's open space, as the pockets that [`schemas::light`] describes.
//!
//! Two regions are joined if a ray gets from the one to the other. The regions of a cell that are
//! joined within it make one pocket.

mod cell;
mod detail;
mod division;
mod octree;

pub use cell::{Cell, Fragment, corner_weights};
use division::{Division, Region};
use glam::Vec3;
use octree::Octree;
use schemas::light::{Grid, Link, Split, Target};

use crate::Effort;
use crate::graph::{Lists, components};
use crate::meter::{Cancelled, Meter};
use crate::scene::{Ray, Scene, Spot};
use crate::sources::Sources;

/// The pocket of all that lies inside walls. It has no light.
pub const SOLID: usize = 0;
/// An enclosed space whose volume is less than its walls' area times this, in metres, is no room.
const THINNEST_ROOM: f32 = 0.25;
/// Nor is one of less than this, in cubic metres.
const SMALLEST_ROOM: f32 = 0.01;
/// How many anchors a point tries to see.
const MOST_ANCHORS: usize = 5;

#[derive(Clone, Copy, Default)]
pub struct Pocket {
    pub cell: Cell,
    /// A point in its largest region.
    pub anchor: Vec3,
    /// In cubic metres.
    pub volume: f32,
    /// Whether its cell's planes are just where the walls are.
    pub is_exact: bool,
    /// Whether they are at least near.
    pub is_complete: bool,
    /// How far up there is the back of a wall, as there is underground or inside a rock.
    pub cover: Option<f32>,
}

pub struct Space {
    pub grid: Grid,
    pub tree: Vec<Link>,
    pub splits: Vec<Split>,
    pub pockets: Vec<Pocket>,
    /// The pockets that each opens into.
    pub neighbours: Lists<u32>,
}

/// How each cell was divided, for placing points in its pockets.
pub struct Survey {
    octree: Octree,
    divisions: Vec<Division>,
    /// The number of each cell's first region, and last the number of regions.
    first_regions: Vec<usize>,
    /// By region.
    pockets: Vec<u32>,
}

impl Space {
    pub fn new(
        scene: &Scene<'_>,
        sources: &Sources,
        effort: &Effort,
        meter: &Meter<'_>,
    ) -> Result<(Self, Survey), Cancelled> {
        let octree = Octree::new(scene, sources, effort, &meter.part(0.0..0.3))?;
        let divide = |at: usize| Division::new(scene, octree.cells[at]);
        let divisions = meter.part(0.3..0.6).map(octree.cells.len(), divide)?;
        let mut first_regions = vec![0];
        for division in &divisions {
            first_regions.push(first_regions[first_regions.len() - 1] + division.regions.len());
        }
        let mut survey = Survey { octree, divisions, first_regions, pockets: Vec::new() };
        let joints =
            meter.part(0.6..0.9).map(survey.cells().len(), |at| survey.joints(scene, at))?;
        let mut pockets = survey.find_pockets(&joints);
        meter.part(0.9..1.0).update(&mut pockets, |_, pocket| {
            let overhead = scene.sight(&Ray::endless(pocket.anchor, Vec3::Z));
            let is_back = |(.., spot): &(f32, Vec3, Spot)| spot.is_back && scene.is_solid(*spot);
            pocket.cover = overhead.filter(is_back).map(|(distance, ..)| distance);
        })?;

        let mut neighbours = vec![Vec::new(); pockets.len()];
        for &(a, b) in joints.iter().flatten() {
            let [a, b] = [a, b].map(|region| survey.pockets[region as usize]);
            let is_open = a != b && a as usize != SOLID && b as usize != SOLID;
            if is_open && !neighbours[a as usize].contains(&b) {
                neighbours[a as usize].push(b);
                neighbours[b as usize].push(a);
            }
        }
        let mut splits = Vec::new();
        let link = |link: &Link| match link.target() {
            Target::Pocket(cell) => survey
                .pruned(cell, survey.divisions[cell].root, &mut splits)
                .unwrap_or(Link::to(Target::Pocket(SOLID))),
            _ => *link,
        };
        let tree = survey.octree.tree.iter().map(link).collect();
        let neighbours = neighbours.into_iter().collect();
        Ok((Self { grid: survey.octree.grid, tree, splits, pockets, neighbours }, survey))
    }

    /// The pocket that holds a point, and the point's place in its cell.
    #[inline]
    pub fn find(&self, point: Vec3) -> (usize, Vec3) {
        let (link, place) = self.grid.find(&self.tree, point);
        (link.pocket(&self.splits, place), place)
    }
}

impl Survey {
    pub fn cells(&self) -> &[Cell] {
        &self.octree.cells
    }

    /// Whether its planes are just where its walls are.
    pub fn is_exact(&self, cell: usize) -> bool {
        self.divisions[cell].is_exact
    }

    /// The pocket of each of a cell's regions.
    pub fn pockets_in(&self, cell: usize) -> &[u32] {
        &self.pockets[self.first_regions[cell]..self.first_regions[cell + 1]]
    }

    /// The pocket that a point of a cell is truly in, or [`SOLID`].
    pub fn pocket_of(&self, scene: &Scene<'_>, cell: usize, point: Vec3) -> usize {
        let division = &self.divisions[cell];
        let likely = division.region_at(self.cells()[cell].place(point));
        let others = (0..division.regions.len()).filter(|region| *region != likely);
        let sees = |region: &usize| {
            division.is_exact || scene.is_open(point, division.regions[*region].anchor)
        };
        let region = [likely].into_iter().chain(others).take(MOST_ANCHORS).find(sees);
        region.map_or(SOLID, |region| self.pockets_in(cell)[region] as usize)
    }

    /// The pairs of regions that are joined, of which the first is in this cell.
    fn joints(&self, scene: &Scene<'_>, cell: usize) -> Vec<(u32, u32)> {
        let mut joints = Vec::new();
        let own = &self.divisions[cell];
        for (region, from) in own.regions.iter().zip(self.first_regions[cell]..) {
            for &exit in &region.exits {
                let (next, place) = self.octree.find(exit);
                let other = &self.divisions[next];
                let at = other.region_at(place);
                let joint = (from as u32, (self.first_regions[next] + at) as u32);
                if joint.0 == joint.1 || joints.contains(&joint) {
                    continue;
                }
                let [start, end] = [region.anchor, other.regions[at].anchor];
                if !own.has_walls && !other.has_walls
                    || scene.is_open(start, exit) && scene.is_open(exit, end)
                    || !(own.is_exact && other.is_exact) && scene.is_open(start, end)
                {
                    joints.push(joint);
                }
            }
        }
        joints
    }

    fn regions(&self) -> impl Iterator<Item = &Region> {
        self.divisions.iter().flat_map(|division| &division.regions)
    }

    /// For each region, whether it is the inside of a wall or a prop. A room whose faces point
    /// outward is told from those by its size.
    fn find_solid(&self, joints: &[Vec<(u32, u32)>]) -> Vec<bool> {
        let pairs = joints.iter().flatten().map(|&(a, b)| (a as usize, b as usize));
        let (spaces, count) = components(self.regions().count(), pairs);
        let mut sums = vec![Vec3::ZERO; count];
        for (region, space) in self.regions().zip(&spaces) {
            sums[*space as usize] += Vec3::new(region.volume, region.walls[0], region.walls[1]);
        }
        let is_solid = |space: u32| {
            let [volume, fronts, backs] = sums[space as usize].to_array();
            volume < SMALLEST_ROOM
                || backs > 0.4 * fronts && volume < THINNEST_ROOM * (fronts + backs)
        };
        spaces.into_iter().map(is_solid).collect()
    }

    /// Notes each region's pocket, and returns the pockets.
    fn find_pockets(&mut self, joints: &[Vec<(u32, u32)>]) -> Vec<Pocket> {
        let is_solid = self.find_solid(joints);
        let mut pockets = vec![Pocket::default()];
        for (cell, division) in self.divisions.iter().enumerate() {
            let own = self.first_regions[cell]..self.first_regions[cell + 1];
            let inner = joints[cell].iter().filter(|(_, to)| own.contains(&(*to as usize)));
            let inner = inner.map(|&(a, b)| (a as usize - own.start, b as usize - own.start));
            let (groups, count) = components(own.len(), inner);
            // In a thicket every anchor may be shut in. It is not black for that.
            let is_thicket = !division.is_complete && !is_solid[own.clone()].contains(&false);
            let mut found = vec![(SOLID, 0.0); count];
            for ((region, group), is_solid) in
                division.regions.iter().zip(groups).zip(&is_solid[own])
            {
                let (pocket, largest) = &mut found[group as usize];
                if *pocket == SOLID && (is_thicket || !is_solid) {
                    *pocket = pockets.len();
                    let Division { is_exact, is_complete, .. } = *division;
                    let cell = self.octree.cells[cell];
                    pockets.push(Pocket {
                        cell,
                        is_exact,
                        is_complete,
                        anchor: region.anchor,
                        ..Pocket::default()
                    });
                }
                if *pocket != SOLID {
                    pockets[*pocket].volume += region.volume;
                    if region.volume > *largest {
                        *largest = region.volume;
                        pockets[*pocket].anchor = region.anchor;
                    }
                }
                self.pockets.push(*pocket as u32);
            }
        }
        pockets
    }

    /// A cell's tree, less the splits that part no two pockets. `None` if all of it is solid.
    fn pruned(&self, cell: usize, link: Link, splits: &mut Vec<Split>) -> Option<Link> {
        match link.target() {
            Target::Split(at) => {
                let split = self.divisions[cell].splits[at];
                match split.sides.map(|side| self.pruned(cell, side, splits)) {
                    [Some(behind), Some(before)] if behind != before => {
                        splits.push(Split { sides: [behind, before], ..split });
                        Some(Link::to(Target::Split(splits.len() - 1)))
                    }
                    [behind, before] => behind.or(before),
                }
            }
            target => {
                let region = target.index();
                let pocket = self.pockets_in(cell)[region] as usize;
                (pocket != SOLID).then_some(Link::to(Target::Pocket(pocket)))
            }
        }
    }
}
