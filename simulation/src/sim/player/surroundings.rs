//! Gathers the obstacles near a player, and sweeps its capsule against them.
//!
//! Every obstacle is convex, so its distance along any line is a convex function. Newton's method
//! on that function never overshoots, which turns a distance query into an exact sweep
//! (conservative advancement).

use glam::Vec3;
use rapier3d::parry::query::{self, Ray};
use rapier3d::parry::shape::{Segment, Triangle};
use rapier3d::prelude::Pose;
use schemas::Bounds;
use schemas::player::{HEIGHT, RADIUS, STEP_HEIGHT, WALKABLE};

use super::spine::{is_plainly_beyond, spine_to_triangle};
use crate::sim::{BodyState, CollisionWorld, Map, Motion};

/// The skin width: the gap that the capsule keeps from every obstacle, in metres.
pub const SKIN: f32 = 0.004;
/// The tolerance at which a sweep has converged, in metres.
const CLOSE_ENOUGH: f32 = 0.0005;
const MOST_ROUNDS: usize = 16;
/// The least normal Z at which a contact with a ledge's edge still supports a player.
pub const LEDGE: f32 = 0.15;

#[derive(Clone, Copy)]
enum Obstacle {
    /// With the mover that it is part of, if any.
    Triangle(Triangle, Option<usize>),
    /// A side of the map's bounds: its inward normal, and a point on it.
    Side(Vec3, Vec3),
    Body(usize),
}

/// The closest contact between an obstacle and the capsule.
#[derive(Clone, Copy)]
pub struct Contact {
    /// The separation in metres, which is negative when they overlap.
    pub gap: f32,
    /// Points from the obstacle to the capsule.
    pub normal: Vec3,
    pub point: Vec3,
    pub body: Option<usize>,
    pub mover: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct SweepHit {
    /// The fraction of the sweep that was travelled before the hit.
    pub share: f32,
    pub touch: Contact,
    /// Whether a player can stand there.
    pub holds: bool,
}

pub struct Surroundings<'a> {
    pub map: &'a Map,
    pub bodies: &'a [BodyState],
    pub height: f32,
    obstacles: Vec<(Bounds, Obstacle)>,
}

impl<'a> Surroundings<'a> {
    /// Gathers all that a player can touch within `reach` of `feet`, plus a step or a shove.
    pub fn new(
        collision: CollisionWorld<'a>,
        bodies: &'a [BodyState],
        feet: Vec3,
        height: f32,
        reach: f32,
    ) -> Self {
        let region = capsule_bounds(feet, HEIGHT).grown(reach + STEP_HEIGHT + 0.1);
        Self::within(region, collision, bodies, feet, height)
    }

    /// The same where there are no bodies, so that no shove takes the player aside.
    pub fn without_bodies(
        collision: CollisionWorld<'a>,
        feet: Vec3,
        height: f32,
        reach: f32,
    ) -> Self {
        let capsule = capsule_bounds(feet, HEIGHT);
        let margin = reach + Vec3::new(0.1, 0.1, STEP_HEIGHT + 0.1);
        let region = Bounds::new(capsule.low() - margin, capsule.high() + margin);
        Self::within(region, collision, &[], feet, height)
    }

    fn within(
        region: Bounds,
        collision: CollisionWorld<'a>,
        bodies: &'a [BodyState],
        feet: Vec3,
        height: f32,
    ) -> Self {
        let map = collision.map;
        let mut obstacles = Vec::with_capacity(64);
        let handrails = map.handrails_in(region);
        collision.triangles_in(region, |triangle, mover| {
            if triangle.normal() != Vec3::ZERO && !handrails.include(&triangle.corners) {
                let [a, b, c] = triangle.corners;
                let bounds = Bounds::new(a.min(b).min(c), a.max(b).max(c));
                obstacles.push((bounds, Obstacle::Triangle(Triangle::new(a, b, c), mover)));
            }
        });
        let walls = walls(map);
        let sides = [
            (Vec3::X, walls.low()),
            (Vec3::Y, walls.low()),
            (Vec3::NEG_X, walls.high()),
            (Vec3::NEG_Y, walls.high()),
        ];
        let is_near = |(inward, on): &(Vec3, Vec3)| inward.dot(feet - *on) < region.size().x;
        obstacles.extend(
            sides
                .into_iter()
                .filter(is_near)
                .map(|(inward, on)| (region, Obstacle::Side(inward, on))),
        );
        for (at, (kind, body)) in map.bodies.iter().zip(bodies).enumerate() {
            if body.motion != Motion::Gone && region.grown(kind.reach()).holds(body.position) {
                obstacles.push((body.bounds(kind), Obstacle::Body(at)));
            }
        }
        Self { map, bodies, height, obstacles }
    }

