//! The fetcher's thread: which of a level's files are missing, in what order they come, and when to
//! try again.

use std::sync::mpsc::Sender;
use std::sync::{Arc, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use schemas::Folder;

use super::cache::{self, Cache};
use super::download::Damaged;
use super::filling::{self, Filling};
use super::{Lasting, Needs, News, Progress, Request, Shared, Sources, holdings, megabytes};
use crate::baked::Baked;
use crate::level::Level;
use crate::log;
use crate::net::REJOIN_TIMEOUT;
use crate::net::listing::{FileKind, ListedFile};
use crate::program::Refusal;

/// For how long tries may get no further, if there is neither a game nor a download to lose. With
/// either, it is as patient as a client is with its server.
const PATIENCE: Duration = Duration::from_secs(3);
const RETRY_PAUSE: Duration = Duration::from_secs(1);
/// The interval between tries for what a level can be played without.
const LATER: Duration = Duration::from_secs(15);
/// So many levels in a row may be replaced before they have arrived.
const MOST_REPLACED: u32 = 100;

pub struct Worker {
    sources: Sources,
    shared: Arc<Shared>,
    tell: Sender<News>,
    /// What it last delivered.
    current: Option<(Baked, Level)>,
    /// Which of the server's folders it fills. It takes the next if another program keeps this one.
    slot: u32,
}

impl Worker {
    pub fn new(sources: Sources, shared: Arc<Shared>, tell: Sender<News>) -> Self {
        Self { sources, shared, tell, current: None, slot: 0 }
    }

    pub fn run(mut self) {
        let mut last = None;
        let mut replaced = 0;
        loop {
            let is_idle = |it: &mut super::State| it.request == last && !it.is_closed;
            let state = self.shared.changed.wait_while(self.shared.state(), is_idle);
            let state = state.unwrap_or_else(PoisonError::into_inner);
            last = state.request.clone().filter(|_| !state.is_closed);
            drop(state);
            let Some(request) = &last else { return };
            self.obtain(request);
            self.shared.state().progress = None;
            replaced = if self.can_play(request) { 0 } else { replaced + 1 };
            if replaced == MOST_REPLACED {
                let why = "the server changes its level faster than one can be fetched.";
                self.tell.send(News::Failed(Refusal(why.into()))).ok();
            }
        }
    }

    fn can_play(&self, request: &Request) -> bool {
        let world = self.current.as_ref().map(|(_, level)| level.id().world);
        world == Some(request.listing.world.hash())
    }

    /// Returns whether the request still stands after that long.
    fn pause(&self, request: &Request, time: Duration) -> bool {
        let state = self.shared.state();
        let waited =
            self.shared.changed.wait_timeout_while(state, time, |it| it.still_wants(request));
        waited.is_ok_and(|(_, result)| result.timed_out())
    }

    /// Tries until it has all of the level, has given up, or is asked for another.
    fn obtain(&mut self, request: &Request) {
        let mut furthest = None;
        let mut stuck_since = Instant::now();
        let mut is_under_way = false;
        loop {
            let Err(error) = self.try_once(request) else {
                self.tell.send(News::Lacking(None)).ok();
                return;
            };
            let done = self.shared.state().progress.as_ref().map(|progress| progress.done);
            if done > furthest {
                furthest = done;
                stuck_since = Instant::now();
                is_under_way |= self.shared.state().pieces > 0;
            }
            let can_play = self.can_play(request);
            let has_stake = !can_play && (is_under_way || self.current.is_some());
            let is_lasting = error.downcast_ref::<Lasting>().is_some();
            let is_stuck =
                stuck_since.elapsed() > if has_stake { REJOIN_TIMEOUT } else { PATIENCE };
            if (is_lasting || is_stuck) && self.shared.state().still_wants(request) {
                self.report(request, &error);
                if is_lasting || !can_play {
                    return;
                }
            }
            if !self.pause(request, if is_stuck { LATER } else { RETRY_PAUSE }) {
                return;
            }
        }
    }

    fn report(&self, request: &Request, error: &anyhow::Error) {
        let map = request.listing.map();
        self.shared.state().progress = None;
        let news = match self.can_play(request) {
            true => News::Lacking(Some(format!(
                "Playing without some of the server's {map}: {error:#}."
            ))),
            false => {
                News::Failed(Refusal(format!("cannot fetch {map} from the server: {error:#}.")))
            }
        };
        self.tell.send(news).ok();
    }

    fn try_once(&mut self, request: &Request) -> Result<()> {
        let listing = &request.listing;
        let needs = self.sources.needs;
        let own = holdings::find(&self.sources.own, listing);
        let own = own.filter(|baked| needs != Needs::Everything || holdings::has_art(baked));
        if let Some(baked) = own.clone().filter(|it| holdings::is_complete(it, listing, needs))
            && self.deliver(baked).is_ok()
        {
            return Ok(());
        }

        let files = needs.files(listing);
        let cache = Cache::open(self.sources.cache_megabytes);
        let folder = cache.as_ref().ok().map(|cache| cache.folder(request, needs, self.slot));
        let is_missing = |&(kind, file): &(FileKind, ListedFile)| {
            folder.as_ref().is_none_or(|folder| !filling::holds(folder, listing, kind, file.hash()))
        };
        let missing = Vec::from_iter(files.iter().copied().filter(is_missing));
        // Our own art serves until the server's is here.
        if let Some(baked) = own.filter(|_| !missing.is_empty() && !self.can_play(request)) {
            self.deliver(baked).ok();
        }
        let cache = cache.map_err(Lasting)?;
        cache
            .check(bytes_of(files.iter().filter(|(kind, _)| !kind.is_product())))
            .map_err(Lasting)?;
        let folder = cache.folder(request, needs, self.slot);
        let Some(_claim) = cache::claim(&folder).map_err(Lasting)? else {
            self.slot += 1;
            bail!("another hulken on this computer is fetching it");
        };
        let total = bytes_of(&files);
        let progress =
            Progress { map: listing.map(), done: total.saturating_sub(bytes_of(&missing)), total };
        self.shared.state().progress = Some(progress).filter(|_| !missing.is_empty());
        self.fill(request, (&cache, &folder), missing)
    }

    /// The level is delivered as soon as it looks right: a product that only replaces an older one
    /// follows it.
    fn fill(
        &mut self,
        request: &Request,
        (cache, folder): (&Cache, &Folder),
        missing: Vec<(FileKind, ListedFile)>,
    ) -> Result<()> {
        let (shared, sources) = (self.shared.clone(), self.sources.clone());
        let filling = Filling::open((&shared, request), &sources, (cache, folder))?;
        let fetched_before = shared.state().fetched;
        let map = request.listing.map();
        let can_wait =
            |(kind, _): &(FileKind, _)| holdings::product_of(folder, &map, *kind).is_some();
        let (later, first): (Vec<_>, Vec<_>) = missing.into_iter().partition(can_wait);
        let mut lacking = Ok(());
        for (kind, file) in first {
            match filling.add(kind, file) {
                // A level whose light is only slow to come is not shown unlit.
                Err(error)
                    if kind.is_product() && (error.is::<Lasting>() || error.is::<Damaged>()) =>
                {
                    lacking = Err(error);
                }
                added => added?,
            }
        }
        self.deliver(filling.publish()?)?;
        for (kind, file) in later {
            filling.add(kind, file)?;
        }
        lacking?;
        let state = shared.state();
        if let Some(Progress { total, .. }) = state.progress {
            let [total, crossed] = [total, state.fetched - fetched_before].map(megabytes);
            log::post(format_args!(
                "Fetched {map}: it has {total}, and {crossed} crossed the network"
            ));
        }
        Ok(())
    }

    fn deliver(&mut self, baked: Baked) -> Result<()> {
        let level = baked.level(self.current.as_ref().map(|(_, level)| level))?;
        self.current = Some((baked.clone(), level.clone()));
        self.tell.send(News::Ready(Box::new(baked), level)).ok();
        Ok(())
    }
}

fn bytes_of<'a>(files: impl IntoIterator<Item = &'a (FileKind, ListedFile)>) -> u64 {
    files.into_iter().filter_map(|(_, file)| file.bytes).fold(0, u64::saturating_add)
}
