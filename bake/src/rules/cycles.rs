//! What Cycles draws and the game does not. It matters only where there is bounced light.

use super::objects::Role;
use super::{Fault, Judge, rules};
use crate::finding::Kind;

rules! {
    CYCLES_DIFFERS = Advice "cycles-differs", "Cycles reads something that the game does not",
    "A scene with bounced light looks as Cycles renders it, but its lamps and materials are read as \
     EEVEE reads them. So the game passes over an area light's Spread, a lamp's nodes, a Material \
     Output that is only for Cycles, and a mesh's Ray Visibility for Diffuse and Glossy. Its \
     bounced light sees every material as the camera does, whatever a Light Path node says of \
     other rays. Is Shadow Ray is drawn.";
}

/// A Spread that is under this, in degrees, narrows a lamp's light visibly.
const WIDEST_SPREAD: f32 = 175.0;

pub fn check(judge: &mut Judge<'_>, roles: &[Role]) {
    let facts = judge.facts;
    let cycles = &facts.supplement.cycles;
    for (light, seen) in facts.lights.iter().zip(&cycles.lights) {
        if let Some(spread) = seen.spread.map(f32::to_degrees).filter(|it| *it < WIDEST_SPREAD) {
            let fault = CYCLES_DIFFERS
                .fault(format!("has a Spread of {spread:.0}°"))
                .at("Light Properties > Beam Shape", "Spread", "spread")
                .values(format!("{spread:.0}°"), "180°")
                .help("Set Spread to 180°. For a narrow beam, use a Spot light.");
            judge.report(Kind::Light, &light.block, fault.instead("spread its light over 180°"));
        }
        if seen.has_own_nodes {
            let fault = CYCLES_DIFFERS
                .fault("has nodes that change its light")
                .at("Light Properties > Nodes", "Nodes", "node_tree")
                .help("Leave it one white Emission of Strength 1, and set its Color and Power.");
            judge.report(Kind::Light, &light.block, fault.instead("passed over its nodes"));
        }
    }
    for material in cycles.own_outputs.iter().filter_map(|at| facts.materials.get(*at)) {
        let fault = CYCLES_DIFFERS
            .fault("has a Material Output that only Cycles reads")
            .at("Shader Editor", "Target", "node_tree")
            .help("Keep one Material Output, with its target set to All.");
        judge.report(Kind::Material, &material.block, fault.instead("drew what EEVEE reads"));
    }
    for part in facts.parts.iter().filter(|part| part.shown && part.geometry.is_some()) {
        let Role { seen, diffuse, glossy, .. } = roles[part.object];
        if seen && !(diffuse && glossy) {
            let fault = CYCLES_DIFFERS
                .fault("has its Diffuse or Glossy ray visibility off")
                .at("Object Properties > Visibility", "Ray Visibility", "visible_diffuse")
                .help("Turn both on. They show only while Cycles is the engine.");
            judge.report_object(part.object, fault.instead("let every ray see it"));
        }
    }
}

/// For a material that uses that output of a Light Path node.
pub fn light_path(output: &str) -> Fault {
    CYCLES_DIFFERS
        .fault(format!("tells rays apart by {output}"))
        .at("Shader Editor", output, "node_tree")
        .help(
            "Remove the link. To make a surface light its room more or less, change its Strength.",
        )
        .instead("let bounced light see it as the camera does")
}
