//! Keeps downloads from delaying the game's datagrams. TCP alone would fill the queue of the server's
//! link, so all downloads share one rate, which is cut whenever the players' round trips rise.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::sim::TICKS_PER_SECOND;

/// In bytes a second: the least rate, and the one at which a download starts while people play.
const LEAST_RATE: f32 = 100_000.0;
const FIRST_RATE: f32 = 400_000.0;
/// The rate is set once in so many ticks.
const PERIOD_TICKS: u32 = 6;
/// How far round trips may rise above their usual, in ticks.
const TOLERANCE: f32 = 1.2;
/// What the rate is multiplied by in a period: before its first cut, and after.
const GROWTH: [f32; 2] = [1.12, 1.01];
const CUT: f32 = 0.5;
/// For so many periods after a cut, the queue is left to drain.
const DRAIN_PERIODS: u32 = 4;
/// After so many periods with nothing sent, the next download starts afresh.
const IDLE_PERIODS: u32 = 20;
/// Sleeps overrun, so a sender may catch up by this much.
const CREDIT: Duration = Duration::from_millis(10);

/// What the streams' threads wait on.
pub struct Throttle {
    /// In bytes a second.
    rate: AtomicU64,
    /// The bytes so far.
    sent: AtomicU64,
    next: Mutex<Instant>,
}

/// What sets its rate.
pub struct Governor {
    pub throttle: Arc<Throttle>,
    /// In bytes a second.
    most: f32,
    rate: f32,
    /// The players' delay when nothing is downloaded, in ticks.
    usual: f32,
    delays: Vec<f32>,
    sent_before: u64,
    /// In periods.
    since_cut: Option<u32>,
    idle: u32,
}

impl Throttle {
    /// Returns when so many bytes may be sent.
    pub fn wait(&self, bytes: usize) {
        let cost = Duration::from_secs_f64(bytes as f64 / self.rate.load(Relaxed) as f64);
        let mut next = self.next.lock().unwrap_or_else(PoisonError::into_inner);
        let now = Instant::now();
        let due = now.checked_sub(CREDIT).unwrap_or(now).max(*next);
        *next = due + cost;
        drop(next);
        std::thread::sleep(due.saturating_duration_since(now));
        self.sent.fetch_add(bytes as u64, Relaxed);
    }

    pub fn sent(&self) -> u64 {
        self.sent.load(Relaxed)
    }
}

impl Governor {
    /// `most` is in bytes a second.
    pub fn new(most: f32) -> Self {
        let rate = FIRST_RATE.min(most);
        let throttle = Throttle {
            rate: AtomicU64::new(rate as u64),
            sent: AtomicU64::new(0),
            next: Mutex::new(Instant::now()),
        };
        Self {
            throttle: Arc::new(throttle),
            most,
            rate,
            usual: 0.5,
            delays: Vec::new(),
            sent_before: 0,
            since_cut: None,
            idle: IDLE_PERIODS,
        }
    }

    /// Call it in each tick, with how far the players' round trips are above their least, in ticks.
    /// It is `None` when nobody plays over the network.
    pub fn observe(&mut self, delay: Option<f32>) {
        let Some(delay) = delay else {
            self.rate = self.most;
            self.sent_before = self.throttle.sent();
            return self.throttle.rate.store(self.most as u64, Relaxed);
        };
        self.delays.push(delay);
        if self.delays.len() == PERIOD_TICKS as usize {
            let delay = self.delays.drain(..).sum::<f32>() / PERIOD_TICKS as f32;
            self.rate = self.next_rate(delay).max(LEAST_RATE).min(self.most);
            self.throttle.rate.store(self.rate as u64, Relaxed);
        }
    }

    fn next_rate(&mut self, delay: f32) -> f32 {
        let sent = self.throttle.sent();
        let bytes = sent - std::mem::replace(&mut self.sent_before, sent);
        let used = bytes as f32 * (TICKS_PER_SECOND / PERIOD_TICKS) as f32;
        self.idle = if bytes == 0 { self.idle.saturating_add(1) } else { 0 };
        self.since_cut = self.since_cut.map(|periods| periods.saturating_add(1));
        // A delay that the least rate does not mend is the players' own.
        if self.idle >= IDLE_PERIODS || self.rate <= LEAST_RATE {
            self.usual += (delay - self.usual) * 0.05;
        }
        if self.idle >= IDLE_PERIODS {
            self.since_cut = None;
            FIRST_RATE
        } else if self.since_cut.is_some_and(|periods| periods <= DRAIN_PERIODS) {
            self.rate
        } else if delay > self.usual + TOLERANCE {
            self.since_cut = Some(0);
            self.rate.min(used.max(FIRST_RATE)) * CUT
        } else if used > self.rate / 2.0 {
            self.rate * GROWTH[usize::from(self.since_cut.is_some())]
        } else {
            self.rate
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A download over a link of so many bytes a second, whose queue the game's datagrams share.
    /// Returns the share of the link that it used, and the mean and the worst queue in seconds.
    fn download(link: f32) -> (f32, f32, f32) {
        const TICKS: usize = 60 * 60;
        let mut governor = Governor::new(50e6);
        let mut queued = 0.0;
        let mut queues = vec![0.0; 3];
        for tick in 0..TICKS {
            let bytes = governor.rate / 60.0;
            governor.throttle.sent.fetch_add(bytes as u64, Relaxed);
            queued = f32::max(queued + bytes - link / 60.0, 0.0);
            queues.push(queued / link);
            // The players' acknowledgements show it a round trip later, in whole ticks.
            governor.observe(Some((queues[tick] * 60.0).ceil()));
        }
        let mean = queues.iter().sum::<f32>() / TICKS as f32;
        let worst = queues.into_iter().fold(0.0, f32::max);
        (governor.throttle.sent() as f32 / (60.0 * link), mean, worst)
    }

    #[test]
    fn a_download_uses_most_of_any_link_and_keeps_its_queue_short() {
        for link in [0.5e6, 2e6, 12e6] {
            let (used, mean, worst) = download(link);
            assert!(used > 0.6 && mean < 0.01 && worst < 0.15, "{link}: {used} {mean} {worst}");
        }
    }

    #[test]
    fn with_nobody_playing_only_the_owners_limit_holds() {
        let mut governor = Governor::new(7e6);
        governor.observe(None);
        assert_eq!(governor.throttle.rate.load(Relaxed), 7_000_000);
    }
}
