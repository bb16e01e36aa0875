// Fresnel's equations, for unpolarised light at a dielectric.

// `ratio` is the index of refraction beyond the surface, over that before it.
fn fresnel_reflectance(cosine: f32, ratio: f32) -> f32 {
    let outer = min(abs(cosine), 1.0);
    let inner = sqrt(max(1.0 - (1.0 - outer * outer) / max(ratio * ratio, 1e-12), 0.0));
    let near = vec2f(outer, inner);
    let far = ratio * vec2f(inner, outer);
    let amplitudes = (near - far) / max(near + far, vec2f(1e-12));
    return select(0.5 * dot(amplitudes, amplitudes), 1.0, inner == 0.0);
}

// From behind a face, the ray is leaving the material.
fn fresnel_at(position: vec3f, side: f32, normal: vec3f, ior: f32) -> f32 {
    return fresnel_reflectance(dot(incoming(position), unit(normal)), select(ior, 1.0 / ior, side < 0.0));
}
