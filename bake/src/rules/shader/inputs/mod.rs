//! The nodes that read the point, its mesh, its instance, the view or an image.

mod bump;
mod coordinates;
mod displacement;
mod images;
mod instances;
mod projections;
mod tangents;
mod view;

pub use images::ImageRead;
use schemas::material::Value;
use schemas::program::Input;

use super::{NODE_NOT_DRAWN, Reader, Reducer, Signal, Site, intern};
use crate::facts::Attribute;
use crate::level::MeshNeeds;

/// What these nodes share within one material.
#[derive(Default)]
pub struct Sources {
    pub needs: MeshNeeds,
    /// The normal as the Material Output's Displacement tilts it.
    displaced_normal: Option<Value>,
    moves_vertices: bool,
}

impl<'a> Reducer<'a, '_> {
    pub(super) fn source(
        &mut self,
        site: Site<'a>,
        output: usize,
        settings: &mut Reader<'_>,
    ) -> Option<Signal> {
        let socket = &site.node.outputs[output];
        let id = socket.id.as_str();
        let value = match site.node.kind.strip_prefix("ShaderNode")? {
            "Value" | "RGB" => return self.literal(site, socket),
            "VertexColor" => {
                let value = self.attribute(settings.text("layer_name"), Attribute::RenderColour);
                return self.attribute_output(value, id);
            }
            "Attribute" => {
                let name = settings.text("attribute_name");
                let value = match settings.text("attribute_type") {
                    "GEOMETRY" => self.attribute(name, Attribute::RenderUv),
                    kind => self.uniform_attribute(kind, name)?,
                };
                return self.attribute_output(value, id);
            }
            "UVMap" => self.attribute(settings.text("uv_map"), Attribute::RenderUv),
            "TexImage" => self.image_texture(site, settings, id == "Alpha")?,
            "TexEnvironment" => self.environment_texture(site, settings)?,
            "TexCoord" => self.texture_coordinate(site, id, settings)?,
            "NewGeometry" => self.geometry(id)?,
            "VectorTransform" => self.vector_transform(site, settings)?,
            "CameraData" => self.camera_data(id)?,
            "LightPath" => self.light_path(site, id)?,
            "Fresnel" => self.fresnel_node(site),
            "LayerWeight" => self.layer_weight(site, id),
            "ObjectInfo" => self.object_info(id)?,
            // EEVEE gives these nothing on a mesh, even on one that particles place.
            "ParticleInfo" | "HairInfo" => self.program.number(0.0),
            "Tangent" => self.tangent_node(settings)?,
            "NormalMap" => self.normal_map(site, settings)?,
            "Bump" => self.bump_node(site, settings),
            // EEVEE rounds no edges.
            "Bevel" => {
                settings.ignore(&["samples"]);
                self.value_or(site, "Normal", Self::shading_normal)
            }
            "Displacement" => self.displacement_node(site, settings)?,
            "VectorDisplacement" => self.vector_displacement_node(site, settings)?,
            _ => return None,
        };
        Some(match socket.kind.as_str() {
            "RGBA" => Signal::Colour(value),
            "VECTOR" => Signal::Vector(value),
            _ => Signal::Number(value),
        })
    }

    /// The render UV map.
    pub(super) fn uv(&mut self) -> Value {
        self.program.read(Input::Uv, &[])
    }

    /// Generated coordinates.
    pub(super) fn generated(&mut self) -> Value {
        self.extra_attribute(Attribute::generated())
    }

    /// The normal that a node uses while its own Normal is unlinked.
    pub(super) fn shading_normal(&mut self) -> Value {
        self.sources.displaced_normal.unwrap_or_else(|| self.program.read(Input::Normal, &[]))
    }

    fn attribute(&mut self, name: &str, unnamed: Attribute) -> Value {
        match if name.is_empty() { unnamed } else { Attribute::Named(name.to_owned()) } {
            Attribute::RenderUv => self.uv(),
            attribute => self.extra_attribute(attribute),
        }
    }

    fn extra_attribute(&mut self, attribute: Attribute) -> Value {
        self.program.read(Input::Extra(intern(&mut self.attributes, attribute)), &[])
    }

    /// To convert an attribute to a number, EEVEE takes its mean and not its luminance. So its
    /// Color is a vector.
    fn attribute_output(&mut self, value: Value, output: &str) -> Option<Signal> {
        match output {
            "Alpha" => Some(Signal::Number(self.program.channel(value, 3))),
            "Color" | "Vector" => Some(Signal::Vector(value)),
            _ => self.convert(Signal::Vector(value), "VALUE"),
        }
    }
}
