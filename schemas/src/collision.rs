//! The map's solid triangles, and the queries that run on them in place.
//!
//! Each mesh is kept once, in its own space with its own hierarchy. A second hierarchy holds its
//! placements, so moving an object rebuilds no mesh.

use std::cell::Cell;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Vec3};

use crate::bvh::{self, Node};
use crate::check::{self, Checked};
use crate::delta::Asset;
use crate::{Bounds, Flat, Transform};

/// In [`Face::wings`]: no other triangle shares the edge.
pub const OPEN_EDGE: u32 = u32::MAX;

#[derive(Pod, Zeroable, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Face {
    pub corners: [u32; 3],
    /// Edge adjacency: for the edge from each corner to the next, the opposite vertex of the
    /// neighbouring triangle. It tells a smooth edge from a sharp or a concave one, and unlike a
    /// stored angle it stays valid under any transform.
    pub wings: [u32; 3],
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, Default)]
pub struct CollisionMesh {
    pub vertices: Flat<[f32; 3]>,
    /// In the order of the hierarchy's leaves.
    pub faces: Flat<Face>,
    pub nodes: Flat<Node>,
}

#[derive(Pod, Zeroable, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Placement {
    pub transform: Transform,
    pub inverse: Transform,
    pub mesh: u32,
}

/// A mesh that is attached to a mover, placed at the mover's rest pose.
#[derive(Pod, Zeroable, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Moving {
    pub transform: Transform,
    pub mesh: u32,
    pub mover: u32,
}

#[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize, Clone, Debug, Default)]
pub struct Collision {
    /// The meshes on movers. The queries of [`ArchivedCollision`] ignore them.
    pub moving: Flat<Moving>,
    pub meshes: Vec<CollisionMesh>,
    /// In the order of the hierarchy's leaves.
    pub placements: Flat<Placement>,
    pub nodes: Flat<Node>,
}

/// A triangle in world space, wound anticlockwise seen from its front.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Triangle {
    pub corners: [Vec3; 3],
    /// See [`Face::wings`].
    pub wings: [Option<Vec3>; 3],
}

