//! Axis-aligned boxes.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat3A, Vec3};

#[derive(
    rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Pod, Zeroable, Clone, Copy, Debug, PartialEq,
)]
#[repr(C)]
pub struct Bounds {
    pub min: [f32; 3],
    pub max: [f32; 3],
}

impl Bounds {
    /// The empty box. Joining it with any box gives that box.
    pub const EMPTY: Self = Self { min: [f32::MAX; 3], max: [f32::MIN; 3] };

    #[inline]
    pub fn new(min: Vec3, max: Vec3) -> Self {
        Self { min: min.into(), max: max.into() }
    }

    #[inline]
    pub fn around(centre: Vec3, half: Vec3) -> Self {
        Self::new(centre - half, centre + half)
    }

    #[inline]
    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, point| all.join(Self::new(point, point)))
    }

    #[inline]
    pub fn low(self) -> Vec3 {
        self.min.into()
    }

    #[inline]
    pub fn high(self) -> Vec3 {
        self.max.into()
    }

    #[inline]
    pub fn centre(self) -> Vec3 {
        self.low() * 0.5 + self.high() * 0.5
    }

    #[inline]
    pub fn size(self) -> Vec3 {
        self.high() - self.low()
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.low().cmpgt(self.high()).any()
    }

    #[inline]
    pub fn join(self, other: Self) -> Self {
        Self::new(self.low().min(other.low()), self.high().max(other.high()))
    }

    #[inline]
    pub fn grown(self, by: f32) -> Self {
        Self::new(self.low() - by, self.high() + by)
    }

    #[inline]
    pub fn touches(self, other: Self) -> bool {
        self.low().cmple(other.high()).all() && other.low().cmple(self.high()).all()
    }

    #[inline]
    pub fn holds(self, point: Vec3) -> bool {
        self.touches(Self::new(point, point))
    }

    /// The bounding box of this box after the transform.
    #[inline]
    pub fn transformed(self, by: &Affine3A) -> Self {
        let half = by.matrix3.abs().mul_vec3(self.size() * 0.5);
        Self::around(by.transform_point3(self.centre()), half)
    }

    /// Grows to contain `points` under `transform`. `local` is their untransformed bounding box,
    /// which lets the many instances that lie well inside skip the per-point work.
    pub fn include(
        &mut self,
        transform: &Affine3A,
        local: Self,
        points: impl Iterator<Item = Vec3>,
    ) {
        let loose = local.transformed(transform);
        if !(self.holds(loose.low()) && self.holds(loose.high())) {
            *self = self.join(Self::of(points.map(|point| transform.transform_point3(point))));
        }
    }

    /// The same where `local` is the tight box of the points. Unless they are turned, it then
    /// needs none of them.
    #[doc(hidden)]
    pub fn include_tight(
        &mut self,
        transform: &Affine3A,
        local: Self,
        points: impl Iterator<Item = Vec3>,
    ) {
        let axes = transform.matrix3;
        if axes == Mat3A::from_diagonal(axes.diagonal().into()) {
            self.include(transform, local, [local.low(), local.high()].into_iter());
        } else {
            self.include(transform, local, points);
        }
    }

    /// The distance at which a ray enters the box, if that is within `reach`. `inverse` is the
    /// reciprocal of the ray's direction, from [`Bounds::ray_inverse`].
    #[inline]
    pub fn ray_entry(self, origin: Vec3, inverse: Vec3, reach: f32) -> Option<f32> {
        // The tolerance lets a ray that runs along a face of the box still hit it.
        let loose = self.grown(1e-4);
        let a = (loose.low() - origin) * inverse;
        let b = (loose.high() - origin) * inverse;
        let entry = a.min(b).max_element().max(0.0);
        (entry <= a.max(b).min_element().min(reach) * 1.000_001).then_some(entry)
    }

    /// The component-wise reciprocal of `direction`, kept finite so that no product is NaN.
    #[inline]
    pub fn ray_inverse(direction: Vec3) -> Vec3 {
        direction.recip().clamp(Vec3::splat(-1e20), Vec3::splat(1e20))
    }
}
