//! Reports the motion that Blender shows and the game would not.

use glam::Vec3;

use super::{Anchor, Carriers, series};
use crate::facts::motion::{Frozen, Node, Unstored};
use crate::facts::{Placement, Value};
use crate::finding::{Kind, Subject};
use crate::rules::properties::{ACTUATOR, CONTROL_POINT, DUMMY, SPAWN, TARGET, WATER};
use crate::rules::{Fault, Judge, rules};

rules! {
    ANIMATION = Advice "animation", "Something moves or changes in a way that the game does not play",
    "The game plays transforms, visibility, bones, shape keys, lamps and the inputs of materials' \
     nodes, however they are keyed, driven or constrained. It cannot play particles, changing \
     topology, other modifiers that deform over time, image sequences, or keys on the World and on \
     other settings. It takes those as they are on the current frame. Spawns, dummies, water, pickups \
     and actuators stay where they start. A constraint or a driver does not follow what only the game \
     moves, such as a rigid body or a mover, but a child does.";
    SIMULATION = Advice "simulation", "A mesh is simulated as cloth, a soft body or a fluid",
    "The game simulates only rigid bodies. It draws such a mesh as it is on the current frame.";
}

const AS_IT_IS: &str = "kept it as it is on the current frame";

pub fn check(judge: &mut Judge<'_>) {
    for Frozen { owner, what } in &judge.facts.supplement.motion.frozen {
        let library = owner.library.map(|at| judge.file_of(Some(at)));
        judge.report_on(
            Subject { kind: owner.kind, name: owner.name.clone(), library },
            fault(what),
        );
    }
    check_numbers(judge);
    check_powers(judge);
}

fn check_powers(judge: &mut Judge<'_>) {
    let facts = judge.facts;
    let motion = &facts.supplement.motion;
    let powers = motion
        .lights
        .iter()
        .filter_map(|(at, keys)| Some((facts.lights.get(*at)?, keys.get("energy")?)));
    for (light, power) in powers {
        if motion.values(facts, *power).iter().any(|watts| *watts < 0.0) {
            let fault = ANIMATION
                .fault("has a Power that is animated to below zero")
                .at("Light Properties", "Power", "energy")
                .help("Keep its curve at zero or above.");
            judge.report(Kind::Light, &light.block, fault.instead("made it dark there"));
        }
    }
}

fn check_numbers(judge: &mut Judge<'_>) {
    let facts = judge.facts;
    let motion = &facts.supplement.motion;
    for (at, series) in motion.series.iter().enumerate() {
        if series.sources.is_empty()
            || motion.values(facts, at).iter().copied().all(series::is_storable)
        {
            continue;
        }
        let fault = ANIMATION
            .fault("has an animated value that is not finite, or is huge, on some frame")
            .at("Graph Editor", "Value", "animation_data")
            .help("Clamp the driver or the curve that gives it.")
            .instead("made it zero there");
        let moved =
            motion.nodes.iter().find(|node| node.transform == at).and_then(|node| node.object);
        match moved.or(series.sources.iter().find_map(|source| *source)) {
            Some(object) => judge.report_object(object, fault),
            None => judge.report_scene(fault),
        }
    }
}

/// `plays` says how many instances of an object actuators play.
pub fn check_played_materials(judge: &mut Judge<'_>, plays: impl Fn(usize) -> usize) {
    let motion = &judge.facts.supplement.motion;
    for socket in &motion.sockets {
        let users = &motion.series[socket.value].sources;
        for object in users.iter().flatten() {
            let (others, instead) = match plays(*object) {
                0 => continue,
                _ if users.len() > 1 => ("another object", "let it loop with the timeline"),
                1 => continue,
                _ => ("its other instances", "played it by one of their actuators"),
            };
            let fault = ANIMATION
                .fault(format!(
                    "is played by an actuator, and shares a keyed material with {others}"
                ))
                .at("Material Properties", "Material", "material_slots")
                .help(
                    "Give each played object a material of its own, or take the keys off that one.",
                );
            judge.report_object(*object, fault.instead(instead));
        }
    }
}

