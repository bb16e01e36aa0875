//! What of a mesh collides, and what that goes along with.

use std::collections::BTreeMap;

use glam::Affine3A;
use schemas::Bounds;
use schemas::render::FIXED;
use schemas::sections::Surface;

use super::motion::{Carriers, Hung, Skinned};
use super::physics::{Bodies, PassiveShape};
use crate::facts::{Geometry, Placement};
use crate::level::{Selection, Solid, SolidShape};

/// Gathers the solids of one mesh.
pub struct Solids<'a> {
    pub geometry: &'a Geometry<'a>,
    /// Its triangles that collide.
    pub selection: &'a Selection,
    pub bodies: &'a Bodies,
    /// The placements of the Passive bodies that constraints name.
    pub jointed: &'a [usize],
    pub found: Vec<Solid>,
}

impl Solids<'_> {
    pub fn add(
        &mut self,
        carriers: &mut Carriers<'_>,
        placement: &Placement,
        skinned: Option<&Skinned>,
    ) {
        let surface = self.bodies.surface(placement.index, self.jointed);
        let hung = carriers.of(placement);
        match (self.bodies.passives.get(&placement.index).map(|it| &it.shape), skinned) {
            (Some(PassiveShape::Nothing), _) => {}
            (Some(PassiveShape::Made(points, faces)), _) => {
                self.place(
                    carriers,
                    SolidShape::Made(points.clone(), faces.clone()),
                    hung,
                    surface,
                );
            }
            (_, Some(skinned)) => {
                for (with, faces) in self.rigid_parts(skinned) {
                    let points = faces.iter().flatten().map(|at| skinned.shaped[*at as usize]);
                    let corners = (0..faces.len() as u32).map(|at| [0, 1, 2].map(|it| 3 * at + it));
                    let shape = SolidShape::Made(points.collect(), corners.collect());
                    self.place(carriers, shape, skinned.hung[with], surface);
                }
            }
            _ => self.place(carriers, SolidShape::Selected(self.selection.clone()), hung, surface),
        }
    }

    /// A skin's triangles, by what most of their corners go with.
    fn rigid_parts(&self, skinned: &Skinned) -> BTreeMap<usize, Vec<[u32; 3]>> {
        let mut parts: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for triangle in self.selection.triangles(self.geometry) {
            let vertices = self.geometry.vertices_of(triangle as usize);
            let [a, b, c] = vertices.map(|at| skinned.rigid[at as usize]);
            parts.entry(if b == c { b } else { a }).or_default().push(vertices);
        }
        parts
    }

    fn place(
        &mut self,
        carriers: &mut Carriers<'_>,
        shape: SolidShape,
        hung: Hung,
        surface: Surface,
    ) {
        let Hung { anchor, transform } = hung;
        let Some(carrier) = carriers.solid(anchor) else { return };
        let is_plain =
            |it: &&mut Solid| it.carrier == FIXED && it.surface == surface && it.shape == shape;
        if carrier == FIXED
            && let Some(known) = self.found.first_mut().filter(is_plain)
        {
            return known.transforms.push(transform);
        }
        let points = match &shape {
            _ if carrier == FIXED => &[],
            SolidShape::Made(points, _) => &points[..],
            SolidShape::Selected(_) => self.geometry.positions,
        };
        let reach = reach(carriers, hung, points);
        let solid = Solid { shape, transforms: vec![transform], carrier, surface, reach };
        // The first gathers those that stand still, of which there may be thousands.
        self.found.insert(if carrier == FIXED { 0 } else { self.found.len() }, solid);
    }
}

fn reach(carriers: &Carriers<'_>, hung: Hung, points: &[glam::Vec3]) -> Bounds {
    let transform: Affine3A = hung.transform;
    let bounds = Bounds::of(points.iter().map(|point| transform.transform_point3(*point)));
    if bounds.is_empty() { bounds } else { carriers.reach(hung.anchor, bounds) }
}
