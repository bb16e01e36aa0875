// Lights that span so wide an angle that part of one may be below a surface's horizon.

// The sine of the angular radius from which a light counts as wide.
const WIDE = 0.12;
const RIM_CORNERS = 8;
// The polygon's radius relative to the disc's: when it circumscribes it, and when it has its area.
const RIM_SCALES = vec2f(1.0824, 1.0539);

// The irradiance from a sphere light, relative to that on a surface that faces it. `fill` is the
// squared sine of its angular radius. From Lagarde and de Rousiers, "Moving Frostbite to PBR".
fn above_horizon(cosine: f32, fill: f32) -> f32 {
    if cosine * cosine >= fill {
        return max(cosine, 0.0);
    }
    let sine = sqrt(1.0 - cosine * cosine);
    let x = sqrt(max(1.0 / fill - 1.0, 1e-8));
    let y = clamp(-x * cosine / sine, -1.0, 1.0);
    let cut = sine * sqrt(1.0 - y * y);
    return max((cosine * acos(y) - x * cut) + atan(cut / x) / fill, 0.0) / PI;
}

fn rim(disc: mat3x3f, corner: i32) -> vec3f {
    let angle = 2.0 * PI * (f32(corner) + 0.5) / f32(RIM_CORNERS);
    return unit(disc * vec3f(cos(angle), sin(angle), 1.0));
}

// Integrates the disc as a polygon, with linearly transformed cosines (Heitz and others, 2016). One
// edge always faces the highlight, so that a mirror shows no corners.
fn wide_highlight(lobe: Lobe, toward_light: vec3f, spread: f32) -> f32 {
    let to_cosine = lobe.to_cosine;
    let scale = mix(RIM_SCALES.x, RIM_SCALES.y, saturate(2.0 * lobe.roughness));
    let radius = scale * spread * inverseSqrt(max(1.0 - spread * spread, 1e-4));
    let middle = transpose(to_cosine)[2] + vec3f(1e-4, 2e-4, 3e-4);
    let across = unit(cross(toward_light, middle)) * radius;
    let disc = to_cosine * mat3x3f(across, cross(toward_light, across), toward_light);
    var flow = vec3f(0.0);
    var last = rim(disc, 0);
    for (var corner = 1; corner <= RIM_CORNERS; corner++) {
        let next = rim(disc, corner);
        let normal = cross(last, next);
        flow += unit(normal) * atan2(length(normal), dot(last, next));
        last = next;
    }
    flow *= sign(dot(flow, disc[2])) / (2.0 * PI);
    let fill = min(length(flow), 1.0);
    return fill * above_horizon(unit(flow).z, fill) / (spread * spread);
}

// How far below the horizon a light's centre may be while it still shows, as a sine.
fn horizon_dip(spread: f32) -> f32 {
    return select(0.0, spread + 0.1, spread > WIDE);
}

// A highlight reaches a little under the horizon, so it fades out to avoid a hard edge.
fn horizon_fade(facing: f32, spread: f32) -> f32 {
    return saturate((facing + horizon_dip(spread)) * 10.0);
}
