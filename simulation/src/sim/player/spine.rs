//! Distances between a triangle and the spine of a capsule, which stands upright at the origin.

use glam::Vec3;
use rapier3d::parry::query::{self, PointQuery};
use rapier3d::parry::shape::{Segment, SegmentPointLocation, Triangle};

/// The margin by which a rough test must clear a triangle, in metres.
const PLAINLY: f32 = 0.005;

/// Whether a separating axis shows a triangle to be more than `distance` from a spine between those
/// heights, all along `travel`. In a dense mesh that spares most of them the exact distance.
pub fn is_plainly_beyond(
    triangle: &Triangle,
    [low, high]: [f32; 2],
    travel: Vec3,
    distance: f32,
) -> bool {
    let Triangle { a, b, c } = *triangle;
    let separates = |axis: Vec3| {
        let spine = (axis.z * low).min(axis.z * high) + axis.dot(travel).min(0.0);
        let apart = spine - axis.dot(a).max(axis.dot(b)).max(axis.dot(c));
        apart > (distance + PLAINLY) * axis.length()
    };
    let on_spine = |z: f32| travel / 2.0 + Vec3::Z * (z - travel.z / 2.0).max(low).min(high);
    let middle = (a + b + c) / 3.0;
    let to_spine = on_spine(middle.z) - middle;
    let face = (b - a).cross(c - a);
    // The way from its middle says little of a long one.
    let from_edge = |from: Vec3, to: Vec3| {
        let (along, spine) = (to - from, on_spine(middle.z));
        let share = (spine - from).dot(along) / along.length_squared();
        let nearest = from + along * share.clamp(0.0, 1.0);
        on_spine(nearest.z) - nearest
    };
    separates(to_spine)
        || separates(face * face.dot(to_spine).signum())
        || separates(from_edge(a, b))
        || separates(from_edge(b, c))
        || separates(from_edge(c, a))
}

/// The distance and direction from a triangle to the capsule's axis, and its nearest point.
pub fn spine_to_triangle(spine: &Segment, triangle: &Triangle) -> (f32, Vec3, Vec3) {
    let face = triangle.scaled_normal().normalize_or(Vec3::Z);
    let (low, high) = (face.dot(spine.a - triangle.a), face.dot(spine.b - triangle.a));
    let is_over = |point: Vec3| {
        triangle.edges().iter().all(|edge| (edge.b - edge.a).cross(point - edge.a).dot(face) >= 0.0)
    };
    let (nearest, height) = match low * high < 0.0 {
        true => (spine.a.lerp(spine.b, low / (low - high)), 0.0),
        false if low.abs() <= high.abs() => (spine.a, low),
        false => (spine.b, high),
    };
    // The face's own normal is exact, whereas one from two nearest points would jitter.
    if is_over(nearest) {
        return (height.abs(), face * (low + high).signum(), nearest - face * height);
    }
    let to_edge = |from: Vec3, to: Vec3| {
        let (on_spine, on_edge) = query::details::closest_points_segment_segment_with_locations_nD(
            (&spine.a, &spine.b),
            (&from, &to),
        );
        (point_at(spine.a, spine.b, on_spine), point_at(from, to, on_edge))
    };
    let to_face = |end: Vec3| (end, triangle.project_local_point(end, true).point);
    let nearer = |best: (Vec3, Vec3), next: (Vec3, Vec3)| {
        let is_nearer = next.0.distance_squared(next.1) < best.0.distance_squared(best.1);
        if is_nearer { next } else { best }
    };
    let Triangle { a, b, c } = *triangle;
    let mut best = nearer(nearer(to_edge(a, b), to_edge(b, c)), to_edge(c, a));
    if nearest != spine.a {
        best = nearer(best, to_face(spine.a));
    }
    let (on_spine, point) = nearer(best, to_face(spine.b));
    (on_spine.distance(point), (on_spine - point).normalize_or(face), point)
}

/// As `Segment::point_at`, which is not inlined.
fn point_at(from: Vec3, to: Vec3, location: SegmentPointLocation) -> Vec3 {
    match location {
        SegmentPointLocation::OnVertex(0) => from,
        SegmentPointLocation::OnVertex(_) => to,
        SegmentPointLocation::OnEdge([first, second]) => from * first + to * second,
    }
}
