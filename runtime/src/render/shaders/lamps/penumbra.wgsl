// Percentage-closer soft shadows (Fernando, 2005): finds a blocker, and filters the shadow map over
// the part of it that the rays to the light cross at that blocker's distance.
//
// Distances along a ray are given as a `gap`. For a sun that is metres from the shaded point. For a
// lamp it is the distance from the point over the distance from the lamp. Either way, the ray to a
// point of the light is seen in the shadow map at `origin + gap * that point`.

// The gaps between which a lamp's blockers are looked for: from 3% to 86% of the way to it.
const LAMP_GAPS = vec2f(0.03, 6.0);
// A coarser cube's texels blur it enough, and its bias would let a wide filter see under a wall.
const LEAST_SOFT_SIDE = 128u;
// The greatest ratio of a search's last gap to its first.
const SEARCH_RANGE = 200.0;
// A blocker that is found further out than its own penumbra may still reach into it. It counts
// while its gap is this share of the one at which it was found.
const NEAR_MISS = 0.25;
// One blocker replaces another whose gap it undercuts by this factor.
const NEARER = 0.8;
// How far in front of the shaded plane a surface is still taken for that plane, as a slope.
const PLANE_SLACK = 0.03;
const LEAST_SEARCH_TAPS = 8.0;
const RIM_TAPS = 8.0;
// EEVEE's penumbra of an area light measures this much wider than geometry makes it.
const AREA_OVERBLUR = 1.1;
// A turn by the golden angle, which spreads any number of taps evenly.
const GOLDEN_TURN = mat2x2f(-0.7373689, 0.6754903, -0.6754903, -0.7373689);

// How one light's shadow map is seen from the shaded point.
struct Penumbra {
    is_sun: bool,
    is_rectangle: bool,
    // A sun has only a `layer`.
    cube: Cube,
    // The point: for a sun its UV and depth, and for a lamp its offset from the lamp.
    origin: vec3f,
    // The light's two half axes, in the same space.
    axes: mat2x3f,
    // How far those two and the light's middle rise above the shaded plane.
    heights: vec3f,
    // A sun's depth for each metre.
    rise: f32,
    // The gap at which the penumbra is as narrow as a hard shadow's filter.
    sharp: f32,
    // The gaps between which to search.
    range: vec2f,
    // The most taps of the filter.
    taps: f32,
    // What a blocker's gap is multiplied by.
    overblur: f32,
}

fn sun_penumbra(sun: Sun, cascade: Cascade, middle: ShadowTap, turn: mat3x3f, face: vec3f, spot: ShadingPoint) -> Penumbra {
    let rows = transpose(turn);
    let scale = cascade.penumbra * length(rows[0]);
    let axes = mat2x3f(vec3f(scale, 0.0, 0.0), vec3f(0.0, scale, 0.0));
    let heights = vec3f((turn * face).xy * cascade.penumbra / length(rows[0]), dot(face, sun.toward));
    let pixel = min(length(spot.slopes[0]), length(spot.slopes[1]));
    let sharp = max(cascade.texel, pixel) / max(cascade.penumbra, 1e-9);
    let cube = Cube(vec2u(), 0u, middle.layer, 0.0);
    let origin = vec3f(middle.uv, saturate(middle.depth));
    let range = vec2f(sharp, cascade.farthest_blocker);
    return Penumbra(true, false, cube, origin, axes, heights, length(rows[2]), sharp, range, f32(SUN_TAPS), 1.0);
}

// `way` leads from the lamp to the point, and `face` is the normal on the lit side.
fn lamp_penumbra(lamp: Lamp, cube: Cube, axes: mat2x3f, way: vec3f, face: vec3f, texel: f32) -> Penumbra {
    let heights = vec3f(face * axes, -dot(face, way));
    let sharp = texel / max(max(length(axes[0]), length(axes[1])), 1e-9);
    let range = vec2f(max(sharp, LAMP_GAPS.x), select(0.0, LAMP_GAPS.y, cube.side >= LEAST_SOFT_SIDE));
    let is_rectangle = AREA_LIGHTS && lamp.shape == RECTANGLE;
    let overblur = select(1.0, AREA_OVERBLUR, is_area(lamp));
    return Penumbra(false, is_rectangle, cube, way, axes, heights, 0.0, sharp, range, f32(LAMP_TAPS), overblur);
}

// `offset` is a point of the light, times a gap.
fn penumbra_tap(penumbra: Penumbra, offset: vec2f) -> ShadowTap {
    let at = penumbra.origin + penumbra.axes * offset;
    if penumbra.is_sun {
        return ShadowTap(at.xy, penumbra.cube.layer, at.z);
    }
    return cube_tap(penumbra.cube, at);
}

// How much a tap's depth grows for a gap of 1.
fn depth_per_gap(penumbra: Penumbra, tap: ShadowTap) -> f32 {
    return select(tap.depth, penumbra.rise, penumbra.is_sun);
}

