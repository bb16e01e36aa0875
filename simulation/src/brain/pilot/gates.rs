//! Doors and lifts on a route: waiting for them, riding them, and going to their switches.

use glam::Vec3;
use schemas::logic::Sense;
use schemas::navigation::{Approach, Goal, Move, Platform, Polygon, Subject, Touch};

use super::corridor::{Corridor, SIGHT};
use super::{Failure, Phase, Pilot, Progress, Step, Task, Trip};
use crate::nav::{Entry, Leg, Levers, Manoeuvre, Need, Steering, pose_of, station_of};
use crate::sim::{Actor, Footing, TICKS_PER_SECOND};

/// After so many errands that have not opened a gate, it takes another way.
pub const TRIES: usize = 6;
/// The most ticks that it waits for a platform.
const PATIENCE: u32 = 30 * TICKS_PER_SECOND;
/// The ticks for which it stands at a gate before it looks for a switch. Logic may be late, as a
/// client sees it.
const GRACE: u32 = 12;
/// The most switches that may each be needed for the way to the last.
const DEEPEST: usize = 8;

/// Whether a platform is at a station that will do.
pub fn is_met(trip: Trip<'_>, need: Need) -> bool {
    let platform = &trip.nav.ways.platforms[need.platform as usize];
    let (station, is_there) = station_of(platform, trip.situation.collision);
    is_there && need.stations >> station & 1 == 1
}

/// The platform that the player stands on.
fn deck<'a>(trip: Trip<'a>) -> Option<&'a Platform> {
    let platforms = &trip.nav.ways.platforms;
    if platforms.is_empty() || trip.own.footing != Footing::Ground {
        return None;
    }
    let (carrier, _) =
        crate::sim::player::mover_below(trip.situation.collision, trip.own.feet, 0.1)?;
    platforms.iter().find(|platform| platform.carrier as usize == carrier)
}

/// Whether the player stands on a platform that is between its stations, with no ground at hand.
pub fn is_in_transit(trip: Trip<'_>) -> bool {
    let is_away = |platform: &Platform| !station_of(platform, trip.situation.collision).1;
    // A turntable's middle is there at every station.
    let is_steady =
        |polygon: &Polygon| trip.nav.ways.terrains[polygon.terrain as usize].gates.is_empty();
    deck(trip).is_some_and(is_away)
        && trip.nav.ground.locate(trip.own.feet, [0.1, 0.2, 0.2], is_steady).is_none()
}

/// Whether a polygon is a deck that has gone without the player.
pub fn has_gone(trip: Trip<'_>, polygon: &Polygon) -> bool {
    let gates = &trip.nav.ways.terrains[polygon.terrain as usize].gates;
    trip.own.footing == Footing::Ground
        && gates.iter().any(|gate| gate.is_deck && !is_met(trip, gate.into()))
        && deck(trip).is_none()
}

/// Keeps away from the edge of the platform that the player stands on.
pub fn keep_aboard(trip: Trip<'_>) -> Steering {
    let middle = deck(trip).and_then(|platform| {
        Some(
            pose_of(platform, trip.situation.collision)?.transform_point3(platform.bounds.centre()),
        )
    });
    let speed = trip.situation.tuning.movement.walk_speed;
    middle.map_or_else(Steering::default, |middle| Steering::to_stop_at(middle, trip.own, speed))
}

fn is_ride(trip: Trip<'_>, leg: &Leg) -> bool {
    matches!(leg.entry, Entry::Link(link) if Need::of_link(trip.nav.link(link)).is_some())
}

/// What a leg needs that the one before it did not.
fn needs_of<'a>(trip: Trip<'a>, before: &Leg, leg: &Leg) -> impl Iterator<Item = Need> + 'a {
    let had = &trip.nav.terrain_of(before.polygon).gates;
    let is_ridden = is_ride(trip, leg);
    let gates = trip.nav.terrain_of(leg.polygon).gates.iter();
    gates.filter(move |gate| !is_ridden && !had.contains(gate)).map(Need::from)
}

/// What is not met on a route, each with the index of its leg.
fn unmet<'a>(trip: Trip<'a>, legs: &'a [Leg]) -> impl Iterator<Item = (usize, Need)> + 'a {
    let needs = legs
        .windows(2)
        .zip(1..)
        .flat_map(move |(pair, at)| needs_of(trip, &pair[0], &pair[1]).map(move |need| (at, need)));
    needs.filter(move |(_, need)| !is_met(trip, *need))
}

