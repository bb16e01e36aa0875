//! The last defence against tunnelling: a body's centre never crosses a triangle.

use glam::Vec3;
use schemas::collision::Triangle;

use super::edges;
use super::groups::SLACK;
use super::nearby::Nearby;
use super::outcome::{Outcome, SceneryPush};
use super::solve::Slice;
use crate::sim::{BodyKind, DT};

/// Keeps the island's body `member`, whose centre was at `from`, within the space whose scenery it knew of,
/// and on its own side of all of that.
pub fn contain(
    member: usize,
    kind: &BodyKind,
    from: Vec3,
    slice: &Slice,
    nearby: &Nearby,
    outcome: &mut Outcome,
) {
    let body = &mut outcome.bodies[member];
    let solved = body.core(kind);
    let mut to = from.move_towards(solved, SLACK + slice.travel);
    let overrunning = |to: Vec3| {
        nearby.triangles.iter().enumerate().filter_map(move |(at, triangle)| {
            let motion = nearby.motion_of(at)?;
            Some((motion, crossing(triangle, from, motion.step.inverse().transform_point3(to))?))
        })
    };

    if let Some((motion, normal)) = overrunning(to).next() {
        to = motion.step.transform_point3(from);
        let closing = body.velocity - (to - from) / (slice.length * DT);
        body.velocity -= normal * closing.dot(normal).min(0.0);
        outcome.is_squeezed = true;
        outcome.pushes.push(SceneryPush { mover: Some(motion.mover), way: normal });
    }

    let under_plane = nearby.plane.filter(|(point, normal)| (to - *point).dot(*normal) <= 0.0);
    let fixed =
        nearby.triangles.iter().enumerate().filter(|(at, _)| nearby.motion_of(*at).is_none());
    let crossed = fixed.filter_map(|(_, triangle)| crossing(triangle, from, to));
    for normal in Vec::from_iter(crossed.chain(under_plane.map(|(_, normal)| normal))) {
        to = from;
        body.velocity -= normal * body.velocity.dot(normal).min(0.0);
        outcome.is_squeezed = true;
        outcome.pushes.push(SceneryPush { mover: None, way: normal });
    }

    // There is no room on both the right sides, so the mover must stop.
    outcome.overrunning_movers.extend(overrunning(to).map(|(motion, _)| motion.mover));
    body.position += to - solved;
}

/// If the path from `from` to `to` crosses the triangle, its normal on the side of `from`.
fn crossing(triangle: &Triangle, from: Vec3, to: Vec3) -> Option<Vec3> {
    let [a, b, c] = triangle.corners;
    let normal = (b - a).cross(c - a);
    let before = (from - a).dot(normal);
    let after = (to - a).dot(normal);
    let crosses = before != 0.0
        && before.signum() * after <= 0.0
        && edges::is_on(triangle, from.lerp(to, before / (before - after)));
    crosses.then(|| triangle.normal() * before.signum())
}
