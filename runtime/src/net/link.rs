//! A network simulator that adds latency, jitter and loss. The tests and `--lag` both use it.

use std::collections::BTreeMap;
use std::time::Duration;

/// Past this many datagrams in flight, more are lost.
const CAPACITY: usize = 4096;

#[derive(clap::Args, Clone, Copy, Debug, Default)]
#[command(next_help_heading = "A poor link, on purpose")]
pub struct Conditions {
    /// Add this much to the round trip
    #[arg(long, value_name = "MS", default_value_t = 0.0, value_parser = up_to::<5000>)]
    pub lag: f32,
    /// Lose this share of datagrams, each way
    #[arg(long, value_name = "PERCENT", default_value_t = 0.0, value_parser = up_to::<100>)]
    pub loss: f32,
    /// Make each datagram up to this much earlier or later
    #[arg(long, value_name = "MS", default_value_t = 0.0, value_parser = up_to::<5000>)]
    pub jitter: f32,
}

fn up_to<const MOST: u16>(text: &str) -> Result<f32, String> {
    let number = text.parse().ok().filter(|number| (0.0..=f32::from(MOST)).contains(number));
    number.ok_or_else(|| format!("it must be a number from 0 to {MOST}"))
}

/// One direction of a simulated link.
pub struct Link {
    pub conditions: Conditions,
    random: fastrand::Rng,
    /// The datagrams in flight, ordered by arrival time and then by sequence number.
    flying: BTreeMap<(Duration, u64), Vec<u8>>,
    sent: u64,
}

impl Link {
    pub fn new(conditions: Conditions, seed: u64) -> Self {
        Self {
            conditions,
            random: fastrand::Rng::with_seed(seed),
            flying: BTreeMap::new(),
            sent: 0,
        }
    }

    pub fn send(&mut self, now: Duration, datagram: Vec<u8>) {
        let Conditions { lag, loss, jitter } = self.conditions;
        let lost = self.random.f32() * 100.0 < loss;
        let delay = lag / 2.0 + jitter * (2.0 * self.random.f32() - 1.0);
        if !lost && self.flying.len() < CAPACITY {
            self.sent += 1;
            self.flying.insert(
                (now + Duration::from_secs_f32(delay.max(0.0) / 1000.0), self.sent),
                datagram,
            );
        }
    }

    pub fn poll(&mut self, now: Duration) -> Option<Vec<u8>> {
        self.flying.first_entry().filter(|next| next.key().0 <= now).map(|next| next.remove())
    }
}
