//! The links that start at the rims of one piece of a tile's ground: drops, jumps, banks and squeezes.

use foldhash::{HashMap, HashSet};
use glam::{IVec2, Vec2, Vec3};
use rkyv::{Archive, Deserialize, Serialize};
use schemas::Bounds;
use schemas::navigation::{Gate, Link, Move, Polygon, tile_of};
use schemas::sets::components;

use super::{jumps, squeezes};
use crate::assembly::{Assembly, Rim, alike_neighbours};
use crate::level::neighbourhood;
use crate::tile::Key;
use crate::trial::{Outcome, Trial, attempt};
use crate::wedges::{self, Wedge};

/// A drop is tried in each square of this side, in metres, and in a thorough search twice as often.
const DROP_SPACING: f32 = 4.0;
/// How many places of such a square are tried, until one leads down.
const DROP_TRIES: u32 = 3;
/// How far from the start of a link a bot may stand, in metres.
const LEEWAY: f32 = 0.05;
/// What a jump that may fail is charged, in seconds.
const RISK: f32 = 20.0;
/// A patch with less area than this is a sill, a rail or a rock, in square metres.
const SMALL: f32 = 3.0;
/// To and from those, a quick search tries no jump of more effort than this.
const HOP: f32 = 2.5;
/// And from one, no more drops than this, nor jumps to more patches.
const FROM_SMALL: usize = 2;
/// A drop within one patch is kept if it is this deep, in metres.
const SHORT_CUT: f32 = 1.0;
/// A drop that is this deep is also tried as a leap, since no rim of the ground below may be near.
const LEAP_FROM: f32 = 2.0;
/// How many jumps from one patch to another are tried, and twice as many in a thorough search.
const TRIES: usize = 2;
/// And how many more are looked along.
const LOOKS: usize = 40;
/// A quick search tries no link to or from a place with more triangles round a player than this.
const DENSE: usize = 1000;

/// One search for links.
#[derive(Archive, Serialize, Deserialize, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Job {
    pub tile: [i32; 2],
    pub piece: u32,
    /// A quick search leaves out the long jumps to and from small things, which only a flaw needs.
    pub is_thorough: bool,
}

#[derive(Archive, Serialize, Deserialize, Clone)]
pub struct PieceLinks {
    pub job: Job,
    /// Each tile that a trial went through or near.
    needs: Vec<([i32; 2], Key)>,
    /// Each with the tiles of its two ends, from whose first its polygons count.
    links: Vec<(Link, [[i32; 2]; 2])>,
    pub wedges: Vec<Wedge>,
}

impl PieceLinks {
    pub fn hold_in(&self, assembly: &Assembly<'_>) -> bool {
        self.needs.iter().all(|(tile, key)| assembly.key_of((*tile).into()) == *key)
    }

    pub fn placed(&self, assembly: &Assembly<'_>) -> impl Iterator<Item = Link> {
        self.links.iter().map(|(link, tiles)| {
            let [from, to] = tiles.map(|tile| assembly.view().polygons_of(tile.into()).start);
            Link { from: from + link.from, to: link.to.map(|it| to + it), ..link.clone() }
        })
    }
}

/// Finds one piece's links. A patch is what a walk joins within its tile and the eight round it.
pub struct Finder<'a> {
    pub trial: Trial<'a>,
    patches: HashMap<u32, u32>,
    /// By patch, those that a step or a link leads to.
    leads_to: Vec<Vec<u32>>,
    /// Whether a way through each patch is always there.
    is_steady: Vec<bool>,
    /// In square metres.
    areas: Vec<f32>,
    is_thorough: bool,
    links: Vec<Link>,
    wedges: Vec<Wedge>,
    needs: HashSet<IVec2>,
}

