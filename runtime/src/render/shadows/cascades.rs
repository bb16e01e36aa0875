//! The suns' cascaded shadow maps, which are drawn every frame.

use glam::{Mat3, Mat4, Vec2, Vec3};
use schemas::Bounds;
use schemas::lighting::Sun;

use super::{Job, Maps};
use crate::render::cull::{Detail, View};
use crate::render::frame::Camera;
use crate::render::gpu::Gpu;
use crate::render::layouts::Cascade;
use crate::render::quality::Quality;

/// How far outside the scene's bounds bodies and players still cast shadows, in metres.
const HEADROOM: f32 = 3.0;
/// How far from its middle a cascade is used for hard shadows, of 1.
const EDGE: f32 = 0.99;
/// The widest penumbra, as a share of its cascade's radius.
const WIDEST_PENUMBRA: f32 = 0.25;
/// How far away a blocker may be and still widen its penumbra, in metres.
const FARTHEST_BLOCKER: f32 = 40.0;
/// The largest angular radius that widens a penumbra, in radians.
const SOFTEST_SUN: f32 = 1.1;
/// Shadows stay hard unless a blocker this many metres away blurs a texel of the first cascade.
const TYPICAL_BLOCKER: f32 = 4.0;
/// The same on a software GPU, which pays for a penumbra even at the pixels that have none. It
/// leaves Blender's default sun hard.
const TYPICAL_BLOCKER_IN_SOFTWARE: f32 = 2.0;

/// The radius of a sun's penumbra, for each metre to its blocker.
fn penumbra(sun: &Sun) -> f32 {
    sun.spread.clamp(0.0, SOFTEST_SUN).tan()
}

#[derive(Clone)]
pub struct Cascades {
    quality: Quality,
    scene: Bounds,
    pub maps: Maps,
    /// Whether any sun has a penumbra that is wide enough to draw.
    pub is_soft: bool,
}

impl Cascades {
    pub fn new(gpu: &Gpu, quality: Quality, suns: &[Sun], scene: Bounds, may_soften: bool) -> Self {
        let layers = suns.iter().filter(|sun| sun.glow.shadows).count() * quality.cascades.len();
        let maps = Maps::new(gpu, [quality.cascade_side; 2], layers as u32);
        // In a usual view, a cascade is about three times as wide as it is deep.
        let texel = 3.0 * quality.cascades.first().unwrap_or(&0.0) / quality.cascade_side as f32;
        let blocker =
            if gpu.software_fallback { TYPICAL_BLOCKER_IN_SOFTWARE } else { TYPICAL_BLOCKER };
        let is_wide = |sun: &Sun| sun.glow.shadows && penumbra(sun) * blocker > texel;
        let is_soft = may_soften && suns.iter().any(is_wide);
        Self { quality, scene: scene.grown(HEADROOM), maps, is_soft }
    }

    /// Adds a sun's cascades to `jobs`, which so far holds only cascades, nearest first, and
    /// returns how the shader reads them.
    ///
    /// Each is fitted to a sphere, whose size does not change as the view turns, and snapped to
    /// whole texels, so the edges of shadows do not shimmer.
    pub fn fit(
        &self,
        sun: &Sun,
        camera: &Camera,
        half_view: Vec2,
        detail: Detail,
        jobs: &mut Vec<Job>,
    ) -> Vec<Cascade> {
        let toward = Vec3::from(sun.toward);
        let penumbra = if self.is_soft { penumbra(sun) } else { 0.0 };
        let through_scene = self.scene.size().z / toward.z.abs().max(1e-3);
        let mut cascades = Vec::new();
        let (right, up) = toward.any_orthonormal_pair();
        let to_sun = Mat3::from_cols(right, up, toward).transpose();
        let scene = self.scene.transformed(&glam::Affine3A::from_mat3(to_sun));
        let whole = scene.size().truncate().max_element() / 2.0 / 0.94;
        let mut near = 0.0;
        for &far in self.quality.cascades {
            let ahead = ((near + far) / 2.0 * (1.0 + half_view.length_squared())).min(far);
            let radius = Vec2::new(far - ahead, far * half_view.length()).length();
            let (centre, radius) = match radius < whole {
                true => (to_sun * (camera.eye + camera.forward() * ahead), radius),
                false => (scene.centre(), whole),
            };
            let texel = 2.0 * radius / self.quality.cascade_side as f32;
            let corner = ((centre.truncate() / texel).round() * texel).extend(scene.min[2]);
            let scale = Mat4::from_scale(Vec3::new(radius, radius, scene.size().z).recip());
            let to_clip = scale * Mat4::from_translation(-corner) * Mat4::from_mat3(to_sun);
            // Use the camera's level of detail, or a fine surface would shadow its coarse one.
            let view = View {
                to_clip,
                detail: Detail { least: texel / 2.0, ..detail },
                for_shadows: true,
                reach: None,
            };
            jobs.push(Job { view, layer: self.maps.layers[jobs.len()].clone(), tile: None });
            let farthest_blocker = (WIDEST_PENUMBRA * radius / penumbra.max(1e-9))
                .min(through_scene)
                .min(FARTHEST_BLOCKER);
            cascades.push(Cascade {
                to_shadow: to_clip.to_cols_array(),
                texel,
                edge: EDGE - farthest_blocker * penumbra / radius,
                penumbra,
                farthest_blocker,
            });
            if radius == whole {
                break;
            }
            near = far;
        }
        if let Some(last) = cascades.last_mut() {
            last.edge = EDGE;
        }
        cascades
    }
}
