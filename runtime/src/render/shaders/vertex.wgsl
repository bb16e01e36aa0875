// Places a mesh's vertices. `material/interface.rs` declares `VertexInput` and `Point`.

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
