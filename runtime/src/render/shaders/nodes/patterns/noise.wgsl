// The Noise texture: fractal sums of Perlin noise (Musgrave, in "Texturing and Modeling").

// In the order of `Fractal`.
const FRACTAL_FBM = 0u;
const FRACTAL_NORMALIZED_FBM = 1u;
const FRACTAL_MULTI = 2u;
const FRACTAL_HETERO_TERRAIN = 3u;
const FRACTAL_HYBRID = 4u;
const FRACTAL_RIDGED = 5u;

// A hybrid multifractal ends once an octave would weigh no more than this.
const HYBRID_LEAST_WEIGHT = 0.001;
// The variance of one octave, in 1 to 4 dimensions.
const OCTAVE_VARIANCES = vec4f(0.095, 0.103, 0.064, 0.055);
// The blur that leaves no contrast.
const FULL_BLUR = 20.0;
// The square of the mean size of a normal deviate.
const MEAN_SIZE_SQUARED = 0.6366198;

struct Noise {
    dimensions: u32,
    fractal: u32,
    octaves: Octaves,
    offset: f32,
    gain: f32,
    blur: f32,
}

// A move of 100 to 200 cells on each axis, to where the noise is unrelated.
fn noise_shift(seed: u32, dimensions: u32) -> vec4f {
    let axes = vec4f(0.0, 1.0, 2.0, 3.0);
    return 100.0 + 100.0 * hashed_numbers(vec4f(f32(seed)), axes, axes, axes, min(dimensions, 2u));
}

fn noise_distorted(point: vec4f, distortion: f32, dimensions: u32) -> vec4f {
    var push = vec4f(0.0);
    for (var axis = 0u; axis < dimensions; axis++) {
        let noise = perlin(point + noise_shift(axis, dimensions), dimensions);
        push = select(push, vec4f(noise), vec4u(0u, 1u, 2u, 3u) == vec4u(axis));
    }
    return point + push * distortion;
}

// The fourth float is the standard deviation of what the blur takes away, to the first order.
fn noise_value(point: vec4f, settings: Noise) -> vec4f {
    var result = vec2f(0.0);
    var total = f32(settings.fractal == FRACTAL_MULTI);
    var variance = 0.0;
    var amplitudes = 0.0;
    var amplitude = 1.0;
    var frequency = 1.0;
    // What the coarser octaves leave to this one.
    var weight = 1.0;
    for (var octave = 0.0; has_octave(settings.octaves, octave); octave += 1.0) {
        let share = octave_share(settings.octaves, octave);
        let blur = settings.blur * frequency * frequency;
        let contrast = max(1.0 - blur / FULL_BLUR, 0.0) / (1.0 + blur);
        var noise = 0.0;
        if contrast > 0.0 {
            noise = contrast * perlin(point * frequency, settings.dimensions);
        }
        let lost = OCTAVE_VARIANCES[settings.dimensions - 1u] * (1.0 - contrast * contrast);
        // How much the total changes with this octave's noise.
        var slope = amplitude;
        if settings.fractal == FRACTAL_MULTI {
            slope *= total;
            total *= 1.0 + amplitude * noise;
        } else if settings.fractal == FRACTAL_HETERO_TERRAIN {
            slope *= weight;
            total += slope * (noise + settings.offset);
            weight = total;
        } else if settings.fractal == FRACTAL_HYBRID {
            slope *= select(0.0, min(weight, 1.0), weight > HYBRID_LEAST_WEIGHT);
            let added = slope * (noise + settings.offset);
            total += added;
            weight = settings.gain * added;
        } else if settings.fractal == FRACTAL_RIDGED {
            weight *= floor(share);
            let ridge = settings.offset - sqrt(noise * noise + MEAN_SIZE_SQUARED * lost);
            let signal = weight * (ridge * ridge + (1.0 - MEAN_SIZE_SQUARED) * lost);
            slope *= weight * ridge;
            total += amplitude * signal;
            weight = saturate(settings.gain * signal);
        } else {
            total += amplitude * noise;
        }
        variance += slope * (slope * lost);
        amplitudes += amplitude;
        let sum = vec2f(total, sqrt(variance));
        let is_normalized = settings.fractal == FRACTAL_NORMALIZED_FBM;
        let so_far = select(sum, vec2f(0.5, 0.0) + 0.5 * sum / amplitudes, is_normalized);
        result = mix(result, so_far, share);
        amplitude *= settings.octaves.roughness;
        frequency *= settings.octaves.lacunarity;
    }
    return bounded(result.xxxy);
}

fn noise_colour(point: vec4f, settings: Noise) -> vec4f {
    let dimensions = settings.dimensions;
    let red = noise_value(point, settings);
    let green = noise_value(point + noise_shift(dimensions, dimensions), settings);
    let blue = noise_value(point + noise_shift(dimensions + 1u, dimensions), settings);
    return vec4f(red.x, green.x, blue.x, red.w);
}
