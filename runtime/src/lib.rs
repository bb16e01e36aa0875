//! The runtime: [`sim`] moves things, `game` plays the rules on them, [`server`] and [`client`]
//! share them over [`net`], and with the `app` feature `render` draws them in `app`'s window.
//! [`gameplay`] is where a game of your own adds its rules.

#[cfg(feature = "app")]
pub mod app;
mod background;
pub mod baked;
pub mod bots;
pub mod client;
#[doc(hidden)]
pub mod commands;
mod compat;
mod fetch;
mod following;
pub mod gameplay;
mod joining;
mod known_servers;
mod level;
mod log;
pub mod net;
pub mod program;
#[cfg(feature = "app")]
pub mod render;
mod routes;
pub mod server;
mod user_files;
mod watcher;

#[doc(hidden)]
pub use game::{GameState, Speech};
#[doc(inline)]
pub use simulation::sim;
use simulation::{game, replication, tuning};
