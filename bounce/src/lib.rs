//! Traces a level's bounced light. `docs/light.md` explains the method.
//!
//! ```text
//! render file -> scene -> space -> patches -> transport -> probes, reflections -> light file
//! ```
//!
//! The same level gives the same bytes on any number of threads, and with any [`Memory`].
//!
//! Only the bake uses this crate. Nothing in it is offered, and all of it may change.

#![doc(hidden)]

mod bvh;
mod cube;
mod graph;
mod meter;
mod packing;
mod patches;
mod polygon;
mod probes;
mod random;
mod reflections;
mod scene;
mod sky;
mod sources;
mod space;
mod tracer;
mod transport;

use glam::Affine3A;
use meter::Meter;
pub use meter::{Cancelled, Watch};
use patches::Patches;
use probes::Probes;
use reflections::Camera;
use scene::Scene;
use schemas::Archive;
use schemas::light::Light;
use schemas::render::Render;
use schemas::sections::Bounce;
use sources::Sources;
use space::Space;
pub use tracer::Memory;
use tracer::Tracer;
use transport::Stage;

/// How much work goes into the light. A larger level gets coarser cells and fewer rays for each.
#[derive(Debug)]
pub struct Effort {
    /// In metres. No cell is split for a detail that is smaller.
    finest: f32,
    most_cells: usize,
    /// The most rays after each patch's and each pocket's first.
    more_rays: usize,
    /// About how many texels all the pictures for reflections have.
    texels: usize,
    /// The most texels in all the pictures of what cut-outs let through.
    stencil_texels: usize,
}

impl Effort {
    pub const ROUGH: Self = Self {
        finest: 1.2,
        most_cells: 20_000,
        more_rays: 1_500_000,
        texels: 40_000,
        stencil_texels: 1 << 19,
    };
    pub const FINAL: Self = Self {
        finest: 0.3,
        most_cells: 220_000,
        more_rays: 32_000_000,
        texels: 1_000_000,
        stencil_texels: 1 << 23,
    };

    /// What takes about as long where each ray takes that many times longer.
    fn slowed(&self, times: usize) -> Self {
        let most_cells = (self.most_cells as f32 / libm::powf(times as f32, 0.75)) as usize;
        Self { most_cells, more_rays: self.more_rays / times, ..*self }
    }
}

/// What light is traced for.
pub struct Level<'a> {
    pub render: &'a Archive<Render>,
    pub bounce: &'a Bounce,
    /// Where each of its bodies starts.
    pub bodies: &'a [Affine3A],
}

pub struct Traced {
    pub light: Light,
    /// How many rays it rests on.
    pub rays: u64,
    /// How many of those were not remembered.
    pub new_rays: u64,
    /// For the next bake, if this one was given a memory.
    pub memory: Option<Memory>,
}

pub fn trace(
    level: &Level<'_>,
    effort: &Effort,
    memory: Option<&Memory>,
    watch: Watch<'_>,
) -> Result<Traced, Cancelled> {
    let Level { render, bounce, .. } = *level;
    let meter = Meter::new(watch);
    let scene = Scene::new(level, effort, &meter.part(0.0..0.03))?;
    let effort = &effort.slowed(scene.slowness());
    let sources = Sources::new(render, &scene, bounce.clamp, &meter.part(0.03..0.04))?;
    let (space, survey) = Space::new(&scene, &sources, effort, &meter.part(0.04..0.17))?;
    let patches = Patches::new(&scene, &space, &survey, &meter.part(0.17..0.22))?;
    drop(survey);

    let tracer = Tracer::new(&scene, memory);
    let sky = &sky::for_light(&bounce.sky);
    let stage = Stage {
        tracer: &tracer,
        sources: &sources,
        sky,
        space: &space,
        patches: &patches,
        bounces: bounce.bounces,
    };
    let solution = transport::solve(&stage, effort, &meter.part(0.22..0.88))?;
    let probes = Probes::new(&space, &patches, &solution);

    meter.report(0.9)?;
    let sites = reflections::place(&scene, &space, &solution.pockets, &bounce.probes);
    let side = reflections::side(sites.len(), effort.texels);
    let world = sky::for_reflections(render, side as usize);
    let camera = Camera { stage: &stage, probes: &probes, world, side };
    let pictures = meter.part(0.92..1.0).map(sites.len(), |at| camera.capture(&sites[at]))?;
    let chosen = reflections::choose(&space, &solution.pockets, &sites);

    let rays = tracer.rays_asked();
    let new_rays = tracer.rays_traced();
    let light = packing::light(&space, &solution.pockets, probes, &chosen, &pictures, side);
    Ok(Traced { light, rays, new_rays, memory: tracer.into_memory() })
}
