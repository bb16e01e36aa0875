//! The simulation. [`tick`] is a pure function: a map, a state and commands give the next state
//! and its events. The server and the client's prediction call the same one.
//!
//! Nothing in it reads a clock, a socket or a hash map's order, and its trigonometry is `libm`'s,
//! so every machine gets the same bits.

pub mod bodies;
mod command;
mod event;
mod hull;
pub mod logic;
mod map;
pub mod player;
mod shots;
mod state;

pub use bodies::{BodyState, Motion, Scratch};
pub use command::{Buttons, Command, angle, radians};
pub use event::{Change, EntityId, Event};
pub use logic::characters::FIRST_CHARACTER;
pub use logic::movers::CollisionWorld;
pub use map::{BodyKind, JointKind, Map};
pub use player::{Footing, Player};
pub use shots::Target;
pub use state::{PlayerId, Score, State};

#[allow(deprecated)]
pub use crate::compat::{Order, Scenery, Thing};

pub const TICKS_PER_SECOND: u32 = 60;
/// One tick, in seconds.
pub const DT: f32 = 1.0 / TICKS_PER_SECOND as f32;

/// One player's part in a tick. A player with none does not move at all.
#[derive(Clone, Debug, Default)]
pub struct PlayerInput {
    pub player: PlayerId,
    pub command: Command,
    /// The other players as the shooter saw them. With none, they are hit where they stand.
    pub targets: Option<Vec<Target>>,
}

/// Steps `state` once. `inputs` are in the order of their players. `scratch` only lends memory.
///
/// The events come in a fixed order: characters' speech, each player's own, shots, messages,
/// the bodies' contacts, then deaths. Whatever they cause is applied after everything has moved.
pub fn tick(
    map: &Map,
    state: &mut State,
    inputs: &[PlayerInput],
    scratch: &mut Scratch,
) -> Vec<Event> {
    let mut log = event::Log::default();
    let mut pushes = Vec::new();
    let mut shooters = Vec::new();
    let thought = logic::characters::think(map, state, &mut log.events);
    for input in inputs.iter().chain(&thought) {
        let Some(player) = state.players.get_mut(&input.player) else { continue };
        let mut turn = player::PlayerMove {
            id: input.player,
            map,
            cells: &state.cells,
            bodies: &state.bodies,
            log: &mut log,
            pushes: &mut pushes,
        };
        if turn.run(player, &input.command, &mut state.next_spawn) {
            shooters.push(input);
        }
    }
    for input in shooters {
        shots::fire(map, state, input, &mut log);
    }
    logic::step(map, state, inputs, &mut log);
    for push in pushes {
        state.bodies[push.body].push(&map.bodies[push.body], push.impulse, push.at);
    }
    bodies::step(CollisionWorld { map, cells: &state.cells }, &mut state.bodies, scratch, &mut log);
    state.tick += 1;
    state.apply(map, log.changes, &mut log.events);
    log.events
}
