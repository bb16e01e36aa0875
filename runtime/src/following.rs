//! Keeps clients on their server's level, as new bakes of it reach their own baked folder.

use std::time::Duration;

use crate::baked::{Baked, Follower, LeftBehind};
use crate::client::Client;
use crate::level::Level;
use crate::watcher::{News, Start, Watcher};

pub struct Following {
    /// What the folder's manifest last named.
    pub baked: Baked,
    watcher: Watcher<Level>,
    follower: Follower,
    is_loading: bool,
    out_of_date: Option<String>,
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
        Self { baked, watcher, follower, is_loading: false, out_of_date: None }
    }

    /// Returns whether the client's map changed.
    pub fn follow(&mut self, now: Duration, client: &mut Client) -> Result<bool, LeftBehind> {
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
        if self.is_loading { Ok(false) } else { self.follower.offer(now, &self.baked.name, client) }
    }

    /// A sentence for the player, if the last bake was refused or the server has other art.
    #[cfg_attr(not(feature = "app"), expect(dead_code, reason = "only the HUD asks"))]
    pub fn warning(&mut self, now: Duration, client: &Client) -> Option<String> {
        let other_art = self.follower.other_art(now, &self.baked, client);
        self.out_of_date.clone().or(other_art)
    }
}
