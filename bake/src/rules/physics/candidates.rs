//! Finds the objects that have a rigid body, and what keeps one from being simulated.

use std::collections::{HashMap, HashSet};

use super::{BODY_OUTSIDE_WORLD, BODY_ROLE, BODY_SIZE, Settings, is_active};
use crate::facts::{Part, Placement, RigidBody};
use crate::rules::objects::{is_placed_sanely, reach_of, stray_vertex};
use crate::rules::properties::{COLLISION, WATER};
use crate::rules::{Fault, Judge, Materials};

/// An object that has a rigid body, and what else is known of it.
pub struct Candidate<'a> {
    pub object: usize,
    pub body: &'a RigidBody,
    pub part: &'a Part,
    /// An index into the facts' geometries.
    pub geometry: usize,
    pub placements: Vec<Placement>,
    /// One of its children that is drawn or shines.
    pub child: Option<usize>,
}

/// Also reports Active bodies with no faces. Blender simulates the hull of their loose vertices, but
/// nothing would be drawn.
pub fn find<'a>(judge: &mut Judge<'a>, placements: &[Vec<Placement>]) -> Vec<Candidate<'a>> {
    let facts = judge.facts;
    let mut children = HashMap::new();
    for part in facts.parts.iter().filter(|part| part.geometry.is_some() || part.kind == "LIGHT") {
        for ancestor in facts.ancestors(part.object) {
            children.entry(ancestor).or_insert(part.object);
        }
    }
    let mut found = Vec::new();
    let mut faced = HashSet::new();
    for (part, placements) in facts.parts.iter().zip(placements) {
        let object = part.object;
        let Some((body, geometry)) = facts.objects[object].rigid_body.as_ref().zip(part.geometry)
        else {
            continue;
        };
        let mesh = facts.geometry(geometry);
        if !mesh.triangles.is_empty() {
            faced.insert(object);
        }
        // What its own modifiers place goes along with it, and is no body.
        let is_own =
            |each: &&Placement| is_placed_sanely(&each.transform) && each.instancer != Some(object);
        let placements = Vec::from_iter(placements.iter().filter(is_own).copied());
        if !mesh.triangles.is_empty() && stray_vertex(reach_of(&mesh), &placements).is_none() {
            let child = children.get(&object).copied();
            found.push(Candidate { object, body, part, geometry, placements, child });
        }
    }
    let bodied: HashSet<_> =
        found.iter().filter(|it| !it.placements.is_empty()).map(|it| it.object).collect();
    for (at, object) in facts.objects.iter().enumerate().filter(|(_, it)| is_active(facts, it)) {
        let only_places = found.iter().any(|it| it.object == at) && !bodied.contains(&at);
        if !faced.contains(&at) || only_places {
            let fault = BODY_SIZE.fault("is an Active rigid body with no faces");
            let fault = fault.at("Spreadsheet", "Face", "data.polygons").values(0, "at least one");
            let help = if object.kind == "MESH" && only_places {
                "Add a Realize Instances node, or remove its Rigid Body."
            } else {
                "Give its mesh faces, or remove its Rigid Body."
            };
            judge.report_object(at, fault.help(help).instead("left it out"));
        }
    }
    found.retain(|candidate| !candidate.placements.is_empty());
    found
}

pub fn outside_world(judge: &Judge<'_>, candidate: &Candidate<'_>) -> Option<Fault> {
    if candidate.body.in_world || candidate.part.instanced {
        return None;
    }
    let (problem, help) = match judge.facts.scene.rigid_body_world {
        Some(_) => ("is not in the rigid body world's collection", "Add it to that collection."),
        None => ("the scene has no rigid body world", "Add one, and put it in its Collection."),
    };
    let panel = "Scene Properties > Rigid Body World > Settings";
    let fault = BODY_OUTSIDE_WORLD.fault(format!("has a rigid body, but {problem}"));
    let fault = fault.at(panel, "Collection", "rigidbody_world.collection");
    let help = format!("{help} If it is not to move, remove its rigid body: every mesh collides.");
    Some(fault.values("without it", "with it").help(help))
}

pub fn other_roles(
    judge: &Judge<'_>,
    candidate: &Candidate<'_>,
    settings: &Settings<'_>,
    materials: &Materials<'_>,
) -> Vec<Fault> {
    let facts = judge.facts;
    let block = &facts.objects[candidate.object].block;
    let mut faults = Vec::new();
    for key in [WATER, COLLISION].into_iter().filter(|key| block.is(key)) {
        let fault = BODY_ROLE.fault(format!("has both a rigid body and {key}")).at_property(key);
        faults.push(fault.values("on", "off").help(format!("Remove its rigid body, or {key}.")));
    }
    let slots = &candidate.part.materials;
    let used = facts.geometry(candidate.geometry).used_slots(slots.len());
    let mut passable =
        slots.iter().zip(used).filter(|(it, used)| *used && !materials.collides(**it));
    if let Some(at) = passable.find_map(|(it, _)| *it).filter(|_| settings.is_simulated()) {
        let material = &facts.materials[at].block.name;
        let problem =
            format!("is an Active rigid body whose material \"{material}\" does not collide");
        let fault =
            BODY_ROLE.fault(problem).at("Material Properties", "Material", "material_slots");
        let fault = fault.values(material, "a solid material");
        faults.push(fault.help("Give it a material that is neither passable nor water's."));
    }
    faults
}
