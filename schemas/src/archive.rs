//! One archive: a header, then an rkyv payload. It is checked once, and then read in place.
//!
//! | bytes | holds |
//! |---|---|
//! | 0..8 | `HULKEN\r\n` |
//! | 8..12 | the kind: `hbs`, `hbw`, `hbm`, `hbl` or `hbn`, and a zero |
//! | 12..16 | the format's version |
//! | 16..24 | the whole file's length |
//! | 24..28 | how many [sections](crate::sections) come before the payload |
//! | 28..32 | zeros, which keep what follows 16-byte aligned |
//!
//! The file's name ends in the BLAKE3 hash of all of its bytes.

use std::fs::File;
use std::io::Read;
use std::marker::PhantomData;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use blake3::Hash;
use rkyv::api::high::{HighSerializer, HighValidator};
use rkyv::bytecheck::CheckBytes;
use rkyv::rancor;
use rkyv::ser::allocator::ArenaHandle;
use rkyv::util::AlignedVec;

use crate::arena::Block;
use crate::delta::{Asset, Loans, Relocations, Unpack};
use crate::sections::{self, Kept, Section, Sections};

/// The newest format version. An archive has the lowest that can hold it.
pub const VERSION: u32 = 2;
/// rkyv's offsets are 32 bits and signed.
pub const MAX_BYTES: usize = 2_000_000_000;
const MAGIC: &[u8; 8] = b"HULKEN\r\n";
pub(crate) const HEADER_BYTES: usize = 32;

/// The version that a file's header states.
pub(crate) fn read_version(mut file: impl std::io::Read) -> std::io::Result<u32> {
    let mut header = [0; HEADER_BYTES];
    file.read_exact(&mut header)?;
    Ok(bytemuck::pod_read_unaligned(&header[12..16]))
}

/// A value that rkyv can write, and check when it is read back.
pub trait Storable:
    rkyv::Archive<Archived: Sync + for<'a> CheckBytes<HighValidator<'a, rancor::BoxedError>>>
    + for<'a> rkyv::Serialize<HighSerializer<AlignedVec, ArenaHandle<'a>, rancor::BoxedError>>
{
}

impl<T> Storable for T where
    T: rkyv::Archive<Archived: Sync + for<'a> CheckBytes<HighValidator<'a, rancor::BoxedError>>>
        + for<'a> rkyv::Serialize<HighSerializer<AlignedVec, ArenaHandle<'a>, rancor::BoxedError>>
{
}

/// The root of a kind of archive.
pub trait Kind: Storable {
    /// The file's extension, three letters.
    const EXTENSION: &'static str;

    /// Checks all that readers rely on beyond structure: indices, sizes and finite numbers.
    fn check(archived: &Self::Archived) -> Result<(), String>;

    /// Those that a [delta](crate::delta) may borrow.
    #[doc(hidden)]
    fn assets(_archived: &Self::Archived) -> Vec<Asset<'_>> {
        Vec::new()
    }

    /// As [`Self::check`], less the assets that were checked with their base. The list may end early.
    #[doc(hidden)]
    fn check_own(archived: &Self::Archived, _is_borrowed: &[bool]) -> Result<(), String> {
        Self::check(archived)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("it is missing")]
    Missing,
    #[error("it cannot be read: {0}")]
    Unreadable(std::io::Error),
    #[error("it is not a hulken archive")]
    Magic,
    #[error("it is another kind of archive than .{0}")]
    Kind(&'static str),
    #[error("it has format version {0}, and this hulken reads version {VERSION}")]
    Version(u32),
    #[error("it is damaged: it has {found} bytes, and should have {wanted}")]
    Length { found: u64, wanted: u64 },
    #[error("it is damaged: its content does not match the hash in its name")]
    Hash,
    #[error("it is damaged: {0}")]
    Content(String),
}

#[derive(Debug, thiserror::Error)]
#[error("{}: {fault}. {}", path.display(), self.remedy())]
pub struct ArchiveError {
    pub path: PathBuf,
    pub fault: Fault,
}

