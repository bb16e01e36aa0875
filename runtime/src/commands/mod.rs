//! The command lines of the three programs. A game's own program has them too.

pub mod bots;
mod config;
#[cfg(feature = "app")]
pub mod game;
pub mod server;
mod visit;
