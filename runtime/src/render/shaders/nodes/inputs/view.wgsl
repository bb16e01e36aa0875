// What a material reads of the view, which in a shadow pass is the light's.

// The unit vector from a position toward the view.
fn incoming(position: vec3f) -> vec3f {
    return unit(view.source.xyz - position * view.source.w);
}

// The camera's right, up and forward directions, as columns.
fn camera_axes() -> mat3x3f {
    let rows = transpose(view.to_clip);
    let right = unit(rows[0].xyz);
    let up = unit(rows[1].xyz);
    return mat3x3f(right, up, cross(up, right));
}

fn camera_origin() -> vec3f {
    return view.source.xyz * view.source.w;
}

// From 0 to 1 across the picture, and up it.
fn window_place(position: vec3f) -> vec3f {
    let clip = view.to_clip * vec4f(position, 1.0);
    return vec3f(clip.xy / clip.w * 0.5 + 0.5, 0.0);
}

// The face's own normal, on the side that is seen.
fn true_normal(position: vec3f) -> vec3f {
    let normal = unit(cross(dpdx(position), dpdy(position)));
    return select(normal, -normal, dot(normal, incoming(position)) < 0.0);
}
