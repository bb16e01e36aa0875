//! Plans a route from where the player is to the task at hand, a little in each tick.

use schemas::navigation::{Approach, Polygon, Touch};

use super::corridor::Corridor;
use super::{Destination, Failure, Phase, Pilot, Progress, Step, Task, Trip, gates};
use crate::nav::{Nav, Search, Steering, Traveller, UNDERFOOT};
use crate::sim::{Actor, Footing, TICKS_PER_SECOND};

/// The polygons that its search looks at in a tick.
const SEARCH_STEPS: u32 = 250;

impl Pilot {
    pub(super) fn plan(&mut self, trip: Trip<'_>, search: Option<Box<Search>>) -> Step {
        let Trip { nav, own, situation, .. } = trip;
        if self.tasks.is_empty() {
            let ends = self.destination.map(|it| ends_of(nav, it)).unwrap_or_default();
            self.tasks.push(Task { ends, need: None });
        }
        if search.is_none() && gates::is_in_transit(trip) {
            return Some((gates::keep_aboard(trip), Progress::Waiting));
        }
        let mut shunned_needs = Vec::new();
        let mut shunned_links = Vec::new();
        let mut snags = Vec::new();
        for (failure, _) in &self.failures {
            match *failure {
                Failure::Need(need) if self.times_failed(*failure) >= gates::TRIES => {
                    shunned_needs.push(need)
                }
                Failure::Link(link) if self.times_failed(*failure) >= 2 => shunned_links.push(link),
                Failure::Place(place) => snags.push(place),
                _ => {}
            }
        }
        // The way to a switch does not lead through its own door.
        shunned_needs.extend(self.tasks.iter().filter_map(|task| task.need));
        let cells = situation.collision.cells;
        let traveller = Traveller {
            is_character: !Actor::of(self.id).is_player(),
            team: trip.team,
            uses_props: false,
            health: own.health,
            is_met: &|need| gates::is_met(trip, need),
            is_on: &|node| cells.get(node).is_some_and(|cell| cell.on),
            is_late: false,
            shunned_needs: &shunned_needs,
            shunned_links: &shunned_links,
            whim: trip.whim,
        };
        let ends = self.tasks.last().map_or(&[][..], |task| &task.ends);
        let begin =
            || Search::begin(nav, (locate(trip)?, own.feet), ends, &traveller).map(Box::new);
        let found = match search.or_else(begin) {
            Some(mut search) => match search.advance(nav, &traveller, &snags, SEARCH_STEPS) {
                Some(found) => found,
                None => {
                    self.phase = Phase::Planning(Some(search));
                    return Some((Steering::default(), Progress::Going));
                }
            },
            // In mid-air there is no polygon to start from.
            None if own.footing == Footing::Air && self.ticks < 2 * TICKS_PER_SECOND => {
                return Some((Steering::at(self.steering.velocity), Progress::Going));
            }
            None => None,
        };
        match (found, self.tasks.last().and_then(|task| task.need)) {
            (Some(route), _) => self.set_out(trip, Corridor::new(route)),
            (None, Some(need)) => {
                self.tasks.pop();
                self.give_up_on(need)
            }
            (None, None) => self.enter(Phase::Over(Progress::NoRoute)),
        }
    }
}

fn ends_of(nav: Nav<'_>, destination: Destination) -> Vec<Approach> {
    match destination {
        Destination::Goal(goal) => nav
            .ways
            .goals
            .get(goal as usize)
            .map(|goal| goal.approaches.clone())
            .unwrap_or_default(),
        Destination::Place(place) => Vec::from_iter(nav.polygon_near(place).map(|polygon| {
            let ground = nav.ground.polygon(polygon);
            let is_on_it = ground.distance(place.truncate()) == 0.0;
            let feet = ground.nearest(place.truncate());
            let feet = if is_on_it { place.with_z(feet.z) } else { feet };
            Approach {
                polygon,
                feet: feet.into(),
                touch: Touch::Stand,
                needs: None,
                is_awkward: false,
            }
        })),
    }
}

/// The polygon that the player is on, or is next to if it stands on a prop or at a brink.
pub fn locate(trip: Trip<'_>) -> Option<u32> {
    let Trip { nav, own, .. } = trip;
    let is_there = |polygon: &Polygon| {
        let gates = &nav.ways.terrains[polygon.terrain as usize].gates;
        gates.iter().all(|gate| gates::is_met(trip, gate.into()))
    };
    let is_water = |polygon: &Polygon| polygon.is(Polygon::SWIM);
    let swims = own.footing == Footing::Swimming;
    let afloat = swims.then(|| nav.ground.locate(own.feet, [0.4, 100.0, 2.0], is_water)).flatten();
    afloat
        .or_else(|| nav.ground.locate(own.feet, UNDERFOOT, is_there))
        .or_else(|| nav.ground.locate(own.feet, UNDERFOOT, |it| !gates::has_gone(trip, it)))
        .or_else(|| nav.ground.locate(own.feet, [2.0, 0.6, 4.0], is_there))
        .or_else(|| nav.ground.locate(own.feet, [8.0, 1.0, 20.0], is_there))
}
