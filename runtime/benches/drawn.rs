//! How long a whole frame takes to draw, at high and at low quality, from the first spawn. It takes
//! a baked folder, by default `baked/`.

use std::time::Instant;

use anyhow::{Context, Result};
use glam::Vec3;
use runtime::app::stage::{self, Stage};
use runtime::render::{Camera, Gpu, Quality, Renderer};
use runtime::sim::player::look;
use schemas::player::EYE_HEIGHT;
use testbed::timing::{least_of_runs, milliseconds};

const SIZE: [u32; 2] = [640, 400];

fn main() -> Result<()> {
    let baked = testbed::timing::baked()?;
    let map = baked.level(None)?.map;
    let art = Stage::open(&baked)?;
    let gpu = Gpu::headless()?;
    let spawn = map.setup.spawns.first().context("the level has no spawn")?;
    let eye = Vec3::from(spawn.position) + Vec3::Z * EYE_HEIGHT;
    let frame = stage::still(&map, Camera::facing(eye, look(spawn.yaw, 0.0), 70f32.to_radians()));
    for (name, quality) in [("high", Quality::HIGH), ("low", Quality::LOW)] {
        let mut renderer = Stage::new(Renderer::offscreen(&gpu, quality), &baked, &art).renderer;
        let target = renderer.target(SIZE)?.create_view(&Default::default());
        // The first run also compiles the shaders, and draws the lamps' shadows.
        let times = least_of_runs(|| {
            let start = Instant::now();
            renderer.draw(&frame, &target, SIZE);
            gpu.wait().ok();
            vec![start.elapsed()]
        });
        gpu.check()?;
        println!("drawn: {:.0} ms at {name} quality", milliseconds(times[0]));
    }
    Ok(())
}
