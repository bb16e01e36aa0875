//! The physics that the game simulates, but that a project may keep out of its levels.

use schemas::sections::Surface;

use super::{Candidate, Settings};
use crate::finding::Action;
use crate::rules::interface::COLLISIONS;
use crate::rules::{Fault, Judge, rules};

rules! {
    BODY_SHAPE = House "body-shape", "An Active body is a Cone, a Mesh or a Compound Parent",
    "Box, Sphere, Capsule, Cylinder and Convex Hull are cheaper, and exact. This rule is off unless \
     a project asks for it.";
    BODY_PLACEMENT = House "body-placement", "An Active body is parented, instanced or modified",
    "The game simulates each instance where it is drawn and in the shape that is drawn, and takes \
     its children along. Blender's preview does not always, and is idle in a world with no collection. This rule is off unless a project asks \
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

    if facts.supplement.constraints.lacks_collection {
        let fault = BODY_PLACEMENT.fault("has a rigid body in a world with no collection");
        let panel = "Scene Properties > Rigid Body World > Settings";
        let fault = fault.at(panel, "Collection", "rigidbody_world.collection");
        faults.push(fault.help("Give the world a collection, and put the bodies in it."));
    }
    for fault in faults.into_iter().chain(options(settings)) {
        judge.report_object(object, fault);
    }
}

fn options(settings: &Settings<'_>) -> Vec<Fault> {
    let option = |problem: &str, panel: &str, label: &str, path: &str| {
        let panel = format!("Physics Properties > Rigid Body > {panel}");
        let fault = BODY_OPTION.fault(format!("has a rigid body that {problem}"));
        fault.at(&panel, label, &format!("rigid_body.{path}"))
    };
    let mut faults = Vec::new();
    if settings.is_animated {
        let fault = option("is Animated", "Settings", "Animated", "kinematic");
        faults.push(fault.values("on", "off").help("Turn Animated off."));
    }
    if settings.is_active && !settings.is_dynamic {
        let fault = option("is not Dynamic", "Settings", "Dynamic", "enabled");
        faults.push(fault.values("off", "on").help("Turn Dynamic on."));
    }
    if settings.starts_asleep {
        let (panel, label) = ("Dynamics > Deactivation", "Start Deactivated");
        let fault = option("starts deactivated", panel, label, "use_start_deactivated");
        faults.push(fault.values("on", "off").help("Turn Start Deactivated off."));
    }
    if settings.collections != 1 {
        let problem = "is not in the first collision collection alone";
        let fault =
            option(problem, "Collisions > Collections", "Collections", "collision_collections");
        faults.push(fault.help("Click the first of its Collections."));
    }
    for (found, usual, label, path) in [
        (settings.friction, Surface::MAP.friction, "Friction", "friction"),
        (settings.restitution, Surface::MAP.restitution, "Bounciness", "restitution"),
    ] {
        if !settings.is_active && found != usual {
            let problem = format!("is Passive and has a {label} of its own");
            let fault = option(&problem, "Collisions > Surface Response", label, path);
            faults.push(fault.values(found, usual).help(format!("Set {label} to {usual}.")));
        }
    }
    faults
}
