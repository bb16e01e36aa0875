//! Flags, control points, and the objects that have a project's own components.

use glam::{Affine3A, Quat, Vec3};
use schemas::Bounds;
use schemas::sections::{self, Entity, Field, MAX_ENTITIES, Mode};

use super::modes::mode_of;
use crate::facts::{Block, Placement};
use crate::game_file::components::Component;
use crate::rules::extent::{meshes_of, points_of};
use crate::rules::logic::{Carried, Site, Wiring, marker, sites_of};
use crate::rules::motion::unstored::report_left_behind;
use crate::rules::motion::{Anchor, Carriers};
use crate::rules::properties::{CHARACTER, CONTROL_POINT, FLAG, SENSOR, WATER};
use crate::rules::{Judge, limits, physics, rules};

rules! {
    ENTITY_MOVED = Broken "entity-moved", "A flag, or an object that the game places, is moved by something else",
    "A flag goes where its carrier goes, and an object with a `dynamic` component where the game's \
     code puts it. So it cannot also be an Active rigid body, a mover, a pickup, a character or water.";
}

/// How far outside a flag's or a control point's meshes a player still touches it, in metres.
const MARGIN: f32 = 0.3;
/// The least size of their boxes, in metres.
const LEAST: Vec3 = Vec3::new(1.2, 1.2, 2.0);

/// One of an object's components.
struct Part {
    component: String,
    fields: Vec<(String, Field)>,
    is_dynamic: bool,
    is_goal: bool,
}

fn parts_of(block: &Block, declared: &[Component], mode: Option<Mode>) -> Vec<Part> {
    let flag = block.team(FLAG).map(|team| Part {
        component: sections::FLAG.into(),
        fields: vec![("team".into(), Field::Text(team.name().into()))],
        is_dynamic: true,
        is_goal: mode == Some(Mode::CaptureTheFlag),
    });
    let point = block.is(CONTROL_POINT).then(|| Part {
        component: sections::CONTROL_POINT.into(),
        fields: Vec::new(),
        is_dynamic: false,
        is_goal: mode == Some(Mode::ControlPoints),
    });
    let own = declared.iter().filter(|it| block.has(it)).map(|component| Part {
        component: component.name.clone(),
        fields: block.fields_of(component),
        is_dynamic: component.is_dynamic,
        is_goal: component.is_goal,
    });
    flag.into_iter().chain(point).chain(own).collect()
}

/// Those that the game moves become carriers of `wiring`, after its pickups.
pub fn read(
    judge: &mut Judge<'_>,
    placements: &[Vec<Placement>],
    declared: &[Component],
    wiring: &mut Wiring,
) -> Vec<Entity> {
    let facts = judge.facts;
    let parts = Vec::from_iter(
        facts.objects.iter().map(|it| parts_of(&it.block, declared, mode_of(facts))),
    );
    let sites = sites_of(facts, placements, &|object| !parts[object].is_empty());
    let count = sites.iter().map(|site| parts[site.object].len()).sum();
    limits::report_limit(judge, "flags, control points and components", count, MAX_ENTITIES);
    if count > MAX_ENTITIES {
        return Vec::new();
    }

    let mut entities = Vec::new();
    let mut carriers = 0;
    for site in &sites {
        let own = &parts[site.object];
        let is_carried = own.iter().any(|part| part.is_dynamic) && is_free(judge, site, wiring);
        let carrier = is_carried.then_some(carriers);
        if is_carried {
            let after_pickups = wiring.logic.pickups.len() + usize::from(carriers);
            wiring.carried.insert(site.placement.index, Carried::Pickup(after_pickups));
            carriers += 1;
        }
        let meshes = meshes_of(facts, placements, site.object, &site.placement);
        let points = points_of(facts, &meshes, &site.placement);
        entities.extend(
            own.iter().map(|part| entity(site, part, (&points, !meshes.is_empty()), carrier)),
        );
    }
    entities
}

