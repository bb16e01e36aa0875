//! Shadow maps: cascades for each sun, drawn every frame, and cubes for the nearest lamps, kept
//! until something moves in them.

use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};
use schemas::Bounds;
use schemas::lighting::{Lamp, Lighting};

use super::art::Placed;
use super::cull::{Detail, View};
use super::frame::Camera;
use super::gpu::{self, Gpu};
use super::layouts::{DEPTH_FORMAT, LAMP_MARGIN, LAMP_NEAR};
use super::quality::Quality;

/// The most cubes that are redrawn in one frame because something moved in them.
const REFRESHES: usize = 2;
/// How far outside the scene's bounds bodies and players still cast shadows, in metres.
const HEADROOM: f32 = 3.0;

#[derive(Clone)]
pub struct Maps {
    pub all: wgpu::TextureView,
    layers: Vec<wgpu::TextureView>,
}

#[derive(Clone, Copy, PartialEq)]
struct Slot {
    lamp: usize,
    /// A hash of the moving instances that were in range when the cube was drawn.
    contents: u64,
    /// The frame in which it was drawn.
    drawn: u64,
}

#[derive(Clone)]
pub struct Shadows {
    quality: Quality,
    scene: Bounds,
    pub suns: Maps,
    pub lamps: Maps,
    slots: Vec<Option<Slot>>,
    frame: u64,
}

/// A view to draw, and the layer that it goes to.
pub type Job = (View, wgpu::TextureView);

impl Maps {
    fn new(gpu: &Gpu, side: u32, layers: usize) -> Self {
        let size = if layers == 0 { [1; 3] } else { [side, side, layers as u32] };
        let mut descriptor = gpu::texture(DEPTH_FORMAT, size);
        descriptor.usage |= wgpu::TextureUsages::RENDER_ATTACHMENT;
        let texture = gpu.device.create_texture(&descriptor);
        let view = |dimension, base_array_layer, array_layer_count| {
            texture.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(dimension),
                base_array_layer,
                array_layer_count,
                ..Default::default()
            })
        };
        let layers = (0..layers as u32)
            .map(|layer| view(wgpu::TextureViewDimension::D2, layer, Some(1)))
            .collect();
        Self { all: view(wgpu::TextureViewDimension::D2Array, 0, None), layers }
    }
}

impl Shadows {
    pub fn new(gpu: &Gpu, quality: Quality, lighting: &Lighting, scene: Bounds) -> Self {
        let suns = lighting.suns.iter().filter(|sun| sun.glow.shadows).count();
        let lamps = lighting
            .lamps
            .iter()
            .filter(|lamp| lamp.glow.shadows)
            .count()
            .min(quality.shadowed_lamps);
        Self {
            quality,
            scene: scene.grown(HEADROOM),
            suns: Maps::new(gpu, quality.cascade_side, suns * quality.cascades.len()),
            lamps: Maps::new(gpu, quality.cube_side, lamps * 6),
            slots: vec![None; lamps],
            frame: 0,
        }
    }

