//! Holds the physics to 2 ms a tick with 8 ragdolls and 4 cars.

use std::process::ExitCode;

use runtime::sim::{self, Scratch, State};
use testbed::pile_up;
use testbed::timing::{self, milliseconds, timed};

#[global_allocator]
static HEAP: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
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
