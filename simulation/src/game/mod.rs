//! The game: the rules that are played on top of the simulation. [`GameState::tick`] lists its
//! phases. The server and the client's prediction call the same one.

pub mod characters;
mod health;
mod logic;
pub mod pickups;
mod player_extras;
mod players;
mod queued_changes;
mod scores;
mod solo;
pub mod spawning;
pub mod weapon;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use characters::Speech;
use characters::Walker;
#[doc(hidden)]
pub use logic::actuators::times_started;
pub use logic::sensors::Volume;
pub use player_extras::PlayerExtras;
use schemas::sections::Actuator;
pub use solo::Solo;

use crate::brain::{Scene, Situation};
use crate::nav::NavMesh;
use crate::replication;
use crate::sim::movers::MoverSteps;
use crate::sim::player::Push;
use crate::sim::posture::Posture;
use crate::sim::{Change, Event, Log, Map, PlayerId, PlayerInput, Scratch, State, bodies};
use crate::tuning::Tuning;

/// All of a game that the released [`State`] has no field for. The two are stepped together.
#[doc(hidden)]
#[derive(Clone)]
pub struct GameState {
    rules: Arc<Rules>,
    /// A player with no entry has the defaults.
    extras: BTreeMap<PlayerId, PlayerExtras>,
    /// By shooter and target, for the next tick alone: the posture in which the one saw the other.
    #[doc(hidden)]
    pub seen: BTreeMap<[PlayerId; 2], Posture>,
    /// Characters find their way by it. A prediction runs none, and so needs none.
    navigation: Option<Arc<NavMesh>>,
    /// One for each character that has been run.
    walkers: Vec<Walker>,
    /// Who fired in the last tick.
    shooters: Vec<PlayerId>,
}

/// What stays the same while a map is played.
struct Rules {
    tuning: Tuning,
    /// For each of the logic's nodes, the actuator that it is.
    actuators: Vec<Option<Actuator>>,
}

/// What each phase of a tick works on.
struct Tick<'a> {
    map: &'a Map,
    rules: &'a Rules,
    state: &'a mut State,
    extras: &'a mut BTreeMap<PlayerId, PlayerExtras>,
    navigation: Option<&'a NavMesh>,
    walkers: &'a mut Vec<Walker>,
    shooters: &'a [PlayerId],
    /// The sensors that characters work in this tick.
    worked: Vec<u16>,
    log: Log,
}

impl GameState {
    pub fn new(map: &Map) -> Self {
        Self::tuned(map, Tuning::DEFAULT)
    }

    #[doc(hidden)]
    pub fn tuned(map: &Map, tuning: Tuning) -> Self {
        let rules = Rules { tuning, actuators: map.actuators() };
        Self::under(Arc::new(rules))
    }

    fn under(rules: Arc<Rules>) -> Self {
        Self {
            rules,
            extras: BTreeMap::new(),
            seen: BTreeMap::new(),
            navigation: None,
            walkers: Vec::new(),
            shooters: Vec::new(),
        }
    }

    #[doc(hidden)]
    pub fn set_navigation(&mut self, navigation: Option<Arc<NavMesh>>) {
        self.navigation = navigation;
        for walker in &mut self.walkers {
            walker.brain.forget_routes();
        }
    }

    /// What moves, as every bot's brain is given it in this tick.
    #[doc(hidden)]
    pub fn scene(&self, map: &Map, state: &State) -> Scene {
        Scene::of(map, state, &self.shooters)
    }

    #[doc(hidden)]
    pub fn situation<'a>(
        &'a self,
        map: &'a Map,
        state: &'a State,
        scene: &'a Scene,
    ) -> Situation<'a> {
        let nav = self.navigation.as_deref().map(NavMesh::view);
        Situation { collision: state.collision_world(map), nav, tuning: self.tuning(), scene }
    }

    /// Goes on under another map's rules.
    #[doc(hidden)]
    pub fn change_map(&mut self, map: &Map) {
        self.rules = Self::new(map).rules;
        self.walkers.clear();
    }

    #[doc(hidden)]
    pub fn tuning(&self) -> &Tuning {
        &self.rules.tuning
    }

    #[doc(hidden)]
    pub fn extras(&self, player: PlayerId) -> PlayerExtras {
        self.extras.get(&player).cloned().unwrap_or_default()
    }

    /// The same rules with one player's extras alone, as a prediction starts from.
    #[doc(hidden)]
    pub fn of_one_player(&self, player: PlayerId, extras: PlayerExtras) -> Self {
        Self { extras: [(player, extras)].into(), ..Self::under(self.rules.clone()) }
    }

    /// The text of the message actuator at that node.
    #[doc(hidden)]
    pub fn message(&self, node: u16) -> Option<&str> {
        match self.rules.actuators.get(usize::from(node))? {
            Some(Actuator::Message { text }) => Some(text),
            _ => None,
        }
    }

    /// A hash of the whole game.
    pub fn hash(&self, state: &State) -> schemas::Hash {
        let mut hasher = blake3::Hasher::new();
        hasher.update(state.hash().as_bytes());
        for id in state.players.keys() {
            replication::hash(&self.extras(*id), &mut hasher);
        }
        hasher.finalize()
    }

    /// Steps the game once, and returns its events. `inputs` are in the order of their players, and
    /// `speech` is what players have said since the last tick.
    pub fn tick(
        &mut self,
        map: &Map,
        state: &mut State,
        inputs: &[PlayerInput],
        speech: &[Speech],
        scratch: &mut Scratch,
    ) -> Vec<Event> {
        let seen = std::mem::take(&mut self.seen);
        map.set_clock(&mut state.cells, state.tick);
        let mut tick = self.begin(map, state);
        characters::hear(&tick.rules.tuning, tick.state, speech);
        let character_inputs = characters::think(&mut tick);
        let moves = players::step(&mut tick, inputs.iter().chain(&character_inputs));
        weapon::fire(&mut tick, &moves.shooters, &seen);
        logic::step(&mut tick, inputs);
        tick.step_movers_and_bodies(&moves.pushes, scratch);
        pickups::step(&mut tick);
        tick.state.tick += 1;
        queued_changes::apply(&mut tick);
        let events = tick.log.events;
        self.shooters = moves.shooters.iter().map(|input| input.player).collect();
        events
    }

    /// Applies changes between ticks, and returns the events that they cause.
    pub fn apply(&mut self, map: &Map, state: &mut State, changes: Vec<Change>) -> Vec<Event> {
        let mut tick = self.begin(map, state);
        tick.log.changes = changes;
        queued_changes::apply(&mut tick);
        tick.log.events
    }

    fn begin<'a>(&'a mut self, map: &'a Map, state: &'a mut State) -> Tick<'a> {
        Tick {
            map,
            rules: &self.rules,
            state,
            extras: &mut self.extras,
            navigation: self.navigation.as_deref(),
            walkers: &mut self.walkers,
            shooters: &self.shooters,
            worked: Vec::new(),
            log: Log::default(),
        }
    }
}

impl Tick<'_> {
    fn step_movers_and_bodies(&mut self, pushes: &[Push], scratch: &mut Scratch) {
        for push in pushes {
            self.state.bodies[push.body].push(&self.map.bodies[push.body], push.impulse, push.at);
        }
        let mut steps = MoverSteps::start(self.map, self.state);
        let State { bodies, cells, .. } = self.state;
        bodies::step(&mut steps.parts, bodies, cells, scratch, &mut self.log);
        steps.finish(self.state);
    }
}
