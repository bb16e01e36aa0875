//! Writes the WGSL that takes light down a surface's layers, and gathers what they scatter into
//! lobes. Layers whose lobes have one shape share one, since every light is worked out for each lobe.

use std::collections::{BTreeMap, BTreeSet};

use schemas::program::{Layer, LayerKind, Surface, Value};

use super::Writer;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Shape {
    Emission,
    Diffuse { normal: Value },
    Translucent { normal: Value },
    Glossy { normal: Value, roughness: Value },
    Refracted { normal: Value, roughness: Value, ior: Value },
}

/// How a layer is drawn.
struct Drawing {
    /// Its function in `layers.wgsl`.
    function: &'static str,
    has_facets: bool,
    reflects: Option<Shape>,
    transmits: Option<Shape>,
}

fn drawing(&Layer { kind, normal, roughness, ior, .. }: &Layer) -> Drawing {
    let diffuse = Some(Shape::Diffuse { normal });
    let glossy = Some(Shape::Glossy { normal, roughness });
    let refracted = Some(Shape::Refracted { normal, roughness, ior });
    let (function, reflects, transmits) = match kind {
        LayerKind::Emission => ("emission_layer", Some(Shape::Emission), None),
        LayerKind::Diffuse => ("diffuse_layer", diffuse, None),
        LayerKind::Translucent => ("translucent_layer", None, Some(Shape::Translucent { normal })),
        LayerKind::Sheen => ("sheen_layer", diffuse, None),
        LayerKind::Coat => ("coat_layer", glossy, None),
        LayerKind::Metal => ("metal_layer", glossy, None),
        LayerKind::Glossy => ("glossy_layer", glossy, None),
        LayerKind::Specular => ("specular_layer", glossy, None),
        LayerKind::AnySpecular => ("any_specular_layer", glossy, None),
        LayerKind::Glass => ("glass_layer", glossy, refracted),
        LayerKind::ThinGlass => ("thin_glass_layer", glossy, refracted),
        LayerKind::Refraction => ("refraction_layer", None, refracted),
    };
    let is_smooth =
        matches!(kind, LayerKind::Emission | LayerKind::Diffuse | LayerKind::Translucent);
    Drawing { function, has_facets: !is_smooth, reflects, transmits }
}

/// Declares `Lobes`, `lobes_of`, `faces`, `respond` and `indirect_light`.
pub fn source(surface: &Surface, _writer: &mut Writer<'_>) -> String {
    let (scattering, colours) = scattering(surface);
    let mut members = String::new();
    let mut shaping = String::new();
    let mut faces = vec!["false".to_owned()];
    let mut direct = vec!["NONE".to_owned()];
    let mut indirect = vec!["NONE".to_owned()];
    for (at, (shape, colours)) in colours.iter().enumerate() {
        let colour = colours.join(" + ");
        let lobe = format!("lobes.lobe{at}");
        let (made, factor) = match *shape {
            Shape::Emission => {
                shaping += &format!("    lobes.emission = {colour};\n");
                continue;
            }
            Shape::Diffuse { normal } => (format!("diffuse_lobe({colour}, normal{normal})"), 'x'),
            Shape::Translucent { normal } => {
                (format!("diffuse_lobe({colour}, -normal{normal})"), 'x')
            }
            Shape::Glossy { normal, roughness } => {
                (format!("glossy_lobe({colour}, facets{normal}_{roughness})"), 'y')
            }
            Shape::Refracted { normal, roughness, ior } => {
                let facets = format!("facets{normal}_{roughness}");
                (format!("refracted_lobe({colour}, {facets}, surface.v{ior}.x)"), 'z')
            }
        };
        let (kind, from_light, from_world) = match shape {
            Shape::Diffuse { .. } | Shape::Translucent { .. } => (
                "DiffuseLobe",
                format!("on_diffuse(light, {lobe}.normal)"),
                format!("world_diffuse({lobe}.normal)"),
            ),
            _ => (
                "Lobe",
                format!("on_glossy(light, {lobe})"),
                format!("world_glossy({lobe}.toward, {lobe}.roughness)"),
            ),
        };
        members += &format!("    lobe{at}: {kind},\n");
        shaping += &format!("    {lobe} = {made};\n");
        faces.push(format!("reaches(light, {lobe}.normal)"));
        direct.push(format!("{lobe}.colour * ({from_light} * light.factors.{factor})"));
        indirect.push(format!("{lobe}.colour * {from_world}"));
    }
    let [faces, direct, indirect] = [faces.join(" | "), direct.join(" + "), indirect.join(" + ")];
    format!(
        "struct Lobes {{
    emission: vec3f,
{members}}}
fn lobes_of(surface: Surface, spot: ShadingPoint, toward_eye: vec3f) -> Lobes {{
    var lobes: Lobes;
{scattering}{shaping}    return lobes;
}}
fn faces(lobes: Lobes, light: Light) -> bool {{ return {faces}; }}
fn respond(lobes: Lobes, light: Light) -> vec3f {{ return {direct}; }}
fn indirect_light(lobes: Lobes, spot: ShadingPoint) -> vec3f {{ return {indirect}; }}
"
    )
}

/// The lines that work out each layer, and for each shape the colours that are scattered into it.
fn scattering(surface: &Surface) -> (String, BTreeMap<Shape, Vec<String>>) {
    let mut lines = normals_and_facets(surface);
    let mut colours: BTreeMap<Shape, Vec<String>> = BTreeMap::new();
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
