//! Displacement, Vector Displacement, and what the Material Output does with them.

use schemas::material::Operator::{Add, Dot, Multiply, Subtract};
use schemas::material::Value;
use schemas::program::Input;
use schemas::program::input::{Quantity, Space};

use super::bump::Bump;
use super::{Reader, Reducer, Site};

/// The Filter Width of the bump that EEVEE derives from a displacement, in pixels.
const FILTER_WIDTH: f32 = 0.1;
const TO_WORLD: Input = Input::ToWorld(Space::Object, Quantity::Vector);

impl<'a> Reducer<'a, '_> {
    /// Reads the Material Output's Displacement, before any shader. Returns how far vertices move.
    pub(in super::super) fn displacement(&mut self, output: Site<'a>) -> Option<Value> {
        output.node.input("Displacement")?.link?;
        let mut settings = self.material_settings();
        // EEVEE draws Displacement Only as Displacement and Bump.
        self.sources.moves_vertices = settings.text("displacement_method") != "BUMP";
        self.sources.needs.max_displacement = settings.number("max_vertex_displacement");
        let offset = self.value_or(output, "Displacement", |it| it.program.number(0.0));
        let normal = self.shading_normal();
        let height = self.program.apply(Dot, offset, normal);
        // Each node that a shader shares with the displacement may now read another normal.
        self.known.clear();
        if self.program.is(offset, 0.0) {
            self.sources.moves_vertices = false;
            return None;
        }
        let [one, filter_width] = [1.0, FILTER_WIDTH].map(|number| self.program.number(number));
        let bump = Bump { normal, height, distance: one, strength: one, filter_width };
        self.sources.displaced_normal = Some(self.bumped_normal(&bump));
        self.sources.moves_vertices.then_some(offset)
    }

    pub(super) fn displacement_node(
        &mut self,
        site: Site<'a>,
        settings: &mut Reader<'_>,
    ) -> Option<Value> {
        let height = self.above_midlevel(site, "Height");
        let normal = self.value_or(site, "Normal", Self::shading_normal);
        let direction = match settings.text("space") {
            "WORLD" => self.program.unit_vector(normal),
            "OBJECT" => {
                let to_object = Input::FromWorld(Space::Object, Quantity::Vector);
                let own = self.program.read(to_object, &[normal]);
                let own = self.program.unit_vector(own);
                self.program.read(TO_WORLD, &[own])
            }
            _ => return None,
        };
        Some(self.program.apply(Multiply, direction, height))
    }

    pub(super) fn vector_displacement_node(
        &mut self,
        site: Site<'a>,
        settings: &mut Reader<'_>,
    ) -> Option<Value> {
        let offset = self.above_midlevel(site, "Vector");
        let own = match settings.text("space") {
            "WORLD" => return Some(offset),
            "OBJECT" => offset,
            "TANGENT" => self.along_tangent_frame(offset),
            _ => return None,
        };
        Some(self.program.read(TO_WORLD, &[own]))
    }

    fn above_midlevel(&mut self, site: Site<'a>, name: &str) -> Value {
        let [given, midlevel, scale] = [name, "Midlevel", "Scale"].map(|it| self.value(site, it));
        let above = self.program.apply(Subtract, given, midlevel);
        self.program.apply(Multiply, above, scale)
    }

    /// An offset along the tangent, the normal and the bitangent, in object space.
    fn along_tangent_frame(&mut self, offset: Value) -> Value {
        let normal = self.shading_normal();
        let [tangent, sign] = self.tangent_and_sign("");
        let to_object = Input::FromWorld(Space::Object, Quantity::Normal);
        let [normal, tangent] =
            [normal, tangent].map(|axis| self.program.read(to_object.clone(), &[axis]));
        let across = self.program.cross_product(normal, tangent);
        let across = self.program.unit_vector(across);
        let bitangent = self.program.apply(Multiply, across, sign);
        let mut sum = self.program.number(0.0);
        for (channel, axis) in (0..).zip([tangent, normal, bitangent]) {
            let amount = self.program.channel(offset, channel);
            let along = self.program.apply(Multiply, axis, amount);
            sum = self.program.apply(Add, along, sum);
        }
        sum
    }
}
