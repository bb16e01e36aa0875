//! A* over the polygons. It takes a few steps in each tick, so that a long route stalls none.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use schemas::navigation::{Approach, Polygon};

use super::{Nav, Need, Reach, Traveller};

/// Costs are in metres of plain ground. The distance that is left counts this much more, which
/// finds a route that is a little longer far sooner.
const HASTE: f32 = 1.25;
/// For each second of a link.
const LINK_SECOND: f32 = 6.0;
/// For stopping to make a link, which may also fail.
const LINK: f32 = 4.0;
/// For each point of health that is lost.
const HARM: f32 = 1.0;
/// For a door that is shut, or a lift that is away.
const WAIT: f32 = 12.0;
/// For passing within [`SNAG_REACH`] metres of a place where the traveller has been stuck.
const SNAG: f32 = 40.0;
const SNAG_REACH: f32 = 1.0;

/// One traveller's liking for some ground over other, so that a team spreads over the routes that are
/// about as good. It is a wave across the level.
#[derive(Clone, Copy, Debug)]
pub struct Whim {
    /// In radians a metre.
    way: Vec2,
    phase: f32,
}

impl Whim {
    /// In metres.
    const WAVELENGTH: f32 = 36.0;
    /// The most by which it changes a cost, as a share.
    const STRENGTH: f32 = 0.45;

    pub fn random(random: &mut fastrand::Rng) -> Self {
        let way = Vec2::from_angle(random.f32() * TAU) * TAU / Self::WAVELENGTH;
        Self { way, phase: random.f32() * TAU }
    }

    fn factor_at(self, place: Vec3) -> f32 {
        1.0 + Self::STRENGTH * libm::sinf(self.way.dot(place.truncate()) + self.phase)
    }
}

