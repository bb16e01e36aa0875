//! Decides whether baking a node to an image would keep a material's appearance, so that the fix is
//! offered only then. Blender checks the images themselves when it makes them.

use super::Judge;
use crate::facts::{Facts, Node, Tree};
use crate::finding::Action;
use crate::paths;
use crate::rules::settings::Reader;

/// The largest surface that is baked, in square metres: the largest image at 32 texels a metre.
const MOST_AREA: f32 = 1024.0;
/// Modifiers that neither copy faces nor make new ones, so that each keeps its place in the image.
const HARMLESS_MODIFIERS: [&str; 5] =
    ["TRIANGULATE", "WEIGHTED_NORMAL", "EDGE_SPLIT", "SUBSURF", "SMOOTH"];
/// Nodes that depend on nothing but their inputs and the mesh, alike in Cycles and in EEVEE.
const PURE: &str = "TexBrick TexChecker TexGabor TexGradient TexImage TexMagic TexNoise TexVoronoi \
    TexWave TexWhiteNoise Blackbody BrightContrast Clamp CombineColor CombineXYZ FloatCurve Gamma \
    HueSaturation Invert MapRange Mapping Math Mix MixRGB Normal NormalMap RadialTiling RGB RGBCurve \
    RGBToBW SeparateColor SeparateXYZ UVMap ValToRGB Value VectorCurve VectorMath VectorRotate \
    VertexColor Wavelength Group NodeGroupInput NodeGroupOutput NodeReroute";

/// What a value varies with. Each may also vary with those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Varies {
    Mesh,
    Placement,
    /// The view, the light or the object.
    Otherwise,
}

/// The fix for a material's procedural nodes, if it would work.
pub fn offer(judge: &Judge<'_>, material: usize) -> Option<Action> {
    let facts = judge.facts;
    let root = &facts.trees[facts.materials[material].tree?];
    let library = facts.materials[material].block.library;
    // The fix bakes every procedural input at once.
    let varies = tree_varies(facts, root, &mut Vec::new());
    // The fix bakes only what feeds a shader.
    let displacement = root.output.and_then(|at| root.nodes[at].input("Displacement"));
    let is_displaced = displacement.is_some_and(|socket| socket.link.is_some());
    if varies == Varies::Otherwise || is_displaced || facts.path.is_empty() {
        return None;
    }
    let mut area = 0.0;
    let mut meshes = Vec::new();
    for (part, placements) in facts.parts.iter().zip(facts.placements()) {
        let Some(at) = part.geometry.filter(|_| part.materials.contains(&Some(material))) else {
            continue;
        };
        let object = &facts.objects[part.object];
        let mut modifiers = facts.supplement.modifiers.get(&part.object).into_iter().flatten();
        let is_shared = meshes.contains(&at);
        if object.kind != "MESH"
            || object.block.library != library
            || !modifiers.all(|kind| HARMLESS_MODIFIERS.contains(&kind.as_str()))
            || (varies == Varies::Placement && (is_shared || part.instanced))
        {
            return None;
        }
        let geometry = facts.geometry(at);
        let slots = part.materials.len();
        let own = (0..geometry.triangles.len()).filter(|triangle| {
            part.materials[geometry.slot_of(*triangle, slots)] == Some(material)
        });
        let sizes = placements.iter().map(|each| each.transform.matrix3);
        let largest =
            sizes.max_by(|a, b| a.determinant().abs().total_cmp(&b.determinant().abs()))?;
        if !is_shared {
            for [a, b, c] in own.map(|triangle| geometry.points_of(triangle)) {
                area += (largest * (b - a)).cross(largest * (c - a)).length() / 2.0;
            }
        }
        meshes.push(at);
    }
    let folder = judge.policy.textures.clone();
    let path = paths::stored(&folder, paths::folder_of(&judge.file_of(library)))?;
    (area <= MOST_AREA).then_some(Action::BakeMaterial { folder, path })
}

/// The most that any linked value in a tree or its groups varies with.
fn tree_varies(facts: &Facts, tree: &Tree, groups: &mut Vec<usize>) -> Varies {
    let mut most = Varies::Mesh;
    for [at, output] in tree.nodes.iter().flat_map(|node| &node.inputs).filter_map(|each| each.link)
    {
        let node = &tree.nodes[at];
        if node.outputs[output].kind != "SHADER" && !node.muted {
            most = most.max(node_varies(facts, node, output));
        }
        if let Some(group) = node.group.filter(|group| !groups.contains(group)) {
            groups.push(group);
            most = most.max(tree_varies(facts, &facts.trees[group], groups));
        }
    }
    most
}

fn node_varies(facts: &Facts, node: &Node, output: usize) -> Varies {
    let mut settings = Reader::new(facts, "node", node.settings);
    let kind = node.kind.trim_start_matches("ShaderNode");
    let has_object = settings.take("object").is_some_and(|object| object.value != object.default);
    match (kind, node.outputs[output].id.as_str()) {
        ("TexCoord", "Object") if has_object => Varies::Placement,
        ("TexCoord", "Generated" | "UV" | "Object" | "Normal") => Varies::Mesh,
        ("NewGeometry", "Position" | "Normal" | "True Normal") | ("Bump", _) => Varies::Placement,
        ("Attribute", _) if settings.text("attribute_type") == "GEOMETRY" => Varies::Mesh,
        _ if PURE.split_whitespace().any(|pure| pure == kind) => Varies::Mesh,
        _ => Varies::Otherwise,
    }
}
