//! Finds what cannot be reached, and what cannot be left.

use glam::Vec3;
use schemas::logic::{Action, Character};
use schemas::navigation::{Approach, Flaw, Goal, Polygon, Subject};
use schemas::sections::Actuator;
use simulation::nav::{Nav, Reach, Traveller};

use crate::level::Level;

pub struct Verdict {
    /// From all the spawns.
    pub reach: Reach,
    /// By region, whether a player there can neither leave nor die.
    pub is_trapped: Vec<bool>,
    /// By region, whether the same holds for a player whom nobody helps.
    pub is_shut_in: Vec<bool>,
    /// The regions of each trap's dead end.
    pub traps: Vec<Vec<u32>>,
    /// By goal.
    pub is_reachable: Vec<bool>,
    pub flaws: Vec<Flaw>,
}

impl Verdict {
    pub fn marked(&self, polygons: &[Polygon]) -> Vec<Polygon> {
        let mark = |polygon: &Polygon| {
            let flag = |regions: &[bool], flag: u16| {
                if regions[polygon.region as usize] { flag } else { 0 }
            };
            let flags = flag(&self.reach.regions, Polygon::REACHED)
                | flag(&self.is_trapped, Polygon::TRAP)
                | flag(&self.is_shut_in, Polygon::SHUT_IN);
            Polygon { flags: polygon.flags | flags, ..*polygon }
        };
        polygons.iter().map(mark).collect()
    }
}

struct Audit<'a> {
    level: &'a Level<'a>,
    nav: Nav<'a>,
    player: Traveller<'a>,
    reach: Reach,
    /// Each spawn that a player can stand at, with its region.
    spawns: Vec<(&'a Goal, u32)>,
}

pub fn judge(level: &Level<'_>, nav: Nav<'_>) -> Verdict {
    let player = Traveller::fresh(level.tuning.health.full);
    let spawns = nav.ways.goals.iter().filter(|goal| matches!(goal.what, Subject::Spawn(_)));
    let spawns =
        spawns.filter_map(|goal| Some((goal, nav.region_of(goal.approaches.first()?.polygon))));
    let spawns = Vec::from_iter(spawns);
    let reach = Reach::of(nav, &Vec::from_iter(spawns.iter().map(|(_, region)| *region)), &player);
    let audit = Audit { level, nav, player, reach, spawns };

    let is_reached =
        |goal: &Goal| goal.approaches.iter().any(|it| audit.reach.allows(nav, it, &audit.player));
    let is_reachable = Vec::from_iter(nav.ways.goals.iter().map(is_reached));
    let mut flaws = audit.cut_off_spawns();
    // With nowhere to stand, all is out of reach for one reason, which has its own finding.
    let missed = nav
        .ways
        .goals
        .iter()
        .zip(&is_reachable)
        .filter(|(_, it)| !**it && !audit.spawns.is_empty());
    flaws.extend(
        missed
            .filter(|(goal, _)| audit.is_meant(goal))
            .map(|(goal, _)| audit.unreachable(goal.what, goal.position, &audit.reach)),
    );
    flaws.extend(crate::team_audit::barred(level, nav, &is_reachable));
    let characters = level.map.setup.logic.characters.iter().zip(0..);
    flaws.extend(characters.filter_map(|(character, at)| audit.patrol(character, at)));
    // A door is open if anybody can get to its switch. Alone, a player has only what stays on.
    let can_be_on = |node: usize| audit.reach.signals[node][1];
    let (is_trapped, traps) = audit.traps(&is_reachable, &can_be_on);
    let (is_shut_in, _) =
        audit.traps(&is_reachable, &|node| can_be_on(node) && nav.wiring.lasts(node));
    flaws.extend(traps.iter().filter_map(|trap| audit.trap(trap)));
    Verdict { reach: audit.reach, is_trapped, is_shut_in, traps, is_reachable, flaws }
}

