// The light that comes straight from suns and lamps.

// Each cluster's offset into this same array, and then the clusters' lists of lamps.
@group(2) @binding(2) var<storage> clusters: array<u32>;

// Where the shadows are looked up for the light that comes through an object of that thickness.
fn beyond(spot: ShadingPoint, light: Light, depth: f32) -> ShadingPoint {
    return ShadingPoint(spot.pixel, spot.position, spot.inside + light.toward * depth, spot.face, spot.normal, spot.slopes);
}

// `lit` has the shadow factors of the reflected light, and of what comes through.
fn shadowed(lobes: Lobes, light: Light, lit: vec2f) -> vec3f {
    return respond(lobes, light) * lit.x + respond_through(lobes, light) * lit.y;
}

fn from_lamps(lobes: Lobes, spot: ShadingPoint) -> vec3f {
    let tile = vec2u(spot.pixel / vec2f(frame.width, frame.height) * vec2f(CLUSTERS.xy));
    let ahead = max(dot(spot.position - frame.eye, frame.forward), 0.0);
    let cell = min(vec3u(tile, u32(log2(ahead + 1.0) * SLICES_PER_DOUBLING)), CLUSTERS - 1u);
    let cluster = cell.x + CLUSTERS.x * (cell.y + CLUSTERS.y * cell.z);
    var light = vec3f(0.0);
    for (var at = clusters[cluster]; at < clusters[cluster + 1u]; at++) {
        let index = clusters[at];
        let lamp = lamps[index];
        let toward = lamp.position - spot.position;
        let share = attenuation(lamp, -toward);
        let source = lamp_light(lamp, toward);
        if share <= 0.0 || !faces(lobes, source) {
            continue;
        }
        var lit = vec2f(1.0);
        if LAMP_SHADOWS && cubes[index].side > 0u {
            lit = vec2f(lamplit(lamp, cubes[index], spot));
            if HAS_DEPTH {
                lit.y = lamplit(lamp, cubes[index], beyond(spot, source, min(lobes.depth, 0.9 * length(toward))));
            }
        }
        if !LAMP_SHADOWS || lit.x + lit.y > 0.0 {
            light += lamp.colour * share / falloff(lamp, toward) * shadowed(lobes, source, lit);
        }
    }
    return light;
}

fn direct_light(lobes: Lobes, spot: ShadingPoint) -> vec3f {
    var light = from_lamps(lobes, spot);
    for (var at = 0u; at < frame.sun_count; at++) {
        let sun = frame.suns[at];
        let source = sun_light(sun);
        if faces(lobes, source) {
            var lit = vec2f(sunlit(sun, spot));
            if HAS_DEPTH {
                lit.y = sunlit(sun, beyond(spot, source, lobes.depth));
            }
            light += sun.colour * shadowed(lobes, source, lit);
        }
    }
    return light;
}
