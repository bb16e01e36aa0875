//! Steering round props and players, and noticing that no headway is being made.

use glam::{Vec2, Vec3};
use schemas::Bounds;
use schemas::navigation::Terrain;
use schemas::player::{RADIUS, STEP_HEIGHT};

use super::{Progress, Trip, detour};
use crate::brain::Situation;
use crate::nav::{Steering, UNDERFOOT};
use crate::sim::player::walls;
use crate::sim::{Buttons, Player, PlayerId};

/// How far ahead it looks for what is in the way, in metres.
const LOOKAHEAD: f32 = 1.8;
/// The turns that it tries, in radians.
const SWERVES: [f32; 3] = [0.3, 0.6, 1.0];
/// Coming this much nearer to the next corner is headway, in metres.
const HEADWAY: f32 = 0.15;
/// Staying within this many metres of one place is none, whatever its corners do.
const STILL: f32 = 0.5;
/// After so many ticks within [`RUT`] metres of one place, it flails, with a new way for each [`HOP`].
const FLAIL_AFTER: u32 = 150;
const RUT: f32 = 1.05;
const HOP: u32 = 25;
/// After so many ticks of that, it leaps wherever there is room, though no ground may be there.
const LEAP_AFTER: u32 = 75;
const LEAP: u32 = 40;
/// The ticks for which a way round props is kept.
const DETOUR_TICKS: u32 = 10;
/// How many corners it remembers. Its way may flip between a few.
const CORNERS: usize = 6;
/// After so many ticks with none, it stops going round things, and pushes.
const PUSH_AFTER: u32 = 40;
/// After so many, it hops and sidesteps too.
const WRIGGLE_AFTER: u32 = 70;
/// After so many, it is stuck.
const STUCK_AFTER: u32 = 120;
/// The ticks for which it goes on pushing.
const PUSHING: u32 = 90;

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Moving,
    Stuck,
}

/// A place that it has stayed near to, and for how long.
#[derive(Clone, Default)]
struct Stay {
    place: Vec3,
    ticks: u32,
}

#[derive(Clone, Default)]
struct Leap {
    way: Vec2,
    ticks_left: u32,
}

/// A way round props, which is kept for a while.
#[derive(Clone, Default)]
struct Detour {
    waypoint: Option<Vec3>,
    ticks_left: u32,
}

#[derive(Clone, Default)]
pub struct Avoidance {
    /// The corners that it has lately headed for, each with its least distance so far.
    corners: Vec<(Vec2, f32)>,
    /// Ticks with no headway.
    idle: u32,
    pushes_for: u32,
    /// Within [`STILL`]. The corners do not tell that, since they may move as it does.
    anchor: Stay,
    /// Within [`RUT`], whatever it has tried.
    rut: Stay,
    /// Where it last arrived.
    arrival: Vec3,
    leap: Leap,
    detour: Detour,
    /// Whether it steps to the right when it wriggles.
    keeps_right: bool,
}

impl Avoidance {
    pub fn reset(&mut self) {
        self.corners.clear();
        self.detour = Detour::default();
    }

