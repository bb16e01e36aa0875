//! The projectiles that a client draws: its own as predicted, and the others' as last heard of.

use glam::Vec3;

use crate::game::{GameState, Projectile};
use crate::sim::PlayerId;

/// When snapshots stop, a projectile flies on for at most this many ticks.
const MOST_GUESSED: f32 = 6.0;

/// A projectile, as it is drawn now.
#[derive(Clone, Copy, Debug)]
pub struct Flight {
    pub owner: PlayerId,
    pub weapon: u8,
    pub position: Vec3,
    /// Of length one.
    pub way: Vec3,
    /// From where it started, in metres.
    pub flown: f32,
}

/// Those of a game's that `is_wanted`, each `ahead` ticks further than the game has it.
pub fn of(
    game: &GameState,
    ahead: f32,
    is_wanted: impl Fn(&Projectile) -> bool,
) -> impl Iterator<Item = Flight> {
    game.projectiles.iter().filter(move |it| is_wanted(it)).map(move |projectile| {
        let weapon = &game.tuning().weapons[usize::from(projectile.weapon)];
        let age = (f32::from(projectile.age) + ahead.min(MOST_GUESSED)).max(0.0);
        let position = projectile.place(weapon, age);
        Flight {
            owner: projectile.owner,
            weapon: projectile.weapon,
            position,
            way: (projectile.place(weapon, age + 1.0) - position).normalize_or(Vec3::Y),
            flown: position.distance(projectile.origin),
        }
    })
}
