//! Grows the boxes of meshes whose material moves their vertices, so that culling keeps them.
//!
//! How far a program may move a vertex cannot be read from it, so it is run at some of the
//! vertices, with each image at its extremes.

use glam::{Vec3, Vec4};
use rayon::prelude::*;
use schemas::program;
use schemas::render::{Chunk, Mesh};
use schemas::world::MAX_DISTANCE;

use crate::cache::Key;
use crate::facts::Facts;
use crate::level::{Art, Drawn, MaterialSource};
use crate::trial::Trials;

/// How many points of each drawn selection are tried.
const TRIALS: usize = 512;
/// The factor that allows for the points that were not tried.
const MARGIN: f32 = 1.5;

/// Returns whether each mesh is displaced. `mesh_of` has the index of each drawn selection's mesh,
/// and `halves` gives a texture's 16-bit floats, if it has any.
pub fn grow_bounds<'t>(
    facts: &Facts,
    art: &Art<'_>,
    meshes: &mut [Mesh],
    mesh_of: &[usize],
    halves: impl Fn(u32) -> Option<&'t [u16]>,
) -> Vec<bool> {
    let extremes_of = |source: &MaterialSource| {
        let read =
            source.material.samplers.iter().filter(|_| source.program.displacement.is_some());
        extremes(read.filter_map(|sampler| halves(sampler.texture)).flatten())
    };
    let extremes: Vec<_> = art.materials.iter().map(extremes_of).collect();
    let reach = |drawn: &Drawn| {
        reach(facts, drawn, &art.materials[drawn.material], extremes[drawn.material])
    };
    let reaches: Vec<_> = art.drawn.par_iter().map(reach).collect();
    let mut growths: Vec<Option<f32>> = vec![None; meshes.len()];
    for (reach, mesh) in reaches.into_iter().zip(mesh_of) {
        if reach > growths[*mesh] {
            growths[*mesh] = reach;
        }
    }
    for (mesh, growth) in meshes.iter_mut().zip(&growths) {
        let Some(growth) = *growth else { continue };
        let grown = |chunk: &Chunk| Chunk { bounds: chunk.bounds.grown(growth), ..*chunk };
        mesh.chunks = mesh.chunks.iter().map(grown).collect();
        mesh.key = Key::new("grown").with(&mesh.key).with(&[growth]).finish().into();
    }
    growths.iter().map(Option::is_some).collect()
}

/// The least and the most of some 16-bit floats, and of 0 and 1.
fn extremes<'t>(halves: impl Iterator<Item = &'t u16>) -> [f32; 2] {
    let values = halves.map(|bits| half::f16::from_bits(*bits).to_f32());
    values.fold([0.0, 1.0], |[least, most], value| [least.min(value), most.max(value)])
}

/// How far the material moves a vertex, in the mesh's own units.
fn reach(facts: &Facts, drawn: &Drawn, source: &MaterialSource, extremes: [f32; 2]) -> Option<f32> {
    let mut offset = source.program.displacement?;
    let mut instructions = source.program.instructions.clone();
    program::prune(&mut instructions, vec![&mut offset]);
    let trials = Trials::new(facts, source, drawn);
    let reaches = (0..TRIALS).map(|number| {
        let trial = trials.at_corner(number, TRIALS);
        // What is not known here is at an extreme in each float, by the next bits of `number`.
        let mut turn = 0;
        let guess = || {
            turn += 4;
            let bit = |at: u32| extremes[number >> ((turn + at) % TRIALS.ilog2()) & 1];
            Vec4::from([0, 1, 2, 3].map(bit))
        };
        let offset = trial.run(&instructions, guess)[usize::from(offset)].truncate();
        let inverse = trial.transform().matrix3.inverse();
        let units_per_metre = Vec3::from([0, 1, 2].map(|axis| inverse.row(axis).length()));
        let stated = units_per_metre * source.needs.max_displacement;
        stated.max(MARGIN * (inverse * offset).abs()).max_element()
    });
    // An instance that is squashed flat has no inverse.
    Some(reaches.filter(|reach| reach.is_finite()).fold(0.0, f32::max).min(MAX_DISTANCE))
}
