// Rounded boxes and glyphs over the finished picture.

@group(0) @binding(0) var glyphs: texture_2d<f32>;

struct Quad {
    // Left, top, right and bottom, in clip space.
    @location(0) edges: vec4f,
    // The size in pixels, and then a glyph's position in `glyphs`, or a box's radius and -1.
    @location(1) shape: vec4f,
    @location(2) colour: vec4f,
}

struct Spot {
    @builtin(position) pixel: vec4f,
    @location(0) within: vec2f,
    @location(1) @interpolate(flat) shape: vec4f,
    @location(2) @interpolate(flat) colour: vec4f,
}

@vertex
fn place(quad: Quad, @builtin(vertex_index) index: u32) -> Spot {
    let corner = vec2f(f32((0x32u >> index) & 1u), f32((0x2cu >> index) & 1u));
    return Spot(vec4f(mix(quad.edges.xy, quad.edges.zw, corner), 0.0, 1.0), corner * quad.shape.xy, quad.shape, quad.colour);
}

@fragment
fn paint(spot: Spot) -> @location(0) vec4f {
    var ink = textureLoad(glyphs, vec2u(max(spot.shape.zw + spot.within, vec2f(0.0))), 0).r;
    if spot.shape.w < 0.0 {
        let half = spot.shape.xy / 2.0;
        let past = max(abs(spot.within - half) - half + spot.shape.z, vec2f(0.0));
        ink = select(saturate(spot.shape.z + 0.5 - length(past)), 1.0, spot.shape.z == 0.0);
    }
    return vec4f(spot.colour.rgb, spot.colour.a * ink);
}