pub fn find(trial: Trial<'_>, job: Job) -> PieceLinks {
    let (assembly, at) = (trial.assembly, job.tile.into());
    let mut finder = Finder::new(trial, job);
    let own = Vec::from_iter(assembly.rims_of(at).filter(|rim| rim.piece == job.piece));
    finder.drop_from(&own);
    if finder.leads_to.len() > 1 {
        finder.jump_from(
            &own,
            &Vec::from_iter(neighbourhood(at).flat_map(|tile| assembly.rims_of(tile))),
        );
    }
    let mut crawled = squeezes::Crawled::default();
    for rim in own.iter().filter(|rim| !rim.is_ledge) {
        if job.is_thorough {
            crawled.clear();
        }
        squeezes::crawl(&mut finder, rim, &mut crawled);
    }

    let ground = assembly.view();
    let tile_of_polygon = |polygon: u32| tile_of(ground.polygon(polygon).centre().truncate());
    let within_tile = |polygon: u32| polygon - ground.polygons_of(tile_of_polygon(polygon)).start;
    let mut needs = finder.needs;
    let mut links = Vec::new();
    for link in finder.links {
        let tiles = [link.from, link.to.unwrap_or(link.from)].map(tile_of_polygon);
        needs.extend(tiles);
        let relative = Link { from: within_tile(link.from), to: link.to.map(within_tile), ..link };
        links.push((relative, tiles.map(Into::into)));
    }
    let mut needs =
        Vec::from_iter(needs.into_iter().map(|tile| (tile.to_array(), assembly.key_of(tile))));
    needs.sort_unstable();
    PieceLinks { job, needs, links, wedges: finder.wedges }
}

impl<'a> Finder<'a> {
    fn new(trial: Trial<'a>, job: Job) -> Self {
        let at = job.tile.into();
        let Trial { level, assembly } = trial;
        let ground = assembly.view();
        let polygons = Vec::from_iter(neighbourhood(at).flat_map(|tile| ground.polygons_of(tile)));
        let index_of =
            |polygon: u32| polygons.binary_search(&polygon).ok().map(|index| index as u32);
        let joined = polygons.iter().zip(0..).flat_map(|(polygon, index)| {
            alike_neighbours(ground, *polygon).filter_map(index_of).map(move |next| (index, next))
        });
        let numbers = components(polygons.len(), joined);
        let count = numbers.iter().max().map_or(0, |most| *most as usize + 1);
        let mut leads_to = vec![Vec::new(); count];
        let mut is_steady = vec![true; count];
        let mut areas = vec![0.0; count];
        for (polygon, patch) in polygons.iter().zip(&numbers) {
            areas[*patch as usize] += ground.polygon(*polygon).area();
            let terrain = assembly.terrain_of(*polygon);
            is_steady[*patch as usize] = terrain.gates.is_empty();
            for (_, portal) in ground.portals_of(*polygon) {
                let beyond = &assembly.terrain_of(portal.to).sensors;
                let next = index_of(portal.to)
                    .map(|index| numbers[index as usize])
                    .filter(|next| next != patch);
                if !level.wiring.bars(&terrain.sensors, beyond, level.tuning.health.full) {
                    leads_to[*patch as usize].extend(next);
                }
            }
        }
        let patches = polygons.iter().copied().zip(numbers).collect();
        Self {
            trial,
            patches,
            leads_to,
            is_steady,
            areas,
            is_thorough: job.is_thorough,
            links: Vec::new(),
            wedges: Vec::new(),
            needs: neighbourhood(at).collect(),
        }
    }

    pub fn patch_of(&self, polygon: u32) -> Option<u32> {
        self.patches.get(&polygon).copied()
    }

    /// Whether a quick search spends little on the patch of that polygon. A platform is never small.
    fn is_slight(&self, polygon: u32) -> bool {
        let is_small =
            |patch: u32| self.areas[patch as usize] < SMALL && self.is_steady[patch as usize];
        !self.is_thorough && self.patch_of(polygon).is_some_and(is_small)
    }

    /// Whether there is a way already, by what is always there.
    pub fn leads(&self, from: u32, to: u32) -> bool {
        let Some((from, to)) = self.patch_of(from).zip(self.patch_of(to)) else { return false };
        let mut found = vec![from];
        let mut next = 0;
        while let Some(patch) = found.get(next).map(|patch| *patch as usize) {
            if next == 0 || self.is_steady[patch] {
                for onward in &self.leads_to[patch] {
                    if !found.contains(onward) {
                        found.push(*onward);
                    }
                }
            }
            next += 1;
        }
        found.contains(&to)
    }

    /// Notes that the result depends on the tile at that place.
    pub fn pass(&mut self, feet: Vec3) {
        self.needs.insert(tile_of(feet.truncate()));
    }

