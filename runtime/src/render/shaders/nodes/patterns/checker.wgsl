// The Checker texture, averaged over the pixel.

// A pixel that is narrower than this, in cells, is rounding noise on a face that lies along them.
const CHECKER_LEAST_EXTENT = 1e-3;
// In pixels, the offset of each of four boxes, and their width. Together they blur as much as one
// box of a pixel would, and follow the pixel's slant.
const CHECKER_TAP_OFFSET = 0.22;
const CHECKER_TAP_WIDTH = 0.65;

// The integral of a square wave that is 1 in even cells and -1 in odd ones.
fn checker_integral(at: vec3f) -> vec3f {
    return 1.0 - abs(2.0 * fract(at * 0.5) - 1.0);
}

// The mean over a box of the product of three such waves.
fn checker_box(at: vec3f, extent: vec3f) -> f32 {
    let sharp = select(vec3f(-1.0), vec3f(1.0), fract(at * 0.5) < vec3f(0.5));
    let integral = checker_integral(at + 0.5 * extent) - checker_integral(at - 0.5 * extent);
    let averaged = integral / max(extent, vec3f(1e-20));
    // Away from an edge the sharp value is the same, without the rounding.
    let signs = select(sharp, averaged, extent > 1.0 - 2.0 * abs(fract(at) - 0.5));
    return signs.x * signs.y * signs.z;
}

fn checker(point: vec3f, pixel: PixelSlopes) -> vec4f {
    let at = nudged(point);
    let whole = pixel_extent(pixel).xyz;
    let blurs = vec3f(whole > vec3f(CHECKER_LEAST_EXTENT));
    let extent = blurs * CHECKER_TAP_WIDTH * whole;
    let rising = blurs * CHECKER_TAP_OFFSET * (pixel.across - pixel.down).xyz;
    let falling = blurs * CHECKER_TAP_OFFSET * (pixel.across + pixel.down).xyz;
    let total = checker_box(at + rising, extent) + checker_box(at - rising, extent)
        + checker_box(at + falling, extent) + checker_box(at - falling, extent);
    return saturate(bounded(vec4f(0.5 - total / 8.0)));
}
