//! A team's cache: `GET` and `PUT` of `<url>/<name>`, as Gradle, Bazel and ccache speak to theirs.
//!
//! It only saves time. Requests run on threads of their own, and a bake waits for them only while its
//! patience lasts, which the whole process shares.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use schemas::Hash;
use ureq::http::{StatusCode, Uri};

use super::entry;
use crate::finding::counted;

/// How long bakes wait for a cache that sends and takes nothing.
const PATIENCE: Duration = Duration::from_secs(3);
/// So many bytes earn one more second, up to `MOST_EARNED`. Encoding is a few times as fast.
const BYTES_PER_SECOND: f64 = 5e6;
const MOST_EARNED: Duration = Duration::from_secs(5);
/// Patience is renewed this long after it was first drawn on.
const RENEWAL: Duration = Duration::from_secs(60);
/// A request that nobody waits for any more is ended after this long.
const LONGEST_REQUEST: Duration = Duration::from_secs(120);
const CONNECTIONS: usize = 8;

static BY_URL: Mutex<BTreeMap<String, Arc<SharedCache>>> = Mutex::new(BTreeMap::new());

/// An `http://` address, with no slash at its end.
#[derive(Clone, Debug, PartialEq)]
pub struct Url(String);

pub struct SharedCache {
    url: Url,
    agent: ureq::Agent,
    state: Mutex<State>,
    changed: Condvar,
}

/// An entry's name, and its file in the local cache.
pub type Local = (Hash, PathBuf);

#[derive(Clone, Copy, PartialEq)]
enum Request {
    Get,
    Put,
    PutIfAbsent,
}

#[derive(Clone, Copy)]
enum Direction {
    Down,
    Up,
}

#[derive(Default)]
struct State {
    /// Downloads come first.
    queue: VecDeque<(Request, Local)>,
    /// The names of the entries that are still to arrive.
    downloads: HashSet<Hash>,
    /// The names of those that are still to be sent.
    uploads: HashSet<Hash>,
    workers: usize,
    period: Period,
    tally: Tally,
}

/// All that is forgotten after `RENEWAL`.
#[derive(Default)]
struct Period {
    start: Option<Instant>,
    waited: Duration,
    counted_until: Option<Instant>,
    bytes: u64,
    is_given_up: bool,
    is_read_only: bool,
    absent: HashSet<Hash>,
}

/// What has not been told yet.
#[derive(Default)]
struct Tally {
    fetched: usize,
    sent: usize,
    wrong: usize,
    troubles: Vec<String>,
}

impl Url {
    pub fn parse(typed: &str) -> Result<Self> {
        let text = typed.trim().trim_end_matches('/');
        let uri = text.parse::<Uri>().ok().filter(|it| it.host().is_some_and(|it| !it.is_empty()));
        match uri.as_ref().and_then(Uri::scheme_str) {
            Some("http") => ensure!(!text.contains(['?', '#']), "must have no ? and no #"),
            Some("https") => {
                bail!("must start with http://. To reach one by TLS, put a proxy before it")
            }
            _ => bail!("must be an address such as \"http://cache.example.com/hulken\""),
        }
        Ok(Self(text.into()))
    }
}

impl std::fmt::Display for Url {
    /// It leaves a password out.
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.0.rsplit_once('@') {
            Some((_, place)) => write!(out, "http://{place}"),
            None => out.write_str(&self.0),
        }
    }
}

impl Request {
    fn direction(self) -> Direction {
        match self {
            Self::Get => Direction::Down,
            Self::Put | Self::PutIfAbsent => Direction::Up,
        }
    }
}

impl Period {
    fn patience(&self) -> Duration {
        let earned = Duration::from_secs_f64(self.bytes as f64 / BYTES_PER_SECOND);
        (PATIENCE + earned.min(MOST_EARNED)).saturating_sub(self.waited)
    }
}

impl State {
    fn awaited(&mut self, direction: Direction) -> &mut HashSet<Hash> {
        match direction {
            Direction::Down => &mut self.downloads,
            Direction::Up => &mut self.uploads,
        }
    }

