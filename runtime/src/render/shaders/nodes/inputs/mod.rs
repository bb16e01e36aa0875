//! The WGSL for what a material reads from the point, its instance, the view and its images.

use schemas::material::{Extension, Sampler};
use schemas::program::Input;
use schemas::program::input::{Lookup, Projection, Quantity, ScreenAxis, Space};

use super::{Snippet, Writer, snippet};

static IMAGES: Snippet = snippet!("images.wgsl", []);
static FILTERS: Snippet = snippet!("filters.wgsl", [&IMAGES]);
static PROJECTIONS: Snippet = snippet!("projections.wgsl", []);
static VIEW: Snippet = snippet!("view.wgsl", []);
static FRESNEL: Snippet = snippet!("fresnel.wgsl", [&VIEW]);
static OBJECT: Snippet = snippet!("object.wgsl", []);
static BUMP: Snippet = snippet!("bump.wgsl", []);
static NORMAL_MAP: Snippet = snippet!("normal_map.wgsl", []);
static FACE_NORMAL_MAP: Snippet = snippet!("face_normal_map.wgsl", []);

/// It may read `point` and `side`, and where there are derivatives the mip `bias`.
pub fn expression(input: &Input, inputs: &[String], writer: &mut Writer<'_>) -> String {
    let [a, b, c, d, e] = [0, 1, 2, 3, 4].map(|at| inputs.get(at).map_or("", String::as_str));
    if !writer.has_derivatives {
        match input {
            Input::Shifted(_) | Input::Bump => return a.into(),
            Input::Footprint => return "vec4f(0.0)".into(),
            Input::TrueNormal | Input::FaceNormalMap => return "vec4f(point.normal, 1.0)".into(),
            _ => {}
        }
    }
    if let Some(snippet) = snippet_of(input) {
        writer.need(snippet);
    }
    match *input {
        Input::Keyed(input) => {
            writer.keyed.push((writer.values.len(), input));
            writer.constant([0.0; 4])
        }
        Input::Uv => "vec4f(point.uv, 0.0, 1.0)".into(),
        Input::Extra(at) => format!("point.extra{at}"),
        Input::Position => "vec4f(point.position, 1.0)".into(),
        Input::Normal => "vec4f(unit(point.normal) * side, 1.0)".into(),
        Input::InterpolatedNormal => "vec4f(point.normal * side, 1.0)".into(),
        Input::ObjectPosition => "vec4f(point.own_position, 1.0)".into(),
        Input::TrueNormal => "vec4f(true_normal(point.position), 1.0)".into(),
        Input::Tangent => "point.tangent".into(),
        Input::Backfacing => "vec4f(f32(side < 0.0))".into(),
        Input::Origin => "vec4f(point.origin, 1.0)".into(),
        Input::Instance(at) => format!("point.value{at}"),
        Input::Incoming => "vec4f(incoming(point.position), 1.0)".into(),
        Input::Window => "vec4f(window_place(point.position), 1.0)".into(),
        Input::IsShadow => "vec4f(f32(is_shadow_pass))".into(),
        Input::ToWorld(space, quantity) => to_world(space, quantity, a),
        Input::FromWorld(space, quantity) => from_world(space, quantity, a),
        Input::Fresnel => format!("vec4f(fresnel_at(point.position, side, {a}.xyz, {b}.x))"),
        Input::Sample(at) if is_multisampled(at, writer) => {
            writer.need(&FILTERS);
            lookup(Lookup { sampler: at, cubic: false, projection: None }, a, writer)
        }
        Input::Sample(at) => sample(at, a, writer),
        Input::Lookup(how) => lookup(how, a, writer),
        Input::Texels(at) => format!("vec4f(length({a}.xy * vec2f(textureDimensions(image{at}))))"),
        Input::Project(projection) => {
            let onto = match projection {
                Projection::Sphere => "sphere",
                Projection::Tube => "tube",
                Projection::Panorama => "panorama",
                Projection::MirrorBall => "mirror_ball",
            };
            format!("vec4f(onto_{onto}({a}.xyz), 0.0, 1.0)")
        }
        Input::BoxFace(axis) => format!("vec4f(onto_box({a}.xyz, {b}.xyz)[{axis}], 0.0, 1.0)"),
        Input::BoxShares => format!("vec4f(box_shares({b}.xyz, {a}.x), 1.0)"),
        Input::FaceNormalMap => format!("normal_map(point, side, {a}.rgb, {b}.x, {c}.xy)"),
        Input::NormalMap => {
            format!("mapped_normal(point, side, {a}.rgb, {b}.x, point.normal, point.tangent)")
        }
        Input::NormalMapAlong => {
            format!(
                "mapped_normal(point, side, {a}.rgb, {b}.x, {c}.xyz * side, vec4f({d}.xyz, {e}.x))"
            )
        }
        Input::Shifted(ScreenAxis::Across) => format!("{a} + change_across({a}) * {b}.x"),
        Input::Shifted(ScreenAxis::Up) => format!("{a} + change_up({a}) * {b}.x"),
        Input::Footprint => format!("dpdx({a}) * dpdx({a}) + dpdy({a}) * dpdy({a})"),
        Input::Bump => format!("bumped(point.position, unit({a}.xyz), {b}.xy * side, {c}.x)"),
    }
}

