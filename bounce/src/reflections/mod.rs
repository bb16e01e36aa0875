//! Pictures of the level's rooms, for metal and gloss to reflect.

mod choosing;
mod placing;

pub use choosing::choose;
use glam::Vec3;
pub use placing::{Site, place};
use schemas::light::{CAPTURE_SIDES, Capture, ROUGHNESS_PER_MIP, capture_mips};
use schemas::rgb9e5;

use crate::cube::CubeMap;
use crate::probes::Probes;
use crate::random::{Spiral, mix_floats};
use crate::scene::Ray;
use crate::sources::Receiver;
use crate::transport::Stage;

/// About how many lookups blur one mip.
const BLUR_LOOKUPS: usize = 400_000;
/// Metal that is nearer than this to where a picture is taken, in metres, is left out of it. It
/// would reflect itself.
const OWN_METAL: f32 = 2.5;

/// The side of each of `count` pictures that have about `texels` in all.
pub fn side(count: usize, texels: usize) -> u32 {
    let [largest, smallest] = CAPTURE_SIDES;
    let side = (texels / (6 * count.max(1))).isqrt() as u32;
    1 << side.clamp(smallest, largest).ilog2()
}

/// Takes pictures of a level whose probes are lit.
pub struct Camera<'a> {
    pub stage: &'a Stage<'a>,
    pub probes: &'a Probes,
    pub world: CubeMap,
    pub side: u32,
}

impl Camera<'_> {
    /// The capture, and its texels as the light file has them.
    pub fn capture(&self, site: &Site) -> (Capture, Vec<u32>) {
        let picture = self.picture(site);
        let capture = Capture {
            position: site.position.into(),
            turn: site.turn.into(),
            reach: site.reach,
            faces: picture.ambient().map(rgb9e5::pack),
        };
        let mut mips = vec![picture.clone()];
        let mut averaged = picture;
        for side in capture_mips(self.side).skip(1) {
            averaged = averaged.halved();
            mips.push(blurred(
                &averaged,
                ROUGHNESS_PER_MIP * (CAPTURE_SIDES[0] / side).ilog2() as f32,
            ));
        }
        let faces = (0..6).flat_map(|face| {
            mips.iter()
                .flat_map(move |mip| &mip.texels[face * mip.side.pow(2)..][..mip.side.pow(2)])
        });
        (capture, faces.copied().map(rgb9e5::pack).collect())
    }

    /// All that is reflected, and what glows at a finer grain: a thin strip may outshine its room.
    fn picture(&self, site: &Site) -> CubeMap {
        let side = self.side as usize;
        let mut picture = CubeMap::new(side, |way| self.reflected(site, way));
        if self.stage.sources.has_glows() {
            let glow = CubeMap::new(2 * side, |way| self.glow(site, way)).halved();
            picture.texels.iter_mut().zip(glow.texels).for_each(|(texel, glow)| *texel += glow);
        }
        picture
    }

    fn glow(&self, site: &Site, way: Vec3) -> Vec3 {
        let scene = self.stage.tracer.scene;
        let ray = Ray::endless(site.position + way * site.near, way);
        let seen = scene.sight(&ray).filter(|(.., spot)| scene.may_glow(*spot));
        seen.map_or(Vec3::ZERO, |(distance, _, spot)| {
            let look = scene.look(spot);
            let glow = look.emission - look.faint_emission();
            // What lies beyond the box is drawn in the wrong place, and must not catch the eye.
            if site.holds(ray.at(distance)) { glow } else { glow / glow.max_element().max(1.0) }
        })
    }

    fn reflected(&self, site: &Site, way: Vec3) -> Vec3 {
        let Stage { tracer, sources, space, .. } = *self.stage;
        let mut start = site.near;
        loop {
            let ray = Ray::endless(site.position + way * start, way);
            let Some((distance, normal, spot)) = tracer.scene.sight(&ray) else {
                return self.world.toward(way);
            };
            let look = tracer.scene.look(spot);
            start += distance + 0.01;
            let is_metal = look.metallic.element_sum() > 0.5 * look.reflected.element_sum();
            if is_metal && start < OWN_METAL && site.holds(site.position + way * (start + 0.5)) {
                continue;
            }
            let position = ray.at(distance * (1.0 - 1e-5)) + normal * 4e-3;
            let (pocket, place) = space.find(position + normal * 0.01);
            let receiver = Receiver { position, normal: Some(normal) };
            let drawn = sources.drawn(tracer.scene, receiver, mix_floats(0, &way.to_array()));
            let light = (self.probes.on(pocket, place, normal) + drawn).max(Vec3::ZERO);
            return look.faint_emission() + look.reflected * light;
        }
    }
}

/// As a surface of that roughness reflects it, when seen head on: through a GGX lobe.
fn blurred(picture: &CubeMap, roughness: f32) -> CubeMap {
    let count = (BLUR_LOOKUPS / picture.texels.len()).clamp(16, 1024);
    let tap = |number| {
        let disc = Spiral::new(0).in_disc(number);
        let slope = disc * roughness * roughness / (1.0 - disc.length_squared()).sqrt();
        let facet = slope.extend(1.0).normalize();
        Some(2.0 * facet.z * facet - Vec3::Z).filter(|way| way.z > 0.0)
    };
    let taps: Vec<Vec3> = (0..count).filter_map(tap).collect();
    let total: f32 = taps.iter().map(|tap| tap.z).sum();
    CubeMap::new(picture.side, |way| {
        let (across, up) = way.any_orthonormal_pair();
        let seen = |tap: &Vec3| picture.toward(across * tap.x + up * tap.y + way * tap.z) * tap.z;
        taps.iter().map(seen).sum::<Vec3>() / total
    })
}
