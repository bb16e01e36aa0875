//! The game.

#[cfg(feature = "app")]
pub mod render;
