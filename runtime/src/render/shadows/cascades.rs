//! The suns' cascaded shadow maps. Those that follow the view are drawn every frame. In a level that
//! is too large for them, distant ones cover the rest: one of the whole level, which is drawn once, and
//! in a vast level one around the eye, which is kept while the eye stays near.

use glam::{Mat3, Mat4, Vec2, Vec3};
use schemas::Bounds;
use schemas::lighting::Sun;

use super::{Job, Maps};
use crate::render::cull::{Detail, View};
use crate::render::frame::Camera;
use crate::render::gpu::Gpu;
use crate::render::layouts::{Cascade, MAX_CASCADES};
use crate::render::quality::Quality;
use crate::render::receivers::{Receivers, Seen};

/// How far outside the scene's bounds bodies and players still cast shadows, in metres.
const HEADROOM: f32 = 3.0;
/// How far from its middle a cascade is used for hard shadows, of 1.
const EDGE: f32 = 0.99;
/// How far from a point its shadow is read, by the filter and the bias, in texels or in pixels.
const FILTER_REACH: f32 = 8.0;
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
/// How much further the first distant cascade reaches than the last that follows the view.
const DISTANT_REACH: f32 = 4.0;
/// How far the eye moves before that one is drawn again, as a multiple of that last reach.
const DISTANT_STRIDE: f32 = 1.5;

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
    /// The radius of each distant cascade. The last is infinite, and so covers the level.
    distant: Vec<f32>,
    /// For each sun that casts shadows, where the eye was when a distant cascade was last due.
    drawn_from: Vec<Option<Vec3>>,
}

/// The level as one sun sees it, with Z toward the sun.
struct SunSpace {
    from_world: Mat3,
    scene: Bounds,
    /// The radius of a cascade that covers the level.
    whole: f32,
    /// The radius of a penumbra for each metre to its blocker.
    penumbra: f32,
    /// How far a ray goes through the level's height, in metres.
    through_scene: f32,
}

fn distant_radii(quality: Quality, scene: Bounds) -> Vec<f32> {
    // A quality with one cascade cannot afford more.
    let [_, .., reach] = *quality.cascades else { return Vec::new() };
    match scene.size().length() / reach {
        reaches if reaches > 4.0 * DISTANT_REACH => vec![DISTANT_REACH * reach, f32::INFINITY],
        reaches if reaches > 1.0 => vec![f32::INFINITY],
        _ => Vec::new(),
    }
}

impl Cascades {
    /// Version 1 had neither soft shadows nor distant ones.
    pub fn new(
        gpu: &Gpu,
        quality: Quality,
        suns: &[Sun],
        scene: Bounds,
        is_version_1: bool,
    ) -> Self {
        let mut distant = if is_version_1 { Vec::new() } else { distant_radii(quality, scene) };
        distant.truncate(MAX_CASCADES.saturating_sub(quality.cascades.len()));
        let casting = suns.iter().filter(|sun| sun.glow.shadows).count();
        let layers = casting * (quality.cascades.len() + distant.len());
        let maps = Maps::new(gpu, [quality.cascade_side; 2], layers as u32);
        // In a usual view, a cascade is about three times as wide as it is deep.
        let texel = 3.0 * quality.cascades.first().unwrap_or(&0.0) / quality.cascade_side as f32;
        let blocker =
            if gpu.software_fallback { TYPICAL_BLOCKER_IN_SOFTWARE } else { TYPICAL_BLOCKER };
        let is_wide = |sun: &Sun| sun.glow.shadows && penumbra(sun) * blocker > texel;
        let is_soft = !is_version_1 && suns.iter().any(is_wide);
        let drawn_from = vec![None; casting];
        Self { quality, scene: scene.grown(HEADROOM), maps, is_soft, distant, drawn_from }
    }

    /// Has the distant cascades drawn again, since a sun has turned.
    pub fn forget(&mut self) {
        self.drawn_from.fill(None);
    }

    /// The layer of a sun's first cascade. Suns that cast shadows are numbered from 0.
    pub fn first_layer(&self, number: usize) -> usize {
        number * (self.quality.cascades.len() + self.distant.len())
    }

