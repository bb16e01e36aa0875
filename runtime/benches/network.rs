//! What each client downloads, what 64 cost the server, and what a replay costs a client.

use std::process::ExitCode;

use testbed::lan::{self, FAR, Lan, PERFECT, POOR};
use testbed::timing::{least_of_runs, milliseconds, timed};
use testbed::{Game, island, toward};

#[global_allocator]
static HEAP: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let level = || lan::level(island::furnished());
    let kilobytes = |mut lan: Lan, seconds| f64::from(lan.download(seconds)) / 1000.0;
    let crowd = || {
        let mut crowd = Lan::new(lan::level(island::inhabited()), 64);
        crowd.add_bots(64, PERFECT);
        crowd.open_fire();
        crowd
    };
    let mut costs = least_of_runs(|| {
        let mut crowd = crowd();
        let mut alive = 0;
        let costs = Vec::from_iter((0..1200).map(|_| {
            crowd.tick();
            alive += crowd.server.state.players.values().filter(|it| it.health > 0).count();
            crowd.cost.0
        }));
        assert!(alive > 32 * costs.len(), "most of the crowd is dead, which costs nothing");
        costs
    });
    costs.sort();

    let figures = [
        (
            "8 walking, bodies asleep, LAN",
            kilobytes(lan::eight_walkers(level(), PERFECT), 10.0),
            8.0,
            "KB/s",
        ),
        (
            "8 walking, bodies asleep, 150 ms",
            kilobytes(lan::eight_walkers(level(), FAR), 10.0),
            15.0,
            "KB/s",
        ),
        (
            "8 bots pushing, 150 ms, 2% loss",
            kilobytes(lan::eight_bots(level(), POOR), 30.0),
            35.0,
            "KB/s",
        ),
        ("64 bots", kilobytes(crowd(), 30.0), 60.0, "KB/s"),
        (
            "64 bots, server tick, 99th percentile",
            milliseconds(costs[costs.len() * 99 / 100]),
            4.0,
            "ms",
        ),
        ("replaying 15 ticks of a push, worst", worst_replay(), 4.0, "ms"),
    ];
    for (name, found, most, unit) in figures {
        println!("{name}: {found:.2} {unit} (at most {most})");
    }
    ExitCode::from(u8::from(figures.iter().any(|(_, found, most, _)| found > most)))
}

/// Of a walk through the balls and into the pyramid of crates, once everything sleeps.
fn worst_replay() -> f64 {
    let mut game = Game::new(island::furnished());
    game.wait(10.0);
    let start = game.state.clone();
    let replays = least_of_runs(|| {
        game.state = start.clone();
        let replay = |_| timed(|| (0..15).for_each(|_| game.step(toward(game.me(), [0.0, 7.0])))).0;
        (0..20).map(replay).collect()
    });
    milliseconds(replays.into_iter().max().unwrap_or_default())
}