impl ArchiveError {
    fn remedy(&self) -> &'static str {
        match self.fault {
            Fault::Version(found) if found > VERSION => "Update hulken, or bake it with this one.",
            Fault::Unreadable(_) => "Check its permissions.",
            _ => "Bake again, or copy it again.",
        }
    }
}

pub(crate) enum Bytes {
    Pages(memmap2::Mmap),
    Owned(AlignedVec),
    Shared(Arc<Block>),
}

/// A checked archive in an arena, of any kind.
pub(crate) struct Shared {
    block: Arc<Block>,
    pub hash: Hash,
    /// Of its root's type.
    kind: &'static str,
}

impl Shared {
    pub fn archive<K: Kind>(&self) -> Option<Archive<K>> {
        let bytes = Bytes::Shared(self.block.clone());
        let is_alike = self.kind == std::any::type_name::<K>();
        is_alike.then_some(Archive { bytes, hash: self.hash, kind: PhantomData })
    }
}

/// The bytes of a file, unchecked. Room is made for `expected` of them at once.
#[doc(hidden)]
pub fn lay_out<K: Kind>(
    root: &K,
    sections: &Sections,
    expected: usize,
) -> Result<AlignedVec, Fault> {
    let mut bytes = AlignedVec::with_capacity((sections.bytes() + expected).min(MAX_BYTES));
    bytes.resize(HEADER_BYTES, 0);
    sections.write(&mut bytes);
    let mut bytes = rkyv::api::high::to_bytes_in::<_, rancor::BoxedError>(root, bytes)
        .map_err(|error| Fault::Content(error.to_string()))?;
    let length = bytes.len() as u64;
    bytes[..8].copy_from_slice(MAGIC);
    bytes[8..11].copy_from_slice(K::EXTENSION.as_bytes());
    bytes[12..16].copy_from_slice(&sections.version().to_le_bytes());
    bytes[16..24].copy_from_slice(&length.to_le_bytes());
    Ok(bytes)
}

fn root_of<K: Kind>(file: &[u8]) -> Result<&K::Archived, String> {
    rkyv::access::<K::Archived, rancor::BoxedError>(&file[HEADER_BYTES..])
        .map_err(|_| "its structure is not valid".to_owned())
}

/// A checked archive. It dereferences to its root.
pub struct Archive<K> {
    bytes: Bytes,
    hash: Hash,
    kind: PhantomData<fn() -> K>,
}

impl<K: Kind> Archive<K> {
    /// Lays `root` out in memory, and checks it as a reader would.
    pub fn new(root: &K) -> Result<Self, Fault> {
        Self::with_sections(root, &Sections::default())
    }

    #[doc(hidden)]
    pub fn with_sections(root: &K, sections: &Sections) -> Result<Self, Fault> {
        Self::from_laid_out(lay_out(root, sections, 0)?)
    }

    /// Checks what [`lay_out`] gave.
    #[doc(hidden)]
    pub fn from_laid_out(bytes: AlignedVec) -> Result<Self, Fault> {
        Self::checked(Bytes::Owned(bytes), None)
    }

