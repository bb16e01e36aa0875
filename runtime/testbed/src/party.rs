//! Several players in a match, stepped directly. Each holds a command, or has a brain.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use simulation::brain::{Brain, Skill};
use simulation::game::systems::Systems;
use simulation::game::{Arrival, GameState, News, Standing, spawning};
use simulation::nav::NavMesh;
use simulation::sim::{
    Change, Command, DT, EntityId, Map, Player, PlayerId, PlayerInput, Scratch, State,
};

use crate::Builder;

pub struct Party {
    pub map: Arc<Map>,
    pub game: GameState,
    pub state: State,
    pub commands: BTreeMap<PlayerId, Command>,
    /// All that has been reported.
    pub news: Vec<News>,
    brains: BTreeMap<PlayerId, Brain>,
    scratch: Scratch,
}

impl Party {
    /// A match with no warm-up has just started. The even ids are red.
    pub fn new(world: Builder, players: u8) -> Self {
        Self::with_systems(Arc::new(world.map()), &Systems::new(), players)
    }

    pub fn with_systems(map: Arc<Map>, systems: &Systems, players: u8) -> Self {
        let game = GameState::with_systems(&map, systems);
        let mut party = Self {
            state: spawning::start(game.tuning(), &map),
            map,
            game,
            commands: BTreeMap::new(),
            news: Vec::new(),
            brains: BTreeMap::new(),
            scratch: Scratch::default(),
        };
        (0..players).for_each(|id| party.join(id));
        party.tick();
        party
    }

    pub fn of_bots((map, nav): (Arc<Map>, Arc<NavMesh>), bots: u8, seed: u64) -> Self {
        let mut party = Self::with_systems(map, &Systems::new(), bots);
        party.give_brains(nav, seed);
        party
    }

    pub fn give_brains(&mut self, nav: Arc<NavMesh>, seed: u64) {
        self.game.set_navigation(Some(nav));
        let ids = std::mem::take(&mut self.commands).into_keys();
        self.brains = ids.map(|id| (id, Brain::new(id, Skill::Normal, seed))).collect();
    }

    pub fn join(&mut self, id: PlayerId) {
        self.game.admit(&self.map, &mut self.state, (id, None), Arrival::Apart);
        self.commands.insert(id, Command::default());
    }

    pub fn leave(&mut self, id: PlayerId) {
        self.commands.remove(&id);
        self.game.apply(&self.map, &mut self.state, vec![Change::Remove(EntityId::Player(id))]);
    }

    pub fn player(&self, id: PlayerId) -> &Player {
        &self.state.players[&id]
    }

    pub fn standing(&self) -> &Standing {
        &self.game.common.standing
    }

    pub fn score(&self, id: PlayerId) -> i32 {
        self.game.common.roster[&id].score
    }

    /// Stands a player there, so that a command's yaw is counted from +Y.
    pub fn put(&mut self, id: PlayerId, feet: [f32; 3]) {
        let player = self.state.players.get_mut(&id).expect("it plays");
        *player = Player { feet: feet.into(), velocity: Vec3::ZERO, yaw_offset: 0, ..*player };
    }

    /// Between ticks, so that no system counts it.
    pub fn kill(&mut self, victim: PlayerId, by: Option<PlayerId>) {
        let by = by.map_or(EntityId::Map, EntityId::Player);
        self.game.apply(
            &self.map,
            &mut self.state,
            vec![Change::Hurt { victim, amount: u8::MAX, by }],
        );
    }

    /// Why a script or a system was stopped, if one was.
    pub fn stopped(&self) -> Option<&str> {
        self.news.iter().find_map(|news| match news {
            News::Stopped(why) => Some(why.as_str()),
            _ => None,
        })
    }

    /// Returns the inputs that it ran.
    pub fn tick(&mut self) -> Vec<PlayerInput> {
        let brains = self.brains.iter_mut().map(|(id, brain)| (*id, brain));
        let mut inputs = self.game.run_brains(&self.map, &self.state, brains);
        let held = self.commands.iter();
        inputs.extend(held.map(|(&player, &command)| PlayerInput {
            player,
            command,
            targets: None,
        }));
        inputs.sort_by_key(|input| input.player);
        self.game.tick(&self.map, &mut self.state, &inputs, &[], &mut self.scratch);
        self.news.extend(self.game.news.iter().cloned());
        inputs
    }

    pub fn run(&mut self, seconds: f32) {
        self.until(seconds, |_| false);
    }

    /// One player holds a command for so long, and then lets go.
    pub fn hold(&mut self, id: PlayerId, command: Command, seconds: f32) {
        self.commands.insert(id, command);
        self.run(seconds);
        self.commands.insert(id, Command::default());
    }

    /// The seconds until it is so, if that is within `most`.
    pub fn until(&mut self, most: f32, is_so: impl Fn(&Self) -> bool) -> Option<f32> {
        let ticks = (1..=(most / DT).round() as u32).find(|_| {
            self.tick();
            is_so(self)
        });
        ticks.map(|ticks| ticks as f32 * DT)
    }

    /// Plays for so long, and plays each tick a second time from what a client is sent of the state
    /// before it. If each gives the same bits, so does a restart from any of them. `before` may set
    /// the commands.
    #[track_caller]
    pub fn assert_restarts(&mut self, seconds: f32, mut before: impl FnMut(&mut Self)) {
        for tick in 0..(seconds / DT) as u32 {
            before(self);
            let (mut game, mut state) = (self.as_sent(), self.state.clone());
            for player in state.players.values_mut() {
                *player = Player::from_words(player.to_words()).expect("it is a player's");
            }
            let inputs = self.tick();
            game.tick(&self.map, &mut state, &inputs, &[], &mut Scratch::default());
            assert_eq!(game.hash(&state), self.game.hash(&self.state), "tick {tick}");
            assert_eq!(game.news, self.game.news, "tick {tick}");
        }
    }

    fn as_sent(&self) -> GameState {
        let mut records = BTreeMap::new();
        self.game.write_records(self.state.tick, |id, words| {
            records.insert(id, words.to_vec());
        });
        let records = records.iter().map(|(id, words)| (*id, words.as_slice())).collect();
        let sent = self.game.as_received((0, self.game.extras(0)), self.state.tick, &records);
        let mut game = self.game.clone();
        game.common = sent.common;
        game.projectiles = sent.projectiles;
        game
    }
}
