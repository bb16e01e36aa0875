//! An hour of the first map on a fake clock, while bots come and go over a bad link. It fails if
//! memory grows or a player sticks. It needs `baked/`.

use std::time::Duration;

use anyhow::{Result, ensure};
use glam::Vec3;
use peak_alloc::PeakAlloc;
use runtime::net::link::Conditions;
use testbed::lan::Lan;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

const BAD: Conditions = Conditions { lag: 200.0, loss: 8.0, jitter: 40.0 };
const BOTS: usize = 6;
/// In seconds: between two changes of who plays, and between two looks at the heap.
const TURN: u32 = 20;
const ROUND: u32 = 600;
const ROUNDS: u32 = 6;
/// A bot that stays within this many metres for a whole turn is stuck.
const STUCK: f32 = 1.0;
/// The heap, with everybody gone, may differ by this many bytes from one round to the last.
const NOISE: usize = 64 << 10;

fn main() -> Result<()> {
    let baked = testbed::timing::baked()?;
    let mut lan = Lan::new(baked.level(None)?, 8);
    let mut heaps = Vec::new();
    for _ in 0..ROUNDS {
        for turn in 0..ROUND / TURN {
            lan.add_bots((BOTS - lan.seats.len()) as u8, BAD);
            play_a_turn(&mut lan)?;
            // Every other one vanishes without a goodbye.
            if turn % 2 == 0 {
                lan.seats[0].client.leave();
                lan.run(0.5);
            }
            lan.seats.remove(0);
        }
        lan.seats.clear();
        lan.run(11.0);
        let left = lan.server.state.players.len() - lan.server.state.minds.len();
        ensure!(left == 0, "{left} players are still there after their time ran out");
        lan.strays = Vec::new();
        while lan.server.poll_report().is_some() {}
        heaps.push(HEAP.current_usage());
        println!(
            "{} min, {} joins: {} KB of heap",
            lan.now.as_secs() / 60,
            lan.joins,
            HEAP.current_usage() / 1000
        );
    }
    ensure!(heaps[heaps.len() - 1] <= heaps[0] + NOISE, "the heap grew");
    Ok(())
}

fn play_a_turn(lan: &mut Lan) -> Result<()> {
    let mut tracks = vec![Vec::<Vec3>::new(); BOTS];
    for _ in 0..TURN {
        lan.run(1.0);
        for (seat, track) in tracks.iter_mut().enumerate() {
            track.extend(lan.seats[seat].client.id().map(|_| lan.player(seat).feet));
        }
    }
    let at = Duration::from_secs(lan.now.as_secs());
    for (seat, track) in lan.seats.iter().zip(tracks) {
        ensure!(seat.client.id().is_some(), "at {at:?} a bot is out: {:?}", seat.client.ended());
        let moved = track.iter().any(|feet| feet.distance(track[0]) > STUCK);
        ensure!(moved, "at {at:?} a bot is stuck at {}", track[0]);
    }
    Ok(())
}
