// The World: its picture, its light and its fog. `environment.rs` fills it.

struct WorldUniforms {
    sky_ambient: vec3f,
    has_sky: u32,
    ground_ambient: vec3f,
    // The height of the water's surface above the eye, or 0 out of water.
    depth: f32,
    // Each fog has its colour in `rgb` and its density in `a`.
    fog: vec4f,
    water_fog: vec4f,
}

@group(2) @binding(16) var<uniform> world: WorldUniforms;
@group(2) @binding(17) var sky_image: texture_2d<f32>;
@group(2) @binding(18) var sky_sampler: sampler;
@group(2) @binding(19) var reflected_sky: texture_2d<f32>;

fn sky(image: texture_2d<f32>, way: vec3f) -> vec3f {
    if world.has_sky == 0u {
        return world.fog.rgb;
    }
    let at = vec2f(atan2(way.y, way.x) / (-2.0 * PI), asin(clamp(way.z, -1.0, 1.0)) / PI) + 0.5;
    let colour = textureSampleLevel(image, sky_sampler, at, 0.0).rgb;
    // Distant land fades into the fog, so the sky must meet it there.
    return select(colour, mix(world.fog.rgb, colour, smoothstep(0.0, 0.06, way.z)), world.fog.a > 0.0);
}

// Applies fog to a `colour` that is `distance` away in the direction `way`.
fn fogged(colour: vec3f, way: vec3f, distance: f32) -> vec3f {
    let in_water = select(0.0, min(distance, world.depth / max(way.z, 1e-9)), world.depth > 0.0);
    let through_air = mix(world.fog.rgb, colour, exp(-world.fog.a * (distance - in_water)));
    return mix(world.water_fog.rgb, through_air, exp(-world.water_fog.a * in_water));
}

// The World's light on a white diffuse surface.
fn world_diffuse(normal: vec3f) -> vec3f {
    return mix(world.ground_ambient, world.sky_ambient, normal.z * 0.5 + 0.5);
}

// The World in the direction `way`, as a surface of that roughness blurs it.
fn world_glossy(way: vec3f, roughness: f32) -> vec3f {
    let around = world_diffuse(way);
    if roughness < 0.5 {
        return mix(sky(reflected_sky, way), around, smoothstep(0.1, 0.5, roughness));
    }
    return around;
}
