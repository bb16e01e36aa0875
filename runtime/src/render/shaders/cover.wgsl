// One triangle over the whole target.

struct Spot {
    @builtin(position) pixel: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn cover(@builtin(vertex_index) index: u32) -> Spot {
    let at = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Spot(vec4f(at * 2.0 - 1.0, 0.0, 1.0), vec2f(at.x, 1.0 - at.y));
}