    fn give_up(&mut self, why: String) {
        if !std::mem::replace(&mut self.period.is_given_up, true) {
            self.tally.troubles.push(format!("{why}, so this bake went on without it"));
        }
        self.queue.clear();
        self.downloads.clear();
        self.uploads.clear();
    }
}

impl SharedCache {
    pub fn at(url: Url) -> Arc<Self> {
        let mut all = BY_URL.lock().unwrap_or_else(PoisonError::into_inner);
        let new = || {
            let config = ureq::Agent::config_builder()
                .http_status_as_error(false)
                .max_redirects(0)
                .max_idle_connections_per_host(CONNECTIONS)
                .timeout_global(Some(LONGEST_REQUEST));
            let agent = config.build().into();
            Arc::new(Self {
                url: url.clone(),
                agent,
                state: Mutex::default(),
                changed: Condvar::new(),
            })
        };
        all.entry(url.0.clone()).or_insert_with(new).clone()
    }

    /// Downloads those that it has, and checks them.
    pub fn fetch(self: &Arc<Self>, entries: impl IntoIterator<Item = Local>) {
        for entry in entries {
            self.ask(Request::Get, entry);
        }
        self.wait(Direction::Down);
    }

    /// Uploads an entry in the background. One that is not `new` is sent only if the cache lacks it.
    pub fn offer(self: &Arc<Self>, entry: Local, is_new: bool) {
        if is_new || !self.mark_of(&entry.1).exists() {
            self.ask(if is_new { Request::Put } else { Request::PutIfAbsent }, entry);
        }
    }

    pub fn finish_uploads(&self) {
        self.wait(Direction::Up);
    }

