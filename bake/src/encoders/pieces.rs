//! Cuts a mesh into convex pieces, by volumetric hierarchical approximate convex decomposition.

use glam::Vec3;
use parry3d::mass_properties::details::trimesh_signed_volume_and_center_of_mass as volume_of;
use parry3d::transformation::try_convex_hull;
use parry3d::transformation::vhacd::{VHACD, VHACDParameters};

use crate::facts::Geometry;

/// A mesh that fills this much of its hull is convex.
const FULL: f32 = 0.98;
const MOST_PIECES: u32 = 32;
/// A piece with no thickness, as of a sheet, is given this share of the mesh's size.
const THINNEST: f32 = 0.005;

/// The points of each piece, the largest piece first. They are in the mesh's own space, and the
/// mesh must not be flat.
pub fn build(geometry: &Geometry<'_>) -> Vec<Vec<[f32; 3]>> {
    let points = geometry.positions;
    let faces = Vec::from_iter((0..geometry.triangles.len()).map(|at| geometry.vertices_of(at)));
    let hull_volume = |points: &[Vec3]| {
        try_convex_hull(points).map_or(0.0, |(points, faces)| volume_of(&points, &faces).0.abs())
    };
    if volume_of(points, &faces).0.abs() >= FULL * hull_volume(points) {
        return Vec::new();
    }
    let parameters =
        VHACDParameters { max_convex_hulls: MOST_PIECES, ..VHACDParameters::default() };
    let pieces = VHACD::decompose(&parameters, points, &faces, true)
        .compute_primitive_intersections(points, &faces);

    let margin = THINNEST * schemas::Bounds::of(points.iter().copied()).size().max_element();
    let thickened = |piece: Vec<Vec3>| {
        let size = schemas::Bounds::of(piece.iter().copied()).size().max_element();
        if hull_volume(&piece) > margin * size * size / 10.0 {
            return piece;
        }
        let shifts = [Vec3::AXES, Vec3::AXES.map(|axis| -axis)].concat();
        piece
            .iter()
            .flat_map(|point| shifts.iter().map(move |by| *point + *by * margin / 2.0))
            .collect()
    };
    let hulls = pieces.into_iter().filter(|piece| piece.len() >= 3).map(thickened);
    let hulls = hulls.filter_map(|piece| Some(try_convex_hull(&piece).ok()?.0));
    let hulls = hulls.filter(|piece| hull_volume(piece) > 0.0);
    let mut hulls = Vec::from_iter(hulls.map(|piece| (hull_volume(&piece), piece)));
    hulls.sort_by(|a, b| b.0.total_cmp(&a.0));
    hulls.into_iter().map(|(_, piece)| bytemuck::cast_vec(piece)).collect()
}