impl Triangle {
    /// Zero for a triangle with no area.
    pub fn normal(&self) -> Vec3 {
        let [a, b, c] = self.corners;
        (b - a).cross(c - a).normalize_or_zero()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayHit {
    /// The distance to the hit, in multiples of the length of the ray's direction.
    pub distance: f32,
    /// The triangle's front-face normal, whichever side was hit.
    pub normal: Vec3,
}

impl ArchivedCollisionMesh {
    /// Visits each triangle whose box touches `region`, with the mesh placed at `to_world`.
    pub fn triangles_in(
        &self,
        to_world: &Affine3A,
        to_mesh: &Affine3A,
        region: Bounds,
        visit: &mut impl FnMut(Triangle),
    ) {
        let local = region.transformed(to_mesh);
        let vertices = &*self.vertices;
        let faces = &*self.faces;
        let place = |vertex: u32| to_world.transform_point3(vertices[vertex as usize].into());
        let mirrored = to_world.matrix3.determinant() < 0.0;
        bvh::walk(
            &self.nodes,
            |bounds| bounds.touches(local),
            |items| {
                for face in &faces[items] {
                    // Written out, since an array's `map` is not inlined here.
                    let [a, b, c] = face.corners;
                    let mut corners = [place(a), place(b), place(c)];
                    if Bounds::of(corners).touches(region) {
                        let wing = |at: u32| (at != OPEN_EDGE).then(|| place(at));
                        let [a, b, c] = face.wings;
                        let mut wings = [wing(a), wing(b), wing(c)];
                        if mirrored {
                            corners.swap(1, 2);
                            wings.swap(0, 2);
                        }
                        visit(Triangle { corners, wings });
                    }
                }
            },
        );
    }

    /// The nearest hit, on either side of a triangle, of a ray given in the world's space.
    pub fn ray(&self, to_mesh: &Affine3A, origin: Vec3, along: Vec3, reach: f32) -> Option<RayHit> {
        let origin = to_mesh.transform_point3(origin);
        let along = to_mesh.transform_vector3(along);
        let inverse = Bounds::ray_inverse(along);
        let nearest = Cell::new(reach);
        let mut normal = None;
        bvh::walk(
            &self.nodes,
            |bounds| bounds.ray_entry(origin, inverse, nearest.get()).is_some(),
            |items| {
                for face in &self.faces[items] {
                    let [a, b, c] = face.corners.map(|at| Vec3::from(self.vertices[at as usize]));
                    let distance = ray_triangle(origin, along, [a, b, c]);
                    if let Some(distance) = distance.filter(|found| *found <= nearest.get()) {
                        nearest.set(distance);
                        normal = Some((b - a).cross(c - a));
                    }
                }
            },
        );
        let normal = to_mesh.matrix3.transpose().mul_vec3(normal?).normalize_or(Vec3::Z);
        Some(RayHit { distance: nearest.get(), normal })
    }

    pub(crate) fn check(&self) -> Checked {
        check::finite(&self.vertices, "a collision mesh")?;
        // The wrapping add maps `OPEN_EDGE` to zero, so that it passes the range check.
        let used = |face: &Face| {
            let wings = face.wings.into_iter().map(|wing| wing.wrapping_add(1).saturating_sub(1));
            face.corners.into_iter().chain(wings).fold(0, u32::max)
        };
        check::below(self.faces.iter().map(used), self.vertices.len(), "collision vertex")?;
        bvh::check(&self.nodes, self.faces.len())
    }
}

impl ArchivedCollision {
    /// The number of triangles, counting a mesh once for each placement.
    pub fn triangle_count(&self) -> u64 {
        self.meshes_used().map(|mesh| self.meshes[mesh as usize].faces.len() as u64).sum()
    }

    fn meshes_used(&self) -> impl Iterator<Item = u32> {
        self.placements.iter().map(|at| at.mesh).chain(self.moving.iter().map(|at| at.mesh))
    }

    /// Visits each triangle whose box touches `region`, always in the same order.
    pub fn triangles_in(&self, region: Bounds, mut visit: impl FnMut(Triangle)) {
        self.meshes_and_triangles_in(region, |_, triangle| visit(triangle));
    }

    /// As [`Self::triangles_in`], with the index of each one's mesh.
    #[doc(hidden)]
    pub fn meshes_and_triangles_in(&self, region: Bounds, mut visit: impl FnMut(u32, Triangle)) {
        self.placements_in(
            |bounds| bounds.touches(region),
            |mesh, placement| {
                let to_world = Affine3A::from_cols_array(&placement.transform);
                let to_mesh = Affine3A::from_cols_array(&placement.inverse);
                mesh.triangles_in(&to_world, &to_mesh, region, &mut |triangle| {
                    visit(placement.mesh, triangle)
                });
            },
        );
    }

    /// The nearest hit within `reach`, on either side of a triangle.
    pub fn ray(&self, origin: Vec3, along: Vec3, reach: f32) -> Option<RayHit> {
        let inverse = Bounds::ray_inverse(along);
        let nearest = Cell::new(None::<RayHit>);
        let reach = || nearest.get().map_or(reach, |hit| hit.distance);
        self.placements_in(
            |bounds| bounds.ray_entry(origin, inverse, reach()).is_some(),
            |mesh, placement| {
                let to_mesh = Affine3A::from_cols_array(&placement.inverse);
                nearest.set(mesh.ray(&to_mesh, origin, along, reach()).or(nearest.get()));
            },
        );
        nearest.get()
    }

    /// Whether `point` seems to be inside solid geometry: rays hit back faces straight up, and in
    /// at least six of eight horizontal directions.
    pub fn encloses(&self, point: Vec3) -> bool {
        let behind =
            |way: &Vec3| self.ray(point, *way, 1e4).is_some_and(|hit| hit.normal.dot(*way) > 0.0);
        let around = (0..9)
            .filter(|at| *at != 4)
            .map(|at| Vec3::new((at % 3 - 1) as f32, (at / 3 - 1) as f32, 0.0));
        behind(&Vec3::Z) && around.filter(behind).count() >= 6
    }

    fn placements_in(
        &self,
        enters: impl Fn(Bounds) -> bool,
        mut visit: impl FnMut(&ArchivedCollisionMesh, &Placement),
    ) {
        bvh::walk(&self.nodes, enters, |items| {
            for placement in &self.placements[items] {
                visit(&self.meshes[placement.mesh as usize], placement);
            }
        });
    }

    pub(crate) fn check(&self, is_borrowed: &[bool]) -> Checked {
        Asset::check_own(self.meshes.iter().map(Asset::Collision), is_borrowed)?;
        for placement in self.placements.iter() {
            check::finite(&[placement.transform, placement.inverse], "a collision placement")?;
        }
        self.moving.iter().try_for_each(|each| check::finite(&each.transform, "a mover"))?;
        check::below(self.meshes_used(), self.meshes.len(), "collision mesh")?;
        bvh::check(&self.nodes, self.placements.len())
    }
}

/// Möller-Trumbore intersection, with a tolerance so that no ray slips between neighbours.
fn ray_triangle(origin: Vec3, along: Vec3, [a, b, c]: [Vec3; 3]) -> Option<f32> {
    const SLACK: f32 = 1e-5;
    let first = b - a;
    let second = c - a;
    let from = origin - a;
    let p = along.cross(second);
    let q = from.cross(first);
    let scale = first.dot(p).recip();
    let u = from.dot(p) * scale;
    let v = along.dot(q) * scale;
    let distance = second.dot(q) * scale;
    (u >= -SLACK && v >= -SLACK && u + v <= 1.0 + SLACK && distance >= 0.0).then_some(distance)
}
