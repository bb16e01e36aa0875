//! The numbers that the game's phases take as data. The defaults are the reference game's.

use crate::sim::TICKS_PER_SECOND;
use crate::sim::player::Movement;

pub const FULL_HEALTH: u8 = 100;
/// Ticks for which a player can stay under water unhurt.
pub const FULL_AIR: u16 = 30 * TICKS_PER_SECOND as u16;
/// Ticks from a death to the respawn.
pub const RESPAWN_TICKS: u8 = 3 * TICKS_PER_SECOND as u8;
/// Ticks from one shot to the next.
pub const RELOAD_TICKS: u8 = 12;
/// The longest fall that does no damage, in metres.
pub const SAFE_FALL: f32 = 3.0;

#[derive(Clone, Debug)]
pub struct Tuning {
    pub movement: Movement,
    pub health: Health,
    pub weapon: Weapon,
    pub characters: Characters,
    /// How near a player's capsule must come to a pickup, in metres.
    pub pickup_reach: f32,
    /// How far a player reaches to use something, in metres.
    pub use_reach: f32,
}

#[derive(Clone, Debug)]
pub struct Health {
    pub full: u8,
    pub respawn_ticks: u8,
    /// In metres.
    pub safe_fall: f32,
    /// For each metre past the safe fall.
    pub fall_damage: f32,
    /// In ticks.
    pub air: u16,
    /// Ticks of air that come back in each tick at the surface.
    pub breath: u16,
    /// For each second with no air.
    pub drowning_damage: u8,
}

#[derive(Clone, Debug)]
pub struct Weapon {
    pub damage: u8,
    pub reload_ticks: u8,
    /// In metres.
    pub reach: f32,
    /// What a hit gives a body, in newton seconds.
    pub impulse: f32,
    /// The most speed that a hit gives a light body, in metres a second.
    pub most_kick: f32,
}

#[derive(Clone, Debug)]
pub struct Characters {
    /// How far one sees, in metres.
    pub sight: f32,
    /// The cosine of half of its field of view.
    pub field: f32,
    /// How far it hears, in metres.
    pub hearing: f32,
    /// How near it comes before it shoots, in metres.
    pub range: f32,
    /// How fast it turns, in radians a tick.
    pub turn: f32,
    /// How far off its shots are at most, in radians.
    pub aim_error: f32,
}

impl Tuning {
    pub const DEFAULT: Self = Self {
        movement: Movement::DEFAULT,
        health: Health {
            full: FULL_HEALTH,
            respawn_ticks: RESPAWN_TICKS,
            safe_fall: SAFE_FALL,
            fall_damage: 5.0,
            air: FULL_AIR,
            breath: 6,
            drowning_damage: 10,
        },
        weapon: Weapon {
            damage: 20,
            reload_ticks: RELOAD_TICKS,
            reach: 600.0,
            impulse: 40.0,
            most_kick: 4.0,
        },
        characters: Characters {
            sight: 25.0,
            field: 0.2,
            hearing: 6.0,
            range: 12.0,
            turn: 0.1,
            aim_error: 0.04,
        },
        pickup_reach: 0.7,
        use_reach: 2.5,
    };
}
