// The menus' triangles, over the finished picture. Colours are premultiplied, and blended in sRGB.

@group(0) @binding(0) var glyphs: texture_2d<f32>;
@group(0) @binding(1) var smoothly: sampler;

struct Spot {
    @builtin(position) pixel: vec4f,
    @location(0) uv: vec2f,
    @location(1) colour: vec4f,
}

@vertex
fn place(@location(0) clip: vec2f, @location(1) uv: vec2f, @location(2) colour: vec4f) -> Spot {
    return Spot(vec4f(clip, 0.0, 1.0), uv, colour);
}

@fragment
fn paint(spot: Spot) -> @location(0) vec4f {
    return spot.colour * textureSampleLevel(glyphs, smoothly, spot.uv, 0.0);
}