/// Reports the boxes that stay where they are while Blender or the game moves their objects.
/// `pickups` is how many the level has. The carriers after those are the game's.
pub fn check_boxes(
    judge: &mut Judge<'_>,
    placements: &[Vec<Placement>],
    declared: &[Component],
    (carriers, pickups): (&Carriers<'_>, usize),
) {
    let facts = judge.facts;
    for (part, placements) in facts.parts.iter().zip(placements) {
        let block = &facts.objects[part.object].block;
        let own = || declared.iter().filter(|it| block.has(it));
        let is_static = own().next().is_some() && !own().any(|it| it.is_dynamic);
        let is_sensor = block.choice(SENSOR).is_some_and(|kind| kind != "timer");
        let what =
            placements.iter().filter(|_| is_static || is_sensor).find_map(
                |placement| match carriers.of(placement).anchor {
                    Anchor::Fixed => None,
                    Anchor::Pickup(at) if at < pickups => None,
                    Anchor::Pickup(_) if is_sensor => {
                        Some("a sensor on what the game's code moves")
                    }
                    _ => is_static.then_some("a component's box on an object that moves"),
                },
            );
        if let Some(what) = what {
            report_left_behind(
                judge,
                Some(part.object),
                what,
                "Put it on an object that stands still.",
            );
        }
    }
}

fn is_free(judge: &mut Judge<'_>, site: &Site<'_>, wiring: &Wiring) -> bool {
    let index = site.placement.index;
    let other = match wiring.carried.get(&index) {
        Some(Carried::Pickup(_)) => "a pickup",
        Some(Carried::Mover(_)) => "a mover",
        None if physics::is_active(judge.facts, &judge.facts.objects[site.object]) => {
            "an Active rigid body"
        }
        None if site.block.is(WATER) => "water",
        None if site.block.choice(CHARACTER).is_some() => "a character",
        None => return true,
    };
    let what = if site.block.team(FLAG).is_some() { "a flag" } else { "placed by the game's code" };
    let fault = ENTITY_MOVED.fault(format!("is {what}, but is also {other}")).at(
        "Object Properties",
        "Object",
        "",
    );
    judge.report_object(
        site.object,
        fault.help("Make those two separate objects.").instead(format!("left it {other}")),
    );
    false
}

/// `points` are those of its meshes if it `has_model`, and else the corners of its cube.
fn entity(
    site: &Site<'_>,
    part: &Part,
    (points, has_model): (&[Vec3], bool),
    carrier: Option<u16>,
) -> Entity {
    let place = marker(site);
    // Its box stands upright, and is turned as it is.
    let frame = Affine3A::from_rotation_translation(
        Quat::from_rotation_z(place.yaw),
        place.position.into(),
    );
    let inverse = frame.inverse();
    let mut bounds = Bounds::of(points.iter().map(|point| inverse.transform_point3(*point)));
    let mut position = Vec3::from(place.position);
    let mut fields = part.fields.clone();
    if part.component == sections::FLAG {
        if !has_model {
            bounds = Bounds::of([Vec3::ZERO]);
        }
        // It is carried by its foot, though its origin may be anywhere.
        let foot = Vec3::ZERO.clamp(bounds.low(), bounds.high()).with_z(bounds.min[2]);
        position = frame.transform_point3(foot);
        fields.push(("has_model".into(), Field::Flag(has_model)));
    }
    if [sections::FLAG, sections::CONTROL_POINT].contains(&part.component.as_str()) {
        bounds = touch_box(bounds, has_model);
    }
    let cube = frame
        * Affine3A::from_translation(bounds.centre())
        * Affine3A::from_scale(bounds.size() / 2.0);
    Entity {
        component: part.component.clone(),
        name: place.name,
        position: position.into(),
        yaw: place.yaw,
        volume: cube.to_cols_array(),
        fields,
        carrier: carrier.filter(|_| part.is_dynamic),
        is_goal: part.is_goal,
    }
}

/// Where a player touches a flag or a control point that has these bounds.
pub fn touch_box(bounds: Bounds, has_model: bool) -> Bounds {
    let bottom = bounds.centre().with_z(bounds.min[2]);
    let least = Bounds::around(bottom + Vec3::Z * LEAST.z / 2.0, LEAST / 2.0);
    bounds.grown(if has_model { MARGIN } else { 0.0 }).join(least)
}
