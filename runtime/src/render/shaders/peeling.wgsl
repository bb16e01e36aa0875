// Draws a mesh's half transparent parts, all at once or slab by slab. `peeling.rs` has the method.

@group(3) @binding(0) var slab_start: texture_depth_2d;
@group(3) @binding(1) var slab_end: texture_depth_2d;

// A dithered surface is drawn as opaque from this alpha up.
const SOLID = 0.998;
// A dithered surface is not drawn below this alpha.
const CLEAR = 0.002;

// The depth at the pixel's centre, whichever of its samples the triangle covers.
fn depth_at(point: Point) -> f32 {
    let clip = view.to_clip * vec4f(point.position, 1.0);
    return clamp(clip.z / clip.w, 1e-9, 0.999);
}

// A slab ends just behind its peel, so that rounding cannot move a surface out of its own slab.
fn boundary(depths: texture_depth_2d, point: Point) -> f32 {
    return 0.9999 * textureLoad(depths, min(vec2u(point.pixel.xy), textureDimensions(depths) - 1u), 0);
}

fn is_in_slab(point: Point, alpha: f32) -> bool {
    let depth = depth_at(point);
    let blends = !DITHERED || (alpha > CLEAR && alpha < SOLID);
    return blends && depth <= boundary(slab_start, point) && depth > boundary(slab_end, point);
}

// The fog before a surface replaces as much as the surface takes of what is behind it.
fn blended_light(surface: Surface, spot: ShadingPoint) -> Blend {
    let alpha = saturate(surface.alpha);
    var light = light_from(surface, spot) * alpha;
    if OWN_TRANSMITTANCE {
        light += fog_before(spot)[0] * (1.0 - alpha - blendable(surface.transmittance));
    }
    return blend(light, surface.transmittance);
}

@fragment
fn peel(point: Point, @builtin(front_facing) front: bool) -> @builtin(frag_depth) f32 {
    if !is_in_slab(point, surface_at(point, front).alpha) {
        discard;
    }
    return depth_at(point);
}

@fragment
fn shade_solid(point: Point, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let surface = surface_at(point, front);
    let spot = spot_at(point);
    if surface.alpha < SOLID {
        discard;
    }
    return vec4f(light_from(surface, spot), 1.0);
}

@fragment
fn shade_blended(point: Point, @builtin(front_facing) front: bool) -> Blend {
    let surface = surface_at(point, front);
    return blended_light(surface, spot_at(point));
}

@fragment
fn albedo_blended(point: Point, @builtin(front_facing) front: bool) -> Blend {
    let surface = surface_at(point, front);
    return blend(surface.albedo * saturate(surface.alpha), surface.transmittance);
}

@fragment
fn shade_slab(point: Point, @builtin(front_facing) front: bool) -> Blend {
    let surface = surface_at(point, front);
    let spot = spot_at(point);
    if !is_in_slab(point, surface.alpha) {
        discard;
    }
    return blended_light(surface, spot);
}

@fragment
fn albedo_solid(point: Point, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let surface = surface_at(point, front);
    if surface.alpha < SOLID {
        discard;
    }
    return vec4f(surface.albedo, 1.0);
}

@fragment
fn albedo_slab(point: Point, @builtin(front_facing) front: bool) -> Blend {
    let surface = surface_at(point, front);
    if !is_in_slab(point, surface.alpha) {
        discard;
    }
    return blend(surface.albedo * saturate(surface.alpha), surface.transmittance);
}
