//! Holds 16 fighting bots to 1 ms of thinking a tick: in a generated maze, or in the level of the baked
//! folder that is given.

use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use schemas::Archive;
use simulation::brain::{Brain, Skill};
use simulation::game::{Arrival, GameState, spawning};
use simulation::nav::NavMesh;
use simulation::sim::Scratch;
use testbed::timing::{self, milliseconds};

#[global_allocator]
static HEAP: mimalloc::MiMalloc = mimalloc::MiMalloc;

const BOTS: u8 = 16;
const TICKS: usize = 7200;
const BUDGET: Duration = Duration::from_millis(1);

fn main() -> anyhow::Result<ExitCode> {
    let map = match std::env::args().skip(1).any(|word| !word.starts_with("--")) {
        true => timing::baked()?.level(None)?.map,
        false => Arc::new(testbed::maze::maze(1).world.map()),
    };
    let built = navigation::build(&map, Default::default(), &|_| true).expect("nothing cancels it");
    let nav = Arc::new(NavMesh::new(Archive::new(&built.navigation)?, &map));
    let mut times = timing::least_of_runs(|| {
        let mut game = GameState::new(&map);
        game.set_navigation(Some(nav.clone()));
        let mut state = spawning::start(game.tuning(), &map);
        let mut brains = Vec::from_iter((0..BOTS).map(|id| (id, Brain::new(id, Skill::Normal, 1))));
        for id in 0..BOTS {
            game.admit(&map, &mut state, (id, None), Arrival::Apart);
        }
        let mut scratch = Scratch::default();
        let tick = |_| {
            let thinking = brains.iter_mut().map(|(id, brain)| (*id, brain));
            let (time, inputs) = timing::timed(|| game.run_brains(&map, &state, thinking));
            game.tick(&map, &mut state, &inputs, &[], &mut scratch);
            time
        };
        (0..TICKS).map(tick).collect()
    });
    times.sort();
    let [median, p99, worst] =
        [TICKS / 2, TICKS * 99 / 100, TICKS - 1].map(|at| milliseconds(times[at]));
    println!(
        "bots: {BOTS} think in {median:.3} ms a tick at the median, {p99:.3} at the 99th percentile and {worst:.3} at worst"
    );
    Ok(if times[TICKS * 99 / 100] > BUDGET { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
