// What lies between the eye and a surface: the World's volume, the game's own fog, and water.

// `scattering.wgsl` fills it.
@group(2) @binding(20) var glow_grid: texture_3d<f32>;
@group(2) @binding(21) var glow_sampler: sampler;

// The light that the volume scatters toward the eye, from its start to `depth` metres past that.
fn lamp_glow(way: vec3f, ahead: f32, depth: f32) -> vec3f {
    let across = dot(way, frame.right) / dot(frame.right, frame.right);
    let up = dot(way, frame.up) / dot(frame.up, frame.up);
    let count = f32(textureDimensions(glow_grid).z);
    let slices = count * log2(depth + 1.0) / max(world.glow_doublings, 1e-6);
    let at = vec3f(vec2f(across, -up) / ahead * 0.5 + 0.5, min((slices - 0.5) / count, 1.0));
    return textureSampleLevel(glow_grid, glow_sampler, at, 0.0).rgb * saturate(slices);
}

fn through_volume(colour: vec3f, way: vec3f, distance: f32) -> vec3f {
    if !WORLD_VOLUME {
        return colour;
    }
    let ahead = max(dot(way, frame.forward), 1e-3);
    let depth = clamp(distance * ahead, world.start, world.end) - world.start;
    let path = depth / ahead;
    let added = world.emission * path * escaping(path) + lamp_glow(way, ahead, depth);
    return min(colour * exp(-world.extinction * path) + added, vec3f(6e4));
}

fn through_fog(colour: vec3f, way: vec3f, distance: f32) -> vec3f {
    let in_water = select(0.0, min(distance, world.depth / max(way.z, 1e-9)), world.depth > 0.0);
    let through_air = mix(world.fog.rgb, colour, exp(-world.fog.a * (distance - in_water)));
    return mix(world.water_fog.rgb, through_air, exp(-world.water_fog.a * in_water));
}

// What the eye sees of a `colour` that is `distance` away in the direction `way`.
fn fogged(colour: vec3f, way: vec3f, distance: f32) -> vec3f {
    return through_fog(through_volume(colour, way, distance), way, distance);
}
