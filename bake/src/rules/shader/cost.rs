//! Warns of a material whose nodes take too much of a frame.

use schemas::program::{self, Program};

use super::baking;
use crate::finding::Kind;
use crate::rules::{Judge, rules};

rules! {
    MATERIAL_COSTLY = Advice "material-costly", "A material's nodes take too long to work out",
    "The game works out a material's nodes for each pixel of each frame. With more than 10,000 \
     operations, a material that fills a 1080p screen takes an integrated GPU about a whole frame. \
     A 3D Noise Texture takes about 380 for each step of its Detail, and three times that for its \
     Color or under a Bump node. A linked Detail counts as 15.\n\n\
     The fix has Blender bake the material's linked inputs to images. It is offered only where that \
     keeps the look: not for nodes that depend on the view, the light or the object, nor for \
     displacement, nor for more than 1024 square metres, nor for meshes whose modifiers make new \
     faces. A pattern that turns out finer than its image is left as it was.";
}

/// Two million pixels of this many take 14 ms at 1.5 million million operations a second.
const MOST_OPERATIONS: u32 = 10_000;

/// About how many operations a program takes for each pixel.
pub fn of(program: &Program) -> u32 {
    let needed = program::needed(&program.instructions, program.surface.values());
    let for_pixels = program.instructions.iter().zip(needed).filter(|(_, needed)| *needed);
    for_pixels.map(|(instruction, _)| instruction.op.cost()).fold(0, u32::saturating_add)
}

pub fn check(judge: &mut Judge<'_>, material: usize, program: &Program) {
    let cost = of(program);
    if cost <= MOST_OPERATIONS {
        return;
    }
    let fix = baking::offer(judge, material);
    let help = match fix {
        Some(_) => "Lower its textures' Detail, or bake it to images.",
        None => "Lower its textures' Detail, or use an image that tiles in place of one.",
    };
    let about = cost.next_multiple_of(1000);
    let fault = MATERIAL_COSTLY
        .fault(format!("takes about {about} operations for each pixel"))
        .at("Shader Editor", "Nodes", "node_tree")
        .values(about, format!("at most {MOST_OPERATIONS}"))
        .help(help)
        .instead("drew it all the same")
        .fix(fix);
    judge.report(Kind::Material, &judge.facts.materials[material].block, fault);
}
