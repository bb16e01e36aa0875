//! The stages that build archives from a judged level. They make no choices and report no faults.
//!
//! Each texture, mesh and collision mesh goes through one of the [encoders](crate::encoders), with
//! no input but what its key covers, so all of them are cached and all run in parallel.

pub mod art;
pub mod collision;
mod displacement;
pub mod layout;
mod physics;
pub mod sounds;

use std::collections::HashMap;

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
    /// For each geometry, the hash of its triangles alone.
    shapes: Vec<Hash>,
}

impl<'a> AssetBuilder<'a> {
    pub fn new(facts: &'a Facts, cache: &'a Cache, progress: &'a Progress) -> Self {
        let shape = |at| {
            let geometry = facts.geometry(at);
            Key::new("shape")
                .with(geometry.positions)
                .with(geometry.corners)
                .with(geometry.triangles)
                .finish()
        };
        Self {
            facts,
            cache,
            progress,
            shapes: (0..facts.geometries.len()).into_par_iter().map(shape).collect(),
        }
    }

    fn key(&self, stage: &str, selection: &Selection) -> Key {
        let key = Key::new(stage).with(self.shapes[selection.geometry].as_bytes());
        match &selection.triangles {
            Triangles::All => key,
            _ => key.with(&selection.triangles(&self.facts.geometry(selection.geometry))),
        }
    }

    /// Runs `build` once for each distinct key. Returns the results in the order of their keys, and
    /// each job's index into them.
    fn build_distinct<J: Sync, T: Send>(
        &self,
        stage: &'static str,
        jobs: &[J],
        key: impl Fn(&J) -> Hash + Sync,
        build: impl Fn(&J, Hash) -> T + Sync,
    ) -> Result<(Vec<T>, Vec<usize>), Cancelled> {
        self.progress.begin(stage, jobs.len())?;
        let keys: Vec<Hash> = jobs.par_iter().map(&key).collect();
        let mut distinct: Vec<(Hash, &J)> = keys.iter().copied().zip(jobs).collect();
        distinct.sort_by_key(|(key, _)| *key.as_bytes());
        distinct.dedup_by_key(|(key, _)| *key);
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