fn snippet_of(input: &Input) -> Option<&'static Snippet> {
    Some(match input {
        Input::ToWorld(Space::Object, _) | Input::FromWorld(Space::Object, _) => &OBJECT,
        Input::ToWorld(..) | Input::FromWorld(..) => &VIEW,
        Input::TrueNormal | Input::Incoming | Input::Window => &VIEW,
        Input::Fresnel => &FRESNEL,
        Input::Lookup(_) => &FILTERS,
        Input::Project(_) | Input::BoxFace(_) | Input::BoxShares => &PROJECTIONS,
        Input::FaceNormalMap => &FACE_NORMAL_MAP,
        Input::NormalMap | Input::NormalMapAlong => &NORMAL_MAP,
        Input::Shifted(_) | Input::Bump => &BUMP,
        _ => return None,
    })
}

/// Expressions for a space's axes, for the transpose of their inverse, and for its origin.
fn frame_of(space: Space) -> [&'static str; 3] {
    match space {
        Space::Object => ["object_axes(point)", "object_duals(point)", "point.origin"],
        Space::Camera => ["camera_axes()", "camera_axes()", "camera_origin()"],
    }
}

fn to_world(space: Space, quantity: Quantity, value: &str) -> String {
    let [axes, duals, origin] = frame_of(space);
    match quantity {
        Quantity::Point => format!("vec4f({axes} * {value}.xyz + {origin}, 1.0)"),
        Quantity::Vector => format!("vec4f({axes} * {value}.xyz, 1.0)"),
        Quantity::Normal => format!("vec4f(unit({duals} * {value}.xyz), 1.0)"),
        Quantity::Gradient => format!("vec4f({duals} * {value}.xyz, 1.0)"),
    }
}

fn from_world(space: Space, quantity: Quantity, value: &str) -> String {
    let [axes, duals, origin] = frame_of(space);
    match quantity {
        Quantity::Point => format!("vec4f(({value}.xyz - {origin}) * {duals}, 1.0)"),
        Quantity::Vector => format!("vec4f({value}.xyz * {duals}, 1.0)"),
        Quantity::Normal => format!("vec4f(unit({value}.xyz * {axes}), 1.0)"),
        Quantity::Gradient => format!("vec4f({value}.xyz * {axes}, 1.0)"),
    }
}

fn is_multisampled(at: u8, writer: &Writer<'_>) -> bool {
    writer.material.samplers[usize::from(at)].closest && !writer.as_version_1
}

fn sample(at: u8, uv: &str, writer: &mut Writer<'_>) -> String {
    let bias = if writer.material.samplers[usize::from(at)].closest { "0.0" } else { "bias" };
    let texel = match writer.has_derivatives {
        true => format!("textureSampleBias(image{at}, sampler{at}, {uv}.xy, {bias})"),
        false => format!("textureSampleLevel(image{at}, sampler{at}, {uv}.xy, 0.0)"),
    };
    clipped(texel, at, uv, writer)
}

fn lookup(how: Lookup, uv: &str, writer: &mut Writer<'_>) -> String {
    let Lookup { sampler: at, cubic, projection } = how;
    let place = match projection {
        Some(Projection::Panorama) => {
            format!("within_poles({uv}.xy, textureDimensions(image{at}))")
        }
        _ => format!("{uv}.xy"),
    };
    let wraps = projection.is_some_and(|projection| projection != Projection::MirrorBall);
    let footprint = match writer.has_derivatives {
        true => format!("footprint_of({place}, {wraps})"),
        false => format!("point_footprint({place})"),
    };
    if cubic {
        let clips = writer.material.samplers[usize::from(at)].extension == Extension::Clip;
        return format!("cubic_lookup(image{at}, sampler{at}, {footprint}, {clips})");
    }
    let filter = if is_multisampled(at, writer) { "closest" } else { "linear" };
    clipped(format!("{filter}_lookup(image{at}, sampler{at}, {footprint})"), at, uv, writer)
}

fn clipped(texel: String, at: u8, uv: &str, writer: &mut Writer<'_>) -> String {
    let Sampler { extension, closest, .. } = writer.material.samplers[usize::from(at)];
    if extension != Extension::Clip {
        return texel;
    }
    writer.need(&IMAGES);
    format!("{texel} * inside_image({uv}, textureDimensions(image{at}), {closest})")
}

/// Between them, they link every snippet. They may read samplers 0 to 2, and four extras.
#[cfg(test)]
pub fn samples() -> Vec<Input> {
    use Input::*;
    use Projection::{MirrorBall, Panorama, Sphere, Tube};
    let mut inputs = vec![Uv, Extra(3), Position, Normal, ObjectPosition, TrueNormal, Tangent];
    inputs.extend([Backfacing, Origin, Instance(4), Incoming, Window, IsShadow, Fresnel]);
    inputs.extend([InterpolatedNormal, Texels(1), Footprint]);
    inputs.extend([BoxFace(2), BoxShares, FaceNormalMap, NormalMap, NormalMapAlong, Bump]);
    inputs.extend([ScreenAxis::Across, ScreenAxis::Up].map(Shifted));
    inputs.extend([Sphere, Tube, Panorama, MirrorBall].map(Project));
    for (sampler, projection) in (0..).zip([None, Some(Sphere), Some(Panorama)]) {
        inputs.push(Sample(sampler));
        inputs
            .extend([false, true].map(|cubic| Lookup(self::Lookup { sampler, cubic, projection })));
    }
    for space in [Space::Object, Space::Camera] {
        for quantity in [Quantity::Point, Quantity::Vector, Quantity::Normal, Quantity::Gradient] {
            inputs.extend([ToWorld(space, quantity), FromWorld(space, quantity)]);
        }
    }
    inputs
}
