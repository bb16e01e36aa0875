// How much of a sun or a lamp a point sees. `shadows/` draws the maps.

@group(2) @binding(3) var sun_shadows: texture_depth_2d_array;
@group(2) @binding(4) var lamp_shadows: texture_depth_2d_array;
@group(2) @binding(5) var shadow_sampler: sampler_comparison;
// By lamp.
@group(2) @binding(6) var<storage> cubes: array<Cube>;

// The most that a point is moved toward a lamp, in metres. A whole texel of a coarse cube would
// carry a floor through a wall.
const MOST_LAMP_BIAS = 0.03;

// Where a lamp's six faces are in `lamp_shadows`: X, Y and Z across, and positive over negative.
struct Cube {
    // In texels, as is `side`, which is 0 for a lamp with no shadows.
    corner: vec2u,
    side: u32,
    layer: u32,
    // The factor by which the faces overlap.
    margin: f32,
}

// Where a point falls in a shadow map.
struct ShadowTap {
    uv: vec2f,
    layer: u32,
    depth: f32,
}

// Percentage-closer filtering over a texel, or over the pixel where that is larger, which
// antialiases a shadow's edge. `pixel` holds the screen-space derivatives of the tap.
fn filtered(shadows: texture_depth_2d_array, middle: ShadowTap, pixel: mat2x3f) -> f32 {
    let texel = 1.0 / vec2f(textureDimensions(shadows));
    let spread = vec2f(0.5, -0.5) * max(texel - 0.5 * length(pixel[0].xy), vec2f(0.0));
    var corner = vec2f(1.0);
    var lit = 0.0;
    for (var count = 0; count < 4; count++) {
        let turned = vec2f(-corner.y, corner.x);
        let tap = vec3f(middle.uv + corner * spread, middle.depth) + pixel * (corner / 4.0 + turned / 8.0);
        lit += textureSampleCompareLevel(shadows, shadow_sampler, tap.xy, middle.layer, saturate(tap.z));
        corner = turned;
    }
    return lit / 4.0;
}

// Normal offset bias: moves off the face by enough texels that it does not shadow itself.
fn normal_offset(position: vec3f, face: vec3f, toward_light: vec3f, texel: f32) -> vec3f {
    let facing = dot(face, toward_light);
    return position + (face * 1.6 * sqrt(saturate(1.0 - facing * facing)) + toward_light) * texel;
}

// The normal of the side that takes the light: the eye's side, unless all of the light is behind
// it. `overhang` is how far the light reaches from its middle along the normal.
fn lit_face(spot: ShadingPoint, toward_light: vec3f, overhang: f32) -> vec3f {
    let face = faceForward(spot.face, spot.position - frame.eye, spot.face);
    return select(-face, face, dot(face, toward_light) + overhang > 0.0);
}

// A sun's shadow factor.
fn sunlit(sun: Sun, spot: ShadingPoint) -> f32 {
    let pixel_size = max(length(spot.slopes[0]), length(spot.slopes[1]));
    // In a hollow, the filter's taps on the pixel's plane would lie under the neighbouring ground.
    let clear = spot.inside + sun.toward * 0.2 * pixel_size;
    let end = sun.first_cascade + sun.cascades;
    let face = lit_face(spot, sun.toward, select(0.0, sun.spread, SUN_TAPS > 0));
    var layer = end;
    var cascade = Cascade();
    var at = vec3f(0.0);
    for (var next = sun.first_cascade; next < end; next++) {
        cascade = frame.cascades[next];
        at = (cascade.to_shadow * vec4f(normal_offset(clear, face, sun.toward, cascade.texel), 1.0)).xyz;
        if max(abs(at.x), abs(at.y)) < cascade.edge {
            layer = next;
            break;
        }
    }
    if layer == end {
        return 1.0;
    }
    let to_uv = vec3f(0.5, -0.5, 1.0);
    let turn = mat3x3f(cascade.to_shadow[0].xyz * to_uv, cascade.to_shadow[1].xyz * to_uv, cascade.to_shadow[2].xyz * to_uv);
    let middle = ShadowTap(at.xy * to_uv.xy + 0.5, layer, at.z);
    var lit = filtered(sun_shadows, middle, turn * spot.slopes);
    if SUN_TAPS > 0 {
        lit = softened(sun_shadows, sun_penumbra(sun, cascade, middle, turn, face, spot), lit, spot.pixel);
    }
    let fade = select(0.0, smoothstep(0.94, 0.99, max(abs(at.x), abs(at.y))), layer + 1u == end);
    return mix(lit, 1.0, fade);
}

fn cube_tap(cube: Cube, way: vec3f) -> ShadowTap {
    let size = abs(way);
    let axis = select(select(2u, 1u, size.y > size.z), 0u, size.x > max(size.y, size.z));
    let turned = select(select(way, way.zxy, axis == 1u), way.yzx, axis == 0u);
    let at = vec3f(vec2f(turned.x * sign(turned.z), turned.y) / cube.margin, LAMP_SHADOW_NEAR) / max(abs(turned.z), 1e-9);
    let within = vec2f(f32(axis), f32(turned.z < 0.0)) + 0.5 - 0.5 * at.xy;
    let texel = vec2f(cube.corner) + within * f32(cube.side);
    return ShadowTap(texel / vec2f(textureDimensions(lamp_shadows)), cube.layer, at.z);
}

// A lamp's shadow factor.
fn lamplit(lamp: Lamp, cube: Cube, spot: ShadingPoint) -> f32 {
    let away = spot.inside - lamp.position;
    let axes = lamp_axes(lamp, away);
    let face = lit_face(spot, -away, select(0.0, length(spot.face * axes), LAMP_TAPS > 0));
    // Only the normal's parts across the cube's face need a bias, but near an edge of the cube a tap
    // may fall on either face.
    let size = abs(away);
    let texel = 2.0 * cube.margin * max(size.x, max(size.y, size.z)) / f32(cube.side);
    let across = saturate(5.0 * max(size.yzx, size.zxy) / max(size, vec3f(1e-9)) - 3.0);
    // In a hollow, the middle of a pixel may lie inside the neighbouring wall.
    let closer = min(texel + max(length(spot.slopes[0]), length(spot.slopes[1])), MOST_LAMP_BIAS);
    let way = away + face * texel * (0.4 + 1.3 * dot(abs(face), across));
    let lit = filtered(lamp_shadows, cube_tap(cube, way - unit(away) * closer), mat2x3f());
    if LAMP_TAPS > 0 {
        let penumbra = lamp_penumbra(lamp, cube, axes, way, face, texel);
        let is_wide = max(length(axes[0]), length(axes[1])) > WIDE_RADIUS;
        if WIDE_LAMPS && is_wide && cube.side >= LEAST_SOFT_SIDE {
            return traced(lamp_shadows, penumbra, lit, spot.pixel);
        }
        let soft = softened(lamp_shadows, penumbra, lit, spot.pixel);
        if lit == 0.0 && soft > 0.0 && is_walled_off(lamp_shadows, penumbra, spot.pixel) {
            return 0.0;
        }
        return soft;
    }
    return lit;
}
