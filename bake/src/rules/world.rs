//! The World: the sky, and the game's own ambient light and fog.

use std::collections::HashSet;
use std::f32::consts::PI;

use glam::Vec3;
use schemas::lighting::{Fog, Lighting, Sky};
use schemas::sections::{ReflectedSky, WorldSections};

use super::properties::{FOG, GROUND_AMBIENT, SKY_AMBIENT};
use super::settings::Reader;
use super::shader::links::path_to_output;
use super::{Judge, images, interface, rules};
use crate::facts::{BufferId, Facts, Node, Shaded};
use crate::finding::Kind;

rules! {
    WORLD_VOLUME = Look "world-volume", "The World has a volume",
    "The game draws whatever feeds the World's Surface, which Blender renders for the bake. It \
     does not draw volumes. Its own fog is the World's custom property `hulken_fog_density`, per \
     metre, in the colour of the sky at the horizon.";
    WORLD_VIEW = Look "world-view", "The World depends on where the camera looks",
    "The game keeps the World as pictures of every direction: what the camera sees, what lights \
     the level and what is reflected, so a Light Path node may tell those apart. It cannot keep \
     one that turns with the view, through Window or Camera coordinates, Camera Data, a Vector \
     Transform with the camera's space, or Ray Length.";
    WORLD_BRIGHT = Advice "world-bright", "The World is brighter than EEVEE lets its light be",
    "EEVEE takes what is over the World's Sun Threshold out of its even light, and cuts off what is \
     over the scene's clamp for Indirect Light. Both are 10 at first, which a daylight sky in \
     physical units is far above. The game keeps all of that light, so its shadows are lighter.";
}

/// What the World shows, averaged.
#[derive(Clone, Copy)]
struct Averages {
    above: Vec3,
    below: Vec3,
    horizon: Vec3,
}

/// The lighting, and the sky that glossy surfaces reflect if it differs from the visible one.
pub fn read(judge: &mut Judge<'_>, indirect_clamp: f32) -> (Lighting, WorldSections) {
    let facts = judge.facts;
    let Some(world) = &facts.world else { return Default::default() };
    let mut settings = Reader::new(facts, "world", world.block.settings);
    let viewport_colour = Vec3::from(settings.triple("color"));
    let sun_threshold = settings.number("sun_threshold");
    settings.finish(judge, |judge| judge.subject(Kind::World, &world.block));
    let colour = world.tree.map_or(viewport_colour, |tree| read_nodes(judge, world, tree));
    let seen = picture(facts, facts.sky);
    let lighting = picture(facts, facts.supplement.diffuse_sky);
    let even = Averages { above: colour, below: colour, horizon: colour };
    let of_seen = seen.as_ref().map_or(even, averages);
    let Averages { above, below, .. } = lighting.as_ref().map_or(of_seen, averages);
    // The designer's own ambient colours are not meant to match EEVEE's.
    if world.block.colour(SKY_AMBIENT).is_none() || world.block.colour(GROUND_AMBIENT).is_none() {
        let light = above.max(below).max_element();
        check_brightness(judge, world, light, sun_threshold, indirect_clamp);
    }
    let sky = seen.as_ref().map(packed);
    let reflected = picture(facts, facts.supplement.glossy_sky).as_ref().map(packed);
    let reflected = reflected.filter(|reflected| Some(reflected) != sky.as_ref());
    let density = world.block.amount_or_default(FOG);
    let lighting = Lighting {
        sky_ambient: world.block.colour(SKY_AMBIENT).unwrap_or(above.into()),
        ground_ambient: world.block.colour(GROUND_AMBIENT).unwrap_or(below.into()),
        fog: Fog { colour: of_seen.horizon.into(), density },
        sky,
        ..Lighting::default()
    };
    (lighting, WorldSections { reflected_sky: reflected.map(ReflectedSky) })
}

