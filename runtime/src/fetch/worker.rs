//! The fetcher's thread: which of a level's files are missing, in what order they come, and when to
//! try again.

use std::fs;
use std::path::PathBuf;
use std::sync::mpsc::Sender;
use std::sync::{Arc, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result};
use schemas::folder::Writer;
use schemas::{Folder, FolderError, Hash};

use super::cache::{self, Cache, PART, Stored};
use super::{Needs, News, Progress, Request, Shared, Sources, download, holdings, megabytes};
use crate::baked::Baked;
use crate::level::Level;
use crate::log;
use crate::net::listing::{FileKind, ListedFile};
use crate::program::Refusal;

/// So many tries in a row may get no further than an earlier one did.
const TRIES: u32 = 3;
const RETRY_PAUSE: Duration = Duration::from_millis(1500);
/// The interval between tries for what a level can be played without.
const LATER: Duration = Duration::from_secs(15);
/// So many levels in a row may be replaced before they have arrived.
const MOST_REPLACED: u32 = 100;
/// How many files are searched for pieces of a new one.
const MOST_LIKENESSES: usize = 3;

/// A fault that no other try would mend.
#[derive(Debug, thiserror::Error)]
#[error("{0:#}")]
struct Lasting(anyhow::Error);

pub struct Worker {
    sources: Sources,
    shared: Arc<Shared>,
    tell: Sender<News>,
    /// What it last delivered.
    current: Option<(Baked, Level)>,
    /// The most of the level that has been here, in bytes.
    furthest: u64,
}

/// One try at filling a folder of the cache.
struct Filling<'a> {
    request: &'a Request,
    cache: &'a Cache,
    folder: &'a Folder,
    writer: Writer<'a>,
}

impl Worker {
    pub fn new(
        sources: Sources,
        shared: Arc<Shared>,
        tell: Sender<News>,
        current: Option<(Baked, Level)>,
    ) -> Self {
        Self { sources, shared, tell, current, furthest: 0 }
    }

