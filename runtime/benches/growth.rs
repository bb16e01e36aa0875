//! The server bench's median tick with ten times as much of one thing.

use std::process::ExitCode;

use testbed::island::{self, Scale, USUAL};
use testbed::lan::{self, PERFECT};
use testbed::timing::milliseconds;
use testbed::{Builder, wooden_crate};

#[global_allocator]
static HEAP: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Crates that sleep on a shelf, out of the bots' way.
fn with_sleepers(world: Builder, count: usize) -> Builder {
    let place = |at: usize| [40.0 + 2.0 * (at % 32) as f32, 40.0 + 2.0 * (at / 32) as f32, 20.4];
    world
        .block([38.0, 38.0, 19.0], [110.0, 110.0, 20.0])
        .bodies((0..count).map(place).map(wooden_crate))
}

fn median_tick(scale: Scale, sleepers: usize) -> f64 {
    let level = lan::level(with_sleepers(island::furnish(island::bare(scale)), sleepers));
    let mut lan = lan::eight_bots(level, PERFECT);
    lan.run(2.0);
    let mut costs = Vec::from_iter((0..1200).map(|_| {
        lan.tick();
        lan.cost.0
    }));
    costs.sort();
    milliseconds(costs[costs.len() / 2])
}

fn main() -> ExitCode {
    let usual = median_tick(USUAL, 100);
    println!("131,072 triangles, 900 trees and 100 sleeping bodies: {usual:.2} ms");
    let grown = [
        ("triangles", median_tick(Scale { triangles: 10.0, ..USUAL }, 100)),
        ("trees", median_tick(Scale { trees: 10, ..USUAL }, 100)),
        ("sleeping bodies", median_tick(USUAL, 1000)),
    ];
    for (what, time) in grown {
        println!("ten times the {what}: {time:.2} ms, {:.1} times as long", time / usual);
    }
    ExitCode::from(u8::from(grown.iter().any(|(_, time)| *time > 10.0 * usual)))
}
