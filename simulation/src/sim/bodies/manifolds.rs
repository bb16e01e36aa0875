//! Finds the contacts of hulls and cylinders, where parry's own are not steady enough for a stack.
//!
//! parry takes their normal from the gap or the overlap. Shapes that touch exactly, as snapping in
//! Blender leaves them, have neither, and get any direction. So those are first moved a little apart.

use glam::Vec3;
use rapier3d::parry::query::details::NormalConstraints;
use rapier3d::parry::query::{
    ClosestPoints, Contact, ContactManifoldsWorkspace, DefaultQueryDispatcher,
    NonlinearRigidMotion, PersistentQueryDispatcher, QueryDispatcher, ShapeCastHit,
    ShapeCastOptions, ShapeDistance, ShapeIntersection, Unsupported,
};
use rapier3d::prelude::{
    ContactData, ContactManifold, ContactManifoldData, NarrowPhase, Pose, Shape, ShapeType,
};

use super::patch;

/// A smaller gap or overlap than this gives no normal that can be trusted, in metres.
const TOUCHING: f32 = 2e-5;
/// How far such a pair is moved apart, in metres.
const APART: f32 = 5e-4;

pub fn narrow_phase() -> NarrowPhase {
    NarrowPhase::with_query_dispatcher(Dispatcher.chain(DefaultQueryDispatcher))
}

/// Answers only for the manifolds of hulls and cylinders.
struct Dispatcher;

/// Boxes and triangles find a normal by their faces, and round shapes by their cores, which stay apart.
fn may_lose_its_normal(pair: [&dyn Shape; 2]) -> bool {
    let types = pair.map(|shape| shape.shape_type());
    let is_hull_or_cylinder =
        |kind: &ShapeType| matches!(kind, ShapeType::Custom | ShapeType::Cylinder);
    let has_faces = |kind: &ShapeType| {
        is_hull_or_cylinder(kind) || matches!(kind, ShapeType::Cuboid | ShapeType::Triangle)
    };
    types.iter().any(is_hull_or_cylinder) && types.iter().all(has_faces)
}

/// The direction in which `second` leaves `first`, in the space of `first`.
fn way_apart(pose: &Pose, first: &dyn Shape, second: &dyn Shape) -> Vec3 {
    let centre = |shape: &dyn Shape| shape.compute_local_aabb().center();
    let between = *pose * centre(second) - centre(first);
    let face = match (first.as_triangle(), second.as_triangle()) {
        (Some(triangle), _) => Some(triangle.scaled_normal()),
        (_, Some(triangle)) => Some(pose.rotation * triangle.scaled_normal()),
        _ => None,
    };
    face.map_or(between, |face| face * face.dot(between).signum()).normalize_or_zero()
}

impl PersistentQueryDispatcher<ContactManifoldData, ContactData> for Dispatcher {
    fn contact_manifolds(
        &self,
        pose: &Pose,
        first: &dyn Shape,
        second: &dyn Shape,
        prediction: f32,
        manifolds: &mut Vec<ContactManifold>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        if !may_lose_its_normal([first, second]) {
            return Err(Unsupported);
        }
        let usual = DefaultQueryDispatcher;
        usual.contact_manifolds(pose, first, second, prediction, manifolds, workspace)?;
        // Along a wrong normal, the other points may seem deep.
        let mut points = manifolds.iter().flat_map(|manifold| &manifold.points);
        let mut nudge = Vec3::ZERO;
        if points.any(|point| point.dist.abs() < TOUCHING) {
            nudge = way_apart(pose, first, second) * APART;
            let apart = Pose::from_parts(pose.translation + nudge, pose.rotation);
            manifolds.clear();
            usual.contact_manifolds(&apart, first, second, prediction, manifolds, workspace)?;
        }
        for manifold in manifolds.iter_mut().filter(|manifold| !manifold.points.is_empty()) {
            for point in &mut manifold.points {
                point.dist -= nudge.dot(manifold.local_n1);
            }
            patch::widen(pose, first, second, manifold);
        }
        Ok(())
    }

    fn contact_manifold_convex_convex(
        &self,
        _: &Pose,
        _: &dyn Shape,
        _: &dyn Shape,
        _: Option<&dyn NormalConstraints>,
        _: Option<&dyn NormalConstraints>,
        _: f32,
        _: &mut ContactManifold,
    ) -> Result<(), Unsupported> {
        Err(Unsupported)
    }
}

/// Leaves each of these queries to the next dispatcher.
macro_rules! unsupported {
    ($($name:ident($($argument:ty),*) -> $answer:ty;)*) => {
        $(fn $name(&self, $(_: $argument),*) -> Result<$answer, Unsupported> {
            Err(Unsupported)
        })*
    };
}

impl QueryDispatcher for Dispatcher {
    unsupported! {
        intersection_test(&Pose, &dyn Shape, &dyn Shape) -> ShapeIntersection;
        distance(&Pose, &dyn Shape, &dyn Shape) -> ShapeDistance;
        contact(&Pose, &dyn Shape, &dyn Shape, f32) -> Option<Contact>;
        closest_points(&Pose, &dyn Shape, &dyn Shape, f32) -> ClosestPoints;
        cast_shapes(&Pose, Vec3, &dyn Shape, &dyn Shape, ShapeCastOptions) -> Option<ShapeCastHit>;
        cast_shapes_nonlinear(
            &NonlinearRigidMotion, &dyn Shape, &NonlinearRigidMotion, &dyn Shape, f32, f32, bool
        ) -> Option<ShapeCastHit>;
    }
}
