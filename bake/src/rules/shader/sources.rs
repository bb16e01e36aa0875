//! Input nodes: constants, attributes and coordinates.

use glam::{EulerRot, Mat3, Vec3};
use schemas::material::{Operator, Step, Value};

use super::{Reader, Reducer, Signal, Site, intern};
use crate::facts::Attribute;

impl<'a> Reducer<'a, '_> {
    pub(super) fn source(
        &mut self,
        site: Site<'a>,
        output: usize,
        settings: &mut Reader<'_>,
    ) -> Option<Signal> {
        let socket = &site.node.outputs[output];
        let value = match (site.node.kind.as_str(), socket.id.as_str()) {
            ("ShaderNodeValue" | "ShaderNodeRGB", _) => return self.literal(site, socket),
            ("ShaderNodeTexImage", "Alpha") => {
                return Some(Signal::Number(self.image(site, settings, true)));
            }
            ("ShaderNodeTexImage", _) => self.image(site, settings, false),
            ("ShaderNodeVertexColor", _) => {
                self.attribute(settings.text("layer_name"), Attribute::RenderColour)
            }
            ("ShaderNodeAttribute", _) => {
                let name = settings.text("attribute_name");
                if settings.text("attribute_type") != "GEOMETRY" {
                    return None;
                }
                self.attribute(name, Attribute::RenderUv)
            }
            ("ShaderNodeUVMap", _) => self.attribute(settings.text("uv_map"), Attribute::RenderUv),
            ("ShaderNodeTexCoord", "UV") => {
                settings.ignore(&["object"]);
                self.program.push(Step::Uv)
            }
            ("ShaderNodeNewGeometry", "Position") => self.program.push(Step::Position),
            ("ShaderNodeNewGeometry", "Normal") => self.program.push(Step::Normal),
            ("ShaderNodeMapping", _) => self.mapping(site, settings.text("vector_type"))?,
            ("ShaderNodeNormalMap", _) => self.normal_map(site, settings),
            _ => return None,
        };
        Some(match (socket.id.as_str(), socket.kind.as_str()) {
            ("Alpha", _) => Signal::Number(self.program.push(Step::Channel(value, 3))),
            // To convert an attribute to a number, EEVEE takes its mean and not its luminance.
            (_, "RGBA") if site.node.kind != "ShaderNodeTexImage" => Signal::Vector(value),
            (_, "RGBA") => Signal::Colour(value),
            (_, kind) => return self.convert(Signal::Vector(value), kind),
        })
    }

    fn attribute(&mut self, name: &str, unnamed: Attribute) -> Value {
        let step = match if name.is_empty() { unnamed } else { Attribute::Named(name.to_owned()) } {
            Attribute::RenderUv => Step::Uv,
            attribute => Step::Extra(intern(&mut self.attributes, attribute)),
        };
        self.program.push(step)
    }

    fn mapping(&mut self, site: Site<'a>, kind: &str) -> Option<Value> {
        let [vector, location, rotation, scale] =
            ["Vector", "Location", "Rotation", "Scale"].map(|name| self.value(site, name));
        let angles = self.program.known(rotation)?;
        let turn = Mat3::from_euler(EulerRot::ZYX, angles.z, angles.y, angles.x);
        Some(match kind {
            // A vector has no Location input, which then reads as zero.
            "POINT" | "VECTOR" => {
                let scaled = self.program.apply(Operator::Multiply, vector, scale);
                let turned = self.turned(scaled, turn);
                self.program.apply(Operator::Add, turned, location)
            }
            "TEXTURE" => {
                let moved = self.program.apply(Operator::Subtract, vector, location);
                let turned = self.turned(moved, turn.transpose());
                self.program.apply(Operator::Divide, turned, scale)
            }
            _ => return None,
        })
    }

    fn turned(&mut self, vector: Value, turn: Mat3) -> Value {
        if turn == Mat3::IDENTITY {
            return vector;
        }
        let [x, y, z] = [0, 1, 2]
            .map(|row| self.program.apply_to(Operator::Dot, vector, turn.row(row).extend(0.0)));
        self.program.push(Step::Combine(x, y, z))
    }

    fn normal_map(&mut self, site: Site<'a>, settings: &mut Reader<'_>) -> Value {
        let uv = self.attribute(settings.text("uv_map"), Attribute::RenderUv);
        let mut colour = self.value(site, "Color");
        let strength = self.value(site, "Strength");
        if settings.text("convention") == "DIRECTX" {
            let flipped = self.program.apply_to(
                Operator::Multiply,
                colour,
                Vec3::new(1.0, -1.0, 1.0).extend(1.0),
            );
            colour = self.program.apply_to(Operator::Add, flipped, Vec3::Y.extend(0.0));
        }
        // `base` chooses between the surface before and after displacement, which is refused.
        settings.ignore(&["base"]);
        self.program.push(Step::NormalMap(colour, strength, uv))
    }
}
