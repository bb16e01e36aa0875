//! The contact between two bodies that lie face to face.
//!
//! parry keeps four corners of each face before it clips one by the other. Two lids then share only
//! a lopsided patch, another one in each tick, and a stack of cans rocks until it falls. This clips
//! the whole faces first.

use std::f32::consts::TAU;

use glam::Vec3;
use rapier3d::parry::query::TrackedContact;
use rapier3d::parry::shape::PackedFeatureId;
use rapier3d::prelude::{ContactManifold, Pose, Shape};

use crate::sim::hull::Hull;

/// The least cosine between a face's normal and the contact's.
const FLAT: f32 = 0.999;
/// The corners of the polygon that stands for a cylinder's cap.
const CAP_CORNERS: u8 = 16;

/// A convex polygon.
struct Face {
    normal: Vec3,
    corners: Vec<Vec3>,
}

/// The face of a shape at `pose` that looks along `way`, if it has one.
fn face_along(shape: &dyn Shape, pose: &Pose, way: Vec3) -> Option<Face> {
    let local = pose.rotation.inverse() * way;
    let (normal, corners) = if let Some(cuboid) = shape.as_cuboid() {
        let axis = Vec3::AXES[local.abs().max_position()];
        (axis * local.signum(), cuboid.support_face(local).vertices.to_vec())
    } else if let Some(cylinder) = shape.as_cylinder() {
        let normal = Vec3::Y * local.y.signum();
        let corner = |at: u8| {
            let (sin, cos) = libm::sincosf(TAU * f32::from(at) / f32::from(CAP_CORNERS));
            normal * cylinder.half_height + Vec3::new(cos, 0.0, sin) * cylinder.radius
        };
        (normal, (0..CAP_CORNERS).map(corner).collect())
    } else {
        shape.as_shape::<Hull>()?.face_along(local)?
    };
    (normal.dot(local) > FLAT).then(|| Face {
        normal: pose.rotation * normal,
        corners: corners.into_iter().map(|corner| *pose * corner).collect(),
    })
}

/// The part of `polygon` that is over `face` (Sutherland and Hodgman's algorithm).
fn clip(mut polygon: Vec<Vec3>, face: &Face) -> Vec<Vec3> {
    let edges = |corners: &[Vec3]| {
        let next = corners.iter().cycle().skip(1);
        Vec::from_iter(corners.iter().copied().zip(next.copied()))
    };
    let centre = face.corners.iter().sum::<Vec3>() / face.corners.len() as f32;
    for (start, end) in edges(&face.corners) {
        let across = face.normal.cross(end - start);
        let inward = across * across.dot(centre - start).signum();
        for (from, to) in edges(&std::mem::take(&mut polygon)) {
            let [before, after] = [from, to].map(|point| (point - start).dot(inward));
            if before >= 0.0 {
                polygon.push(from);
            }
            if (before >= 0.0) != (after >= 0.0) {
                polygon.push(from.lerp(to, before / (before - after)));
            }
        }
    }
    polygon
}

/// Gives a manifold the corners of the patch that two faces share, if they lie flat on each other.
/// `pose` is that of `second` in the space of `first`.
pub fn widen(pose: &Pose, first: &dyn Shape, second: &dyn Shape, manifold: &mut ContactManifold) {
    let Some(base) = face_along(first, &Pose::IDENTITY, manifold.local_n1) else { return };
    let Some(top) = face_along(second, pose, -manifold.local_n1) else { return };
    let patch = clip(top.corners, &base);
    if patch.len() < 3 {
        return;
    }
    manifold.local_n1 = base.normal;
    manifold.local_n2 = pose.rotation.inverse() * -base.normal;
    manifold.points.clear();
    for corner in patch {
        let gap = (corner - base.corners[0]).dot(base.normal);
        let on_first = corner - base.normal * gap;
        let on_second = pose.inverse_transform_point(corner);
        let unknown = PackedFeatureId::UNKNOWN;
        manifold.points.push(TrackedContact::new(on_first, on_second, unknown, unknown, gap));
    }
}
