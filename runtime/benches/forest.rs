//! Draws a map at 1280x800 from a grid of eyes in its forest. It takes a baked folder, by default
//! `baked/`. With `--count` it only counts, which is quick in software too.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use glam::Vec3;
use runtime::app::stage::{self, Stage};
use runtime::render::{Camera, Gpu, Quality, Renderer};
use runtime::sim::Map;
use runtime::sim::player::look;
use schemas::material::Coverage;
use schemas::player::EYE_HEIGHT;
use schemas::render::ArchivedArt;
use testbed::timing::{milliseconds, timed};

#[global_allocator]
static HEAP: mimalloc::MiMalloc = mimalloc::MiMalloc;

const SIZE: [u32; 2] = [1280, 800];
/// Between eyes, in metres.
const SPACING: f32 = 50.0;
/// An eye is in the forest with this many trees within this many metres.
const FOREST: (usize, f32) = (8, 15.0);
/// A cut-out this tall is a tree's leaves, in metres.
const TREE: f32 = 2.5;

fn eyes(map: &Map, art: &ArchivedArt) -> Vec<Vec3> {
    let materials = art.materials();
    let leaves = art.prefabs.iter().filter(|prefab| {
        let tall = art.meshes[prefab.mesh()].chunks.iter().any(|chunk| chunk.bounds.max[2] > TREE);
        tall && materials[prefab.material()].coverage == Coverage::CutOut
    });
    let trees: Vec<Vec3> = leaves
        .flat_map(|prefab| prefab.instances.iter())
        .map(|each| each.affine().translation.into())
        .collect();
    let bounds = map.setup.bounds;
    let cells = (map.setup.bounds.size() / SPACING).as_uvec3();
    let eye = |cell: u32| {
        let top = (bounds.low()
            + Vec3::new((cell % cells.x) as f32, (cell / cells.x) as f32, 0.0) * SPACING)
            .with_z(bounds.max[2]);
        Some(
            top + Vec3::Z
                * (EYE_HEIGHT
                    - map.world.collision.ray(top, Vec3::NEG_Z, bounds.size().z)?.distance),
        )
    };
    let wooded =
        |eye: &Vec3| trees.iter().filter(|tree| tree.distance(*eye) < FOREST.1).count() >= FOREST.0;
    (0..cells.x * cells.y).filter_map(eye).filter(wooded).collect()
}

fn main() -> Result<()> {
    let baked = testbed::timing::baked()?;
    let map = baked.level(None)?.map;
    let art = Stage::open(&baked)?;
    let gpu = Gpu::headless()?;
    let mut renderer = Stage::new(Renderer::offscreen(&gpu, Quality::HIGH), &baked, &art).renderer;
    let target = renderer.target(SIZE)?.create_view(&Default::default());
    let cameras = eyes(&map, &art.0.art).into_iter().flat_map(|eye| {
        [0.0, 1.0, 2.0, 3.0].map(|quarter| {
            Camera::facing(eye, look(quarter * 90f32.to_radians(), 0.0), 70f32.to_radians())
        })
    });
    let draws = !std::env::args().any(|word| word == "--count");
    let mut views = Vec::new();
    for (at, camera) in cameras.enumerate() {
        let frame = stage::still(&map, camera);
        // The first frame builds pipelines, and a driver in software is too slow to repeat.
        let repeats = if !gpu.is_software() { 10 } else { 1 + usize::from(at == 0) };
        let draw = |_| {
            let start = Instant::now();
            let (cpu, (commands, stats)) = timed(|| renderer.encode(&frame, &target, SIZE));
            gpu.queue.submit(draws.then_some(commands));
            gpu.wait().map(|()| (start.elapsed(), cpu, stats, camera))
        };
        views.extend(
            (0..repeats)
                .map(draw)
                .collect::<Result<Vec<_>>>()?
                .into_iter()
                .min_by_key(|(time, ..)| *time),
        );
    }
    let (time, _, stats, camera) =
        views.iter().max_by_key(|(time, ..)| *time).context("the map has no forest")?;
    let most = views.iter().map(|(_, _, stats, _)| stats.triangles).max().unwrap_or(0);
    let most_cast = views.iter().map(|(_, _, stats, _)| stats.shadow_triangles).max().unwrap_or(0);
    let all = art.0.art.triangle_count();
    let mut cpu: Vec<_> = views.iter().map(|(_, cpu, ..)| milliseconds(*cpu)).collect();
    cpu.sort_by(f64::total_cmp);
    println!("forest: {} views on {}", views.len(), gpu.adapter.get_info().name);
    println!(
        "  the slowest, from {:.0} along {:.0}: {:.1} ms, {stats:?}",
        camera.eye,
        camera.forward(),
        milliseconds(*time)
    );
    println!(
        "  the most triangles in a view: {most}, {:.1}% of the {all} at full detail",
        100.0 * most as f64 / all as f64
    );
    println!("  the most triangles in a view's shadows: {most_cast}");
    println!(
        "  culling and encoding: median {:.2} ms, worst {:.2} ms of CPU",
        cpu[cpu.len() / 2],
        cpu[cpu.len() - 1]
    );
    ensure!(4 * most <= all, "a view draws over a quarter of the triangles");
    Ok(())
}
