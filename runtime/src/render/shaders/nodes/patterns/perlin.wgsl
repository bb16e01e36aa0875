// Improved gradient noise (Perlin, 2002) in 1 to 4 dimensions, with a hash in place of his table.

// By dimensions, what brings the noise to about -1 to 1.
const PERLIN_SCALES = vec4f(0.25, 0.6616, 0.9820, 0.8344);
// The noise repeats after this many cells.
const PERLIN_PERIOD = 100000.0;
// From here on floats are so coarse that points move by half a cell, off the lattice's zeros.
const PERLIN_COARSE = 1000000.0;

fn negated_by_bit(values: vec4f, bits: vec4u, bit: u32) -> vec4f {
    return select(-values, values, (bits & vec4u(bit)) == vec4u(0u));
}

// For four corners, the dot product of the offset with the gradient that `bits` choose.
fn perlin_slopes(bits: vec4u, x: vec4f, y: vec4f, z: vec4f, w: vec4f, dimensions: u32) -> vec4f {
    if dimensions == 1u {
        return negated_by_bit(vec4f((bits & vec4u(7u)) + 1u) * x, bits, 8u);
    }
    let choice = bits & vec4u((2u << dimensions) - 1u);
    var first: vec4f;
    var second: vec4f;
    if dimensions == 2u {
        first = select(y, x, choice < vec4u(4u));
        second = 2.0 * select(x, y, choice < vec4u(4u));
    } else if dimensions == 3u {
        first = select(y, x, choice < vec4u(8u));
        second = select(select(z, x, (choice | vec4u(2u)) == vec4u(14u)), y, choice < vec4u(4u));
    } else {
        first = select(y, x, choice < vec4u(24u));
        second = select(z, y, choice < vec4u(16u));
    }
    let two = negated_by_bit(first, bits, 1u) + negated_by_bit(second, bits, 2u);
    let third = negated_by_bit(select(w, z, choice < vec4u(8u)), bits, 4u);
    return select(two, two + third, dimensions == 4u);
}

// The slopes at the corners of one of the cell's faces in x and y, `step_zw` away in z and w.
fn perlin_face(at: LatticePoint, step_zw: vec2i, dimensions: u32) -> vec4f {
    let across = vec4i(0, 1, 0, 1);
    let up = vec4i(0, 0, 1, 1);
    let cell_zw = vec2u(at.cell.zw + step_zw);
    let columns = vec4u(at.cell.x + across);
    let rows = vec4u(at.cell.y + up);
    let bits = lookup3(columns, rows, cell_zw.xxxx, cell_zw.yyyy, dimensions);
    let x = at.local.x - vec4f(across);
    let y = at.local.y - vec4f(up);
    let zw = at.local.zw - vec2f(step_zw);
    return perlin_slopes(bits, x, y, zw.xxxx, zw.yyyy, dimensions);
}

fn perlin(point: vec4f, dimensions: u32) -> f32 {
    let wrapped = point - PERLIN_PERIOD * trunc(point / PERLIN_PERIOD);
    let at = on_lattice(select(wrapped + 0.5, wrapped, abs(point) < vec4f(PERLIN_COARSE)));
    let fade = at.local * at.local * at.local * (at.local * (at.local * 6.0 - 15.0) + 10.0);
    var face = perlin_face(at, vec2i(0, 0), dimensions);
    if dimensions > 2u {
        face = mix(face, perlin_face(at, vec2i(1, 0), dimensions), fade.z);
    }
    if dimensions > 3u {
        let beyond = mix(perlin_face(at, vec2i(0, 1), 4u), perlin_face(at, vec2i(1, 1), 4u), fade.z);
        face = mix(face, beyond, fade.w);
    }
    let edge = select(face.xy, mix(face.xy, face.zw, fade.y), dimensions > 1u);
    return mix(edge.x, edge.y, fade.x) * PERLIN_SCALES[dimensions - 1u];
}
