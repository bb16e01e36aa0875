//! Occlusion culling: in each frame the large opaque triangles near the eye are drawn on the CPU, and
//! whatever lies wholly behind them is left out. It needs no bake, and a door that shuts hides at once.

mod buffer;
mod occluders;
#[cfg(test)]
mod tests;

use buffer::DepthBuffer;
use glam::{Affine3A, Mat3, Mat4, Vec2, Vec3};
pub use occluders::{Patch, patches};
use schemas::Bounds;

/// The fewest and the most rows. With fewer, a tile would be too much of the view. In a taller picture,
/// a slit that is narrower than a row may hide.
const ROWS: (f32, f32) = (720.0, 1200.0);
/// Drawing stops after this many tiles for each that there is, or after this many triangles.
const MOST_OVERDRAW: f32 = 10.0;
const MOST_TRIANGLES: usize = 4000;
/// A patch is not drawn if the area that it shows, over its distance squared, is less.
const LEAST_SOLID_ANGLE: f32 = 0.02;

/// A patch as it stands in the world.
pub struct Occluder<'a> {
    pub patch: &'a Patch,
    pub transform: &'a Affine3A,
    /// Whether only the fronts of its triangles are drawn.
    pub is_one_sided: bool,
}

#[derive(Default)]
pub struct Occlusion {
    buffer: DepthBuffer,
    /// From the world to a pixel times its distance ahead, and that distance. It leaves the eye's
    /// place out, which keeps the numbers small.
    to_screen: Mat3,
    eye: Vec3,
    near: f32,
}

impl Occlusion {
    /// Draws the occluders of a camera, the nearest first.
    pub fn draw<'a>(
        &mut self,
        (to_clip, eye, near): (Mat4, Vec3, f32),
        size: Vec2,
        occluders: impl Iterator<Item = Occluder<'a>>,
    ) {
        let mut chosen = Vec::new();
        for occluder in occluders {
            let bounds = occluder.patch.bounds.transformed(occluder.transform);
            let nearest = eye.clamp(bounds.low(), bounds.high().max(bounds.low())) - eye;
            let distance = nearest.length_squared();
            let area =
                occluder.patch.area_along(nearest.normalize_or_zero().into(), occluder.transform);
            if area >= LEAST_SOLID_ANGLE * distance {
                chosen.push((distance, bounds, occluder));
            }
        }
        self.buffer.work = 0;
        if chosen.is_empty() {
            return;
        }
        chosen.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));

        let size =
            self.buffer.clear((size / size.y).min(Vec2::splat(4.0)) * size.y.clamp(ROWS.0, ROWS.1));
        let [x, y, ahead] = [0, 1, 3].map(|row| to_clip.row(row).truncate());
        let rows = Mat3::from_cols((x + ahead) * size.x / 2.0, (y + ahead) * size.y / 2.0, ahead);
        (self.to_screen, self.eye, self.near) = (rows.transpose(), eye, near);
        let most_work = (MOST_OVERDRAW * size.element_product() / 256.0) as usize + 4000;
        let mut triangles = 0;
        for (distance, bounds, Occluder { patch, transform, is_one_sided }) in chosen {
            if self.buffer.work > most_work || triangles > MOST_TRIANGLES {
                break;
            } else if self.buffer.hides(&self.corners(bounds), near) {
                continue;
            }
            let turn = self.to_screen * Mat3::from(transform.matrix3);
            let origin = self.to_screen * (Vec3::from(transform.translation) - eye);
            // A front that faces the eye spans a negative volume with it, unless it is mirrored.
            let front =
                -self.to_screen.determinant().signum() * transform.matrix3.determinant().signum();
            let side = if is_one_sided || patch.is_closed && distance > 0.0 { front } else { 0.0 };
            for [a, b, c] in &patch.triangles {
                let corners = [turn * *a + origin, turn * *b + origin, turn * *c + origin];
                self.buffer.draw(corners, near, side);
            }
            triangles += patch.triangles.len();
        }
    }

    /// Whether it has anything to hide things behind.
    pub fn is_drawn(&self) -> bool {
        self.buffer.work > 0
    }

    #[inline]
    pub fn hides(&self, bounds: Bounds) -> bool {
        // Of most things that can be seen the centre can, which is quick to tell.
        self.is_drawn()
            && !self.buffer.shows(self.to_screen * (bounds.centre() - self.eye))
            && self.buffer.hides(&self.corners(bounds), self.near)
    }

    /// How far ahead anything can be seen, where walls close the whole view.
    pub fn farthest(&self) -> Option<f32> {
        self.is_drawn().then(|| self.buffer.farthest())?
    }

    #[inline]
    fn corners(&self, bounds: Bounds) -> [Vec3; 8] {
        let Mat3 { x_axis, y_axis, z_axis } = self.to_screen;
        let size = bounds.size();
        let (x, y, z) = (x_axis * size.x, y_axis * size.y, z_axis * size.z);
        let low = self.to_screen * (bounds.low() - self.eye);
        let high = low + z;
        [low, low + x, low + y, low + x + y, high, high + x, high + y, high + x + y]
    }
}
