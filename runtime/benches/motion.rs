//! What motion adds to a frame's CPU time, to a tick and to a snapshot. It takes the folder that
//! `tools/bench --motion` bakes, which has the levels `still` and `moving` and a rigged model.

use std::f32::consts::TAU;
use std::time::Duration;

use anyhow::{Result, ensure};
use glam::{Quat, Vec3};
use runtime::app::stage::Stage;
use runtime::app::unattended::Unattended;
use runtime::baked::Baked;
use runtime::render::{Camera, Gpu, Quality, Renderer};
use runtime::sim::Footing;
use schemas::Bounds;
use testbed::lan::{self, PERFECT};
use testbed::motion::Action;
use testbed::timing::{self, least_of_runs, milliseconds, timed};
use testbed::{Builder, cube};

#[global_allocator]
static HEAP: mimalloc::MiMalloc = mimalloc::MiMalloc;

const SIZE: [u32; 2] = [1280, 800];
const FRAME_BUDGET: Duration = Duration::from_millis(1);
const TICK_BUDGET: Duration = Duration::from_micros(500);

fn main() -> Result<()> {
    let gpu = Gpu::headless()?;
    let [still, moving] = [frame(&gpu, "still", 0)?, frame(&gpu, "moving", 64)?];
    report("frame with 64 skinned players and 500 animated objects", still, moving);
    let [(resting, resting_bytes), (turning, turning_bytes)] = [0.0, TAU].map(tick);
    report("tick with 100 animated colliders", resting, turning);
    println!("bytes sent in 120 ticks: {turning_bytes}, and {resting_bytes} with no keyframes");
    ensure!(moving <= still + FRAME_BUDGET, "motion adds over {FRAME_BUDGET:?} to a frame");
    ensure!(turning <= resting + TICK_BUDGET, "motion adds over {TICK_BUDGET:?} to a tick");
    ensure!(turning_bytes <= resting_bytes, "motion adds to a snapshot");
    Ok(())
}

fn report(what: &str, without: Duration, with: Duration) {
    let [without, with] = [without, with].map(milliseconds);
    println!("{what}: {with:.3} ms, which is {:.3} more than without", with - without);
}

/// The worst of 60 frames that show all of a level: posing, culling and encoding.
fn frame(gpu: &Gpu, level: &str, players: u8) -> Result<Duration> {
    let baked = Baked::open(timing::folder(), Some(level))?;
    let map = baked.level(None)?.map;
    let art = Stage::open(&baked)?;
    let mut renderer = Stage::new(Renderer::offscreen(gpu, Quality::HIGH), &baked, &art).renderer;
    let target = renderer.target(SIZE)?.create_view(&Default::default());
    let camera = Camera::facing(Vec3::Z * 1.65, Vec3::Y, 70f32.to_radians());
    let mut game = Unattended::new(&map);
    for id in 0..players {
        game.state.join(&map, id);
    }
    for (id, player) in &mut game.state.players {
        player.feet = Vec3::new(f32::from(id % 8) - 4.0, f32::from(id / 8) + 8.0, 0.0);
        // At this speed the walk and the run are blended.
        (player.velocity, player.footing) = (Vec3::new(1.0, 3.0, 0.0), Footing::Ground);
    }
    let mut encode = |tick: u64| {
        (game.state.tick, game.seconds) = (tick, tick as f64 / 60.0);
        let (time, _) = timed(|| {
            let (frame, motion) = game.frame(camera);
            renderer.set_motion(motion);
            renderer.encode(&frame, &target, SIZE)
        });
        // Lets go of what the frame uploaded.
        gpu.queue.submit([]);
        gpu.device.poll(wgpu::PollType::wait_indefinitely()).ok();
        time
    };
    Ok(least_of_runs(|| (0..60).map(&mut encode).collect()).into_iter().max().unwrap_or_default())
}

/// As [`walkers`], just under 100 blades that turn by so much each second and near 100 sleeping crates.
/// Blades that do not turn are part of the map.
fn tick(turn: f32) -> (Duration, usize) {
    let world = || {
        let mut world = Builder::flat();
        for at in 0..100u8 {
            let place =
                Vec3::new(f32::from(at % 10) * 3.0 - 15.0, f32::from(at / 10) * 3.0 - 15.0, 1.95);
            let blade = Bounds::around(Vec3::ZERO, Vec3::new(1.2, 0.1, 0.05));
            let action = Action::new(1.0, |time| (place, Quat::from_rotation_z(turn * time)));
            world = match turn {
                0.0 => world.block((blade.low() + place).into(), (blade.high() + place).into()),
                _ => world.keyed(blade, &action),
            };
            world = world.bodies([cube(0.8, 20.0, place.with_z(0.4) + Vec3::X * 22.0)]);
        }
        world
    };
    walkers(world)
}

/// The server's worst tick while 8 players run in circles, and the bytes that it sends them.
fn walkers(world: impl Fn() -> Builder) -> (Duration, usize) {
    let ticks = least_of_runs(|| {
        let mut lan = lan::eight_walkers(lan::level(world()), PERFECT);
        let tick = |_| {
            lan.tick();
            lan.cost
        };
        (0..120).map(tick).collect()
    });
    let worst = ticks.iter().map(|(time, _)| *time).max().unwrap_or_default();
    (worst, ticks.iter().map(|(_, bytes)| bytes).sum())
}
