//! A bake's progress, for another thread to show, and its cancellation.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

#[derive(Debug, thiserror::Error)]
#[error("the bake was cancelled")]
pub struct Cancelled;

#[derive(Default)]
pub struct Progress {
    /// Each stage that has begun, and when.
    stages: Mutex<Vec<(&'static str, Instant)>>,
    done: AtomicUsize,
    total: AtomicUsize,
    cancelled: AtomicBool,
}

impl Progress {
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// The stage that is running, and the share of it that is done.
    pub fn now(&self) -> (&'static str, f32) {
        let stage = self.stages().last().map_or("Starting", |(stage, _)| stage);
        (stage, self.done.load(Relaxed) as f32 / self.total.load(Relaxed).max(1) as f32)
    }

    /// How long each stage took, the last one until now.
    pub fn timings(&self) -> Vec<(&'static str, Duration)> {
        let stages = self.stages();
        let ends = stages.iter().skip(1).map(|(_, start)| *start).chain([Instant::now()]);
        stages.iter().zip(ends).map(|((stage, start), end)| (*stage, end - *start)).collect()
    }

    pub(crate) fn begin(&self, stage: &'static str, steps: usize) -> Result<(), Cancelled> {
        self.stages().push((stage, Instant::now()));
        self.done.store(0, Relaxed);
        self.total.store(steps, Relaxed);
        self.check()
    }

    /// Runs a slow stage on threads of its own, so that another bake in this process need not wait its
    /// turn. `work` reports the share that it has done, and is told whether to go on.
    pub(crate) fn beside<T: Send>(
        &self,
        stage: &'static str,
        work: impl FnOnce(&(dyn Fn(f32) -> bool + Sync)) -> T + Send,
    ) -> anyhow::Result<T> {
        const STEPS: usize = 1000;
        self.begin(stage, STEPS)?;
        let watch = |share: f32| self.reach((share * STEPS as f32) as usize).is_ok();
        Ok(rayon::ThreadPoolBuilder::new().build()?.install(|| work(&watch)))
    }

    /// Runs one step of the stage, unless the bake has been cancelled.
    pub(crate) fn step<T>(&self, work: impl FnOnce() -> T) -> Result<T, Cancelled> {
        self.check()?;
        let result = work();
        self.done.fetch_add(1, Relaxed);
        Ok(result)
    }

    /// Notes that the stage has done that many steps, unless it had done more.
    pub(crate) fn reach(&self, steps: usize) -> Result<(), Cancelled> {
        self.done.fetch_max(steps, Relaxed);
        self.check()
    }

    fn check(&self) -> Result<(), Cancelled> {
        if self.cancelled.load(Relaxed) { Err(Cancelled) } else { Ok(()) }
    }

    fn stages(&self) -> MutexGuard<'_, Vec<(&'static str, Instant)>> {
        self.stages.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