/// How a polygon is entered.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Entry {
    Start,
    /// One of the last polygon's.
    Portal(u32),
    Link(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Leg {
    pub polygon: u32,
    pub entry: Entry,
}

#[derive(Clone, Debug)]
pub struct Route {
    pub legs: Vec<Leg>,
    pub end: Approach,
}

#[derive(Clone, Copy)]
struct Visit {
    cost: f32,
    /// Where the polygon is entered.
    at: Vec3,
    from: u32,
    entry: Entry,
    is_closed: bool,
}

#[derive(Clone)]
pub struct Search {
    reach: Reach,
    ends: Vec<Approach>,
    /// Only looked up, so its order counts for nothing.
    visits: HashMap<u32, Visit, foldhash::fast::FixedState>,
    /// Each estimate's bits, which sort as it does, and its polygon.
    open: BinaryHeap<Reverse<(u32, u32)>>,
}

impl Search {
    /// From `feet` on the polygon `start` to any of `ends`. `None` if none can be reached.
    pub fn begin(
        nav: Nav<'_>,
        (start, feet): (u32, Vec3),
        ends: &[Approach],
        traveller: &Traveller<'_>,
    ) -> Option<Self> {
        let reach = Reach::of(nav, &[nav.region_of(start)], traveller);
        let is_reached = |end: &&Approach| reach.allows(nav, end, traveller);
        let mut ends = Vec::from_iter(ends.iter().filter(is_reached).cloned());
        if ends.iter().any(|end| !end.is_awkward) {
            ends.retain(|end| !end.is_awkward);
        }
        let mut search = Self { reach, ends, visits: HashMap::default(), open: BinaryHeap::new() };
        let visit =
            Visit { cost: 0.0, at: feet, from: start, entry: Entry::Start, is_closed: false };
        search.offer(start, visit);
        (!search.ends.is_empty()).then_some(search)
    }

    /// Looks at so many polygons. Returns nothing until it is over, and then the route if there is
    /// one. `snags` are places to avoid.
    pub fn advance(
        &mut self,
        nav: Nav<'_>,
        traveller: &Traveller<'_>,
        snags: &[Vec3],
        steps: u32,
    ) -> Option<Option<Route>> {
        for _ in 0..steps {
            let Some(Reverse((_, at))) = self.open.pop() else { return Some(None) };
            let Some(visit) = self.visits.get_mut(&at).filter(|it| !it.is_closed) else { continue };
            visit.is_closed = true;
            let visit = *visit;
            let away = |end: &&Approach| visit.at.distance(end.feet.into()).to_bits();
            if let Some(end) = self.ends.iter().filter(|end| end.polygon == at).min_by_key(away) {
                return Some(Some(Route { legs: self.legs_to(at), end: end.clone() }));
            }
            self.expand(nav, at, visit, traveller, snags);
        }
        None
    }

    fn expand(&mut self, nav: Nav<'_>, at: u32, visit: Visit, who: &Traveller<'_>, snags: &[Vec3]) {
        let polygon = nav.ground.polygon(at);
        let sensors = &nav.terrain_of(at).sensors;
        let hurts = !who.is_character
            && sensors
                .iter()
                .any(|it| nav.wiring.harm(*it) > 0 && nav.wiring.serves(*it, who.team));
        let rate = slowness(polygon) + if hurts { 20.0 } else { 0.0 };
        let cost_to = |point: Vec3| {
            let liking = who.whim.map_or(1.0, |whim| whim.factor_at(visit.at.midpoint(point)));
            visit.cost + rate * liking * visit.at.distance(point)
        };
        let target = self.nearest_end(visit.at).truncate();
        let arrive = |search: &mut Self, to: u32, point: Vec3, cost: f32, entry: Entry| {
            let next = nav.ground.polygon(to);
            let is_snag = |snag: &&Vec3| snag.distance(point) < SNAG_REACH;
            let mut cost = cost + SNAG * snags.iter().filter(is_snag).count() as f32;
            if next.terrain != polygon.terrain {
                let needs = || nav.terrain_of(to).gates.iter().map(Need::from);
                if !needs().all(|need| search.reach.can_meet(nav, need, who)) {
                    return;
                }
                cost += if needs().all(who.is_met) { 0.0 } else { WAIT };
            }
            search.offer(to, Visit { cost, at: point, from: at, entry, is_closed: false });
        };
        for (index, portal) in nav.ground.portals_of(at) {
            let beyond = &nav.terrain_of(portal.to).sensors;
            if !who.is_character && nav.wiring.bars_team(sensors, beyond, who.health, who.team) {
                continue;
            }
            // Where the straight way to the end crosses the portal, or as near to that as it gets.
            let [left, right] = polygon.ends_of(portal);
            let (from, along) = (visit.at.truncate(), right - left);
            let outward = along.perp().normalize_or_zero();
            let before = (left - from).dot(outward).max(0.0);
            let after = (target - left).dot(outward).abs();
            let crossing = from.lerp(target, before / (before + after).max(1e-3));
            let share =
                ((crossing - left).dot(along) / along.length_squared().max(1e-6)).clamp(0.0, 1.0);
            let point = left + along * share;
            let point = point.extend(polygon.height_at(point));
            arrive(self, portal.to, point, cost_to(point), Entry::Portal(index));
        }
        for (index, link) in nav.ways.links_from(at) {
            let is_usable = self.reach.links[index as usize] && link.harm < who.health;
            if let Some(to) = link.to.filter(|_| is_usable) {
                let own = LINK + LINK_SECOND * link.seconds + HARM * f32::from(link.harm);
                arrive(self, to, link.end(), cost_to(link.start.into()) + own, Entry::Link(index));
            }
        }
    }

    fn nearest_end(&self, from: Vec3) -> Vec3 {
        let ends = self.ends.iter().map(|end| Vec3::from(end.feet));
        ends.min_by_key(|end| end.distance_squared(from).to_bits()).unwrap_or(from)
    }

    fn offer(&mut self, polygon: u32, visit: Visit) {
        if self.visits.get(&polygon).is_some_and(|it| it.is_closed || it.cost <= visit.cost) {
            return;
        }
        self.visits.insert(polygon, visit);
        let estimate = visit.cost + HASTE * self.nearest_end(visit.at).distance(visit.at);
        self.open.push(Reverse((estimate.to_bits(), polygon)));
    }

    fn legs_to(&self, end: u32) -> Vec<Leg> {
        let before =
            |at: &u32| self.visits.get(at).filter(|it| it.entry != Entry::Start).map(|it| it.from);
        let polygons = std::iter::successors(Some(end), before);
        let mut legs =
            Vec::from_iter(polygons.map(|at| Leg { polygon: at, entry: self.visits[&at].entry }));
        legs.reverse();
        legs
    }
}

/// What a metre of it costs.
fn slowness(polygon: &Polygon) -> f32 {
    if polygon.is(Polygon::DIVE) {
        5.0
    } else if polygon.is(Polygon::CROUCH | Polygon::SWIM) {
        2.5
    } else {
        1.0
    }
}
