//! Follows a baked folder on a thread of its own, so that no tick and no frame waits for a disk.

use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use schemas::FolderError;
use schemas::archive::Kind;
use schemas::products::ProductName;

use crate::background::Background;
use crate::baked::Baked;

/// The interval between polls of the manifest.
const POLL_PAUSE: Duration = Duration::from_millis(25);
/// The same while Live is on.
const LIVE_PAUSE: Duration = Duration::from_millis(5);
/// The interval between tries of archives that could not be opened, as when a folder is being
/// copied and its manifest arrives first.
const RETRY_PAUSE: Duration = Duration::from_secs(1);
/// That interval is also at least this many times as long as a try took.
const RETRY_RATIO: u32 = 20;

pub enum News<T> {
    Loaded(T),
    /// If the fault is with a file, they are quietly tried again.
    Failed(anyhow::Error),
    /// The last bake was refused, and why, or it no longer was.
    #[cfg_attr(not(feature = "app"), expect(dead_code, reason = "only the HUD asks"))]
    OutOfDate(Option<String>),
}

pub struct Watcher<T> {
    /// It may be using the GPU, so it is waited for before its news is dropped.
    _thread: Background,
    news: Receiver<News<T>>,
}

/// When a watcher first loads.
#[derive(PartialEq)]
pub enum Start {
    /// What the folder holds now is loaded already.
    OnChange,
    AtOnce,
}

impl<T: Send + 'static> Watcher<T> {
    pub fn spawn(
        baked: Baked,
        start: Start,
        load: impl FnMut(&Baked) -> Result<T> + Send + 'static,
    ) -> Self {
        Self::spawn_with(baked, start, |_| false, load)
    }

    /// It also loads whenever `has_changed` says so.
    pub fn spawn_with(
        mut baked: Baked,
        start: Start,
        mut has_changed: impl FnMut(&Baked) -> bool + Send + 'static,
        mut load: impl FnMut(&Baked) -> Result<T> + Send + 'static,
    ) -> Self {
        let (tell, news) = mpsc::channel();
        let watch = move |stopped: Receiver<()>| {
            let mut is_new = start == Start::AtOnce;
            let mut retry_at = None::<Instant>;
            let mut out_of_date = None;
            let tell = |news| drop(tell.send(news));
            loop {
                is_new |= baked.refresh() | has_changed(&baked);
                if is_new || retry_at.is_some_and(|then| Instant::now() >= then) {
                    retry_at = None;
                    let start = Instant::now();
                    // A panic would otherwise end all reloading, unseen.
                    let loaded = catch_unwind(AssertUnwindSafe(|| load(&baked)));
                    match loaded.unwrap_or_else(|_| Err(anyhow!("loading it crashed"))) {
                        Ok(loaded) => tell(News::Loaded(loaded)),
                        Err(error) => {
                            if error.is::<FolderError>() {
                                retry_at =
                                    Some(start + RETRY_PAUSE.max(start.elapsed() * RETRY_RATIO));
                            }
                            if is_new {
                                tell(News::Failed(error));
                            }
                        }
                    }
                }
                is_new = false;
                let why = baked.out_of_date();
                if why != out_of_date {
                    out_of_date = why.clone();
                    tell(News::OutOfDate(why));
                }
                let pause = if baked.is_live() { LIVE_PAUSE } else { POLL_PAUSE };
                if stopped.recv_timeout(pause) != Err(RecvTimeoutError::Timeout) {
                    return;
                }
            }
        };
        Self { _thread: Background::spawn(watch), news }
    }

    pub fn poll(&self) -> Option<News<T>> {
        self.news.try_recv().ok()
    }
}

/// Notices that a map has a new slow product of one kind.
pub struct ProductFollower<K>(Option<ProductName>, PhantomData<fn() -> K>);

impl<K: Kind> ProductFollower<K> {
    pub fn new(baked: &Baked) -> Self {
        Self(baked.folder.product_name::<K>(&baked.name).ok().flatten(), PhantomData)
    }

    /// Since it was made, or last asked.
    pub fn has_changed(&mut self, baked: &Baked) -> bool {
        std::mem::replace(self, Self::new(baked)).0 != self.0
    }
}
