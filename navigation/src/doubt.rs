//! Before a flaw is reported, tries much harder to disprove it. A false finding is as bad as a
//! missed one, and the search for links is thrifty.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use rayon::prelude::*;
use schemas::Bounds;
use schemas::navigation::{Approach, Flaw, Goal, Link, Move, Subject, Touch, Ways};
use simulation::nav::{Nav, Reach, Traveller, regions};
use simulation::sim::{Footing, Player};

use crate::assembly::{Assembly, Rim};
use crate::audit::{self, Verdict};
use crate::goals::{self, Target};
use crate::level::Level;
use crate::links::explorer::Explorer;
use crate::links::{self, jumps, ladders};
use crate::trial::{FAR, Outcome, Trial, attempt};
use crate::{Cancelled, Watch};

/// The most times that what has been found is built on.
const ROUNDS: usize = 6;
/// The most rims of one place that are tried from, or aimed at.
const RIMS: usize = 48;
/// How far apart two rims may be for a try, in metres.
const RANGE: f32 = 9.0;
/// Nothing is tried toward an upright wall that is this near, in metres.
const WALL_NEAR: f32 = 1.6;
/// The headings that are tried out of a trap.
const HEADINGS: u32 = 12;
/// How far from a target it is looked at from everywhere, in metres.
const LONG_SHOT: f32 = 200.0;
/// What a link is charged at a station that its platform only passes, in seconds.
const IN_PASSING: f32 = 10.0;

/// What was found for one flaw.
#[derive(Default)]
struct Found {
    links: Vec<Link>,
    /// For the flaw's goal. A link that one names is the first of `links`.
    approaches: Vec<Approach>,
}

impl Found {
    /// A link in the course of which the goal is touched.
    fn on_the_way(link: Link) -> Self {
        let approach = Approach {
            polygon: link.from,
            feet: link.start,
            touch: Touch::Link(0),
            needs: None,
            is_awkward: true,
        };
        Self { links: vec![link], approaches: vec![approach] }
    }
}

struct Doubt<'a> {
    trial: Trial<'a>,
    nav: Nav<'a>,
    verdict: &'a Verdict,
}

/// Returns the last verdict, and the ways with all that was found.
pub fn settle(
    trial: Trial<'_>,
    explorer: &mut Explorer<'_>,
    mut ways: Ways,
    watch: Watch<'_>,
) -> Result<(Verdict, Ways), Cancelled> {
    let Trial { level, assembly } = trial;
    let mut round = 0;
    loop {
        explorer.explore(&mut ways, watch)?;
        links::sort(&mut ways);
        let regions = regions(assembly.view(), &ways);
        let nav =
            Nav { ground: assembly.view(), ways: &ways, regions: &regions, wiring: &level.wiring };
        let verdict = audit::judge(level, nav);
        let mut is_doubted = false;
        for place in verdict.flaws.iter().flat_map(places_of) {
            is_doubted |= explorer.doubt(place);
        }
        if is_doubted {
            continue;
        }
        let doubt = Doubt { trial, nav, verdict: &verdict };
        round += 1;
        let found = if round < ROUNDS { doubt.search(watch) } else { Vec::new() };
        if !watch(1.0) {
            return Err(Cancelled);
        } else if found.is_empty() {
            for (goal, is_reachable) in ways.goals.iter_mut().zip(&verdict.is_reachable) {
                goal.is_reachable = *is_reachable;
            }
            charge_for_passing(level, assembly, &mut ways.links);
            return Ok((verdict, ways));
        }
        for (goal, Found { links, approaches }) in found {
            for mut approach in approaches {
                if let Touch::Link(link) = &mut approach.touch {
                    *link = ways.links.len() as u32;
                }
                ways.goals[goal].approaches.push(approach);
            }
            ways.links.extend(links);
        }
    }
}

/// Where a way that disproves a flaw is likely to be.
fn places_of(flaw: &Flaw) -> [Vec3; 2] {
    match *flaw {
        Flaw::Unreachable { position, nearest, .. } => [position, nearest.unwrap_or(position)],
        Flaw::Barred { position, .. } => [position; 2],
        Flaw::Trap { position, entrance, .. } => [position, entrance],
    }
    .map(Vec3::from)
}