    /// Returns the link, if it has an end.
    pub fn try_link(&mut self, link: Link, gates: &[Gate]) -> Option<Link> {
        if !self.is_thorough
            && [link.start, link.aim].into_iter().any(|at| self.is_dense(at, gates))
        {
            return None;
        }
        let is_drop = link.how == Move::Drop;
        let Outcome { link, film } = self.trial.run(link, gates);
        for player in film.iter().step_by(4).chain(film.last()) {
            self.pass(player.feet);
        }
        if is_drop && link.is_none() {
            let wedge = wedges::after(self.trial, &film, &self.wedges, &mut self.needs);
            self.wedges.extend(wedge);
        }
        link
    }

    /// Whether a player there would be among so many triangles that each tick takes milliseconds.
    fn is_dense(&self, feet: [f32; 3], gates: &[Gate]) -> bool {
        let region = Bounds::around(Vec3::from(feet) + Vec3::Z * 0.5, Vec3::new(0.5, 0.5, 1.0));
        let level = self.trial.level;
        let mut count = 0;
        level.world(&level.posed_near(feet.into(), gates)).triangles_in(region, |_, _| count += 1);
        count > DENSE
    }

    /// Whether a jump at full speed fails if it starts a little early or late, as a bot's may.
    fn is_risky(&mut self, link: &Link) -> bool {
        let Some(to) = link.to else { return false };
        let is_fast = matches!(link.how, Move::Jump { .. })
            && link.speed >= self.trial.level.tuning.movement.sprint_speed;
        let start = Vec3::from(link.start);
        let way = (Vec3::from(link.aim) - start).with_z(0.0).normalize_or_zero();
        let gates = &self.trial.assembly.terrain_of(to).gates;
        is_fast
            && [-LEEWAY, LEEWAY].into_iter().any(|metres| {
                let again = self
                    .try_link(Link { start: (start + way * metres).into(), ..link.clone() }, gates);
                again.and_then(|it| self.patch_of(it.to?)) != self.patch_of(to)
            })
    }

    pub fn keep(&mut self, mut link: Link) {
        if self.is_risky(&link) {
            link.seconds += RISK;
        }
        let to = link.to.and_then(|to| self.patch_of(to));
        // A way that hurts does not make a harmless one needless.
        if let Some((from, to)) = self.patch_of(link.from).zip(to).filter(|_| link.harm == 0) {
            self.leads_to[from as usize].push(to);
        }
        // A gap is as wide from its other side, where the search may miss it.
        if let (Move::Squeeze(places), Some(to)) = (&link.how, link.to) {
            let how = Move::Squeeze(places.iter().rev().copied().collect());
            let back = attempt(to, link.end(), how, link.start.into(), link.speed);
            let back = self.try_link(Link { crouches: link.crouches, ..back }, &[]);
            let is_back =
                |back: &Link| back.to.and_then(|it| self.patch_of(it)) == self.patch_of(link.from);
            if let Some(back) = back.filter(is_back) {
                self.links.push(back);
            }
        }
        self.links.push(link);
    }

    /// Walks off each ledge.
    fn drop_from(&mut self, rims: &[Rim]) {
        let spacing = if self.is_thorough { DROP_SPACING / 2.0 } else { DROP_SPACING };
        let mut tries = HashMap::default();
        let mut leapt = HashSet::default();
        for rim in rims.iter().filter(|rim| rim.is_ledge) {
            let is_slight = self.is_slight(rim.polygon);
            let swims = self.trial.assembly.view().polygon(rim.polygon).is(Polygon::SWIM);
            if swims || is_slight && self.links.len() >= FROM_SMALL {
                return;
            }
            // A slope is slid down alike from anywhere near.
            let (side, way) =
                if rim.is_sheer { (spacing, rim.outward) } else { (2.0 * spacing, Vec2::ZERO) };
            let square = |side: f32| ((rim.feet / side).floor().as_ivec3(), way.as_ivec2());
            // One in a corner may only lead along the edge, so the next few get a turn if it fails.
            let tries = tries.entry(square(side)).or_insert(0);
            if *tries >= DROP_TRIES {
                continue;
            }
            *tries += 1;
            let Some(link) = self.try_link(jumps::step_off(rim), &[]) else { continue };
            *tries = DROP_TRIES;
            let is_deep = rim.is_sheer && rim.feet.z - link.end().z > LEAP_FROM;
            self.keep_if_new(link);
            if is_deep && !is_slight && leapt.insert(square(2.0 * side)) {
                let leap = self.try_link(jumps::leap(self.trial, rim), &[]);
                if let Some(leap) =
                    leap.filter(|it| it.to.is_some_and(|to| !self.leads(it.from, to)))
                {
                    self.keep_if_new(leap);
                }
            }
        }
    }