    /// Everything within `gap` of the capsule.
    pub fn touches(&self, feet: Vec3, gap: f32) -> impl Iterator<Item = Contact> {
        let near = self.near(capsule_bounds(feet, self.height).grown(gap));
        near.filter(move |obstacle| !self.is_plainly_clear(obstacle, feet, Vec3::ZERO, gap))
            .map(move |obstacle| self.touch(obstacle, feet, self.height))
            .filter(move |touch| touch.gap < gap)
    }

    /// The same, of the bodies alone.
    pub fn body_touches(&self, feet: Vec3, gap: f32) -> impl Iterator<Item = Contact> {
        let region = capsule_bounds(feet, self.height).grown(gap);
        // They come last.
        let first = self.obstacles.partition_point(|(_, each)| !matches!(each, Obstacle::Body(_)));
        let near = self.obstacles[first..].iter().filter(move |(bounds, _)| bounds.touches(region));
        near.map(move |(_, obstacle)| self.touch(obstacle, feet, self.height))
            .filter(move |touch| touch.gap < gap)
    }

    pub fn has_headroom(&self, feet: Vec3, height: f32) -> bool {
        self.sweep(feet, Vec3::Z * (height - self.height), true).is_none()
    }

    /// The first hit along `travel`. An obstacle already in contact blocks only a move into it.
    pub fn sweep(&self, feet: Vec3, travel: Vec3, with_bodies: bool) -> Option<SweepHit> {
        let region = capsule_bounds(feet, self.height)
            .join(capsule_bounds(feet + travel, self.height))
            .grown(SKIN);
        let mut first = None::<SweepHit>;
        let tie = 2.0 * CLOSE_ENOUGH / travel.length().max(1e-6);
        for obstacle in
            self.near(region).filter(|each| with_bodies || !matches!(each, Obstacle::Body(_)))
        {
            if self.is_plainly_clear(obstacle, feet, travel, SKIN) {
                continue;
            }
            let Some((share, touch)) = self.advance(obstacle, feet, travel) else { continue };
            let stop = SweepHit { share, touch, holds: self.holds(obstacle, &touch) };
            first = Some(match first {
                // An edge belongs to two triangles, and is ground if either is.
                Some(other)
                    if (other.share - share).abs() <= tie
                        && other.holds != stop.holds
                        && travel.z < 0.0 =>
                {
                    SweepHit {
                        share: other.share.min(share),
                        ..if other.holds { other } else { stop }
                    }
                }
                Some(other) if other.share <= share => other,
                _ => stop,
            });
        }
        first
    }

    fn near(&self, region: Bounds) -> impl Iterator<Item = &Obstacle> {
        self.obstacles
            .iter()
            .filter(move |(bounds, _)| bounds.touches(region))
            .map(|(_, obstacle)| obstacle)
    }

    /// Whether a rough test shows an obstacle to be more than `gap` away all along `travel`.
    fn is_plainly_clear(&self, obstacle: &Obstacle, feet: Vec3, travel: Vec3, gap: f32) -> bool {
        let Obstacle::Triangle(triangle, _) = obstacle else { return false };
        let triangle = Triangle::new(triangle.a - feet, triangle.b - feet, triangle.c - feet);
        is_plainly_beyond(&triangle, [RADIUS, self.height - RADIUS], travel, RADIUS + gap)
    }

    fn advance(&self, obstacle: &Obstacle, feet: Vec3, travel: Vec3) -> Option<(f32, Contact)> {
        // `met` is where the capsule entered the skin. That may be only a graze, as when it slides
        // along a wall past the top edge, so the search goes a little deeper to find out.
        let mut share = 0.0;
        let mut met = None;
        for _ in 0..MOST_ROUNDS {
            let touch = self.touch(obstacle, feet + travel * share, self.height);
            let closing = -touch.normal.dot(travel);
            // A move may end in the outer half of the skin, so that rounding never stalls a slide.
            if closing <= 1e-7 || touch.gap - closing * (1.0 - share) >= SKIN / 2.0 {
                return None;
            }
            met = met.or((touch.gap < SKIN + CLOSE_ENOUGH).then_some((share, touch)));
            share += (touch.gap - if met.is_some() { SKIN / 8.0 } else { SKIN }) / closing;
            if touch.gap < SKIN / 4.0 || share >= 1.0 {
                break;
            }
        }
        met.or_else(|| {
            Some((
                share.min(1.0),
                self.touch(obstacle, feet + travel * share.min(1.0), self.height),
            ))
        })
    }

