// What a blended surface writes: its light times its alpha, and how much of what is behind it goes.

struct Blend {
    @location(0) light: vec4f,
}

fn blendable(transmittance: vec3f) -> vec3f {
    return vec3f(dot(transmittance, vec3f(1.0 / 3.0)));
}

fn blend(light: vec3f, transmittance: vec3f) -> Blend {
    return Blend(vec4f(light, 1.0 - blendable(transmittance).x));
}
