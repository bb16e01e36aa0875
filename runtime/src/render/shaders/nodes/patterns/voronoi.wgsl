// The Voronoi texture: cellular noise (Worley, 1996), with one site in each cell of a lattice.
// Its smooth minimum and its distance to an edge are Quilez's. Within an octave, positions are
// relative to the corner of the point's cell.

// In the order of `Feature`, `Metric` and `VoronoiOutput`.
const VORONOI_F1 = 0u;
const VORONOI_F2 = 1u;
const VORONOI_SMOOTH_F1 = 2u;
const METRIC_EUCLIDEAN = 0u;
const METRIC_MANHATTAN = 1u;
const METRIC_CHEBYSHEV = 2u;
const VORONOI_DISTANCE = 0u;
const VORONOI_COLOUR = 1u;
const VORONOI_POSITION = 2u;

// Two sites whose squared distance is under this, in cells, have no edge between them.
const VORONOI_SAME_SITE = 1e-4;
// Stands in for a zero that would be divided by, or raised to a power.
const VORONOI_TINY = 1e-20;
const VORONOI_FAR = 3e38;
const PCG_MULTIPLIER = 1664525;
const PCG_INCREMENT = 1013904223;

struct Voronoi {
    dimensions: u32,
    feature: u32,
    metric: u32,
    output: u32,
    is_normalized: bool,
    scale: f32,
    octaves: Octaves,
    smoothness: f32,
    exponent: f32,
    randomness: f32,
}

fn pcg_stirred(state: vec4u, count: u32) -> vec4u {
    var words = state;
    if count == 2u {
        words.x += words.y * PCG_MULTIPLIER;
        words.y += words.x * PCG_MULTIPLIER;
    } else {
        words.x += words.y * select(words.w, words.z, count == 3u);
        words.y += words.z * words.x;
        words.z += words.x * words.y;
        words.w += words.y * words.z;
    }
    return words;
}

// `count` numbers from 0 to 1 (Jarzynski and Olano, 2020). Its shift is signed, as Blender's is.
fn pcg_numbers(key: vec4i, count: u32) -> vec4f {
    let stirred = vec4i(pcg_stirred(vec4u(key) * PCG_MULTIPLIER + PCG_INCREMENT, count));
    let bits = vec4i(pcg_stirred(vec4u(stirred ^ (stirred >> vec4u(16u))), count));
    return vec4f(bits & vec4i(0x7fffffff)) * (1.0 / 2147483648.0);
}

// The site of the cell at `offset`.
fn voronoi_site(at: LatticePoint, offset: vec4i, settings: Voronoi) -> vec4f {
    var jitter: vec4f;
    if settings.dimensions == 1u {
        jitter = vec4f(hashed_number(vec4f(at.cell + offset), 1u));
    } else {
        jitter = pcg_numbers(at.cell + offset, settings.dimensions);
    }
    return on_axes(vec4f(offset) + saturate(settings.randomness) * jitter, settings.dimensions);
}

fn voronoi_length(vector: vec4f, metric: u32, settings: Voronoi) -> f32 {
    let sizes = on_axes(abs(vector), settings.dimensions);
    if metric == METRIC_EUCLIDEAN {
        return length(sizes);
    } else if metric == METRIC_MANHATTAN {
        return dot(sizes, vec4f(1.0));
    } else if metric == METRIC_CHEBYSHEV {
        return max(max(sizes.x, sizes.y), max(sizes.z, sizes.w));
    }
    let exponent = select(settings.exponent, VORONOI_TINY, settings.exponent == 0.0);
    let powers = on_axes(pow(max(sizes, vec4f(VORONOI_TINY)), vec4f(exponent)), settings.dimensions);
    return pow(max(dot(powers, vec4f(1.0)), 1e-37), 1.0 / exponent);
}

// The output, as the cell at `offset` alone would give it.
fn voronoi_output(at: LatticePoint, offset: vec4i, settings: Voronoi) -> vec4f {
    let site = voronoi_site(at, offset, settings);
    if settings.output == VORONOI_DISTANCE {
        return vec4f(voronoi_length(site - at.local, settings.metric, settings));
    } else if settings.output == VORONOI_POSITION {
        return site;
    } else if settings.dimensions == 1u {
        return hashed_colour(vec4f(at.cell + offset), 1u);
    }
    return vec4f(pcg_numbers(at.cell + offset, max(settings.dimensions, 3u)).xyz, 1.0);
}

// The offset of the cell at or next to `centre` whose site is nearest to `to`, or second nearest.
fn voronoi_search(
    at: LatticePoint,
    centre: vec4i,
    to: vec4f,
    second: bool,
    metric: u32,
    settings: Voronoi,
) -> vec4i {
    var least = vec2f(VORONOI_FAR);
    // The centre itself, in case every distance overflows.
    var indices = vec2i(neighbour_count(1, settings.dimensions) / 2);
    for (var index = 0; index < neighbour_count(1, settings.dimensions); index++) {
        let site = voronoi_site(at, centre + neighbour_offset(index, 1, settings.dimensions), settings);
        let far = voronoi_length(site - to, metric, settings);
        let is_first = far < least.x;
        let is_nearer = vec2f(far) < least;
        indices = select(indices, vec2i(index, select(index, indices.x, is_first)), is_nearer);
        least = select(least, vec2f(far, max(far, least.x)), is_nearer);
    }
    return centre + neighbour_offset(select(indices.x, indices.y, second), 1, settings.dimensions);
}

