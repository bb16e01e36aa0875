//! What a frame costs the CPU to cull and encode, all round from each spawn. Nothing is drawn, so it
//! is quick in software too. It takes a baked folder, by default `baked/`.

use anyhow::{Result, ensure};
use glam::Vec3;
use runtime::app::stage::{self, Stage};
use runtime::render::{Camera, Gpu, Quality, Renderer};
use runtime::sim::player::look;
use schemas::player::EYE_HEIGHT;
use testbed::timing::{BUDGET, least_of_runs, milliseconds, timed};

#[global_allocator]
static HEAP: mimalloc::MiMalloc = mimalloc::MiMalloc;

const SIZE: [u32; 2] = [1280, 800];

fn main() -> Result<()> {
    let baked = testbed::timing::baked()?;
    let map = baked.level(None)?.map;
    let art = Stage::open(&baked)?;
    let gpu = Gpu::headless()?;
    let mut renderer = Stage::new(Renderer::offscreen(&gpu, Quality::HIGH), &baked, &art).renderer;
    let target = renderer.target(SIZE)?.create_view(&Default::default());
    let mut frames = Vec::new();
    for spawn in &map.setup.spawns {
        for turn in 0..8 {
            let eye = Vec3::from(spawn.position) + Vec3::Z * EYE_HEIGHT;
            let yaw = 45.0 * turn as f32;
            let camera = Camera::facing(eye, look(yaw.to_radians(), 0.0), 70f32.to_radians());
            frames.push(stage::still(&map, camera));
        }
    }
    let mut encode = |frame, culls_hidden| {
        renderer.cull_hidden(culls_hidden);
        let (time, (_, stats)) = timed(|| renderer.encode(frame, &target, SIZE));
        // Lets go of what the frame uploaded.
        gpu.queue.submit([]);
        gpu.device.poll(wgpu::PollType::wait_indefinitely()).ok();
        (time, stats.draws + stats.shadow_draws, stats.triangles)
    };
    let mut views = least_of_runs(|| frames.iter().map(|frame| encode(frame, true)).collect());
    let drawn = views.iter().map(|(.., triangles)| *triangles);
    let in_frustum = frames.iter().map(|frame| encode(frame, false).2);
    let [(drawn, most_drawn), (in_frustum, most_in_frustum)] =
        [Vec::from_iter(drawn), Vec::from_iter(in_frustum)].map(|all| {
            (all.iter().sum::<u64>() / all.len() as u64, all.into_iter().max().unwrap_or(0))
        });
    views.sort();
    let (median, ..) = views[views.len() / 2];
    let (worst, draws, _) = views[views.len() - 1];
    println!(
        "frame: worst {:.2} ms with {draws} draws, median {:.2} ms, of {} views",
        milliseconds(worst),
        milliseconds(median),
        views.len()
    );
    println!("  triangles drawn: mean {drawn}, most {most_drawn}");
    println!("  triangles in the frustum: mean {in_frustum}, most {most_in_frustum}");
    ensure!(worst <= BUDGET, "a frame costs over {BUDGET:?}");
    Ok(())
}
