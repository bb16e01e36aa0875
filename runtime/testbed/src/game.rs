//! One player in a world, stepped directly.

use runtime::GameState;
use runtime::sim::{
    self, BodyState, Buttons, Cell, Command, Event, Map, Motion, Player, PlayerId, PlayerInput,
    Scratch, State,
};

use crate::Builder;

pub const ME: PlayerId = 0;

pub struct Game {
    pub map: Map,
    pub state: State,
    /// What `state` has no field for.
    pub rest: GameState,
    pub events: Vec<Event>,
    pub scratch: Scratch,
}

/// Full speed ahead, `degrees` anticlockwise from the way that the spawn faces.
pub fn heading(degrees: f32, buttons: Buttons) -> Command {
    Command { yaw: sim::angle(degrees.to_radians()), forward: 127, buttons, ..Command::default() }
}

/// Full speed toward a place on the ground.
pub fn toward(player: &Player, [x, y]: [f32; 2]) -> Command {
    let yaw = sim::angle(sim::player::bearing(glam::Vec3::new(x, y, 0.0) - player.feet).x);
    Command { yaw: yaw.wrapping_sub(player.yaw_offset), forward: 127, ..Command::default() }
}

impl Game {
    pub fn new(world: Builder) -> Self {
        Self::on(world.map())
    }

    /// With no player in the way of the bodies.
    pub fn unattended(world: Builder) -> Self {
        let mut game = Self::new(world);
        game.state.players.clear();
        game
    }

    pub fn on(map: Map) -> Self {
        let mut state = State::new(&map);
        state.join(&map, ME);
        Self {
            rest: GameState::new(&map),
            map,
            state,
            events: Vec::new(),
            scratch: Scratch::default(),
        }
    }

    pub fn me(&self) -> &Player {
        &self.state.players[&ME]
    }

    pub fn step(&mut self, command: Command) {
        let input = PlayerInput { player: ME, command, targets: None };
        let events = self.rest.tick(&self.map, &mut self.state, &[input], &[], &mut self.scratch);
        self.events.extend(events);
    }

    pub fn hold(&mut self, command: Command, seconds: f32) {
        self.watch(command, seconds, |_| ());
    }

    pub fn wait(&mut self, seconds: f32) {
        self.hold(Command::default(), seconds);
    }

    /// Holds `command` for `seconds`, and returns the result of `look` after each tick.
    pub fn watch<T>(
        &mut self,
        command: Command,
        seconds: f32,
        look: impl Fn(&Self) -> T,
    ) -> Vec<T> {
        let step = |_| {
            self.step(command);
            look(self)
        };
        (0..(seconds / sim::DT).round() as u32).map(step).collect()
    }

    /// Plays so many ticks, and then each again from the state before it, as that is saved and sent.
    /// If each gives the same bits, so does a restart from any of them.
    #[track_caller]
    pub fn assert_restarts(&mut self, ticks: usize, command: impl Fn(&Self, usize) -> Command) {
        let step = |tick| {
            self.step(command(self, tick));
            (self.state.clone(), self.rest.clone())
        };
        let states = Vec::from_iter((0..ticks).map(step));
        for tick in 1..ticks {
            (self.state, self.rest) = states[tick - 1].clone();
            self.scratch = Scratch::default();
            for body in &mut self.state.bodies {
                *body = BodyState::from_words(body.to_words()).expect("it is a body's");
            }
            for player in self.state.players.values_mut() {
                *player = Player::from_words(player.to_words()).expect("it is a player's");
            }
            for cell in &mut self.state.cells {
                *cell = Cell::from_words(cell.to_words());
            }
            self.step(command(self, tick));
            let (state, rest) = &states[tick];
            assert_eq!(self.rest.hash(&self.state), rest.hash(state), "tick {tick}");
        }
    }

    pub fn all_asleep(&self) -> bool {
        self.state.bodies.iter().all(|body| body.motion == Motion::Asleep)
    }
}