fn voronoi_nearest(at: LatticePoint, settings: Voronoi) -> vec4i {
    return voronoi_search(at, vec4i(0), at.local, false, METRIC_EUCLIDEAN, settings);
}

fn voronoi_smooth(at: LatticePoint, settings: Voronoi) -> vec4f {
    let smoothness = clamp(settings.smoothness / 2.0, VORONOI_TINY, 0.5);
    var least = VORONOI_FAR;
    var blend = vec4f(0.0);
    for (var index = 0; index < neighbour_count(2, settings.dimensions); index++) {
        let offset = neighbour_offset(index, 2, settings.dimensions);
        let far = voronoi_length(voronoi_site(at, offset, settings) - at.local, settings.metric, settings);
        let share = smoothstep(0.0, 1.0, 0.5 + 0.5 * (least - far) / smoothness);
        let dip = smoothness * share * (1.0 - share);
        // A mix from so large a start would lose the first site's distance to rounding.
        least = select(mix(least, far, share), far, share == 1.0) - dip;
        blend = mix(blend, voronoi_output(at, offset, settings), share) - dip / (1.0 + 3.0 * smoothness);
    }
    return select(blend, vec4f(least), settings.output == VORONOI_DISTANCE);
}

fn voronoi_feature(at: LatticePoint, settings: Voronoi) -> vec4f {
    if settings.feature == VORONOI_SMOOTH_F1 {
        return voronoi_smooth(at, settings);
    }
    let second = settings.feature == VORONOI_F2;
    let offset = voronoi_search(at, vec4i(0), at.local, second, settings.metric, settings);
    return voronoi_output(at, offset, settings);
}

fn voronoi_edge(at: LatticePoint, settings: Voronoi) -> f32 {
    let nearest = voronoi_site(at, voronoi_nearest(at, settings), settings);
    var least = VORONOI_FAR;
    for (var index = 0; index < neighbour_count(1, settings.dimensions); index++) {
        let apart = voronoi_site(at, neighbour_offset(index, 1, settings.dimensions), settings) - nearest;
        let squared = dot(apart, apart);
        let far = dot(nearest + 0.5 * apart - at.local, apart) * inverseSqrt(max(squared, VORONOI_SAME_SITE));
        least = select(least, min(least, far), squared > VORONOI_SAME_SITE);
    }
    return least;
}

fn voronoi_octave(point: vec4f, frequency: f32, settings: Voronoi) -> LatticePoint {
    return on_lattice(on_axes(point * settings.scale * frequency, settings.dimensions));
}

fn voronoi_next_frequency(frequency: f32, settings: Voronoi) -> f32 {
    let next = frequency * settings.octaves.lacunarity;
    return select(next, VORONOI_TINY, next == 0.0);
}

fn voronoi_greatest_on_an_axis(settings: Voronoi) -> f32 {
    return 0.5 + 0.5 * saturate(settings.randomness);
}

// F1, F2 or Smooth F1.
fn voronoi_sites(point: vec4f, settings: Voronoi) -> vec4f {
    var total = vec4f(0.0);
    var weights = 0.0;
    var amplitude = 1.0;
    var frequency = 1.0;
    for (var octave = 0.0; has_octave(settings.octaves, octave); octave += 1.0) {
        let at = voronoi_octave(point, frequency, settings);
        let weight = amplitude * octave_share(settings.octaves, octave);
        let value = voronoi_feature(at, settings);
        if settings.output == VORONOI_POSITION {
            total = mix(total, (vec4f(at.cell) + value) / frequency, weight);
        } else {
            total += weight * value;
        }
        weights += weight;
        amplitude *= saturate(settings.octaves.roughness);
        frequency = voronoi_next_frequency(frequency, settings);
    }
    if settings.output == VORONOI_POSITION {
        let position = on_axes(total, settings.dimensions) / settings.scale;
        return bounded(select(position, vec4f(0.0), settings.scale == 0.0));
    }
    let diagonal = voronoi_length(vec4f(voronoi_greatest_on_an_axis(settings)), settings.metric, settings);
    let farthest = diagonal * select(1.0, 2.0, settings.feature == VORONOI_F2);
    let greatest = weights * select(1.0, farthest, settings.output == VORONOI_DISTANCE);
    return bounded(select(total, total / greatest, settings.is_normalized));
}

fn voronoi_edges(point: vec4f, settings: Voronoi) -> vec4f {
    var least = 8.0;
    var greatest = 0.0;
    var amplitude = 1.0;
    var frequency = 1.0;
    for (var octave = 0.0; has_octave(settings.octaves, octave); octave += 1.0) {
        let weight = amplitude * octave_share(settings.octaves, octave);
        let far = voronoi_edge(voronoi_octave(point, frequency, settings), settings);
        least = mix(least, min(least, far / frequency), weight);
        greatest = mix(greatest, voronoi_greatest_on_an_axis(settings) / frequency, weight);
        amplitude *= saturate(settings.octaves.roughness);
        frequency = voronoi_next_frequency(frequency, settings);
    }
    return bounded(vec4f(select(least, least / greatest, settings.is_normalized)));
}

// Half the distance from the nearest site to its own nearest neighbour.
fn voronoi_radius(point: vec4f, settings: Voronoi) -> vec4f {
    let at = voronoi_octave(point, 1.0, settings);
    let offset = voronoi_nearest(at, settings);
    let nearest = voronoi_site(at, offset, settings);
    let neighbour = voronoi_search(at, offset, nearest, true, METRIC_EUCLIDEAN, settings);
    return bounded(vec4f(distance(voronoi_site(at, neighbour, settings), nearest) / 2.0));
}
