// What the whole frame shares: the eye, the lights, the sky and the fog. `lights.rs` fills it.

const PI = 3.14159265;

struct Sun {
    colour: vec3f,
    diffuse: f32,
    toward: vec3f,
    specular: f32,
    // The sine of the sun's angular radius.
    spread: f32,
    // The layer of its first cascade in `sun_shadows`.
    first_cascade: u32,
    cascades: u32,
}

struct Cascade {
    to_shadow: mat4x4f,
    // The size of one texel, in metres.
    texel: f32,
}

struct FrameUniforms {
    eye: vec3f,
    seconds: f32,
    forward: vec3f,
    sun_count: u32,
    // `right` and `up` reach from the middle of the picture to its edges, one metre ahead.
    right: vec3f,
    has_sky: u32,
    up: vec3f,
    // The height of the water's surface above the eye, or 0 out of water.
    depth: f32,
    sky_ambient: vec3f,
    width: f32,
    ground_ambient: vec3f,
    height: f32,
    // Each fog has its colour in `rgb` and its density in `a`.
    fog: vec4f,
    water_fog: vec4f,
    suns: array<Sun, 4>,
    cascades: array<Cascade, 16>,
}

@group(2) @binding(0) var<uniform> frame: FrameUniforms;
@group(2) @binding(1) var sky_image: texture_2d<f32>;
@group(2) @binding(2) var sky_sampler: sampler;

fn sky(image: texture_2d<f32>, way: vec3f) -> vec3f {
    if frame.has_sky == 0u {
        return frame.fog.rgb;
    }
    let at = vec2f(atan2(way.y, way.x) / (-2.0 * PI), asin(clamp(way.z, -1.0, 1.0)) / PI) + 0.5;
    let colour = textureSampleLevel(image, sky_sampler, at, 0.0).rgb;
    // Distant land fades into the fog, so the sky must meet it there.
    return select(colour, mix(frame.fog.rgb, colour, smoothstep(0.0, 0.06, way.z)), frame.fog.a > 0.0);
}

// Applies fog to a `colour` that is `distance` away in the direction `way`.
fn fogged(colour: vec3f, way: vec3f, distance: f32) -> vec3f {
    let in_water = select(0.0, min(distance, frame.depth / max(way.z, 1e-9)), frame.depth > 0.0);
    let through_air = mix(frame.fog.rgb, colour, exp(-frame.fog.a * (distance - in_water)));
    return mix(frame.water_fog.rgb, through_air, exp(-frame.water_fog.a * in_water));
}
