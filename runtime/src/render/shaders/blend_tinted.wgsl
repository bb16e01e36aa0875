// As `blend.wgsl`, where the GPU can multiply what is behind a surface by a colour.

struct Blend {
    @location(0) @blend_src(0) light: vec4f,
    @location(0) @blend_src(1) transmittance: vec4f,
}

fn blendable(transmittance: vec3f) -> vec3f {
    return transmittance;
}

fn blend(light: vec3f, transmittance: vec3f) -> Blend {
    return Blend(vec4f(light, 1.0), vec4f(transmittance, 0.0));
}
