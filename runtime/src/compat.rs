//! What exists only for programs written against version 1. Each item is re-exported from the
//! module in which that version had it, and nothing else in this crate uses one.
//!
//! An enum or a tuple struct keeps its old name by a `use`, which the compiler does not warn of.
//! A type alias would break its callers' `use Mark::*` and `View(records)`.
#![allow(deprecated)]

use std::time::Duration;

use crate::baked::{Baked, Follower};
use crate::client::{Client, InterpolatedState};
use crate::net::snapshot::Snapshot;
use crate::server::Server;
use crate::sim::PlayerId;

pub use crate::client::connection::Connection;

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

impl Follower {
    /// Returns whether the client's map changed. It reads the baked folder on the caller's thread.
    pub fn follow(
        &mut self,
        now: Duration,
        baked: &mut Baked,
        client: &mut Client,
    ) -> anyhow::Result<bool> {
        let Some(wanted) = client.wanted_level() else { return Ok(false) };
        baked.refresh();
        if baked.scene.world.hash() == wanted.world
            && let Ok(level) = baked.level(self.level.as_ref())
        {
            self.level = Some(level);
        }
        Ok(self.offer(now, &baked.name, client)?)
    }
}

impl Server {
    #[deprecated = "renamed to `last_snapshot`"]
    pub fn last_view(&self, player: PlayerId) -> Option<&Snapshot> {
        self.last_snapshot(player)
    }
}
