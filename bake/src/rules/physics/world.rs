//! The rigid body world.

use super::is_active;
use crate::rules::settings::Reader;
use crate::rules::{Judge, rules};

rules! {
    BODY_WORLD = Broken "body-world", "The rigid body world has something that the game does not simulate",
    "The game reads the scene's Gravity, and Substeps for the force at which a constraint breaks. The \
     world's Iterations, Split Impulse and cache frames only serve Blender's preview. Every other \
     setting stays as on a new world, its cache is not baked, and there are no force fields.";
}

pub fn check(judge: &mut Judge<'_>) {
    let facts = judge.facts;
    let scene = &judge.facts.scene;
    if let Some(settings) = scene.rigid_body_world {
        for fault in Reader::new(facts, "rigid_body_world", settings).leftovers(judge, &BODY_WORLD)
        {
            judge.report_scene(fault.ending(" in its rigid body world").instead("ignored it"));
        }
    }
    if scene.cache_baked {
        let panel = "Scene Properties > Rigid Body World > Cache";
        let fault =
            BODY_WORLD.fault("has a baked rigid body cache, which hides where the bodies start");
        let fault = fault
            .at(panel, "Bake", "rigidbody_world.point_cache.is_baked")
            .values("baked", "not baked");
        judge.report_scene(
            fault
                .help(format!("In {panel}, click Delete Bake."))
                .instead("started them where it shows them"),
        );
    }
    if facts.objects.iter().any(|object| is_active(facts, object)) {
        for object in (0..facts.objects.len()).filter(|at| facts.objects[*at].force_field) {
            let fault = BODY_WORLD.fault("is a force field, which pushes bodies");
            let fault = fault.at("Physics Properties", "Force Field", "field").values("on", "off");
            let help = "In Physics Properties, remove its Force Field.";
            judge.report_object(object, fault.help(help).instead("ignored it"));
        }
    }
}