/// The first leg ahead that must not be entered yet, and why.
pub fn first_shut(trip: Trip<'_>, corridor: &Corridor) -> Option<(usize, Need)> {
    let legs = &corridor.legs()[..corridor.legs().len().min(SIGHT)];
    let (mut at, need) = unmet(trip, legs).next()?;
    // A lift does not come back while somebody stands in its sensor.
    while at > 1 && holding_sensors(trip, legs[at - 1].polygon, need).next().is_some() {
        at -= 1;
    }
    Some((at, need))
}

/// The sensors of a polygon that keep a platform from where it is needed.
fn holding_sensors<'a>(trip: Trip<'a>, polygon: u32, need: Need) -> impl Iterator<Item = u16> + 'a {
    let Trip { nav, .. } = trip;
    let sensors = nav.terrain_of(polygon).sensors.iter().copied();
    sensors.filter(move |sensor| nav.wiring.holds_away(*sensor, need.signals(nav.ways)))
}

fn levers(trip: Trip<'_>, need: Need) -> Levers {
    let mut all = Levers::default();
    for signal in need.signals(trip.nav.ways) {
        let cells = trip.situation.collision.cells;
        let Levers { sensors, comes } = match signal {
            Some((node, on)) => trip.nav.wiring.levers(node, on, cells),
            None => Levers { sensors: Vec::new(), comes: true },
        };
        all.sensors.extend(sensors.into_iter().filter(|it| trip.nav.wiring.serves(*it, trip.team)));
        all.comes |= comes;
    }
    all
}

fn goals_of<'a>(trip: Trip<'a>, sensors: &'a [u16]) -> impl Iterator<Item = &'a Goal> {
    let is_lever = |what| matches!(what, Subject::Sensor(node) if sensors.contains(&(node as u16)));
    trip.nav.ways.goals.iter().filter(move |goal| is_lever(goal.what))
}

impl Pilot {
    /// Follows a new route, unless it must go to a switch first.
    pub(super) fn set_out(&mut self, trip: Trip<'_>, corridor: Corridor) -> Step {
        let legs = corridor.legs();
        let before_ride = legs.iter().position(|leg| is_ride(trip, leg)).unwrap_or(legs.len());
        if let Some((at, need)) = unmet(trip, &legs[..before_ride]).next() {
            let Levers { sensors, comes } = levers(trip, need);
            let passes = |leg: &Leg| {
                trip.nav.terrain_of(leg.polygon).sensors.iter().any(|it| sensors.contains(it))
            };
            // Its switch may lie on the way, as that of a door which opens by itself does.
            if !comes && !legs[..at].iter().any(passes) {
                return self.run_errand(trip, need, &sensors);
            }
        }
        self.avoidance.reset();
        self.enter(Phase::Following(corridor))
    }

    fn run_errand(&mut self, trip: Trip<'_>, need: Need, sensors: &[u16]) -> Step {
        let is_player = Actor::of(self.id).is_player();
        let sensors =
            sensors.iter().copied().filter(|it| is_player || trip.nav.wiring.only_moves(*it));
        let sensors = Vec::from_iter(sensors);
        // Standing in a volume that it has entered already does nothing more.
        let here = super::planning::locate(trip)
            .map_or(&[][..], |polygon| &trip.nav.terrain_of(polygon).sensors);
        let is_inside = sensors.iter().any(|sensor| here.contains(sensor));
        let ends = goals_of(trip, &sensors).flat_map(|goal| goal.approaches.clone());
        let ends = Vec::from_iter(ends.filter(|end| !is_inside || end.touch != Touch::Stand));
        if ends.is_empty() || self.tasks.len() > DEEPEST {
            return self.give_up_on(need);
        }
        self.failures.push((Failure::Need(need), super::SHUNNING));
        self.tasks.push(Task { ends, need: Some(need) });
        self.enter(Phase::Planning(None))
    }

    pub(super) fn give_up_on(&mut self, need: Need) -> Step {
        self.failures.extend([(Failure::Need(need), super::SHUNNING); TRIES]);
        self.set_back(None)
    }

