// The Wave texture, averaged over the pixel.

// In the order of `WaveShape` and `WaveProfile`.
const WAVE_BANDS_X = 0u;
const WAVE_BANDS_Y = 1u;
const WAVE_BANDS_Z = 2u;
const WAVE_BANDS_DIAGONAL = 3u;
const WAVE_RINGS_X = 4u;
const WAVE_RINGS_Y = 5u;
const WAVE_RINGS_Z = 6u;
const WAVE_SINE = 0u;
const WAVE_SAW = 1u;

const WAVE_RADIANS_PER_UNIT = 20.0;
// A narrower pixel than this, in turns, changes nothing that shows.
const WAVE_LEAST_EXTENT = 1e-3;

fn wave_distance(point: vec3f, shape: u32) -> f32 {
    switch shape {
        case WAVE_BANDS_X: { return point.x; }
        case WAVE_BANDS_Y: { return point.y; }
        case WAVE_BANDS_Z: { return point.z; }
        case WAVE_BANDS_DIAGONAL: { return 0.5 * (point.x + point.y + point.z); }
        case WAVE_RINGS_X: { return length(point.yz); }
        case WAVE_RINGS_Y: { return length(point.xz); }
        case WAVE_RINGS_Z: { return length(point.xy); }
        default: { return length(point); }
    }
}

fn wave_turns(point: vec3f, phase: f32, shape: u32) -> vec4f {
    return vec4f((WAVE_RADIANS_PER_UNIT * wave_distance(nudged(point), shape) + phase) / PATTERN_TURN);
}

// How far a saw's or a triangle's mean over `extent` turns lies above one half.
fn wave_mean(at: f32, extent: f32, profile: u32) -> f32 {
    let ends = fract(at + vec2f(-0.5, 0.5) * extent) - 0.5;
    let integrals = select(ends * (0.5 - abs(ends)), 0.5 * ends * ends, profile == WAVE_SAW);
    return (integrals.y - integrals.x) / extent;
}

fn wave(turns: f32, pixel: PixelSlopes, profile: u32) -> vec4f {
    let extent = pixel_extent(pixel).x;
    let at = fract(turns);
    let span = max(extent, WAVE_LEAST_EXTENT);
    if profile == WAVE_SINE {
        let angle = 0.5 * PATTERN_TURN * span;
        // A GPU's sine is too coarse to divide by a small angle.
        let contrast = select(sin(angle) / angle, 1.0 - angle * angle / 6.0, angle < 0.5);
        return bounded(vec4f(0.5 - 0.5 * contrast * cos(PATTERN_TURN * at)));
    }
    let is_saw = profile == WAVE_SAW;
    let sharp = select(1.0 - abs(2.0 * at - 1.0), at, is_saw);
    // Along a straight part the sharp value is the same, without the rounding.
    let to_bend = select(0.25 - abs(0.5 * sharp - 0.25), 0.5 - abs(at - 0.5), is_saw);
    let blurs = extent > max(2.0 * to_bend, WAVE_LEAST_EXTENT);
    return bounded(vec4f(select(sharp, 0.5 + wave_mean(at, span, profile), blurs)));
}
