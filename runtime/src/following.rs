//! Keeps clients on their server's level, as new bakes of it reach their own baked folder, and as
//! the server goes on to other maps.

use std::thread::JoinHandle;
use std::time::Duration;

use schemas::Folder;
use schemas::manifest::Scene;

use crate::baked::{Baked, Follower, LeftBehind};
use crate::client::Client;
use crate::level::Level;
use crate::net::records::LevelId;
use crate::watcher::{News, Start, Watcher};

/// The interval between searches of the folder for a level that the server plays.
const SEARCH_PAUSE: Duration = Duration::from_millis(500);

pub struct Following {
    /// What the folder's manifest last named.
    pub baked: Baked,
    watcher: Watcher<Level>,
    follower: Follower,
    is_loading: bool,
    out_of_date: Option<String>,
    search: Option<JoinHandle<Option<(Baked, Level)>>>,
    next_search: Duration,
}

impl Following {
    /// `level` is what `baked` names.
    pub fn new(baked: Baked, mut level: Level) -> Self {
        let mut follower = Follower::default();
        follower.level = Some(level.clone());
        let watcher = Watcher::spawn(baked.clone(), Start::OnChange, move |baked| {
            level = baked.level(Some(&level))?;
            Ok(level.clone())
        });
        Self {
            baked,
            watcher,
            follower,
            is_loading: false,
            out_of_date: None,
            search: None,
            next_search: Duration::ZERO,
        }
    }

    /// Returns whether the client's map changed.
    pub fn follow(&mut self, now: Duration, client: &mut Client) -> Result<bool, LeftBehind> {
        self.look_for_another_map(now, client);
        while let Some(news) = self.watcher.poll() {
            match news {
                News::Loading(baked) => {
                    self.baked = baked;
                    self.is_loading = true;
                }
                News::Loaded(level) => {
                    self.follower.level = Some(level);
                    self.is_loading = false;
                }
                News::Failed(_) => self.is_loading = false,
                News::OutOfDate(why) => self.out_of_date = why,
            }
        }
        if self.is_loading {
            return Ok(false);
        }
        match self.follower.offer(now, &self.baked.name, client) {
            // A large map may take longer to load than a new bake takes to arrive.
            Err(_) if self.search.is_some() => Ok(false),
            offered => offered,
        }
    }

    fn look_for_another_map(&mut self, now: Duration, client: &Client) {
        let found = self.search.take_if(|it| it.is_finished()).and_then(|it| it.join().ok()?);
        let Some(theirs) = client.level() else { return };
        if let Some((baked, level)) = found.filter(|(_, it)| it.id().world == theirs.world) {
            *self = Self::new(baked, level);
        }
        let scene = &self.baked.scene;
        let is_ours = theirs == LevelId { world: scene.world.hash(), render: scene.render.hash() };
        if !is_ours && self.search.is_none() && now >= self.next_search {
            self.next_search = now + SEARCH_PAUSE;
            let (folder, name) = (self.baked.folder.clone(), self.baked.name.clone());
            self.search = Some(std::thread::spawn(move || another_map(folder, &name, theirs)));
        }
    }

    /// A sentence for the player, if the last bake was refused or the server has other art.
    #[cfg_attr(not(feature = "app"), expect(dead_code, reason = "only the HUD asks"))]
    pub fn warning(&mut self, now: Duration, client: &Client) -> Option<String> {
        let other_art = self.follower.other_art(now, &self.baked, client);
        self.out_of_date.clone().or(other_art)
    }
}

/// The folder's map that has the server's world, unless that is `current`. Of several, it is the one
/// with the same art.
fn another_map(folder: Folder, current: &str, wanted: LevelId) -> Option<(Baked, Level)> {
    let scenes = folder.manifest().ok()?.scenes;
    let alike = scenes.iter().filter(|(_, scene)| scene.world.hash() == wanted.world);
    let rank = |(name, scene): &(&String, &Scene)| {
        (scene.render.hash() == wanted.render, *name == current)
    };
    let (name, _) = alike.max_by_key(rank).filter(|(name, _)| *name != current)?;
    let baked = Baked::open(folder, Some(name)).ok()?;
    let level = baked.level(None).ok()?;
    Some((baked, level))
}
