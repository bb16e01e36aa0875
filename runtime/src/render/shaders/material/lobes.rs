//! Writes the WGSL that takes light down a surface's layers, and gathers what they scatter into
//! lobes. Layers whose lobes have one shape share one, since every light is worked out for each lobe.

use std::collections::{BTreeMap, BTreeSet};

use schemas::program::{Layer, LayerKind, Surface, Thickness, Value};

use super::Writer;
use super::horizons::{Horizons, diffuse_factor};
use crate::render::shaders::surfaces::{DIELECTRIC, TRANSMISSION};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    Emission,
    Diffuse { normal: Value },
    Translucent { normal: Value },
    Subsurface { normal: Value },
    Glossy { normal: Value, roughness: Value },
    Refracted { normal: Value, roughness: Value, ior: Value },
    Thin { normal: Value, roughness: Value, ior: Value },
}

/// For each shape, the WGSL of the colours that are scattered into it.
pub type Colours = BTreeMap<Shape, Vec<String>>;

/// How a layer is drawn.
struct Drawing {
    /// Its function in `shaders/surfaces/`.
    function: &'static str,
    has_facets: bool,
    reflects: Option<Shape>,
    transmits: Option<Shape>,
}

/// The WGSL for one lobe.
struct Lobe {
    kind: &'static str,
    made: String,
    /// Whether `light` may reach it.
    faces: String,
    from_light: String,
    from_around: String,
}

pub fn needs_dielectric(kind: LayerKind) -> bool {
    use LayerKind::{AnySpecular, Glass, ThinGlass, TintedGlass};
    matches!(kind, AnySpecular | Glass | TintedGlass | ThinGlass)
}

fn drawing(&Layer { kind, normal, roughness, ior, .. }: &Layer) -> Drawing {
    let diffuse = Some(Shape::Diffuse { normal });
    let crossing = Some(Shape::Subsurface { normal });
    let glossy = Some(Shape::Glossy { normal, roughness });
    let refracted = Some(Shape::Refracted { normal, roughness, ior });
    let thin = Some(Shape::Thin { normal, roughness, ior });
    let (function, reflects, transmits) = match kind {
        LayerKind::Emission => ("emission_layer", Some(Shape::Emission), None),
        LayerKind::Diffuse => ("diffuse_layer", diffuse, None),
        LayerKind::Translucent => ("translucent_layer", None, Some(Shape::Translucent { normal })),
        LayerKind::Subsurface => ("subsurface_layer", None, crossing),
        LayerKind::Sheen => ("sheen_layer", diffuse, None),
        LayerKind::SubsurfaceSheen => ("subsurface_sheen_layer", None, crossing),
        LayerKind::Coat => ("coat_layer", glossy, None),
        LayerKind::Metal => ("metal_layer", glossy, None),
        LayerKind::Glossy => ("glossy_layer", glossy, None),
        LayerKind::Specular => ("specular_layer", glossy, None),
        LayerKind::AnySpecular => ("any_specular_layer", glossy, None),
        LayerKind::Glass => ("glass_layer", glossy, refracted),
        LayerKind::TintedGlass => ("tinted_glass_layer", glossy, refracted),
        LayerKind::ThinGlass => ("thin_glass_layer", glossy, thin),
        LayerKind::Refraction => ("refraction_layer", None, refracted),
    };
    let is_smooth = matches!(
        kind,
        LayerKind::Emission | LayerKind::Diffuse | LayerKind::Translucent | LayerKind::Subsurface
    );
    Drawing { function, has_facets: !is_smooth, reflects, transmits }
}

