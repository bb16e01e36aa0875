//! The physics that the game simulates, but that a project may keep out of its levels.

use super::{Candidate, Settings};
use crate::finding::Action;
use crate::rules::interface::COLLISIONS;
use crate::rules::{Judge, rules};

rules! {
    BODY_SHAPE = House "body-shape", "An Active body is a Cone, a Mesh or a Compound Parent",
    "Box, Sphere, Capsule, Cylinder and Convex Hull are cheaper, and exact. This rule is off unless \
     a project asks for it.";
    BODY_PLACEMENT = House "body-placement", "An Active body is parented, instanced or modified",
    "The game simulates each instance where it is drawn and in the shape that is drawn, and takes \
     its children along. Blender's preview does not always. This rule is off unless a project asks \
     for it.";
    PASSIVE_SHAPE = House "passive-shape", "A Passive body's shape is not Mesh",
    "It collides as its shape, which is not what is drawn. Add Passive makes a Convex Hull. This rule \
     is off unless a project asks for it.";
    BODY_OPTION = House "body-option", "A rigid body is more than a loose prop or plain ground",
    "It is Animated, is not Dynamic, starts deactivated or has collision collections of its own, or it \
     is Passive and has a surface of its own. This rule is off unless a project asks for it.";
    BODY_CONSTRAINT = House "body-constraint", "There is a rigid body constraint",
    "Jointed bodies take longer to step, and wake each other. This rule is off unless a project asks \
     for it.";
}

pub fn check(judge: &mut Judge<'_>, candidate: &Candidate<'_>, settings: &Settings<'_>) {
    let facts = judge.facts;
    let Candidate { object, body, .. } = *candidate;
    let shape = &settings.shape_label;
    let mut faults = Vec::new();
    if !settings.is_active && settings.shape != "MESH" {
        let fault = PASSIVE_SHAPE.fault(format!("is a Passive rigid body of shape {shape}"));
        let fault = fault.at(COLLISIONS, "Shape", "collision_shape").values(shape, "Mesh");
        let fault = fault.help(format!("In {COLLISIONS}, set Shape to Mesh."));
        faults.push(fault.fix(Action::set("rigid_body.collision_shape", "MESH")));
    } else if settings.is_active && ["CONE", "MESH", "COMPOUND"].contains(&settings.shape) {
        let wanted = "Box, Sphere, Capsule, Cylinder or Convex Hull";
        let fault = BODY_SHAPE.fault(format!("is an Active rigid body of shape {shape}"));
        let fault =
            fault.at(COLLISIONS, "Shape", "rigid_body.collision_shape").values(shape, wanted);
        faults.push(fault.help(format!("In {COLLISIONS}, set Shape to {wanted}.")));
    }

    let relations = "Object Properties > Relations";
    let placed = |problem: &str| BODY_PLACEMENT.fault(format!("is an Active rigid body {problem}"));
    if settings.is_active {
        if candidate.placements.iter().any(|each| each.instancer.is_some()) {
            let fault = placed("that is drawn as an instance")
                .values("an instance", "an object of the scene");
            let fault = fault.at("Object Properties > Instancing", "Instancing", "instance_type");
            faults.push(fault.help(
                "Choose Object > Apply > Make Instances Real, and give the copies the bodies.",
            ));
        }
        if let Some(parent) = &body.parent {
            let fault = placed("with a parent")
                .values(parent, "no parent")
                .at(relations, "Parent", "parent");
            faults.push(fault.help("Choose Object > Parent > Clear and Keep Transformation."));
        }
        if let Some(modifier) = body.modifiers.first() {
            let fault = placed("with a modifier").values(modifier, "no modifier");
            let fault = fault.at("Modifier Properties", "Modifiers", "modifiers");
            faults.push(fault.help("Apply its modifiers, or remove them."));
        }
        if let Some(child) = candidate.child {
            let fault = placed("with a child").values(&facts.objects[child].block.name, "no child");
            let fault = fault.at(relations, "Children", "children");
            faults.push(fault.help("Join it into the body's mesh, or clear its parent."));
        }
    }

    let has_surface =
        !settings.is_active && [settings.friction, settings.restitution] != [0.5, 0.0];
    for (is_set, label, path, problem) in [
        (settings.is_animated, "Animated", "kinematic", "is Animated"),
        (settings.is_active && !settings.is_dynamic, "Dynamic", "enabled", "is not Dynamic"),
        (
            settings.starts_asleep,
            "Start Deactivated",
            "use_start_deactivated",
            "starts deactivated",
        ),
        (
            settings.collections != 1,
            "Collections",
            "collision_collections",
            "has collision collections",
        ),
        (has_surface, "Surface Response", "friction", "is Passive and has a surface of its own"),
    ] {
        let fault = BODY_OPTION.fault(format!("has a rigid body that {problem}"));
        let fault =
            fault.at("Physics Properties > Rigid Body", label, &format!("rigid_body.{path}"));
        faults.extend(is_set.then(|| fault.help(format!("Set {label} as on a new rigid body."))));
    }
    for fault in faults {
        judge.report_object(object, fault);
    }
}