    /// One tick of standing before a gate that is shut.
    pub(super) fn await_gate(&mut self, trip: Trip<'_>, need: Need, corridor: Corridor) -> Step {
        let held = Vec::from_iter(holding_sensors(trip, corridor.legs()[0].polygon, need));
        let Levers { sensors, comes } = levers(trip, need);
        if self.ticks > PATIENCE {
            return self.give_up_on(need);
        } else if !held.is_empty() {
            let outside = goals_of(trip, &held).flat_map(|goal| &goal.approaches);
            let outside = outside.filter(|each| matches!(each.touch, Touch::Enter(_)));
            let ends = outside.map(|each| Approach { touch: Touch::Enter(each.feet), ..*each });
            self.failures.push((Failure::Need(need), super::SHUNNING));
            self.tasks.push(Task { ends: ends.collect(), need: Some(need) });
            return self.enter(Phase::Planning(None));
        } else if !comes && self.ticks > GRACE {
            return self.run_errand(trip, need, &sensors);
        }
        self.phase = Phase::Following(corridor);
        Some((Steering::default(), Progress::Waiting))
    }

    /// One tick on a platform.
    pub(super) fn ride(
        &mut self,
        trip: Trip<'_>,
        index: u32,
        manoeuvre: Manoeuvre,
        rest: Option<Corridor>,
    ) -> Step {
        let link = trip.nav.link(index);
        let Move::Ride { platform, stations: [from, to] } = link.how else { return None };
        let [left, need] = [from, to].map(|station| Need { platform, stations: 1 << station });
        let has_fallen =
            trip.own.footing != Footing::Air && deck(trip).is_none() && !is_met(trip, left);
        if is_met(trip, need) || has_fallen {
            return if rest.is_some() {
                self.enter(Phase::Planning(None))
            } else {
                self.finish_task()
            };
        }
        let Levers { sensors, comes } = levers(trip, need);
        if self.ticks > PATIENCE + (link.seconds as u32) * TICKS_PER_SECOND {
            return self.give_up_on(need);
        } else if is_met(trip, left) && !comes && self.ticks > GRACE {
            return self.run_errand(trip, need, &sensors);
        }
        self.work_sensors_of_polygon(trip, link.from);
        // The place on the deck from which the bake has made the ride.
        let platform = &trip.nav.ways.platforms[platform as usize];
        let poses = pose_of(platform, trip.situation.collision)
            .zip(platform.stations[usize::from(from)].pose);
        let place = poses.map_or(trip.own.feet, |(now, then)| {
            (now * glam::Affine3A::from_cols_array(&then).inverse())
                .transform_point3(Vec3::from(link.start))
        });
        self.phase = Phase::Linking(index, manoeuvre, rest);
        Some((
            Steering::to_stop_at(place, trip.own, trip.situation.tuning.movement.walk_speed),
            Progress::Waiting,
        ))
    }

    /// A character sets off the sensors that it stands in only while a door or a lift is just ahead.
    pub(super) fn work_sensors_here(&mut self, trip: Trip<'_>, corridor: &Corridor) {
        let is_gated = |leg: &Leg| !trip.nav.terrain_of(leg.polygon).gates.is_empty();
        if !Actor::of(self.id).is_player() && corridor.legs().iter().take(SIGHT).any(is_gated) {
            self.work_sensors_of_polygon(trip, corridor.legs()[0].polygon);
        }
    }

    fn work_sensors_of_polygon(&mut self, trip: Trip<'_>, polygon: u32) {
        let sensors = trip.nav.terrain_of(polygon).sensors.iter();
        let wiring = trip.nav.wiring;
        self.worked
            .extend(sensors.filter(|it| {
                wiring.only_moves(**it) && wiring.sense_of(**it) != Some(Sense::Left)
            }));
    }

    /// And the one that it has come to touch.
    pub(super) fn work_sensors_of(&mut self, trip: Trip<'_>, how: Touch) {
        for goal in &trip.nav.ways.goals {
            if let Subject::Sensor(sensor) = goal.what
                && trip.nav.wiring.only_moves(sensor as u16)
                && goal
                    .approaches
                    .iter()
                    .any(|each| each.touch == how && trip.own.feet.distance(each.feet.into()) < 2.0)
            {
                self.worked.push(sensor as u16);
            }
        }
    }
}
