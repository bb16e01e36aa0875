//! A weapon's own model: a .blend whose meshes are held at its origin, and point along +Y.

use glam::Vec3;
use schemas::Bounds;
use schemas::render::Instance;

use crate::facts::Facts;
use crate::finding::Kind;
use crate::level::{Drawn, Level, Selection};
use crate::rules::{
    Judge, Materials, attributes, dependencies, files, objects, rules, scene, values,
};

rules! {
    MODEL_MISSING = Broken "model-missing", "A weapon's model is missing",
    "A weapon's `model` in `game.toml` is the path of a .blend, from the folder of `game.toml`. \
     `bake import` makes one of a glTF file.";
    WEAPON_MODEL = Look "weapon-model", "A weapon's model would not be held as it is shown",
    "It is held at its file's origin, and points along +Y. It has at least one mesh, reaches at most \
     2 m from that origin, and is not animated.";
}

/// How far from its origin it may reach, in metres.
const LONGEST: f32 = 2.0;
/// Its muzzle is the middle of what lies within this many metres of its front.
const MUZZLE_DEPTH: f32 = 0.02;

/// A level with only art, whose instances have the carrier 0, and where its barrel ends.
pub fn read<'a>(facts: &'a Facts, judge: &mut Judge<'a>) -> (Level<'a>, Vec3) {
    files::check_sources(judge);
    dependencies::check(judge);
    scene::read(judge, true);
    let placements = facts.placements();
    let roles = objects::read_roles(judge, &placements);
    let mut materials = Materials::new(judge, &roles);
    let mut level = Level::new(judge.draft);
    let mut points = Vec::new();
    for (part, placements) in facts.parts.iter().zip(&placements) {
        let role = roles[part.object];
        let Some(index) = part.geometry.filter(|_| role.seen && !role.proxy) else { continue };
        let geometry = facts.geometry(index);
        if let Some(fault) = objects::stray_vertex(objects::reach_of(&geometry), placements) {
            judge.report_object(part.object, fault.instead("left it out"));
            continue;
        }
        let placed =
            Vec::from_iter(placements.iter().filter(|it| objects::is_placed_sanely(&it.transform)));
        for placement in &placed {
            points.extend(
                geometry.positions.iter().map(|it| placement.transform.transform_point3(*it)),
            );
        }
        let mut used = vec![false; part.materials.len().max(1)];
        for triangle in (0..geometry.triangles.len()).filter(|_| !placed.is_empty()) {
            used[geometry.slot_of(triangle, part.materials.len())] = true;
        }
        for slot in 0..used.len() {
            let Some(selection) = Selection::of_slots(index, &used, |each| each == slot) else {
                continue;
            };
            let material = materials.index_of(
                judge,
                part.materials.get(slot).copied().flatten(),
                part.object,
                false,
            );
            let source = materials.source(material);
            level.art.drawn.push(Drawn {
                selection,
                material,
                skin: None,
                // In the first person it is drawn small, just before the eye.
                casts_shadows: false,
                instances: placed
                    .iter()
                    .map(|it| Instance { transform: it.transform.to_cols_array(), carrier: 0 })
                    .collect(),
                instance_values: attributes::of_instances(
                    judge,
                    source,
                    part.object,
                    &geometry,
                    placed.iter().copied(),
                ),
            });
        }
    }
    materials.finish(&mut level.art);
    attributes::check(judge, &level.art);
    values::check(judge, &level.art);
    check_shape(judge, &level, &points);

    let front = points.iter().map(|point| point.y).fold(f32::MIN, f32::max);
    let muzzle = Bounds::of(points.iter().copied().filter(|point| point.y > front - MUZZLE_DEPTH));
    (level, if muzzle.is_empty() { Vec3::ZERO } else { muzzle.centre() })
}

fn check_shape(judge: &mut Judge<'_>, level: &Level<'_>, points: &[Vec3]) {
    let reach = points.iter().map(|point| point.length()).fold(0.0, f32::max);
    if level.art.drawn.is_empty() {
        let fault = WEAPON_MODEL.fault("is a weapon's model, and renders nothing");
        judge.report_scene(
            fault.help("Add a mesh, or enable one in renders.").instead("used the built-in one"),
        );
    } else if reach > LONGEST {
        let fault = WEAPON_MODEL
            .fault(format!("is a weapon's model, and reaches {reach:.1} m from its origin"));
        let help =
            "Scale it to a weapon's size, with its grip at the origin and its barrel along +Y.";
        judge.report_scene(
            fault
                .values(format!("{reach:.1} m"), format!("at most {LONGEST} m"))
                .help(help)
                .instead("drew it so"),
        );
    }
    let facts = judge.facts;
    let objects = facts.objects.iter().map(|it| (Kind::Object, &it.block));
    let materials = facts.materials.iter().map(|it| (Kind::Material, &it.block));
    for (kind, block) in objects.chain(materials).filter(|(_, block)| block.animated) {
        let fault = WEAPON_MODEL.fault("is part of a weapon's model, and is animated");
        let fault = fault.help("Clear its keyframes.");
        judge.report(kind, block, fault.instead("drew it as it is on the current frame"));
    }
}
