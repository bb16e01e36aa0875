//! A level's lamps on the GPU: their buffer, and for each frame their clusters and shadow cubes.

use bytemuck::Zeroable;
use glam::{Vec2, Vec3};
use schemas::emitter::EmitterKind;
use schemas::lighting::Lamp;
use schemas::sections::{LampDetail, LampShape, MovingLight};
use wgpu::BufferUsages;

use super::art::GpuArt;
use super::frame::Camera;
use super::gpu::{DynamicBuffer, Gpu};
use super::layouts::Cube;
use super::quality::Quality;
use super::shadows::{Coverage, Cubes, Job};
use super::{clusters, layouts};

/// The shadows of a lamp that reaches further from its middle are traced. It is in metres.
const WIDE_RADIUS: f32 = 0.7;

#[derive(Clone)]
pub struct Lamps {
    /// Each has a round cone that holds all of its light.
    lamps: Vec<Lamp>,
    pub cubes: Cubes,
    pub buffer: wgpu::Buffer,
    pub cluster_buffer: DynamicBuffer,
    pub cube_buffer: DynamicBuffer,
    /// The WGSL constants that leave out what these lamps do not need.
    pub declarations: String,
}

fn gpu_lamp(lamp: &Lamp, detail: &LampDetail) -> layouts::Lamp {
    let radius = if detail.shape.is_area() { 0.0 } else { lamp.radius };
    layouts::Lamp {
        colour: lamp.glow.colour,
        diffuse: lamp.glow.diffuse,
        direction: lamp.direction,
        specular: lamp.glow.specular,
        position: lamp.position,
        reach: lamp.reach,
        cone: lamp.cone,
        radius,
        softness: if lamp.soft { radius * radius } else { 0.0 },
        across: detail.axes[0],
        transmission: detail.influence.transmission,
        up: detail.axes[1],
        volume: detail.influence.volume,
        shape: detail.shape as u32,
        padding: [0; 3],
    }
}

/// The lamp with a round cone that holds all of its light.
fn bounding(lamp: &Lamp, detail: &LampDetail) -> Lamp {
    match detail.shape {
        LampShape::Sphere => *lamp,
        _ => Lamp { cone: LampShape::HEMISPHERE, ..*lamp },
    }
}

impl Lamps {
    /// A version 1 level has no `details`. The shaders allow for all that `moving` may become.
    pub fn new(
        gpu: &Gpu,
        quality: Quality,
        lamps: &[Lamp],
        details: Option<&[LampDetail]>,
        moving: &[MovingLight],
    ) -> Self {
        let detail = |at: usize| details.and_then(|all| all.get(at)).copied().unwrap_or_default();
        let described = || lamps.iter().enumerate().map(|(at, lamp)| (lamp, detail(at)));

        let has_areas = described().any(|(_, detail)| detail.shape.is_area());
        let has_squeezed = described().any(|(_, detail)| detail.shape == LampShape::SqueezedCone)
            || moving.iter().any(|light| light.emitter.kind == EmitterKind::Spot);
        let has_shadows = lamps.iter().any(|lamp| lamp.glow.shadows);
        let has_penumbras = described().any(|(lamp, detail)| {
            lamp.glow.shadows && (lamp.radius > 0.0 || detail.shape.is_area())
        });
        let taps = if has_penumbras && details.is_some() { quality.penumbra_taps() } else { 0 };
        let has_wide = described()
            .any(|(lamp, detail)| lamp.glow.shadows && detail.radius(lamp) > WIDE_RADIUS);
        let declarations = format!(
            "const AREA_LIGHTS = {has_areas};
const SQUEEZED_CONES = {has_squeezed};
const LAMP_SHADOWS = {has_shadows};
const LAMP_TAPS = {taps};
const WIDE_LAMPS = {has_wide};
const WIDE_RADIUS = {WIDE_RADIUS:?};
"
        );

        let mut packed: Vec<_> =
            described().map(|(lamp, detail)| gpu_lamp(lamp, &detail)).collect();
        // A buffer cannot be empty.
        packed.push(layouts::Lamp::zeroed());
        let bounding = described().map(|(lamp, detail)| bounding(lamp, &detail));
        let coverage = if details.is_some() { Coverage::All } else { Coverage::Nearest };
        let cube_bytes = (packed.len() * size_of::<Cube>()) as u64;
        Self {
            lamps: bounding.collect(),
            cubes: Cubes::new(gpu, quality, lamps, coverage),
            buffer: gpu.buffer(BufferUsages::STORAGE | BufferUsages::COPY_DST, &packed),
            cluster_buffer: DynamicBuffer::new(gpu, BufferUsages::STORAGE, 1 << 16),
            cube_buffer: DynamicBuffer::new(gpu, BufferUsages::STORAGE, cube_bytes),
            declarations,
        }
    }

    /// Replaces one that moves. With `None` it is dark.
    pub fn replace(&mut self, gpu: &Gpu, at: usize, now: Option<(Lamp, LampDetail)>) {
        let Some(known) = self.lamps.get_mut(at) else { return };
        let Some((mut lamp, detail)) = now else { return known.reach = 0.0 };
        // It has a cube only if it had one from the start.
        lamp.glow.shadows = known.glow.shadows;
        *known = bounding(&lamp, &detail);
        let offset = (at * size_of::<layouts::Lamp>()) as u64;
        gpu.queue.write_buffer(&self.buffer, offset, bytemuck::bytes_of(&gpu_lamp(&lamp, &detail)));
    }

    /// Writes the clusters of the lamps in view, and adds the cubes that they need to `jobs`.
    pub fn prepare(
        &mut self,
        gpu: &Gpu,
        camera: &Camera,
        half_view: Vec2,
        arts: &[GpuArt],
        jobs: &mut Vec<Job>,
    ) {
        let lamps = &self.lamps;
        let cells = |(lamp, at)| Some((at, clusters::cells(lamp, camera, half_view)?));
        let lit = lamps.iter().zip(0..).filter(|(lamp, _)| lamp.reach > 0.0);
        let mut in_view: Vec<(u32, _)> = lit.filter_map(cells).collect();
        let seen = in_view.iter().map(|(at, _)| *at as usize);
        let mut casting: Vec<_> = seen.filter(|at| lamps[*at].glow.shadows).collect();
        casting.sort_by_key(|at| camera.eye.distance(Vec3::from(lamps[*at].position)).to_bits());

        let casters = arts.iter().flat_map(|art| &art.prefabs).filter(|each| each.casts_shadows);
        let moving = casters.flat_map(|prefab| &prefab.moving);
        let mut cubes = vec![Some(Cube::zeroed()); lamps.len()];
        for (at, cube) in casting.iter().zip(self.cubes.update(lamps, &casting, moving, jobs)) {
            cubes[*at] = cube;
        }
        // A lamp stays dark until its cube is drawn, rather than shine through a wall.
        in_view.retain(|(at, _)| cubes[*at as usize].is_some());
        let cubes: Vec<_> = cubes.iter().map(|cube| cube.unwrap_or(Cube::zeroed())).collect();
        self.cube_buffer.write(gpu, &cubes);
        self.cluster_buffer.write(gpu, &clusters::table(&in_view));
    }
}
