//! Where a brain goes of its own accord: to a pickup, or just somewhere else.

use glam::{Vec2, Vec3};
use schemas::Bounds;
use schemas::navigation::{Goal, Polygon, Subject};

use super::perception::sees_point;
use super::{Destination, Situation};
use crate::nav::{Nav, UNDERFOOT};
use crate::sim::{Player, TICKS_PER_SECOND};

/// The ticks for which it stays away from a pickup that was gone, or out of its reach.
const PASS_OVER: u32 = 12 * TICKS_PER_SECOND;
/// The ticks for which it follows no sound, after one has led nowhere.
const CALM: u32 = 3 * TICKS_PER_SECOND;
/// How far it roams at a time, other than to a goal, in metres.
const STROLL: f32 = 24.0;
/// The share of its walks that go to a goal.
const TO_GOALS: f32 = 0.4;
/// The others go to a region of more than this many square metres.
const ROOMY: f32 = 2.0;
/// And seldom less far than this, in metres.
const WORTH_GOING: f32 = 4.0;
/// The places of each polygon among which it chooses.
const SAMPLES: usize = 4;

#[derive(Clone, Default)]
pub struct Errands {
    /// Pickups, each with the ticks for which it is still passed over.
    passed_over: Vec<(u32, u32)>,
    calm_for: u32,
    /// The pickup that it last chose.
    wanted: Option<u32>,
}

impl Errands {
    /// It learns that a pickup is gone only by seeing its place.
    pub fn observe(&mut self, situation: &Situation<'_>, own: &Player) {
        self.calm_for = self.calm_for.saturating_sub(1);
        self.passed_over.retain_mut(|(_, ticks)| {
            *ticks -= 1;
            *ticks > 0
        });
        let Some(wanted) = self.wanted.take() else { return };
        let pickup = situation.collision.map.setup.logic.pickups.get(wanted as usize);
        let is_taken = situation.scene.taken.get(wanted as usize) == Some(&true);
        if is_taken && pickup.is_some_and(|it| sees_point(situation, own, it.position.into())) {
            self.pass_over(wanted);
        }
    }

    pub fn pass_over(&mut self, pickup: u32) {
        self.passed_over.push((pickup, PASS_OVER));
    }

    pub fn calm_down(&mut self) {
        self.calm_for = CALM;
    }

    /// Whether it goes after somebody that it does not see.
    pub fn is_keen(&self) -> bool {
        self.calm_for == 0
    }

    /// The nearest pickup that `is_wanted` within `range` metres: its index, and the way to it.
    pub fn nearest_pickup(
        &mut self,
        situation: &Situation<'_>,
        own: &Player,
        range: f32,
        is_wanted: impl Fn(usize) -> bool,
    ) -> Option<(u32, Destination)> {
        let goals = situation.nav?.ways.goals.iter().zip(0..).filter_map(|(goal, at)| {
            let Subject::Pickup(pickup) = goal.what else { return None };
            let distance = own.feet.distance(goal.position.into());
            let is_worth = goal.is_reachable
                && distance < range
                && is_wanted(pickup as usize)
                && self.passed_over.iter().all(|(other, _)| *other != pickup);
            is_worth.then_some((distance, pickup, at))
        });
        let (_, pickup, goal) = goals.min_by(|a, b| a.0.total_cmp(&b.0))?;
        self.wanted = Some(pickup);
        Some((pickup, Destination::Goal(goal)))
    }
}

/// A pickup, a spawn, a switch, or any safe ground nearby.
pub fn somewhere(
    situation: &Situation<'_>,
    own: &Player,
    random: &mut fastrand::Rng,
) -> Destination {
    let off = (Vec2::new(random.f32(), random.f32()) * 2.0 - 1.0) * STROLL;
    let place = own.feet + off.extend(0.0);
    let Some(nav) = situation.nav else { return Destination::Place(place) };
    if random.f32() < TO_GOALS && !nav.ways.goals.is_empty() {
        let at = random.usize(..nav.ways.goals.len());
        let is_worth = |goal: &Goal| match goal.what {
            Subject::Spawn(_) => own.feet.distance(goal.position.into()) > WORTH_GOING,
            Subject::Sensor(sensor) => nav.wiring.harm(sensor as u16) == 0,
            _ => true,
        };
        let goal = &nav.ways.goals[at];
        let is_in_trap = goal
            .approaches
            .iter()
            .any(|it| nav.ground.polygon(it.polygon).is(Polygon::TRAP | Polygon::SHUT_IN));
        if goal.is_reachable && is_worth(goal) && !is_in_trap {
            return Destination::Goal(at as u32);
        }
    }
    // Round the place, or else round itself. A rail or a rock will do where there is nothing more.
    let is_roomy = |region: u32| nav.regions[region as usize].area > ROOMY;
    let found = ground_round(nav, place, &is_roomy, own, random)
        .or_else(|| ground_round(nav, own.feet, &is_roomy, own, random))
        .or_else(|| ground_round(nav, own.feet, &|_| true, own, random));
    Destination::Place(found.unwrap_or(place))
}

/// A place on the ground that it stands on, to which there is surely a route.
pub fn somewhere_near(
    situation: &Situation<'_>,
    own: &Player,
    random: &mut fastrand::Rng,
) -> Option<Destination> {
    let nav = situation.nav?;
    let here = nav.region_of(nav.ground.locate(own.feet, UNDERFOOT, |_| true)?);
    ground_round(nav, own.feet, &|region| region == here, own, random).map(Destination::Place)
}

/// A safe place in one of those regions, on any floor, chosen by area.
fn ground_round(
    nav: Nav<'_>,
    centre: Vec3,
    is_wanted: &dyn Fn(u32) -> bool,
    own: &Player,
    random: &mut fastrand::Rng,
) -> Option<Vec3> {
    let mut chosen = None;
    let mut total = 0.0;
    for (at, polygon) in nav.ground.polygons_in(Bounds::around(centre, Vec3::new(6.0, 6.0, 100.0)))
    {
        let hurts = nav.terrain_of(at).sensors.iter().any(|each| nav.wiring.harm(*each) > 0);
        let is_pleasant = polygon.is(Polygon::REACHED)
            && !polygon.is(Polygon::TRAP | Polygon::SHUT_IN | Polygon::SWIM)
            && nav.terrain_of(at).gates.is_empty();
        if !is_pleasant || hurts || !is_wanted(polygon.region) {
            continue;
        }
        let [low, high] = polygon.centres();
        for _ in 0..SAMPLES {
            let point = polygon.nearest(low + (high - low) * Vec2::new(random.f32(), random.f32()));
            // On small ground, it goes from end to end.
            let worth = libm::powf((point.distance(own.feet) / WORTH_GOING).min(1.0), 6.0);
            let weight = polygon.area() * worth;
            total += weight;
            if random.f32() * total <= weight {
                chosen = Some(point);
            }
        }
    }
    chosen
}
