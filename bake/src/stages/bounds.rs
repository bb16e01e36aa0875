//! The tight box around many placed meshes.

use glam::{Affine3A, Vec3};
use schemas::Bounds;

/// Grows `all` to hold `points` under `transform`. `local` is their own box, which spares a look
/// at each point of the many instances that stand well inside.
pub fn include(
    all: &mut Bounds,
    transform: &Affine3A,
    local: Bounds,
    points: impl Iterator<Item = Vec3>,
) {
    let loose = local.transformed(transform);
    if !(all.holds(loose.low()) && all.holds(loose.high())) {
        *all = all.join(Bounds::of(points.map(|point| transform.transform_point3(point))));
    }
}
