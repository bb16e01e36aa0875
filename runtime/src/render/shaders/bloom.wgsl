// The passes of a bloom. `bloom.rs` has their order.

struct BloomUniforms {
    gain: vec3f,
    saturation: f32,
    threshold: f32,
    maximum: f32,
    smoothness: f32,
    shrink: u32,
}

@group(0) @binding(0) var picture: texture_2d<f32>;
// The level that a pass reads.
@group(0) @binding(1) var level: texture_2d<f32>;
@group(0) @binding(2) var smoothly: sampler;
@group(0) @binding(3) var<uniform> bloom: BloomUniforms;

// Short of the most that a target holds.
const BRIGHTEST = vec3f(6.5e4);

fn peak(colour: vec3f) -> f32 {
    return max(colour.r, max(colour.g, colour.b));
}

// What a parabola adds to a corner that it rounds over `width` to either side.
fn rounding(from_corner: f32, width: f32) -> f32 {
    let within = max(width - abs(from_corner), 0.0);
    return within * within / max(4.0 * width, 1e-20);
}

@fragment
fn highlights(spot: Spot) -> @location(0) vec4f {
    let size = textureDimensions(picture);
    // Blender counts rows from the bottom, which matters where they do not divide evenly.
    let rows = (size.y + bloom.shrink - 1u) / bloom.shrink;
    let corner = vec2u(u32(spot.pixel.x), rows - 1u - u32(spot.pixel.y)) * bloom.shrink;
    let count = bloom.shrink * bloom.shrink;
    var colour = vec3f(0.0);
    for (var at = 0u; at < count; at++) {
        let texel = min(corner + vec2u(at % bloom.shrink, at / bloom.shrink), size - 1u);
        let light = textureLoad(picture, vec2u(texel.x, size.y - 1u - texel.y), 0).rgb;
        colour += clamp(light, vec3f(0.0), BRIGHTEST) / f32(count);
    }
    let over = peak(colour) - bloom.threshold;
    let width = min(bloom.smoothness, bloom.maximum);
    let raised = max(over, 0.0) + rounding(over, min(width, bloom.threshold));
    let limited = min(raised, bloom.maximum) - rounding(raised - bloom.maximum, width);
    return vec4f(colour * saturate(limited / max(peak(colour), 1e-20)), 1.0);
}

fn tap(at: vec2f) -> vec3f {
    return textureSampleLevel(level, smoothly, at, 0.0).rgb;
}

// A colour times its weight, and that weight. Karis's weight keeps a lone bright pixel from flashing.
fn weighted(spot: Spot, offset: vec2f, by_karis: bool) -> vec4f {
    let colour = tap(spot.uv + offset / vec2f(textureDimensions(level)));
    return vec4f(colour, 1.0) / select(1.0, 1.0 + peak(colour), by_karis);
}

// Thirteen taps, in a box at the middle and one at each corner.
fn halved(spot: Spot, by_karis: bool) -> vec4f {
    let middle = weighted(spot, vec2f(0.0), by_karis);
    var way = vec2f(1.0, 0.0);
    let first_side = weighted(spot, 2.0 * way, by_karis);
    var side = first_side;
    var inner = vec4f(0.0);
    var outer = vec4f(0.0);
    for (var count = 0; count < 4; count++) {
        let turned = vec2f(-way.y, way.x);
        var next_side = first_side;
        if count < 3 {
            next_side = weighted(spot, 2.0 * turned, by_karis);
        }
        let square = middle + side + next_side + weighted(spot, 2.0 * (way + turned), by_karis);
        outer += square / square.w;
        inner += weighted(spot, way + turned, by_karis);
        side = next_side;
        way = turned;
    }
    return inner / inner.w / 2.0 + outer / 8.0;
}

@fragment
fn halve_first(spot: Spot) -> @location(0) vec4f {
    return halved(spot, true);
}

@fragment
fn halve(spot: Spot) -> @location(0) vec4f {
    return halved(spot, false);
}

// A tent filter, three of the target's pixels wide.
@fragment
fn enlarge(spot: Spot) -> @location(0) vec4f {
    let pixel = vec2f(dpdx(spot.uv.x), dpdy(spot.uv.y));
    var sum = vec3f(0.0);
    for (var at = 0; at < 9; at++) {
        let offset = vec2f(f32(at % 3), f32(at / 3)) - 1.0;
        sum += tap(spot.uv + offset * pixel) * (2.0 - abs(offset.x)) * (2.0 - abs(offset.y)) / 16.0;
    }
    return vec4f(sum, 1.0);
}

@fragment
fn add(spot: Spot) -> @location(0) vec4f {
    let blur = tap(spot.uv);
    let value = peak(blur);
    // The saturation is HSV's, which ends where the dimmest channel is black.
    let chroma = value - min(blur.r, min(blur.g, blur.b));
    let glare = value + (blur - value) * min(bloom.saturation, value / max(chroma, 1e-20));
    let light = textureLoad(picture, vec2u(spot.pixel.xy), 0).rgb;
    return vec4f(min(light + glare * bloom.gain, BRIGHTEST), 1.0);
}
