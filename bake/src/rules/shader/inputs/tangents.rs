//! Tangent and Normal Map.

use glam::Vec4;
use schemas::material::Operator::{Add, Dot, Less, Multiply, Subtract};
use schemas::material::Value;
use schemas::program::Input;
use schemas::program::input::{Quantity, Space};

use super::{Reader, Reducer, Site};
use crate::facts::Attribute;

/// A tangent that is shorter than this counts as missing.
const SHORTEST: f32 = 1e-6;

impl<'a> Reducer<'a, '_> {
    pub(super) fn tangent_node(&mut self, settings: &mut Reader<'_>) -> Option<Value> {
        let [axis, uv_map] = ["axis", "uv_map"].map(|path| settings.text(path));
        match settings.text("direction_type") {
            "RADIAL" => self.radial_tangent(axis),
            "UV_MAP" => {
                let [tangent, _] = self.tangent_and_sign(uv_map);
                Some(self.program.unit_vector(tangent))
            }
            _ => None,
        }
    }

    /// The direction along the surface that circles an axis of the texture space.
    pub(super) fn radial_tangent(&mut self, axis: &str) -> Option<Value> {
        let generated = self.generated();
        let normal = self.shading_normal();
        let program = &mut self.program;
        let centred = program.apply_to(Subtract, generated, [0.5; 4]);
        let [x, y, z] = [0, 1, 2].map(|at| program.channel(centred, at));
        let (swapped, signs) = match axis {
            "X" => (program.combine(x, z, y), [0.0, -1.0, 1.0, 0.0]),
            "Y" => (program.combine(z, y, x), [-1.0, 0.0, 1.0, 0.0]),
            "Z" => (program.combine(y, x, z), [-1.0, 1.0, 0.0, 0.0]),
            _ => return None,
        };
        let around = program.apply_to(Multiply, swapped, signs);
        let around = program.read(Input::ToWorld(Space::Object, Quantity::Vector), &[around]);
        let outward = program.apply(Dot, around, normal);
        let outward = program.apply(Multiply, normal, outward);
        let along = program.apply(Subtract, around, outward);
        Some(self.program.unit_vector(along))
    }

    pub(super) fn normal_map(
        &mut self,
        site: Site<'a>,
        settings: &mut Reader<'_>,
    ) -> Option<Value> {
        let [space, uv_map, base] = ["space", "uv_map", "base"].map(|path| settings.text(path));
        let [colour, strength] = ["Color", "Strength"].map(|name| self.value(site, name));
        let green = if settings.text("convention") == "DIRECTX" { -1.0 } else { 1.0 };
        let gains = match space {
            "TANGENT" => {
                let flipped = self.program.apply_to(Multiply, colour, [1.0, green, 1.0, 1.0]);
                let colour =
                    self.program.apply_to(Add, flipped, [0.0, 0.5 - green / 2.0, 0.0, 0.0]);
                let tilted = self.sources.displaced_normal.filter(|_| base != "ORIGINAL");
                return Some(self.tangent_space_map([colour, strength], uv_map, tilted));
            }
            "OBJECT" | "WORLD" => [2.0; 4],
            "BLENDER_OBJECT" | "BLENDER_WORLD" => [2.0, -2.0, -2.0, 2.0],
            _ => return None,
        };
        let normal = self.shading_normal();
        let doubled = self.program.apply_to(Multiply, colour, gains);
        let centred = self.program.apply_to(Subtract, doubled, [1.0; 4]);
        let mut mapped = self.program.apply_to(Multiply, centred, [1.0, green, 1.0, 1.0]);
        if space.ends_with("OBJECT") {
            mapped =
                self.program.read(Input::ToWorld(Space::Object, Quantity::Gradient), &[mapped]);
        }
        let strength = self.program.floored(strength);
        let mixed = self.program.mix(normal, mapped, strength);
        Some(self.program.unit_vector(mixed))
    }

    /// If a normal is given, the map is applied about that, and not about the mesh's own.
    fn tangent_space_map(
        &mut self,
        [colour, strength]: [Value; 2],
        uv_map: &str,
        normal: Option<Value>,
    ) -> Value {
        if normal.is_none() && self.claim_vertex_tangents(uv_map) {
            let uv = self.uv();
            return self.program.read(Input::NormalMap, &[colour, strength, uv]);
        }
        let [tangent, sign] = self.tangent_and_sign(uv_map);
        let normal = normal.unwrap_or_else(|| self.program.read(Input::InterpolatedNormal, &[]));
        self.program.read(Input::NormalMapAlong, &[colour, strength, normal, tangent, sign])
    }

    /// A UV map's tangent, in world space, and its bitangent's sign.
    pub(super) fn tangent_and_sign(&mut self, uv_map: &str) -> [Value; 2] {
        if self.claim_vertex_tangents(uv_map) {
            let tangent = self.program.read(Input::Tangent, &[]);
            return [tangent, self.program.channel(tangent, 3)];
        }
        let own = self.extra_attribute(Attribute::tangents(uv_map));
        let direction = self.program.read(Input::ToWorld(Space::Object, Quantity::Normal), &[own]);
        // Interpolation shortens it, and a normal map relies on that.
        let length = self.program.vector_length(own);
        let tangent = self.program.apply(Multiply, direction, length);
        // For a UV map that is missing, EEVEE takes the world's X axis.
        let is_missing = self.program.apply_to(Less, length, [SHORTEST; 4]);
        let x_axis = self.program.constant(Vec4::X);
        [self.program.mix(tangent, x_axis, is_missing), self.program.channel(own, 3)]
    }

    /// A vertex has room for the tangent of one UV map, which the first to ask gets. Each other
    /// takes an extra attribute.
    fn claim_vertex_tangents(&mut self, uv_map: &str) -> bool {
        let wanted = Attribute::tangents(uv_map);
        *self.sources.needs.tangents.get_or_insert_with(|| wanted.clone()) == wanted
    }
}
