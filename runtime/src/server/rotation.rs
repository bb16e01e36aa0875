//! Keeps a server on the newest bake of its map, and takes it to the next map after each match.

use std::thread::JoinHandle;

use anyhow::{Context, Result, anyhow};
use schemas::sections::MatchRules;

use super::{NextLevel, Server};
use crate::baked::Baked;
use crate::game::Phase;
use crate::level::Level;
use crate::log;
use crate::routes::Routes;
use crate::watcher::{News, Start, Watcher};

pub struct Rotation {
    current: Followed,
    /// It is loaded while the result is shown. It gives none if the same map is next.
    next: Option<JoinHandle<Result<Option<NextMap>>>>,
}

type NextMap = (Followed, NextLevel);

/// One map of the baked folder.
struct Followed {
    baked: Baked,
    watcher: Watcher<NextLevel>,
    routes: Routes,
}

impl Followed {
    /// `level` is what `baked` names.
    fn new(baked: Baked, mut level: Level) -> Self {
        let routes = Routes::open(&baked, &level.map);
        let watcher = Watcher::spawn(baked.clone(), Start::OnChange, move |baked| {
            let next = NextLevel::new(baked.level(Some(&level))?, Some(&level));
            level = next.level.clone();
            Ok(next)
        });
        Self { baked, watcher, routes }
    }
}

impl Rotation {
    pub fn new(baked: Baked, server: &mut Server) -> Self {
        let current = Followed::new(baked, server.level().clone());
        server.set_navigation(current.routes.current.clone());
        Self { current, next: None }
    }

    /// Call it before each tick. It never waits for a disk.
    pub fn follow(&mut self, server: &mut Server) {
        match self.current.watcher.poll() {
            Some(News::Loaded(next)) => server.switch_to(next),
            Some(News::Failed(error)) => {
                log::post(format_args!("The server keeps its level: {error}"))
            }
            _ => {}
        }
        if self.current.routes.follow() {
            server.set_navigation(self.current.routes.current.clone());
        }
        if server.game.common.standing.phase == Phase::Over {
            let named = server.game.match_rules().map(|it| it.next_map.clone()).unwrap_or_default();
            let baked = &self.current.baked;
            self.next.get_or_insert_with(|| {
                let baked = baked.clone();
                std::thread::spawn(move || load_next(&baked, &named))
            });
        } else if let Some(thread) = self.next.take_if(|thread| thread.is_finished()) {
            match thread.join().unwrap_or_else(|_| Err(anyhow!("loading the next one crashed"))) {
                Ok(Some((followed, next))) => {
                    log::post(format_args!("The next map is {}", followed.baked.name));
                    server.go_on_to(next);
                    server.set_navigation(followed.routes.current.clone());
                    self.current = followed;
                }
                Ok(None) => {}
                Err(error) => log::post(format_args!("The server keeps its map: {error:#}")),
            }
        }
    }
}

/// The map that is `named`, or else the next by name that has a mode.
fn load_next(current: &Baked, named: &str) -> Result<Option<NextMap>> {
    let folder = &current.folder;
    let scenes = folder.manifest()?.scenes;
    let later = scenes.iter().filter(|(name, _)| **name > current.name);
    let in_turn = later
        .chain(&scenes)
        .find(|(_, scene)| folder.has_section::<MatchRules>(&scene.world).unwrap_or(false));
    let name = if named.is_empty() { in_turn.map(|(name, _)| name.as_str()) } else { Some(named) };
    let Some(name) = name.filter(|name| *name != current.name) else { return Ok(None) };
    let baked = Baked::open(folder.clone(), Some(name)).context("the next one cannot be opened")?;
    let level = baked.level(None)?;
    Ok(Some((Followed::new(baked, level.clone()), NextLevel::new(level, None))))
}
