// Normal maps as version 1 drew them.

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
