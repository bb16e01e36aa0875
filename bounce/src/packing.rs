//! Lays out what was traced as a light file.

use glam::Vec3;
use schemas::light::{Capture, Light, Link, Probe, Split, Target};
use schemas::rgb9e5;

use crate::cube::AmbientCube;
use crate::probes::Probes;
use crate::space::{SOLID, Space};
use crate::transport::Surroundings;

/// A pocket whose clearance is under this share of its cell's side is a crack between stones.
const CRACK: f32 = 0.05;

/// `chosen` has what each pocket reflects, and `pictures` each capture with its texels.
pub fn light(
    space: &Space,
    pockets: &[Surroundings],
    probes: Probes,
    chosen: &[[u8; 4]],
    pictures: &[(Capture, Vec<u32>)],
    capture_side: u32,
) -> Light {
    let targets = targets(space, pockets);
    let marked = |link: Link| match link.target() {
        Target::Pocket(at) => Link::to(targets[at]),
        _ => link,
    };
    let split = |split: &Split| Split { sides: split.sides.map(marked), ..*split };
    let probe = |light: &AmbientCube| Probe { faces: light.map(rgb9e5::pack), captures: [0; 4] };
    let mut packed: Vec<_> = probes.light.iter().map(probe).collect();
    for (corners, captures) in probes.corners.iter().zip(chosen) {
        for corner in corners {
            packed[*corner as usize].captures = *captures;
        }
    }
    Light {
        grid: space.grid,
        tree: space.tree.iter().copied().map(marked).collect(),
        splits: space.splits.iter().map(split).collect(),
        pockets: probes.corners.into(),
        probes: packed.into(),
        captures: pictures.iter().map(|(capture, _)| *capture).collect(),
        capture_side,
        texels: pictures.iter().flat_map(|(_, texels)| texels).copied().collect(),
    }
}

/// Says of each pocket how far the game may trust it.
fn targets(space: &Space, pockets: &[Surroundings]) -> Vec<Target> {
    let mut targets = Vec::new();
    for in_cell in space.pockets.chunk_by(|a, b| a.cell.low == b.cell.low) {
        let own = targets.len()..targets.len() + in_cell.len();
        let buried: Vec<_> = own.clone().map(|at| is_buried(space, at, &pockets[at])).collect();
        // With too few planes, the wall between two rooms may be anywhere in the cell.
        let is_doubtful = !in_cell[0].is_complete && buried.iter().filter(|it| !**it).count() > 1;
        targets.extend(own.zip(buried).map(|(at, is_buried)| match (is_buried, is_doubtful) {
            (true, _) => Target::Buried(at),
            (false, true) => Target::Doubtful(at),
            (false, false) => Target::Pocket(at),
        }));
    }
    targets
}

/// Nothing strays past a wall whose plane is exact, so a room under a plain roof is never buried.
fn is_buried(space: &Space, at: usize, surroundings: &Surroundings) -> bool {
    let pocket = &space.pockets[at];
    let side = pocket.cell.side();
    let is_uneven =
        |cover: f32| !space.pockets[space.find(pocket.anchor + Vec3::Z * cover).0].is_exact;
    at == SOLID
        || !pocket.is_exact && (pocket.cover.is_some() || surroundings.clearance < CRACK * side)
        || pocket.cover.is_some_and(|cover| cover < side && is_uneven(cover))
}
