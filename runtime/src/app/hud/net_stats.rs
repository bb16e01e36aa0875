//! The overlay of the network's statistics.

use crate::client::Stats;

/// Averaged over about a second.
#[derive(Default)]
pub struct NetStats {
    since: (f32, Stats),
    pub text: String,
}

impl NetStats {
    pub fn update(&mut self, seconds: f32, stats: Stats) {
        let span = seconds - self.since.0;
        let then = self.since.1;
        if span < 1.0 {
            return;
        }
        let rate = |bytes: u64| bytes as f32 / span / 1000.0;
        let arrived =
            (stats.snapshots - then.snapshots) as f32 / (stats.ticks - then.ticks).max(1) as f32;
        self.text = format!(
            "Round trip {} ms\nLoss {:.0}%\nDown {:.1} KB/s, up {:.1} KB/s\nCorrections {}, and {} when starved\nCommands waiting {}",
            stats.round_trip.as_millis(),
            100.0 * (1.0 - arrived).max(0.0),
            rate(stats.bytes_down - then.bytes_down),
            rate(stats.bytes_up - then.bytes_up),
            stats.corrections,
            stats.starved,
            stats.waiting,
        );
        self.since = (seconds, stats);
    }
}
