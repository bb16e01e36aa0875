//! Where a brain goes of its own accord: to health, or just somewhere else.

use glam::{Vec2, Vec3};
use schemas::Bounds;
use schemas::navigation::{Goal, Polygon, Subject};

use super::perception::sees_point;
use super::{Destination, Situation};
use crate::sim::{Player, TICKS_PER_SECOND};

/// The ticks for which it stays away from a pickup that was gone, or out of its reach.
const PASS_OVER: u32 = 12 * TICKS_PER_SECOND;
/// The ticks for which it follows no sound, after one has led nowhere.
const CALM: u32 = 3 * TICKS_PER_SECOND;
/// It fetches no health from further away, in metres.
const FURTHEST_HEALTH: f32 = 60.0;
/// How far it roams at a time, other than to a goal, in metres.
const STROLL: f32 = 24.0;
/// The share of its walks that go to a goal.
const TO_GOALS: f32 = 0.4;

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

    /// A pickup's index, and the way to it.
    pub fn nearest_health(
        &mut self,
        situation: &Situation<'_>,
        own: &Player,
    ) -> Option<(u32, Destination)> {
        let goals = situation.nav?.ways.goals.iter().zip(0..).filter_map(|(goal, at)| {
            let Subject::Pickup(pickup) = goal.what else { return None };
            let distance = own.feet.distance(goal.position.into());
            let is_worth = goal.is_reachable
                && distance < FURTHEST_HEALTH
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
        let is_harmless = |goal: &Goal| match goal.what {
            Subject::Sensor(sensor) => nav.wiring.harm(sensor as u16) == 0,
            _ => true,
        };
        let goal = &nav.ways.goals[at];
        let is_in_trap = goal
            .approaches
            .iter()
            .any(|it| nav.ground.polygon(it.polygon).is(Polygon::TRAP | Polygon::SHUT_IN));
        if goal.is_reachable && is_harmless(goal) && !is_in_trap {
            return Destination::Goal(at as u32);
        }
    }
    // By area, on any floor, round the place or else round itself.
    for centre in [place, own.feet] {
        let mut chosen = None;
        let mut total = 0.0;
        for (at, polygon) in
            nav.ground.polygons_in(Bounds::around(centre, Vec3::new(6.0, 6.0, 100.0)))
        {
            let hurts = nav.terrain_of(at).sensors.iter().any(|each| nav.wiring.harm(*each) > 0);
            let is_pleasant = polygon.is(Polygon::REACHED)
                && !polygon.is(Polygon::TRAP | Polygon::SHUT_IN | Polygon::SWIM)
                && nav.terrain_of(at).gates.is_empty()
                && nav.regions[polygon.region as usize].area > 2.0;
            if is_pleasant && !hurts {
                total += polygon.area();
                if random.f32() * total <= polygon.area() {
                    chosen = Some(polygon);
                }
            }
        }
        if let Some(polygon) = chosen {
            let [low, high] = polygon.centres();
            let point = low + (high - low) * Vec2::new(random.f32(), random.f32());
            return Destination::Place(polygon.nearest(point));
        }
    }
    Destination::Place(place)
}
