// The projections of a place or a direction onto an image.

// The angle of a direction in turns, which is 0 where it has none.
fn turns_of(y: f32, x: f32) -> f32 {
    return select(atan2(y, x) / radians(360.0), 0.0, x == 0.0 && y == 0.0);
}

// From 0 straight down to 1 straight up.
fn latitude_of(way: vec3f) -> f32 {
    return 0.5 + 2.0 * turns_of(way.z, length(way.xy));
}

fn onto_sphere(place: vec3f) -> vec2f {
    let way = place - 0.5;
    return vec2f(0.5 - turns_of(way.x, way.y), latitude_of(way));
}

fn onto_tube(place: vec3f) -> vec2f {
    return vec2f(onto_sphere(place).x, place.z);
}

fn onto_panorama(way: vec3f) -> vec2f {
    return vec2f(0.5 - turns_of(way.y, way.x), latitude_of(way));
}

// The ball is seen from -Y, and its normal is halfway between that and `way`.
fn onto_mirror_ball(way: vec3f) -> vec2f {
    return unit(unit(way) - vec3f(0.0, 1.0, 0.0)).xz * 0.5 + 0.5;
}

// The UVs on the face across each axis. Opposite faces are flipped, so that neither is mirrored.
fn onto_box(place: vec3f, normal: vec3f) -> mat3x2f {
    let u = select(place.yxy, 1.0 - place.yxy, normal * vec3f(-1.0, 1.0, 1.0) > vec3f(0.0));
    return mat3x2f(vec2f(u.x, place.z), vec2f(u.y, place.z), vec2f(u.z, place.x));
}

// How much of each axis's face of a box shows. Two faces cross-fade within `blend` of the edge
// between them, and near a corner all three do.
fn box_shares(normal: vec3f, blend: f32) -> vec3f {
    let size = abs(normal) / max(dot(abs(normal), vec3f(1.0)), 1e-18);
    let width = max(blend, 1e-6);
    let start = 0.5 - 0.5 * blend;
    let least = min(size.x, min(size.y, size.z));
    let is_corner = least >= start * (1.0 - least) && blend > 0.0;
    let at_corner = ((1.0 + start) * size - start) / width;

    let pairs = size + size.yzx;
    let over_next = saturate((size / max(pairs, vec3f(1e-18)) - start) / width);
    var at_edge = vec3f(1.0 - over_next.z, 0.0, over_next.z);
    at_edge = select(at_edge, vec3f(0.0, over_next.y, 1.0 - over_next.y), size.x == least);
    at_edge = select(at_edge, vec3f(over_next.x, 1.0 - over_next.x, 0.0), size.z == least);
    return select(at_edge, at_corner, is_corner);
}
