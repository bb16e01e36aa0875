//! EEVEE cuts a surface's highlights off under the horizon of one lobe, which it picks by chance.
//! That shows only where the layers have different normals.

use std::collections::BTreeMap;

use schemas::program::{LayerKind, Surface, Value};

use super::lobes::{Colours, Shape};

/// Each normal that may be picked, with the WGSL of the colours that give it its chance.
pub struct Horizons(BTreeMap<Value, Vec<String>>);

impl Horizons {
    /// Those of the lobes that are not glossy, and where those are black, that of the second highlight.
    pub fn of(surface: &Surface, colours: &Colours) -> Self {
        let mut horizons: BTreeMap<Value, Vec<String>> = BTreeMap::new();
        for (shape, colours) in colours {
            if let Shape::Diffuse { normal }
            | Shape::Translucent { normal }
            | Shape::Refracted { normal, .. }
            | Shape::Thin { normal, .. } = shape
            {
                horizons.entry(*normal).or_default().extend_from_slice(colours);
            }
        }
        if let Some(normal) = second_highlight(surface) {
            horizons.entry(normal).or_default().push("vec3f(1e-5)".to_owned());
        }
        Self(horizons)
    }

    /// Their members of `Lobes`, and the lines that set those.
    pub fn declarations(&self) -> (String, String) {
        let (mut members, mut lines) = (String::new(), String::new());
        for (normal, colours) in &self.0 {
            let colour = colours.join(" + ");
            members += &format!("    horizon{normal}: vec4f,\n");
            lines += &format!(
                "    lobes.horizon{normal} = vec4f(normal{normal}, max(mean_of({colour}), 0.0));\n"
            );
        }
        (members, lines)
    }

    /// What multiplies the highlight of a lobe that has the normal `own`, if anything does.
    pub fn factor(&self, own: Value) -> String {
        let others = self.0.keys().filter(|normal| **normal != own);
        let hidden: Vec<String> = others
            .map(|it| {
                format!("lobes.horizon{it}.w * (1.0 - over_horizon(light, lobes.horizon{it}.xyz))")
            })
            .collect();
        if hidden.is_empty() {
            return String::new();
        }
        let chances: Vec<String> = self.0.keys().map(|it| format!("lobes.horizon{it}.w")).collect();
        format!(" * (1.0 - ({}) / max({}, 1e-6))", hidden.join(" + "), chances.join(" + "))
    }
}

/// What multiplies a diffuse lobe that has the normal `own`. Where EEVEE keeps translucency apart,
/// the horizon of that cuts diffuse light off too.
pub fn diffuse_factor(surface: &Surface, colours: &Colours, own: Value) -> String {
    let translucent = colours.keys().find_map(|shape| match shape {
        Shape::Translucent { normal } if *normal != own => Some(normal),
        _ => None,
    });
    match translucent {
        Some(normal) if surface.diffuse_is_apart => format!(
            " * select(1.0, over_horizon(light, lobes.horizon{normal}.xyz), lobes.horizon{normal}.w > 0.0)"
        ),
        _ => String::new(),
    }
}

/// Its normal. A shader's coat comes first, and all its other layers make one highlight.
fn second_highlight(surface: &Surface) -> Option<Value> {
    use LayerKind::{AnySpecular, Coat, Glass, Glossy, Metal, Specular, ThinGlass, TintedGlass};
    let base = [Metal, Glossy, Specular, AnySpecular, Glass, TintedGlass, ThinGlass];
    let mut highlights = surface.shaders.iter().flat_map(|shader| {
        let first_of =
            |kinds: &[LayerKind]| shader.layers.iter().find(|it| kinds.contains(&it.kind));
        [first_of(&[Coat]), first_of(&base)].into_iter().flatten()
    });
    highlights.nth(1).map(|layer| layer.normal)
}
