// Bump mapping by the surface gradient (Mikkelsen, "Bump Mapping Unparametrized Surfaces", 2010).

// How a value changes over one pixel to the right, and over one pixel up.
fn change_across(value: vec4f) -> vec4f {
    return dpdxFine(value);
}

fn change_up(value: vec4f) -> vec4f {
    return -dpdyFine(value);
}

// `rise` is how many metres higher the surface is one pixel to the right, and one pixel up.
fn bumped(position: vec3f, normal: vec3f, rise: vec2f, strength: f32) -> vec4f {
    let across = change_across(vec4f(position, 0.0)).xyz;
    let up = change_up(vec4f(position, 0.0)).xyz;
    let duals = mat2x3f(cross(up, normal), cross(normal, across));
    let area = dot(across, duals[0]);
    let tilted = select(unit(normal * area - duals * rise) * sign(area), normal, area == 0.0);
    return vec4f(unit(mix(normal, tilted, strength)), 1.0);
}
