//! Small changes that often leave an input well formed, so that it gets past the first checks.

use std::ops::Range;

use fastrand::Rng;

const FLOATS: [f32; 9] = [0.0, -1.0, 1e-30, 1e-6, 1e4, 1e6, 1e9, -1e9, f32::NAN];
const INTEGERS: [u32; 7] = [0, 1, 2, 255, 65_535, i32::MAX as u32, u32::MAX];
const NUMERALS: [&str; 12] =
    ["0", "1", "2", "3", "-1", "7", "65536", "4294967295", "1e-30", "1e9", "1e39", "null"];

pub fn mutate(random: &mut Rng, bytes: &mut Vec<u8>) {
    if bytes.len() < 4 {
        return bytes.push(random.u8(..));
    }
    let at = random.usize(..bytes.len());
    let word = random.usize(..bytes.len() / 4) * 4;
    let (place, new) = match random.u8(..16) {
        0 => (at..bytes.len(), Vec::new()),
        1 | 2 => (at..at + 1, vec![random.u8(..)]),
        3 | 4 => (at..at + 1, vec![bytes[at] ^ 1 << random.u8(..8)]),
        5..8 => (word..word + 4, pick(random, &FLOATS).to_le_bytes().into()),
        8..10 => (word..word + 4, pick(random, &INTEGERS).to_le_bytes().into()),
        10..14 => (numeral(bytes, at), pick(random, &NUMERALS).into()),
        _ => (quoted(bytes, at), bytes[quoted(bytes, random.usize(..bytes.len()))].into()),
    };
    if !place.is_empty() {
        bytes.splice(place, new);
    }
}

fn pick<T: Copy>(random: &mut Rng, items: &[T]) -> T {
    items[random.usize(..items.len())]
}

/// The next number in JSON.
fn numeral(bytes: &[u8], from: usize) -> Range<usize> {
    let starts = |pair: &[u8]| b":,[ ".contains(&pair[0]) && pair[1].is_ascii_digit();
    run(bytes, from, starts, |byte| byte.is_ascii_digit() || b".e-".contains(&byte))
}

/// The next word in quotes.
fn quoted(bytes: &[u8], from: usize) -> Range<usize> {
    let starts = |pair: &[u8]| pair[0] == b'"' && pair[1].is_ascii_alphabetic();
    run(bytes, from, starts, |byte| byte != b'"')
}

fn run(
    bytes: &[u8],
    from: usize,
    starts: impl Fn(&[u8]) -> bool,
    goes_on: impl Fn(u8) -> bool,
) -> Range<usize> {
    let Some(before) = bytes[from..].windows(2).position(starts) else { return 0..0 };
    let start = from + before + 1;
    start..start + bytes[start..].iter().take_while(|byte| goes_on(**byte)).count()
}
