//! Gets the level that a server offers, on a thread of its own: from the player's own baked folder if
//! that has it, and else into the cache, fetching only the pieces that no file here holds.

mod cache;
mod download;
mod filling;
mod holdings;
mod worker;

use std::net::SocketAddr;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

pub use cache::CACHE_MEGABYTES;
use schemas::Folder;
use worker::Worker;

use crate::baked::Baked;
use crate::client::uplink::Uplink;
use crate::level::Level;
use crate::log;
use crate::net::keys::{PublicKey, Ticket};
use crate::net::listing::{FileKind, ListedFile, Listing};
use crate::net::seal::SessionId;
use crate::program::Refusal;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Needs {
    /// All that is seen and heard too.
    Everything,
    /// What a bot needs.
    WorldAndRoutes,
}

#[derive(Clone)]
pub struct Sources {
    /// It may be empty, or absent.
    pub own: Folder,
    pub needs: Needs,
    pub cache_megabytes: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Progress {
    pub map: String,
    /// How many of its bytes are here, and how many it has.
    pub done: u64,
    pub total: u64,
}

/// A fault that no other try would mend.
#[derive(Debug, thiserror::Error)]
#[error("{0:#}")]
struct Lasting(anyhow::Error);

#[derive(Clone, PartialEq)]
struct Request {
    address: SocketAddr,
    key: PublicKey,
    session: SessionId,
    ticket: Ticket,
    listing: Listing,
}

enum News {
    Ready(Box<Baked>, Level),
    /// What the level that is played lacks, if anything.
    Lacking(Option<String>),
    Failed(Refusal),
}

#[derive(Default)]
struct State {
    request: Option<Request>,
    is_closed: bool,
    /// While it downloads.
    progress: Option<Progress>,
    /// What has come over the network, in bytes.
    fetched: u64,
    /// How many pieces of files that was.
    pieces: u64,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

/// Dropping it cancels a download, which the next one resumes.
pub struct Fetcher {
    /// The newest level that it has.
    pub current: Option<(Baked, Level)>,
    /// A sentence for the player, if that lacks some of the server's files.
    pub warning: Option<String>,
    shared: Arc<Shared>,
    news: Receiver<News>,
}

impl Needs {
    fn files(self, listing: &Listing) -> Vec<(FileKind, ListedFile)> {
        self.kinds().iter().filter_map(|&kind| Some((kind, listing.file(kind)?))).collect()
    }

    fn kinds(self) -> &'static [FileKind] {
        match self {
            Self::Everything => {
                &[FileKind::World, FileKind::Render, FileKind::Model, FileKind::Light]
            }
            Self::WorldAndRoutes => &[FileKind::World, FileKind::Navigation],
        }
    }
}

impl State {
    fn still_wants(&self, request: &Request) -> bool {
        !self.is_closed && self.request.as_ref() == Some(request)
    }
}

impl Shared {
    /// So many more bytes of the level are here.
    fn advance(&self, bytes: u64) {
        if let Some(progress) = &mut self.state().progress {
            progress.done = progress.done.saturating_add(bytes).min(progress.total);
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Fetcher {
    pub fn spawn(sources: Sources) -> Self {
        let shared = Arc::<Shared>::default();
        let (tell, news) = mpsc::channel();
        let worker = Worker::new(sources, shared.clone(), tell);
        std::thread::spawn(move || worker.run());
        Self { current: None, warning: None, shared, news }
    }

    /// Asks for what the server offers now, and returns whether there is a new `current`.
    pub fn follow(&mut self, uplink: &Uplink) -> Result<bool, Refusal> {
        let channel = &uplink.channel;
        if let Some(((session, offer), key)) = channel.offer().zip(channel.credentials().key) {
            let request = Some(Request {
                address: uplink.server,
                key,
                session: *session,
                ticket: offer.ticket,
                listing: offer.listing.clone(),
            });
            let mut state = self.shared.state();
            if state.request != request {
                state.request = request;
                self.shared.changed.notify_all();
            }
        }
        let mut is_new = false;
        loop {
            match self.news.try_recv() {
                Ok(News::Ready(baked, level)) => {
                    self.current = Some((*baked, level));
                    is_new = true;
                }
                Ok(News::Lacking(warning)) => {
                    if let Some(text) = warning.as_ref().filter(|_| warning != self.warning) {
                        log::post(text);
                    }
                    self.warning = warning;
                }
                Ok(News::Failed(error)) => return Err(error),
                Err(mpsc::TryRecvError::Empty) => return Ok(is_new),
                Err(mpsc::TryRecvError::Disconnected) => {
                    return Err(Refusal("loading the level crashed".into()));
                }
            }
        }
    }

    pub fn progress(&self) -> Option<Progress> {
        self.shared.state().progress.clone()
    }

    /// In bytes, as they crossed the network.
    pub fn fetched(&self) -> u64 {
        self.shared.state().fetched
    }
}

impl Drop for Fetcher {
    fn drop(&mut self) {
        self.shared.state().is_closed = true;
        self.shared.changed.notify_all();
    }
}

/// As people read a size.
pub fn megabytes(bytes: u64) -> String {
    match bytes {
        ..100_000 => format!("{} KB", bytes.div_ceil(1000)),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}

impl std::fmt::Display for Progress {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "Fetching {}: {} of {}", self.map, megabytes(self.done), megabytes(self.total))
    }
}
