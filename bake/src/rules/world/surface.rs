//! Checks the nodes of the World's Surface, which Blender has rendered.

use std::collections::HashSet;

use glam::Vec3;

use super::WORLD_VIEW;
use crate::facts::{Node, Shaded};
use crate::finding::Kind;
use crate::rules::settings::Reader;
use crate::rules::shader::links::path_to_output;
use crate::rules::{Judge, images};

/// Checks the tree, and gives its colour if it is a plain Background.
pub fn read(judge: &mut Judge<'_>, world: &Shaded, root: usize) -> Vec3 {
    let path = path_to_output(judge.facts, root);
    let Some(&[tree, at]) = path.last() else { return Vec3::ZERO };
    let nodes = &judge.facts.trees[tree].nodes;
    let Some([surface, _]) = nodes[at].input("Surface").and_then(|socket| socket.link) else {
        return Vec3::ZERO;
    };
    check_upstream(judge, world, path);
    background(&nodes[surface]).unwrap_or_default().clamp(Vec3::ZERO, Vec3::splat(schemas::LARGEST))
}

fn background(node: &Node) -> Option<Vec3> {
    Some(
        Vec3::from(node.input("Color")?.value.triple()?)
            * node.input("Strength")?.value.number()?,
    )
}

/// Checks every node upstream of those in `waiting`, which holds pairs of tree and node indices.
fn check_upstream(judge: &mut Judge<'_>, world: &Shaded, mut waiting: Vec<[usize; 2]>) {
    let facts = judge.facts;
    let mut seen = HashSet::new();
    while let Some([tree, at]) = waiting.pop() {
        if !seen.insert([tree, at]) {
            continue;
        }
        let nodes = &facts.trees[tree].nodes;
        let node = &nodes[at];
        for [source, output] in node.inputs.iter().filter_map(|input| input.link) {
            waiting.push([tree, source]);
            check_view(judge, world, &nodes[source], output);
        }
        if let Some(image) = node.image.filter(|_| !node.muted) {
            images::check_files(judge, image, "drew it magenta");
        }
        if let Some(group) = node.group.filter(|_| !node.muted) {
            let inner = facts.trees[group].nodes.iter().enumerate();
            waiting.extend(inner.filter(|(_, node)| node.active).map(|(at, _)| [group, at]));
        }
    }
}

fn check_view(judge: &mut Judge<'_>, world: &Shaded, node: &Node, output: usize) {
    let Node { label, name, .. } = node;
    let output = &node.outputs[output].name;
    let mut settings = Reader::new(judge.facts, "node", node.settings);
    let turns = match node.kind.trim_start_matches("ShaderNode") {
        "TexCoord" => ["Window", "Camera"].contains(&output.as_str()),
        "CameraData" => true,
        "LightPath" => output == "Ray Length",
        "VectorTransform" => {
            (settings.text("convert_from") == "CAMERA") != (settings.text("convert_to") == "CAMERA")
        }
        _ => false,
    };
    if turns && !node.muted {
        let fault = WORLD_VIEW
            .fault(format!("uses the {output} output of the {label} node \"{name}\", which depends on the view"))
            .at("Shader Editor > World", name, "node_tree")
            .values(output, "a direction in the world")
            .help("Use the Texture Coordinate node's Generated output. Its Z is the height in the sky.");
        judge.report(Kind::World, &world.block, fault.instead("drew it as from one fixed camera"));
    }
}
