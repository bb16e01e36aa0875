//! Holds 16 fighting bots to 1 ms of thinking a tick: in a generated maze, or in the level of the baked
//! folder that is given.

use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use schemas::Archive;
use simulation::brain::{Brain, Skill};
use simulation::game::{GameState, spawning};
use simulation::nav::NavMesh;
use simulation::sim::{PlayerInput, Scratch};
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
        let mut brains = Vec::from_iter((0..BOTS).map(|id| Brain::new(id, Skill::Normal, 1)));
        for id in 0..BOTS {
            spawning::join_apart(game.tuning(), &map, &mut state, id);
        }
        let mut scratch = Scratch::default();
        let tick = |_| {
            let (time, inputs) = timing::timed(|| {
                let scene = game.scene(&map, &state);
                let situation = game.situation(&map, &state, &scene);
                let think = |(brain, player): (&mut Brain, u8)| {
                    let command = brain.think(&situation, &state.players[&player]);
                    PlayerInput { player, command, targets: None }
                };
                Vec::from_iter(brains.iter_mut().zip(0..).map(think))
            });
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
