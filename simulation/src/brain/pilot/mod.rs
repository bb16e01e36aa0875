//! Gets a player to a destination: it plans a route, runs errands to the switches on the way, follows
//! the route, makes its links, and starts again when something fails.

mod avoidance;
mod corridor;
mod detour;
mod gates;
mod planning;

pub use avoidance::is_safe;
use avoidance::{Avoidance, Verdict};
use corridor::{Corridor, Halt};
use glam::Vec3;
use schemas::navigation::{Approach, Move, Touch};
use schemas::sections::Team;

use super::Situation;
use crate::nav::{Manoeuvre, Nav, Need, Search, Steering, Whim, touch};
use crate::sim::{Actor, Buttons, DT, Footing, Player, PlayerId, TICKS_PER_SECOND};

/// How near to a place counts as arriving, in metres.
const ARRIVED: f32 = 0.4;
/// How near it comes to the start of a link or of a touch, in metres.
const EXACTLY: f32 = 0.06;
/// The ticks that it spends on getting so near, once it has arrived.
const LINING_UP: u32 = 30;
/// A destination that has moved by less than this keeps its route, in metres.
const SAME_PLACE: f32 = 0.3;
/// The ticks for which it remembers what has failed.
const SHUNNING: u32 = 20 * TICKS_PER_SECOND;
/// After so many setbacks on one journey, it gives up.
const MOST_SETBACKS: u32 = 12;
/// The most ticks that setting a sensor off may take.
const TOUCHING: u32 = 3 * TICKS_PER_SECOND / 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Destination {
    Place(Vec3),
    /// An index into the navigation's goals.
    Goal(u32),
}

/// How a brain moves.
#[derive(Clone, Copy, Debug, Default)]
pub struct Gait {
    /// In metres a second. With `None` it sprints.
    pub pace: Option<f32>,
    /// Whether it walks into props, and not round them.
    pub pushes: bool,
    /// With none, it takes the shortest route.
    pub whim: Option<Whim>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Going,
    /// For a door or a lift.
    Waiting,
    Arrived,
    NoRoute,
}

/// Somewhere to go: the destination, or a switch on the way to it.
#[derive(Clone)]
struct Task {
    ends: Vec<Approach>,
    /// For a switch: what it is to bring about.
    need: Option<Need>,
}

#[derive(Clone)]
enum Phase {
    Planning(Option<Box<Search>>),
    Following(Corridor),
    /// The corridor goes on after the link, unless the link is its end.
    Linking(u32, Manoeuvre, Option<Corridor>),
    Touching(Touch),
    Over(Progress),
}

/// What has failed lately.
#[derive(Clone, Copy, PartialEq)]
enum Failure {
    Link(u32),
    Need(Need),
    /// Where it was stuck.
    Place(Vec3),
}

#[derive(Clone)]
pub struct Pilot {
    id: PlayerId,
    destination: Option<Destination>,
    /// The last is the one at hand. It is empty until the destination has been looked up.
    tasks: Vec<Task>,
    phase: Phase,
    /// Spent in this phase, or at the place where it has halted.
    ticks: u32,
    /// Each with the ticks for which it is still remembered.
    failures: Vec<(Failure, u32)>,
    setbacks: u32,
    avoidance: Avoidance,
    /// The last tick's, which it keeps while it plans.
    steering: Steering,
    worked: Vec<u16>,
    life: u8,
}

/// What each step of a tick works on.
#[derive(Clone, Copy)]
struct Trip<'a> {
    situation: &'a Situation<'a>,
    nav: Nav<'a>,
    own: &'a Player,
    speed: f32,
    team: Option<Team>,
    pushes: bool,
    whim: Option<Whim>,
}

/// The steering of this tick, or none if the next phase is to give it.
type Step = Option<(Steering, Progress)>;

impl Pilot {
    pub fn new(id: PlayerId) -> Self {
        Self {
            id,
            destination: None,
            tasks: Vec::new(),
            phase: Phase::Over(Progress::Arrived),
            ticks: 0,
            failures: Vec::new(),
            setbacks: 0,
            avoidance: Avoidance::default(),
            steering: Steering::default(),
            worked: Vec::new(),
            life: 0,
        }
    }

