//! Finds the links of each piece of ground once a player may get there. Most small pieces, such as the
//! tops of trees and posts, are never needed.

use foldhash::{HashMap, HashSet};
use glam::{IVec2, Vec3};
use rayon::prelude::*;
use schemas::navigation::{Link, Ways, tile_of};
use simulation::nav::regions;

use super::local::{self, Job, PieceLinks};
use crate::trial::Trial;
use crate::{Cancelled, Watch};

/// A region of this area gets its links even if no route leads to it, in square metres. A player may
/// be put there, and the search for a way in needs them.
const LARGE: f32 = 4.0;
/// How many tiles each way from a flaw are searched thoroughly.
const DOUBTED: i32 = 4;

pub struct Explorer<'a> {
    trial: Trial<'a>,
    /// From the last build.
    known: HashMap<Job, PieceLinks>,
    /// What is still to do, each with its piece's region.
    left: Vec<(Job, u32)>,
    /// The tiles that are searched thoroughly.
    doubted: HashSet<IVec2>,
    pub done: Vec<PieceLinks>,
}

impl<'a> Explorer<'a> {
    pub fn new(trial: Trial<'a>, known: Vec<PieceLinks>) -> Self {
        let left =
            trial.assembly.tiles.iter().flat_map(|tile| jobs_of(trial, tile.at, false)).collect();
        let known = known.into_iter().map(|each| (each.job, each)).collect();
        Self { trial, known, left, doubted: HashSet::default(), done: Vec::new() }
    }

    /// Has the tiles round a place searched thoroughly. Returns whether any had not been.
    pub fn doubt(&mut self, place: Vec3) -> bool {
        let before = self.left.len();
        let around = -DOUBTED..=DOUBTED;
        let offsets = around.clone().flat_map(|x| around.clone().map(move |y| IVec2::new(x, y)));
        for tile in offsets.map(|offset| tile_of(place.truncate()) + offset) {
            if self.doubted.insert(tile) {
                self.left.extend(jobs_of(self.trial, tile, true));
            }
        }
        self.left.len() > before
    }

    /// Adds the links of all the ground that `ways` lead to, and of all that those lead to.
    pub fn explore(&mut self, ways: &mut Ways, watch: Watch<'_>) -> Result<(), Cancelled> {
        let assembly = self.trial.assembly;
        let regions = regions(assembly.view(), &Ways::default());
        let mut is_wanted = Vec::from_iter(regions.iter().map(|region| region.area >= LARGE));
        let approaches =
            ways.goals.iter().flat_map(|goal| &goal.approaches).map(|each| each.polygon);
        let ends = |links: &[Link]| Vec::from_iter(links.iter().filter_map(|link| link.to));
        let mut waiting =
            Vec::from_iter(approaches.chain(ends(&ways.links)).map(|it| assembly.region_of(it)));
        waiting.extend(regions.iter().filter(|it| it.area >= LARGE).flat_map(|it| &it.neighbours));
        loop {
            while let Some(region) = waiting.pop() {
                if !std::mem::replace(&mut is_wanted[region as usize], true) {
                    waiting.extend(&regions[region as usize].neighbours);
                }
            }
            let batch =
                Vec::from_iter(self.left.extract_if(.., |(_, region)| is_wanted[*region as usize]));
            if batch.is_empty() {
                return Ok(());
            }
            let batch =
                Vec::from_iter(batch.into_iter().map(|(job, _)| (job, self.known.remove(&job))));
            let found = batch.into_par_iter().with_max_len(1).map(|(job, known)| match known {
                Some(links) if links.hold_in(assembly) => Ok(links),
                _ if watch(0.5) => Ok(local::find(self.trial, job)),
                _ => Err(Cancelled),
            });
            let found: Vec<_> = found.collect::<Result<_, _>>()?;
            let first = ways.links.len();
            // A thorough search finds much of what the quick one did.
            let ends_of = |link: &Link| (link.from, link.to, link.start.map(f32::to_bits));
            let mut had = HashSet::from_iter(ways.links.iter().map(ends_of));
            let placed = found.iter().flat_map(|links| links.placed(assembly));
            ways.links.extend(placed.filter(|link| had.insert(ends_of(link))));
            waiting.extend(ends(&ways.links[first..]).into_iter().map(|it| assembly.region_of(it)));
            self.done.extend(found);
        }
    }
}

fn jobs_of(Trial { assembly, .. }: Trial<'_>, tile: IVec2, is_thorough: bool) -> Vec<(Job, u32)> {
    let pieces = assembly.rims_of(tile).map(|rim| (rim.piece, assembly.region_of(rim.polygon)));
    let job = |(piece, region)| (Job { tile: tile.into(), piece, is_thorough }, region);
    std::collections::BTreeSet::from_iter(pieces).into_iter().map(job).collect()
}
