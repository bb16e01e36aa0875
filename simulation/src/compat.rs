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
use crate::tuning::{self, Health, Movement, Weapon};

// The reference game's values. A level may have others.

pub const FULL_HEALTH: u8 = Health::DEFAULT.full;
/// Ticks for which a player can stay under water unhurt.
pub const FULL_AIR: u16 = Health::DEFAULT.air;
/// Ticks from a death to the respawn.
pub const RESPAWN_TICKS: u8 = Health::DEFAULT.respawn_ticks as u8;
/// Ticks from one shot to the next.
pub const RELOAD_TICKS: u8 = Weapon::RIFLE_RELOAD_TICKS;
/// The longest fall that does no damage, in metres.
pub const SAFE_FALL: f32 = Health::DEFAULT.safe_fall;
/// In metres a second.
pub const WALK_SPEED: f32 = Movement::DEFAULT.walk_speed;
/// In metres a second.
pub const SPRINT_SPEED: f32 = Movement::DEFAULT.sprint_speed;
/// In metres a second.
pub const CROUCH_SPEED: f32 = Movement::DEFAULT.crouch_speed;
/// In metres a second squared.
pub const GROUND_ACCELERATION: f32 = Movement::DEFAULT.ground_acceleration;
/// In metres.
pub const JUMP_HEIGHT: f32 = Movement::DEFAULT.jump_height;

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

/// Steps `state` once by the map's tuning. It plays no match or script, and keeps no weapon that is
/// picked up, since `state` has no room for those. `inputs` are in the order of their players, and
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
    GameState::stateless(map, tuning::of(map)).tick(map, state, inputs, &[], scratch)
}

impl Player {
    /// The same player in a new life, at the spawn with this number, which wraps round.
    pub fn spawned(&self, collision: CollisionWorld<'_>, spawn: u32) -> Self {
        spawning::at_spawn(&tuning::of(collision.map), collision, self, spawn)
    }

    /// The same player in a new life, as near to `feet` as there is room.
    pub fn placed(&self, collision: CollisionWorld<'_>, feet: Vec3, yaw: f32) -> Self {
        spawning::new_life(&tuning::of(collision.map), collision, self, feet, yaw)
    }

    /// Keeps its place if that is free. If not, it steps up out of a floor that has risen a
    /// little, and otherwise goes back to the first spawn.
    pub fn settle(&mut self, old: &Map, collision: CollisionWorld<'_>) {
        *self = spawning::settled(&tuning::of(collision.map), old, collision, self);
    }
}

impl State {
    pub fn new(map: &Map) -> Self {
        spawning::start(&tuning::of(map), map)
    }

    /// A new player stands at the first spawn.
    pub fn join(&mut self, map: &Map, id: PlayerId) {
        spawning::join(&tuning::of(map), map, self, id, 0);
    }

    /// Carries the game over to a level that was baked again. All else starts afresh, and players
    /// keep their scores, and their place and look unless that place is now inside something.
    pub fn move_to(&mut self, old: &Map, map: &Map) {
        spawning::carry_over(&tuning::of(map), old, map, Self::new(map), self);
    }

    /// Lets the characters near a player hear what it says.
    pub fn speak(&mut self, speaker: PlayerId, text: &str) {
        characters::hear(&Default::default(), self, &[Speech { speaker, text: text.into() }]);
    }

    /// Applies changes in order, but removals last. One that names something that is gone does
    /// nothing.
    pub fn apply(&mut self, map: &Map, changes: Vec<Change>, events: &mut Vec<Event>) {
        events.extend(GameState::stateless(map, tuning::of(map)).apply(map, self, changes));
    }

    #[deprecated = "renamed to `collision_world`"]
    pub fn scenery<'a>(&'a self, map: &'a Map) -> CollisionWorld<'a> {
        self.collision_world(map)
    }
}
