//! A job's use of its project's shared cache, for slow products too.

use std::sync::Arc;

use schemas::archive::Kind;
use schemas::{Archive, Hash};

use super::Job;
use crate::cache::SharedCache;

impl Job {
    /// A check has none, since it writes nothing.
    pub(super) fn shared_cache(&self) -> Option<Arc<SharedCache>> {
        let url = self.project.shared_cache().ok()?.filter(|_| !self.options.check)?;
        Some(SharedCache::at(url))
    }

    /// The product that another machine has made from those inputs.
    pub(super) fn shared_product<K: Kind>(&self, inputs: Hash) -> Option<Archive<K>> {
        let cache = Some(self.cache()).filter(|cache| cache.shared.is_some())?;
        cache.fetch(K::EXTENSION, [inputs]);
        let archive = Archive::from_bytes(&cache.get::<Vec<u8>>(K::EXTENSION, inputs)?).ok()?;
        cache.share(K::EXTENSION, inputs, false);
        Some(archive)
    }

    pub(super) fn share_product<K: Kind>(&self, inputs: Hash, archive: &Archive<K>) {
        let cache = self.cache();
        if cache.shared.is_some() {
            cache.put(K::EXTENSION, inputs, &archive.bytes().to_vec());
            cache.share(K::EXTENSION, inputs, true);
        }
    }

    /// Waits for a few seconds at most. Returns sentences on what the shared cache has done.
    #[doc(hidden)]
    pub fn finish_uploads(&self) -> Vec<String> {
        let Some(shared) = self.shared_cache() else { return Vec::new() };
        shared.finish_uploads();
        shared.news()
    }
}
