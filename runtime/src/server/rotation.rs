//! Keeps a server on the newest bake of its map, and takes it to the next map when that is due.

use std::thread::JoinHandle;

use anyhow::{Context, Result, anyhow};
use schemas::sections::MatchRules;
use serde_json::json;

use super::Server;
use super::switching::NextLevel;
use crate::baked::Baked;
use crate::game::Phase;
use crate::level::Level;
use crate::log;
use crate::routes::Routes;
use crate::watcher::{News, Start, Watcher};

/// The owner's order of maps.
#[derive(Default)]
pub struct Schedule {
    /// If it is empty, each level says what follows it.
    pub maps: Vec<String>,
    /// How long one of those is played if it has no mode, and so no end of its own.
    pub endless_ticks: u64,
}

pub struct Rotation {
    current: Followed,
    schedule: Schedule,
    /// The place in the schedule of the next map.
    turn: usize,
    /// On this map.
    ticks: u64,
    /// After a match, it is loaded while the result is shown.
    next: Option<Loading>,
}

struct Loading {
    /// It gives none if the same map is next.
    thread: JoinHandle<Result<Option<NextMap>>>,
    /// Whether it waits for no result to be shown.
    is_urgent: bool,
}

type NextMap = (Followed, NextLevel);

/// One map of the baked folder.
struct Followed {
    baked: Baked,
    watcher: Watcher<(NextLevel, Baked)>,
    routes: Routes,
}

impl Followed {
    /// `level` is what `baked` names.
    fn new(baked: Baked, mut level: Level) -> Self {
        let routes = Routes::open(&baked, &level.map);
        let watcher = Watcher::spawn(baked.clone(), Start::OnChange, move |baked| {
            let new = baked.level(Some(&level))?;
            let next = match baked.is_live() {
                true => NextLevel::edited(new, &level),
                false => NextLevel::new(new, Some(&level)),
            };
            level = next.level.clone();
            Ok((next, baked.clone()))
        });
        Self { baked, watcher, routes }
    }
}

impl Rotation {
    pub fn new(baked: Baked, schedule: Schedule, server: &mut Server) -> Self {
        let turn = schedule.maps.iter().position(|name| *name == baked.name).map_or(0, |at| at + 1);
        let current = Followed::new(baked, server.level().clone());
        server.set_navigation(current.routes.current.clone());
        Self { current, schedule, turn, ticks: 0, next: None }
    }

    /// Call it before each tick. It never waits for a disk. When the server has gone on to other
    /// files, it returns what names them.
    pub fn follow(&mut self, server: &mut Server) -> Option<Baked> {
        let is_new_bake = self.follow_bakes(server);
        let is_new_map = self.follow_schedule(server);
        (is_new_bake || is_new_map).then(|| self.current.baked.clone())
    }

    /// Others could not fetch Live's edits as fast as they come, so they get only its whole bakes.
    pub fn leave_out_edits(&self, has_company: bool) {
        self.current.baked.folder.pause_live(has_company);
    }

    fn follow_bakes(&mut self, server: &mut Server) -> bool {
        if self.current.routes.follow() {
            server.set_navigation(self.current.routes.current.clone());
        }
        let mut is_new = false;
        while let Some(news) = self.current.watcher.poll() {
            match news {
                News::Loaded((next, baked)) => {
                    server.switch_to(next);
                    self.current.baked = baked;
                    is_new = true;
                }
                News::Failed(error) => {
                    log::post(format_args!("The server keeps its level: {error}"))
                }
                News::OutOfDate(_) => {}
            }
        }
        is_new
    }

    fn follow_schedule(&mut self, server: &mut Server) -> bool {
        self.ticks += 1;
        let rules = server.game.match_rules();
        let shows_result = server.game.common.standing.phase == Phase::Over;
        let is_scheduled = !self.schedule.maps.is_empty();
        let is_up = is_scheduled && rules.is_none() && self.ticks >= self.schedule.endless_ticks;
        if self.next.is_none() && (shows_result || is_up) {
            let mut named = rules.map(|it| it.next_map.clone()).unwrap_or_default();
            if is_scheduled {
                self.turn %= self.schedule.maps.len();
                named.clone_from(&self.schedule.maps[self.turn]);
                self.turn += 1;
            }
            let baked = self.current.baked.clone();
            let thread = std::thread::spawn(move || load_next(&baked, &named));
            self.next = Some(Loading { thread, is_urgent: false });
        }

        let is_due = |it: &mut Loading| it.thread.is_finished() && (it.is_urgent || !shows_result);
        let Some(Loading { thread, .. }) = self.next.take_if(is_due) else { return false };
        self.ticks = 0;
        match thread.join().unwrap_or_else(|_| Err(anyhow!("loading the next one crashed"))) {
            Ok(Some((followed, next))) => {
                let name = &followed.baked.name;
                log::event("map", format_args!("The next map is {name}"), json!({"map": name}));
                server.go_on_to(next);
                server.set_navigation(followed.routes.current.clone());
                self.current = followed;
                return true;
            }
            Ok(None) => {}
            Err(error) => log::post(format_args!("The server keeps its map: {error:#}")),
        }
        false
    }

    /// Starts that map as soon as it is loaded, even if it is the one being played.
    pub fn go_to(&mut self, name: String) {
        let baked = self.current.baked.clone();
        let thread = std::thread::spawn(move || load(&baked, &name).map(Some));
        self.next = Some(Loading { thread, is_urgent: true });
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
    name.filter(|name| *name != current.name).map(|name| load(current, name)).transpose()
}

fn load(current: &Baked, name: &str) -> Result<NextMap> {
    let baked =
        Baked::open(current.folder.clone(), Some(name)).context("the next one cannot be opened")?;
    let level = baked.level(None)?;
    Ok((Followed::new(baked, level.clone()), NextLevel::new(level, None)))
}
