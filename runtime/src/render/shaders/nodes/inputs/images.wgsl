// Reading images.

// The fade at the edge of a clipped image, where a filter blends its outermost texels with a
// transparent border.
fn inside_image(at: vec4f, size: vec2u, closest: bool) -> f32 {
    let texels = min(at.xy, 1.0 - at.xy) * vec2f(size);
    let share = select(saturate(texels + 0.5), step(vec2f(0.0), texels), closest);
    return share.x * share.y;
}
