//! Holds the server to 2 ms a tick with 8 players who fight among props, dummies, doors and guards.

use std::process::ExitCode;

use testbed::lan::{self, PERFECT};
use testbed::{island, timing};

#[global_allocator]
static HEAP: mimalloc::MiMalloc = mimalloc::MiMalloc;

const TICKS: usize = 1200;

fn main() -> ExitCode {
    let level = lan::level(island::inhabited());
    timing::report("server", || {
        let mut lan = lan::eight_bots(level.clone(), PERFECT);
        lan.open_fire();
        let tick = |_| {
            lan.tick();
            let (time, bytes) = lan.cost;
            let scratch = &lan.server.scratch;
            (
                time,
                format!(
                    "{} bodies awake, {} contact points, {bytes} bytes sent",
                    scratch.awake, scratch.contact_points
                ),
            )
        };
        (0..TICKS).map(tick).collect()
    })
}
