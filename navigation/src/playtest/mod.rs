//! Plays a level with bots, as fast as it can and with no network, and reports what they met.

mod coverage;
mod fairness;
mod melee;
mod runs;

use std::sync::Arc;

use glam::Vec3;
use schemas::navigation::Subject;
use schemas::player::EYE_HEIGHT;
use schemas::sections::{Entities, Team};
use serde::Serialize;
pub use simulation::brain::Skill;
use simulation::game::GameState;
use simulation::nav::NavMesh;
use simulation::sim::{Map, State};

pub use fairness::Fairness;
pub use runs::time_to;

use crate::{Cancelled, Watch};

/// The most spawns between which lines of sight are tried.
const MOST_SPAWNS: usize = 256;

#[derive(Clone, Copy)]
pub struct Options {
    pub bots: u8,
    /// Of the game's time.
    pub seconds: u32,
    pub seed: u64,
    pub skill: Skill,
}

/// A place, to the centimetre.
pub type Place = [f64; 3];

/// Times are in seconds of the game, and the manual describes each field.
#[derive(Serialize)]
pub struct Report {
    pub seed: u64,
    pub bots: u8,
    pub seconds: u32,
    pub stuck: Vec<Stuck>,
    pub longest_stuck_seconds: f64,
    pub fell: Vec<Fall>,
    pub deaths: Vec<Place>,
    pub visited_share: f64,
    pub never_visited: Vec<Area>,
    pub shut_in: Vec<Area>,
    pub never_picked_up: Vec<String>,
    pub never_set_off: Vec<String>,
    pub spawns_in_sight: Vec<SightLine>,
    pub times: Vec<Time>,
    /// `None` in a level with no teams.
    pub fairness: Option<Fairness>,
    /// Each stretch that a bot went in one go.
    #[serde(skip)]
    pub trails: Vec<Vec<Vec3>>,
}

#[derive(Serialize)]
pub struct Stuck {
    pub position: Place,
    pub at: f64,
    pub seconds: f64,
    pub in_trap: bool,
}

#[derive(Serialize)]
pub struct Fall {
    /// Where the bot last stood.
    pub position: Place,
    pub at: f64,
}

#[derive(Serialize)]
pub struct Area {
    pub position: Place,
    pub square_metres: f64,
}

#[derive(Serialize)]
pub struct SightLine {
    pub spawns: [String; 2],
    pub metres: f64,
}

#[derive(Serialize)]
pub struct Time {
    pub spawn: String,
    pub goal: String,
    /// `None` if the bot did not get there.
    pub seconds: Option<f64>,
}

/// A game as it starts, which each run copies.
#[derive(Clone)]
pub struct Start<'a> {
    map: &'a Map,
    nav: &'a NavMesh,
    game: GameState,
    state: State,
}

impl<'a> Start<'a> {
    pub fn new(map: &'a Map, nav: &'a Arc<NavMesh>) -> Self {
        let mut game = GameState::new(map);
        game.set_navigation(Some(nav.clone()));
        let state = simulation::game::spawning::start(game.tuning(), map);
        Self { map, nav, game, state }
    }

    /// The team that a spawn belongs to.
    fn team_at(&self, spawn: u32) -> Option<Team> {
        Team::of(&self.game.match_rules()?.spawns, spawn as usize)
    }
}

pub fn run(
    map: &Map,
    nav: &Arc<NavMesh>,
    options: Options,
    watch: Watch<'_>,
) -> Result<Report, Cancelled> {
    let start = Start::new(map, nav);
    let (log, times) =
        rayon::join(|| melee::play(start.clone(), options, watch), || runs::times(&start, watch));
    let log = log?;
    let (visited_share, never_visited) = coverage::survey(nav.view(), &log.trails);
    let goals = nav.view().ways.goals.iter().map(|goal| goal.what);
    let missed = goals.filter(|what| !log.touched.contains(what));
    let (pickups, sensors): (Vec<_>, Vec<_>) = missed
        .filter(|what| !matches!(what, Subject::Spawn(_) | Subject::Entity(_)))
        .partition(|what| matches!(what, Subject::Pickup(_)));
    let names = |all: Vec<Subject>| all.into_iter().map(|what| name_of(map, what)).collect();
    Ok(Report {
        seed: options.seed,
        bots: options.bots,
        seconds: options.seconds,
        stuck: log.stuck,
        longest_stuck_seconds: rounded(log.longest_stuck),
        fell: log.fell,
        deaths: log.deaths,
        visited_share: rounded(visited_share),
        never_visited,
        shut_in: coverage::shut_in(nav.view()),
        never_picked_up: names(pickups),
        never_set_off: names(sensors),
        spawns_in_sight: sight_lines(&start),
        times: times?,
        fairness: fairness::judge(&start, options, watch)?,
        trails: log.trails,
    })
}

/// That of the object in Blender, after that of its instance if it is in one.
pub fn name_of(map: &Map, what: Subject) -> String {
    let entities = map.world.unpacked::<Entities>().unwrap_or_default();
    let setup = &map.setup;
    let name = match what {
        Subject::Spawn(at) => setup.spawns.get(at as usize).map(|it| &it.name),
        Subject::Pickup(at) => setup.logic.pickups.get(at as usize).map(|it| &it.name),
        Subject::Sensor(at) => setup.logic.nodes.get(at as usize).map(|it| &it.name),
        Subject::Patrol(at) => setup.logic.characters.get(at as usize).map(|it| &it.home.name),
        Subject::Entity(at) => entities.0.get(at as usize).map(|it| &it.name),
    };
    name.cloned().unwrap_or_default()
}

/// From eye to eye, with the doors as they start. Those of one team are meant to see each other.
fn sight_lines(start: &Start<'_>) -> Vec<SightLine> {
    let Start { map, state, .. } = start;
    let count = map.setup.spawns.len().min(MOST_SPAWNS) as u32;
    let are_rivals =
        |[a, b]: &[u32; 2]| start.team_at(*a).is_none() || start.team_at(*a) != start.team_at(*b);
    let pairs = (0..count).flat_map(|a| (a + 1..count).map(move |b| [a, b])).filter(are_rivals);
    let pairs = pairs.map(|pair| pair.map(|at| &map.setup.spawns[at as usize]));
    let lines = pairs.filter_map(|pair| {
        let [from, to] = pair.map(|spawn| Vec3::from(spawn.position) + Vec3::Z * EYE_HEIGHT);
        let is_clear = from == to || state.collision_world(map).ray(from, to - from, 1.0).is_none();
        is_clear.then(|| SightLine {
            spawns: pair.map(|it| it.name.clone()),
            metres: rounded(from.distance(to)),
        })
    });
    lines.collect()
}

/// To two decimals, as JSON then shows it.
fn rounded(number: f32) -> f64 {
    (f64::from(number) * 100.0).round() / 100.0 + 0.0
}

fn place(point: Vec3) -> Place {
    point.to_array().map(rounded)
}
