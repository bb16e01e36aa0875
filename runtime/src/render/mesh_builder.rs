//! Art that the game makes for itself, from simple shapes.

use glam::{Affine3A, Quat, Vec3};
use rapier3d::parry::shape::{Capsule, Cuboid, Cylinder};
use schemas::material::{Material, Step};
use schemas::render::{Art, Chunk, Instance, LEVELS, Level, Mesh, Prefab, Render, Vertex};
use schemas::sections::Sections;
use schemas::{Archive, Bounds};

/// Segments around a cylinder or a capsule.
const SIDES: u32 = 16;
const CHUNK_VERTICES: usize = 3 * 8192;

/// A triangle list, with a position and a normal for each corner.
#[derive(Clone, Default)]
pub struct Shape(Vec<(Vec3, Vec3)>);

impl Shape {
    pub fn faceted(triangles: impl IntoIterator<Item = [Vec3; 3]>) -> Self {
        let corners = |[a, b, c]: [Vec3; 3]| {
            [a, b, c].map(|corner| (corner, (b - a).cross(c - a).normalize_or_zero()))
        };
        Self(triangles.into_iter().flat_map(corners).collect())
    }

    pub fn indexed((points, triangles): (Vec<Vec3>, Vec<[u32; 3]>)) -> Self {
        Self::faceted(triangles.iter().map(|triangle| triangle.map(|at| points[at as usize])))
    }

    pub fn block(centre: Vec3, half: Vec3) -> Self {
        Self::indexed(Cuboid::new(half).to_trimesh()).moved(Affine3A::from_translation(centre))
    }

    pub fn cylinder(from: Vec3, to: Vec3, radius: f32) -> Self {
        Self::indexed(Cylinder::new(from.distance(to) / 2.0, radius).to_trimesh(SIDES))
            .along(from, to)
    }

    pub fn capsule(from: Vec3, to: Vec3, radius: f32) -> Self {
        let half = from.distance(to) / 2.0;
        let mut shape = Self::indexed(Capsule::new_y(half, radius).to_trimesh(SIDES, SIDES / 2));
        for (point, normal) in &mut shape.0 {
            *normal = (*point - Vec3::Y * point.y.clamp(-half, half)).normalize_or_zero();
        }
        shape.along(from, to)
    }

    pub fn and(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    /// Transforms the shape. `by` must be only a rotation and a translation.
    pub fn moved(mut self, by: Affine3A) -> Self {
        for (point, normal) in &mut self.0 {
            *point = by.transform_point3(*point);
            *normal = by.transform_vector3(*normal);
        }
        self
    }

    fn along(self, from: Vec3, to: Vec3) -> Self {
        let turn = Quat::from_rotation_arc(Vec3::Y, (to - from).normalize_or(Vec3::Y));
        self.moved(Affine3A::from_rotation_translation(turn, from.midpoint(to)))
    }

    fn mesh(&self) -> Mesh {
        let vertices: Vec<_> =
            self.0.iter().map(|(point, normal)| Vertex::new(*point, *normal, [0.0; 2])).collect();
        let chunks = self.0.chunks(CHUNK_VERTICES).zip((0..).step_by(CHUNK_VERTICES)).map(
            |(corners, first_vertex)| Chunk {
                bounds: Bounds::of(corners.iter().map(|(point, _)| *point)),
                first_vertex,
                levels: [Level { first: 0, count: corners.len() as u32, error: 0.0 }; LEVELS],
            },
        );
        Mesh {
            key: blake3::hash(bytemuck::cast_slice(&vertices)).into(),
            indices: (0..vertices.len().min(CHUNK_VERTICES) as u16).collect(),
            chunks: chunks.collect(),
            vertices: vertices.into(),
            extras: Default::default(),
        }
    }
}

/// A purely emissive material.
pub fn glowing([red, green, blue]: [f32; 3]) -> Material {
    let mut material = Material::plain("", [0.0; 3]);
    material.surface.emission = material.steps.len() as u16;
    material.steps.push(Step::Constant([red, green, blue, 1.0]));
    material
}

pub fn paint(colour: [f32; 3]) -> Material {
    Material::plain("", colour)
}

/// Collects shapes into an archive, so that they are drawn as anything baked is.
#[derive(Default)]
pub struct MeshBuilder {
    pub art: Art,
}

impl MeshBuilder {
    /// Each placement is a transform and a carrier.
    pub fn add(
        &mut self,
        shape: &Shape,
        material: Material,
        placements: impl IntoIterator<Item = (Affine3A, u32)>,
    ) {
        if shape.0.is_empty() {
            return;
        }
        let at = self.art.meshes.len() as u32;
        let instances = placements
            .into_iter()
            .map(|(transform, carrier)| Instance { transform: transform.to_cols_array(), carrier });
        self.art.prefabs.push(Prefab {
            mesh: at,
            material: at,
            casts_shadows: true,
            instances: instances.collect(),
        });
        self.art.meshes.push(shape.mesh());
        self.art.materials.push(material);
    }

    pub fn carried(&mut self, shape: &Shape, material: Material, carrier: usize) {
        self.add(shape, material, [(Affine3A::IDENTITY, carrier as u32)]);
    }

    pub fn finish(self, scene: Render) -> Archive<Render> {
        self.finish_with(scene, &Sections::default())
    }

    pub fn finish_with(self, scene: Render, sections: &Sections) -> Archive<Render> {
        Archive::with_sections(&Render { art: self.art, ..scene }, sections)
            .expect("its shapes come from constants or from a checked archive")
    }
}