    pub fn run(mut self) {
        let mut last = None;
        let mut replaced = 0;
        loop {
            let waiting = self.shared.state();
            let state =
                self.shared.changed.wait_while(waiting, |it| it.request == last && !it.is_closed);
            let state = state.unwrap_or_else(PoisonError::into_inner);
            last = state.request.clone().filter(|_| !state.is_closed);
            drop(state);
            let Some(request) = &last else { return };
            self.obtain(request);
            self.shared.state().progress = None;
            replaced = if self.can_play(request) { 0 } else { replaced + 1 };
            if replaced == MOST_REPLACED && self.sources.cache_megabytes.is_some() {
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
        self.furthest = 0;
        let mut failures = 0;
        loop {
            let before = self.furthest;
            let Err(error) = self.try_once(request) else {
                self.tell.send(News::Lacking(None)).ok();
                return;
            };
            if !self.shared.state().still_wants(request) {
                return;
            }
            failures = if self.furthest > before { 1 } else { failures + 1 };
            let is_lasting = error.is::<Lasting>();
            let mut pause = RETRY_PAUSE;
            if is_lasting || failures >= TRIES {
                let map = request.listing.map();
                self.shared.state().progress = None;
                let news = match self.can_play(request) {
                    true => News::Lacking(Some(format!(
                        "Playing without some of the server's {map}: {error:#}."
                    ))),
                    false => News::Failed(Refusal(format!(
                        "cannot fetch {map} from the server: {error:#}."
                    ))),
                };
                self.tell.send(news).ok();
                if is_lasting || !self.can_play(request) {
                    return;
                }
                pause = LATER;
            }
            if !self.pause(request, pause) {
                return;
            }
        }
    }

    fn try_once(&mut self, request: &Request) -> Result<()> {
        let listing = &request.listing;
        let needs = self.sources.needs;
        let own = holdings::find(&self.sources.own, listing);
        let Some(cache_megabytes) = self.sources.cache_megabytes else {
            return own.map_or(Ok(()), |baked| self.deliver(baked));
        };
        let own = own.filter(|baked| needs != Needs::Everything || holdings::has_art(baked));
        if let Some(baked) = own.clone().filter(|it| holdings::is_complete(it, listing, needs))
            && self.deliver(baked).is_ok()
        {
            return Ok(());
        }

        let files = needs.kinds().iter().filter_map(|&kind| Some((kind, listing.file(kind)?)));
        let files = Vec::from_iter(files);
        let cache = Cache::open(cache_megabytes);
        let folder = cache.as_ref().ok().map(|cache| cache.folder(request, needs));
        let is_missing = |&(kind, file): &(FileKind, ListedFile)| {
            folder.as_ref().is_none_or(|folder| !holds(folder, request, kind, file.hash()))
        };
        let missing = Vec::from_iter(files.iter().copied().filter(is_missing));
        // Our own art serves until the server's is here.
        if let Some(baked) = own.filter(|_| !missing.is_empty() && !self.can_play(request)) {
            self.deliver(baked).ok();
        }
        let cache = cache.map_err(Lasting)?;
        let size = |files: &[(FileKind, ListedFile)], is_counted: fn(FileKind) -> bool| {
            let sizes = files.iter().filter(|it| is_counted(it.0)).filter_map(|it| it.1.bytes);
            sizes.fold(0, u64::saturating_add)
        };
        cache.check(size(&files, |kind| !kind.is_product())).map_err(Lasting)?;
        let total = size(&files, |_| true);
        let done = total.saturating_sub(size(&missing, |_| true));
        let progress = Progress { map: listing.map(), done, total };
        self.shared.state().progress = Some(progress).filter(|_| !missing.is_empty());
        self.fill(request, &cache, &missing)
    }

    /// The level is delivered as soon as it looks right: a product that only replaces an older one
    /// follows it.
    fn fill(
        &mut self,
        request: &Request,
        cache: &Cache,
        missing: &[(FileKind, ListedFile)],
    ) -> Result<()> {
        let listing = &request.listing;
        let folder = &cache.folder(request, self.sources.needs);
        if let Err(FolderError::Damaged { path, .. } | FolderError::Newer { path, .. }) =
            folder.manifest()
        {
            fs::remove_file(path)?;
        }
        let writer = folder.lock().map_err(|error| Lasting(error.into()))?;
        let filling = Filling { request, cache, folder, writer };
        let fetched_before = self.shared.state().fetched;
        let can_wait =
            |it: &&(FileKind, _)| holdings::product_of(folder, &listing.map(), it.0).is_some();
        let (later, first): (Vec<&(FileKind, ListedFile)>, Vec<_>) =
            missing.iter().partition(can_wait);
        let mut lacking = Ok(());
        for &(kind, file) in first {
            match self.add(&filling, kind, file) {
                // A level whose light is only slow to come is not shown unlit.
                Err(error) if kind.is_product() && error.is::<Lasting>() => lacking = Err(error),
                added => added?,
            }
        }
        self.deliver(holdings::publish((folder, &filling.writer), listing)?)?;
        for &(kind, file) in later {
            self.add(&filling, kind, file)?;
        }
        let state = self.shared.state();
        if let Some(Progress { map, total, .. }) =
            state.progress.as_ref().filter(|_| lacking.is_ok())
        {
            let [total, crossed] = [*total, state.fetched - fetched_before].map(megabytes);
            log::post(format_args!(
                "Fetched {map}: it has {total}, and {crossed} crossed the network"
            ));
        }
        lacking
    }

    fn add(&mut self, filling: &Filling<'_>, kind: FileKind, file: ListedFile) -> Result<()> {
        let Filling { request, cache, folder, ref writer } = *filling;
        let listing = &request.listing;
        let hash = file.hash();
        // Another program may have had the folder's lock before us.
        if holds(folder, request, kind, hash) {
            return Ok(());
        }
        let part = folder.path().join(format!("{}{PART}", listing.file_name(kind, hash)));
        let mut alike = cache.stored();
        alike.extend(cache::stored_in(&self.sources.own));
        alike.retain(|it| it.has_extension(kind.extension()) && it.path != part);
        let is_copy =
            |it: &&Stored| it.is_of(hash) && holdings::check(kind, &it.path, hash).is_ok();
        let copy = alike.iter().find(is_copy).map(|it| (it.path.clone(), it.bytes));
        let bytes = copy.as_ref().map(|(_, bytes)| *bytes).or(file.bytes);
        let bytes = bytes
            .with_context(|| format!("the server does not have its .{} file", kind.extension()))?;

        let hashes =
            Vec::from_iter(self.sources.needs.kinds().iter().filter_map(|it| listing.file(*it)));
        let is_needed = |it: &Stored| {
            it.path.starts_with(folder.path()) && hashes.iter().any(|file| it.is_of(file.hash()))
                || copy.as_ref().is_some_and(|(path, _)| *path == it.path)
        };
        let had = part.metadata().map_or(0, |it| it.len());
        cache.make_room(bytes.saturating_sub(had), is_needed).map_err(Lasting)?;
        if let Some((path, _)) = &copy {
            fs::write(&part, fs::read(path)?)?;
            self.advance(bytes);
        } else {
            let stem = listing
                .file_name(kind, hash)
                .as_str()
                .replace(&format!("{hash}.{}", kind.extension()), "");
            alike.sort_by_key(|it| {
                std::cmp::Reverse((
                    it.name.starts_with(&stem),
                    it.path.starts_with(folder.path()),
                    it.used,
                ))
            });
            let alike: Vec<PathBuf> =
                alike.into_iter().take(MOST_LIKENESSES).map(|it| it.path).collect();
            let shared = self.shared.clone();
            download::fill((&shared, request), (hash, bytes), (&part, &alike), |it| {
                self.advance(it)
            })?;
        }
        if let Err(fault) = holdings::check(kind, &part, hash) {
            fs::remove_file(&part).ok();
            let error = anyhow::anyhow!("its .{} file is refused, since {fault}", kind.extension());
            return Err(Lasting(error).into());
        }
        holdings::add((folder, writer), listing, (kind, hash), &part)?;
        remove_parts(folder, kind);
        Ok(())
    }

    fn advance(&mut self, bytes: u64) {
        if let Some(progress) = &mut self.shared.state().progress {
            progress.done = progress.done.saturating_add(bytes).min(progress.total);
            self.furthest = self.furthest.max(progress.done);
        }
    }

    fn deliver(&mut self, baked: Baked) -> Result<()> {
        let level = baked.level(self.current.as_ref().map(|(_, level)| level))?;
        self.current = Some((baked.clone(), level.clone()));
        self.tell.send(News::Ready(baked, level)).ok();
        Ok(())
    }
}

/// Whether a folder of the cache has that file, intact.
fn holds(folder: &Folder, request: &Request, kind: FileKind, hash: Hash) -> bool {
    let listing = &request.listing;
    let path = holdings::path_of(folder, listing, kind, hash);
    let is_named =
        !kind.is_product() || holdings::product_of(folder, &listing.map(), kind) == Some(hash);
    cache::touch(&path);
    is_named && holdings::check(kind, &path, hash).is_ok()
}

/// Those of files that were replaced before they had arrived.
fn remove_parts(folder: &Folder, kind: FileKind) {
    for file in cache::stored_in(folder) {
        if file.name.ends_with(PART) && file.has_extension(kind.extension()) {
            fs::remove_file(file.path).ok();
        }
    }
}
