//! Texture Coordinate, Geometry and Vector Transform.

use glam::{Affine3A, Mat4};
use schemas::material::Operator::{Dot, Multiply, Subtract};
use schemas::material::Value;
use schemas::program::Input;
use schemas::program::input::{Quantity, Space};

use super::{NODE_NOT_DRAWN, Reader, Reducer, Site};
use crate::facts::shading::ObjectSpace;
use crate::facts::{self, Facts};
use crate::rules::physics;
use crate::rules::properties::{FLAG, PICKUP, TARGET};

/// What EEVEE gives as every point's Pointiness.
const FLAT: f32 = 0.5;

impl<'a> Reducer<'a, '_> {
    pub(super) fn texture_coordinate(
        &mut self,
        site: Site<'a>,
        output: &str,
        settings: &mut Reader<'_>,
    ) -> Option<Value> {
        let object = settings.take("object").map(|setting| &setting.value);
        Some(match (output, object) {
            ("Generated", _) => self.generated(),
            ("UV", _) => self.uv(),
            ("Normal", _) => self.object_normal(),
            ("Object", Some(facts::Value::Datablock { datablock })) => {
                self.position_beside(site, datablock)
            }
            ("Object", _) => self.object_position(),
            ("Camera", _) => self.camera_position(),
            ("Window", _) => self.program.read(Input::Window, &[]),
            ("Reflection", _) => {
                let normal = self.shading_normal();
                let incoming = self.program.read(Input::Incoming, &[]);
                let cosine = self.program.apply(Dot, normal, incoming);
                let twice = self.program.apply_to(Multiply, cosine, [2.0; 4]);
                let along = self.program.apply(Multiply, normal, twice);
                self.program.apply(Subtract, along, incoming)
            }
            _ => return None,
        })
    }

    pub(super) fn geometry(&mut self, output: &str) -> Option<Value> {
        Some(match output {
            "Position" => self.world_position(),
            "Normal" => self.shading_normal(),
            "Tangent" => self.radial_tangent("Z")?,
            "True Normal" => self.program.read(Input::TrueNormal, &[]),
            "Incoming" => self.program.read(Input::Incoming, &[]),
            "Backfacing" => self.program.read(Input::Backfacing, &[]),
            "Pointiness" => self.program.number(FLAT),
            "Random Per Island" => self.program.number(0.0),
            _ => return None,
        })
    }

    pub(super) fn vector_transform(
        &mut self,
        site: Site<'a>,
        settings: &mut Reader<'_>,
    ) -> Option<Value> {
        let quantity = match settings.text("vector_type") {
            "POINT" => Quantity::Point,
            "VECTOR" => Quantity::Vector,
            "NORMAL" => Quantity::Normal,
            _ => return None,
        };
        let mut space = |path| match settings.text(path) {
            "WORLD" => Some(None),
            "OBJECT" => Some(Some(Space::Object)),
            "CAMERA" => Some(Some(Space::Camera)),
            _ => None,
        };
        let (from, to) = (space("convert_from")?, space("convert_to")?);
        let mut value = self.value(site, "Vector");
        if from == to {
            return Some(if quantity == Quantity::Normal {
                self.program.unit_vector(value)
            } else {
                value
            });
        }
        if let Some(space) = from {
            value = self.program.read(Input::ToWorld(space, quantity), &[value]);
        }
        if let Some(space) = to {
            value = self.program.read(Input::FromWorld(space, quantity), &[value]);
        }
        Some(value)
    }

    pub(super) fn world_position(&mut self) -> Value {
        self.program.read(Input::Position, &[])
    }

    pub(super) fn camera_position(&mut self) -> Value {
        let position = self.world_position();
        self.program.read(Input::FromWorld(Space::Camera, Quantity::Point), &[position])
    }

    pub(super) fn object_normal(&mut self) -> Value {
        let normal = self.shading_normal();
        self.program.read(Input::FromWorld(Space::Object, Quantity::Normal), &[normal])
    }

    /// EEVEE takes it from where the point is drawn, which displacement changes.
    fn object_position(&mut self) -> Value {
        if !self.sources.moves_vertices {
            return self.program.read(Input::ObjectPosition, &[]);
        }
        let position = self.world_position();
        self.program.read(Input::FromWorld(Space::Object, Quantity::Point), &[position])
    }

    /// The point's position in the space of the object of that name.
    fn position_beside(&mut self, site: Site<'a>, name: &str) -> Value {
        let facts = self.judge.facts;
        let mut named = facts.supplement.shading.spaces.iter().filter(|each| each.name == name);
        let (Some(space), None) = (named.next(), named.next()) else {
            let problem = "whose name another such object has too";
            self.refuse_space(site, name, problem, "Rename one of them.", "used its own instead");
            return self.object_position();
        };
        let to_object = Affine3A::from_cols_array(&space.to_object);
        if let Some(carrier) = carrier_of(facts, space) {
            if let Some(pose) = self.pose_if_sole_user(carrier) {
                let position = self.object_position();
                return self.under_affine(position, to_object * pose);
            }
            let help = "Choose an object that stands still, or clear the field. Only the mesh that \
                        moves it can follow it, and not as an instance.";
            self.refuse_space(site, name, "which moves in the game", help, "left them standing");
        }
        let position = self.world_position();
        self.under_affine(position, to_object)
    }

    /// The object's transform, if no other mesh has the material and it is not instanced.
    fn pose_if_sole_user(&self, object: usize) -> Option<Affine3A> {
        let facts = self.judge.facts;
        let mut pose = None;
        for (part, placements) in facts.parts.iter().zip(facts.placements()) {
            if part.materials.contains(&Some(self.material)) {
                if part.object != object || part.instanced {
                    return None;
                }
                pose = placements.first().map(|placement| placement.transform);
            }
        }
        pose
    }

    fn refuse_space(&mut self, site: Site<'a>, name: &str, why: &str, help: &str, instead: &str) {
        let fault = NODE_NOT_DRAWN
            .fault(format!("takes Object coordinates from \"{name}\", {why},"))
            .at("Shader Editor", "Object", "object")
            .values(name, "another object, or none");
        self.report(site, fault.help(help).instead(instead));
    }

    fn under_affine(&mut self, point: Value, transform: Affine3A) -> Value {
        let origin = self.program.constant((-transform.translation).extend(0.0));
        let [x, y, z] =
            [0, 1, 2].map(|row| self.program.apply_to(Dot, point, Mat4::from(transform).row(row)));
        let turned = self.program.combine(x, y, z);
        self.program.apply(Subtract, turned, origin)
    }
}

/// The body, mover, pickup or flag that an object is, or is a child of.
fn carrier_of(facts: &Facts, space: &ObjectSpace) -> Option<usize> {
    let is_target = |at: usize| {
        let mut targets = facts.objects.iter().filter_map(|it| it.block.properties.get(TARGET));
        targets.any(|target| target.object() == Some(at))
    };
    space.family.iter().copied().find(|at| {
        let object = &facts.objects[*at];
        let is_carried = object.block.is(PICKUP) || object.block.team(FLAG).is_some();
        physics::is_active(facts, object) || is_carried || is_target(*at)
    })
}
