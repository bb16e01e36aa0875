// Rectangles and ellipses of light, integrated as polygons with linearly transformed cosines (Heitz
// and others, 2016).

const RIM_CORNERS = 8;
// The polygon's radius relative to the disc's: when it circumscribes it, and when it has its area.
const RIM_SCALES = vec2f(1.0824, 1.0539);

// A flat light, as seen from the origin.
struct Panel {
    // Its two half axes and its centre.
    span: mat3x3f,
    is_round: bool,
}

// The angle between two unit vectors, over its sine. The polynomial is Abramowitz and Stegun's
// 4.4.45. It stays precise for a small and distant light, as `acos` does not.
fn angle_over_sine(cosine: f32) -> f32 {
    let x = abs(cosine);
    let acute = (1.5707288 + x * (-0.2121144 + x * (0.0742610 - x * 0.0187293))) * inverseSqrt(1.0 + x);
    return select(PI * inverseSqrt(max(1.0 - x * x, 1e-7)) - acute, acute, cosine > 0.0);
}

// One edge's term of Lambert's formula for the light from a polygon.
fn edge_flow(start: vec3f, edge: vec3f) -> vec3f {
    let end = start + edge;
    let scale = inverseSqrt(max(dot(start, start), 1e-18)) * inverseSqrt(max(dot(end, end), 1e-18));
    return cross(start, edge) * (scale * angle_over_sine(dot(start, end) * scale));
}

// The vector form factor of the polygon that has `pairs` pairs of opposite corners, evenly spread
// round the ellipse of `span`. `first` is one of them, in the ellipse's own axes.
fn polygon_flow(span: mat3x3f, first: vec2f, pairs: i32) -> vec3f {
    let angle = PI / f32(pairs);
    let turn = mat2x2f(cos(angle), sin(angle), -sin(angle), cos(angle));
    let axes = mat2x3f(span[0], span[1]);
    var corner = first;
    var flow = vec3f(0.0);
    for (var pair = 0; pair < pairs; pair++) {
        let next = turn * corner;
        let edge = axes * (next - corner);
        flow += edge_flow(span[2] + axes * corner, edge) + edge_flow(span[2] - axes * corner, -edge);
        corner = next;
    }
    return flow * sign(dot(flow, span[2])) / (2.0 * PI);
}

// The light on a cosine lobe, with the polygon clipped at its horizon as a sphere would be.
fn form_factor(flow: vec3f, normal: vec3f) -> f32 {
    let fill = min(length(flow), 1.0);
    return fill * above_horizon(dot(unit(flow), normal), fill);
}

// An ellipse is an octagon. One of its edges faces the point where `way` meets its plane, so that a
// mirror shows no corners. `scale` is the octagon's radius.
fn panel_flow(panel: Panel, way: vec3f, scale: f32) -> vec3f {
    let met = way * cofactors(panel.span);
    let aside = unit(vec3f(met.xy, 0.0)).xy;
    let facing = select(vec2f(1.0, 0.0), aside, dot(aside, aside) > 0.5);
    let half_edge = PI / f32(RIM_CORNERS);
    let corner = (facing * cos(half_edge) + vec2f(-facing.y, facing.x) * sin(half_edge)) * scale;
    return polygon_flow(panel.span, select(vec2f(1.0), corner, panel.is_round), select(2, RIM_CORNERS / 2, panel.is_round));
}

// The form factor is divided by this, which gives 1 for a distant panel that is seen head on.
fn panel_size(panel: Panel) -> f32 {
    return length(cross(panel.span[0], panel.span[1])) * select(4.0 / PI, 1.0, panel.is_round);
}

// How far its highest corner is above the horizon of `normal`.
fn panel_top(panel: Panel, normal: vec3f) -> f32 {
    let heights = normal * panel.span;
    return heights.z + abs(heights.x) + abs(heights.y);
}

fn panel_fade(panel: Panel, normal: vec3f) -> f32 {
    return saturate(panel_top(panel, normal) / HORIZON_BLEED + 1.0);
}

fn panel_on_diffuse(panel: Panel, normal: vec3f) -> f32 {
    return form_factor(panel_flow(panel, normal, RIM_SCALES.y), normal) / panel_size(panel);
}

fn panel_on_glossy(panel: Panel, lobe: Lobe) -> f32 {
    let up = vec3f(0.0, 0.0, 1.0);
    let scale = mix(RIM_SCALES.x, RIM_SCALES.y, saturate(2.0 * lobe.roughness));
    let seen = Panel(lobe.to_cosine * panel.span, panel.is_round);
    return form_factor(panel_flow(seen, up, scale), up) / panel_size(panel);
}
