// What the World's shaders share. `environment.rs` fills it.

struct WorldUniforms {
    sky_ambient: vec3f,
    has_sky: u32,
    ground_ambient: vec3f,
    // The height of the water's surface above the eye, or 0 out of water.
    depth: f32,
    // Each fog has its colour in `rgb` and its density in `a`.
    fog: vec4f,
    water_fog: vec4f,
    // Takes a normal, with a `w` of 1, to the light on a white diffuse surface.
    harmonics: mat4x3f,
    // The volume's three colours are per metre. It lies between two planes ahead of the eye.
    extinction: vec3f,
    start: f32,
    emission: vec3f,
    end: f32,
    scattering: vec3f,
    anisotropy: f32,
    // The slices of the glow's grid are even in the logarithm of one plus the depth past `start`.
    // This is that logarithm at the last one's far side.
    glow_doublings: f32,
    // 1 if the volume dims a lamp's light before it scatters it, and otherwise 0.
    self_shadowing: f32,
}

@group(2) @binding(16) var<uniform> world: WorldUniforms;

// The share of the light that is given off evenly along a path through the volume, and leaves it.
fn escaping(distance: f32) -> vec3f {
    let thickness = world.extinction * distance;
    // The series avoids catastrophic cancellation.
    return select((1.0 - exp(-thickness)) / max(thickness, vec3f(0.01)), 1.0 - thickness / 2.0, thickness < vec3f(0.01));
}
