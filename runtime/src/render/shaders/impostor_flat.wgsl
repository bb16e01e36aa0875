// Without MSAA a card writes no depth of its own, so a weak GPU can reject hidden pixels early.

struct Shaded {
    @location(0) colour: vec4f,
}

fn shaded(colour: vec3f, position: vec3f, samples: u32) -> Shaded {
    return Shaded(vec4f(colour, 1.0));
}
