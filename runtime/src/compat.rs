//! What exists only for programs written against version 1. Each item is re-exported from the
//! module in which that version had it, and nothing else in this crate uses one.
//!
//! An enum or a tuple struct keeps its old name by a `use`, which the compiler does not warn of.
//! A type alias would break its callers' `use Mark::*` and `View(records)`.
#![allow(deprecated)]

use std::time::Duration;

use crate::baked::Baked;
use crate::client::{Client, InterpolatedState};
use crate::level::Level;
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

/// How long a client waits for the server's new archives to appear in its own baked folder.
const GRACE: Duration = Duration::from_secs(3);

#[derive(Debug, thiserror::Error)]
#[error("the server has moved on to a new bake of the level, which we do not have. {0}")]
pub struct LeftBehind(String);

/// Switches a client to the new world when its server reloads the level.
#[derive(Default)]
pub struct Follower {
    /// The newest level that the baked folder has had.
    level: Option<Level>,
    waiting_since: Option<Duration>,
    other_art_since: Option<Duration>,
}

impl Follower {
    /// A sentence for the player, if the server has other art for the same world. Play goes on.
    pub fn other_art(&mut self, now: Duration, baked: &Baked, client: &Client) -> Option<String> {
        let theirs = client.level().filter(|level| level.render != baked.scene.render.hash());
        self.other_art_since = theirs.map(|_| self.other_art_since.unwrap_or(now));
        let files = theirs?.files(&baked.name);
        (now >= self.other_art_since? + GRACE)
            .then(|| format!("{} looks different on the server. {files}", baked.name))
    }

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
            client.change_map(level.map.clone());
            self.level = Some(level);
            self.waiting_since = None;
            return Ok(true);
        }
        match now.saturating_sub(*self.waiting_since.get_or_insert(now)) < GRACE {
            true => Ok(false),
            false => Err(LeftBehind(wanted.files(&baked.name)).into()),
        }
    }
}

impl Server {
    #[deprecated = "renamed to `last_snapshot`"]
    pub fn last_view(&self, player: PlayerId) -> Option<&Snapshot> {
        self.last_snapshot(player)
    }
}
