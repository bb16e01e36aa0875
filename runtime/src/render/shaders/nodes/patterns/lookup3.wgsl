// Jenkins' lookup3, of keys of up to four words.

const LOOKUP3_SEED = 0xdeadbeefu + 13u;

fn rotated_bits(words: vec4u, turn: u32) -> vec4u {
    return (words << vec4u(turn)) | (words >> vec4u(32u - turn));
}

// Four hashes at once, each of the first `count` of its own `x`, `y`, `z` and `w`.
fn lookup3(x: vec4u, y: vec4u, z: vec4u, w: vec4u, count: u32) -> vec4u {
    let seed = vec4u(LOOKUP3_SEED + 4u * count);
    var a = seed + x;
    var b = select(seed, seed + y, count > 1u);
    var c = select(seed, seed + z, count > 2u);
    if count == 4u {
        a = (a - c) ^ rotated_bits(c, 4u);
        c += b;
        b = (b - a) ^ rotated_bits(a, 6u);
        a += c;
        c = (c - b) ^ rotated_bits(b, 8u);
        b += a;
        a = (a - c) ^ rotated_bits(c, 16u);
        c += b;
        b = (b - a) ^ rotated_bits(a, 19u);
        a += c;
        c = (c - b) ^ rotated_bits(b, 4u);
        b += a;
        a += w;
    }
    c = (c ^ b) - rotated_bits(b, 14u);
    a = (a ^ c) - rotated_bits(c, 11u);
    b = (b ^ a) - rotated_bits(a, 25u);
    c = (c ^ b) - rotated_bits(b, 16u);
    a = (a ^ c) - rotated_bits(c, 4u);
    b = (b ^ a) - rotated_bits(a, 14u);
    return (c ^ b) - rotated_bits(b, 24u);
}

// Four numbers from 0 to 1, from the bits of floats.
fn hashed_numbers(x: vec4f, y: vec4f, z: vec4f, w: vec4f, count: u32) -> vec4f {
    let bits = lookup3(bitcast<vec4u>(x), bitcast<vec4u>(y), bitcast<vec4u>(z), bitcast<vec4u>(w), count);
    return vec4f(bits) * (1.0 / 4294967296.0);
}

fn hashed_number(key: vec4f, count: u32) -> f32 {
    return hashed_numbers(key.xxxx, key.yyyy, key.zzzz, key.wwww, count).x;
}

// Three such numbers. A key is lengthened for the other two, or shuffled if it is full.
fn hashed_colour(key: vec4f, count: u32) -> vec4f {
    if count == 4u {
        return vec4f(hashed_numbers(key.xzwx, key.yxzx, key.zwyx, key.wyxx, 4u).xyz, 1.0);
    }
    let last = vec4f(1.0, 2.0, 0.0, 0.0);
    let y = select(last, key.yyyy, count > 1u);
    let z = select(last, key.zzzz, count > 2u);
    return vec4f(hashed_number(key, count), hashed_numbers(key.xxxx, y, z, last, count + 1u).xy, 1.0);
}
