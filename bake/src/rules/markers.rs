//! Spawn and dummy markers.

use std::cmp::Ordering;

use schemas::sections::Team;
use schemas::world::{Marker, Setup};

use super::game::modes::team_of;
use super::objects::is_placed_sanely;
use super::properties::{
    ACTUATOR, CHARACTER, COLLISION, CONTROL_POINT, CONTROLLER, DUMMY, FLAG, LADDER, PICKUP, SENSOR,
    SPAWN, WATER,
};
use super::{Judge, rules};
use crate::facts::Placement;
use crate::finding::Kind;
use crate::game_file::components::PREFIX;

rules! {
    NO_SPAWN = Broken "no-spawn", "The scene has no spawn marker",
    "A spawn marker is an Empty whose custom property `hulken_spawn` is true. Players stand at \
     its origin and face along its +Y axis. They join at the first by name, and come back at each \
     in turn. Every instance of a prefab brings its own markers. A draft picks open ground.";
    MARKER_NOT_EMPTY = Broken "marker-not-empty", "A spawn or dummy marker is not an Empty",
    "A marker is only a place and a direction. On a mesh or a light it would be unclear whether \
     the object is still to be drawn.";
    MARKER_FACING = Broken "marker-facing", "A marker faces straight up or down",
    "A player or a dummy faces along the marker's +Y axis, levelled. An axis that is vertical, or \
     scaled to nothing, gives no direction.";
    NOT_RENDERED = Advice "marked-but-not-rendered", "A marked object is disabled in renders",
    "The bake takes what the render shows. A marker, a water volume, a collision proxy, a ladder, a rigid \
     body, a pickup, a flag, a character or a piece of logic that is disabled in renders is not in the \
     level. To hide a proxy, turn its ray visibility off. To set something aside with no warning, \
     exclude its collection from the view layer, which hides it in the viewport too.";
}

/// Returns each spawn's team.
pub fn read(
    judge: &mut Judge<'_>,
    placements: &[Vec<Placement>],
    setup: &mut Setup,
) -> Vec<Option<Team>> {
    let teams;
    (setup.spawns, teams) = markers(judge, placements, SPAWN);
    setup.dummies = markers(judge, placements, DUMMY).0;
    if setup.spawns.is_empty() {
        let help = "Add an Empty with the Boolean custom property hulken_spawn switched on. \
                    The add-on has one under Add > Hulken > Spawn.";
        let fault =
            NO_SPAWN.fault("has no spawn marker").at_property(SPAWN).values("none", "at least one");
        judge.report_scene(fault.help(help).instead("picked a spawn on open ground"));
    }
    for block in &judge.facts.unrendered {
        let key = [SPAWN, DUMMY, WATER, COLLISION, PICKUP, LADDER, CONTROL_POINT]
            .into_iter()
            .find(|key| block.is(key));
        let roles = [SENSOR, CONTROLLER, ACTUATOR, CHARACTER];
        let key = key.or(roles.into_iter().find(|key| block.text(key).is_some()));
        let key = key.or(block.team(FLAG).map(|_| FLAG));
        let own = block.properties.keys().find(|key| key.starts_with(PREFIX));
        let key = key.or(own.map(String::as_str));
        if let Some(key) = key.or(block.is_body.then_some("a rigid body")) {
            let panel = "Object Properties > Visibility";
            let fault = NOT_RENDERED.fault(format!("has {key}, but is disabled in renders"));
            let fault = fault.at(panel, "Show In Renders", "hide_render").values("off", "on");
            let fault =
                fault.help("Enable it and its collection in renders, if it is meant to count.");
            judge.report(Kind::Object, block, fault.instead("left it out"));
        }
    }
    teams
}

fn markers(
    judge: &mut Judge<'_>,
    placements: &[Vec<Placement>],
    key: &str,
) -> (Vec<Marker>, Vec<Option<Team>>) {
    let facts = judge.facts;
    let mut markers = Vec::new();
    for (part, placements) in facts.parts.iter().zip(placements) {
        let object = &facts.objects[part.object];
        if !object.block.is(key) {
            continue;
        }
        if object.kind != "EMPTY" {
            let kind = format!("an object of type {}", object.kind.to_lowercase());
            let fault = MARKER_NOT_EMPTY.fault(format!("has {key}, but is not an Empty"));
            let fault = fault.at_property(key).values(kind, "an Empty");
            let fault = fault.help(format!("Add an Empty in its place, and move {key} to that."));
            judge.report_object(part.object, fault.instead("did not take it as a marker"));
            continue;
        }
        for placement in placements.iter().filter(|each| is_placed_sanely(&each.transform)) {
            let forward = placement.transform.y_axis.normalize_or_zero().truncate();
            let level = forward.length() > 1e-4;
            if !level {
                let fault = MARKER_FACING.fault("has a +Y axis with no level direction");
                let fault = fault.at("Object Properties > Transform", "Rotation", "rotation_euler");
                let fault =
                    fault.help("Turn it so that its +Y axis points the way that it should face.");
                judge.report_object(part.object, fault.instead("faced it along +Y"));
            }
            let by = placement.instancer.map(|at| format!("{}/", facts.objects[at].block.name));
            let marker = Marker {
                name: by.unwrap_or_default() + &object.block.name,
                position: placement.transform.translation.into(),
                yaw: if level { libm::atan2f(0.0 - forward.x, forward.y) } else { 0.0 },
            };
            markers.push((
                placement.instancer.is_some(),
                marker,
                team_of(facts, part.object, placement),
            ));
        }
    }
    // The scene's own markers come before those inside prefabs.
    markers.sort_by(|(a_nested, a, _), (b_nested, b, _)| {
        let by_place = || a.position.partial_cmp(&b.position).unwrap_or(Ordering::Equal);
        a_nested.cmp(b_nested).then_with(|| natural_order(&a.name, &b.name)).then_with(by_place)
    });
    markers.into_iter().map(|(_, marker, team)| (marker, team)).unzip()
}

/// As the Outliner sorts: "Spawn 2" comes before "Spawn 10".
pub fn natural_order(a: &str, b: &str) -> Ordering {
    fn runs(name: &str) -> impl Iterator<Item = (Option<u128>, Vec<u8>)> {
        let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        runs.map(|run| {
            (str::from_utf8(run).ok().and_then(|run| run.parse().ok()), run.to_ascii_lowercase())
        })
    }
    runs(a).cmp(runs(b)).then_with(|| a.cmp(b))
}
