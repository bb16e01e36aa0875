// Draws a mesh's pixels. `material/evaluate.rs` declares `Surface` and `evaluate`.

struct Constants {
    values: array<vec4f, VALUES>,
}
@group(1) @binding(0) var<uniform> constants: Constants;

var<private> is_shadow_pass = false;

// Partial alpha is dithered, and filtering turns that into a partial shadow.
@fragment
fn cast_shadow(point: Point, @builtin(front_facing) front: bool) {
    is_shadow_pass = true;
    let cell = vec2u(point.pixel.xy) & vec2u(1u);
    let dither = (f32(((cell.x ^ cell.y) << 1u) | cell.y) + 0.5) / 4.0;
    let stopped = 1.0 - dot(surface_at(point, front).transmittance, vec3f(1.0 / 3.0));
    if stopped < select(dither, 0.5, CUT_OUT) {
        discard;
    }
}

// With MSAA, a cut-out's edge is spread over one pixel, for alpha to coverage.
fn coverage(alpha: f32) -> f32 {
    if !CUT_OUT {
        return saturate(alpha);
    }
    // `fwidth` would pull leaves that are one pixel wide toward half coverage, so take the maximum.
    let slope = max(max(abs(dpdx(alpha)), abs(dpdy(alpha))), 1e-4);
    return select(step(0.5, alpha), saturate((alpha - 0.5) / slope + 0.5), SAMPLES > 1u);
}

fn surface_at(point: Point, front: bool) -> Surface {
    return evaluate(point, select(-1.0, 1.0, front) * point.handedness);
}

fn spot_at(point: Point) -> ShadingPoint {
    let slopes = mat2x3f(dpdx(point.position), dpdy(point.position));
    let inside = point.inside.xyz / point.inside.w;
    return ShadingPoint(point.pixel.xy, point.position, inside, unit(cross(slopes[0], slopes[1])), unit(point.normal), slopes);
}

@fragment
fn shade(point: Point, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let surface = surface_at(point, front);
    let alpha = coverage(surface.alpha);
    let spot = spot_at(point);
    if CUT_OUT && alpha <= 0.0 {
        discard;
    }
    return vec4f(light_from(surface, spot), alpha);
}

@fragment
fn albedo(point: Point) -> @location(0) vec4f {
    let surface = evaluate(point, 1.0);
    let alpha = coverage(surface.alpha);
    if CUT_OUT && alpha <= 0.0 {
        discard;
    }
    return vec4f(surface.albedo, alpha);
}

fn captured(point: Point, front: bool) -> Surface {
    let surface = evaluate(point, select(-1.0, 1.0, front));
    if surface.alpha < 0.5 {
        discard;
    }
    return surface;
}

@fragment
fn capture_value(point: Point, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    return vec4f(clamp(captured(point, front).albedo, vec3f(-6e4), vec3f(6e4)), 1.0);
}

@fragment
fn capture_shape(point: Point, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    return vec4f(unit(captured(point, front).normal) / 2.0, point.pixel.z - 0.5) + ZERO;
}
