//! What exists only for programs written against version 1. Each item is re-exported from the
//! module in which that version had it. Nothing else in this crate uses one, except that
//! `program::exit` knows the status for [`LeftBehind`]. `Stage::follow` is of this kind too, and
//! stands beside the private fields that it needs.
//!
//! An enum or a tuple struct keeps its old name by a `use`, which the compiler does not warn of.
//! A type alias would break its callers' `use Mark::*` and `View(records)`.
#![allow(deprecated)]

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::Result;
use serde_json::Value;

use crate::baked::Baked;
use crate::bots::Skill;
use crate::bots::crowd::{Crowd, Errand};
use crate::client::{Client, InterpolatedState};
use crate::fetch::{CACHE_MEGABYTES, Needs, Sources};
use crate::game::systems::Systems;
use crate::joining::Destination;
use crate::level::Level;
use crate::net::snapshot::Snapshot;
use crate::server::gate::Policy;
use crate::server::host::Host;
use crate::server::options::HostOptions;
use crate::server::{Server, key_file};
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
    ) -> Result<bool> {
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

impl Host {
    /// Plays until `stop` is set, and returns its statistics. Its key is the user's own. It also takes
    /// a [`Client`] that a program runs unsealed, on a socket of its own.
    pub fn run(self, stop: &AtomicBool) -> Result<Value> {
        let policy = Policy { takes_unsealed: true, ..Policy::open(key_file::open(None)?) };
        self.open(HostOptions::new(policy))?.run(stop)
    }
}

impl Crowd {
    /// Returns the statistics, and what went wrong first, if anything did. What `baked`'s folder
    /// lacks of the server's level is fetched.
    pub fn run(&self, baked: Baked, stop: &AtomicBool) -> Result<(Value, Option<anyhow::Error>)> {
        let needs = Needs::WorldAndRoutes;
        let errand = Errand {
            destination: Destination {
                conditions: self.conditions,
                ..Destination::at(self.server)
            },
            sources: Sources { own: baked.folder, needs, cache_megabytes: CACHE_MEGABYTES },
            skill: Skill::default(),
            systems: &Systems::default(),
        };
        self.run_at(errand, stop)
    }
}

#[cfg(feature = "app")]
pub mod app {
    use std::net::{IpAddr, SocketAddr};
    use std::path::Path;

    use anyhow::Result;
    use glam::Vec3;

    use crate::app::launch::{Hosting, Launcher};
    use crate::app::screenshot::{Extras, Shot};
    use crate::app::{host, join};
    use crate::baked::Baked;
    use crate::fetch::{CACHE_MEGABYTES, Needs, Sources};
    use crate::game::systems::Systems;
    use crate::joining::Destination;
    use crate::net::link::Conditions;
    use crate::render::Quality;

    pub struct Options {
        pub baked: Baked,
        /// The server to join. With `None`, this game hosts.
        pub join: Option<SocketAddr>,
        pub bind: Option<IpAddr>,
        pub port: u16,
        pub max_players: u8,
        pub name: String,
        pub conditions: Conditions,
        /// With `None`, the quality is as the player's settings say, or else as suits the GPU.
        pub quality: Option<Quality>,
        /// The host's starting eye position and view direction.
        pub start: Option<(Vec3, Vec3)>,
        pub size: [u32; 2],
    }

    pub fn run(options: Options) -> Result<()> {
        let Options { baked, bind, max_players, conditions, quality, start, size, .. } = options;
        let name = Some(options.name).filter(|name| !name.is_empty());
        let launcher =
            Launcher { systems: Default::default(), name, quality, conditions, has_menus: false };
        if let Some(address) = options.join {
            let cache_megabytes = CACHE_MEGABYTES;
            let sources = Sources { own: baked.folder, needs: Needs::Everything, cache_megabytes };
            return join(
                &launcher,
                Destination { conditions, ..Destination::at(address) },
                sources,
                size,
            );
        }
        let hosting = Hosting {
            baked,
            bind,
            ports: vec![options.port],
            max_players,
            company: Default::default(),
            mode: Default::default(),
            password: None,
            start,
        };
        host(&launcher, hosting, size)
    }

    impl Shot {
        /// Of the map as it starts.
        pub fn save(&self, baked: &Baked, out: &Path) -> Result<()> {
            self.save_with((Extras::default(), &Systems::default()), baked, out)
        }
    }
}
