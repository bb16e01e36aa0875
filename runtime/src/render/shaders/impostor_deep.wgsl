// With MSAA, each of a card's pixels writes the mesh's own depth and coverage.

struct Shaded {
    @location(0) colour: vec4f,
    @builtin(frag_depth) depth: f32,
    @builtin(sample_mask) samples: u32,
}

fn shaded(colour: vec3f, position: vec3f, samples: u32) -> Shaded {
    return Shaded(vec4f(colour, 1.0), depth_of(position), samples);
}
