// Image lookups other than the plain one: with a cubic filter or none, or across a seam.

struct Footprint {
    uv: vec2f,
    across: vec2f,
    down: vec2f,
}

// Where U `wraps` from 1 to 0, that jump must not count, or the seam would show the smallest mip.
fn footprint_of(uv: vec2f, wraps: bool) -> Footprint {
    let period = vec2f(f32(wraps), 0.0);
    let across = dpdx(uv);
    let down = dpdy(uv);
    return Footprint(uv, across - round(across) * period, down - round(down) * period);
}

fn point_footprint(uv: vec2f) -> Footprint {
    return Footprint(uv, vec2f(0.0), vec2f(0.0));
}

// Keeps a panorama's poles from blending with each other.
fn within_poles(uv: vec2f, size: vec2u) -> vec2f {
    let margin = 0.5 / f32(size.y);
    return vec2f(uv.x, clamp(uv.y, margin, 1.0 - margin));
}

fn linear_lookup(image: texture_2d<f32>, how: sampler, at: Footprint) -> vec4f {
    return textureSampleGrad(image, how, at.uv, at.across, at.down);
}

// A sampler with no filter cannot be anisotropic. Where texels are smaller than the pixel, eight taps
// of a finer mip, each in a row and a column of its own, stand in for that.
fn closest_lookup(image: texture_2d<f32>, how: sampler, at: Footprint) -> vec4f {
    let size = vec2f(textureDimensions(image));
    let spread = saturate(2.0 * max(length(at.across * size), length(at.down * size)) - 1.0);
    let pixel = mat2x2f(at.across, at.down) * spread;
    let count = select(1, 8, spread > 0.0);
    var sum = vec4f(0.0);
    for (var tap = 0; tap < count; tap++) {
        let offset = (vec2f(vec2i(tap, (3 * tap + 1) & 7)) - 3.5) / 8.0;
        sum += textureSampleGrad(image, how, at.uv + pixel * offset, 0.2 * at.across, 0.2 * at.down);
    }
    return sum / f32(count);
}

fn cubic_tap(image: texture_2d<f32>, how: sampler, at: Footprint, uv: vec2f, clips: bool) -> vec4f {
    let inside = inside_image(vec4f(uv, 0.0, 0.0), textureDimensions(image), false);
    return textureSampleGrad(image, how, uv, at.across, at.down) * select(1.0, inside, clips);
}

// A cubic B-spline from four linear lookups (Sigg and Hadwiger, GPU Gems 2, chapter 20).
fn cubic_lookup(image: texture_2d<f32>, how: sampler, at: Footprint, clips: bool) -> vec4f {
    let size = vec2f(textureDimensions(image));
    let texel = at.uv * size - 0.5;
    let t = fract(texel);
    let s = 1.0 - t;
    let first = s * s * s / 6.0;
    let last = t * t * t / 6.0;
    let share = last + 2.0 / 3.0 - s * s + 3.0 * first;
    let low = (floor(texel) + 0.5 - first / (1.0 - share)) / size;
    let high = (floor(texel) + 1.5 + last / share) / size;
    let below = mix(cubic_tap(image, how, at, low, clips), cubic_tap(image, how, at, vec2f(high.x, low.y), clips), share.x);
    let above = mix(cubic_tap(image, how, at, vec2f(low.x, high.y), clips), cubic_tap(image, how, at, high, clips), share.x);
    return mix(below, above, share.y);
}
