//! The stages that build archives from a judged level. They make no choices and report no faults.
//!
//! Each texture, mesh, sound, collision mesh and set of convex pieces goes through one of the
//! [encoders](crate::encoders), with no input but what its key covers, so all of them are cached.

pub mod art;
pub mod base;
pub mod collision;
mod displacement;
pub mod layout;
mod physics;
pub mod sounds;

use std::collections::HashMap;

use base::Base;
use rayon::prelude::*;
use schemas::Hash;

use crate::cache::{Cache, Key};
use crate::facts::Facts;
use crate::level::{Selection, Triangles};
use crate::progress::{Cancelled, Progress};

pub struct AssetBuilder<'a> {
    facts: &'a Facts,
    cache: &'a Cache,
    progress: &'a Progress,
    /// With one, each asset that it has is left as a stand-in.
    pub base: Option<&'a Base>,
}

impl<'a> AssetBuilder<'a> {
    pub fn new(
        facts: &'a Facts,
        cache: &'a Cache,
        base: Option<&'a Base>,
        progress: &'a Progress,
    ) -> Self {
        Self { facts, cache, progress, base }
    }

    /// `hash` is run once for each `place` in these facts.
    fn digest(&self, place: Key, hash: impl FnOnce() -> Key) -> Hash {
        self.facts.digests.get(place.finish(), || hash().finish())
    }

    fn key(&self, stage: &str, selection: &Selection) -> Key {
        let at = selection.geometry;
        let shape = self.digest(Key::new("shape").with(&[at]), || {
            let geometry = self.facts.geometry(at);
            Key::new("shape")
                .with(geometry.positions)
                .with(geometry.corners)
                .with(geometry.triangles)
        });
        let key = Key::new(stage).with(shape.as_bytes());
        match &selection.triangles {
            Triangles::All => key,
            Triangles::Listed(listed) => key.with(listed),
            Triangles::InSlots(slots) => {
                let chosen =
                    || Key::new("chosen").with(&selection.triangles(&self.facts.geometry(at)));
                key.with(self.digest(Key::new("slots").with(&[at]).with(slots), chosen).as_bytes())
            }
        }
    }

    /// The number of the base's asset that has that key.
    fn lent(&self, key: Hash) -> Option<(&'a Base, u32)> {
        self.base.zip(self.base?.number_of(key))
    }

    /// Runs `build` once for each distinct key. Returns the results in the order of their keys, and
    /// each job's index into them. `encoder` is that of the entries that have those keys, if any do.
    fn build_distinct<J: Sync, T: Send>(
        &self,
        (stage, encoder): (&'static str, Option<&str>),
        jobs: &[J],
        key: impl Fn(&J) -> Hash + Sync,
        build: impl Fn(&J, Hash) -> T + Sync,
    ) -> Result<(Vec<T>, Vec<usize>), Cancelled> {
        self.progress.begin(stage, jobs.len())?;
        let keys: Vec<Hash> = jobs.par_iter().map(&key).collect();
        let mut distinct: Vec<(Hash, &J)> = keys.iter().copied().zip(jobs).collect();
        distinct.sort_by_key(|(key, _)| *key.as_bytes());
        distinct.dedup_by_key(|(key, _)| *key);
        if let Some(encoder) = encoder {
            let wanted = distinct.iter().map(|(key, _)| *key);
            self.cache.fetch(encoder, wanted.filter(|key| self.lent(*key).is_none()));
        }
        let each = distinct
            .par_iter()
            .with_max_len(1)
            .map(|(key, job)| self.progress.step(|| build(job, *key)));
        let built = each.collect::<Result<_, _>>()?;
        let places: HashMap<Hash, usize> =
            distinct.iter().enumerate().map(|(at, (key, _))| (*key, at)).collect();
        Ok((built, keys.iter().map(|key| places[key]).collect()))
    }
}
