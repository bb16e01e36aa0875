//! Holds the physics to 2 ms a tick with 8 ragdolls and 4 cars. Then it times doors that move far
//! from sleeping crates, and the start of a level with 1,000 props.

use std::process::ExitCode;
use std::time::Duration;

use glam::Vec3;
use runtime::sim::{self, Command, Scratch, State};
use schemas::Bounds;
use schemas::logic::Role;
use testbed::timing::{self, milliseconds, timed};
use testbed::{Builder, Game, cube, pile_up, sliding};

#[global_allocator]
static HEAP: mimalloc::MiMalloc = mimalloc::MiMalloc;

const DOORS_BUDGET: Duration = Duration::from_millis(1);
/// How many times as long ten times the doors and crates may take. A hierarchy's depth grows too.
const MOST_GROWTH: f64 = 13.0;

fn main() -> ExitCode {
    let pile_up = pile_up();
    let [few, many] = [100, 1000].map(doors);
    let growth = many.as_secs_f64() / few.as_secs_f64();
    println!(
        "100 moving doors, 100 sleeping crates: worst tick {:.3} ms; 1,000 of each: {:.3} ms, {growth:.1} times",
        milliseconds(few),
        milliseconds(many)
    );
    let first_tick = props();
    if few > DOORS_BUDGET || growth > MOST_GROWTH || first_tick > timing::BUDGET {
        eprintln!("error: the doors or the props are over their limit");
        return ExitCode::FAILURE;
    }
    pile_up
}

/// Points 3 m apart, in rows of 32.
fn grid(at: usize) -> Vec3 {
    Vec3::new((at % 32) as f32, (at / 32) as f32, 0.0) * 3.0
}

fn ground() -> Builder {
    Builder::default().terrain(60, 4.0, |_| 0.0)
}

/// Each tick's time, with a player who stands at the spawn.
fn tick_times(game: &mut Game) -> Vec<Duration> {
    (0..100).map(|_| timed(|| game.step(Command::default())).0).collect()
}

/// The worst tick while `count` doors move, with as many crates asleep elsewhere.
fn doors(count: usize) -> Duration {
    let ticks = timing::least_of_runs(|| {
        let mut world = ground().node(Role::Not, &[]);
        for at in 0..count {
            let door =
                Bounds::around(grid(at) + Vec3::new(10.0, 10.0, 1.0), Vec3::new(1.0, 0.1, 1.0));
            let prop = cube(0.8, 20.0, Vec3::new(-10.0, -10.0, 0.4) - grid(at));
            world = world.follower(door, sliding(Vec3::Z * 2.0, 120), 0).bodies([prop]);
        }
        tick_times(&mut Game::new(world))
    });
    ticks.into_iter().max().unwrap_or_default()
}

/// Prints what the start of a level with 1,000 props costs, and returns its first tick's time.
fn props() -> Duration {
    let times = timing::least_of_runs(|| {
        // Towers of four.
        let place = |at: usize| grid(at / 4) + Vec3::new(5.0, 5.0, 0.4 + 0.8 * (at % 4) as f32);
        let map = ground().bodies((0..1000).map(|at| cube(0.8, 20.0, place(at)))).map();
        let (loading, mut game) = timed(|| Game::on(map));
        [vec![loading], tick_times(&mut game)].concat()
    });
    let [loading, first, last] = [0, 1, times.len() - 1].map(|at| milliseconds(times[at]));
    println!(
        "1,000 props: {loading:.1} ms to load, first tick {first:.3} ms, hundredth {last:.3} ms"
    );
    times[1]
}

fn pile_up() -> ExitCode {
    let map = pile_up::scene().map;
    println!(
        "{} bodies, {} joints, {} triangles",
        map.bodies.len(),
        map.joints.len(),
        map.world.collision.triangle_count()
    );
    timing::report("physics", || {
        let mut state = State::new(&map);
        let mut scratch = Scratch::default();
        let tick = |_| {
            let (grouping, groups) = timed(|| sim::bodies::groups(&map, &state.bodies, 0.0).len());
            scratch.times = Some(Default::default());
            let (time, _) = timed(|| sim::tick(&map, &mut state, &[], &mut scratch));
            let Scratch { awake, contact_points, .. } = scratch;
            let [finding, solving] = scratch.times.unwrap_or_default().map(milliseconds);
            let work = format!(
                "{awake} bodies awake, {contact_points} contact points; {:.2} ms sweeping into \
                 {groups} groups, {finding:.2} ms finding contacts, {solving:.2} ms solving",
                milliseconds(grouping)
            );
            (time, work)
        };
        (0..pile_up::TICKS).map(tick).collect()
    })
}
