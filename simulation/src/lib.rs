//! The game with no network and no window: [`sim`] moves things, and `game` plays the rules on them.
//! `nav` searches a level's baked navigation, and `brain` plays by it.
//!
//! Programs reach it through the `runtime` crate. Only what that re-exports is offered.

#[doc(hidden)]
pub mod brain;
mod compat;
#[doc(hidden)]
pub mod game;
#[doc(hidden)]
pub mod nav;
#[doc(hidden)]
pub mod replication;
pub mod sim;
#[doc(hidden)]
pub mod tuning;