/// A bot cannot time a jump from a lift on its way, so it takes any other route first.
fn charge_for_passing(level: &Level<'_>, assembly: &Assembly<'_>, links: &mut [Link]) {
    for link in links {
        let mut gates =
            link.to.into_iter().chain([link.from]).flat_map(|it| &assembly.terrain_of(it).gates);
        if gates.any(|gate| {
            level.mobiles[gate.platform as usize].stops[gate.stations.trailing_zeros() as usize].1
        }) {
            link.seconds += IN_PASSING;
        }
    }
}

/// At most `most` of them, evenly spread.
fn thinned<T>(items: Vec<T>, most: usize) -> Vec<T> {
    let step = items.len().div_ceil(most).max(1);
    items.into_iter().step_by(step).collect()
}

impl Doubt<'_> {
    /// Each with the index of its goal, if it has approaches.
    fn search(&self, watch: Watch<'_>) -> Vec<(usize, Found)> {
        let goals = &self.nav.ways.goals;
        let is_flawed = |goal: &Goal| {
            self.verdict
                .flaws
                .iter()
                .any(|it| matches!(it, Flaw::Unreachable { what, .. } if *what == goal.what))
        };
        let missed = goals.par_iter().enumerate().filter(|(_, goal)| is_flawed(goal) && watch(1.0));
        let missed = missed.filter_map(|(at, goal)| Some((at, self.reach_for(goal)?)));
        let traps = self.verdict.traps.par_iter().filter(|_| watch(1.0));
        let escapes = traps.filter_map(|trap| {
            Some((0, Found { links: vec![self.escape(trap)?], ..Found::default() }))
        });
        missed.chain(escapes).collect()
    }

    fn is_reached(&self, polygon: u32) -> bool {
        self.verdict.reach.regions[self.nav.region_of(polygon) as usize]
    }

    fn rims_of(&self, is_wanted: impl Fn(u32) -> bool) -> Vec<Rim> {
        let assembly = self.trial.assembly;
        let all = assembly.tiles.iter().flat_map(|tile| assembly.rims_of(tile.at));
        all.filter(|rim| is_wanted(assembly.region_of(rim.polygon))).collect()
    }

    fn reach_for(&self, goal: &Goal) -> Option<Found> {
        let Trial { level, .. } = self.trial;
        let starts =
            Vec::from_iter(goal.approaches.iter().map(|it| self.nav.region_of(it.polygon)));
        if let Subject::Spawn(_) = goal.what {
            let own = Reach::of(self.nav, &starts, &Traveller::fresh(level.tuning.health.full));
            let own = Vec::from_iter(
                (0..own.regions.len() as u32).filter(|it| own.regions[*it as usize]),
            );
            return Some(Found { links: vec![self.escape(&own)?], ..Found::default() });
        }
        let in_passing = || self.touch_in_passing(Target::of(level, goal.what)?);
        let from_afar = || {
            let sensor = goals::sensor_of(level, goal.what)
                .filter(|it| it.sense == schemas::logic::Sense::Shot)?;
            let mut approaches = goals::by_sight(self.trial, sensor, LONG_SHOT, usize::MAX);
            approaches.retain(|it| self.is_reached(it.polygon) && !goal.approaches.contains(it));
            (!approaches.is_empty()).then(|| Found { approaches, ..Found::default() })
        };
        let onto_its_ground =
            || Some(Found { links: vec![self.break_in(&starts)?], ..Found::default() });
        in_passing()
            .or_else(from_afar)
            .or_else(onto_its_ground)
            .or_else(|| self.touch_from_a_ladder(goal))
    }

    fn touch_from_a_ladder(&self, goal: &Goal) -> Option<Found> {
        let level = self.trial.level;
        let (target, sensor) = (Target::of(level, goal.what), goals::sensor_of(level, goal.what));
        let cells = level.posed(&[]);
        let is_touched = |player: &Player| match (target, sensor) {
            (Some(target), _) => target.is_touched(level, player, &[]),
            (None, Some(sensor)) => sensor.is_seen_from(level, &cells, player.eye()),
            (None, None) => false,
        };
        let bounds = target.map(Target::bounds).or(sensor.map(|it| it.bounds))?;
        let climbs = ladders::toward(self.trial, bounds);
        climbs.into_iter().filter(|link| self.is_reached(link.from)).find_map(|link| {
            let Outcome { link, film } = self.trial.run(link, &[]);
            link.filter(|_| film.iter().any(is_touched)).map(Found::on_the_way)
        })
    }

    /// By a jump at it, or on any link that passes near.
    fn touch_in_passing(&self, target: Target<'_>) -> Option<Found> {
        let Trial { level, assembly } = self.trial;
        let bounds = target.bounds();
        let aim_from = |feet: Vec3| (feet + Vec3::Z).clamp(bounds.low(), bounds.high()) - Vec3::Z;
        let mut rims = Vec::from_iter(
            assembly.rims_near(bounds.centre(), RANGE).filter(|it| self.is_reached(it.polygon)),
        );
        rims.sort_by_key(|rim| rim.feet.distance(aim_from(rim.feet)).to_bits());
        let jumps = rims.iter().take(RIMS).flat_map(|rim| {
            let aim = aim_from(rim.feet);
            let beyond = rim.feet + (aim - rim.feet).with_z(0.0).normalize_or_zero() * FAR;
            let drop = attempt(
                rim.polygon,
                rim.feet,
                Move::Drop,
                aim.with_z(aim.z - FAR),
                level.tuning.movement.walk_speed,
            );
            let leaps = jumps::jumps_to(self.trial, rim, beyond).into_iter().take(1);
            jumps::jumps_to(self.trial, rim, aim).into_iter().take(1).chain(leaps).chain([drop])
        });
        let passes_near =
            |link: &Link| link.trail.iter().any(|it| bounds.grown(RANGE).holds((*it).into()));
        let usable = self.nav.ways.links.iter().zip(&self.verdict.reach.links);
        let near = usable
            .filter(|(link, is_usable)| **is_usable && passes_near(link))
            .map(|(link, _)| link);
        let again = near.take(RIMS).flat_map(|link| {
            let is_flight = matches!(link.how, Move::Trigger { .. });
            let steered = Link {
                aim: aim_from(link.end()).into(),
                speed: level.tuning.movement.sprint_speed,
                ..link.clone()
            };
            [link.clone()].into_iter().chain(is_flight.then_some(steered))
        });
        again.chain(jumps).find_map(|link| {
            let gates = &assembly.terrain_of(link.from).gates;
            let is_touched = |feet: Vec3| {
                target.is_touched(level, &Player { feet, ..Default::default() }, gates)
            };
            let link = match link.how {
                Move::Ride { .. } => {
                    link.trail.iter().any(|it| is_touched((*it).into())).then_some(link)?
                }
                _ => {
                    let outcome = self.trial.run(link, &[]);
                    outcome.film.iter().find(|it| target.is_touched(level, it, gates))?;
                    outcome.link?
                }
            };
            Some(Found::on_the_way(link))
        })
    }

    /// A link from what is reached to what leads to those regions.
    fn break_in(&self, regions: &[u32]) -> Option<Link> {
        let nav = self.nav;
        let mut island = vec![false; nav.regions.len()];
        let mut waiting = regions.to_vec();
        while let Some(region) = waiting.pop() {
            if !self.verdict.reach.regions[region as usize]
                && !std::mem::replace(&mut island[region as usize], true)
            {
                waiting.extend(&nav.regions[region as usize].neighbours);
                let into = nav
                    .ways
                    .links
                    .iter()
                    .filter(|it| it.to.is_some_and(|to| nav.region_of(to) == region));
                waiting.extend(into.map(|link| nav.region_of(link.from)));
            }
        }
        // Ground behind a door that nothing opens is no part of it: only what is jumped to counts.
        let is_steady = |polygon: u32| nav.terrain_of(polygon).gates.is_empty();
        let mut pairs = Vec::new();
        for to in thinned(self.rims_of(|region| island[region as usize]), 16 * RIMS) {
            let near = self
                .trial
                .assembly
                .rims_near(to.feet, RANGE)
                .filter(|it| self.is_reached(it.polygon));
            let effort = |from: &Rim| {
                (to.feet - from.feet).truncate().length() + 2.0 * (to.feet.z - from.feet.z).max(0.0)
            };
            let near = near.filter(|from| to.is_ledge || from.feet.z > to.feet.z);
            pairs.extend(
                near.map(|from| (effort(&from), from, to)).min_by(|a, b| a.0.total_cmp(&b.0)),
            );
        }
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        pairs.into_iter().take(RIMS).find_map(|(_, from, to)| {
            let aim = to.feet - to.outward.extend(0.0) * 0.3;
            self.first_that(self.all_ways(&from, aim), |end| {
                island[nav.region_of(end) as usize] && is_steady(end)
            })
        })
    }

    /// A link out of those regions, or to a death.
    fn escape(&self, regions: &[u32]) -> Option<Link> {
        let rims = thinned(self.rims_of(|region| regions.contains(&region)), RIMS);
        let is_out = |end: u32| {
            !regions.contains(&self.nav.region_of(end)) && self.nav.terrain_of(end).gates.is_empty()
        };
        let blind = rims.iter().flat_map(|rim| {
            let headings =
                (0..HEADINGS).map(|turn| Vec2::from_angle(turn as f32 * TAU / HEADINGS as f32));
            let outward = headings.filter(|way| way.dot(rim.outward) > 0.4);
            outward.flat_map(move |way| self.all_ways(rim, rim.feet + way.extend(0.0) * FAR))
        });
        self.first_that(blind, is_out)
    }

    fn first_that(
        &self,
        links: impl IntoIterator<Item = Link>,
        is_wanted: impl Fn(u32) -> bool,
    ) -> Option<Link> {
        links.into_iter().find_map(|link| {
            let outcome = self.trial.run(link.clone(), &[]);
            // A scramble ends wherever it first stands on what is wanted.
            if link.how == Move::Scramble {
                let standing = outcome.film.iter().filter(|it| it.footing != Footing::Air);
                let mut ends = standing.filter(|it| {
                    self.trial.assembly.polygon_under(it, &[]).is_some_and(&is_wanted)
                });
                let link = Link { trail: vec![ends.next()?.feet.into()], ..link };
                return self.trial.run(link, &[]).link.filter(|it| it.to.is_some_and(&is_wanted));
            }
            outcome.link.filter(|it| it.to.is_some_and(&is_wanted))
        })
    }

    /// A jump, a scramble of many hops, and a jump from a prop.
    fn all_ways(&self, from: &Rim, aim: Vec3) -> Vec<Link> {
        let movement = &self.trial.level.tuning.movement;
        let cells = self.trial.level.posed_near(from.feet, &[]);
        let way = (aim - from.feet).with_z(0.0).normalize_or_zero();
        let wall_at = |height: f32| {
            let hit =
                self.trial.level.world(&cells).ray(from.feet + Vec3::Z * height, way, WALL_NEAR);
            hit.is_some_and(|hit| hit.normal.z.abs() < 0.1)
        };
        let over = jumps::highest(movement) + 0.1;
        let mut links = Vec::new();
        if !(wall_at(0.6) && wall_at(over)) {
            links.extend(jumps::jumps_to(self.trial, from, aim));
            links.push(attempt(from.polygon, from.feet, Move::Drop, aim, movement.crouch_speed));
            links.push(attempt(
                from.polygon,
                from.feet,
                Move::Scramble,
                aim,
                movement.sprint_speed,
            ));
        }
        if let Some(height) = self.prop_height(from).filter(|height| !wall_at(height + over)) {
            links.push(attempt(
                from.polygon,
                from.feet + Vec3::Z * height,
                Move::FromProp,
                aim,
                movement.walk_speed,
            ));
        }
        links
    }

    /// The top of the highest prop that a player can stand on at a rim, over that. It lies there, or
    /// can be pushed there.
    fn prop_height(&self, rim: &Rim) -> Option<f32> {
        let Trial { level, assembly } = self.trial;
        let map = level.map;
        let highest = jumps::highest(&level.tuning.movement);
        let gravity = Vec3::from(map.setup.gravity).length();
        let height_of = |body: usize| {
            let bounds: Bounds = map.start_of(body).bounds(&map.bodies[body]);
            let foot = bounds.centre().with_z(bounds.min[2]);
            let top = bounds.max[2] - rim.feet.z;
            if (foot - rim.feet).truncate().length() < 1.5 + bounds.size().x / 2.0
                && (0.0..2.0 * highest).contains(&top)
            {
                return Some(top);
            }
            let own = &map.setup.bodies[body];
            let slides = own.mass * gravity * (own.friction * 0.5).sqrt()
                < level.tuning.movement.push_strength;
            let floor = assembly.view().locate(foot, [0.5, 0.5, 3.0], |_| true)?;
            let is_loose = slides && map.bodies[body].rig.is_none() && bounds.size().z <= highest;
            (is_loose && assembly.region_of(floor) == assembly.region_of(rim.polygon))
                .then(|| bounds.size().z)
        };
        let height = (0..map.setup.bodies.len()).filter_map(height_of).reduce(f32::max)?;
        let has_room =
            map.world.collision.ray(rim.feet + Vec3::Z * 0.5, Vec3::Z, height + 1.3).is_none();
        has_room.then_some(height)
    }
}