    /// Sentences on what it has done since it was last asked.
    pub fn news(&self) -> Vec<String> {
        let Tally { fetched, sent, wrong, mut troubles } = std::mem::take(&mut self.state().tally);
        if wrong > 0 {
            troubles.push(format!(
                "had {} damaged, which this bake made again",
                counted(wrong, "file")
            ));
        }
        if fetched + sent > 0 {
            troubles.insert(0, format!("gave {} and took {sent}", counted(fetched, "file")));
        }
        troubles.iter().map(|what| format!("The shared cache {} {what}", self.url)).collect()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn ask(self: &Arc<Self>, request: Request, entry: Local) {
        let mut state = self.state();
        if state.period.start.is_none_or(|start| start.elapsed() > RENEWAL) {
            state.period = Period { start: Some(Instant::now()), ..Period::default() };
        }
        let direction = request.direction();
        let is_futile = match direction {
            Direction::Down => state.period.absent.contains(&entry.0),
            Direction::Up => state.period.is_read_only,
        };
        if is_futile || state.period.is_given_up || !state.awaited(direction).insert(entry.0) {
            return;
        }
        match direction {
            Direction::Down => state.queue.push_front((request, entry)),
            Direction::Up => state.queue.push_back((request, entry)),
        }
        if state.workers < CONNECTIONS {
            state.workers += 1;
            let cache = self.clone();
            std::thread::spawn(move || cache.work());
        }
    }

    fn wait(&self, direction: Direction) {
        let mut state = self.state();
        while !state.awaited(direction).is_empty() {
            let patience = state.period.patience();
            if patience.is_zero() {
                state.give_up("is too slow".into());
                self.changed.notify_all();
                return;
            }
            let start = Instant::now();
            state = self
                .changed
                .wait_timeout(state, patience)
                .unwrap_or_else(PoisonError::into_inner)
                .0;
            // Many threads may wait at once, and that time counts only once.
            let now = Instant::now();
            let counted = state.period.counted_until.replace(now);
            state.period.waited += now - counted.map_or(start, |until| until.max(start));
        }
    }

    fn work(&self) {
        let mut state = self.state();
        while let Some((request, entry)) = state.queue.pop_front() {
            drop(state);
            let done = match request {
                Request::Get => self.get(&entry),
                _ => self.put(&entry, request == Request::PutIfAbsent),
            };
            state = self.state();
            state.awaited(request.direction()).remove(&entry.0);
            if let Err(error) = done {
                state.give_up(format!("failed ({error})"));
            }
            self.changed.notify_all();
        }
        state.workers -= 1;
    }

    fn address(&self, name: Hash) -> String {
        format!("{}/{name}", self.url.0)
    }

    /// An empty file, which says that this cache has had the entry in `file`.
    fn mark_of(&self, file: &Path) -> PathBuf {
        let folder =
            format!("shared-{:.16}", blake3::hash(self.url.0.as_bytes()).to_hex().as_str());
        file.with_file_name(folder).join(file.file_name().unwrap_or_default())
    }

    fn mark(&self, file: &Path) {
        let mark = self.mark_of(file);
        fs::create_dir_all(crate::paths::folder_of(&mark)).and_then(|()| File::create(mark)).ok();
    }

    fn get(&self, (name, file): &Local) -> Result<()> {
        let mut response = self.agent.get(self.address(*name)).call()?;
        if response.status() == StatusCode::NOT_FOUND {
            self.state().period.absent.insert(*name);
            // A connection serves again only once its answer has been read.
            io::copy(&mut response.body_mut().as_reader().take(1 << 16), &mut io::sink()).ok();
            return Ok(());
        }
        ensure!(response.status() == StatusCode::OK, "it answered {}", response.status());
        let folder = crate::paths::folder_of(file);
        fs::create_dir_all(folder)?;
        let mut partial = tempfile::NamedTempFile::new_in(folder)?;
        let mut body = response.body_mut().as_reader().take(schemas::archive::MAX_BYTES as u64);
        let mut piece = vec![0; 1 << 18];
        while let count @ 1.. = body.read(&mut piece)? {
            partial.write_all(&piece[..count])?;
            self.moved(count as u64)?;
        }
        if entry::is_whole(partial.path(), *name) {
            partial.persist(file)?;
            self.mark(file);
            self.state().tally.fetched += 1;
        } else {
            let mut state = self.state();
            state.period.absent.insert(*name);
            state.tally.wrong += 1;
        }
        Ok(())
    }

    fn put(&self, (name, file): &Local, only_if_absent: bool) -> Result<()> {
        let address = self.address(*name);
        if only_if_absent && self.agent.head(&address).call()?.status() == StatusCode::OK {
            self.mark(file);
            return Ok(());
        }
        // It may have been evicted since.
        let Ok(body) = File::open(file) else { return Ok(()) };
        let length = body.metadata()?.len();
        // A server that refuses says so before the body is sent.
        let status = self.agent.put(&address).header("Expect", "100-continue").send(body)?.status();
        let mut state = self.state();
        match status {
            _ if status.is_success() => {
                state.period.absent.remove(name);
                state.period.bytes += length;
                state.tally.sent += 1;
                self.mark(file);
            }
            // Often only CI may write.
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN | StatusCode::METHOD_NOT_ALLOWED => {
                state.period.is_read_only = true;
                state.queue.retain(|(request, _)| *request == Request::Get);
                state.uploads.clear();
            }
            StatusCode::PAYLOAD_TOO_LARGE => {
                state.tally.troubles.push(format!("refused a file of {length} bytes as too large"));
            }
            _ => bail!("it answered {status}"),
        }
        Ok(())
    }

    /// Counts bytes that have arrived. It fails once nobody waits for them.
    fn moved(&self, bytes: u64) -> Result<()> {
        let mut state = self.state();
        state.period.bytes += bytes;
        ensure!(!state.period.is_given_up, "it is too slow");
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_plain_http_and_is_shown_without_its_password() {
        let url = Url::parse(" http://ci:secret@cache:8080/hulken/ ").unwrap();
        assert_eq!(url.to_string(), "http://cache:8080/hulken");
        let error = |text| Url::parse(text).unwrap_err().to_string();
        assert!(error("https://cache").contains("proxy"));
        for text in ["cache:8080", "/srv/cache", "ftp://cache", "http://", "http://a b"] {
            assert!(error(text).contains("such as"), "{text}");
        }
    }
}