/// Warns of each of EEVEE's two limits that the World's `light` exceeds. A limit of 0 is off.
fn check_brightness(
    judge: &mut Judge<'_>,
    world: &Shaded,
    light: f32,
    sun_threshold: f32,
    indirect_clamp: f32,
) {
    let fault = |message: String, label: &str, limit: f32| {
        WORLD_BRIGHT
            .fault(message)
            .values(format!("{limit:.1}"), "0, which is no limit")
            .help(format!(
                "Set {label} to 0, or dim the World and the lights and raise the Exposure."
            ))
            .instead("kept all of the World's light")
    };
    if sun_threshold > 0.0 && light > sun_threshold {
        let message = format!("gives a light of {light:.1}, which is over its Sun Threshold");
        let fault = fault(message, "Threshold", sun_threshold).at(
            "World Properties > Settings > Sun",
            "Threshold",
            "sun_threshold",
        );
        judge.report(Kind::World, &world.block, fault);
    }
    if indirect_clamp > 0.0 && light > indirect_clamp {
        let path = "eevee.clamp_surface_indirect";
        let message = format!("clamps indirect light below the {light:.1} that its World gives");
        let fault = fault(message, "Indirect Light", indirect_clamp).at(
            interface::panel("scene", path),
            "Indirect Light",
            path,
        );
        judge.report_scene(fault);
    }
}

/// Decodes an image of the sky, bottom row first.
fn picture(facts: &Facts, buffer: Option<BufferId>) -> Option<image::Rgb32FImage> {
    let picture = image::load_from_memory(facts.bytes(buffer?)).ok()?;
    Some(picture.flipv().into_rgb32f()).filter(|picture| picture.height() > 1)
}

fn packed(picture: &image::Rgb32FImage) -> Sky {
    let texels = picture.pixels().map(|pixel| rgb9e5(pixel.0.into())).collect();
    Sky { width: picture.width(), texels }
}

/// Checks the tree, and gives its colour if it is a plain Background.
fn read_nodes(judge: &mut Judge<'_>, world: &Shaded, root: usize) -> Vec3 {
    let path = path_to_output(judge.facts, root);
    let Some(&[tree, at]) = path.last() else { return Vec3::ZERO };
    let nodes = &judge.facts.trees[tree].nodes;
    let source = |name| nodes[at].input(name)?.link.map(|[node, _]| node);
    if source("Volume").is_some() {
        let fault = WORLD_VOLUME.fault("has a volume").at(
            "World Properties > Volume",
            "Volume",
            "node_tree",
        );
        let fault = fault
            .values("linked", "empty")
            .help(format!("Unlink the Volume, and set {FOG} for fog."));
        judge.report(Kind::World, &world.block, fault.instead("left it out"));
    }
    let Some(surface) = source("Surface") else { return Vec3::ZERO };
    check_upstream(judge, world, path);
    background(&nodes[surface]).unwrap_or_default().clamp(Vec3::ZERO, Vec3::splat(1e9))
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

/// The light on a surface that faces up and on one that faces down, and the horizon's colour.
fn averages(picture: &image::Rgb32FImage) -> Averages {
    let rows = picture.rows().enumerate().map(|(row, pixels)| {
        let elevation = PI * ((row as f32 + 0.5) / picture.height() as f32 - 0.5);
        let sum: Vec3 = pixels.map(|pixel| Vec3::from(pixel.0).min(Vec3::splat(BRIGHTEST))).sum();
        (elevation, sum / picture.width() as f32)
    });
    let rows: Vec<_> = rows.collect();
    let mean = |weight: &dyn Fn(f32) -> f32| {
        let total: f32 = rows.iter().map(|(elevation, _)| weight(*elevation)).sum();
        rows.iter().map(|(elevation, colour)| *colour * weight(*elevation)).sum::<Vec3>()
            / total.max(1e-9)
    };
    // EEVEE keeps only the constant and linear terms of the World's light, as the game's two
    // ambient colours do.
    let all = mean(&|elevation| elevation.cos());
    let raised = mean(&|elevation| (1.0 + elevation.sin()) * elevation.cos());
    let slope = (2.0 * (raised - all)).min(all).max(-all);
    Averages {
        above: all + slope,
        below: all - slope,
        horizon: mean(&|elevation| f32::from((0.0..0.06).contains(&elevation))),
    }
}

/// The most that RGB9E5 holds.
const BRIGHTEST: f32 = 65408.0;

fn rgb9e5(colour: Vec3) -> u32 {
    let colour = colour.clamp(Vec3::ZERO, Vec3::splat(BRIGHTEST));
    // The smallest shared exponent that keeps the largest mantissa under 511.5.
    let exponent = ((colour.max_element() / 511.5).log2().floor() + 25.0).clamp(0.0, 31.0);
    let [red, green, blue] =
        (colour / (exponent - 24.0).exp2()).round().to_array().map(|part| (part as u32).min(511));
    red | green << 9 | blue << 18 | (exponent as u32) << 27
}
