//! Where each mover's meshes go within one tick.

use glam::{Affine3A, BVec3, Vec3};
use schemas::Bounds;
use schemas::collision::ArchivedCollisionMesh;

use super::Map;
use super::box_tree::BoxTree;

pub struct MovingParts<'a> {
    pub map: &'a Map,
    /// Each mover's progress along its path as the tick starts and as it ends, from 0 to 1.
    spans: Vec<[f32; 2]>,
    parts: Vec<Part<'a>>,
    tree: BoxTree,
}

/// One mesh of a mover.
pub struct Part<'a> {
    pub mover: usize,
    pub mesh: &'a ArchivedCollisionMesh,
    /// Its transform while the mover is at rest.
    pub rest: Affine3A,
    /// All that it passes through in the tick.
    pub swept: Bounds,
    /// How far its fastest point goes in the tick, in metres.
    pub travel: f32,
}

impl<'a> MovingParts<'a> {
    pub fn new(map: &'a Map, spans: Vec<[f32; 2]>) -> Self {
        let collision = &map.world.collision;
        let mut parts = Vec::with_capacity(collision.moving.len());
        for each in collision.moving.iter() {
            let mover = each.mover as usize;
            let mesh = &collision.meshes[each.mesh as usize];
            let Some(root) = mesh.nodes.first() else { continue };
            let path = &map.setup.logic.movers[mover];
            let rest = Affine3A::from_cols_array(&each.transform);
            let [from, to] = spans[mover].map(|share| path.shift(share) * rest);
            let travel = furthest_move(root.bounds, &from, &to);
            // An arc strays from its chord by at most half of that chord.
            let bulge = if from.matrix3 == to.matrix3 { 0.0 } else { travel / 2.0 };
            let swept = root.bounds.transformed(&from).join(root.bounds.transformed(&to));
            parts.push(Part { mover, mesh, rest, swept: swept.grown(bulge), travel });
        }
        let tree = BoxTree::new(&Vec::from_iter(parts.iter().map(|part| part.swept).enumerate()));
        Self { map, spans, parts, tree }
    }

    pub fn is_moving(&self, mover: usize) -> bool {
        self.spans[mover][0] != self.spans[mover][1]
    }

    /// Keeps a mover where it was as the tick started.
    pub fn stop(&mut self, mover: usize) {
        self.spans[mover][1] = self.spans[mover][0];
    }

    /// A mover's transform from its rest pose, once the fraction `time` of the tick has passed.
    pub fn shift(&self, mover: usize, time: f32) -> Affine3A {
        let [from, to] = self.spans[mover];
        self.map.setup.logic.movers[mover].shift(from + (to - from) * time)
    }

    pub fn in_motion(&self) -> impl Iterator<Item = &Part<'a>> {
        self.parts.iter().filter(|part| self.is_moving(part.mover))
    }

    /// The parts that pass through `region`, in an order that owes nothing to their names.
    pub fn near(&self, region: Bounds) -> Vec<&Part<'a>> {
        let mut near = Vec::new();
        self.tree.touching(region, |at| near.push(&self.parts[at]));
        near.sort_by_key(|part| part.order());
        near
    }
}

impl Part<'_> {
    /// A key to sort by, made of where it is.
    pub fn order(&self) -> [[u32; 3]; 2] {
        [self.swept.min, self.swept.max].map(|corner| corner.map(f32::to_bits))
    }
}

/// The furthest that any point of a box goes from one transform to the other.
fn furthest_move(bounds: Bounds, from: &Affine3A, to: &Affine3A) -> f32 {
    let mut furthest = 0.0f32;
    for corner in 0..8 {
        let is_high = BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
        let point = Vec3::select(is_high, bounds.high(), bounds.low());
        let step = to.transform_point3(point) - from.transform_point3(point);
        furthest = furthest.max(step.length_squared());
    }
    furthest.sqrt()
}
