// How much of a sun or a lamp a point sees.

@group(2) @binding(3) var sun_shadows: texture_depth_2d_array;
@group(2) @binding(4) var lamp_shadows: texture_depth_2d_array;
@group(2) @binding(5) var shadow_sampler: sampler_comparison;

// Percentage-closer filtering over a texel, or over the pixel where that is larger, which
// antialiases a shadow's edge. `pixel` holds the screen-space derivatives of `at`.
fn filtered(shadows: texture_depth_2d_array, layer: u32, at: vec3f, pixel: mat2x3f) -> f32 {
    let texel = 2.0 / f32(textureDimensions(shadows).x);
    let spread = 0.5 * max(texel - 0.5 * length(pixel[0].xy), 0.0);
    var corner = vec2f(1.0);
    var lit = 0.0;
    for (var count = 0; count < 4; count++) {
        let turned = vec2f(-corner.y, corner.x);
        let tap = at + vec3f(corner * spread, 0.0) + pixel * (corner / 4.0 + turned / 8.0);
        let uv = tap.xy * vec2f(0.5, -0.5) + 0.5;
        lit += textureSampleCompareLevel(shadows, shadow_sampler, uv, layer, saturate(tap.z));
        corner = turned;
    }
    return lit / 4.0;
}

// Normal offset bias: moves off the face by enough texels that it does not shadow itself.
fn normal_offset(position: vec3f, face: vec3f, toward_light: vec3f, texel: f32) -> vec3f {
    let facing = dot(face, toward_light);
    return position + (face * sign(facing) * 1.6 * sqrt(saturate(1.0 - facing * facing)) + toward_light) * texel;
}

fn sunlit(sun: Sun, position: vec3f, face: vec3f, pixel: mat2x3f) -> f32 {
    // In a hollow, the filter's taps on the pixel's plane would lie under the neighbouring ground.
    let clear = position + sun.toward * 0.2 * max(length(pixel[0]), length(pixel[1]));
    for (var layer = sun.first_cascade; layer < sun.first_cascade + sun.cascades; layer++) {
        let cascade = frame.cascades[layer];
        let at = cascade.to_shadow * vec4f(normal_offset(clear, face, sun.toward, cascade.texel), 1.0);
        let edge = max(abs(at.x), abs(at.y));
        if edge < 0.99 {
            let fade = select(0.0, smoothstep(0.94, 0.99, edge), layer + 1u == sun.first_cascade + sun.cascades);
            let turn = mat3x3f(cascade.to_shadow[0].xyz, cascade.to_shadow[1].xyz, cascade.to_shadow[2].xyz);
            return mix(filtered(sun_shadows, layer, at.xyz, turn * pixel), 1.0, fade);
        }
    }
    return 1.0;
}

// A lamp's shadow factor. The cube's six faces have the order and the axes of `shadows.rs`.
fn lamplit(lamp: Lamp, slot: u32, position: vec3f, face: vec3f) -> f32 {
    let away = position - lamp.position;
    let texel = 2.0 * length(away) / f32(textureDimensions(lamp_shadows).x);
    let way = normal_offset(away, face, -unit(away), texel);
    let size = abs(way);
    let axis = select(select(2u, 1u, size.y > size.z), 0u, size.x > max(size.y, size.z));
    let turned = select(select(way, way.zxy, axis == 1u), way.yzx, axis == 0u);
    let at = vec3f(vec2f(-turned.x * sign(turned.z), turned.y) / LAMP_SHADOW_MARGIN, LAMP_SHADOW_NEAR) / abs(turned.z);
    return filtered(lamp_shadows, slot * 6u + axis * 2u + u32(turned.z < 0.0), at, mat2x3f());
}
