//! Hashes of up to four words: Jenkins' lookup3, and PCG (Jarzynski and Olano, 2020).

use std::num::Wrapping;

use glam::{IVec4, UVec4, Vec3, Vec4, Vec4Swizzles};

/// About how many instructions a GPU runs for one hash.
pub const COST: u32 = 35;

const LOOKUP3_SEED: u32 = 0xdead_beef + 13;
const PCG_MULTIPLIER: i32 = 1_664_525;
const PCG_INCREMENT: i32 = 1_013_904_223;

/// Hashes the first `length` words of `key`.
pub fn lookup3(key: UVec4, length: u8) -> u32 {
    let mut state = [LOOKUP3_SEED + 4 * u32::from(length); 3];
    for (word, part) in state.iter_mut().zip(key.to_array()).take(length.into()) {
        *word = word.wrapping_add(part);
    }
    if length == 4 {
        for (round, turn) in [4, 6, 8, 16, 19, 4].into_iter().enumerate() {
            let [this, next, last] = [0, 1, 2].map(|at| (round + at) % 3);
            state[this] = state[this].wrapping_sub(state[last]) ^ state[last].rotate_left(turn);
            state[last] = state[last].wrapping_add(state[next]);
        }
        state[0] = state[0].wrapping_add(key.w);
    }
    for (round, turn) in [14, 11, 25, 16, 4, 14, 24].into_iter().enumerate() {
        let [this, last] = [2, 1].map(|at| (round + at) % 3);
        state[this] = (state[this] ^ state[last]).wrapping_sub(state[last].rotate_left(turn));
    }
    state[2]
}

/// A number from 0 to 1, from the bits of the first `length` floats of `key`.
pub fn number(key: Vec4, length: u8) -> f32 {
    lookup3(key.to_array().map(f32::to_bits).into(), length) as f32 / u32::MAX as f32
}

/// Three such numbers. A key is lengthened for the other two, or shuffled if it is full.
pub fn colour(key: Vec4, length: u8) -> Vec3 {
    if length == 4 {
        return [key, key.zxwy(), key.wzyx()].map(|key| number(key, 4)).into();
    }
    let [green, blue] = [1.0, 2.0].map(|last| {
        let mut longer = key;
        longer[length.into()] = last;
        number(longer, length + 1)
    });
    Vec3::new(number(key, length), green, blue)
}

/// `length` numbers from 0 to 1, for a length of 2 to 4. Its shifts are signed, as Blender's are.
pub fn pcg(key: IVec4, length: u8) -> Vec4 {
    let seeded =
        key.wrapping_mul(IVec4::splat(PCG_MULTIPLIER)).wrapping_add(IVec4::splat(PCG_INCREMENT));
    let stirred = stir(seeded, length);
    (stir(stirred ^ (stirred >> 16), length) & i32::MAX).as_vec4() / i32::MAX as f32
}

fn stir(state: IVec4, length: u8) -> IVec4 {
    let [mut x, mut y, mut z, mut w] = state.to_array().map(Wrapping);
    if length == 2 {
        x += y * Wrapping(PCG_MULTIPLIER);
        y += x * Wrapping(PCG_MULTIPLIER);
    } else {
        x += y * if length == 3 { z } else { w };
        y += z * x;
        z += x * y;
        w += y * z;
    }
    IVec4::new(x.0, y.0, z.0, w.0)
}
