//! Object Info, and the attributes of objects, instancers and the view layer.

use schemas::material::{Operator, Value};
use schemas::program::Input;

use super::{Reducer, intern};
use crate::facts::shading::{InstanceValue, InstanceValueKind};

impl Reducer<'_, '_> {
    pub(super) fn object_info(&mut self, output: &str) -> Option<Value> {
        Some(match output {
            "Location" => self.program.read(Input::Origin, &[]),
            "Color" => self.instance_value(InstanceValueKind::Colour, ""),
            "Alpha" => {
                let colour = self.instance_value(InstanceValueKind::Colour, "");
                self.program.channel(colour, 3)
            }
            "Object Index" => self.instance_value(InstanceValueKind::Index, ""),
            "Material Index" => {
                let index = self.material_settings().number("pass_index");
                self.program.number(index)
            }
            "Random" => self.instance_value(InstanceValueKind::Random, ""),
            _ => return None,
        })
    }

    /// An Attribute node's value, for each type but Geometry.
    pub(super) fn uniform_attribute(&mut self, kind: &str, name: &str) -> Option<Value> {
        Some(match kind {
            "OBJECT" => self.instance_value(InstanceValueKind::Object, name),
            "INSTANCER" => self.instance_value(InstanceValueKind::Instancer, name),
            "VIEW_LAYER" => {
                let properties = &self.judge.facts.supplement.shading.layer_properties;
                self.program.constant(properties.get(name).copied().unwrap_or_default())
            }
            _ => return None,
        })
    }

    /// In metres: the Material Output's Thickness, or with none the object's least dimension.
    pub(in super::super) fn depth(&mut self) -> Value {
        let size = self.instance_value(InstanceValueKind::Size, "");
        let Some(thickness) = self.thickness else { return self.program.channel(size, 0) };
        let scale = self.program.channel(size, 1);
        self.program.apply(Operator::Multiply, thickness, scale)
    }

    fn instance_value(&mut self, kind: InstanceValueKind, name: &str) -> Value {
        let value = InstanceValue { kind, name: name.to_owned() };
        let at = intern(&mut self.sources.needs.instance_values, value);
        self.program.read(Input::Instance(at), &[])
    }
}
