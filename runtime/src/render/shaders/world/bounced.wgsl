// The light from all around a point: the level's bounced light if it has any, and else the World's.
// `schemas/src/light.rs` describes what is read here.

struct LightGrid {
    low: vec3i,
    shift: u32,
    roots: vec3u,
    // 0 until the level's first light arrives.
    is_loaded: u32,
}

struct Split {
    plane: array<f32, 4>,
    sides: array<u32, 2>,
}

struct Probe {
    faces: array<u32, 6>,
    captures: u32,
}

struct Capture {
    position: array<f32, 3>,
    turn: array<f32, 2>,
    reach: array<f32, 6>,
    faces: array<u32, 6>,
}

@group(2) @binding(32) var<uniform> light_grid: LightGrid;
@group(2) @binding(33) var<storage> light_tree: array<u32>;
@group(2) @binding(34) var<storage> light_splits: array<Split>;
@group(2) @binding(35) var<storage> light_pockets: array<array<u32, 8>>;
@group(2) @binding(36) var<storage> light_probes: array<Probe>;
@group(2) @binding(37) var<storage> captures: array<Capture>;
@group(2) @binding(38) var capture_images: texture_cube_array<f32>;

// The top three bits of a link, and the rest.
const TO_SPLIT = 1u;
const TO_BRANCH = 2u;
const TO_DOUBTFUL = 3u;
const TO_BURIED = 4u;
const LINK_INDEX = 0x1fffffffu;
// How many times brighter than the light of its own place a mirror may be.
const MOST_MIRROR_GAIN = 4.0;
// In metres. A floor that saw a wall from nearer would also see itself.
const NEAREST_WALL = 0.15;

// The light on surfaces that look along each axis, and against it.
struct AmbientCube {
    along: mat3x3f,
    against: mat3x3f,
}

// The link to a pocket, and its cell in world space.
struct Found {
    link: u32,
    corner: vec3f,
    side: f32,
}

// What `find_light` found around the point that is being shaded.
struct Around {
    position: vec3f,
    // The smooth normal, before any map or bump.
    normal: vec3f,
    cube: AmbientCube,
    // Up to four captures, and their shares.
    captures: vec4u,
    shares: vec4f,
}

var<private> around: Around;

fn has_bounced_light() -> bool {
    return BOUNCED && light_grid.is_loaded != 0u;
}

fn unpack_rgb9e5(word: u32) -> vec3f {
    return vec3f((vec3u(word) >> vec3u(0u, 9u, 18u)) & vec3u(511u)) * bitcast<f32>(((word >> 27u) + 103u) << 23u);
}

fn unpack_cube(faces: array<u32, 6>) -> AmbientCube {
    return AmbientCube(
        mat3x3f(unpack_rgb9e5(faces[0]), unpack_rgb9e5(faces[2]), unpack_rgb9e5(faces[4])),
        mat3x3f(unpack_rgb9e5(faces[1]), unpack_rgb9e5(faces[3]), unpack_rgb9e5(faces[5])));
}

fn cube_light(cube: AmbientCube, normal: vec3f) -> vec3f {
    let along = max(normal, NONE);
    let against = min(normal, NONE);
    return cube.along * (along * along) + cube.against * (against * against);
}

// A capture that finds no free place among the four is left out.
fn add_capture(capture: u32, share: f32) {
    let is_it = around.captures == vec4u(capture);
    let is_free = around.shares == vec4f(0.0);
    let is_first_free = is_free & !vec4(false, is_free.xyz);
    let place = select(is_first_free, is_it & !is_free, any(is_it & !is_free));
    around.captures = select(around.captures, vec4u(capture), place);
    around.shares += vec4f(place) * share;
}

// A step of about a pixel toward the eye. It ends in open space, even if the pixel's middle lies under
// a wall, or a level of detail has sunk the surface.
fn step_to_eye(spot: ShadingPoint) -> vec3f {
    let toward_eye = frame.eye - spot.position;
    return toward_eye * min((length(spot.slopes[0]) + length(spot.slopes[1])) / length(toward_eye), 0.25);
}

// `face` is the unit normal of the surface that the point is before.
fn find_pocket(point: vec3f, face: vec3f) -> Found {
    let low = light_grid.low;
    let high = low + vec3i(light_grid.roots << vec3u(light_grid.shift));
    let exact = clamp((point - LATTICE_ORIGIN) / LATTICE_UNIT, vec3f(low), vec3f(high));
    let offset = vec3u(min(vec3i(floor(exact)), high - 1) - low);
    var shift = light_grid.shift;
    let root = offset >> vec3u(shift);
    var link = light_tree[root.x + light_grid.roots.x * (root.y + light_grid.roots.y * root.z)];
    while link >> 29u == TO_BRANCH && shift > 0u {
        shift--;
        link = light_tree[(link & LINK_INDEX) + dot((offset >> vec3u(shift)) & vec3u(1u), vec3u(1u, 2u, 4u))];
    }
    let corner = vec3f(low + vec3i((offset >> vec3u(shift)) << vec3u(shift)));
    let side = f32(1u << shift);
    let tested = vec4f((exact - corner) / side + face * 1.2 * SPLIT_TOLERANCE, 1.0);
    for (var count = 0; count < MOST_SPLITS && link >> 29u == TO_SPLIT; count++) {
        let split = light_splits[link & LINK_INDEX];
        let plane = vec4f(split.plane[0], split.plane[1], split.plane[2], split.plane[3]);
        link = select(split.sides[0], split.sides[1], dot(plane, tested) > 0.0);
    }
    return Found(link, LATTICE_ORIGIN + corner * LATTICE_UNIT, side * LATTICE_UNIT);
}

