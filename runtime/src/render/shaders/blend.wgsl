// What a blended surface writes: its light times its alpha, and how much of what is behind it goes.

struct Blend {
    @location(0) light: vec4f,
}

fn blend(light: vec3f, alpha: f32, transmittance: vec3f) -> Blend {
    return Blend(vec4f(light * alpha, 1.0 - dot(transmittance, vec3f(1.0 / 3.0))));
}
