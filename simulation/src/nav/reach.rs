//! Where a player can get to, opening doors as it reaches their switches. It works on regions, which
//! are far fewer than polygons.

use schemas::navigation::{Approach, GroundView, Link, Move, Subject, Touch, Ways};
use schemas::sections::Team;

use super::{Nav, Need, Whim};

/// Polygons that touch and have one terrain.
#[derive(Clone, Default)]
pub struct Region {
    pub terrain: u32,
    /// In square metres.
    pub area: f32,
    /// Every flag that any of its polygons has.
    pub flags: u16,
    /// The regions that a step leads to.
    pub neighbours: Vec<u32>,
    /// Those that start in it.
    pub links: Vec<u32>,
    /// The sensors that can be set off from it, and how.
    pub sensors: Vec<(u16, Approach)>,
}

/// Who is asking the way, and what it knows.
#[derive(Clone, Copy)]
pub struct Traveller<'a> {
    /// A character is not moved or hurt by the logic, and works only doors and lifts.
    pub is_character: bool,
    /// With none, it can set off the sensors of both teams, and neither's bar its way.
    pub team: Option<Team>,
    /// Whether it pushes props about to climb on them.
    pub uses_props: bool,
    pub health: u8,
    /// Whether a platform is as needed now.
    pub is_met: &'a dyn Fn(Need) -> bool,
    /// Whether a sensor or a count is on, or will be with no help from the traveller.
    pub is_on: &'a dyn Fn(usize) -> bool,
    /// Whether it comes when each `once` is spent, and each count that `is_on` will never be off.
    pub is_late: bool,
    /// What it has given up on.
    pub shunned_needs: &'a [Need],
    pub shunned_links: &'a [u32],
    pub whim: Option<Whim>,
}

/// All that a traveller can get to.
#[derive(Clone)]
pub struct Reach {
    pub regions: Vec<bool>,
    pub links: Vec<bool>,
    /// As [`Wiring::signals`](super::Wiring::signals) gives them.
    pub signals: Vec<[bool; 2]>,
}

/// By the numbers that the polygons give them.
pub fn regions(ground: GroundView<'_>, ways: &Ways) -> Vec<Region> {
    let count = ground.polygons.iter().map(|polygon| polygon.region + 1).max().unwrap_or(0);
    let mut regions = vec![Region::default(); count as usize];
    let index = |polygon: u32| ground.polygon(polygon).region as usize;
    for (polygon, at) in ground.polygons.iter().zip(0..) {
        let region = &mut regions[polygon.region as usize];
        region.terrain = polygon.terrain;
        region.area += polygon.area();
        region.flags |= polygon.flags;
        let beyond = ground.portals_of(at).map(|(_, portal)| ground.polygon(portal.to).region);
        region.neighbours.extend(beyond.filter(|other| *other != polygon.region));
    }
    for (link, at) in ways.links.iter().zip(0..) {
        regions[index(link.from)].links.push(at);
    }
    for goal in &ways.goals {
        let Subject::Sensor(sensor) = goal.what else { continue };
        for approach in &goal.approaches {
            regions[index(approach.polygon)].sensors.push((sensor as u16, approach.clone()));
        }
    }
    for region in &mut regions {
        region.neighbours.sort_unstable();
        region.neighbours.dedup();
    }
    regions
}

impl Traveller<'_> {
    /// A player with that health, who knows nothing of how the level stands.
    pub fn fresh(health: u8) -> Self {
        Self {
            is_character: false,
            team: None,
            uses_props: true,
            health,
            is_met: &|_| false,
            is_on: &|_| false,
            is_late: false,
            shunned_needs: &[],
            shunned_links: &[],
            whim: None,
        }
    }
}

