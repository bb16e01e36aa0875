//! The simulation: the state, player movement, rigid bodies, movers, and queries of them. The rules
//! that are played on top of it are in `game`, which [`tick`] runs.
//!
//! Neither module depends on a clock, a socket or a hash map's order, and their trigonometry is
//! `libm`'s, so results are bit-identical on every machine.

mod actor;
pub mod bodies;
#[doc(hidden)]
pub mod box_tree;
mod cell;
mod cells;
mod collision_world;
mod command;
mod constraints;
mod event;
mod hull;
#[doc(hidden)]
pub mod inventory;
mod map;
#[doc(hidden)]
pub mod moment;
#[doc(hidden)]
pub mod movers;
mod moving_parts;
pub mod player;
#[doc(hidden)]
pub mod posture;
pub(crate) mod ragdoll;
mod state;
pub(crate) mod trace;

#[doc(hidden)]
pub use actor::player_bit;
pub use actor::{Actor, FIRST_CHARACTER, PlayerId};
pub use bodies::{BodyState, Motion, Scratch};
pub use cell::Cell;
pub use collision_world::CollisionWorld;
pub use command::{Buttons, Command, angle, radians};
pub(crate) use event::{Blow, Deferred, Log};
pub use event::{Change, EntityId, Event};
pub use map::{BodyKind, JointKind, Map};
#[doc(hidden)]
pub use moving_parts::furthest_move;
pub use player::{Footing, Player};
pub use state::{AiState, Score, State};
pub use trace::Target;

#[allow(deprecated)]
pub use crate::compat::{Order, Scenery, Thing, logic, tick};

pub const TICKS_PER_SECOND: u32 = 60;
/// One tick, in seconds.
pub const DT: f32 = 1.0 / TICKS_PER_SECOND as f32;

/// One player's input to a tick. A player with no input does not move at all.
#[derive(Clone, Debug, Default)]
pub struct PlayerInput {
    pub player: PlayerId,
    pub command: Command,
    /// The other players as the shooter saw them (lag compensation). With `None`, shots are tested
    /// against their current positions.
    pub targets: Option<Vec<Target>>,
}
