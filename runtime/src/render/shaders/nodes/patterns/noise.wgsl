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

struct Noise {
    dimensions: u32,
    fractal: u32,
    octaves: Octaves,
    offset: f32,
    gain: f32,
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

fn noise_value(point: vec4f, settings: Noise) -> vec4f {
    var result = 0.0;
    var total = f32(settings.fractal == FRACTAL_MULTI);
    var amplitudes = 0.0;
    var amplitude = 1.0;
    var frequency = 1.0;
    // What the coarser octaves leave to this one.
    var weight = 1.0;
    for (var octave = 0.0; has_octave(settings.octaves, octave); octave += 1.0) {
        let share = octave_share(settings.octaves, octave);
        let noise = perlin(point * frequency, settings.dimensions);
        if settings.fractal == FRACTAL_MULTI {
            total *= 1.0 + amplitude * noise;
        } else if settings.fractal == FRACTAL_HETERO_TERRAIN {
            total += weight * amplitude * (noise + settings.offset);
            weight = total;
        } else if settings.fractal == FRACTAL_HYBRID {
            let kept = select(0.0, min(weight, 1.0), weight > HYBRID_LEAST_WEIGHT);
            let added = kept * amplitude * (noise + settings.offset);
            total += added;
            weight = settings.gain * added;
        } else if settings.fractal == FRACTAL_RIDGED {
            let ridge = settings.offset - abs(noise);
            let signal = floor(share) * weight * ridge * ridge;
            total += amplitude * signal;
            weight = saturate(settings.gain * signal);
        } else {
            total += amplitude * noise;
        }
        amplitudes += amplitude;
        let is_normalized = settings.fractal == FRACTAL_NORMALIZED_FBM;
        let so_far = select(total, 0.5 + 0.5 * total / amplitudes, is_normalized);
        result = mix(result, so_far, share);
        amplitude *= settings.octaves.roughness;
        frequency *= settings.octaves.lacunarity;
    }
    return bounded(vec4f(result));
}

fn noise_colour(point: vec4f, settings: Noise) -> vec4f {
    let dimensions = settings.dimensions;
    let green = noise_value(point + noise_shift(dimensions, dimensions), settings);
    let blue = noise_value(point + noise_shift(dimensions + 1u, dimensions), settings);
    return vec4f(noise_value(point, settings).x, green.x, blue.x, 1.0);
}