    /// Keeps a drop that leads somewhere, unless one beside it leads there too.
    fn keep_if_new(&mut self, link: Link) {
        let ends = |link: &Link| (self.patch_of(link.from), link.to.map(|to| self.patch_of(to)));
        let is_twin = |other: &Link| {
            let is_near = link.to.is_none() || other.end().distance(link.end()) < DROP_SPACING;
            ends(other) == ends(&link) && other.harm <= link.harm && is_near
        };
        let (from, to) = ends(&link);
        let leads_away = to != Some(from) || link.start[2] - link.end().z > SHORT_CUT;
        if leads_away && !self.links.iter().any(is_twin) {
            self.keep(link);
        }
    }

    /// Tries the easiest jumps first, until each patch that is in range has a way to it.
    fn jump_from(&mut self, own: &[Rim], near: &[Rim]) {
        let patch = |rim: &Rim| self.patch_of(rim.polygon).unwrap_or_default();
        let near = Vec::from_iter(near.iter().map(|rim| (rim, patch(rim))));
        let mut pairs: HashMap<[u32; 2], Vec<(f32, &Rim, &Rim)>> = HashMap::default();
        for from in own {
            let own_patch = patch(from);
            for (to, other) in near.iter().filter(|(_, other)| *other != own_patch) {
                let is_worth = |effort: &f32| {
                    *effort <= HOP || !(self.is_slight(from.polygon) || self.is_slight(to.polygon))
                };
                if let Some(effort) = jumps::effort(self.trial, from, to).filter(is_worth) {
                    pairs.entry([own_patch, *other]).or_default().push((effort, from, to));
                }
            }
        }
        let mut pairs = Vec::from_iter(pairs);
        for (_, candidates) in &mut pairs {
            candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        pairs.sort_by(|a, b| a.1[0].0.total_cmp(&b.1[0].0).then(a.0.cmp(&b.0)));
        let is_slight = own.first().is_some_and(|rim| self.is_slight(rim.polygon));
        for (_, candidates) in
            pairs.into_iter().take(if is_slight { 2 * FROM_SMALL } else { usize::MAX })
        {
            self.jump_between(&candidates);
        }
    }

    /// `candidates` all join the same two patches.
    fn jump_between(&mut self, candidates: &[(f32, &Rim, &Rim)]) {
        let mut looked: Vec<[Vec3; 2]> = Vec::new();
        let mut tries = 0;
        let (_, from, to) = candidates[0];
        let mut is_done = self.leads(from.polygon, to.polygon);
        for (_, from, to) in candidates {
            if is_done
                || tries == if self.is_thorough { 2 * TRIES } else { TRIES }
                || looked.len() == LOOKS
            {
                return;
            }
            // Like ones fail alike, so the more have, the more unlike them the next must be.
            let apart = 0.4 + 0.04 * looked.len() as f32;
            if looked
                .iter()
                .any(|[a, b]| a.distance(from.feet) < apart && b.distance(to.feet) < apart)
            {
                continue;
            }
            looked.push([from.feet, to.feet]);
            let attempts = jumps::between(self.trial, from, to);
            tries += usize::from(!attempts.is_empty());
            for link in attempts {
                let link = self.try_link(link, &self.trial.assembly.terrain_of(to.polygon).gates);
                let Some(link) =
                    link.filter(|it| it.to.is_some_and(|end| !self.leads(it.from, end)))
                else {
                    continue;
                };
                is_done = link.to.and_then(|end| self.patch_of(end)) == self.patch_of(to.polygon);
                self.keep_if_new(link);
                if is_done {
                    break;
                }
            }
        }
    }
}
