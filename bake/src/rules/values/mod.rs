//! Rules about the values that a material's nodes give on its own meshes, which only trials show.

pub mod extremes;
mod quad;
pub mod sparkle;

use rayon::prelude::*;

use super::{Fault, Judge};
use crate::finding::Kind;
use crate::level::{Art, Drawn, MaterialSource};
use crate::trial::Trials;

/// The most meshes of one material that are tried.
const MOST_MESHES: usize = 4;
/// How many points of a material are tried, unless that takes more operations than `EFFORT`.
const MOST_POINTS: usize = 128;
const EFFORT: usize = 500_000;

pub fn check(judge: &mut Judge<'_>, art: &Art<'_>) {
    let facts = judge.facts;
    let mut users: Vec<Vec<&Drawn>> = vec![Vec::new(); art.materials.len()];
    for drawn in &art.drawn {
        users[drawn.material].push(drawn);
    }
    let faults_of = |(source, users): (&MaterialSource, Vec<&Drawn>)| -> Vec<Fault> {
        let program = &source.program;
        let [tries_extremes, tries_sparkle] =
            [extremes::may_apply(program), sparkle::may_apply(program)];
        if users.is_empty() || !(tries_extremes || tries_sparkle) {
            return Vec::new();
        }
        let tried = users.iter().step_by(users.len().div_ceil(MOST_MESHES));
        let meshes = Vec::from_iter(tried.map(|drawn| Trials::new(facts, source, drawn)));
        let cost = super::shader::cost::of(program) as usize;
        let count = (EFFORT / cost.max(1)).min(MOST_POINTS).div_ceil(meshes.len()).max(1);
        let points =
            meshes.iter().flat_map(|mesh| (0..count).map(move |at| mesh.inside(at, count)));
        let points = Vec::from_iter(points);
        let mut faults =
            if tries_extremes { extremes::check(program, &points) } else { Vec::new() };
        if tries_sparkle {
            faults.extend(sparkle::check(program, &points));
        }
        faults
    };
    let faults: Vec<_> = art.materials.par_iter().zip(users).map(faults_of).collect();
    for (source, faults) in art.materials.iter().zip(faults) {
        let Some(at) = source.origin else { continue };
        for fault in faults {
            judge.report(Kind::Material, &facts.materials[at].block, fault);
        }
    }
}