// The gap of the surface that the map holds there.
fn gap_at(shadows: texture_depth_2d_array, penumbra: Penumbra, offset: vec2f) -> f32 {
    let tap = penumbra_tap(penumbra, offset);
    let size = vec2f(textureDimensions(shadows));
    let depth = textureLoad(shadows, vec2u(clamp(tap.uv * size, vec2f(0.0), size - 1.0)), tap.layer, 0);
    return (depth - tap.depth) / depth_per_gap(penumbra, tap);
}

// The gap at which the map would show the shaded plane, on the ray to that point of the light at a
// gap of 1. Where the plane falls away steeply, a surface that is well behind the point will do.
fn plane_gap(penumbra: Penumbra, point: vec2f) -> f32 {
    let gap = -dot(penumbra.heights.xy, point) / max(penumbra.heights.z, 1e-6);
    return max(gap + PLANE_SLACK * length(point), -length(point));
}

// The point of the light's rim in a unit direction.
fn light_rim(penumbra: Penumbra, way: vec2f) -> vec2f {
    return select(way, way / max(abs(way.x), abs(way.y)), penumbra.is_rectangle);
}

// The gap of the nearest blocker, or 0 with none. An average would let a distant blocker widen the
// filter until it saw round a near wall.
fn blocker_gap(shadows: texture_depth_2d_array, penumbra: Penumbra, first_way: vec2f) -> f32 {
    var found = max(gap_at(shadows, penumbra, vec2f(0.0)), 0.0);
    // How well `found` reaches into the cone of rays. From 1, it is inside.
    var best = select(NEAR_MISS, 1.0, found > 0.0);
    var gap = select(penumbra.range.y, min(found * NEARER * NEARER, penumbra.range.y), found > 0.0);
    let octaves = log2(clamp(gap / penumbra.range.x, 1.0, SEARCH_RANGE));
    let count = min(ceil(3.0 * octaves), max(penumbra.taps / 2.0, LEAST_SEARCH_TAPS));
    let shrink = exp2(-octaves / max(count, 1.0));
    var way = first_way;
    for (var tap = 0.0; tap < count; tap += 1.0) {
        let rim = light_rim(penumbra, way);
        let surface = gap_at(shadows, penumbra, rim * gap);
        let share = surface / gap;
        let is_nearer = share >= 1.0 && surface < found * NEARER;
        let is_better = select(share > best, is_nearer, best >= 1.0);
        if is_better && share > plane_gap(penumbra, rim) {
            best = share;
            found = surface;
        }
        gap *= shrink;
        way = GOLDEN_TURN * way;
    }
    return found;
}

// The shadow factor, given that of the `hard` shadow.
fn softened(shadows: texture_depth_2d_array, penumbra: Penumbra, hard: f32, pixel: vec2f) -> f32 {
    if penumbra.range.y <= penumbra.range.x {
        return hard;
    }
    // Turning the taps at each pixel hides bands.
    let angle = 2.0 * PI * grain(pixel);
    var way = vec2f(cos(angle), sin(angle));
    let gap = penumbra.overblur * min(blocker_gap(shadows, penumbra, way), penumbra.range.y);
    if gap <= penumbra.sharp {
        return hard;
    }
    let count = min(ceil(4.0 * gap / penumbra.sharp), penumbra.taps);
    let heights = penumbra.heights / max(penumbra.heights.z + length(penumbra.heights.xy), 1e-9);
    var lit = 1e-3 * hard;
    var known = 1e-3;
    for (var at = count - 0.5; at > 0.0; at -= 1.0) {
        // The outermost taps come first. Where they and the middle are dark, this is the umbra.
        if at < count - RIM_TAPS && lit == 0.0 {
            break;
        }
        let rim = light_rim(penumbra, way);
        let radius = sqrt(at / count);
        let tap = penumbra_tap(penumbra, rim * radius * gap);
        let scale = gap * depth_per_gap(penumbra, tap);
        // A ray is clear if the map shows nothing before the shaded plane, and blocked if it shows
        // something within the cone of rays. What lies between, such as a wall beside the point,
        // neither blocks the ray nor proves it clear, and is left out.
        let plane = plane_gap(penumbra, rim * radius);
        let clear = textureSampleCompareLevel(shadows, shadow_sampler, tap.uv, tap.layer, saturate(tap.depth + scale * plane));
        let open = textureSampleCompareLevel(shadows, shadow_sampler, tap.uv, tap.layer, saturate(tap.depth + scale * max(plane, radius)));
        // A rectangle's taps are further apart toward its corners. None counts below the horizon.
        let weight = dot(rim, rim) * saturate(4.0 * dot(heights, vec3f(rim * radius, 1.0)));
        lit += weight * clear;
        known += weight * (clear + 1.0 - open);
        way = GOLDEN_TURN * way;
    }
    return lit / known;
}