    /// Adds a sun's cascades to `jobs`, which so far holds only cascades, nearest first.
    ///
    /// Each is fitted to a sphere, whose size does not change as the view turns, and snapped to
    /// whole texels, so the edges of shadows do not shimmer.
    pub fn cascades(
        &self,
        toward: Vec3,
        camera: &Camera,
        half_view: Vec2,
        detail: Detail,
        jobs: &mut Vec<Job>,
    ) {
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
            jobs.push((view, self.suns.layers[jobs.len()].clone()));
            if radius == whole {
                break;
            }
            near = far;
        }
    }

    /// Assigns a cube to each of the `wanted` lamps, nearest first, until cubes run out, and adds
    /// those that need drawing to `jobs`.
    pub fn cubes<'a>(
        &mut self,
        lamps: &[Lamp],
        wanted: &[usize],
        moving: impl Iterator<Item = &'a Placed> + Clone,
        jobs: &mut Vec<Job>,
    ) {
        self.frame += 1;
        let wanted = &wanted[..wanted.len().min(self.slots.len())];
        let reach = |lamp: usize| {
            Bounds::around(lamps[lamp].position.into(), Vec3::splat(lamps[lamp].reach))
        };
        let mut stale = Vec::new();
        for &lamp in wanted {
            let contents = contents(moving.clone(), reach(lamp));
            let spare = || {
                self.slots
                    .iter()
                    .position(|slot| slot.is_none_or(|slot| !wanted.contains(&slot.lamp)))
            };
            let Some(at) = self.slot_of(lamp).or_else(spare) else { continue };
            let slot = self.slots[at].filter(|slot| slot.lamp == lamp).unwrap_or(Slot {
                lamp,
                contents,
                drawn: 0,
            });
            self.slots[at] = Some(slot);
            if slot.drawn == 0 || slot.contents != contents {
                stale.push((slot.drawn, at, Slot { lamp, contents, drawn: self.frame }));
            }
        }
        stale.sort_by_key(|(drawn, ..)| *drawn);
        let new = stale.iter().filter(|(drawn, ..)| *drawn == 0).count();
        for (_, at, slot) in stale.into_iter().take(new.max(REFRESHES)) {
            self.slots[at] = Some(slot);
            let eye = Vec3::from(lamps[slot.lamp].position);
            let detail = Detail { eye, per_metre: 0.5 / self.quality.cube_side as f32, least: 0.0 };
            for (face, layer) in self.lamps.layers[6 * at..][..6].iter().enumerate() {
                let view = View {
                    to_clip: cube_face(face, eye),
                    detail,
                    for_shadows: true,
                    reach: Some(reach(slot.lamp)),
                };
                jobs.push((view, layer.clone()));
            }
        }
    }

    pub fn slot_of(&self, lamp: usize) -> Option<usize> {
        self.slots.iter().position(|slot| slot.is_some_and(|slot| slot.lamp == lamp))
    }
}

/// A cube face's clip matrix. The faces are +X, -X, +Y, -Y, +Z and -Z, each with the next two axes
/// across and up.
fn cube_face(face: usize, eye: Vec3) -> Mat4 {
    let sign = if face.is_multiple_of(2) { 1.0 } else { -1.0 };
    let axis = |at: usize| Vec4::AXES[(face / 2 + at) % 3];
    let rows = Mat4::from_cols(
        -sign * axis(1) / LAMP_MARGIN,
        axis(2) / LAMP_MARGIN,
        Vec4::W * LAMP_NEAR,
        sign * axis(0),
    );
    rows.transpose() * Mat4::from_translation(-eye)
}

fn contents<'a>(moving: impl Iterator<Item = &'a Placed>, reach: Bounds) -> u64 {
    let inside = moving.filter(|placed| placed.bounds.touches(reach));
    let words = inside.flat_map(|placed| placed.transform.to_cols_array());
    words.fold(0, |sum: u64, word| sum.wrapping_mul(31).wrapping_add(word.to_bits().into()))
}

#[cfg(test)]
mod tests {
    use schemas::lighting::Glow;

    use super::*;

    #[test]
    fn a_lamps_shadows_are_drawn_again_only_when_something_moves_within_its_reach() {
        let lamp = |x| Lamp {
            glow: Glow { colour: [1.0; 3], diffuse: 1.0, specular: 1.0, shadows: true },
            position: [x, 0.0, 0.0],
            radius: 0.0,
            soft: false,
            reach: 5.0,
            direction: [0.0, 0.0, -1.0],
            cone: [-2.0; 2],
        };
        let lighting = Lighting { lamps: [0.0, 20.0, 40.0].map(lamp).into(), ..Default::default() };
        let gpu = Gpu::headless().unwrap();
        let mut shadows = Shadows::new(&gpu, Quality::LOW, &lighting, Bounds::EMPTY);
        let mut faces = |wanted: &[usize], x: f32| {
            let thing = Placed {
                transform: glam::Affine3A::from_translation(Vec3::X * x),
                bounds: Bounds::around(Vec3::X * x, Vec3::ONE),
                scale: 1.0,
                mirrored: false,
            };
            let mut jobs = Vec::new();
            shadows.cubes(&lighting.lamps, wanted, [&thing].into_iter(), &mut jobs);
            jobs.len()
        };
        assert_eq!(faces(&[0, 1, 2], 1.0), 12, "this quality keeps two cubes");
        assert_eq!(faces(&[0, 1, 2], 1.0), 0);
        assert_eq!(faces(&[0, 1, 2], 2.0), 6, "it moved by the first lamp");
        assert_eq!(faces(&[0, 1, 2], 10.0), 6, "it left");
        assert_eq!(faces(&[0, 1, 2], 11.0), 0, "it moves between the lamps");
        assert_eq!(faces(&[2, 1, 0], 11.0), 6, "the third lamp takes the first one's cube");
    }
}
