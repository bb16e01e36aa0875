//! What exists only for programs written against version 1. Each item is re-exported from the
//! module in which that version had it, and nothing else in this crate uses one.
//!
//! An enum or a tuple struct keeps its old name by a `use`, which the compiler does not warn of.
//! A type alias would break its callers' `use Thing::*` and `View(records)`.
#![allow(deprecated)]

use std::time::Duration;

use crate::client::{Client, InterpolatedState};
use crate::net::snapshot::Snapshot;
use crate::server::Server;
use crate::sim::logic::characters::AiState;
use crate::sim::{CollisionWorld, Map, PlayerId, PlayerInput, State};

pub use crate::client::connection::Connection;

#[deprecated = "renamed to `EntityId`"]
pub use crate::sim::EntityId as Thing;

#[deprecated = "renamed to `PlayerInput`"]
pub type Order = PlayerInput;

#[deprecated = "renamed to `CollisionWorld`"]
pub type Scenery<'a> = CollisionWorld<'a>;

#[deprecated = "renamed to `AiState`"]
pub type Mind = AiState;

#[deprecated = "renamed to `InterpolatedState`"]
pub type Sight = InterpolatedState;

#[cfg(feature = "app")]
#[deprecated = "renamed to `OverlayItem`"]
pub use crate::render::OverlayItem as Mark;

#[cfg(feature = "app")]
#[deprecated = "renamed to `FrameStats`"]
pub type Work = crate::render::FrameStats;

#[deprecated = "renamed to `net::snapshot`, where `View` is `Snapshot`"]
pub mod view {
    pub use crate::net::snapshot::{Key, MOST_WORDS, Record, Snapshot as View};
}

impl State {
    #[deprecated = "renamed to `collision_world`"]
    pub fn scenery<'a>(&'a self, map: &'a Map) -> CollisionWorld<'a> {
        self.collision_world(map)
    }
}

impl Client {
    #[deprecated = "renamed to `interpolated_state`"]
    pub fn sight(&mut self, now: Duration) -> Option<InterpolatedState> {
        self.interpolated_state(now)
    }

    #[deprecated = "renamed to `last_snapshot`"]
    pub fn last_view(&self) -> Option<(u64, &Snapshot)> {
        self.last_snapshot()
    }
}

impl Server {
    #[deprecated = "renamed to `last_snapshot`"]
    pub fn last_view(&self, player: PlayerId) -> Option<&Snapshot> {
        self.last_snapshot(player)
    }
}
