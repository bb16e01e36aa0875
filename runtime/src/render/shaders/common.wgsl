// What meshes and impostors share.

struct View {
    // The eye's position, or with a `w` of 0 the direction of a sun.
    source: vec4f,
    to_clip: mat4x4f,
}
@group(0) @binding(0) var<uniform> view: View;

struct Instance {
    @location(3) x_axis: vec3f,
    @location(4) y_axis: vec3f,
    @location(5) z_axis: vec3f,
    @location(6) origin: vec3f,
}

// A point that is being shaded.
struct ShadingPoint {
    pixel: vec2f,
    position: vec3f,
    // Where shadows are looked up.
    inside: vec3f,
    face: vec3f,
    // The smooth normal, on either side.
    normal: vec3f,
    // The screen-space derivatives of `position`.
    slopes: mat2x3f,
}

// The cofactor matrix, which transforms normals correctly under shear and needs no inverse.
fn cofactors(axes: mat3x3f) -> mat3x3f {
    return mat3x3f(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
}

fn unit(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(max(dot(vector, vector), 1e-36));
}

// Interleaved gradient noise (Jimenez, 2014), from 0 to 1.
fn grain(pixel: vec2f) -> f32 {
    return fract(52.9829189 * fract(dot(pixel, vec2f(0.06711056, 0.00583715))));
}

// Two unit vectors at right angles to a third, and to each other (Duff and others, 2017).
fn perpendiculars(way: vec3f) -> mat2x3f {
    let side = select(-1.0, 1.0, way.z >= 0.0);
    let a = -1.0 / (side + way.z);
    let b = way.x * way.y * a;
    return mat2x3f(vec3f(1.0 + side * way.x * way.x * a, side * b, -side * way.x), vec3f(b, side + way.y * way.y * a, -way.y));
}

fn divide(a: vec4f, b: vec4f) -> vec4f {
    return select(a / b, vec4f(0.0), b == vec4f(0.0));
}

// Matches the bake's constant folding. A negative base gives 0 unless the exponent is an integer.
fn power(base: vec4f, exponent: vec4f) -> vec4f {
    let zero = vec4f(0.0);
    let whole = round(exponent);
    let negative = base < zero;
    let size = pow(max(abs(base), vec4f(1e-37)), select(exponent, whole, negative));
    let odd = fract(whole * 0.5) != zero;
    let of_negative = select(zero, select(size, -size, odd), abs(exponent - whole) < vec4f(1e-3));
    return select(select(size, of_negative, negative), vec4f(exponent == zero), base == zero);
}

// A software GPU skips anisotropic filtering, which is slow. That filter is about half a mip softer
// than trilinear on a surface that faces the eye, so this bias makes up the difference. At a slant,
// trilinear is soft enough.
fn mip_bias(position: vec3f) -> f32 {
    // Halfway between two mips, a cut-out's leaves are at their thinnest.
    if !NO_ANISOTROPY || CUT_OUT {
        return 0.0;
    }
    let across = dot(dpdx(position), dpdx(position));
    let down = dot(dpdy(position), dpdy(position));
    return 0.5 * log2(max(2.0 * min(across, down) / max(max(across, down), 1e-30), 1.0));
}
