//! A convex hull whose contact manifold spans the whole of a face.
//!
//! A manifold uses four of a face's vertices. parry's own hull takes the first four, so a barrel
//! stands on a sliver of its lid and rocks for ever. This one takes four that are spread around the
//! face, and delegates the rest to parry's.

use glam::Vec3;
use rapier3d::parry::bounding_volume::{Aabb, BoundingSphere};
use rapier3d::parry::query::{PointProjection, PointQuery, Ray, RayCast, RayIntersection};
use rapier3d::parry::shape::{
    ConvexPolyhedron, FeatureId, PackedFeatureId, PolygonalFeature, PolygonalFeatureMap, Shape,
    ShapeType, SupportMap, TypedShape,
};
use rapier3d::prelude::MassProperties;

#[derive(Clone)]
pub struct Hull(pub ConvexPolyhedron);

impl Hull {
    /// The index of the face that looks most nearly along `way`, and those of its corners.
    fn nearest_face(&self, way: Vec3) -> Option<(u32, &[u32])> {
        let faces = self.0.faces().iter().zip(0..);
        let (face, id) =
            faces.max_by(|a, b| a.0.normal.dot(way).total_cmp(&b.0.normal.dot(way)))?;
        let corners = &self.0.vertices_adj_to_face()[face.first_vertex_or_edge as usize..];
        Some((id, &corners[..face.num_vertices_or_edges as usize]))
    }

    /// That face's normal and corners.
    pub fn face_along(&self, way: Vec3) -> Option<(Vec3, Vec<Vec3>)> {
        let (id, corners) = self.nearest_face(way)?;
        let corners = corners.iter().map(|at| self.0.points()[*at as usize]);
        Some((self.0.faces()[id as usize].normal, corners.collect()))
    }
}

impl PolygonalFeatureMap for Hull {
    fn local_support_feature(&self, way: Vec3, feature: &mut PolygonalFeature) {
        let Some((id, corners)) = self.nearest_face(way) else { return };
        let point = |at: usize| self.0.points()[corners[at] as usize];
        let count = corners.len().min(4);
        // Start from the deepest vertex, so that a tilted face still touches where it should.
        let first = (0..corners.len())
            .max_by(|a, b| point(*a).dot(way).total_cmp(&point(*b).dot(way)))
            .unwrap_or(0);
        for place in 0..count {
            let at = (first + (place * corners.len() + count / 2) / count) % corners.len();
            feature.vertices[place] = point(at);
            feature.vids[place] = PackedFeatureId::vertex(corners[at]);
            feature.eids[place] = PackedFeatureId::edge(corners[at]);
        }
        feature.fid = PackedFeatureId::face(id);
        feature.num_vertices = count;
    }
}

impl SupportMap for Hull {
    fn local_support_point(&self, way: Vec3) -> Vec3 {
        self.0.local_support_point(way)
    }
}

impl RayCast for Hull {
    fn cast_local_ray_and_get_normal(
        &self,
        ray: &Ray,
        reach: f32,
        solid: bool,
    ) -> Option<RayIntersection> {
        self.0.cast_local_ray_and_get_normal(ray, reach, solid)
    }
}

impl PointQuery for Hull {
    fn project_local_point(&self, point: Vec3, solid: bool) -> PointProjection {
        self.0.project_local_point(point, solid)
    }

    fn project_local_point_and_get_feature(&self, point: Vec3) -> (PointProjection, FeatureId) {
        self.0.project_local_point_and_get_feature(point)
    }
}

impl Shape for Hull {
    fn compute_local_aabb(&self) -> Aabb {
        self.0.compute_local_aabb()
    }

    fn compute_local_bounding_sphere(&self) -> BoundingSphere {
        self.0.compute_local_bounding_sphere()
    }

    fn clone_dyn(&self) -> Box<dyn Shape> {
        Box::new(self.clone())
    }

    fn scale_dyn(&self, scale: Vec3, subdivisions: u32) -> Option<Box<dyn Shape>> {
        self.0.scale_dyn(scale, subdivisions)
    }

    fn mass_properties(&self, density: f32) -> MassProperties {
        self.0.mass_properties(density)
    }

    fn shape_type(&self) -> ShapeType {
        ShapeType::Custom
    }

    fn as_typed_shape(&self) -> TypedShape<'_> {
        TypedShape::Custom(self)
    }

    fn ccd_thickness(&self) -> f32 {
        self.0.ccd_thickness()
    }

    fn ccd_angular_thickness(&self) -> f32 {
        self.0.ccd_angular_thickness()
    }

    fn is_convex(&self) -> bool {
        true
    }

    fn as_support_map(&self) -> Option<&dyn SupportMap> {
        Some(self)
    }

    fn as_polygonal_feature_map(&self) -> Option<(&dyn PolygonalFeatureMap, f32)> {
        Some((self, 0.0))
    }
}
