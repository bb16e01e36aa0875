//! The game: the rules that are played on top of the simulation. [`GameState::tick`] lists its
//! phases. The server and the client's prediction call the same one.

pub mod arms;
mod briefing;
pub mod characters;
mod common;
mod editing;
mod health;
mod logic;
mod modes;
mod news;
pub mod pickups;
mod player_extras;
mod players;
mod queued_changes;
mod referee;
mod respawning;
mod rules;
mod scores;
pub mod script;
mod seating;
mod sharing;
mod solo;
pub mod spawning;
pub mod systems;
mod teams;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use arms::Projectile;
pub use characters::Speech;
use characters::Walker;
pub use common::{Common, Member, Phase, Standing, Winner};
pub use editing::Untouched;
pub use logic::actuators::times_started;
pub use logic::sensors::Volume;
pub use modes::can_play;
pub use news::News;
pub use player_extras::PlayerExtras;
pub use referee::RESULT_TICKS;
use rules::Rules;
use schemas::sections::{Actuator, MatchRules, Team};
pub use seating::Arrival;
pub use solo::Solo;
use systems::{Participant, Systems};

use crate::nav::NavMesh;
use crate::replication;
use crate::sim::movers::MoverSteps;
use crate::sim::player::Push;
use crate::sim::posture::Posture;
use crate::sim::{Actor, Change, Event, Log, Map, PlayerId, PlayerInput, Scratch, State, bodies};
use crate::tuning::Tuning;

/// All of a game that the released [`State`] has no field for. The two are stepped together.
#[doc(hidden)]
#[derive(Clone)]
pub struct GameState {
    rules: Arc<Rules>,
    /// A player with no entry has the defaults.
    extras: BTreeMap<PlayerId, PlayerExtras>,
    pub common: Common,
    /// In the order of their owners and serials.
    pub projectiles: Vec<Projectile>,
    /// In a prediction: the players that it does not run, as they were last seen.
    pub absent: Arc<[Participant]>,
    /// By shooter and target, for the next tick alone: the posture in which the one saw the other.
    pub seen: BTreeMap<[PlayerId; 2], Posture>,
    /// What the last tick reported beside its events.
    pub news: Vec<News>,
    /// Characters find their way by it. A prediction runs none, and so needs none.
    navigation: Option<Arc<NavMesh>>,
    /// One for each character that has been run.
    walkers: Vec<Walker>,
    /// Who fired in the last tick.
    shooters: Vec<PlayerId>,
}

/// What each phase of a tick works on.
struct Tick<'a> {
    map: &'a Map,
    rules: &'a Rules,
    state: &'a mut State,
    extras: &'a mut BTreeMap<PlayerId, PlayerExtras>,
    common: &'a mut Common,
    projectiles: &'a mut Vec<Projectile>,
    absent: &'a [Participant],
    navigation: Option<&'a NavMesh>,
    walkers: &'a mut Vec<Walker>,
    shooters: &'a [PlayerId],
    /// The sensors that characters work in this tick.
    worked: Vec<u16>,
    paths: Vec<arms::Path>,
    news: &'a mut Vec<News>,
    log: Log,
}

impl GameState {
    pub fn new(map: &Map) -> Self {
        Self::with_systems(map, &Systems::default())
    }

    pub fn with_systems(map: &Map, systems: &Systems) -> Self {
        Self::under(Arc::new(Rules::new(map, systems)))
    }

    /// With no match, systems or scripts, so that a new one serves as well in each tick.
    pub(crate) fn stateless(map: &Map, tuning: Tuning) -> Self {
        Self::under(Arc::new(Rules::stateless(map, tuning)))
    }

    fn under(rules: Arc<Rules>) -> Self {
        Self {
            common: Common::new(rules.memory_count()),
            rules,
            extras: BTreeMap::new(),
            projectiles: Vec::new(),
            absent: Arc::default(),
            seen: BTreeMap::new(),
            news: Vec::new(),
            navigation: None,
            walkers: Vec::new(),
            shooters: Vec::new(),
        }
    }

    pub fn set_navigation(&mut self, navigation: Option<Arc<NavMesh>>) {
        self.navigation = navigation;
        for walker in &mut self.walkers {
            walker.brain.forget_routes();
        }
    }

    pub fn tuning(&self) -> &Tuning {
        &self.rules.tuning
    }

    /// Those of the level's mode, if it has one.
    pub fn match_rules(&self) -> Option<&MatchRules> {
        self.rules.matches.as_ref()
    }

    pub fn extras(&self, player: PlayerId) -> PlayerExtras {
        self.extras.get(&player).cloned().unwrap_or_default()
    }

    pub fn team_of(&self, id: PlayerId) -> Option<Team> {
        teams::team_of(&self.rules, &self.common, id)
    }

    /// The index of the weapon that a player or a character holds.
    pub fn weapon_of(&self, id: PlayerId) -> u8 {
        match Actor::of(id) {
            Actor::Player(id) => self.extras(id).inventory.held(&self.tuning().weapons) as u8,
            Actor::Character(_) => 0,
        }
    }

    /// The text of the message actuator at that node.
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
        self.write_records(state.tick, |id, words| {
            hasher.update(&id.to_le_bytes()).update(bytemuck::cast_slice(words));
        });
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
        self.news.clear();
        map.set_clock(&mut state.cells, state.tick);
        let mut tick = self.begin(map, state);
        tick.enrol_everyone();
        characters::hear(&tick.rules.tuning, tick.state, speech);
        let character_inputs = characters::think(&mut tick);
        let moves = players::step(&mut tick, inputs.iter().chain(&character_inputs));
        arms::fire(&mut tick, &moves.shots, &seen);
        arms::projectiles::step(&mut tick);
        logic::step(&mut tick, inputs);
        tick.step_movers_and_bodies(&moves.pushes, scratch);
        pickups::step(&mut tick);
        tick.state.tick += 1;
        queued_changes::apply(&mut tick);
        systems::step(&mut tick);
        referee::step(&mut tick);
        let events = tick.log.events;
        self.shooters = moves.shots.iter().map(|shot| shot.input.player).collect();
        events
    }

    /// Applies changes between ticks, and returns the events that they cause.
    pub fn apply(&mut self, map: &Map, state: &mut State, changes: Vec<Change>) -> Vec<Event> {
        let mut tick = self.begin(map, state);
        tick.log.deferred = changes.into_iter().map(Into::into).collect();
        queued_changes::apply(&mut tick);
        tick.log.events
    }

    fn begin<'a>(&'a mut self, map: &'a Map, state: &'a mut State) -> Tick<'a> {
        Tick {
            map,
            rules: &self.rules,
            state,
            extras: &mut self.extras,
            common: &mut self.common,
            projectiles: &mut self.projectiles,
            absent: &self.absent,
            navigation: self.navigation.as_deref(),
            walkers: &mut self.walkers,
            shooters: &self.shooters,
            worked: Vec::new(),
            paths: Vec::new(),
            news: &mut self.news,
            log: Log::default(),
        }
    }
}

impl Tick<'_> {
    fn enrol_everyone(&mut self) {
        for id in self.state.players.keys() {
            teams::enrol(self.rules, self.common, *id);
        }
    }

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
