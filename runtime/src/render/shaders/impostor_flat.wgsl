// With one sample a card is flat, which lets a weak GPU skip its hidden pixels unshaded.

struct Shaded {
    @location(0) colour: vec4f,
}

fn shaded(colour: vec3f, position: vec3f, samples: u32) -> Shaded {
    return Shaded(vec4f(colour, 1.0));
}
