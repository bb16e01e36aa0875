//! Carries light from its sources to each patch and each pocket.

mod air;
mod noise;
mod surfaces;

use air::Air;
pub use air::Surroundings;
use glam::Vec3;
use surfaces::Surfaces;

use crate::Effort;
use crate::cube::CubeMap;
use crate::meter::{Cancelled, Meter};
use crate::patches::Patches;
use crate::sources::Sources;
use crate::space::Space;
use crate::tracer::Tracer;

/// Noise in light that is dimmer than this is hard to see.
pub const DIM: f32 = 0.01;

/// All that light passes through.
pub struct Stage<'a> {
    pub tracer: &'a Tracer<'a>,
    pub sources: &'a Sources,
    pub sky: &'a CubeMap,
    pub space: &'a Space,
    pub patches: &'a Patches,
    pub bounces: u32,
}

/// All the light that the game does not draw from its suns and lamps.
pub struct Solution {
    pub patches: Vec<Vec3>,
    pub pockets: Vec<Surroundings>,
}

/// The error that is allowed in light of that brightness.
fn tolerance(share: f32, brightness: f32) -> f32 {
    share * (brightness + DIM)
}

pub fn solve(stage: &Stage<'_>, effort: &Effort, meter: &Meter<'_>) -> Result<Solution, Cancelled> {
    let rays = effort.more_rays;
    let mut surfaces = Surfaces::new(stage, &meter.part(0.0..0.2))?;
    // The first rays only show where the light is uneven. The next show that better.
    surfaces.refine(rays / 4, &meter.part(0.2..0.4))?;
    surfaces.refine(rays / 2, &meter.part(0.4..0.75))?;
    let mut air = Air::new(stage, &surfaces.radiance, &meter.part(0.75..0.88))?;
    air.refine(rays / 4, &meter.part(0.88..0.98))?;
    Ok(Solution { pockets: air.finish(), patches: surfaces.finish() })
}
