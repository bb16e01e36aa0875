// The World's picture and its light.

@group(2) @binding(17) var sky_image: texture_2d<f32>;
@group(2) @binding(18) var sky_sampler: sampler;
// With `DIRECTIONAL_WORLD` it has mips, which are ever more blurred.
@group(2) @binding(19) var reflected_sky: texture_2d<f32>;

// The roughness at which a reflection is its last mip, and that at which it is the diffuse light.
const BLURRIEST = 0.7;
const AS_DIFFUSE = 0.9;

fn equirectangular(way: vec3f) -> vec2f {
    return vec2f(atan2(way.y, way.x) / (-2.0 * PI), asin(clamp(way.z, -1.0, 1.0)) / PI) + 0.5;
}

// Distant land fades into the fog, so the sky must meet it there.
fn meeting_fog(colour: vec3f, way: vec3f) -> vec3f {
    return select(colour, mix(world.fog.rgb, colour, smoothstep(0.0, 0.06, way.z)), world.fog.a > 0.0);
}

fn sky(image: texture_2d<f32>, way: vec3f) -> vec3f {
    if world.has_sky == 0u {
        return world.fog.rgb;
    }
    return meeting_fog(textureSampleLevel(image, sky_sampler, equirectangular(way), 0.0).rgb, way);
}

// The World's light on a white diffuse surface.
fn world_diffuse(normal: vec3f) -> vec3f {
    if DIRECTIONAL_WORLD {
        return world.harmonics * vec4f(normal, 1.0);
    }
    return mix(world.ground_ambient, world.sky_ambient, normal.z * 0.5 + 0.5);
}

// The first step of blur is the third mip. From the next on, the outermost rows lie on the poles.
fn blur_step(at: vec2f, steps: f32) -> vec3f {
    let mip = steps + min(steps, 1.0);
    let inset = select(0.0, exp2(mip) / f32(textureDimensions(reflected_sky).y), steps > 1.0);
    return textureSampleLevel(reflected_sky, sky_sampler, vec2f(at.x, mix(at.y, 0.5, inset)), mip).rgb;
}

// The World in the direction `way`, as a surface of that roughness blurs it.
fn world_glossy(way: vec3f, roughness: f32) -> vec3f {
    let around = world_diffuse(way);
    let dullness = smoothstep(0.1, 0.5, roughness);
    if DIRECTIONAL_WORLD {
        // Fitted to EEVEE, which blends between four steps of blur.
        let share = saturate(roughness / BLURRIEST);
        let steps = 4.0 * mix(share, sqrt(share), 0.4);
        let lower = min(floor(steps), 3.0);
        let at = equirectangular(way);
        let blurred = mix(blur_step(at, lower), blur_step(at, lower + 1.0), steps - lower);
        let seen = mix(meeting_fog(blurred, way), blurred, dullness);
        let fade = saturate((roughness - BLURRIEST) / (AS_DIFFUSE - BLURRIEST));
        return mix(seen, around, fade * fade);
    }
    if roughness < 0.5 {
        return mix(sky(reflected_sky, way), around, dullness);
    }
    return around;
}