    /// Checks a copy of a file's bytes in every way except against a hash.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Fault> {
        let mut aligned = AlignedVec::new();
        aligned.extend_from_slice(bytes);
        Self::checked(Bytes::Owned(aligned), None)
    }

    /// Reads the file at `path`, which must have `hash`. No later change to the file affects it.
    pub fn open(path: &Path, hash: Hash) -> Result<Self, ArchiveError> {
        read(path, K::EXTENSION)
            .and_then(|bytes| Self::checked(bytes, Some(hash)))
            .map_err(|fault| ArchiveError { path: path.to_owned(), fault })
    }

    fn checked(bytes: Bytes, wanted: Option<Hash>) -> Result<Self, Fault> {
        let all = &*bytes;
        check_header(all, all.len() as u64, K::EXTENSION)?;
        // Both passes read every byte, so they run in parallel.
        let (hash, content) = std::thread::scope(|scope| {
            let hash = scope.spawn(|| blake3::hash(all));
            let content = root_of::<K>(all).and_then(K::check).and_then(|()| sections::check(all));
            (hash.join().expect("hashing does not panic"), content)
        });
        if wanted.is_some_and(|wanted| wanted != hash) {
            return Err(Fault::Hash);
        }
        content.map_err(Fault::Content)?;
        Ok(Self { bytes, hash, kind: PhantomData })
    }

    /// The same archive in an arena, where deltas can borrow from it and copies of it cost nothing.
    #[doc(hidden)]
    pub fn shared(&self) -> Result<Self, Fault> {
        let block = match &self.bytes {
            Bytes::Shared(block) => block.clone(),
            bytes => Arc::new(Block::base(bytes).map_err(Fault::Unreadable)?),
        };
        Ok(Self { bytes: Bytes::Shared(block), hash: self.hash, kind: PhantomData })
    }

    pub(crate) fn as_shared(&self) -> Option<Shared> {
        let Bytes::Shared(block) = &self.bytes else { return None };
        Some(Shared { block: block.clone(), hash: self.hash, kind: std::any::type_name::<K>() })
    }

    /// Checks the file of a delta, and links a copy of it to `base`, which must be [`Self::shared`].
    #[doc(hidden)]
    pub fn link(delta: &[u8], base: &Self) -> Result<Self, Fault> {
        let damaged = |why: &str| Fault::Content(why.into());
        check_header(delta, delta.len() as u64, K::EXTENSION)?;
        let root = root_of::<K>(delta).map_err(Fault::Content)?;
        let loans = sections::find::<Loans>(delta).map_err(Fault::Content)?;
        let loans = loans.filter(|it| base.hash == it.base && base.section::<Loans>().is_none());
        let (Some(loans), Bytes::Shared(block)) = (loans, &base.bytes) else {
            return Err(damaged("it is no edit of the level that is baked"));
        };
        let relocations =
            Relocations::new(loans, (delta, K::assets(root)), (base.bytes(), K::assets(base)))?;
        let copy = Block::behind(block, delta, |copy, behind| relocations.apply(copy, behind));
        let copy = copy.ok_or_else(|| damaged("there is no room for it"))?;
        sections::check(&copy).map_err(Fault::Content)?;
        let bytes = Bytes::Shared(Arc::new(copy));
        let linked = Self { bytes, hash: blake3::hash(delta), kind: PhantomData };
        K::check_own(&linked, &relocations.is_borrowed).map_err(Fault::Content)?;
        Ok(linked)
    }

    /// The whole archive that a linked delta reads as.
    #[doc(hidden)]
    pub fn flattened(&self) -> Result<Self, Fault>
    where
        K: Unpack,
    {
        let loans =
            self.section::<Loans>().ok_or_else(|| Fault::Content("it is no delta".into()))?;
        let version = loans.version.to_native();
        let assets = K::assets(self);
        let borrowed: usize =
            loans.assets.iter().map(|[own, _]| assets[*own as usize].bytes()).sum();
        let sections = Sections::of_file(self.bytes(), Loans::TAG, version);
        Self::from_laid_out(lay_out(&K::unpack(self), &sections, self.bytes().len() + borrowed)?)
    }

    pub fn hash(&self) -> Hash {
        self.hash
    }

    #[doc(hidden)]
    pub fn section<S: Section>(&self) -> Option<&S::Archived> {
        sections::find::<S>(self.bytes()).ok().flatten()
    }

    /// A small section, as owned values.
    #[doc(hidden)]
    pub fn unpacked<S: Section>(&self) -> Option<S>
    where
        S::Archived: rkyv::Deserialize<S, rancor::Strategy<(), rancor::Panic>>,
    {
        self.section::<S>().map(crate::check::unpack)
    }

    /// Whether the two have the same section of that type, or neither has one.
    #[doc(hidden)]
    pub fn shares<S: Section>(&self, other: &Self) -> bool {
        sections::payload::<S>(self.bytes()) == sections::payload::<S>(other.bytes())
    }

    #[doc(hidden)]
    pub fn keep<S: Section>(&self) -> Option<Kept<S>> {
        Kept::of(self.bytes())
    }

    /// As [`Self::section`], at no cost. [`sections::check`] must know the section.
    #[inline]
    #[expect(unsafe_code, reason = "reading an archive in place")]
    pub(crate) fn checked_section<S: Section>(&self) -> Option<&S::Archived> {
        let payload = sections::payload::<S>(self.bytes()).ok()??;
        // SAFETY: `checked` or `link` validated these same bytes.
        Some(unsafe { rkyv::access_unchecked(payload) })
    }

    /// The whole file.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

