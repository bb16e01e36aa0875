//! Runs work on every core, reports how far it is, and stops it when asked.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

#[derive(Debug)]
pub struct Cancelled;

/// Is told the share of the work that is done, and returns whether to go on.
pub type Watch<'a> = &'a (dyn Fn(f32) -> bool + Sync);

/// One span of the whole work.
#[derive(Clone)]
pub struct Meter<'a> {
    watch: Watch<'a>,
    span: Range<f32>,
}

impl<'a> Meter<'a> {
    pub fn new(watch: Watch<'a>) -> Self {
        Self { watch, span: 0.0..1.0 }
    }

    /// That share of its own span.
    pub fn part(&self, part: Range<f32>) -> Self {
        Self { watch: self.watch, span: self.at(part.start)..self.at(part.end) }
    }

    fn at(&self, share: f32) -> f32 {
        self.span.start + share * (self.span.end - self.span.start)
    }

    pub fn report(&self, share: f32) -> Result<(), Cancelled> {
        if (self.watch)(self.at(share)) { Ok(()) } else { Err(Cancelled) }
    }

    /// Runs `work` on each item, with its index.
    pub fn update<T: Send>(
        &self,
        items: &mut [T],
        work: impl Fn(usize, &mut T) + Sync,
    ) -> Result<(), Cancelled> {
        let count = items.len();
        let length = (count / 1024).clamp(1, 256);
        let done = AtomicUsize::new(0);
        items.par_chunks_mut(length).with_max_len(1).enumerate().try_for_each(|(chunk, items)| {
            self.report(done.fetch_add(length, Relaxed) as f32 / count as f32)?;
            (chunk * length..).zip(items).for_each(|(at, item)| work(at, item));
            Ok(())
        })
    }

    /// The results of `work` for each number below `count`, in order.
    pub fn map<T: Send>(
        &self,
        count: usize,
        work: impl Fn(usize) -> T + Sync,
    ) -> Result<Vec<T>, Cancelled> {
        let mut results: Vec<Option<T>> = (0..count).map(|_| None).collect();
        self.update(&mut results, |at, result| *result = Some(work(at)))?;
        Ok(results.into_iter().flatten().collect())
    }
}
