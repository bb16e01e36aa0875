// The view transform: maps scene-linear light to display colours.

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var table: texture_3d<f32>;
@group(0) @binding(2) var smoothly: sampler;
@group(0) @binding(3) var<uniform> display: DisplayUniforms;

struct DisplayUniforms {
    // What light is multiplied by before it is looked up in `table`.
    gain: f32,
}

fn light_at(spot: Spot) -> vec3f {
    return max(textureSampleLevel(picture, smoothly, spot.uv, 0.0).rgb, vec3f(0.0));
}

@fragment
fn standard(spot: Spot) -> @location(0) vec4f {
    let light = light_at(spot);
    return vec4f(select(1.055 * pow(light, vec3f(1.0 / 2.4)) - 0.055, light * 12.92, light < vec3f(0.0031308)), 1.0);
}

// Tetrahedral interpolation, which makes a grey from grey entries alone. Trilinear filtering would
// dim greys under a transform that depends on the brightest channel.
@fragment
fn by_table(spot: Spot) -> @location(0) vec4f {
    let last = f32(textureDimensions(table).x - 1u);
    let at = min(log2(light_at(spot) * display.gain / TABLE_TOE + 1.0) / STOPS_PER_ENTRY, vec3f(last));
    let low = min(floor(at), vec3f(last - 1.0));
    let part = at - low;
    let most = max(part.x, max(part.y, part.z));
    let least = min(part.x, min(part.y, part.z));
    let middle = part.x + part.y + part.z - most - least;
    let shown = entry(low) * (1.0 - most)
        + entry(low + vec3f(part >= vec3f(most))) * (most - middle)
        + entry(low + vec3f(part > vec3f(least))) * (middle - least)
        + entry(low + 1.0) * least;
    return vec4f(shown * TABLE_HEADROOM, 1.0);
}

fn entry(at: vec3f) -> vec3f {
    return textureLoad(table, vec3u(at), 0).rgb;
}
