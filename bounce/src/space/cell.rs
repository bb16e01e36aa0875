//! One cube of the octree, and the parts of the level's faces that lie in it.

use glam::{IVec3, Vec3, Vec4};
use schemas::Bounds;
use schemas::light::{LATTICE_ORIGIN, UNIT};

use crate::polygon::{Polygon, UNIT_CUBE, plane_through};
use crate::scene::{Face, Scene};

/// As a share of a cell's face. Less is what rounding leaves of a face that only touches the cell.
const LEAST_AREA: f32 = 1e-6;
/// The most triangles of instanced meshes that are looked at in one cell.
const MOST_FACES: usize = 8192;

#[derive(Clone, Copy, Default)]
pub struct Cell {
    /// Its lowest corner, on the lattice.
    pub low: IVec3,
    /// Its side is 2 to this power, on the lattice.
    pub shift: u32,
}

/// Part of a face, in coordinates that run from 0 to 1 across a cube.
#[derive(Clone)]
pub struct Fragment<'a> {
    pub face: &'a Face,
    pub polygon: Polygon,
    pub centroid: Vec3,
    pub area: f32,
}

/// Its X, Y and Z are the bits of a corner's number.
pub fn corner_offset(corner: usize) -> IVec3 {
    IVec3::from([0, 1, 2].map(|axis| corner as i32 >> axis & 1))
}

/// How much each corner counts at a place in a cell.
#[inline]
pub fn corner_weights(place: Vec3) -> [f32; 8] {
    let place = place.clamp(Vec3::ZERO, Vec3::ONE);
    let sides = [1.0 - place, place];
    std::array::from_fn(|at| sides[at & 1].x * sides[at >> 1 & 1].y * sides[at >> 2].z)
}

impl Cell {
    /// In metres.
    pub fn side(self) -> f32 {
        UNIT * (1 << self.shift) as f32
    }

    pub fn corner(self, corner: usize) -> IVec3 {
        self.low + (corner_offset(corner) << self.shift)
    }

    pub fn child(self, corner: usize) -> Self {
        Self { low: self.low + (corner_offset(corner) << (self.shift - 1)), shift: self.shift - 1 }
    }

    pub fn point(self, place: Vec3) -> Vec3 {
        LATTICE_ORIGIN + self.low.as_vec3() * UNIT + place * self.side()
    }

    pub fn place(self, point: Vec3) -> Vec3 {
        (point - self.point(Vec3::ZERO)) / self.side()
    }

    pub fn bounds(self) -> Bounds {
        Bounds::new(self.point(Vec3::ZERO), self.point(Vec3::ONE))
    }

    pub fn faces(self, scene: &Scene<'_>) -> Vec<Face> {
        scene.faces_in(self.bounds(), MOST_FACES)
    }

    /// About how far rounding may move a point here, in metres.
    pub fn rounding(self) -> f32 {
        1e-6 * (self.point(Vec3::ZERO).abs().max_element() + self.side())
    }
}

impl<'a> Fragment<'a> {
    pub fn new(face: &'a Face, polygon: Polygon) -> Option<Self> {
        let (centroid, area) = polygon.centroid_and_area();
        (area > LEAST_AREA).then_some(Self { face, polygon, centroid, area })
    }

    /// The part of a face that lies within a cube.
    pub fn within(face: &'a Face, cube: Bounds) -> Option<Self> {
        let corners = face.corners.map(|corner| (corner - cube.low()) / cube.size().x);
        Self::new(face, Polygon::new(corners).clipped(UNIT_CUBE))
    }

    pub fn plane(&self) -> Vec4 {
        plane_through(self.centroid, self.face.normal)
    }
}
