//! Filters out ghost collisions with the map's internal edges.
//!
//! rapier tests each triangle by itself, so it finds a bump at every edge, even between coplanar
//! triangles. Such a contact is dropped, and the neighbouring triangle supports the body.

use glam::Vec3;
use rapier3d::parry::query::PointQuery;
use schemas::Bounds;
use schemas::collision::Triangle;

/// The cosine above which a contact's normal counts as the face's: about a third of a degree.
const SAME_NORMAL: f32 = 0.99998;
/// The same for shapes that touch or overlap: about three degrees.
const NEARLY_NORMAL: f32 = 0.9986;
/// Past this depth a contact is turned to its face and not dropped, in metres. Every triangle round
/// an edge may take another to be the one that holds the body.
const SUNK: f32 = 0.003;
/// The tolerance within which two points or depths are the same, in metres.
pub const CLOSE: f32 = 0.0005;
/// The tolerance within which a contact lies on an edge or another triangle, in metres.
const TOUCHING: f32 = 0.008;
/// The tolerance within which a vertex lies in a plane, in metres.
const FLAT: f32 = 1e-4;
/// The cosine below which two normals count as at right angles.
const ACROSS: f32 = 0.1;
/// The sine below which a direction counts as parallel to a plane.
const ALONG: f32 = 0.002;

/// A point and a normal, facing `bodies`, of a plane that can replace `triangles`: they are
/// coplanar, and no sweep reaches a boundary or a crease. One plane is cheaper and more stable.
pub fn one_plane(
    triangles: &[Triangle],
    sweeps: &[Bounds],
    bodies: &[Vec3],
) -> Option<(Vec3, Vec3)> {
    let first = triangles.first()?;
    let body = *bodies.first()?;
    let origin = first.corners[0];
    let normal = first.normal() * first.normal().dot(body - first.corners[0]).signum();
    let height = |point: Vec3| (point - origin).dot(normal);
    let carries_on = |triangle: &Triangle, side: usize| {
        let [from, to, own] = [0, 1, 2].map(|at| triangle.corners[(side + at) % 3]);
        let across = |point: Vec3| (to - from).cross(point - from).dot(normal);
        let flat = triangle.wings[side]
            .is_some_and(|wing| height(wing).abs() < FLAT && across(wing) * across(own) < 0.0);
        height(from).abs() < FLAT
            && (flat || !sweeps.iter().any(|sweep| sweep.touches(Bounds::of([from, to]))))
    };
    // Every body that could meet the plane must be over these triangles.
    let covered = |sweep: &Bounds| {
        height(sweep.centre()) > normal.abs().dot(sweep.size() / 2.0)
            || triangles.iter().any(|each| sweep.touches(Bounds::of(each.corners)))
    };
    let whole = triangles.iter().all(|triangle| (0..3).all(|side| carries_on(triangle, side)))
        && sweeps.iter().all(covered);
    (whole && bodies.iter().all(|body| height(*body) > 0.0)).then_some((origin, normal))
}

#[derive(PartialEq)]
pub enum Verdict {
    Real,
    Ghost,
    /// The body meets the triangle's face, along [`Touch::face`].
    Face,
}

/// A contact between a triangle and a body, as rapier found it.
pub struct Touch {
    /// On the triangle.
    pub point: Vec3,
    /// From there to the body.
    pub normal: Vec3,
    /// In metres, and negative where they overlap.
    pub gap: f32,
    /// The triangle's normal on the side of the body's centre.
    pub face: Vec3,
    pub centre: Vec3,
    /// The body's furthest point against `face`.
    pub lowest: Vec3,
    /// Half of the body's least width, in metres.
    pub thickness: f32,
}

pub fn judge(own: &Triangle, others: &[Triangle], touch: &Touch) -> Verdict {
    let &Touch { point, normal, face, centre, .. } = touch;
    let as_face = |point: Vec3| {
        let is_ghost = face.z <= 0.5 && is_hidden(own, others, point, face, centre, true);
        if is_ghost { Verdict::Ghost } else { Verdict::Face }
    };
    if face.dot(normal) > SAME_NORMAL {
        return as_face(point);
    }
    // Shapes that just touch get a normal that is a degree or two off, and a corner that has sunk
    // in beside a seam gets a sideways one. The body's lowest point tells those from an edge.
    let height = (touch.lowest - own.corners[0]).dot(face);
    let foot = touch.lowest - face * height;
    let is_over = nearest(own, foot).distance(foot) < CLOSE;
    if is_over && height > touch.gap - CLOSE {
        as_face(foot)
    } else if !is_hidden(own, others, point, normal, centre, false) {
        Verdict::Real
    } else if is_over && height > -touch.thickness {
        as_face(foot)
    } else if touch.gap < -SUNK || touch.gap < CLOSE && face.dot(normal) > NEARLY_NORMAL {
        as_face(point)
    } else {
        Verdict::Ghost
    }
}

pub fn is_on(triangle: &Triangle, point: Vec3) -> bool {
    Bounds::of(triangle.corners).grown(TOUCHING).holds(point)
        && nearest(triangle, point).distance(point) < TOUCHING
}

fn nearest(triangle: &Triangle, point: Vec3) -> Vec3 {
    rapier3d::parry::shape::Triangle::from(triangle.corners).project_local_point(point, true).point
}

fn is_hidden(
    own: &Triangle,
    others: &[Triangle],
    point: Vec3,
    normal: Vec3,
    body: Vec3,
    on_face: bool,
) -> bool {
    // Within one mesh, adjacency decides: the edge is internal if the neighbouring triangle reaches
    // further toward the body.
    let furthest =
        own.corners.map(|corner| corner.dot(normal)).into_iter().fold(f32::MIN, f32::max);
    let past_edge = |side: usize| {
        let from = own.corners[side];
        let to = own.corners[(side + 1) % 3];
        let leads = |wing: Vec3| wing.dot(normal) - furthest > ALONG * wing.distance(from);
        from.dot(normal).max(to.dot(normal)) >= furthest && own.wings[side].is_some_and(leads)
    };
    if !on_face && (0..3).any(past_edge) {
        return true;
    }
    // At a vertex, and at the seam between two objects, test the other triangles at that point.
    let point = nearest(own, point + normal * (furthest - point.dot(normal)));
    let leads_toward_body = |corner: Vec3| {
        (corner - point).dot(normal) > ALONG * corner.distance(point).max(10.0 * TOUCHING)
    };
    others.iter().filter(|other| *other != own && is_on(other, point)).any(|other| {
        // The side of a floor tile is buried under the next tile's top. The foot of a wall is not.
        let up = other.normal() * other.normal().dot(body - point).signum();
        let buried = || {
            own.corners.iter().all(|corner| (*corner - other.corners[0]).dot(up) < TOUCHING / 4.0)
        };
        let alike = other.normal().dot(normal).abs();
        // Nor does a floor hide the corner of a wall that stands on it.
        let hides = if on_face { alike < 0.5 && buried() } else { alike > ACROSS || buried() };
        hides && other.corners.into_iter().any(leads_toward_body)
    })
}