/// For the node of a body that forces move.
pub fn check_body(judge: &mut Judge<'_>, node: &Node) {
    let motion = &judge.facts.supplement.motion;
    let rows = motion.values(judge.facts, node.transform).chunks(12);
    let mut scales =
        rows.map(|row| Vec3::from([0, 3, 6].map(|at| Vec3::from_slice(&row[at..]).length())));
    let first = scales.next().unwrap_or_default();
    let Some(object) = node.object else { return };
    if scales.any(|scale| scale.distance(first) > 1e-3 * first.length()) {
        let fault = ANIMATION
            .fault("is an Active rigid body whose Scale is animated")
            .at("Object Properties > Transform", "Scale", "scale")
            .help("Clear the keyframes on its Scale, or make the body Animated.");
        judge.report_object(object, fault.instead("kept the size that it starts with"));
    }
    if node.shown.is_some() {
        let fault = ANIMATION
            .fault("is an Active rigid body whose visibility is animated")
            .at("Object Properties > Visibility", "Renders", "hide_render")
            .help("Clear the keyframes on that setting, or make the body Animated.");
        judge.report_object(object, fault.instead("let it collide while it is hidden"));
    }
}

/// For a node that runs with the timeline. `is_played` says whether an actuator plays an object.
pub fn check_looped(judge: &mut Judge<'_>, node: &Node, is_played: impl Fn(usize) -> bool) {
    let facts = judge.facts;
    let mut sources = facts.supplement.motion.series[node.transform].sources.iter().flatten();
    let played = sources.find(|it| Some(**it) != node.object && is_played(**it));
    let Some((object, played)) = node.object.zip(played) else { return };
    let played = &facts.objects[*played].block.name;
    let fault = ANIMATION
        .fault(format!("follows \"{played}\", which an actuator plays, and has other motion too"))
        .at("Object Constraint Properties, or the Drivers editor", "Target", "constraints")
        .help(format!("Make it a child of \"{played}\" instead."));
    judge.report_object(object, fault.instead("looped all of its motion with the timeline"));
}

fn fault(what: &Unstored) -> Fault {
    let of_modifiers = |problem: String| {
        ANIMATION
            .fault(problem)
            .at("Modifier Properties", "Modifiers", "modifiers")
            .instead(AS_IT_IS)
    };
    match what {
        Unstored::Setting { label, path } => ANIMATION
            .fault(format!("has keyframes or a driver on \"{label}\", which the game does not play"))
            .at("Dope Sheet", label, path)
            .values("keyframes or a driver", "one value")
            .help("Right-click that setting, and choose Clear Keyframes or Delete Driver.")
            .instead(AS_IT_IS),
        Unstored::Topology => of_modifiers("changes its number of vertices or faces over time".into())
            .help("Apply the modifier that does so. To show several shapes, key the visibility of a copy of each."),
        Unstored::Order { cause } => {
            of_modifiers(format!("has {cause} after its Armature modifier, and the game moves the bones last"))
                .help(format!("Move {cause} above the Armature modifier."))
                .instead("applied it before the bones")
        }
        Unstored::OnCharacter => ANIMATION
            .fault("is a character's rig or is on its bone, and has keyframes of its own")
            .at("Dope Sheet", "Object Transforms", "animation_data")
            .help("Key a bone instead, or put an Empty on the bone and make this its child.")
            .instead(AS_IT_IS),
        Unstored::EditMode => ANIMATION
            .fault("is an armature in Edit Mode, in which Blender plays none of its poses")
            .at("3D Viewport", "Mode", "mode")
            .help("Leave Edit Mode.")
            .instead("kept it in Rest Position"),
        Unstored::UnderPlayed => ANIMATION
            .fault("has a keyed material, which the actuator that plays its parent does not reach")
            .at("Material Properties", "Material", "material_slots")
            .help("Give this object a play actuator of its own, or take the keys off its material.")
            .instead("let it loop with the timeline"),
        Unstored::Simulation { cause } => SIMULATION
            .fault(format!("is simulated by {cause}, which the game does not do"))
            .at("Modifier Properties", "Modifiers", "modifiers")
            .help("Apply that modifier on a frame that you like, or make the same motion with bones or shape keys.")
            .instead(AS_IT_IS),
        Unstored::Shape { metres, cause } => {
            let by = cause.as_ref().map(|cause| format!(" by {cause}")).unwrap_or_default();
            of_modifiers(format!("is deformed over time{by}, which the game does not play"))
                .values(format!("up to {metres:.2} m from the game's shape"), "bones and shape keys alone")
                .help("Apply what deforms it, or make the same motion with bones or shape keys.")
        }
        Unstored::Instances => of_modifiers("places instances or particles that move, come or go".into())
            .help("Choose Object > Apply > Make Instances Real, and key those objects."),
        Unstored::Length { frames } => ANIMATION
            .fault(format!("has {frames} frames of animation, and the most is {}", super::super::MOST_FRAMES))
            .at("Output Properties > Frame Range", "End", "frame_end")
            .values(frames, format!("at most {}", super::super::MOST_FRAMES))
            .help("Shorten the frame range, and give the curves that repeat a Cycles modifier.")
            .instead("started it again after the most"),
    }
}