    /// Whether it is in the middle of a link, which it must finish.
    pub fn is_committed(&self) -> bool {
        matches!(self.phase, Phase::Linking(..))
    }

    pub fn sensors_worked(&self) -> &[u16] {
        &self.worked
    }

    pub fn stop(&mut self) {
        self.destination = None;
        self.tasks.clear();
        self.enter(Phase::Over(Progress::Arrived));
    }

    pub fn go(&mut self, destination: Destination) {
        let is_same = match (self.destination, destination) {
            (Some(Destination::Place(old)), Destination::Place(new)) => {
                // A route that is still long need not follow each step of whoever is at its end.
                let far =
                    if let Phase::Following(route) = &self.phase { route.is_long() } else { false };
                old.distance(new) < if far { 8.0 * SAME_PLACE } else { SAME_PLACE }
            }
            (old, new) => old == Some(new),
        };
        let is_searching = matches!(self.phase, Phase::Planning(Some(_)));
        if !is_same && !self.is_committed() && !is_searching {
            self.destination = Some(destination);
            self.tasks.clear();
            self.setbacks = 0;
            self.enter(Phase::Planning(None));
        }
    }

    /// One that `is_restless` would rather be anywhere else, so it hops off ground that leads nowhere.
    pub fn steer(
        &mut self,
        situation: &Situation<'_>,
        own: &Player,
        (gait, team): (Gait, Option<Team>),
        is_restless: bool,
    ) -> (Steering, Progress) {
        self.ticks += 1;
        self.worked.clear();
        self.failures.retain_mut(|(_, ticks)| {
            *ticks -= 1;
            *ticks > 0
        });
        let is_new_life = std::mem::replace(&mut self.life, own.life) != own.life;
        match self.phase {
            _ if !is_new_life || self.destination.is_none() => None,
            Phase::Linking(..) => None,
            // What it has touched is a teleport.
            Phase::Touching(_) => self.finish_task(),
            _ => self.enter(Phase::Planning(None)),
        };
        let speed = gait.pace.unwrap_or(situation.tuning.movement.sprint_speed);
        let (steering, progress) = match situation.nav {
            // A few phases may end in one tick, each handing on to the next.
            Some(nav) => (0..4)
                .find_map(|_| {
                    let Gait { pushes, whim, .. } = gait;
                    self.step(Trip { situation, nav, own, speed, team, pushes, whim })
                })
                .unwrap_or((Steering::default(), Progress::Going)),
            None => self.go_straight(own, speed),
        };
        let is_busy = matches!(self.phase, Phase::Linking(..) | Phase::Touching(_));
        let is_trying = progress == Progress::Going || is_restless;
        let flailing =
            self.avoidance.flail(situation, own, progress, is_trying).filter(|_| !is_busy);
        let steering = flailing.unwrap_or(steering);
        self.steering = steering;
        let floats = own.footing == Footing::Swimming && !steering.buttons.has(Buttons::CROUCH);
        (steering.holding(Buttons::JUMP, floats), progress)
    }

    /// With no navigation, it hops over what it can and gives up on the rest.
    fn go_straight(&mut self, own: &Player, speed: f32) -> (Steering, Progress) {
        let Some(Destination::Place(place)) = self.destination else {
            return (Steering::default(), Progress::NoRoute);
        };
        let way = (place - own.feet).truncate();
        if way.length() < ARRIVED {
            return (Steering::default(), Progress::Arrived);
        }
        let ahead = Steering::at(way.normalize() * speed);
        match self.avoidance.watch(own.feet, place) {
            Verdict::Stuck => (Steering::default(), Progress::NoRoute),
            _ => (self.avoidance.wriggle(ahead), Progress::Going),
        }
    }

    fn enter(&mut self, phase: Phase) -> Step {
        self.phase = phase;
        self.ticks = 0;
        None
    }

