//! Adds a level's files to a folder of the cache, each from a copy here or from the server.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use schemas::folder::Writer;
use schemas::{Folder, FolderError, Hash};

use super::cache::{self, Cache, PART, Stored};
use super::{Lasting, Request, Shared, Sources, download, holdings};
use crate::baked::Baked;
use crate::net::listing::{FileKind, ListedFile, Listing};

/// How many files are searched for pieces of a new one.
const MOST_LIKENESSES: usize = 3;

pub struct Filling<'a> {
    shared: &'a Shared,
    request: &'a Request,
    sources: &'a Sources,
    cache: &'a Cache,
    folder: &'a Folder,
    writer: Writer<'a>,
}

/// Whether a folder of the cache has that file, intact.
pub fn holds(folder: &Folder, listing: &Listing, kind: FileKind, hash: Hash) -> bool {
    let path = holdings::path_of(folder, listing, kind, hash);
    let is_named =
        !kind.is_product() || holdings::product_of(folder, &listing.map(), kind) == Some(hash);
    cache::touch(&path);
    is_named && holdings::check(kind, &path, hash).is_ok()
}

impl<'a> Filling<'a> {
    pub fn open(
        (shared, request): (&'a Shared, &'a Request),
        sources: &'a Sources,
        (cache, folder): (&'a Cache, &'a Folder),
    ) -> Result<Self> {
        if let Err(FolderError::Damaged { path, .. } | FolderError::Newer { path, .. }) =
            folder.manifest()
        {
            fs::remove_file(path)?;
        }
        let writer = folder.lock().map_err(|error| Lasting(error.into()))?;
        Ok(Self { shared, request, sources, cache, folder, writer })
    }

    pub fn publish(&self) -> Result<Baked> {
        holdings::publish((self.folder, &self.writer), &self.request.listing)
    }

    pub fn add(&self, kind: FileKind, file: ListedFile) -> Result<()> {
        let listing = &self.request.listing;
        let hash = file.hash();
        // Another program may have had the folder just before us.
        if holds(self.folder, listing, kind, hash) {
            return Ok(());
        }
        let extension = kind.extension();
        let part = self.folder.path().join(format!("{}{PART}", listing.file_name(kind, hash)));
        let alike = self.likenesses(kind, &part);
        let is_copy =
            |it: &&Stored| it.is_of(hash) && holdings::check(kind, &it.path, hash).is_ok();
        if let Some(copy) = alike.iter().find(is_copy) {
            self.make_room(copy.bytes, &part, Some(&copy.path))?;
            std::io::copy(&mut fs::File::open(&copy.path)?, &mut fs::File::create(&part)?)?;
            self.shared.advance(copy.bytes);
        } else {
            let bytes = file
                .bytes
                .with_context(|| format!("the server does not have its .{extension} file"))?;
            self.make_room(bytes, &part, None)?;
            let alike: Vec<PathBuf> =
                alike.into_iter().take(MOST_LIKENESSES).map(|it| it.path).collect();
            download::fill((self.shared, self.request), (hash, bytes), (&part, &alike))
                .with_context(|| format!("its .{extension} file"))?;
        }
        if let Err(fault) = holdings::check(kind, &part, hash) {
            fs::remove_file(&part).ok();
            return Err(Lasting(anyhow!("its .{extension} file is refused, since {fault}")).into());
        }
        holdings::add((self.folder, &self.writer), listing, (kind, hash), &part)?;
        self.remove_parts(kind);
        Ok(())
    }

    /// The other files of that kind, with those first that are likeliest to share pieces with it.
    fn likenesses(&self, kind: FileKind, part: &Path) -> Vec<Stored> {
        let mut files = self.cache.stored();
        files.extend(cache::stored_in(&self.sources.own));
        files.retain(|it| it.has_extension(kind.extension()) && it.path != part);
        let stem = |name: &str| name.rsplit_once('-').map(|(stem, _)| stem.to_owned());
        let own = stem(self.request.listing.file_name(kind, [0; 32].into()).as_str());
        files.sort_by_cached_key(|it| {
            Reverse((stem(&it.name) == own, it.path.starts_with(self.folder.path()), it.used))
        });
        files
    }

    /// For a file of so many bytes. None of this level's files goes for it, nor its `original`.
    fn make_room(&self, bytes: u64, part: &Path, original: Option<&Path>) -> Result<(), Lasting> {
        let files = self.sources.needs.files(&self.request.listing);
        let is_needed = |stored: &Stored| {
            let is_listed = files.iter().any(|(_, file)| stored.is_of(file.hash()));
            is_listed && stored.path.starts_with(self.folder.path())
                || original == Some(&stored.path)
        };
        let had = part.metadata().map_or(0, |it| it.len());
        self.cache.make_room(bytes.saturating_sub(had), is_needed).map_err(Lasting)
    }

    /// Those of files that were replaced before they had arrived.
    fn remove_parts(&self, kind: FileKind) {
        for file in cache::stored_in(self.folder) {
            if file.name.ends_with(PART) && file.has_extension(kind.extension()) {
                fs::remove_file(file.path).ok();
            }
        }
    }
}
