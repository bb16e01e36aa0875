//! Four planes, against all of which a box is tested at once.

use glam::{Mat4, Vec4};
use schemas::Bounds;

/// Each is positive inside. They are stored transposed, a plane in each lane.
#[derive(Clone, Copy)]
pub struct Planes {
    signed: Mat4,
    unsigned: Mat4,
}

impl Planes {
    /// It takes up to four.
    pub fn new(planes: &[Vec4]) -> Self {
        let [a, b, c, d] = std::array::from_fn(|at| planes.get(at).copied().unwrap_or(Vec4::W));
        let signed = Mat4::from_cols(a, b, c, d).transpose();
        Self { signed, unsigned: signed.abs() }
    }

    /// Whether part of the box is inside each.
    #[inline(always)]
    pub fn intersect(&self, bounds: Bounds) -> bool {
        let (centre, spread) = self.depths(bounds);
        (centre + spread).cmpge(Vec4::ZERO).all()
    }

    #[inline(always)]
    pub fn contain(&self, bounds: Bounds) -> bool {
        let (centre, spread) = self.depths(bounds);
        centre.cmpge(spread).all()
    }

    /// The box centre's signed distance inside each plane, and the box's extent along each normal.
    #[inline(always)]
    fn depths(&self, bounds: Bounds) -> (Vec4, Vec4) {
        let centre = self.signed * bounds.centre().extend(1.0);
        (centre, self.unsigned * (bounds.size() * 0.5).extend(0.0))
    }
}
