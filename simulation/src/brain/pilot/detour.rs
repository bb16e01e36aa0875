//! The shortest way round the props and animated figures that are in the way, by the corners of their
//! outlines.

use glam::{Vec2, Vec3};
use schemas::Bounds;
use schemas::player::{RADIUS, STEP_HEIGHT};

use super::Trip;
use super::avoidance::is_safe_at;
use crate::brain::Prop;

/// How far ahead a way is looked for, in metres.
const RANGE: f32 = 4.0;
const MOST_PROPS: usize = 5;
/// The gap that it keeps from a prop's corners, in metres.
const BERTH: f32 = 0.12;

/// A place in the search.
struct Node {
    place: Vec2,
    /// The length of the shortest way to it so far, in metres.
    cost: f32,
    /// The first place on that way.
    first: Vec2,
}

/// A prop from above, grown by a player's radius.
struct Outline {
    centre: Vec2,
    /// Of unit length.
    along: Vec2,
    half: Vec2,
}

impl Outline {
    fn of(prop: &Prop) -> Self {
        let axes = prop.half_axes.map(Vec3::truncate);
        let longest = axes.into_iter().max_by_key(|axis| axis.length_squared().to_bits());
        let along = longest.unwrap_or_default().normalize_or(Vec2::X);
        let half = axes.iter().map(|axis| Vec2::new(axis.dot(along), axis.dot(along.perp())).abs());
        Self { centre: prop.bounds.centre().truncate(), along, half: half.sum::<Vec2>() + RADIUS }
    }

    fn local(&self, point: Vec2) -> Vec2 {
        let off = point - self.centre;
        Vec2::new(off.dot(self.along), off.dot(self.along.perp()))
    }

    fn holds(&self, point: Vec2) -> bool {
        self.local(point).abs().cmplt(self.half).all()
    }

    /// A way that starts inside is blocked only if it goes deeper.
    fn blocks(&self, from: Vec2, to: Vec2) -> bool {
        let (start, end) = (self.local(from), self.local(to));
        let depth = (self.half - start.abs()).min_element().max(0.0);
        let half = self.half - depth - 0.02;
        let inverse = (end - start).recip().clamp(Vec2::splat(-1e9), Vec2::splat(1e9));
        let [a, b] = [-half, half].map(|side| (side - start) * inverse);
        half.min_element() > 0.0
            && a.min(b).max_element().max(0.0) < a.max(b).min_element().min(1.0)
    }

    fn corners(&self) -> [Vec2; 4] {
        let signs = [Vec2::ONE, Vec2::new(-1.0, 1.0), Vec2::NEG_ONE, Vec2::new(1.0, -1.0)];
        signs.map(|sign| self.centre + self.along.rotate(sign * (self.half + BERTH)))
    }
}

/// A box round each animated figure within range. Its limbs are what moves and is no platform.
fn figures_near(trip: Trip<'_>) -> Vec<Prop> {
    let near = Bounds::of([trip.own.feet]).grown(RANGE);
    let platforms = &trip.nav.ways.platforms;
    let is_limb = |carrier: usize, reach: Option<Bounds>| {
        reach.is_some_and(|reach| reach.touches(near))
            && platforms.binary_search_by_key(&carrier, |it| it.carrier as usize).is_err()
    };
    let mut figures: Vec<Bounds> = Vec::new();
    for (.., limb) in trip.situation.collision.placed(is_limb) {
        let touching = figures.extract_if(.., |figure| figure.grown(RADIUS).touches(limb));
        let joined = touching.fold(limb, Bounds::join);
        figures.push(joined);
    }
    figures.into_iter().map(Prop::upright).collect()
}

/// Where to head for on the way to `place`. `None` if the way is clear, or if there is none round.
pub fn waypoint(trip: Trip<'_>, place: Vec3) -> Option<Vec3> {
    let Trip { situation, own, .. } = trip;
    let start = own.feet.truncate();
    let away =
        |prop: &Prop| own.feet.distance(own.feet.clamp(prop.bounds.low(), prop.bounds.high()));
    let is_in_way = |prop: &&Prop| {
        prop.bounds.max[2] > own.feet.z + STEP_HEIGHT
            && prop.bounds.min[2] < own.eye().z
            && away(prop) < RANGE
    };
    let figures = figures_near(trip);
    let mut props = Vec::from_iter(situation.scene.props.iter().chain(&figures).filter(is_in_way));
    props.sort_by_key(|prop| away(prop).to_bits());
    let outlines = Vec::from_iter(props.into_iter().take(MOST_PROPS).map(Outline::of));
    let is_free = |point: &Vec2| !outlines.iter().any(|outline| outline.holds(*point));
    let is_blocked = |from: Vec2, to: Vec2| outlines.iter().any(|outline| outline.blocks(from, to));
    let ends = [1.0, 1.4, 2.0].map(|times| start.move_towards(place.truncate(), times * RANGE));
    let end = ends.into_iter().find(is_free).filter(|end| is_blocked(start, *end))?;

    let on_floor = |point: Vec2| point.extend(own.feet.z);
    let corners = outlines.iter().flat_map(Outline::corners).filter(is_free);
    let corners = corners.filter(|corner| is_safe_at(situation, own, on_floor(*corner)));
    let unreached = |place| Node { place, cost: f32::MAX, first: place };
    let mut open = Vec::from_iter(corners.chain([end]).map(unreached));
    let mut at = Node { place: start, cost: 0.0, first: start };
    while at.place != end {
        let Node { place: from, cost, first } = at;
        for next in &mut open {
            let to = next.place;
            let through = cost + from.distance(to);
            let is_walled = || {
                let waist = on_floor(from) + Vec3::Z;
                situation.collision.ray(waist, on_floor(to) + Vec3::Z - waist, 1.0).is_some()
                    || !is_safe_at(situation, own, on_floor(from.midpoint(to)))
            };
            if through < next.cost && !is_blocked(from, to) && !is_walled() {
                // A corner that it has come to is behind it.
                let is_first = first.distance(start) < 2.0 * BERTH;
                next.cost = through;
                next.first = if is_first { to } else { first };
            }
        }
        let reached = open.iter().enumerate().filter(|(_, it)| it.cost < f32::MAX);
        let (best, _) =
            reached.min_by_key(|(_, it)| (it.cost + it.place.distance(end)).to_bits())?;
        at = open.swap_remove(best);
    }
    Some(on_floor(at.first))
}