impl Reach {
    /// From the regions `starts`.
    pub fn of(nav: Nav<'_>, starts: &[u32], traveller: &Traveller<'_>) -> Self {
        let mut is_touched = vec![false; schemas::logic::MAX_NODES];
        let signals = |is_touched: &[bool]| {
            nav.wiring
                .signals(|node| is_touched[node] || (traveller.is_on)(node), traveller.is_late)
        };
        let mut reach = Self {
            regions: vec![false; nav.regions.len()],
            links: vec![false; nav.ways.links.len()],
            signals: signals(&is_touched),
        };
        let mut waiting = starts.to_vec();
        for start in starts {
            reach.regions[*start as usize] = true;
        }
        // The regions with a way out that is shut, which are looked at again when a switch is reached.
        let mut held = Vec::new();
        while !waiting.is_empty() {
            let mut has_touched = false;
            while let Some(at) = waiting.pop() {
                let mut is_done = reach.leave(nav, at, traveller, &mut waiting);
                for (sensor, approach) in &nav.regions[at as usize].sensors {
                    let counts = reach.allows(nav, approach, traveller)
                        && nav.wiring.serves(*sensor, traveller.team)
                        && (!traveller.is_character || nav.wiring.only_moves(*sensor));
                    is_done &= counts;
                    if let Some(slot) = is_touched.get_mut(usize::from(*sensor)).filter(|_| counts)
                    {
                        has_touched |= !std::mem::replace(slot, true);
                    }
                }
                if !is_done {
                    held.push(at);
                }
            }
            if has_touched {
                reach.signals = signals(&is_touched);
                waiting.append(&mut held);
            }
        }
        reach
    }

    /// Takes each way out of a region that is open, and returns whether all were.
    fn leave(
        &mut self,
        nav: Nav<'_>,
        at: u32,
        who: &Traveller<'_>,
        waiting: &mut Vec<u32>,
    ) -> bool {
        let region = &nav.regions[at as usize];
        let terrain =
            |region: u32| &nav.ways.terrains[nav.regions[region as usize].terrain as usize];
        let is_open = |reach: &Self, region: u32| {
            terrain(region).gates.iter().all(|gate| reach.can_meet(nav, gate.into(), who))
        };
        let mut are_all_open = true;
        let mut enter = |reach: &mut Self, region: u32| {
            if !std::mem::replace(&mut reach.regions[region as usize], true) {
                waiting.push(region);
            }
        };
        for next in region.neighbours.iter().copied() {
            let (from, to) = (&terrain(at).sensors, &terrain(next).sensors);
            if !who.is_character && nav.wiring.bars_team(from, to, who.health, who.team) {
                continue;
            }
            match is_open(self, next) {
                true => enter(self, next),
                false => are_all_open = false,
            }
        }
        for index in region.links.iter().filter(|link| !who.shunned_links.contains(link)) {
            let link = nav.link(*index);
            let next = link.to.map(|polygon| nav.region_of(polygon));
            if !self.can_take(nav, link, who) || next.is_some_and(|next| !is_open(self, next)) {
                are_all_open = false;
                continue;
            }
            self.links[*index as usize] = true;
            if let Some(next) = next.filter(|_| link.harm < who.health) {
                enter(self, next);
            }
        }
        are_all_open
    }

    /// Whether a goal can be touched that way.
    pub fn allows(&self, nav: Nav<'_>, approach: &Approach, who: &Traveller<'_>) -> bool {
        let is_there = match approach.touch {
            Touch::Link(link) => self.links[link as usize],
            _ => self.regions[nav.region_of(approach.polygon) as usize],
        };
        is_there && approach.needs.is_none_or(|gate| self.can_meet(nav, (&gate).into(), who))
    }

    /// Whether a platform is as needed, or can be brought so.
    pub fn can_meet(&self, nav: Nav<'_>, need: Need, who: &Traveller<'_>) -> bool {
        let is_possible = |signal: Option<(u16, bool)>| signal.is_none_or(|it| self.can_signal(it));
        !who.shunned_needs.contains(&need) && need.signals(nav.ways).any(is_possible)
            || (who.is_met)(need)
    }

    pub fn can_signal(&self, (node, on): (u16, bool)) -> bool {
        self.signals.get(usize::from(node)).is_some_and(|signal| signal[usize::from(on)])
    }

    fn can_take(&self, nav: Nav<'_>, link: &Link, who: &Traveller<'_>) -> bool {
        match link.how {
            Move::Trigger { actuator, .. } => {
                !who.is_character && self.can_signal((actuator, true))
            }
            Move::FromProp => who.uses_props,
            _ => Need::of_link(link).is_none_or(|need| self.can_meet(nav, need, who)),
        }
    }
}
