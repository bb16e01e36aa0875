// Lights a surface as EEVEE does. `material/lobes.rs` declares `Lobes` and what works on them.

// In metres.
const THINNEST_WALL = 0.05;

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

fn shading_normal(given: vec3f, spot: ShadingPoint) -> vec3f {
    let normal = unit(given);
    if WATER {
        return unit(normal + ripples(spot.position, length(frame.eye - spot.position)) * abs(normal.z));
    }
    return normal;
}

// The light that the fog between the eye and a point adds, and the share that it lets through.
fn fog_before(spot: ShadingPoint) -> mat2x3f {
    let way = spot.position - frame.eye;
    let added = fogged(NONE, unit(way), length(way));
    return mat2x3f(added, fogged(ALL, unit(way), length(way)) - added);
}

fn light_from(surface: Surface, spot: ShadingPoint) -> vec3f {
    let distance = length(frame.eye - spot.position);
    let toward_eye = unit(frame.eye - spot.position);
    let lobes = lobes_of(surface, spot, toward_eye);
    var light = lobes.emission;
    if !UNLIT {
        find_light(spot);
        var lifted = spot;
        if BOUNCED && SAMPLES > 1u {
            // A pixel's middle may lie beyond a wall, where the floor of a dark room is sunlit.
            let step = step_to_eye(spot) / 2.0;
            lifted.inside += step * saturate(1.0 - THINNEST_WALL / length(step));
        }
        light += indirect_light(lobes, spot) + direct_light(lobes, lifted);
    }
    return fogged(clamp(light, vec3f(0.0), vec3f(6e4)), -toward_eye, distance);
}
