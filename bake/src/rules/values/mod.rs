//! Rules about the values that a material's nodes give on its own meshes, which only trials show.

pub mod extremes;
mod quad;
pub mod sparkle;

use rayon::prelude::*;
use schemas::Hash;

use super::{Fault, Judge};
use crate::cache::Key;
use crate::facts::Facts;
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
        let may_apply = extremes::may_apply(&source.program) || sparkle::may_apply(&source.program);
        if users.is_empty() || !may_apply {
            return Vec::new();
        }
        let step = users.len().div_ceil(MOST_MESHES);
        let tried = Vec::from_iter(users.into_iter().step_by(step));
        facts.answers.get_as(question(source, &tried), || try_material(facts, source, &tried))
    };
    let faults: Vec<_> = art.materials.par_iter().zip(users).map(faults_of).collect();
    for (source, faults) in art.materials.iter().zip(faults) {
        let Some(at) = source.origin else { continue };
        for fault in faults {
            judge.report(Kind::Material, &facts.materials[at].block, fault);
        }
    }
}

/// All that the trials read, but for the meshes themselves, which no edit changes.
fn question(source: &MaterialSource, tried: &[&Drawn]) -> Hash {
    let look = format!("{:?} {:?}", source.program, source.attributes);
    let mut key = Key::new("values").with(look.as_bytes());
    for drawn in tried {
        let selection = format!("{:?}", drawn.selection);
        key = key.with(selection.as_bytes()).with(&drawn.instances).with(&drawn.instance_values);
    }
    key.finish()
}

fn try_material(facts: &Facts, source: &MaterialSource, tried: &[&Drawn]) -> Vec<Fault> {
    let program = &source.program;
    let meshes = Vec::from_iter(tried.iter().map(|drawn| Trials::new(facts, source, drawn)));
    let cost = super::shader::cost::of(program) as usize;
    let count = (EFFORT / cost.max(1)).min(MOST_POINTS).div_ceil(meshes.len()).max(1);
    let points = meshes.iter().flat_map(|mesh| (0..count).map(move |at| mesh.inside(at, count)));
    let points = Vec::from_iter(points);
    let mut faults = Vec::new();
    if extremes::may_apply(program) {
        faults.extend(extremes::check(program, &points));
    }
    if sparkle::may_apply(program) {
        faults.extend(sparkle::check(program, &points));
    }
    faults
}
