//! Steering round props and players, and noticing that no headway is being made.

use glam::{Vec2, Vec3};
use schemas::Bounds;
use schemas::navigation::Polygon;
use schemas::player::{RADIUS, STEP_HEIGHT};

use super::Trip;
use crate::brain::Situation;
use crate::nav::Steering;
use crate::sim::{Buttons, Player, PlayerId};

/// How far ahead it looks for what is in the way, in metres.
const LOOKAHEAD: f32 = 1.8;
/// The turns that it tries, in radians.
const SWERVES: [f32; 4] = [0.35, 0.7, 1.1, 1.5];
/// Coming this much nearer to the next corner is headway, in metres.
const HEADWAY: f32 = 0.15;
/// After so many ticks with none, it stops going round things, and pushes.
const PUSH_AFTER: u32 = 40;
/// After so many, it hops and sidesteps too.
const WRIGGLE_AFTER: u32 = 70;
/// After so many, it is stuck.
const STUCK_AFTER: u32 = 130;
/// The ticks for which it goes on pushing.
const PUSHING: u32 = 90;

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Moving,
    Stuck,
}

#[derive(Clone, Default)]
pub struct Avoidance {
    /// The leg that it is on, and the least distance to its corner so far.
    best: Option<(usize, f32)>,
    last_distance: f32,
    /// Ticks with no headway.
    idle: u32,
    pushes_for: u32,
    /// Whether it last went round to the right, and so tries that first.
    keeps_right: bool,
}

impl Avoidance {
    pub fn reset(&mut self) {
        self.best = None;
    }

    /// `distance` is to the corner that it heads for, from that leg of its route.
    pub fn watch(&mut self, leg: usize, distance: f32) -> Verdict {
        let is_new_corner =
            (distance - std::mem::replace(&mut self.last_distance, distance)).abs() > 0.5;
        match self.best {
            Some((then, least)) if leg == then && distance > least - HEADWAY => self.idle += 1,
            None => self.best = Some((leg, distance)),
            _ => {
                self.best = Some((leg, distance));
                self.idle = 0;
            }
        }
        if is_new_corner {
            self.best = Some((leg, distance));
        }
        self.pushes_for =
            if self.idle == PUSH_AFTER { PUSHING } else { self.pushes_for.saturating_sub(1) };
        if self.idle < STUCK_AFTER {
            return Verdict::Moving;
        }
        self.idle = 0;
        self.keeps_right ^= true;
        Verdict::Stuck
    }

    /// Hops, and then steps aside, once it has made no headway for a while.
    pub fn wriggle(&self, steering: Steering) -> Steering {
        let Some(ticks) = self.idle.checked_sub(WRIGGLE_AFTER) else { return steering };
        let turn = if self.keeps_right { -1.3 } else { 1.3 };
        let velocity =
            Vec2::from_angle(if ticks > 30 { turn } else { 0.0 }).rotate(steering.velocity);
        Steering { velocity, ..steering }.holding(Buttons::JUMP, ticks == 0)
    }

    /// Turns from the straight way to `place` by as little as clears what is in it.
    pub fn steer_round(
        &mut self,
        trip: Trip<'_>,
        id: PlayerId,
        steering: Steering,
        place: Vec3,
    ) -> Steering {
        let Trip { situation, own, .. } = trip;
        let Some(ahead) = steering.velocity.try_normalize().filter(|_| self.pushes_for == 0) else {
            return steering;
        };
        let reach = LOOKAHEAD.min((place - own.feet).truncate().length());
        let body = Bounds::new(
            own.feet + Vec3::new(-RADIUS, -RADIUS, STEP_HEIGHT),
            own.feet + Vec3::new(RADIUS, RADIUS, own.height()),
        );
        let near = Bounds::around(body.centre(), body.size() / 2.0 + Vec3::new(reach, reach, 0.0));
        let figures =
            situation.scene.figures.iter().filter(|figure| figure.id != id).map(|figure| {
                let half = Vec3::new(0.2, 0.2, figure.height / 2.0);
                Bounds::around(figure.feet + Vec3::Z * half.z, half)
            });
        let props = situation.scene.props.iter().copied().filter(|_| !trip.pushes);
        let obstacles = Vec::from_iter(props.chain(figures).filter(|each| each.touches(near)));
        let is_clear =
            |way: Vec2| obstacles.iter().all(|each| misses(*each, own.feet.truncate(), way, reach));
        if is_clear(ahead) {
            return steering;
        }
        let sides = if self.keeps_right { [-1.0, 1.0] } else { [1.0, -1.0] };
        // The far side only if the near one is no good at all, or it would dither.
        for turn in sides.into_iter().flat_map(|side| SWERVES.map(|swerve| side * swerve)) {
            let way = Vec2::from_angle(turn).rotate(ahead);
            if is_clear(way) && is_safe(situation, own, way) {
                self.keeps_right = turn < 0.0;
                return Steering { velocity: way * steering.velocity.length(), ..steering };
            }
        }
        steering
    }
}

/// Whether a player who goes `reach` along `way` stays clear of a box, or is leaving it.
fn misses(obstacle: Bounds, from: Vec2, way: Vec2, reach: f32) -> bool {
    let flat = Bounds::new(obstacle.low().with_z(0.0), obstacle.high().with_z(0.0));
    let from = from.extend(0.0);
    let wide = flat.grown(RADIUS);
    if wide.holds(from) {
        let toward = from.clamp(flat.low(), flat.high()) - from;
        return toward.truncate().normalize_or_zero().dot(way) < 0.1;
    }
    wide.ray_entry(from, Bounds::ray_inverse(way.extend(0.0)), reach).is_none()
}

/// Whether the next metre along `way` is ground that does nothing to a player.
pub fn is_safe(situation: &Situation<'_>, own: &Player, way: Vec2) -> bool {
    let Some(nav) = situation.nav else {
        return situation
            .collision
            .ray(own.feet + Vec3::Z * STEP_HEIGHT * 1.1, way.extend(0.0), 1.0)
            .is_none();
    };
    let here = nav.ground.locate(own.feet, crate::nav::UNDERFOOT, |_| true);
    let sensors = here.map_or(&[][..], |here| &nav.terrain_of(here).sensors);
    let is_plain = |polygon: &Polygon| {
        let terrain = &nav.ways.terrains[polygon.terrain as usize];
        let is_same = here.is_some_and(|here| nav.ground.polygon(here).terrain == polygon.terrain);
        is_same || terrain.gates.is_empty() && !nav.wiring.bars(sensors, &terrain.sensors, 1)
    };
    [0.4, 0.8].into_iter().all(|metres| {
        let point = own.feet + way.extend(0.0) * metres;
        nav.ground.locate(point, [0.0, 0.3 + metres / 2.0, 0.3 + metres / 2.0], is_plain).is_some()
    })
}
