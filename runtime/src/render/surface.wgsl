// Places a mesh's vertices, and casts its shadow. `wgsl.rs` fills in the extra attributes that
// the mesh carries, and adds the material's own `evaluate`.

struct View {
    to_clip: mat4x4f,
}
@group(0) @binding(0) var<uniform> view: View;

struct Corner {
    @location(0) position: vec3f,
    @location(1) normal: vec4f,
    @location(2) uv: vec2f,
    @location(3) x_axis: vec3f,
    @location(4) y_axis: vec3f,
    @location(5) z_axis: vec3f,
    @location(6) origin: vec3f,
    /*CORNER_EXTRAS*/
}

struct Point {
    @builtin(position) pixel: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    // -1 on a mirrored instance, whose front faces are wound the other way.
    @location(3) @interpolate(flat) handedness: f32,
    /*POINT_EXTRAS*/
    // Where a triangle covers part of a pixel, `position` may lie beyond it, behind its neighbour.
        // This one is homogeneous, since Mesa's software driver scales centroid values a little.
    @location(8) @interpolate(perspective, centroid) inside: vec4f,
}

struct Surface {
    base_colour: vec3f,
    alpha: f32,
    metallic: f32,
    roughness: f32,
    ior: f32,
    specular: f32,
    emission: vec3f,
    normal: vec3f,
}

@vertex
fn place(corner: Corner) -> Point {
    var point: Point;
    let axes = mat3x3f(corner.x_axis, corner.y_axis, corner.z_axis);
    // The cofactors turn normals rightly under shear, and need no inverse.
    let cofactors = mat3x3f(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    point.handedness = select(1.0, -1.0, dot(cofactors[0], axes[0]) < 0.0);
    point.position = axes * corner.position + corner.origin;
    point.inside = vec4f(point.position, 1.0);
    point.pixel = view.to_clip * vec4f(point.position, 1.0);
    point.normal = unit(cofactors * corner.normal.xyz) * point.handedness;
    point.uv = corner.uv;
    /*COPY_EXTRAS*/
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

fn unit(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(max(dot(vector, vector), 1e-36));
}

fn divide(a: vec4f, b: vec4f) -> vec4f {
    return select(a / b, vec4f(0.0), b == vec4f(0.0));
}

// A filter blends a clipped image's outermost texels with the nothing around them.
fn inside_image(at: vec4f, size: vec2u, closest: bool) -> f32 {
    let texels = min(at.xy, 1.0 - at.xy) * vec2f(size);
    let share = select(saturate(texels + 0.5), step(vec2f(0.0), texels), closest);
    return share.x * share.y;
}

// The tangents come from how the UVs run across the screen, so meshes need not carry them.
fn normal_map(point: Point, side: f32, colour: vec3f, strength: f32, uv: vec2f) -> vec4f {
    let normal = unit(point.normal);
    let across = dpdx(uv);
    let down = dpdy(uv);
    let turn = sign(across.x * down.y - across.y * down.x);
    let along_u = (dpdx(point.position) * down.y - dpdy(point.position) * across.y) * turn;
    let along_v = (dpdy(point.position) * across.x - dpdx(point.position) * down.x) * turn;
    let tangent = unit(along_u - normal * dot(along_u, normal));
    let bitangent = cross(normal, tangent) * sign(dot(cross(normal, tangent), along_v));
    let bent = colour * 2.0 - 1.0;
    let flat = (tangent * bent.x + bitangent * bent.y) * strength;
    return vec4f(unit(flat + normal * mix(1.0, bent.z, saturate(strength))) * side, 1.0);
}
