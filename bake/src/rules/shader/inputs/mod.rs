//! Input nodes: constants, attributes and coordinates.

mod images;

use glam::Vec3;
pub use images::ImageRead;
use schemas::material::{Operator, Value};
use schemas::program::Input;

use super::{NODE_NOT_DRAWN, Reader, Reducer, Signal, Site, intern};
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
                self.program.read(Input::Uv, &[])
            }
            ("ShaderNodeNewGeometry", "Position") => self.program.read(Input::Position, &[]),
            ("ShaderNodeNewGeometry", "Normal") => self.program.read(Input::Normal, &[]),
            ("ShaderNodeNormalMap", _) => self.normal_map(site, settings),
            _ => return None,
        };
        Some(match (socket.id.as_str(), socket.kind.as_str()) {
            ("Alpha", _) => Signal::Number(self.program.channel(value, 3)),
            // To convert an attribute to a number, EEVEE takes its mean and not its luminance.
            (_, "RGBA") if site.node.kind != "ShaderNodeTexImage" => Signal::Vector(value),
            (_, "RGBA") => Signal::Colour(value),
            (_, kind) => return self.convert(Signal::Vector(value), kind),
        })
    }

    /// The render UV map.
    pub(super) fn uv(&mut self) -> Value {
        self.program.read(Input::Uv, &[])
    }

    /// Generated coordinates.
    #[allow(dead_code)]
    pub(super) fn generated(&mut self) -> Value {
        self.program.read(Input::Position, &[])
    }

    /// The normal that a shader uses while its own Normal is unlinked.
    pub(super) fn shading_normal(&mut self) -> Value {
        self.program.read(Input::Normal, &[])
    }

    /// Reads the Material Output's Displacement, before any shader. Returns how far vertices move.
    pub(super) fn displacement(&mut self, output: Site<'a>) -> Option<Value> {
        let socket = output.node.input("Displacement").filter(|each| each.link.is_some())?;
        self.refuse_input(output, socket, "empty");
        None
    }

    fn attribute(&mut self, name: &str, unnamed: Attribute) -> Value {
        let input = match if name.is_empty() { unnamed } else { Attribute::Named(name.to_owned()) }
        {
            Attribute::RenderUv => Input::Uv,
            attribute => Input::Extra(intern(&mut self.attributes, attribute)),
        };
        self.program.read(input, &[])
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
        self.program.read(Input::FaceNormalMap, &[colour, strength, uv])
    }
}
