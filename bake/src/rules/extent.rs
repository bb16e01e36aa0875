//! The meshes that one placement of an object is made of, and the room that they take.

use glam::Vec3;

use super::objects::is_placed_sanely;
use crate::facts::{Facts, Placement};

/// The geometries that make up one placement of an object: its own, its children's and its instances.
pub fn meshes_of(
    facts: &Facts,
    placements: &[Vec<Placement>],
    object: usize,
    site: &Placement,
) -> Vec<(usize, Placement)> {
    let is_in_family = |from: usize| {
        let line = std::iter::successors(Some(from), |at| facts.objects[*at].parent);
        line.take(facts.objects.len()).any(|at| at == object)
    };
    let scope =
        |placement: &Placement| facts.scopes.get(&placement.index).map_or(&[][..], Vec::as_slice);
    let is_part = |owner: usize, it: &Placement| match site.instancer {
        None => is_in_family(it.instancer.unwrap_or(owner)),
        // In a prefab: what stands in the same instance of it, or what this one places.
        Some(_) if it.instancer != site.instancer => false,
        Some(_) if scope(site).is_empty() => it.index == site.index,
        Some(_) => {
            scope(it).ends_with(scope(site))
                || is_in_family(owner) && scope(it).get(1..) == scope(site).get(1..)
        }
    };
    let mut meshes = Vec::new();
    for (part, own) in facts.parts.iter().zip(placements) {
        let found =
            own.iter().filter(|it| is_placed_sanely(&it.transform) && is_part(part.object, it));
        meshes.extend(
            part.geometry
                .into_iter()
                .flat_map(|geometry| found.clone().map(move |it| (geometry, *it))),
        );
    }
    meshes
}

/// Their vertices in the world, or with none the corners of its cube from -1 to 1.
pub fn points_of(facts: &Facts, meshes: &[(usize, Placement)], site: &Placement) -> Vec<Vec3> {
    let placed = meshes.iter().flat_map(|(geometry, placement)| {
        facts
            .geometry(*geometry)
            .positions
            .iter()
            .map(|point| placement.transform.transform_point3(*point))
    });
    let points = Vec::from_iter(placed.filter(|point| point.abs().max_element() < 1e7));
    let corner = |at: u8| {
        Vec3::select(glam::BVec3::new(at & 1 > 0, at & 2 > 0, at & 4 > 0), Vec3::ONE, Vec3::NEG_ONE)
    };
    if points.is_empty() {
        (0..8).map(|at| site.transform.transform_point3(corner(at))).collect()
    } else {
        points
    }
}
