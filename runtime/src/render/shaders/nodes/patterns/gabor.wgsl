// The Gabor texture: sparse convolution noise (Lagae and others, 2009), summed as complex numbers
// so that it has a phase and an intensity (Tricard and others, 2019).

// In the order of `GaborOutput`.
const GABOR_VALUE = 0u;
const GABOR_PHASE = 1u;

const GABOR_IMPULSES_PER_CELL = 8;
// In cycles per cell.
const GABOR_LEAST_FREQUENCY = 0.001;
// How many standard deviations of the sum make 1.
const GABOR_DEVIATIONS = 6.0;
const GABOR_PI = 0.5 * PATTERN_TURN;

// A number from 0 to 1 for each dimension.
fn gabor_random(cell: vec4f, seed: i32, dimensions: u32) -> vec3f {
    if dimensions == 2u {
        let key = vec4f(cell.xy, f32(seed), 0.0);
        return vec3f(hashed_number(key, 3u), hashed_number(key.zxyw, 3u), 0.0);
    }
    return hashed_colour(vec4f(cell.xyz, f32(seed)), 4u).xyz;
}

// The way that an impulse's wave runs: an inclination and an azimuth, each turned by up to `scatter`.
fn gabor_direction(angles: vec2f, scatter: f32, random: vec3f, dimensions: u32) -> vec3f {
    if dimensions == 2u {
        let azimuth = angles.y + scatter * (random.x - 0.5);
        return vec3f(cos(azimuth), sin(azimuth), 0.0);
    }
    let turned = angles + scatter * random.xy;
    return vec3f(sin(turned.x) * vec2f(cos(turned.y), sin(turned.y)), cos(turned.x));
}

fn gabor(
    point: vec4f,
    frequency: f32,
    anisotropy: f32,
    orientation: vec3f,
    dimensions: u32,
    output: u32,
) -> vec4f {
    let at = on_lattice(on_axes(point, dimensions));
    let scatter = GABOR_PI * (1.0 - saturate(anisotropy));
    let inclination = acos(clamp(orientation.z / max(length(orientation), 1e-20), -1.0, 1.0));
    // Blender scatters an orientation with no y from the side of +x.
    let turns = select(turns_around(orientation.xy) - 0.5, 0.0, orientation.y == 0.0 && scatter > 0.0);
    let azimuth = select(PATTERN_TURN * turns, orientation.x, dimensions == 2u);
    let wavenumber = PATTERN_TURN * max(frequency, GABOR_LEAST_FREQUENCY);
    var total = vec2f(0.0);
    for (var index = 0; index < neighbour_count(1, dimensions); index++) {
        let offset = neighbour_offset(index, 1, dimensions);
        let cell = vec4f(at.cell + offset);
        for (var seed = 0; seed < 3 * GABOR_IMPULSES_PER_CELL; seed += 3) {
            let from_centre = (at.local - vec4f(offset)).xyz - gabor_random(cell, seed + 1, dimensions);
            let squared = dot(from_centre, from_centre);
            if squared < 1.0 {
                let random = gabor_random(cell, seed, dimensions);
                let direction = gabor_direction(vec2f(inclination, azimuth), scatter, random, dimensions);
                let envelope = exp(-GABOR_PI * squared) * (0.5 + 0.5 * cos(GABOR_PI * squared));
                let weight = select(envelope, -envelope, gabor_random(cell, seed + 2, dimensions).x < 0.5);
                let angle = wavenumber * dot(from_centre, direction);
                total += weight * vec2f(cos(angle), sin(angle));
            }
        }
    }
    let variance = select(inverseSqrt(2.0), 1.0, dimensions == 2u);
    let scaled = total / (GABOR_DEVIATIONS * sqrt(variance));
    let value = select(length(scaled), 0.5 + 0.5 * scaled.y, output == GABOR_VALUE);
    return bounded(vec4f(select(value, turns_around(total), output == GABOR_PHASE)));
}
