// Places a mesh's vertices. `material/interface.rs` declares `VertexInput` and `Point`.

// How many steps of a packed tangent's angle make a whole turn.
const TANGENT_STEPS = 32766.0;

// Whether the fourth number of a packed normal holds a tangent's angle.
fn has_tangent(packed: vec4f) -> bool {
    return packed.w != 0.0 && abs(packed.w) <= 1.0 - 0.5 / TANGENT_STEPS;
}

// Undoes the bake's `encoders/mesh/tangent.rs`.
fn own_tangent(packed: vec4f) -> vec3f {
    let angle = radians(360.0) * (abs(packed.w) * (TANGENT_STEPS + 1.0) - 1.0) / TANGENT_STEPS;
    return perpendiculars(unit(packed.xyz)) * vec2f(cos(angle), sin(angle));
}

// The result's `w` is the bitangent's sign. As in EEVEE, a vertex that has no tangent gets the
// world's X axis.
fn placed_tangent(packed: vec4f, instance: Instance) -> vec4f {
    let tangent = select(vec3f(1.0, 0.0, 0.0), own_tangent(packed), has_tangent(packed));
    // EEVEE transforms it as it does a normal.
    let axes = mat3x3f(instance.x_axis, instance.y_axis, instance.z_axis);
    let placed = vec4f(unit(cofactors(axes) * tangent) * sign(determinant(axes)), sign(packed.w));
    return select(placed, vec4f(1.0, 0.0, 0.0, 1.0), packed.w == 0.0);
}

@vertex
fn place(stored: VertexInput, instance: Instance, @builtin(vertex_index) index: u32) -> Point {
    let vertex = deformed(stored, index);
    var point = point_with_extras(vertex, instance);
    let axes = mat3x3f(instance.x_axis, instance.y_axis, instance.z_axis);
    let turn = cofactors(axes);
    point.handedness = select(1.0, -1.0, dot(turn[0], axes[0]) < 0.0);
    point.position = axes * vertex.position + instance.origin;
    point.normal = unit(turn * vertex.normal.xyz) * point.handedness;
    point.uv = vertex.uv;
    if DISPLACED {
        point.position += displacement(point, 1.0);
    }
    point.inside = vec4f(point.position, 1.0);
    point.pixel = view.to_clip * vec4f(point.position, 1.0);
    return point;
}
