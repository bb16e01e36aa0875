// The light that comes straight from suns and lamps.

// Each cluster's offset into this same array, and then the clusters' lists of lamps.
@group(2) @binding(2) var<storage> clusters: array<u32>;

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
        var share = attenuation(lamp, -toward);
        let source = lamp_light(lamp, toward);
        if share <= 0.0 || !faces(lobes, source) {
            continue;
        }
        if LAMP_SHADOWS && cubes[index].side > 0u {
            share *= lamplit(lamp, cubes[index], spot);
        }
        if !LAMP_SHADOWS || share > 0.0 {
            light += lamp.colour * share / falloff(lamp, toward) * respond(lobes, source);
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
            light += sun.colour * sunlit(sun, spot) * respond(lobes, source);
        }
    }
    return light;
}