// A buried pocket is given up for a doubtful one, and that for a sure one if one is near.
fn most_tries(link: u32) -> u32 {
    return select(select(0u, 3u, link >> 29u == TO_DOUBTFUL), 6u, link >> 29u == TO_BURIED);
}

fn find_light(spot: ShadingPoint) {
    if !has_bounced_light() {
        return;
    }
    let toward_eye = frame.eye - spot.position;
    let face = faceForward(spot.face, -toward_eye, spot.face);
    let lifted = spot.position + step_to_eye(spot) + face * 0.002;
    var found = find_pocket(lifted, face);
    // All that lies on the way to the eye is open, so no light leaks in from there.
    let may_stray = CUT_OUT || dot(spot.normal, face) > 0.0;
    var step = found.side / length(toward_eye) / 4.0;
    for (var count = 0u; may_stray && count < most_tries(found.link); count++) {
        let nearer = find_pocket(lifted + toward_eye * min(step, 0.8), face);
        if most_tries(nearer.link) < most_tries(found.link) {
            found = nearer;
        }
        step *= 2.4;
    }

    let on_face = lifted - face * dot(lifted - spot.position, face);
    let place = saturate((on_face - found.corner) / found.side);
    around.position = spot.position;
    around.normal = spot.normal;
    for (var at = 0u; at < 8u; at++) {
        let shares = select(1.0 - place, place, (vec3u(at) & vec3u(1u, 2u, 4u)) != vec3u(0u));
        let share = shares.x * shares.y * shares.z;
        let probe = light_probes[light_pockets[found.link & LINK_INDEX][at]];
        let cube = unpack_cube(probe.faces);
        around.cube.along += cube.along * share;
        around.cube.against += cube.against * share;
        let second = unpack4x8unorm(probe.captures).z;
        add_capture(probe.captures & 255u, share * (1.0 - second));
        add_capture((probe.captures >> 8u) & 255u, share * second);
    }
}

// The light on a white diffuse surface.
fn around_diffuse(normal: vec3f) -> vec3f {
    if !has_bounced_light() {
        return world_diffuse(normal);
    }
    // A cube alone hardly changes as a normal first tilts, and would hide bumps.
    let cosine = dot(normal, around.normal);
    let flat = cube_light(around.cube, around.normal * select(-1.0, 1.0, cosine >= 0.0));
    let slope = (around.cube.along - around.cube.against) * (normal - around.normal * cosine);
    return flat + clamp(slope / 2.0, -0.75 * flat, 1.5 * flat);
}

// What was seen from a place that is lit by `there`, as it would look in a place that is lit by `here`.
fn relit(seen: vec3f, there: vec3f, here: vec3f) -> vec3f {
    let least = 0.05 * here + 1e-9;
    return here * (seen + least) / (there + least);
}

// The World, dimmed by what stands over the point, and with the colour of the ground under it.
fn open_air_glossy(way: vec3f, roughness: f32) -> vec3f {
    let blur = 0.02 + roughness * roughness;
    let up = smoothstep(-blur, blur, way.z);
    let there = mix(world_diffuse(vec3f(0.0, 0.0, -1.0)), world_diffuse(vec3f(0.0, 0.0, 1.0)), up);
    return relit(world_glossy(way, roughness), there, mix(around.cube.against[2], around.cube.along[2], up));
}

// The picture is projected onto its box.
fn captured_glossy(index: u32, way: vec3f, roughness: f32, here: vec3f) -> vec3f {
    let capture = captures[index];
    let offset = around.position - vec3f(capture.position[0], capture.position[1], capture.position[2]);
    let to_box = mat3x3f(capture.turn[0], -capture.turn[1], 0.0, capture.turn[1], capture.turn[0], 0.0, 0.0, 0.0, 1.0);
    let heading = to_box * way;
    let walls = select(-vec3f(capture.reach[1], capture.reach[3], capture.reach[5]), vec3f(capture.reach[0], capture.reach[2], capture.reach[4]), heading >= NONE);
    let distances = (walls - to_box * offset) * select(-ALL, ALL, heading >= NONE) / max(abs(heading), vec3f(1e-6));
    let distance = max(min(distances.x, min(distances.y, distances.z)), NEAREST_WALL);
    let toward = unit(offset + way * distance);
    // A wall is blurred less the nearer it is. A lobe's width goes with the square of the roughness.
    let blur = roughness * sqrt(min(distance / max(length(offset + way * distance), 1e-3), 2.0));
    let missing_mips = log2(LARGEST_CAPTURE / f32(textureDimensions(capture_images).x));
    let seen = textureSampleLevel(capture_images, table_sampler, toward, index, blur / ROUGHNESS_PER_MIP - missing_mips).rgb;
    let local = relit(seen, cube_light(unpack_cube(capture.faces), toward), here);
    return mix(min(seen, MOST_MIRROR_GAIN * local), local, smoothstep(0.1, 0.6, roughness));
}

// What lies in the direction `way`, as a surface of that roughness blurs it.
fn around_glossy(way: vec3f, roughness: f32) -> vec3f {
    if !has_bounced_light() {
        return world_glossy(way, roughness);
    }
    let here = cube_light(around.cube, way);
    let dullness = smoothstep(0.5, 0.8, roughness);
    var sum = NONE;
    var total = 0.0;
    for (var at = 0; at < 4 && around.shares[at] > 0.0 && dullness < 1.0; at++) {
        var seen = here;
        if around.captures[at] == WORLD_CAPTURE {
            seen = open_air_glossy(way, roughness);
        } else if around.captures[at] < WORLD_CAPTURE {
            seen = captured_glossy(around.captures[at], way, roughness, here);
        }
        sum += seen * around.shares[at];
        total += around.shares[at];
    }
    return mix(sum / max(total, 1e-6), here, dullness);
}