impl Audit<'_> {
    fn regions_of(&self, reach: &Reach) -> impl Iterator<Item = u32> {
        reach
            .regions
            .iter()
            .zip(0..)
            .filter(|(is_reached, _)| **is_reached)
            .map(|(_, region)| region)
    }

    fn area_of(&self, regions: impl Iterator<Item = u32>) -> f32 {
        regions.map(|region| self.nav.regions[region as usize].area).sum()
    }

    /// Whether the level may go on beyond a region.
    fn is_frontier(&self, region: u32) -> bool {
        self.nav.regions[region as usize].flags & Polygon::FRONTIER != 0
    }

    fn has_frontier(&self, reach: &Reach) -> bool {
        self.regions_of(reach).any(|region| self.is_frontier(region))
    }

    /// Whether players are meant to get there, and there is no doubt that they cannot.
    fn is_meant(&self, goal: &Goal) -> bool {
        let Self { nav, .. } = self;
        let may_be_joined = self.has_frontier(&self.reach)
            && goal.approaches.iter().any(|it| self.is_frontier(nav.region_of(it.polygon)));
        match goal.what {
            _ if may_be_joined => false,
            Subject::Sensor(node) => {
                // A volume that only kills or sends back is there for whoever gets where nobody should.
                let is_guard_rail = |node: &u16| match nav.wiring.actuator(*node) {
                    Some(actuator) => matches!(actuator, Actuator::Hurt { .. }),
                    None => !self.level.map.owners.contains(&Some(usize::from(*node))),
                };
                let is_volume =
                    crate::goals::sensor_of(self.level, goal.what).is_some_and(|it| it.is_volume());
                let is_net = goal.approaches.is_empty()
                    && nav
                        .wiring
                        .fed(node as u16)
                        .iter()
                        .all(|it| is_guard_rail(it) || nav.wiring.displaces(*it));
                !is_volume || !is_net && !nav.wiring.fed(node as u16).iter().all(is_guard_rail)
            }
            what => matches!(what, Subject::Pickup(_) | Subject::Entity(_)),
        }
    }

    fn unreachable(&self, what: Subject, position: [f32; 3], reach: &Reach) -> Flaw {
        let target = Vec3::from(position);
        let reached =
            self.nav.ground.polygons.iter().filter(|it| reach.regions[it.region as usize]);
        let places = reached.map(|polygon| polygon.nearest(target.truncate()));
        let nearest = places.min_by_key(|feet| {
            ((*feet + Vec3::Z - target) * Vec3::new(1.0, 1.0, 2.0)).length().to_bits()
        });
        Flaw::Unreachable { what, position, nearest: nearest.map(Into::into) }
    }

    /// The spawns whose players can never meet those of the others. A way that leads only out, as
    /// from a spawn room, is enough.
    fn cut_off_spawns(&self) -> Vec<Flaw> {
        let mut regions = Vec::from_iter(self.spawns.iter().map(|(_, region)| *region));
        regions.sort_unstable();
        regions.dedup();
        let reaches =
            Vec::from_iter(regions.iter().map(|it| Reach::of(self.nav, &[*it], &self.player)));
        let meet = |a: &Reach, b: &Reach| {
            self.regions_of(a).any(|region| b.regions[region as usize])
                || self.has_frontier(a) && self.has_frontier(b)
        };
        let pairs = (0..regions.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
        let met = pairs
            .filter(|(a, b)| meet(&reaches[*a], &reaches[*b]))
            .map(|(a, b)| (a as u32, b as u32));
        let groups = schemas::sets::components(regions.len(), met);
        let index_of = |region: u32| regions.binary_search(&region).unwrap_or_default();
        // The main group has the most spawns, and else the most room, and else the first spawn.
        let rank = |(_, region): &&(&Goal, u32)| {
            let own = index_of(*region);
            let count =
                self.spawns.iter().filter(|(_, it)| groups[index_of(*it)] == groups[own]).count();
            (count, self.area_of(self.regions_of(&reaches[own])).round() as u64)
        };
        let Some((_, main)) = self.spawns.iter().rev().max_by_key(rank) else { return Vec::new() };
        let main = index_of(*main);
        let cut_off =
            self.spawns.iter().filter(|(_, region)| groups[index_of(*region)] != groups[main]);
        cut_off
            .map(|(goal, _)| self.unreachable(goal.what, goal.position, &reaches[main]))
            .collect()
    }

    fn patrol(&self, character: &Character, at: u32) -> Option<Flaw> {
        let nav = self.nav;
        character.states.iter().find(|row| row.action == Action::Patrol)?;
        let home = nav.region_of(nav.polygon_near(character.home.position.into())?);
        let guard = Traveller { is_character: true, uses_props: false, ..self.player };
        let reach = Reach::of(nav, &[home], &guard);
        let is_missed = |point: &[f32; 3]| {
            nav.polygon_near((*point).into())
                .is_some_and(|it| !reach.regions[nav.region_of(it) as usize])
        };
        let missed = self.level.map.patrol_of(at as usize).points.into_iter().find(is_missed)?;
        Some(self.unreachable(Subject::Patrol(at), missed, &reach))
    }

    /// Whether a player in a region can die there, or is where a new life starts.
    fn is_exit(&self, region: u32) -> bool {
        let own = &self.nav.regions[region as usize];
        let wiring = self.nav.wiring;
        let hurts = |sensor: u16| wiring.fed(sensor).iter().any(|it| wiring.hurts(*it));
        own.flags & (Polygon::DROWNS | Polygon::FRONTIER) != 0
            || self.spawns.iter().any(|(_, spawn)| *spawn == region)
            || own.sensors.iter().any(|(sensor, _)| hurts(*sensor))
    }

    fn can_end(&self, reach: &Reach) -> bool {
        let mut links = self.nav.ways.links.iter().zip(&reach.links);
        self.regions_of(reach).any(|region| self.is_exit(region))
            || links.any(|(link, is_usable)| *is_usable && link.harm > 0)
    }

    /// By region, whether it is trapped, and the regions of each dead end.
    fn traps(
        &self,
        is_reachable: &[bool],
        is_on: &dyn Fn(usize) -> bool,
    ) -> (Vec<bool>, Vec<Vec<u32>>) {
        let nav = self.nav;
        let inmate = Traveller { is_on, is_late: true, ..self.player };
        let is_steady = |region: &u32| {
            nav.ways.terrains[nav.regions[*region as usize].terrain as usize].gates.is_empty()
        };
        let mut is_safe = vec![false; nav.regions.len()];
        self.spread_safety(&mut is_safe);
        let mut trapped = Vec::new();
        for region in self.regions_of(&self.reach).filter(is_steady) {
            if is_safe[region as usize] {
                continue;
            }
            let reach = Reach::of(nav, &[region], &inmate);
            if self.can_end(&reach) {
                is_safe[region as usize] = true;
                self.spread_safety(&mut is_safe);
            } else {
                trapped.push((region, reach));
            }
        }

        // From a dead end, all that can be reached leads back to it.
        let dead_end = |(region, reach): &(u32, Reach)| {
            let onward = trapped.iter().filter(|(other, _)| reach.regions[*other as usize]);
            let is_first = onward
                .clone()
                .all(|(other, back)| other >= region && back.regions[*region as usize]);
            is_first.then(|| Vec::from_iter(onward.map(|(other, _)| *other)))
        };
        let ends = trapped.iter().filter_map(dead_end);
        let (traps, others): (Vec<_>, Vec<_>) =
            ends.partition(|end| !self.is_arena(end, is_reachable) && !self.is_guarded(end));
        trapped.retain(|(_, reach)| !others.iter().any(|end| reach.regions[end[0] as usize]));
        let mut is_trapped = vec![false; nav.regions.len()];
        for (region, _) in trapped {
            is_trapped[region as usize] = true;
        }
        (is_trapped, traps)
    }

    /// Marks each region from which an exit or a safe one can be got to with no door or lift. That
    /// settles most of them.
    fn spread_safety(&self, is_safe: &mut [bool]) {
        let nav = self.nav;
        let terrain =
            |region: u32| &nav.ways.terrains[nav.regions[region as usize].terrain as usize];
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for region in self.regions_of(&self.reach) {
                let own = &nav.regions[region as usize];
                let leads_out =
                    |next: u32| is_safe[next as usize] && terrain(next).gates.is_empty();
                let walks_out = |next: &u32| {
                    leads_out(*next)
                        && !nav.wiring.bars(
                            &terrain(region).sensors,
                            &terrain(*next).sensors,
                            u8::MAX,
                        )
                };
                let mut links = own
                    .links
                    .iter()
                    .map(|link| nav.link(*link))
                    .filter(|link| link.needs_nothing());
                let is_now_safe = !is_safe[region as usize]
                    && (own.neighbours.iter().any(walks_out)
                        || links.any(|link| link.to.is_none_or(|to| leads_out(nav.region_of(to))))
                        || self.is_exit(region));
                is_safe[region as usize] |= is_now_safe;
                has_grown |= is_now_safe;
            }
        }
    }

    /// Whether the game is played there, with the spawns in rooms that lead only out: it has most of
    /// the ground and every pickup, or in a level with no pickups nearly all of the ground.
    fn is_arena(&self, regions: &[u32], is_reachable: &[bool]) -> bool {
        let nav = self.nav;
        let is_there = |approach: &Approach| regions.contains(&nav.region_of(approach.polygon));
        let goals =
            nav.ways.goals.iter().zip(is_reachable).filter(|(_, is_reachable)| **is_reachable);
        let mut pickups =
            goals.filter(|(goal, _)| matches!(goal.what, Subject::Pickup(_))).peekable();
        let share = if pickups.peek().is_some() { 0.5 } else { 0.9 };
        pickups.all(|(goal, _)| goal.approaches.iter().any(is_there))
            && self.area_of(regions.iter().copied())
                > share * self.area_of(self.regions_of(&self.reach))
    }

    fn is_guarded(&self, regions: &[u32]) -> bool {
        let polygons = self.nav.ground.polygons.iter().filter(|it| regions.contains(&it.region));
        self.level.is_guarded(polygons.map(Polygon::centre))
    }

    fn trap(&self, regions: &[u32]) -> Option<Flaw> {
        let nav = self.nav;
        let is_in = |polygon: u32| regions.contains(&nav.region_of(polygon));
        let polygons = nav.ground.polygons.iter().filter(|it| regions.contains(&it.region));
        let (area, position) = middle_of(&Vec::from_iter(polygons));
        let links =
            nav.ways.links.iter().zip(&self.reach.links).filter(|(_, is_usable)| **is_usable);
        let mut ways_in = links.filter(|(link, _)| !is_in(link.from) && link.to.is_some_and(is_in));
        let walks_in = |polygon: &u32| {
            let is_outside =
                !is_in(*polygon) && self.reach.regions[nav.region_of(*polygon) as usize];
            is_outside && nav.ground.portals_of(*polygon).any(|(_, portal)| is_in(portal.to))
        };
        let door = || {
            (0..nav.ground.polygons.len() as u32)
                .find(walks_in)
                .map(|it| nav.ground.polygon(it).centre().into())
        };
        let entrance = ways_in.next().map(|(link, _)| link.start).or_else(door)?;
        Some(Flaw::Trap { position: position.into(), entrance, area })
    }
}

/// The area of some polygons, and their place that is nearest to their middle.
pub fn middle_of(polygons: &[&Polygon]) -> (f32, Vec3) {
    let area: f32 = polygons.iter().map(|it| it.area()).sum();
    let middle = polygons.iter().map(|it| it.centre() * it.area()).sum::<Vec3>() / area;
    let places = polygons.iter().map(|it| it.nearest(middle.truncate()));
    (area, places.min_by_key(|place| place.distance(middle).to_bits()).unwrap_or_default())
}