impl<K: Kind> Deref for Archive<K> {
    type Target = K::Archived;

    #[expect(unsafe_code, reason = "reading an archive in place")]
    fn deref(&self) -> &K::Archived {
        // SAFETY: `checked` or `link` validated these same bytes. The latter then only replaced
        // structs with those of the same type from a base that was validated, and that lives as long.
        unsafe { rkyv::access_unchecked(&self.bytes()[HEADER_BYTES..]) }
    }
}

impl Deref for Bytes {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match self {
            Self::Pages(bytes) => bytes,
            Self::Owned(bytes) => bytes,
            Self::Shared(block) => block,
        }
    }
}

/// Copies the file into pages of our own. A mapping of the file itself would change under its
/// readers when somebody copies another over it, and would kill them when it is cut short.
pub(crate) fn read(path: &Path, extension: &'static str) -> Result<Bytes, Fault> {
    let fault = |error: std::io::Error| match error.kind() {
        std::io::ErrorKind::NotFound => Fault::Missing,
        _ => Fault::Unreadable(error),
    };
    // Opening a pipe would wait for ever.
    if !path.metadata().map_err(fault)?.is_file() {
        return Err(Fault::Magic);
    }
    let mut file = File::open(path).map_err(fault)?;
    let length = file.metadata().map_err(fault)?.len();
    // The header comes first, so that a file that is no archive costs no memory.
    let mut header = Vec::new();
    file.by_ref().take(HEADER_BYTES as u64).read_to_end(&mut header).map_err(fault)?;
    check_header(&header, length, extension)?;
    if !(HEADER_BYTES as u64..=i32::MAX as u64).contains(&length) {
        return Err(Fault::Content("no archive has its size".into()));
    }
    let mut pages = memmap2::MmapMut::map_anon(length as usize).map_err(fault)?;
    #[cfg(target_os = "linux")]
    pages.advise(memmap2::Advice::HugePage).ok();
    pages[..HEADER_BYTES].copy_from_slice(&header);
    match file.read_exact(&mut pages[HEADER_BYTES..]) {
        Err(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => {
            Err(Fault::Content("it was cut short while it was read".into()))
        }
        read => read.and_then(|()| pages.make_read_only()).map(Bytes::Pages).map_err(fault),
    }
}

/// `found` is the whole file's length.
fn check_header(bytes: &[u8], found: u64, extension: &'static str) -> Result<(), Fault> {
    let header = bytes.first_chunk::<HEADER_BYTES>().ok_or(Fault::Magic)?;
    let version: u32 = bytemuck::pod_read_unaligned(&header[12..16]);
    let wanted: u64 = bytemuck::pod_read_unaligned(&header[16..24]);
    if !header.starts_with(MAGIC) {
        Err(Fault::Magic)
    } else if &header[8..11] != extension.as_bytes() {
        Err(Fault::Kind(extension))
    } else if !(1..=VERSION).contains(&version) {
        Err(Fault::Version(version))
    } else if found != wanted {
        Err(Fault::Length { found, wanted })
    } else {
        Ok(())
    }
}
