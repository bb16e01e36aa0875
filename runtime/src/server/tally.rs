//! What `--stats` reports.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::{Value, json};

use super::Server;
use crate::sim::Motion;

#[derive(Default)]
pub struct Tally {
    pub ticks: u64,
    players_peak: usize,
    /// How many ticks took each number of microseconds.
    costs: BTreeMap<u64, u64>,
}

impl Tally {
    pub fn count(&mut self, cost: Duration, players: usize) {
        self.ticks += 1;
        self.players_peak = self.players_peak.max(players);
        *self.costs.entry(cost.as_micros() as u64).or_default() += 1;
    }

    /// The cost that the fraction `share` of the ticks stayed within, in milliseconds.
    fn cost(&self, share: f64) -> f64 {
        let mut seen = 0;
        let reached = self.costs.iter().find(|(_, count)| {
            seen += **count;
            seen as f64 >= share * self.ticks as f64
        });
        reached.map_or(0.0, |(micros, _)| *micros as f64 / 1000.0)
    }

    pub fn stats(&self, server: &Server) -> Value {
        let bodies = server.state.bodies.iter().map(|body| {
            let position = body.position.to_array();
            let rotation = body.rotation.to_array();
            json!({"position": position, "rotation": rotation, "asleep": body.motion == Motion::Asleep})
        });
        json!({
            "ticks": self.ticks,
            "players_peak": self.players_peak,
            "tick_cpu_ms": {"median": self.cost(0.5), "p99": self.cost(0.99), "worst": self.cost(1.0)},
            "bodies": Vec::from_iter(bodies),
            "matches": Vec::from_iter(server.results()),
        })
    }
}
