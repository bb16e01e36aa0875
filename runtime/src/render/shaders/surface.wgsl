// Draws a mesh. `material.rs` declares `VertexInput`, `Point`, `point_with_extras` and `evaluate`.

struct Constants {
    values: array<vec4f, VALUES>,
}
@group(1) @binding(0) var<uniform> constants: Constants;

@vertex
fn place(vertex: VertexInput, instance: Instance) -> Point {
    var point = point_with_extras(vertex);
    let axes = mat3x3f(instance.x_axis, instance.y_axis, instance.z_axis);
    let turn = cofactors(axes);
    point.handedness = select(1.0, -1.0, dot(turn[0], axes[0]) < 0.0);
    point.position = axes * vertex.position + instance.origin;
    point.inside = vec4f(point.position, 1.0);
    point.pixel = view.to_clip * vec4f(point.position, 1.0);
    point.normal = unit(turn * vertex.normal.xyz) * point.handedness;
    point.uv = vertex.uv;
    return point;
}

// Partial alpha is dithered, and filtering turns that into a partial shadow.
@fragment
fn cast_shadow(point: Point) {
    let cell = vec2u(point.pixel.xy) & vec2u(1u);
    let dither = (f32(((cell.x ^ cell.y) << 1u) | cell.y) + 0.5) / 4.0;
    if evaluate(point, 1.0).alpha < select(dither, 0.5, CUT_OUT) {
        discard;
    }
}

// The tangents come from screen-space derivatives of the UVs, so meshes need not carry them.
fn normal_map(point: Point, side: f32, colour: vec3f, strength: f32, uv: vec2f) -> vec4f {
    let normal = unit(point.normal);
    let across = dpdx(uv);
    let down = dpdy(uv);
    let area = across.x * down.y - across.y * down.x;
    // Where the UVs have collapsed to a line, the sign would be noise.
    let turn = select(sign(area), 0.0, abs(area) < 1e-3 * length(across) * length(down));
    let along_u = (dpdx(point.position) * down.y - dpdy(point.position) * across.y) * turn;
    let along_v = (dpdy(point.position) * across.x - dpdx(point.position) * down.x) * turn;
    let tangent = unit(along_u - normal * dot(along_u, normal));
    let bitangent = cross(normal, tangent) * sign(dot(cross(normal, tangent), along_v));
    let bent = colour * 2.0 - 1.0;
    let flat = (tangent * bent.x + bitangent * bent.y) * strength;
    return vec4f(unit(flat + normal * mix(1.0, bent.z, saturate(strength))) * side, 1.0);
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
    return ShadingPoint(point.pixel.xy, point.position, inside, unit(cross(slopes[0], slopes[1])), slopes);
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
    return vec4f(surface.base_colour, alpha);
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
    return vec4f(clamp(captured(point, front).base_colour, vec3f(-6e4), vec3f(6e4)), 1.0);
}

@fragment
fn capture_shape(point: Point, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    return vec4f(unit(captured(point, front).normal) / 2.0, point.pixel.z - 0.5) + ZERO;
}
