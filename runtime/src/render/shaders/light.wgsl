// Lights a surface as EEVEE does: a diffuse lobe under a GGX one, each weighted by what the
// layer above lets through at this angle of view.

struct Lamp {
    colour: vec3f,
    diffuse: f32,
    direction: vec3f,
    specular: f32,
    position: vec3f,
    // The range in metres, at which its light has faded to nothing.
    reach: f32,
    // The cosines at which a spot starts to fade, and ends.
    cone: vec2f,
    radius: f32,
    // What is added to the square of the distance.
    softness: f32,
}

@group(2) @binding(3) var<storage> lamps: array<Lamp>;
// Each cluster's offset into this same array, and then the clusters' lists of lamps. An entry's low
// 16 bits are the lamp's index, and its high 16 bits are its slot in `lamp_shadows` plus one.
@group(2) @binding(4) var<storage> clusters: array<u32>;
@group(2) @binding(5) var sun_shadows: texture_depth_2d_array;
@group(2) @binding(6) var lamp_shadows: texture_depth_2d_array;
@group(2) @binding(7) var shadow_sampler: sampler_comparison;
@group(2) @binding(8) var reflectance_table: texture_2d<f32>;
@group(2) @binding(9) var highlight_table: texture_2d<f32>;
@group(2) @binding(10) var reflected_sky: texture_2d<f32>;

// A point that is being shaded.
struct ShadingPoint {
    pixel: vec2f,
    position: vec3f,
    // Where shadows are looked up.
    inside: vec3f,
    face: vec3f,
    // The screen-space derivatives of `position`.
    slopes: mat2x3f,
}

struct Lobes {
    normal: vec3f,
    diffuse: vec3f,
    specular: vec3f,
    roughness: f32,
    // The inverse LTC matrix: takes directions to a space where the highlight is a cosine about Z.
    to_cosine: mat3x3f,
    // The determinant of `to_cosine`: how much it enlarges an area across the highlight.
    gain: f32,
}

fn look_up(table: texture_2d<f32>, at: vec2f) -> vec4f {
    let side = f32(textureDimensions(table).x);
    return textureSampleLevel(table, sky_sampler, (at * (side - 1.0) + 0.5) / side, 0.0);
}

// Energy compensation for multiple scattering between a rough surface's microfacets.
fn multiscatter_gain(head_on: vec3f, lost: f32) -> vec3f {
    let average = head_on + (1.0 - head_on) / 21.0;
    return select(1.0 / (1.0 - lost * average), vec3f(1.0), SINGLE_SCATTER);
}

fn lobes_of(surface: Surface, normal: vec3f, toward_eye: vec3f) -> Lobes {
    let roughness = saturate(surface.roughness);
    let metallic = saturate(surface.metallic);
    let lit = select(1.0, max(surface.lit, 1e-4), PARTLY_LIT);
    let base = max(surface.base_colour, vec3f(0.0)) / lit;
    let facing = saturate(dot(normal, toward_eye));
    let split = look_up(reflectance_table, vec2f(sqrt(facing), roughness)).xy;
    let lost = min(1.0 - split.x - split.y, 0.99);
    let head_on = (surface.ior - 1.0) / (surface.ior + 1.0);
    let plain = saturate(head_on * head_on * 2.0 * surface.specular / lit);
    // Where F0 is zero, so is the reflectance at grazing angles.
    let grazing = saturate(7.06 * sqrt(plain));
    // Light that enters a dielectric is not lost. The square root is within 4% of the integral.
    let coat = (plain * split.x + grazing * split.y) * multiscatter_gain(vec3f(plain), lost * sqrt(plain)).x;
    let tint = saturate(base);
    let metal = (tint * split.x + split.y) * multiscatter_gain(tint, lost);
    // EEVEE clamps the colour that it stores to 8.
    let diffuse = min(base * (1.0 - metallic) * (1.0 - coat), vec3f(8.0 / lit));

    // `fit_highlights.py` says what an entry holds.
    let shape = look_up(highlight_table, vec2f(sqrt(1.0 - facing), roughness));
    let widths = shape.xy * max(roughness * roughness, 1e-3);
    // The offset keeps the cross product from vanishing when the surface is seen head on.
    let across = unit(cross(normal, toward_eye + vec3f(1e-5, 2e-5, 3e-5)));
    let lean = acos(facing) * shape.w;
    let middle = normal * cos(lean) - cross(across, normal) * sin(lean);
    let along = cross(across, middle) - middle * shape.z;
    let to_cosine = transpose(mat3x3f(along / widths.x, across / widths.y, middle));
    let specular = mix(vec3f(coat), metal, metallic);
    return Lobes(normal, diffuse * lit, specular * lit, roughness, to_cosine, 1.0 / (widths.x * widths.y));
}

