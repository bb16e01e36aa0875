// The light that comes straight from suns and lamps.

struct Lamp {
    colour: vec3f,
    diffuse: f32,
    direction: vec3f,
    specular: f32,
    position: vec3f,
    // The range in metres, at which its light has faded to nothing.
    reach: f32,
    // The cosines at which a spot starts to fade, and ends.
    cone: vec2f,
    radius: f32,
    // What is added to the square of the distance.
    softness: f32,
}

@group(2) @binding(1) var<storage> lamps: array<Lamp>;
// Each cluster's offset into this same array, and then the clusters' lists of lamps. An entry's low
// 16 bits are the lamp's index, and its high 16 bits are its slot in `lamp_shadows` plus one.
@group(2) @binding(2) var<storage> clusters: array<u32>;

fn from_lamps(lobes: Lobes, spot: ShadingPoint) -> vec3f {
    let tile = vec2u(spot.pixel / vec2f(frame.width, frame.height) * vec2f(CLUSTERS.xy));
    let ahead = max(dot(spot.position - frame.eye, frame.forward), 0.0);
    let cell = min(vec3u(tile, u32(log2(ahead + 1.0) * SLICES_PER_DOUBLING)), CLUSTERS - 1u);
    let cluster = cell.x + CLUSTERS.x * (cell.y + CLUSTERS.y * cell.z);
    var light = vec3f(0.0);
    for (var at = clusters[cluster]; at < clusters[cluster + 1u]; at++) {
        let lamp = lamps[clusters[at] & 0xffffu];
        let toward = lamp.position - spot.position;
        let square = dot(toward, toward);
        let way = unit(toward);
        let out = square / (lamp.reach * lamp.reach);
        let fade = saturate(1.0 - out * out);
        var share = fade * fade * smoothstep(lamp.cone.y, lamp.cone.x, dot(-way, lamp.direction));
        let falloff = max(square + lamp.softness, max(lamp.radius * lamp.radius, 1e-6));
        let spread = lamp.radius * inverseSqrt(falloff);
        let within = square + lamp.softness < lamp.radius * lamp.radius;
        let source = Light(way, spread, within, vec3f(lamp.diffuse, lamp.specular, lamp.diffuse));
        if share <= 0.0 || !faces(lobes, source) {
            continue;
        }
        let slot = clusters[at] >> 16u;
        if slot > 0u {
            share *= lamplit(lamp, slot - 1u, spot.inside, spot.face);
        }
        light += lamp.colour * share / falloff * respond(lobes, source);
    }
    return light;
}

fn direct_light(lobes: Lobes, spot: ShadingPoint) -> vec3f {
    var light = from_lamps(lobes, spot);
    for (var at = 0u; at < frame.sun_count; at++) {
        let sun = frame.suns[at];
        let source = Light(sun.toward, sun.spread, false, vec3f(sun.diffuse, sun.specular, sun.diffuse));
        if faces(lobes, source) {
            light += sun.colour * sunlit(sun, spot.inside, spot.face, spot.slopes) * respond(lobes, source);
        }
    }
    return light;
}
