// The Brick texture, averaged over a box the size of the pixel. The four bricks nearest to the point
// are integrated, and any more of the box gets the whole wall's average.

// A brick that is no larger than this is lost in its mortar.
const BRICK_LEAST_SIZE = 1e-6;
// The narrowest box, as a fraction of a brick.
const BRICK_LEAST_EXTENT = 2e-4;
// Over less than this fraction of the mortar's size, its value is truer than its integral.
const MORTAR_LEAST_EXTENT = 0.01;

struct Bricks {
    mortar: f32,
    smoothness: f32,
    bias: f32,
    width: f32,
    height: f32,
    offset: f32,
    offset_every: f32,
    squash: f32,
    squash_every: f32,
}

// Along one axis, the two bricks on either side of the nearest joint.
struct BrickPair {
    // The number of the first.
    index: i32,
    // For each, the fraction of the box that lies on it, and the fraction of that which is not mortar.
    covered: vec2f,
    bare: vec2f,
}

// From 0 to 1, by the integer noise of Elias's "Perlin Noise".
fn brick_randoms(columns: vec2i, row: i32) -> vec2f {
    let low_bits = vec2u(0x7fffffffu);
    let key = ((u32(row) << 16u) + (vec2u(columns) & vec2u(0xffffu)) + 1013u) & low_bits;
    let seed = key ^ (key >> vec2u(13u));
    return vec2f((seed * (seed * seed * 60493u + 19990303u) + 1376312589u) & low_bits) / 2147483648.0;
}

// How deep in the mortar each distance from a joint is. A negative smoothness leaves no mortar.
fn mortar_depth(to_joint: vec4f, bricks: Bricks) -> vec4f {
    return select(max(bricks.mortar - to_joint, vec4f(0.0)), vec4f(0.0), bricks.smoothness < 0.0);
}

// The depth over which the mortar fades in.
fn mortar_ramp(bricks: Bricks) -> f32 {
    return max(bricks.mortar * bricks.smoothness, 1e-20);
}

// The integral of the mortar's share, from each distance to a joint on away from it.
fn mortar_beyond(to_joint: vec4f, bricks: Bricks) -> vec4f {
    let depth = mortar_depth(to_joint, bricks);
    let ramp = mortar_ramp(bricks);
    let along = min(depth / ramp, vec4f(1.0));
    return ramp * along * along * along * (1.0 - 0.5 * along) + max(depth - ramp, vec4f(0.0));
}

// The same integral, from the middle of a brick of that size to each place along it.
fn mortar_from_middle(places: vec4f, size: f32, bricks: Bricks) -> vec4f {
    let past_middle = mortar_beyond(vec4f(0.5 * size), bricks);
    let to_middle = mortar_beyond(min(places, size - places), bricks) - past_middle;
    return select(to_middle, -to_middle, places < vec4f(0.5 * size));
}

fn brick_pair(place: f32, extent: f32, size: f32, bricks: Bricks) -> BrickPair {
    let joint = clamp(round(place / size), -PATTERN_LARGEST, PATTERN_LARGEST);
    let from_joint = clamp(place - joint * size, -size, size);
    // The least extent lies on one side, so that a face along a joint belongs to one brick.
    let low = from_joint - 0.5 * extent;
    let high = from_joint + 0.5 * extent + BRICK_LEAST_EXTENT * size;
    let ends = clamp(vec4f(-high, -low, low, high), vec4f(0.0), vec4f(size));
    let lengths = ends.yw - ends.xz;
    let integrals = mortar_from_middle(ends, size, bricks);
    let averaged = (integrals.yw - integrals.xz) / max(lengths, vec2f(1e-20));
    let middles = 0.5 * (ends.xzxz + ends.ywyw);
    let along = saturate(mortar_depth(min(middles, size - middles), bricks).xy / mortar_ramp(bricks));
    let sharp = along * along * (3.0 - 2.0 * along);
    let bare = saturate(1.0 - select(averaged, sharp, lengths < vec2f(MORTAR_LEAST_EXTENT * bricks.mortar)));
    return BrickPair(i32(joint) - 1, lengths / (high - low), bare);
}

// The fraction of a brick of each size that is not mortar, along one axis.
fn brick_mean_bare(sizes: vec4f, bricks: Bricks) -> vec4f {
    return 1.0 - 2.0 * (mortar_beyond(vec4f(0.0), bricks) - mortar_beyond(0.5 * sizes, bricks)) / sizes;
}

// Rows below zero count as unsigned numbers, as in EEVEE.
fn brick_row_is_every(row: i32, rows: f32) -> bool {
    return u32(row) % u32(max(rows, 1.0)) == 0u;
}

// Of the box's part on one row, the fractions that are on its two bricks, that are bare brick, and
// that again times the tint.
fn brick_row(along: f32, extent: vec2f, row: i32, bare_across: f32, bricks: Bricks) -> vec3f {
    let squash = select(1.0, bricks.squash, brick_row_is_every(row, bricks.squash_every));
    let width = max(bricks.width * squash, BRICK_LEAST_SIZE);
    let offset = select(0.0, width * bricks.offset, brick_row_is_every(row, bricks.offset_every));
    let pair = brick_pair(along + offset, extent.x, width, bricks);
    // Where a smooth joint is wider than the box, its corners show as mitres.
    let blur = saturate(min(extent.x, extent.y) / mortar_ramp(bricks));
    let bare = pair.covered * mix(min(pair.bare, vec2f(bare_across)), pair.bare * bare_across, blur);
    let tints = saturate(brick_randoms(pair.index + vec2i(0, 1), row) + bricks.bias);
    return vec3f(pair.covered.x + pair.covered.y, bare.x + bare.y, dot(bare, tints));
}

// The mortar's share in x, and in y the bricks' place between their two colours.
fn brick(point: vec2f, pixel: PixelSlopes, bricks: Bricks) -> vec4f {
    let extent = pixel_extent(pixel).xy;
    let widths = bricks.width * vec2f(1.0, bricks.squash);
    let sizes = max(vec4f(widths, bricks.height, 1.0), vec4f(BRICK_LEAST_SIZE));
    let rows = brick_pair(point.y, extent.y, sizes.z, bricks);
    let near = rows.covered.x * brick_row(point.x, extent, rows.index, rows.bare.x, bricks)
        + rows.covered.y * brick_row(point.x, extent, rows.index + 1, rows.bare.y, bricks);

    let means = brick_mean_bare(sizes, bricks);
    let mean_bare = mix(means.x, means.y, 1.0 / max(bricks.squash_every, 1.0)) * means.z;
    let bias = clamp(bricks.bias, -1.0, 1.0);
    let mean_tint = 0.5 + bias - 0.5 * bias * abs(bias);
    let sums = near.yz + saturate(1.0 - near.x) * mean_bare * vec2f(1.0, mean_tint);
    return saturate(bounded(vec4f(1.0 - sums.x, sums.y / max(sums.x, 1e-20), 0.0, 1.0)));
}
