//! What exists only for programs written against version 1, which reach it through `runtime::sim`.
//! Nothing else in this crate uses it.
//!
//! An enum keeps its old name by a `use`, which the compiler does not warn of. A type alias would
//! break its callers' `use Thing::*`.
#![allow(deprecated)]

use glam::Vec3;

use crate::game::{GameState, Speech, characters, spawning};
use crate::sim::{
    AiState, Change, CollisionWorld, Event, Map, Player, PlayerId, PlayerInput, Scratch, State,
};
use crate::tuning::Tuning;

pub use crate::tuning::{FULL_AIR, FULL_HEALTH, RELOAD_TICKS, RESPAWN_TICKS, SAFE_FALL};

#[deprecated = "renamed to `EntityId`"]
pub use crate::sim::EntityId as Thing;

#[deprecated = "renamed to `PlayerInput`"]
pub type Order = PlayerInput;

#[deprecated = "renamed to `CollisionWorld`"]
pub type Scenery<'a> = CollisionWorld<'a>;

#[deprecated = "renamed to `AiState`"]
pub type Mind = AiState;

/// Where version 1 had the state of a level's logic.
pub mod logic {
    pub use crate::sim::Cell;

    pub mod characters {
        use schemas::logic::Character;

        pub use crate::compat::Mind;
        pub use crate::sim::FIRST_CHARACTER;
        use crate::sim::{CollisionWorld, Player};

        /// The character in a new life, at its home.
        pub fn body_of(
            collision: CollisionWorld<'_>,
            character: &Character,
            last: &Player,
        ) -> Player {
            last.placed(collision, character.home.position.into(), character.home.yaw)
        }
    }

    pub mod movers {
        pub use crate::compat::Scenery;
    }
}

/// Steps `state` once under the default rules. `inputs` are in the order of their players, and
/// `scratch` only lends memory. It is a pure function of the map, the state and the inputs.
///
/// The events come in a fixed order: characters' speech, each player's own, shots, messages,
/// the bodies' contacts, then deaths. Whatever they cause is applied after everything has moved.
pub fn tick(
    map: &Map,
    state: &mut State,
    inputs: &[PlayerInput],
    scratch: &mut Scratch,
) -> Vec<Event> {
    GameState::new(map).tick(map, state, inputs, &[], scratch)
}

/// These play by the default rules.
impl Player {
    /// The same player in a new life, at the spawn with this number, which wraps round.
    pub fn spawned(&self, collision: CollisionWorld<'_>, spawn: u32) -> Self {
        spawning::at_spawn(&Tuning::DEFAULT, collision, self, spawn)
    }

    /// The same player in a new life, as near to `feet` as there is room.
    pub fn placed(&self, collision: CollisionWorld<'_>, feet: Vec3, yaw: f32) -> Self {
        spawning::new_life(&Tuning::DEFAULT, collision, self, feet, yaw)
    }

    /// Keeps its place if that is free. If not, it steps up out of a floor that has risen a
    /// little, and otherwise goes back to the first spawn.
    pub fn settle(&mut self, old: &Map, collision: CollisionWorld<'_>) {
        *self = spawning::settled(&Tuning::DEFAULT, old, collision, self);
    }
}

/// These play by the default rules.
impl State {
    pub fn new(map: &Map) -> Self {
        spawning::start(&Tuning::DEFAULT, map)
    }

    /// A new player stands at the first spawn.
    pub fn join(&mut self, map: &Map, id: PlayerId) {
        spawning::join(&Tuning::DEFAULT, map, self, id);
    }

    /// Carries the game over to a level that was baked again. All else starts afresh, and players
    /// keep their scores, and their place and look unless that place is now inside something.
    pub fn move_to(&mut self, old: &Map, map: &Map) {
        spawning::carry_over(&Tuning::DEFAULT, old, map, Self::new(map), self);
    }

    /// Lets the characters near a player hear what it says.
    pub fn speak(&mut self, speaker: PlayerId, text: &str) {
        characters::hear(&Tuning::DEFAULT, self, &[Speech { speaker, text: text.into() }]);
    }

    /// Applies changes in order, but removals last. One that names something that is gone does
    /// nothing.
    pub fn apply(&mut self, map: &Map, changes: Vec<Change>, events: &mut Vec<Event>) {
        events.extend(GameState::new(map).apply(map, self, changes));
    }

    #[deprecated = "renamed to `collision_world`"]
    pub fn scenery<'a>(&'a self, map: &'a Map) -> CollisionWorld<'a> {
        self.collision_world(map)
    }
}