/// Declares `Lobes`, `lobes_of`, `faces`, `indirect_light`, and `respond` and `respond_through`,
/// which are for light that is reflected and for light that comes through the thickness.
pub fn source(surface: &Surface, writer: &mut Writer<'_>) -> String {
    if surface.layers().any(|layer| needs_dielectric(layer.kind)) {
        writer.need(&DIELECTRIC);
    }
    if surface.layers().any(|layer| drawing(layer).transmits.is_some()) {
        writer.need(&TRANSMISSION);
    }
    let (mut body, colours) = scattering(surface);
    if let Some(depth) = surface.depth {
        body += &format!("    lobes.depth = max(surface.v{depth}.x, 0.0);\n");
        body += "    is_thick = lobes.depth > 0.0;\n";
    }
    body +=
        &format!("    let pool = ({}) * weight_within_lobes(surface);\n", pool(surface, &colours));
    let horizons = Horizons::of(surface, &colours);
    let (mut members, setting) = horizons.declarations();
    body += &setting;
    let mut faces = vec!["false".to_owned()];
    let mut direct = vec!["NONE".to_owned()];
    let mut through = vec!["NONE".to_owned()];
    let mut indirect = vec!["NONE".to_owned()];
    for (at, (shape, own_colours)) in colours.iter().enumerate() {
        let name = format!("lobes.lobe{at}");
        let colour = own_colours.join(" + ");
        let Some(mut lobe) = lobe(*shape, &name, &colour) else {
            body += &format!("    lobes.emission = {colour};\n");
            continue;
        };
        match *shape {
            Shape::Glossy { normal, .. } => lobe.from_light += &horizons.factor(normal),
            Shape::Diffuse { normal } => {
                lobe.from_light += &diffuse_factor(surface, &colours, normal)
            }
            _ => {}
        }
        members += &format!("    lobe{at}: {},\n", lobe.kind);
        body += &format!("    {name} = {};\n", lobe.made);
        faces.push(lobe.faces);
        let is_deep = matches!(
            shape,
            Shape::Translucent { .. } | Shape::Subsurface { .. } | Shape::Refracted { .. }
        );
        let sum = if is_deep { &mut through } else { &mut direct };
        sum.push(format!("{name}.colour * ({})", lobe.from_light));
        indirect.push(format!("{name}.colour * {}", lobe.from_around));
    }
    let faces = faces.join(" | ");
    let [direct, through, indirect] = [direct, through, indirect].map(|terms| terms.join(" + "));
    let has_depth = surface.depth.is_some();
    let [is_sphere, is_slab] =
        [Thickness::Sphere, Thickness::Slab].map(|it| it == surface.thickness);
    let refracts_scene = surface.refracts_scene;
    format!(
        "const THROUGH_SPHERE = {is_sphere};
const THROUGH_SLAB = {is_slab};
const HAS_DEPTH = {has_depth};
const REFRACTS_SCENE = {refracts_scene};
struct Lobes {{
    emission: vec3f,
    depth: f32,
{members}}}
fn lobes_of(surface: Surface, spot: ShadingPoint, toward_eye: vec3f) -> Lobes {{
    var lobes: Lobes;
{body}    return lobes;
}}
fn faces(lobes: Lobes, light: Light) -> bool {{ return {faces}; }}
fn respond(lobes: Lobes, light: Light) -> vec3f {{ return {direct}; }}
fn respond_through(lobes: Lobes, light: Light) -> vec3f {{ return {through}; }}
fn indirect_light(lobes: Lobes, spot: ShadingPoint) -> vec3f {{ return {indirect}; }}
"
    )
}

