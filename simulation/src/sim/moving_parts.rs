//! Where the meshes of each mover, and each animated one, go within one tick.

use std::collections::BTreeMap;

use glam::{Affine3A, BVec3, Vec3};
use schemas::Bounds;
use schemas::collision::ArchivedCollisionMesh;

use super::Map;
use super::box_tree::BoxTree;
use super::moment::{self, Moment};

pub struct MovingParts<'a> {
    pub map: &'a Map,
    /// Each mover's progress along its path as the tick starts and as it ends.
    spans: Vec<[f32; 2]>,
    /// The game's tick as this one starts and as it ends.
    ticks: [u64; 2],
    /// By the number of each animated carrier.
    keyed: BTreeMap<usize, Change>,
    parts: Vec<Part<'a>>,
    tree: BoxTree,
}

/// What an animated carrier does in a tick.
#[derive(Clone, Copy, PartialEq)]
enum Change {
    Stays,
    Moves,
    /// It is where it ends for the whole tick.
    Jumps,
    /// Bodies do not meet it: it ends hidden, or it has one with no room to give way.
    Vanishes,
}

/// One mesh of a mover or of an animated carrier.
pub struct Part<'a> {
    /// The number of its carrier.
    pub mover: usize,
    pub mesh: &'a ArchivedCollisionMesh,
    pub mesh_index: u32,
    /// Its transform while the mover is at rest.
    pub rest: Affine3A,
    /// All that it passes through in the tick.
    pub swept: Bounds,
    /// How far its fastest point goes in the tick, in metres.
    pub travel: f32,
}

impl<'a> MovingParts<'a> {
    pub fn new(map: &'a Map, spans: Vec<[f32; 2]>, ticks: [u64; 2]) -> Self {
        let tree = BoxTree::new(&[]);
        let mut all = Self { map, spans, ticks, keyed: BTreeMap::new(), parts: Vec::new(), tree };
        for (each, _) in map.moving_meshes() {
            let mover = each.mover as usize;
            let Some(mesh) = map.world.collision.meshes.get(each.mesh as usize) else { continue };
            let Some(root) = mesh.nodes.first() else { continue };
            let Some((change, shifts)) = all.change_of(mover) else { continue };
            if moment::is_keyed(mover) {
                all.keyed.insert(mover, change);
            }
            let rest = Affine3A::from_cols_array(&each.transform);
            let [from, to] = shifts.map(|shift| shift * rest);
            let travel = furthest_move(root.bounds, &from, &to);
            let travel = if change == Change::Moves { travel } else { 0.0 };
            // An arc strays from its chord by at most half of that chord.
            let bulge = if from.matrix3 == to.matrix3 { 0.0 } else { travel / 2.0 };
            let swept = root.bounds.transformed(&from).join(root.bounds.transformed(&to));
            let swept = swept.grown(bulge);
            all.parts.push(Part { mover, mesh, mesh_index: each.mesh, rest, swept, travel });
        }
        let boxes = all.parts.iter().map(|part| part.swept).enumerate();
        all.tree = BoxTree::new(&Vec::from_iter(boxes));
        all
    }

    /// With all that moves standing still, as on `tick`.
    pub fn still(map: &'a Map, shares: &[f32], tick: u64) -> Self {
        Self::new(map, shares.iter().map(|share| [*share; 2]).collect(), [tick; 2])
    }

    /// Once the fraction `time` of the tick has passed.
    fn moment(&self, time: f32) -> Moment<'a, impl Fn(usize) -> f32> {
        let [from, to] = self.ticks.map(|tick| tick as f64);
        let shares = move |mover: usize| {
            let [from, to] = self.spans[mover];
            from + (to - from) * time
        };
        Moment { map: self.map, ticks: from + (to - from) * f64::from(time), shares }
    }

    /// With its transforms as the tick starts and ends. `None` if it is hidden at both.
    fn change_of(&self, carrier: usize) -> Option<(Change, [Affine3A; 2])> {
        let end = |at: usize| {
            let shares = move |mover: usize| self.spans[mover][at];
            Moment { map: self.map, ticks: self.ticks[at] as f64, shares }
        };
        let [start, end] = [end(0), end(1)];
        Some(match (start.solid_shift(carrier), end.solid_shift(carrier)) {
            (None, None) => return None,
            (Some(from), None) => (Change::Vanishes, [from; 2]),
            (None, Some(to)) => (Change::Jumps, [to; 2]),
            (Some(from), Some(to)) if from == to => (Change::Stays, [from, to]),
            (Some(from), Some(to)) => {
                let jumps = self.map.graph().jumps((carrier as u32).into(), [&start, &end]);
                (if jumps { Change::Jumps } else { Change::Moves }, [from, to])
            }
        })
    }

    pub fn is_moving(&self, carrier: usize) -> bool {
        match self.spans.get(carrier) {
            Some([from, to]) => from != to,
            None => self.keyed.get(&carrier) == Some(&Change::Moves),
        }
    }

    /// Whether it moves, jumps, comes or goes.
    pub fn has_changed(&self, carrier: usize) -> bool {
        let change = self.keyed.get(&carrier);
        change.map_or_else(|| self.is_moving(carrier), |change| *change != Change::Stays)
    }

    pub fn is_solid(&self, carrier: usize) -> bool {
        self.keyed.get(&carrier) != Some(&Change::Vanishes)
    }

    /// Keeps each mover that moves a carrier where it was as the tick started. If there is none, the
    /// timeline moves it, and it passes through bodies instead.
    pub fn stop(&mut self, carrier: usize) {
        let mut movers = self.map.drivers(carrier);
        movers.retain(|mover| self.is_moving(*mover));
        if movers.is_empty() && moment::is_keyed(carrier) {
            self.keyed.insert(carrier, Change::Vanishes);
            return;
        }
        for mover in movers {
            self.spans[mover][1] = self.spans[mover][0];
        }
        for carrier in Vec::from_iter(self.keyed.keys().copied()) {
            if self.is_solid(carrier) {
                let change = self.change_of(carrier).map_or(Change::Vanishes, |found| found.0);
                self.keyed.insert(carrier, change);
            }
        }
    }

    /// A carrier's transform, once the fraction `time` of the tick has passed.
    pub fn shift(&self, carrier: usize, time: f32) -> Affine3A {
        let jumps = self.keyed.get(&carrier) == Some(&Change::Jumps);
        self.moment(if jumps { 1.0 } else { time }).shift(carrier)
    }

    /// A carrier's transforms at two times of the tick, which are alike if it jumps. It need have
    /// no mesh.
    pub fn span(&self, carrier: usize, times: [f32; 2]) -> [Affine3A; 2] {
        let jumps = matches!(self.change_of(carrier), Some((Change::Jumps, _)));
        times.map(|time| self.moment(if jumps { 1.0 } else { time }).shift(carrier))
    }

    pub fn in_motion(&self) -> impl Iterator<Item = &Part<'a>> {
        self.parts.iter().filter(|part| self.has_changed(part.mover))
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
pub fn furthest_move(bounds: Bounds, from: &Affine3A, to: &Affine3A) -> f32 {
    let mut furthest = 0.0f32;
    for corner in 0..8 {
        let is_high = BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
        let point = Vec3::select(is_high, bounds.high(), bounds.low());
        let step = to.transform_point3(point) - from.transform_point3(point);
        furthest = furthest.max(step.length_squared());
    }
    furthest.sqrt()
}