/// `what` follows "is", such as "a pickup whose parent moves".
pub fn report_left_behind(judge: &mut Judge<'_>, object: Option<usize>, what: &str, help: &str) {
    let Some(object) = object else { return };
    let fault = ANIMATION.fault(format!("is {what}, and the game does not take it along")).at(
        "Object Properties > Relations",
        "Parent",
        "parent",
    );
    judge.report_object(object, fault.help(help).instead("left it where it starts"));
}

/// `is_simulated` says whether only the game moves one of the facts' nodes.
pub fn check_followers(judge: &mut Judge<'_>, is_simulated: impl Fn(usize) -> bool) {
    let facts = judge.facts;
    let nodes = &facts.supplement.motion.nodes;
    let mut simulated = vec![false; facts.objects.len()];
    for (at, node) in nodes.iter().enumerate() {
        if let Some(object) = node.object {
            simulated[object] |= is_simulated(at);
        }
    }
    for (at, node) in nodes.iter().enumerate() {
        let Some(object) = node.object.filter(|_| !is_simulated(at)) else { continue };
        let Some(target) = node.follows.iter().find(|each| simulated[**each]) else { continue };
        let target = &facts.objects[*target].block.name;
        let fault = ANIMATION
            .fault(format!(
                "follows \"{target}\" by a constraint or a driver, and only the game moves that"
            ))
            .at("Object Constraint Properties, or the Drivers editor", "Target", "constraints")
            .help(format!("Make it a child of \"{target}\" instead."));
        judge.report_object(object, fault.instead("did not let it follow"));
    }
}

/// Reports the markers that Blender moves.
pub fn check_markers(
    judge: &mut Judge<'_>,
    placements: &[Vec<Placement>],
    carriers: &Carriers<'_>,
) {
    let facts = judge.facts;
    for (part, placements) in facts.parts.iter().zip(placements) {
        let block = &facts.objects[part.object].block;
        let role = match block.choice(ACTUATOR) {
            _ if block.is(SPAWN) => "a spawn",
            _ if block.is(DUMMY) => "a dummy",
            _ if block.is(WATER) => "water",
            _ if block.is(CONTROL_POINT) => "a control point",
            Some("teleport") => "a teleport",
            Some("push") if block.properties.get(TARGET).is_none_or(|it| *it == Value::None) => {
                "a jump pad"
            }
            _ => continue,
        };
        if placements.iter().any(|each| carriers.of(each).anchor != Anchor::Fixed) {
            let what = format!("{role} that is animated or has a parent that moves");
            let help = "Clear its parent and its keyframes, once it is where you want it.";
            report_left_behind(judge, Some(part.object), &what, help);
        }
    }
}
