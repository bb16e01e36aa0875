// What the textures share: points of 1 to 4 dimensions, the cells around them, and octaves.
//
// Each texture has a twin in `schemas/src/program/pattern/`. Every argument that is a mode or a
// number of dimensions is a literal, so the driver keeps only the branch that is taken.

const PATTERN_LARGEST = 1e9;
const PATTERN_TURN = 6.283185307;

struct LatticePoint {
    cell: vec4i,
    // From 0 to 1 within the cell.
    local: vec4f,
}

fn used_axes(dimensions: u32) -> vec4<bool> {
    return vec4u(0u, 1u, 2u, 3u) < vec4u(dimensions);
}

// `point`, with zero on the axes past the first `dimensions`.
fn on_axes(point: vec4f, dimensions: u32) -> vec4f {
    return select(vec4f(0.0), point, used_axes(dimensions));
}

// Clamps what has overflowed, and makes zero of a NaN.
fn bounded(value: vec4f) -> vec4f {
    let is_number = (bitcast<vec4u>(value) & vec4u(0x7fffffffu)) <= vec4u(0x7f800000u);
    return select(vec4f(0.0), clamp(value, vec4f(-PATTERN_LARGEST), vec4f(PATTERN_LARGEST)), is_number);
}

fn on_lattice(point: vec4f) -> LatticePoint {
    let clamped = clamp(point, vec4f(-PATTERN_LARGEST), vec4f(PATTERN_LARGEST));
    return LatticePoint(vec4i(floor(clamped)), clamped - floor(clamped));
}

// How many cells are at most `reach` away on each axis.
fn neighbour_count(reach: i32, dimensions: u32) -> i32 {
    let sides = select(vec4i(1), vec4i(2 * reach + 1), used_axes(dimensions));
    return sides.x * sides.y * sides.z * sides.w;
}

// The offset of one of those, with x changing fastest. Floats divide faster than integers.
fn neighbour_offset(index: i32, reach: i32, dimensions: u32) -> vec4i {
    let side = f32(2 * reach + 1);
    let wholes = floor((f32(index) + 0.5) * (1.0 / vec4f(1.0, side, side * side, side * side * side)));
    let digits = wholes - side * vec4f(on_axes(wholes, dimensions).yzw, 0.0);
    return vec4i(on_axes(digits - f32(reach), dimensions));
}

struct Octaves {
    // At most 15, or NaN, which ends a loop at once.
    detail: f32,
    roughness: f32,
    lacunarity: f32,
}

fn octaves_of(detail: f32, roughness: f32, lacunarity: f32, max_detail: f32) -> Octaves {
    return Octaves(clamp(detail, 0.0, max_detail), roughness, lacunarity);
}

// How much of an octave shows: all of the first `1 + floor(detail)`, and a fraction of the next.
fn octave_share(octaves: Octaves, octave: f32) -> f32 {
    return min(octaves.detail - (octave - 1.0), 1.0);
}

fn has_octave(octaves: Octaves, octave: f32) -> bool {
    return octave - 1.0 < octaves.detail;
}

// How a value changes from one pixel to the next.
struct PixelSlopes {
    across: vec4f,
    down: vec4f,
}

// On each axis, the width of a box that blurs as much as the pixel's own slanted one.
fn pixel_extent(pixel: PixelSlopes) -> vec4f {
    return sqrt(pixel.across * pixel.across + pixel.down * pixel.down);
}

// How Blender moves a point off the whole numbers, where faces often lie and would flicker.
fn nudged(point: vec3f) -> vec3f {
    return (point + 1e-6) * 0.999999;
}

// The angle of `way` from -x, in turns. `atan2` alone is undefined on the axes.
fn turns_around(way: vec2f) -> f32 {
    let on_axis = select(0.5, 1.0, way.x < 0.0);
    let upright = select(0.75, 0.25, way.y < 0.0);
    let elsewhere = 0.5 + atan2(way.y, way.x) / PATTERN_TURN;
    return select(select(elsewhere, upright, way.x == 0.0), on_axis, way.y == 0.0);
}
