//! What is set on one rigid body.

use super::BODY_SETTING;
use crate::facts::{Facts, Object, RigidBody, Value};
use crate::rules::Judge;
use crate::rules::settings::Reader;

/// A margin up to Blender's own is within what the two solvers differ by anyway, in metres.
const USUAL_MARGIN: f32 = 0.0401;

pub struct Settings<'a> {
    pub is_active: bool,
    pub is_dynamic: bool,
    pub is_animated: bool,
    /// Blender's identifier, such as `CONVEX_HULL`.
    pub shape: &'a str,
    pub shape_label: String,
    pub mass: f32,
    pub friction: f32,
    pub restitution: f32,
    /// Linear and angular.
    pub damping: [f32; 2],
    /// A bit for each.
    pub collections: u32,
    pub starts_asleep: bool,
}

impl<'a> Settings<'a> {
    pub fn read(judge: &mut Judge<'a>, object: usize, body: &RigidBody) -> Self {
        let mut reader = Reader::new(judge.facts, "rigid_body", body.settings);
        let settings = Self::of(&mut reader);
        // The shape is always that of the mesh as it is drawn.
        reader.ignore(&[
            "mesh_source",
            "deactivate_linear_velocity",
            "deactivate_angular_velocity",
        ]);
        if !settings.is_simulated() {
            reader.ignore(&["use_deform"]);
        }
        // Blender gives these two shapes their margin even with it off.
        let has_margin = reader.flag("use_margin") || ["MESH", "CONE"].contains(&settings.shape);
        if !has_margin || reader.clone().number("collision_margin") <= USUAL_MARGIN {
            reader.ignore(&["collision_margin"]);
        }
        let whose =
            if settings.is_active { " in its rigid body" } else { " in its Passive rigid body" };
        for fault in reader.leftovers(judge, &BODY_SETTING) {
            judge.report_object(object, fault.ending(whose).instead("ignored it"));
        }
        settings
    }

    fn of(reader: &mut Reader<'a>) -> Self {
        let collections = match reader.take("collision_collections").map(|setting| &setting.value) {
            Some(Value::List(flags)) => {
                flags.iter().rev().fold(0, |all, it| all << 1 | u32::from(*it == true.into()))
            }
            _ => 1,
        };
        let can_sleep = reader.flag("use_deactivation");
        Self {
            is_active: reader.text("type") == "ACTIVE",
            is_dynamic: reader.flag("enabled"),
            is_animated: reader.flag("kinematic"),
            shape: reader.text("collision_shape"),
            shape_label: reader
                .take("collision_shape")
                .map(|it| it.shown(&it.value))
                .unwrap_or_default(),
            mass: reader.number("mass").max(0.001),
            friction: reader.number("friction").clamp(0.0, schemas::LARGEST),
            restitution: reader.number("restitution").clamp(0.0, schemas::LARGEST),
            damping: ["linear_damping", "angular_damping"]
                .map(|it| reader.number(it).clamp(0.0, 1.0)),
            collections,
            starts_asleep: reader.flag("use_start_deactivated") && can_sleep,
        }
    }

    /// Whether forces move it. Any other body is scenery, which keyframes may move.
    pub fn is_simulated(&self) -> bool {
        self.is_active && self.is_dynamic && !self.is_animated
    }
}

/// Whether an object has a rigid body that forces move.
pub fn is_active(facts: &Facts, object: &Object) -> bool {
    let settings =
        |body: &RigidBody| Settings::of(&mut Reader::new(facts, "rigid_body", body.settings));
    object.rigid_body.as_ref().is_some_and(|body| settings(body).is_simulated())
}