    /// Notes what went wrong, and plans again unless too much has.
    fn set_back(&mut self, failure: Option<Failure>) -> Step {
        self.failures.extend(failure.map(|failure| (failure, SHUNNING)));
        self.setbacks += 1;
        match self.setbacks > MOST_SETBACKS {
            true => self.enter(Phase::Over(Progress::NoRoute)),
            false => self.enter(Phase::Planning(None)),
        }
    }

    fn times_failed(&self, failure: Failure) -> usize {
        self.failures.iter().filter(|(each, _)| *each == failure).count()
    }

    fn step(&mut self, trip: Trip<'_>) -> Step {
        match std::mem::replace(&mut self.phase, Phase::Planning(None)) {
            Phase::Planning(search) => self.plan(trip, search),
            Phase::Following(corridor) => self.follow(trip, corridor),
            Phase::Linking(link, manoeuvre, rest) => self.link(trip, link, manoeuvre, rest),
            Phase::Touching(how) => self.touch(trip, how),
            // What had no route may have one now.
            Phase::Over(Progress::NoRoute) if self.ticks > TICKS_PER_SECOND => {
                self.tasks.clear();
                self.setbacks = 0;
                self.enter(Phase::Planning(None))
            }
            Phase::Over(progress) => {
                self.phase = Phase::Over(progress);
                Some((Steering::default(), progress))
            }
        }
    }

    fn follow(&mut self, trip: Trip<'_>, mut corridor: Corridor) -> Step {
        let Trip { nav, own, speed, .. } = trip;
        if !corridor.track(nav, own, gates::first_shut(trip, &corridor).map(|(leg, _)| leg)) {
            return if gates::is_in_transit(trip) {
                self.enter(Phase::Planning(None))
            } else {
                self.set_back(None)
            };
        }
        if gates::has_gone(trip, nav.ground.polygon(corridor.legs()[0].polygon)) {
            return self.set_back(None);
        }
        let is_perched = corridor.is_on_perch(nav);
        let speed =
            if is_perched { speed.min(trip.situation.tuning.movement.walk_speed) } else { speed };
        self.work_sensors_here(trip, &corridor);
        let shut = gates::first_shut(trip, &corridor);
        let (place, halt) = corridor.next_corner(nav, own, shut.map(|(leg, _)| leg));
        let distance = (place - own.feet).truncate().length();
        let has_halted = halt.is_some()
            && distance < ARRIVED
            && (own.feet.z - place.z < 1.2 || own.footing == Footing::Swimming)
            && own.footing != Footing::Air;
        if !has_halted {
            self.ticks = 0;
        }
        let is_exact = distance < EXACTLY && own.velocity.truncate().length() < 0.7;
        let is_ready = has_halted && (is_exact || self.ticks > LINING_UP);
        let how = corridor.end().touch;
        let is_loose =
            self.tasks.len() == 1 && matches!(self.destination, Some(Destination::Place(_)));
        let hidden_by =
            corridor.end().needs.as_ref().map(Need::from).filter(|it| !gates::is_met(trip, *it));
        match halt {
            Some(Halt::Link(link))
                if is_ready || has_halted && Need::of_link(nav.link(link)).is_some() =>
            {
                return self.enter(Phase::Linking(link, Manoeuvre::new(own), Some(corridor)));
            }
            Some(Halt::End) if has_halted && let Some(need) = hidden_by => {
                return self.await_gate(trip, need, corridor);
            }
            Some(Halt::End) if how == Touch::Stand && (is_ready || has_halted && is_loose) => {
                return self.finish_task();
            }
            Some(Halt::End) if is_ready || has_halted && matches!(how, Touch::Enter(_)) => {
                return self.enter(match how {
                    Touch::Link(link) => Phase::Linking(link, Manoeuvre::new(own), None),
                    how => Phase::Touching(how),
                });
            }
            Some(Halt::Gate) if has_halted && let Some((_, need)) = shut => {
                return self.await_gate(trip, need, corridor);
            }
            _ => {}
        }

        let stops = halt.is_some_and(|halt| halt != Halt::End || !is_loose || is_perched);
        let mut steering = match stops {
            true => Steering::to_stop_at(place, own, speed),
            false => Steering::at((place - own.feet).truncate().normalize_or_zero() * speed),
        };
        if !has_halted {
            let detour = self.avoidance.waypoint(trip, place);
            let place = detour.unwrap_or(place);
            if self.avoidance.watch(own.feet, place) == Verdict::Stuck {
                return self.set_back(Some(Failure::Place(own.feet)));
            } else if detour.is_some() {
                steering = Steering::at((place - own.feet).truncate().normalize_or_zero() * speed);
            }
            steering =
                self.avoidance.wriggle(self.avoidance.give_way(trip, self.id, steering, place));
        }
        let steering = avoidance::pass_ladders(trip, corridor.posture(nav, own, steering));
        self.phase = Phase::Following(corridor);
        Some((steering, Progress::Going))
    }

