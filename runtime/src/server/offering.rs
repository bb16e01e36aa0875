//! The files of the level that a server plays, which are all that a client can fetch. They are held
//! open, so that a new bake, which unlinks them, cuts no download short.

use std::fs::File;
use std::io::{self, Seek};
use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, SystemTime};

use schemas::Hash;
use schemas::archive::Kind;
use schemas::light::Light;
use schemas::manifest::FileName;
use schemas::navigation::Navigation;

use crate::baked::Baked;
use crate::net::listing::{ListedFile, Listing};
use crate::net::transfer::{self, Availability, Chunk};

/// The interval between looks for products and files that have arrived since.
const POLL_PAUSE: Duration = Duration::from_millis(250);

pub struct OfferedFile {
    hash: Hash,
    /// Its length, and when it was last written.
    stamp: (u64, Option<SystemTime>),
    file: Mutex<File>,
    /// Worked out for the first who asks. It is `None` if the file does not match its hash.
    chunks: OnceLock<Option<Vec<Chunk>>>,
}

/// What the streams' threads share.
#[derive(Clone, Default)]
pub struct Offering(Arc<Mutex<Vec<Arc<OfferedFile>>>>);

/// Keeps an offering up to date, on a thread that ends with it.
pub struct Publisher {
    levels: Sender<Baked>,
    listings: Receiver<Listing>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl OfferedFile {
    /// `held` serves on unless the file has been written since.
    fn open(path: &Path, hash: Hash, held: Option<Arc<Self>>) -> Option<Arc<Self>> {
        // Opening a pipe would wait for ever.
        let Some(about) = path.metadata().ok().filter(|it| it.is_file()) else { return held };
        let stamp = (about.len(), about.modified().ok());
        if held.as_ref().is_some_and(|held| held.stamp == stamp) {
            return held;
        }
        let file = Mutex::new(File::open(path).ok()?);
        Some(Arc::new(Self { hash, stamp, file, chunks: OnceLock::new() }))
    }

    fn cut(&self) -> Option<Vec<Chunk>> {
        let mut file = lock(&self.file);
        file.rewind().ok()?;
        let (chunks, hash) = transfer::cut(io::Read::take(&*file, self.stamp.0)).ok()?;
        (hash == self.hash).then_some(chunks)
    }
}

impl transfer::Source for Arc<OfferedFile> {
    fn chunks(&self) -> &[Chunk] {
        self.chunks.get().and_then(Option::as_deref).unwrap_or_default()
    }

    fn read(&self, chunk: &Chunk) -> io::Result<Vec<u8>> {
        let bytes = chunk.read_from(&mut *lock(&self.file))?;
        // Whatever has been copied over it since is nobody's business.
        chunk.is(&bytes).then_some(bytes).ok_or(io::ErrorKind::InvalidData.into())
    }
}

impl Offering {
    fn held(&self, hash: Hash) -> Option<Arc<OfferedFile>> {
        lock(&self.0).iter().find(|file| file.hash == hash).cloned()
    }

    /// The first call for a file reads all of it.
    pub fn find(&self, hash: Hash) -> Result<Arc<OfferedFile>, Availability> {
        let file = self.held(hash).ok_or(Availability::NotOffered)?;
        let is_whole = file.chunks.get_or_init(|| file.cut()).is_some();
        is_whole.then_some(file).ok_or(Availability::Damaged)
    }

    /// Offers the files of that level, and no others.
    pub fn renew(&self, baked: &Baked) -> Listing {
        let folder = &baked.folder;
        let mut files = Vec::new();
        let mut list = |path: &Path, hash: Hash| {
            let file = OfferedFile::open(path, hash, self.held(hash));
            let bytes = file.as_ref().map(|file| file.stamp.0);
            files.extend(file);
            ListedFile { hash: hash.into(), bytes }
        };
        let mut archive = |name: &FileName| list(&folder.path().join(name.as_str()), name.hash());
        let mut listing =
            Listing::new(&baked.name, archive(&baked.scene.world), archive(&baked.scene.render));
        listing.model = baked.dummy.as_ref().map(archive);
        let light = folder.product_name::<Light>(&baked.name).ok().flatten();
        let navigation = folder.product_name::<Navigation>(&baked.name).ok().flatten();
        let mut product = |hash, extension| {
            Some(list(&folder.product_file(hash, extension), hash)).filter(|it| it.bytes.is_some())
        };
        listing.light = light.and_then(|it| product(it.hash, Light::EXTENSION));
        listing.navigation = navigation.and_then(|it| product(it.hash, Navigation::EXTENSION));
        *lock(&self.0) = files;
        listing
    }
}

impl Publisher {
    /// `listed` is what `offering` has of `baked` now.
    pub fn spawn(offering: Offering, mut baked: Baked, mut listed: Listing) -> Self {
        let (levels, played) = mpsc::channel();
        let (tell, listings) = mpsc::channel();
        std::thread::spawn(move || {
            loop {
                match played.recv_timeout(POLL_PAUSE) {
                    Ok(next) => baked = next,
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => return,
                }
                let listing = offering.renew(&baked);
                if listing != listed {
                    listed = listing.clone();
                    tell.send(listing).ok();
                }
            }
        });
        Self { levels, listings }
    }

    pub fn publish(&self, baked: Baked) {
        self.levels.send(baked).ok();
    }

    pub fn poll(&self) -> Option<Listing> {
        self.listings.try_iter().last()
    }
}
