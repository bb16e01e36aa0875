//! Your own game: add a [`System`] to the programs, and they play it on top of each level's mode.
//!
//! A system reads the [components](Level::entities) that `game.toml` declares, keeps a state that is
//! sent to every client, and acts through a [`Game`]. `docs/rust.md` is the manual, and
//! `examples/coins` is a whole game.

use std::process::ExitCode;

pub use glam::Vec3;
pub use schemas::sections::Team;
#[doc(inline)]
pub use simulation::game::systems::{
    Announcement, Display, Entity, Game, Goal, Kill, Level, LevelError, Marker, Participant,
    System, Systems, View,
};
#[doc(inline)]
pub use simulation::game::{Phase, Winner};

use crate::commands;
pub use crate::sim::PlayerId;

/// The whole of a game's `main`. It is `hulken` with those systems added, or with `server` or `bots`
/// as its first argument, `hulken-server` or `hulken-bots`.
pub fn main(systems: Systems) -> ExitCode {
    let mut arguments = Vec::from_iter(std::env::args_os());
    let command = match arguments.get(1).and_then(|first| first.to_str()) {
        Some("server") => commands::server::main,
        Some("bots") => commands::bots::main,
        #[cfg(feature = "app")]
        _ => return commands::game::main(arguments, systems),
        #[cfg(not(feature = "app"))]
        _ => return commands::server::main(arguments, systems),
    };
    arguments.remove(1);
    command(arguments, systems)
}
