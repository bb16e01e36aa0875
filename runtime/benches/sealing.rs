//! What sealing adds to the server's tick with 64 bots. Both sides play the very same game, since one
//! game's ticks cost more than another's. The socket's calls are left out.

use std::time::Duration;

use anyhow::{Result, ensure};
use runtime::net::keys::ServerKey;
use runtime::server::gate::Policy;
use testbed::island;
use testbed::lan::{self, Lan, PERFECT};
use testbed::timing::{least_of_runs, milliseconds};

#[global_allocator]
static HEAP: mimalloc::MiMalloc = mimalloc::MiMalloc;

const TICKS: usize = 1200;
const MOST_ADDED: f64 = 0.1;

fn main() -> Result<()> {
    // By turns, so that whatever else the computer does slows both alike.
    let costs = least_of_runs(|| {
        let crowd = || Lan::new(lan::level(island::furnished()), 64);
        let mut crowds = [crowd(), crowd().sealed(Policy::open(ServerKey([1; 32])))];
        for crowd in &mut crowds {
            crowd.add_bots(64, PERFECT);
            crowd.shake_hands();
            crowd.run(3.0);
            assert_eq!(crowd.server.state.players.len(), 64);
        }
        let tick = |at: usize| {
            crowds[at % 2].tick();
            crowds[at % 2].cost.0
        };
        let costs = (0..2 * TICKS).map(tick).collect();
        let [plain, sealed] = crowds.map(|crowd| crowd.server.state.players);
        assert!(plain == sealed, "the two have played different games");
        costs
    });
    let mean = |side: usize| {
        milliseconds(costs.iter().skip(side).step_by(2).sum::<Duration>()) / TICKS as f64
    };
    let [plain, sealed] = [mean(0), mean(1)];
    let added = sealed / plain - 1.0;
    println!(
        "sealing: a tick takes {sealed:.3} ms against {plain:.3}, which is {:.1}% more",
        100.0 * added
    );
    ensure!(added <= MOST_ADDED, "sealing adds over a tenth");
    Ok(())
}