    /// Whether the contact supports a player: walkable ground, or the edge of such ground.
    fn holds(&self, obstacle: &Obstacle, touch: &Contact) -> bool {
        let top_is_level = || match obstacle {
            Obstacle::Triangle(triangle, _) => {
                triangle.scaled_normal().normalize_or_zero().z.abs() >= WALKABLE
            }
            Obstacle::Side(..) => false,
            Obstacle::Body(at) => {
                let kind = &self.map.bodies[*at];
                let inward = -touch.normal.with_z(0.0).normalize_or_zero();
                let ray = Ray::new(touch.point + inward * 0.005 + Vec3::Z * 0.03, Vec3::NEG_Z);
                let hit = kind.shape.cast_ray_and_get_normal(
                    &(self.bodies[*at].pose() * kind.offset),
                    &ray,
                    0.06,
                    true,
                );
                hit.is_some_and(|hit| hit.normal.z >= 0.9)
            }
        };
        touch.normal.z >= WALKABLE || touch.normal.z > LEDGE && top_is_level()
    }

    fn touch(&self, obstacle: &Obstacle, feet: Vec3, height: f32) -> Contact {
        // Work relative to the feet, where floats are most precise.
        let spine = Segment::new(Vec3::Z * RADIUS, Vec3::Z * (height - RADIUS));
        let (distance, normal, point, body) = match *obstacle {
            Obstacle::Side(inward, on) => {
                (inward.dot(feet - on), inward, spine.a - inward * RADIUS, None)
            }
            Obstacle::Triangle(Triangle { a, b, c }, _) => {
                let (distance, normal, point) =
                    spine_to_triangle(&spine, &Triangle::new(a - feet, b - feet, c - feet));
                (distance, normal, point, None)
            }
            Obstacle::Body(at) => {
                let kind = &self.map.bodies[at];
                let state = &self.bodies[at];
                let pose = Pose::from_parts(state.position - feet, state.rotation) * kind.offset;
                let contact =
                    query::contact(&pose, &*kind.shape, &Pose::IDENTITY, &spine, f32::MAX)
                        .ok()
                        .flatten();
                let contact = contact
                    .filter(|contact| contact.dist.is_finite() && contact.normal1.is_normalized());
                contact.map_or((0.0, Vec3::X, spine.a, Some(at)), |contact| {
                    (contact.dist, contact.normal1, contact.point1, Some(at))
                })
            }
        };
        let mover = if let Obstacle::Triangle(_, mover) = obstacle { *mover } else { None };
        Contact { gap: distance - RADIUS, normal, point: feet + point, body, mover }
    }
}

fn capsule_bounds(feet: Vec3, height: f32) -> Bounds {
    Bounds::new(feet - Vec3::new(RADIUS, RADIUS, 0.0), feet + Vec3::new(RADIUS, RADIUS, height))
}

/// The map's bounds, widened if a player would not fit between them.
pub fn walls(map: &Map) -> Bounds {
    map.setup.bounds.join(Bounds::of([map.setup.bounds.centre()]).grown(RADIUS + 4.0 * SKIN))
}

/// How far a player's capsule is from the map. It is negative when they overlap.
pub fn clearance(collision: CollisionWorld<'_>, feet: Vec3, height: f32) -> f32 {
    Surroundings::new(collision, &[], feet, height, 0.0)
        .touches(feet, RADIUS)
        .fold(RADIUS, |least, touch| least.min(touch.gap))
}

/// `feet`, or the nearest place above it and inside the bounds that overlaps nothing.
pub fn free_place(collision: CollisionWorld<'_>, feet: Vec3, height: f32) -> Vec3 {
    let map = collision.map;
    let inside = walls(map).grown(-RADIUS - SKIN / 2.0);
    let mut feet = feet.max(inside.low()).min(inside.high()).with_z(feet.z);
    let mut rise = SKIN;
    while clearance(collision, feet, height) < SKIN / 4.0 && feet.z < map.setup.bounds.max[2] + SKIN
    {
        feet.z += rise.max(feet.z.abs() * 1e-6);
        rise = (rise * 1.3).min(0.1f32.max(map.setup.bounds.size().z / 500.0));
    }
    feet
}
