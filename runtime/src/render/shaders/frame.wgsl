// What the whole frame shares: the eye and the suns. `lights.rs` fills it.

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
    transmission: f32,
    // Its factor for the light that fog scatters.
    volume: f32,
}

struct Cascade {
    to_shadow: mat4x4f,
    // The size of one texel, in metres.
    texel: f32,
    // How far from its middle it is used, of 1. The rest is room for the filter.
    edge: f32,
    // The radius of a penumbra for each metre to its blocker, or 0 for hard shadows.
    penumbra: f32,
    // The distance in metres beyond which a blocker's penumbra grows no wider.
    farthest_blocker: f32,
}

struct FrameUniforms {
    eye: vec3f,
    seconds: f32,
    forward: vec3f,
    sun_count: u32,
    // `right` and `up` reach from the middle of the picture to its edges, one metre ahead.
    right: vec3f,
    width: f32,
    up: vec3f,
    height: f32,
    suns: array<Sun, 4>,
    cascades: array<Cascade, 24>,
}

@group(2) @binding(0) var<uniform> frame: FrameUniforms;