    /// Returns how the shader reads a sun's cascades, nearest first, and adds those that must be
    /// drawn to `jobs`. The camera sees nothing that is more than `farthest` ahead.
    pub fn fit(
        &mut self,
        (number, sun): (usize, &Sun),
        camera: &Camera,
        half_view: Vec2,
        (detail, farthest): (Detail, Option<f32>),
        jobs: &mut Vec<Job>,
    ) -> Vec<Cascade> {
        let space = self.space_of(sun);
        let mut spheres = Vec::new();
        let mut near = 0.0;
        for &far in self.quality.cascades {
            let ahead = ((near + far) / 2.0 * (1.0 + half_view.length_squared())).min(far);
            let radius = Vec2::new(far - ahead, far * half_view.length()).length();
            spheres.push((camera.eye + camera.forward() * ahead, radius));
            near = far;
        }
        let is_near = |from: &Vec3| from.distance(camera.eye) < DISTANT_STRIDE * near;
        let has_whole = self.drawn_from[number].is_some();
        let kept_from = self.drawn_from[number].filter(is_near);
        let distant_centre = kept_from.unwrap_or(camera.eye);
        spheres.extend(self.distant.iter().map(|radius| (distant_centre, *radius)));

        let seen = self.seen(camera, half_view, farthest);
        let mut finer = None;
        let mut cascades = Vec::new();
        for (at, (centre, radius)) in spheres.into_iter().enumerate() {
            let cascade = self.around(&space, centre, radius);
            let is_distant = at >= self.quality.cascades.len();
            if is_distant {
                self.drawn_from[number] = Some(distant_centre);
            }
            let is_whole = radius >= space.whole;
            let is_kept = is_distant && if is_whole { has_whole } else { kept_from.is_some() };
            if !is_kept {
                // Use the camera's level of detail, or a fine surface would shadow its coarse one.
                // A map that is kept goes by its texels alone, which are about as large.
                let per_metre = if is_distant { 0.0 } else { detail.per_metre };
                let blur = cascade.farthest_blocker * cascade.penumbra;
                let filter = FILTER_REACH * cascade.texel.max(radius * detail.per_metre);
                let [right, up, toward] = [0, 1, 2].map(|row| space.from_world.row(row));
                let receivers = Receivers::new(&seen, toward, [right, up], blur + filter, finer);
                let view = View {
                    receivers: Some(receivers).filter(|_| !is_distant),
                    to_clip: Mat4::from_cols_array(&cascade.to_shadow),
                    detail: Detail { least: cascade.texel / 2.0, per_metre, ..detail },
                    for_shadows: true,
                    reach: None,
                };
                let layer = self.maps.layers[self.first_layer(number) + at].clone();
                jobs.push(Job { view, layer, tile: None });
            }
            let radius_drawn = cascade.texel * self.quality.cascade_side as f32 / 2.0;
            let middle = -Vec2::from_slice(&cascade.to_shadow[12..]) * radius_drawn;
            finer = Some((middle, radius_drawn * cascade.edge));
            cascades.push(cascade);
            if is_whole {
                break;
            }
        }
        if let Some(last) = cascades.last_mut() {
            last.edge = EDGE;
        }
        cascades
    }

    fn seen(&self, camera: &Camera, half_view: Vec2, farthest: Option<f32>) -> Seen {
        // Bodies and players may stray outside the level.
        let beyond = 2.0 * self.scene.size().length() + camera.eye.distance(self.scene.centre());
        let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|(x, y)| {
            let way = camera.rotation * (half_view * Vec2::new(x, y)).extend(-1.0);
            camera.eye + way * farthest.unwrap_or(beyond).min(beyond)
        });
        Seen::new(camera.eye, corners, [self.scene.min[2], self.scene.max[2]])
    }

    fn space_of(&self, sun: &Sun) -> SunSpace {
        let toward = Vec3::from(sun.toward);
        let (right, up) = toward.any_orthonormal_pair();
        let from_world = Mat3::from_cols(right, up, toward).transpose();
        let scene = self.scene.transformed(&glam::Affine3A::from_mat3(from_world));
        SunSpace {
            from_world,
            scene,
            whole: scene.size().truncate().max_element() / 2.0 / 0.94,
            penumbra: if self.is_soft { penumbra(sun) } else { 0.0 },
            through_scene: self.scene.size().z / toward.z.abs().max(1e-3),
        }
    }

    /// A cascade around a sphere, whose size does not change as the view turns. It is snapped to
    /// whole texels, so the edges of shadows do not shimmer.
    fn around(&self, space: &SunSpace, centre: Vec3, radius: f32) -> Cascade {
        let &SunSpace { from_world, scene, whole, penumbra, through_scene } = space;
        let (centre, radius) = match radius < whole {
            true => (from_world * centre, radius),
            false => (scene.centre(), whole),
        };
        let texel = 2.0 * radius / self.quality.cascade_side as f32;
        let corner = ((centre.truncate() / texel).round() * texel).extend(scene.min[2]);
        let scale = Mat4::from_scale(Vec3::new(radius, radius, scene.size().z).recip());
        let to_clip = scale * Mat4::from_translation(-corner) * Mat4::from_mat3(from_world);
        let farthest_blocker = (WIDEST_PENUMBRA * radius / penumbra.max(1e-9))
            .min(through_scene)
            .min(FARTHEST_BLOCKER);
        Cascade {
            to_shadow: to_clip.to_cols_array(),
            texel,
            edge: EDGE - farthest_blocker * penumbra / radius,
            penumbra,
            farthest_blocker,
        }
    }
}
