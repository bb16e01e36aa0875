//! The game with no network and no window: [`sim`] moves things, and `game` plays the rules on them.
//!
//! Programs reach it through the `runtime` crate. Only what that re-exports is offered.

mod compat;
#[doc(hidden)]
pub mod game;
#[doc(hidden)]
pub mod replication;
pub mod sim;