    fn link(
        &mut self,
        trip: Trip<'_>,
        index: u32,
        mut manoeuvre: Manoeuvre,
        rest: Option<Corridor>,
    ) -> Step {
        let Trip { nav, own, situation, .. } = trip;
        let link = nav.link(index);
        let is_late = self.ticks as f32 * DT > 2.0 * link.seconds + 3.0;
        let steering = match link.how {
            Move::Ride { .. } => return self.ride(trip, index, manoeuvre, rest),
            _ => manoeuvre.steer(link, situation.tuning, own).filter(|_| !is_late),
        };
        if let Some(steering) = steering {
            self.phase = Phase::Linking(index, manoeuvre, rest);
            return Some((steering, Progress::Going));
        }
        let region = |polygon: Option<u32>| polygon.map(|polygon| nav.region_of(polygon));
        let has_worked = own.feet.distance(link.end()) < 1.0
            || region(planning::locate(trip)) == region(link.to)
                && own.feet.distance(link.end()) < own.feet.distance(link.start.into());
        match rest {
            _ if !has_worked => self.set_back(Some(Failure::Link(index))),
            // It may have come down on another polygon than the route's.
            Some(_) => self.enter(Phase::Planning(None)),
            None => self.finish_task(),
        }
    }

    fn touch(&mut self, trip: Trip<'_>, how: Touch) -> Step {
        let Trip { own, situation, .. } = trip;
        let steering = touch(how, situation.tuning, own, self.ticks);
        let has_pressed =
            [Buttons::USE, Buttons::FIRE].iter().any(|it| self.steering.buttons.has(*it));
        let (is_done, most) = match how {
            Touch::Enter(place) if own.footing == Footing::Swimming => {
                (own.feet.distance(place.into()) < ARRIVED, 8 * TOUCHING)
            }
            Touch::Enter(place) => {
                ((Vec3::from(place) - own.feet).truncate().length() < 2.0 * EXACTLY, TOUCHING)
            }
            Touch::Jump => (self.ticks > 2 && own.footing != Footing::Air, TOUCHING),
            Touch::Shoot(_) => (has_pressed && own.reload_in > 0, TOUCHING),
            _ => (has_pressed, TOUCHING),
        };
        if is_done || self.ticks > most {
            self.work_sensors_of(trip, how);
            self.finish_task();
            // The logic gets a tick to answer, and the key is let go.
            let progress = if self.tasks.is_empty() { Progress::Arrived } else { Progress::Going };
            return Some((Steering::default(), progress));
        }
        self.phase = Phase::Touching(how);
        // A character's shot would be one at the players.
        let holds_fire = !Actor::of(self.id).is_player() && steering.buttons.has(Buttons::FIRE);
        let buttons = if holds_fire { Buttons::USE } else { steering.buttons };
        Some((Steering { buttons, ..steering }, Progress::Going))
    }

    fn finish_task(&mut self) -> Step {
        self.tasks.pop();
        match self.tasks.is_empty() {
            true => self.enter(Phase::Over(Progress::Arrived)),
            false => self.enter(Phase::Planning(None)),
        }
    }
}
