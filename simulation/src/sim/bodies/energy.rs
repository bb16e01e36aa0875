//! Keeps a group from gaining energy by itself. rapier holds a contact's lever arms fixed through a
//! step, so a body that spins fast as it hits something may leave with more than it came with.

use glam::Vec3;

use super::BodyState;
use crate::sim::BodyKind;

/// A group may gain the energy of a fall from this height, in metres, so that rounding slows nothing.
const SLACK: f32 = 0.0002;

/// In joules.
fn kinetic(kind: &BodyKind, body: &BodyState) -> f32 {
    let axes = body.rotation * kind.mass.principal_inertia_local_frame;
    let spin = axes.inverse() * body.spin;
    let turning = spin.dot(spin * kind.mass.principal_inertia());
    (kind.mass.mass() * body.velocity.length_squared() + turning) / 2.0
}

/// Slows `after` alike, if it moves faster than `before` and gravity's work can explain.
pub fn limit(kinds: &[&BodyKind], before: &[BodyState], after: &mut [BodyState], gravity: Vec3) {
    let mut had = 0.0;
    let mut has = 0.0;
    let mut work = 0.0;
    let mut weight = 0.0;
    for ((kind, before), after) in kinds.iter().zip(before).zip(&*after) {
        had += kinetic(kind, before);
        has += kinetic(kind, after);
        let fall = after.centre_of_mass(kind) - before.centre_of_mass(kind);
        work += kind.mass.mass() * gravity.dot(fall);
        weight += kind.mass.mass() * gravity.length();
    }
    let allowed = (had + work).max(0.0) + weight * SLACK;
    if has > allowed {
        let scale = (allowed / has).sqrt();
        for body in after {
            body.velocity *= scale;
            body.spin *= scale;
        }
    }
}
