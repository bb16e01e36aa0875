// Tangent-space normal maps. As MikkTSpace requires, the interpolated frame is not normalised.

// `normal` is on the face's front. `tangent.w` is the bitangent's sign.
fn mapped_normal(point: Point, side: f32, colour: vec3f, strength: f32, normal: vec3f, tangent: vec4f) -> vec4f {
    let bitangent = cross(normal, tangent.xyz) * tangent.w * point.handedness;
    let bent = colour * 2.0 - 1.0;
    let scaled = vec3f(bent.xy * strength, mix(1.0, bent.z, saturate(strength)));
    let mapped = mat3x3f(tangent.xyz, bitangent, normal) * scaled;
    return vec4f(unit(mapped) * side, 1.0);
}
