//! The numbers that the game's phases take as data, and a map's own.

pub use schemas::tuning::{Characters, Health, Movement, Supply, Tuning, Weapon};

use crate::sim::Map;

/// That of the map's `game.toml`, or else the reference game's.
pub fn of(map: &Map) -> Tuning {
    map.world.unpacked().unwrap_or_default()
}
