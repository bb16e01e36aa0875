//! The World: the sky, and the game's own ambient light and fog.

use std::f32::consts::PI;

use glam::Vec3;
use schemas::lighting::{Fog, Lighting, Sky};

use super::properties::{FOG, GROUND_AMBIENT, SKY_AMBIENT};
use super::settings::Reader;
use super::{Judge, images, rules};
use crate::facts::{Node, Shaded, Tree};
use crate::finding::Kind;

rules! {
    WORLD_VOLUME = Look "world-volume", "The World has a volume",
    "The game draws whatever feeds the World's Surface, which Blender renders for the bake. It \
     does not draw volumes. Its own fog is the World's custom property `hulken_fog_density`, per \
     metre, in the colour of the sky at the horizon.";
}

/// What the World shows, averaged.
struct Averages {
    above: Vec3,
    below: Vec3,
    horizon: Vec3,
}

pub fn read(judge: &mut Judge<'_>) -> Lighting {
    let facts = judge.facts;
    let Some(world) = &facts.world else { return Lighting::default() };
    let mut settings = Reader::new(facts, "world", world.block.settings);
    let viewport_colour = Vec3::from(settings.triple("color"));
    settings.finish(judge, |judge| judge.subject(Kind::World, &world.block));
    let colour =
        world.tree.map_or(viewport_colour, |tree| read_nodes(judge, world, &facts.trees[tree]));
    let picture = facts.sky.and_then(|buffer| image::load_from_memory(facts.bytes(buffer)).ok());
    let picture =
        picture.map(|picture| picture.flipv().into_rgb32f()).filter(|each| each.height() > 1);
    let Averages { above, below, horizon } = picture
        .as_ref()
        .map_or(Averages { above: colour, below: colour, horizon: colour }, averages);
    Lighting {
        sky_ambient: world.block.colour(SKY_AMBIENT).unwrap_or(above.into()),
        ground_ambient: world.block.colour(GROUND_AMBIENT).unwrap_or(below.into()),
        fog: Fog { colour: horizon.into(), density: world.block.amount(FOG).unwrap_or(0.0) },
        sky: picture.map(|picture| Sky {
            width: picture.width(),
            texels: picture.pixels().map(|pixel| rgb9e5(pixel.0.into())).collect(),
        }),
        ..Lighting::default()
    }
}

/// Checks the tree, and gives its colour if it is a plain Background.
fn read_nodes(judge: &mut Judge<'_>, world: &Shaded, tree: &Tree) -> Vec3 {
    let Some(output) = tree.output.map(|at| &tree.nodes[at]) else { return Vec3::ZERO };
    let source = |name| output.input(name)?.link.map(|[node, _]| node);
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
    check_images(judge, tree, vec![surface], &mut Vec::new());
    background(&tree.nodes[surface]).unwrap_or_default().clamp(Vec3::ZERO, Vec3::splat(1e9))
}

fn background(node: &Node) -> Option<Vec3> {
    Some(
        Vec3::from(node.input("Color")?.value.triple()?)
            * node.input("Strength")?.value.number()?,
    )
}

/// Blender would render a missing image as magenta.
fn check_images(
    judge: &mut Judge<'_>,
    tree: &Tree,
    mut waiting: Vec<usize>,
    groups: &mut Vec<usize>,
) {
    let mut seen = vec![false; tree.nodes.len()];
    while let Some(at) = waiting.pop() {
        let node = &tree.nodes[at];
        if std::mem::replace(&mut seen[at], true) {
            continue;
        }
        waiting.extend(node.inputs.iter().filter_map(|input| Some(input.link?[0])));
        if let Some(image) =
            node.image.filter(|at| !node.muted && images::is_linked(&judge.facts.images[*at]))
        {
            images::find_file(judge, image);
        }
        if let Some(group) = node.group.filter(|group| !groups.contains(group)) {
            groups.push(group);
            let inner = &judge.facts.trees[group];
            let outputs = (0..inner.nodes.len()).filter(|at| inner.nodes[*at].active).collect();
            check_images(judge, inner, outputs, groups);
        }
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
    // EEVEE keeps only the mean and the slope of the World's light, as the game's two colours do.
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
    // The smallest shared exponent that leaves the largest part under 511.5.
    let exponent = ((colour.max_element() / 511.5).log2().floor() + 25.0).clamp(0.0, 31.0);
    let [red, green, blue] =
        (colour / (exponent - 24.0).exp2()).round().to_array().map(|part| (part as u32).min(511));
    red | green << 9 | blue << 18 | (exponent as u32) << 27
}
