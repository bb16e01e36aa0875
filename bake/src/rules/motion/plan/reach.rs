//! Bounds all that something passes through as it moves.

use glam::{Affine3A, Mat3A, Quat, Vec3};
use schemas::Bounds;
use schemas::motion::Sampled;

use super::{Anchor, Plan};

impl Plan<'_> {
    /// A box round all that `bounds` on an anchor ever passes through. `None` if the game decides that.
    pub fn reach(&self, anchor: Anchor, mut bounds: Bounds) -> Option<Bounds> {
        let by_mover = |anchor: Anchor, bounds: Bounds| match anchor {
            Anchor::Fixed => Some(bounds),
            Anchor::Mover(at) => {
                let mover = &self.wiring.logic.movers[at];
                let [from, to] = mover.positions.map(Vec3::from);
                let own = Bounds::new(bounds.low() - from, bounds.high() - from);
                let own =
                    if mover.rotations[0] == mover.rotations[1] { own } else { turned(own, 1.0) };
                Some(Bounds::new(own.low() + from.min(to), own.high() + from.max(to)))
            }
            _ => None,
        };
        for node in self.chain(anchor) {
            bounds = by_mover(node.follows, swept(&self.tracks[node.tracks], bounds))?;
            bounds = bounds.transformed(&node.offset);
        }
        by_mover(self.root(anchor), bounds)
    }
}

/// A box round `bounds`, however it is turned about the origin and scaled by up to `scale`.
fn turned(bounds: Bounds, scale: f32) -> Bounds {
    let radius = bounds.low().abs().max(bounds.high().abs()).length();
    Bounds::around(Vec3::ZERO, Vec3::splat(radius * scale))
}

/// A box round `bounds`, wherever a node's tracks take it.
fn swept(tracks: &[Sampled], bounds: Bounds) -> Bounds {
    let [x, y, z, rotation, stretch, _] = tracks else { return bounds };
    let stretched = stretch.rows.as_chunks::<6>().0.iter().fold(Bounds::EMPTY, |all, row| {
        let [x, y, z, xy, xz, yz] = *row;
        let matrix3 = Mat3A::from_cols_array(&[x, 0.0, 0.0, xy, y, 0.0, xz, yz, z]);
        all.join(bounds.transformed(&Affine3A { matrix3, ..Affine3A::IDENTITY }))
    });
    let rotations = rotation.rows.as_chunks::<4>().0.iter().map(|row| Quat::from_array(*row));
    let mut all = Bounds::EMPTY;
    let mut widest_step = 0.0f32;
    let mut last: Option<Quat> = None;
    for rotation in rotations {
        all = all.join(stretched.transformed(&Affine3A::from_quat(rotation)));
        widest_step = widest_step.max(last.map_or(0.0, |last| (rotation - last).length()));
        last = Some(rotation);
    }
    // Between two frames, a point strays from both by less than this share of its distance.
    let all = all.grown(turned(stretched, widest_step).high().x);
    let [low, high] = [f32::min, f32::max].map(|pick| {
        Vec3::from_array(
            [x, y, z].map(|track| track.rows.iter().copied().reduce(pick).unwrap_or(0.0)),
        )
    });
    // Samples are rounded to 16 bits of their range.
    Bounds::new(all.low() + low, all.high() + high).grown(1e-3 * all.size().max_element())
}