/// The lobe called `name`. Emission has none.
fn lobe(shape: Shape, name: &str, colour: &str) -> Option<Lobe> {
    let thick = format!("through_thickness({colour}, pool)");
    let colour = format!("min({colour}, BRIGHTEST_LOBE)");
    let faces = format!("reaches(light, {name}.normal)");
    let refracted = |made| Lobe {
        kind: "Lobe",
        made,
        faces: faces.clone(),
        from_light: format!("on_glossy(light, {name}) * light.factors.z"),
        from_around: format!("refracted_light({name}, spot)"),
    };
    Some(match shape {
        Shape::Emission => return None,
        Shape::Diffuse { normal } => Lobe {
            kind: "DiffuseLobe",
            made: format!("DiffuseLobe({colour}, normal{normal})"),
            faces,
            from_light: format!("on_diffuse(light, {name}.normal) * light.factors.x"),
            from_around: format!("around_diffuse({name}.normal)"),
        },
        Shape::Translucent { normal } => Lobe {
            kind: "DiffuseLobe",
            made: format!("DiffuseLobe({thick}, -normal{normal})"),
            faces: format!("through_sphere() | {faces}"),
            from_light: format!("on_translucent(light, {name}.normal) * light.factors.x"),
            from_around: format!("around_translucent({name}.normal)"),
        },
        Shape::Subsurface { normal } => Lobe {
            kind: "DiffuseLobe",
            made: format!("DiffuseLobe({colour}, -normal{normal})"),
            faces,
            from_light: format!("on_diffuse(light, {name}.normal) * light.factors.x"),
            from_around: "NONE".into(),
        },
        Shape::Glossy { normal, roughness } => Lobe {
            kind: "Lobe",
            made: format!("glossy_lobe({colour}, facets{normal}_{roughness})"),
            faces,
            from_light: format!("on_glossy(light, {name}) * light.factors.y"),
            from_around: format!("around_glossy({name}.toward, {name}.roughness)"),
        },
        Shape::Refracted { normal, roughness, ior } => refracted(format!(
            "refracted_lobe({thick}, facets{normal}_{roughness}, surface.v{ior}.x, spot.pixel)"
        )),
        Shape::Thin { normal, roughness, ior } => {
            refracted(format!("thin_lobe({colour}, facets{normal}_{roughness}, surface.v{ior}.x)"))
        }
    })
}

/// The sum of the colours of the lobes that EEVEE chooses one of by chance: those that transmit,
/// and the diffuse ones unless it has room for them apart.
fn pool(surface: &Surface, colours: &Colours) -> String {
    let mut pool = vec!["NONE"];
    for (shape, colours) in colours {
        match shape {
            Shape::Emission | Shape::Subsurface { .. } | Shape::Glossy { .. } => {}
            Shape::Diffuse { .. } if surface.diffuse_is_apart => {}
            _ => pool.extend(colours.iter().map(String::as_str)),
        }
    }
    pool.join(" + ")
}

/// The lines that work out each layer, and the colours that they scatter.
fn scattering(surface: &Surface) -> (String, Colours) {
    let mut lines = normals_and_facets(surface);
    let mut colours = Colours::new();
    for (number, shader) in surface.shaders.iter().enumerate() {
        let mut arriving = format!("vec3f(surface.v{}.x)", shader.weight);
        for (depth, layer) in shader.layers.iter().enumerate() {
            let Layer { amount, colour, tint, normal, roughness, ior, multiscatter, .. } = layer;
            let Drawing { function, has_facets, reflects, transmits } = drawing(layer);
            let [light, scattered] =
                ["light", "scattered"].map(|it| format!("{it}{number}_{depth}"));
            let facets =
                if has_facets { format!(", facets{normal}_{roughness}") } else { "".into() };
            lines += &format!(
                "    let {light} = {arriving};
    let {scattered} = {function}(Layer(surface.v{amount}.x, surface.v{colour}.rgb, surface.v{tint}.rgb, surface.v{ior}.x, {multiscatter}){facets});
"
            );
            for (shape, part) in [(reflects, "reflected"), (transmits, "transmitted")] {
                if let Some(shape) = shape {
                    colours.entry(shape).or_default().push(format!("{light} * {scattered}.{part}"));
                }
            }
            arriving = format!("{light} * {scattered}.through");
        }
    }
    (lines, colours)
}

fn normals_and_facets(surface: &Surface) -> String {
    let mut lines = String::new();
    let lit = || surface.layers().filter(|layer| layer.kind != LayerKind::Emission);
    for at in BTreeSet::from_iter(lit().map(|layer| layer.normal)) {
        lines += &format!("    let normal{at} = shading_normal(surface.v{at}.xyz, spot);\n");
    }
    let rough = lit().filter(|layer| drawing(layer).has_facets);
    for (normal, roughness) in BTreeSet::from_iter(rough.map(|it| (it.normal, it.roughness))) {
        lines += &format!(
            "    let facets{normal}_{roughness} = facets_of(normal{normal}, surface.v{roughness}.x, toward_eye);\n"
        );
    }
    lines
}