    /// Notes whether the player has come nearer than ever to the corner that it heads for.
    pub fn watch(&mut self, feet: Vec3, corner: Vec3) -> Verdict {
        let (corner, distance) = (corner.truncate(), (corner - feet).truncate().length());
        self.idle += 1;
        match self.corners.iter_mut().find(|(known, _)| known.distance(corner) < HEADWAY) {
            Some((_, least)) if distance < *least - HEADWAY => (*least, self.idle) = (distance, 0),
            Some(_) => {}
            None => {
                self.corners.push((corner, distance));
                self.corners.drain(..self.corners.len().saturating_sub(CORNERS));
            }
        }
        if self.anchor.place.distance(feet) < STILL {
            self.anchor.ticks += 1;
        } else {
            self.anchor = Stay { place: feet, ticks: 0 };
        }
        self.idle = self.idle.max(self.anchor.ticks);
        self.pushes_for =
            if self.idle == PUSH_AFTER { PUSHING } else { self.pushes_for.saturating_sub(1) };
        if self.idle < STUCK_AFTER {
            return Verdict::Moving;
        }
        self.idle = 0;
        self.anchor.ticks = 0;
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

    /// Hops off in any direction, once it has got nowhere for so long that its routes are no help.
    pub fn flail(
        &mut self,
        situation: &Situation<'_>,
        own: &Player,
        progress: Progress,
        is_trying: bool,
    ) -> Option<Steering> {
        let speed = situation.tuning.movement.walk_speed;
        let hop = |way: Vec2| Steering::at(way * speed).holding(Buttons::JUMP, true);
        if self.leap.ticks_left > 0 {
            self.leap.ticks_left -= 1;
            return Some(hop(self.leap.way));
        }
        let off = own.feet - self.rut.place;
        // One that gets from place to place is not stuck, however small its ground.
        let has_travelled = progress == Progress::Arrived
            && std::mem::replace(&mut self.arrival, own.feet).distance(own.feet) > RUT;
        if has_travelled
            || progress == Progress::Waiting
            || off.truncate().length() > RUT
            || off.z.abs() > 2.0 * RUT
        {
            self.rut = Stay { place: own.feet, ticks: 0 };
        }
        self.rut.ticks += u32::from(is_trying);
        let ticks = self.rut.ticks.checked_sub(FLAIL_AFTER)?;
        // Turning by the golden angle, it soon has tried every way.
        let ways = (ticks / HOP..).map(|turn| Vec2::from_angle(2.4 * turn as f32));
        if ticks < LEAP_AFTER {
            return ways.take(5).find(|way| is_safe(situation, own, *way)).map(hop);
        }
        let way = ways.take(13).find(|way| has_room(situation, own, *way))?;
        self.leap = Leap { way, ticks_left: LEAP };
        self.rut.ticks += LEAP;
        Some(hop(way))
    }

    /// Where to head for on the way to `place`, so as to get round props.
    pub fn waypoint(&mut self, trip: Trip<'_>, place: Vec3) -> Option<Vec3> {
        let Detour { waypoint, ticks_left } = &mut self.detour;
        let is_there =
            waypoint.is_some_and(|it| (it - trip.own.feet).truncate().length() < HEADWAY);
        if *ticks_left == 0 || is_there {
            *waypoint = detour::waypoint(trip, place);
            *ticks_left = DETOUR_TICKS;
        }
        *ticks_left -= 1;
        waypoint.filter(|_| self.pushes_for == 0 && !trip.pushes)
    }

    /// Turns from the straight way by as little as clears the other players.
    pub fn give_way(
        &self,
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
        let others = situation.scene.figures.iter().filter(|figure| figure.id != id);
        let offsets = others.map(|figure| figure.feet - own.feet);
        let offsets = offsets.filter(|off| off.z.abs() < 1.0 && off.truncate().length() < reach);
        let offsets = Vec::from_iter(offsets.map(Vec3::truncate));
        let is_clear = |way: Vec2| {
            offsets.iter().all(|off| off.dot(way) <= 0.0 || off.perp_dot(way).abs() > 2.0 * RADIUS)
        };
        if is_clear(ahead) {
            return steering;
        }
        // Everybody keeps to the right first, so two who meet pass each other.
        let ways = SWERVES
            .into_iter()
            .flat_map(|turn| [-turn, turn])
            .map(|turn| Vec2::from_angle(turn).rotate(ahead));
        let way = ways.into_iter().find(|way| is_clear(*way) && is_safe(situation, own, *way));
        Steering { velocity: way.unwrap_or(ahead) * steering.velocity.length(), ..steering }
    }
}

/// Whether the next metre along `way` is ground that does nothing to a player.
pub fn is_safe(situation: &Situation<'_>, own: &Player, way: Vec2) -> bool {
    let way = way.extend(0.0);
    match situation.nav {
        Some(_) => {
            [0.4, 0.8].into_iter().all(|metres| is_safe_at(situation, own, own.feet + way * metres))
        }
        None => situation.collision.ray(own.feet + Vec3::Z * STEP_HEIGHT * 1.1, way, 1.0).is_none(),
    }
}

/// Whether nothing but open air lies along `way` at the height of its eyes, so far as leaves a rut.
fn has_room(situation: &Situation<'_>, own: &Player, way: Vec2) -> bool {
    let (way, reach) = (way.extend(0.0), RUT + RADIUS);
    let walls = walls(situation.collision.map);
    walls.holds((own.feet + way * reach).with_z(walls.centre().z))
        && situation.collision.ray(own.eye(), way, reach).is_none()
}

/// The same as [`is_safe`], for one place nearby.
pub fn is_safe_at(situation: &Situation<'_>, own: &Player, point: Vec3) -> bool {
    let Some(nav) = situation.nav else { return true };
    let slope = (0.3 + point.distance(own.feet) / 2.0).min(1.2);
    let Some(there) = nav.ground.locate(point, [0.0, slope, slope], |_| true) else { return false };
    let terrain = nav.terrain_of(there);
    if *terrain == Terrain::default() {
        return true;
    }
    let here = nav.ground.locate(own.feet, UNDERFOOT, |_| true).map(|here| nav.terrain_of(here));
    let sensors = here.map_or(&[][..], |here| &here.sensors);
    here == Some(terrain)
        || terrain.gates.is_empty() && !nav.wiring.bars(sensors, &terrain.sensors, 1)
}

/// Looks down at a ladder that is in the way, which keeps a player from climbing it.
pub fn pass_ladders(trip: Trip<'_>, steering: Steering) -> Steering {
    let ahead = steering.velocity.normalize_or_zero().extend(0.0);
    let path = Bounds::of([trip.own.feet, trip.own.eye() + ahead * LOOKAHEAD]).grown(RADIUS);
    let is_near = trip.situation.collision.map.ladders().iter().any(|it| it.bounds().touches(path));
    if is_near && steering.look.is_none() { steering.looking(ahead - Vec3::Z) } else { steering }
}
