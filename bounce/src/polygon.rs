//! Convex polygons, and cutting them by planes.

use arrayvec::ArrayVec;
use glam::{Vec3, Vec4};

/// A further corner is left out, which leaves the polygon convex.
const MOST_CORNERS: usize = 12;

/// The planes around the unit cube, with their fronts inward.
pub const UNIT_CUBE: [Vec4; 6] = [
    Vec4::new(1.0, 0.0, 0.0, 0.0),
    Vec4::new(-1.0, 0.0, 0.0, 1.0),
    Vec4::new(0.0, 1.0, 0.0, 0.0),
    Vec4::new(0.0, -1.0, 0.0, 1.0),
    Vec4::new(0.0, 0.0, 1.0, 0.0),
    Vec4::new(0.0, 0.0, -1.0, 1.0),
];

/// How far a point lies in front of a plane.
#[inline]
pub fn height(plane: Vec4, point: Vec3) -> f32 {
    plane.truncate().dot(point) + plane.w
}

#[inline]
pub fn plane_through(point: Vec3, normal: Vec3) -> Vec4 {
    normal.extend(-normal.dot(point))
}

#[derive(Clone, Default)]
pub struct Polygon(pub ArrayVec<Vec3, MOST_CORNERS>);

impl Polygon {
    pub fn new(corners: impl IntoIterator<Item = Vec3>) -> Self {
        Self(corners.into_iter().collect())
    }

    /// A square in the plane that covers all of the unit cube's section.
    pub fn across_unit_cube(plane: Vec4) -> Self {
        let normal = plane.truncate();
        let middle = Vec3::splat(0.5) - normal * height(plane, Vec3::splat(0.5));
        let (across, up) = normal.any_orthonormal_pair();
        Self::new([across + up, up - across, -across - up, across - up].map(|way| middle + way))
    }

    pub fn is_empty(&self) -> bool {
        self.0.len() < 3
    }

    /// Keeps the part in front of a plane.
    pub fn clip(&mut self, plane: Vec4) {
        if self.0.iter().all(|corner| height(plane, *corner) >= 0.0) {
            return;
        }
        let mut kept = ArrayVec::new();
        let mut last = self.0[self.0.len() - 1];
        for &corner in &self.0 {
            let [before, now] = [last, corner].map(|point| height(plane, point));
            if (before < 0.0) != (now < 0.0) {
                kept.try_push(last + (corner - last) * (before / (before - now))).ok();
            }
            if now >= 0.0 {
                kept.try_push(corner).ok();
            }
            last = corner;
        }
        self.0 = kept;
    }

    pub fn clipped(mut self, planes: impl IntoIterator<Item = Vec4>) -> Self {
        planes.into_iter().for_each(|plane| self.clip(plane));
        self
    }

    /// The least and the greatest height of a corner.
    pub fn heights(&self, plane: Vec4) -> [f32; 2] {
        let heights = self.0.iter().map(|corner| height(plane, *corner));
        heights.fold([f32::MAX, f32::MIN], |[low, high], it| [low.min(it), high.max(it)])
    }

    /// Each triangle of its fan, with its area.
    pub fn triangles(&self) -> impl Iterator<Item = ([Vec3; 3], f32)> {
        self.0.windows(2).skip(1).map(|pair| {
            let [a, b, c] = [self.0[0], pair[0], pair[1]];
            ([a, b, c], (b - a).cross(c - a).length() / 2.0)
        })
    }

    pub fn centroid_and_area(&self) -> (Vec3, f32) {
        let (sum, total) =
            self.triangles().fold((Vec3::ZERO, 0.0), |(sum, total), ([a, b, c], area)| {
                (sum + (a + b + c) * area, total + area)
            });
        (sum / (3.0 * total).max(f32::MIN_POSITIVE), total)
    }
}
