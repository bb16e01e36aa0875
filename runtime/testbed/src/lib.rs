//! Worlds that are built in code, and ways to play them, for the runtime's tests and benchmarks.

pub mod arena;
mod furnishing;
mod game;
pub mod island;
pub mod lan;
pub mod maze;
pub mod motion;
mod party;
pub mod pile_up;
pub mod random_room;
pub mod timing;
pub mod two_bases;
mod world;

pub use game::{Game, ME, heading, toward};
pub use party::Party;
pub use world::{
    ALWAYS, Builder, ball, barrel, body, cube, cube_of, sliding, swinging, wooden_crate,
};
