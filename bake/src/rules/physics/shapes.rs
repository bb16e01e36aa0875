//! A rigid body's shape, sized as Blender sizes it.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use parry3d::shape::{Ball, Capsule, Cuboid, Cylinder};
use parry3d::transformation::try_convex_hull;
use schemas::Bounds;
use schemas::world::Shape;

/// A body must be thicker than this to have a volume, in metres.
const THINNEST: f32 = 1e-5;
/// How many sides a round shape has, where it is made of faces.
const SIDES: u32 = 32;

/// For Blender's name of any but Compound Parent. Mesh gives its hull. `None` if it is flat.
pub fn convex(kind: &str, positions: &[Vec3], scale: Vec3) -> Option<Shape> {
    let half = Bounds::of(positions.iter().copied()).size() * scale.abs() / 2.0;
    let radius = half.x.max(half.y);
    let (shape, thinnest) = match kind {
        "BOX" => (Shape::Box { half_extents: half.into() }, half.min_element()),
        "SPHERE" => (Shape::Sphere { radius: half.max_element() }, half.max_element()),
        "CAPSULE" => (Shape::Capsule { radius, half_length: (half.z - radius).max(0.0) }, radius),
        "CYLINDER" => (Shape::Cylinder { radius, half_length: half.z }, radius.min(half.z)),
        "CONE" => {
            let way = |at: u32| Vec2::from_angle(TAU * at as f32 / SIDES as f32);
            let rim = (0..SIDES).map(|at| (way(at) * radius).extend(-half.z));
            return hull(rim.chain([Vec3::Z * half.z]).collect());
        }
        _ => return hull(positions.iter().map(|point| *point * scale).collect()),
    };
    (thinnest > THINNEST && scale.abs().min_element() > 0.0).then_some(shape)
}

pub fn hull(points: Vec<Vec3>) -> Option<Shape> {
    let (corners, _) = try_convex_hull(with_volume(&points)?).ok()?;
    // parry gives a line for a long enough needle.
    Some(Shape::ConvexHull { points: with_volume(&corners)?.iter().map(Vec3::to_array).collect() })
}

/// The same points, unless they are flat.
fn with_volume(points: &[Vec3]) -> Option<&[Vec3]> {
    let furthest = |distance: &dyn Fn(Vec3) -> f32| {
        points.iter().copied().max_by(|a, b| distance(*a).total_cmp(&distance(*b)))
    };
    let a = furthest(&|point| point.distance(points[0]))?;
    let b = furthest(&|point| point.distance(a))?;
    let c = furthest(&|point| (point - a).cross(b - a).length())?;
    let normal = (b - a).cross(c - a).try_normalize()?;
    let thickness = points.iter().map(|point| (*point - a).dot(normal).abs()).fold(0.0, f32::max);
    (thickness > THINNEST.max(1e-4 * a.distance(b))).then_some(points)
}

/// Its vertices and its faces.
pub fn triangles(shape: &Shape) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    // parry's round shapes lie along Y.
    let upright = |(points, faces): (Vec<Vec3>, _)| {
        (points.into_iter().map(|it| Vec3::new(it.x, -it.z, it.y)).collect(), faces)
    };
    match *shape {
        Shape::Box { half_extents } => Cuboid::new(half_extents.into()).to_trimesh(),
        Shape::Sphere { radius } | Shape::Capsule { radius, half_length: 0.0 } => {
            upright(Ball::new(radius).to_trimesh(SIDES, SIDES / 2))
        }
        Shape::Capsule { radius, half_length } => {
            upright(Capsule::new_y(half_length, radius).to_trimesh(SIDES, SIDES / 2))
        }
        Shape::Cylinder { radius, half_length } => {
            upright(Cylinder::new(half_length, radius).to_trimesh(SIDES))
        }
        Shape::ConvexHull { ref points } => {
            try_convex_hull(bytemuck::cast_slice(points)).unwrap_or_default()
        }
    }
}
