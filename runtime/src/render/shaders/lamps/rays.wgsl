// Follows rays to points of a lamp through its shadow map, where no one blocker's distance suits all
// of the lamp: it is wide, or close to a wall. `penumbra.wgsl` says what a gap is.

const RAY_STEPS = 6;
// The gap at which a ray is first probed, at most, and the factor from each probe to the next.
const FIRST_PROBE = 3.0;
const PROBE_SHRINK = 0.25;
// A ray hits a surface whose gap is within this share of its own.
const HIT_WITHIN = 0.1;
// So does a ray that has been behind a surface, and finds a blocker this many times in a row, the
// last at this share of its gap or more. In a corner, the gaps may never agree.
const MOST_BLOCKERS = 3;
const LEAST_LAST_HIT = 0.35;
// A ray that starts in shadow first goes this share of the way to the blocker, to learn its slant.
const FIRST_STEP = 0.3;
// It then goes no further than the blocker's gap over this.
const LEAST_NEARING = 0.3;
// A surface at a smaller gap is the shaded one.
const LEAST_BLOCKER_GAP = 0.005;
// Within this gap of a wall's foot, a low ray finds the wall and the floor alike, and either counts.
const FOOT_GAP = 0.2;
// EEVEE takes about this share of the rays below the horizon as blocked.
const HORIZON_BLOCKING = 0.5;
const RIM_RAYS = 8.0;
// A filter does not see round a wall until the lamp reaches this share of the way to its plane.
const HARMLESS_SLANT = 0.55;

// Whatever a probe shows may block the ray, so the next step looks where the ray is at that surface's
// gap. `middle` is the gap of what hides the lamp's middle.
fn ray_is_clear(shadows: texture_depth_2d_array, penumbra: Penumbra, point: vec2f, middle: f32, jitter: f32) -> bool {
    let plane = max(plane_gap(penumbra, point), 0.0);
    var probe = FIRST_PROBE * pow(PROBE_SHRINK, jitter);
    var was_behind = middle > 0.0;
    var blockers = i32(was_behind);
    var gap = FIRST_STEP * middle;
    for (var step = 0; step < RAY_STEPS; step++) {
        if blockers == 0 || blockers >= select(2, MOST_BLOCKERS, was_behind) {
            blockers = 0;
            was_behind = false;
            gap = probe;
            probe *= PROBE_SHRINK;
        }
        let surface = gap_at(shadows, penumbra, point * gap);
        let least = select(gap * plane + LEAST_BLOCKER_GAP, gap * plane * saturate(gap / FOOT_GAP), was_behind);
        blockers = select(0, blockers + 1, surface > least);
        let is_last_try = blockers == MOST_BLOCKERS && surface > LEAST_LAST_HIT * gap - 2.0 * penumbra.sharp;
        if is_last_try || (blockers > 0 && abs(surface - gap) < HIT_WITHIN * gap) {
            return false;
        }
        was_behind = was_behind || surface > gap;
        // After the first step from behind the middle's blocker, aim for where its plane meets the ray.
        let nearing = max(1.0 + (middle - surface) / gap, LEAST_NEARING);
        gap = select(surface, middle / nearing, step == 0 && middle > 0.0);
    }
    return true;
}

// The shadow factor, given that of the `hard` shadow.
fn traced(shadows: texture_depth_2d_array, penumbra: Penumbra, hard: f32, pixel: vec2f) -> f32 {
    let noise = grain(pixel);
    var way = vec2f(cos(2.0 * PI * noise), sin(2.0 * PI * noise));
    // In a crease, one texel may show the neighbouring wall.
    let middle = select(gap_at(shadows, penumbra, vec2f(0.0)), 0.0, hard > 0.0);
    let heights = penumbra.heights / max(penumbra.heights.z + length(penumbra.heights.xy), 1e-9);
    var lit = 0.0;
    var known = 1e-6;
    var is_even = true;
    for (var at = penumbra.taps - 0.5; at > 0.0; at -= 1.0) {
        // The outermost rays come first. Where all of those agree with the middle, so will the rest.
        if is_even && at < penumbra.taps - RIM_RAYS {
            break;
        }
        let rim = light_rim(penumbra, way);
        let point = rim * sqrt(at / penumbra.taps);
        let above = saturate(0.5 + 8.0 * dot(heights, vec3f(point, 1.0)));
        let jitter = fract(noise + 0.7548777 * at);
        let is_clear = above > 0.0 && ray_is_clear(shadows, penumbra, point, middle, jitter);
        is_even = is_even && above > 0.0 && is_clear == (middle <= 0.0);
        // A rectangle's rays are further apart toward its corners.
        lit += dot(rim, rim) * above * f32(is_clear);
        known += dot(rim, rim) * mix(HORIZON_BLOCKING, 1.0, above);
        way = GOLDEN_TURN * way;
    }
    return lit / known;
}

// Whether all of a lamp is hidden. A filter may see round a wall that the lamp nearly touches.
fn is_walled_off(shadows: texture_depth_2d_array, penumbra: Penumbra, pixel: vec2f) -> bool {
    let noise = grain(pixel);
    var way = vec2f(cos(2.0 * PI * noise), sin(2.0 * PI * noise));
    let middle = gap_at(shadows, penumbra, vec2f(0.0));
    let step = FIRST_STEP * middle;
    let beside = vec2f(gap_at(shadows, penumbra, vec2f(step, 0.0)), gap_at(shadows, penumbra, vec2f(0.0, step)));
    if step > penumbra.sharp && length(beside - middle) <= HARMLESS_SLANT * step {
        return false;
    }
    for (var at = 0.0; at < RIM_RAYS; at += 1.0) {
        let rim = light_rim(penumbra, way) * penumbra.overblur;
        if dot(penumbra.heights, vec3f(rim, 1.0)) > 0.0 && ray_is_clear(shadows, penumbra, rim, middle, noise) {
            return false;
        }
        way = GOLDEN_TURN * way;
    }
    return true;
}