// The light that is reflected from one source. `spread` is the sine of its angular radius, and
// `shares` are its diffuse and specular factors.
fn reflected(lobes: Lobes, toward_light: vec3f, spread: f32, shares: vec2f) -> vec3f {
    if spread > WIDE {
        return reflected_wide(lobes, toward_light, spread, shares);
    }
    let way = lobes.to_cosine * toward_light;
    // The form factor of a disc, over its area, arranged to avoid catastrophic cancellation.
    let narrow = max(1.0 - spread * spread, 0.01);
    let disc = spread * spread / narrow * lobes.gain;
    let outside = dot(way, way) - disc;
    let blur = 4.0 * way.z * way.z * disc;
    let root = sqrt(outside * outside + blur);
    let sum = select(blur / (root - outside), root + outside, outside > 0.0);
    let highlight = 2.0 * max(way.z, 0.0) * lobes.gain / max(root * sum * narrow, 1e-12);
    let lit = saturate(dot(lobes.normal, toward_light));
    return lobes.diffuse * lit * shares.x + lobes.specular * highlight * shares.y;
}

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

fn from_lamps(lobes: Lobes, spot: ShadingPoint) -> vec3f {
    let tile = vec2u(spot.pixel / vec2f(frame.width, frame.height) * vec2f(CLUSTERS.xy));
    let ahead = max(dot(spot.position - frame.eye, frame.forward), 0.0);
    let cell = min(vec3u(tile, u32(log2(ahead + 1.0) * SLICES_PER_DOUBLING)), CLUSTERS - 1u);
    let cluster = cell.x + CLUSTERS.x * (cell.y + CLUSTERS.y * cell.z);
    var light = vec3f(0.0);
    for (var at = clusters[cluster]; at < clusters[cluster + 1u]; at++) {
        let lamp = lamps[clusters[at] & 0xffffu];
        let toward = lamp.position - spot.position;
        let square = dot(toward, toward);
        let way = unit(toward);
        let out = square / (lamp.reach * lamp.reach);
        let fade = saturate(1.0 - out * out);
        var share = fade * fade * smoothstep(lamp.cone.y, lamp.cone.x, dot(-way, lamp.direction));
        let falloff = max(square + lamp.softness, max(lamp.radius * lamp.radius, 1e-6));
        let spread = lamp.radius * inverseSqrt(falloff);
        let within = square + lamp.softness < lamp.radius * lamp.radius;
        if share <= 0.0 || (dot(way, lobes.normal) <= -horizon_dip(spread) && !within) {
            continue;
        }
        let slot = clusters[at] >> 16u;
        if slot > 0u {
            share *= lamplit(lamp, slot - 1u, spot.inside, spot.face);
        }
        let shares = vec2f(lamp.diffuse, lamp.specular);
        // Inside the lamp's sphere, light comes from every side.
        var given = lobes.diffuse * shares.x + lobes.specular * shares.y;
        if !within {
            given = reflected(lobes, way, spread, shares);
        }
        light += lamp.colour * share / falloff * given;
    }
    return light;
}

fn ambient(way: vec3f) -> vec3f {
    return mix(frame.ground_ambient, frame.sky_ambient, way.z * 0.5 + 0.5);
}

// The slope of a few crossing waves. It fades with distance, where it would only alias.
fn ripples(position: vec3f, distance: f32) -> vec3f {
    var slope = vec2f(0.0);
    var wave = vec2f(0.5, 0.2);
    for (var count = 0; count < 6; count++) {
        let number = length(wave);
        let phase = dot(position.xy, wave) + frame.seconds * sqrt(2.0 * number) + 9.0 * dot(slope, wave.yx) / number;
        slope += wave / number * cos(phase) * 0.04 / (1.0 + distance * number * 0.012);
        wave = mat2x2f(-0.9, 1.45, -1.45, -0.9) * wave;
    }
    return vec3f(slope, 0.0);
}

fn light_from(surface: Surface, spot: ShadingPoint) -> vec3f {
    let distance = length(frame.eye - spot.position);
    let toward_eye = unit(frame.eye - spot.position);
    if UNLIT {
        return fogged(clamp(surface.emission, vec3f(0.0), vec3f(6e4)), -toward_eye, distance);
    }
    var normal = unit(surface.normal);
    if WATER {
        normal = unit(normal + ripples(spot.position, distance) * abs(normal.z));
    }
    let lobes = lobes_of(surface, normal, toward_eye);
    let mirrored = mix(reflect(-toward_eye, normal), normal, lobes.roughness * lobes.roughness);
    var around = ambient(unit(mirrored));
    if lobes.roughness < 0.5 {
        around = mix(sky(reflected_sky, unit(mirrored)), around, smoothstep(0.1, 0.5, lobes.roughness));
    }
    var light = surface.emission + lobes.diffuse * ambient(normal) + lobes.specular * around;
    for (var at = 0u; at < frame.sun_count; at++) {
        let sun = frame.suns[at];
        if dot(sun.toward, normal) > -horizon_dip(sun.spread) {
            let shares = vec2f(sun.diffuse, sun.specular);
            light += sun.colour * sunlit(sun, spot.inside, spot.face, spot.slopes) * reflected(lobes, sun.toward, sun.spread, shares);
        }
    }
    light += from_lamps(lobes, spot);
    return fogged(clamp(light, vec3f(0.0), vec3f(6e4)), -toward_eye, distance);
}
