//! Samples a dense mesh for the solver, whose work grows with the square of the triangles near a body.
//! A crate against a sculpted head would take seconds for each tick.

use foldhash::HashSet;
use glam::Vec3;
use schemas::Bounds;
use schemas::collision::Triangle;

/// A body with more triangles than this in its way meets only a sample of the small ones.
const DENSE: usize = 1024;
/// The size of that sample, at most.
const SAMPLE: usize = 256;
/// The least spacing of a sample, in metres.
const FINEST: f32 = 1.0 / 256.0;

/// The indices of the triangles to solve with, in order. They and `sweeps` are relative to `origin`.
pub fn choose(triangles: &[Triangle], origin: Vec3, sweeps: &[Bounds]) -> Vec<usize> {
    if triangles.len() <= DENSE {
        return (0..triangles.len()).collect();
    }
    let boxes = Vec::from_iter(triangles.iter().map(|triangle| Bounds::of(triangle.corners)));
    let mut is_chosen = vec![false; boxes.len()];
    for sweep in sweeps {
        let met = Vec::from_iter((0..boxes.len()).filter(|at| sweep.touches(boxes[*at])));
        for at in if met.len() > DENSE { sample(&boxes, met, origin) } else { met } {
            is_chosen[at] = true;
        }
    }
    (0..boxes.len()).filter(|at| is_chosen[*at]).collect()
}

/// One triangle in each cell of a grid that is coarse enough, and all that are larger than a cell.
fn sample(boxes: &[Bounds], mut kept: Vec<usize>, origin: Vec3) -> Vec<usize> {
    let mut cell = FINEST;
    while kept.len() > SAMPLE {
        let mut taken = HashSet::default();
        // The grid is the world's, so that a body at rest has the same sample in each tick.
        let cell_of = |bounds: Bounds| ((bounds.centre() + origin) / cell).floor().as_i64vec3();
        kept.retain(|at| {
            boxes[*at].size().max_element() > cell || taken.insert(cell_of(boxes[*at]))
        });
        cell *= 2.0;
    }
    kept
}
